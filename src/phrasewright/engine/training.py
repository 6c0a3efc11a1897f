"""Train an engine: add corpora to its memory, then build a new model from the whole memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from phrasewright.backends.phrase.model import compute_model_sizes
from phrasewright.backends.phrase.model_files import save_model
from phrasewright.backends.phrase.training.checkpoints import (
    Checkpoints,
    list_cleanup_notes,
    open_scratch_directory,
)
from phrasewright.backends.phrase.training.job import TrainingJob
from phrasewright.backends.phrase.training.preparation import prepare_corpus
from phrasewright.backends.phrase.training.training_data import load_training_data
from phrasewright.corpus.dropped_items import MAX_EXAMPLES, DroppedItems
from phrasewright.engine.engine import Engine, compile_queries
from phrasewright.engine.model_building import build_model
from phrasewright.engine.moses_import import rebuild_imported_engine
from phrasewright.engine.summary import Summary
from phrasewright.errors import InputError
from phrasewright.formats.lines import read_lines
from phrasewright.formats.path_names import PathName, to_paths
from phrasewright.runtime.budget import MemoryBudget
from phrasewright.runtime.cluster import Cluster, compute_code_hash
from phrasewright.runtime.progress import Progress, Stages
from phrasewright.runtime.threads import Cores
from phrasewright.runtime.workers import Workers
from phrasewright.settings.search import SearchSettings
from phrasewright.settings.training import TrainingSettings
from phrasewright.storage import sources
from phrasewright.storage.corpus_reader import CorpusReader, add_to_memory, create_detector, infer_languages
from phrasewright.storage.directory import lock_directory, open_database, roll_back_creation, switch_model
from phrasewright.storage.manifest import Manifest, read_manifest, write_manifest
from phrasewright.storage.memory import Memory
from phrasewright.storage.paths import check_directory_empty, is_engine
from phrasewright.text.languages import check_language, get_base_language


def train(
    engine: PathName,
    corpora: PathName | Iterable[PathName] = (),
    *,
    source: str | None = None,
    target: str | None = None,
    dev: PathName | None = None,
    target_text: PathName | Iterable[PathName] = (),
    word_list: PathName | Iterable[PathName] = (),
    settings: TrainingSettings | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    memory: str | int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Engine:
    """Create or retrain the engine in the directory `engine`, and return it with its `summary`.

    `corpora` are added to the memory. `dev` is tuned on and never trained on. `target_text` is extra text in
    the target language for the language model, and `word_list` extends the vocabulary for guessing unknown
    words. The engine stores all four, and `settings`.

    `memory` is a budget, in bytes or as "4GB", and `cluster` is the address of a Dask scheduler. Neither
    changes the result. An interrupted training resumes after the stages that it finished.
    """
    directory, cores, budget, paths = Path(engine), Cores(threads), MemoryBudget(memory), to_paths(corpora)
    if paths and not is_engine(directory):
        check_directory_empty(directory)
        source, target = infer_languages(paths, (source, target), encoding)
    manifest = _resolve_manifest(directory, source, target, bool(paths))
    extra_files: dict[sources.SourceType, list[Path]] = {
        "text": to_paths(target_text),
        "words": to_paths(word_list),
    }
    if manifest.imported:
        if paths or dev or any(extra_files.values()) or settings not in (None, manifest.training):
            raise InputError(
                f"{directory} was imported from Moses and cannot be trained differently. Train a new engine."
            )
        with _erase_obsolete_text(directory):
            return rebuild_imported_engine(directory, progress)
    with Stages(progress) as stage, budget:
        with stage("Reading"):
            languages = manifest.source, manifest.target
            detector = create_detector(directory, languages)
            reader, dev_reader = (CorpusReader(names, detector, encoding) for names in (paths, to_paths(dev)))
            dev_pairs = dev_reader.list_pairs()
            texts = [
                (source_type, read_lines(path, manifest.target, encoding))
                for source_type in extra_files
                for path in extra_files[source_type]
            ]
        with (
            lock_directory(directory),
            Cluster(cluster, directory) if cluster else nullcontext() as connection,
            roll_back_creation(directory, InputError),
        ):
            manifest = _resolve_manifest(
                directory, *languages, bool(paths)
            )  # it may have changed before the lock
            manifest = replace(manifest, training=settings or manifest.training)
            if not is_engine(directory):
                write_manifest(directory, manifest)
            with stage("Reading"):
                dropped, notes = _store_inputs(directory, reader, dev_pairs, texts)
                del texts, detector
            with _erase_obsolete_text(directory), open_scratch_directory(directory) as scratch:
                summary = _rebuild_model(
                    directory, manifest, Workers(cores, scratch, budget, connection), stage
                )
            trained_engine = Engine.open(directory)
            compile_queries(trained_engine)
    trained_engine.summary = replace(
        summary,
        dropped=dropped + summary.dropped,
        notes=notes + dev_reader.notes + summary.notes + list_cleanup_notes(directory),
    )
    return trained_engine


def _resolve_manifest(directory: Path, source: str | None, target: str | None, has_corpus: bool) -> Manifest:
    """Return the manifest in `directory`, checked against `source` and `target`, or a new manifest."""
    if is_engine(directory) or not (has_corpus and source and target):
        manifest = read_manifest(directory)
        for requested, stored in ((source, manifest.source), (target, manifest.target)):
            if requested and check_language(requested) not in (stored, get_base_language(stored)):
                raise InputError(
                    f"{directory} translates {manifest.source} to {manifest.target}. "
                    f"Train a new engine for {requested}."
                )
        return manifest
    check_directory_empty(directory)
    return Manifest(check_language(source), check_language(target))


def _store_inputs(
    directory: Path,
    reader: CorpusReader,
    dev: Sequence[tuple[str, str]],
    texts: Sequence[tuple[sources.SourceType, Sequence[str]]],
) -> tuple[list[DroppedItems], list[str]]:
    """Store the pairs of `reader`, the `dev` set and `texts`. Return the dropped items and notes."""
    with open_database(directory) as database:
        _, dropped, notes = add_to_memory(reader, database)
    if dev:
        sources.save_dev_set(directory, dev)
    for source_type, lines in texts:
        sources.save_lines(directory, source_type, lines)
    return dropped, notes


@contextmanager
def _erase_obsolete_text(engine_directory: Path) -> Iterator[None]:
    """Erase deleted and replaced text around a training. If that fails, corrections can still be undone."""
    with open_database(engine_directory) as database:
        memory = Memory(database)
        memory.vacuum_deleted()
        replaced = memory.find_replaced()
        obsolete = {
            (source, target)
            for source, target in replaced.values()
            if all(segment.target != target for segment in memory.find_by_source(source))
        }
    if obsolete:
        sources.erase_pairs(engine_directory, obsolete)
    yield
    with open_database(engine_directory) as database:
        Memory(database).erase_replaced(replaced)


def _rebuild_model(directory: Path, manifest: Manifest, workers: Workers, stage: Stages) -> Summary:
    """Train a model on all data in `directory`, make it the current model, and return the summary."""
    with stage("Reading"):
        data = load_training_data(directory, (manifest.source, manifest.target), workers)
        input_digest = data.compute_digest(asdict(manifest.training), manifest.search, compute_code_hash())
    checkpoints = Checkpoints(directory, input_digest, workers, stage)
    workers.measure_baseline_memory()
    prepared = prepare_corpus(data, checkpoints)
    workers.measure_baseline_memory()
    job = TrainingJob(prepared, manifest.training, checkpoints, stage)
    model, quality, notes = build_model(job, data.dev, SearchSettings(**manifest.search))
    with stage("Saving"):
        switch_model(
            directory,
            replace(manifest, weights=model.weights, quality=quality),
            partial(save_model, model, workers.cores),
        )
    if resumed_stages := sorted({name.lower() for name in checkpoints.resumed_stages}):
        notes.append(f"Taken over from an interrupted training: {', '.join(resumed_stages)}.")
    dropped = [
        DroppedItems(
            reason,
            int(flags.sum()),
            [data.sources.get_string(index)[:60] for index in np.flatnonzero(flags)[:MAX_EXAMPLES]],
        )
        for reason, flags in prepared.unusable.items()
        if flags.any()
    ]
    sizes = {
        "pairs_in_memory": data.sources.size,
        "pairs_trained_on": prepared.source.words.size,
    } | compute_model_sizes(model)
    return Summary(sizes, stage.get_durations(), dropped, quality, notes)
