"""Import and export the segments and terms of an engine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from phrasewright.corpus.dropped_items import MAX_EXAMPLES, DroppedItems
from phrasewright.errors import EngineError, InputError
from phrasewright.formats.export import order_for_export, write_segments
from phrasewright.formats.glossary import read_glossary, write_glossary
from phrasewright.formats.pair_file import Segment
from phrasewright.formats.path_names import PathName, to_paths
from phrasewright.formats.writing import write_atomically
from phrasewright.storage import sources
from phrasewright.storage.corpus_reader import CorpusReader, add_to_memory, create_detector
from phrasewright.storage.directory import open_database
from phrasewright.storage.duplicates import ConflictReport
from phrasewright.storage.manifest import read_manifest
from phrasewright.storage.memory import Memory, StoredSegment, order_corrections
from phrasewright.storage.output_paths import check_output_path
from phrasewright.storage.termbase import Termbase
from phrasewright.text.tokens import Tokenizer

_MIN_PRECOMPILED_CORRECTIONS = 100  # fewer take less time than loading the model


@dataclass(frozen=True)
class ExchangeSummary:
    """The number of items imported or exported, the items dropped, and notes for the user."""

    count: int
    dropped: list[DroppedItems] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@contextmanager
def open_memory(engine: PathName) -> Iterator[Memory]:
    """Yield the memory of the `engine` directory, and close its database afterwards."""
    with open_database(Path(engine)) as database:
        yield Memory(database)


@contextmanager
def open_termbase(engine: PathName) -> Iterator[Termbase]:
    """Yield the termbase of the `engine` directory, and close its database afterwards."""
    with open_database(Path(engine)) as database:
        yield Termbase(database, Tokenizer(_read_languages(engine)[0]))


def import_memory(
    engine: PathName, corpora: PathName | Iterable[PathName], *, encoding: str | None = None
) -> ExchangeSummary:
    """Add the new pairs of `corpora` to the memory in one transaction, and return a summary.

    They are available as matches at once, and enter the model at the next `train`.
    """
    reader = _create_reader(engine, corpora, encoding)
    with open_database(Path(engine)) as database:
        return ExchangeSummary(*add_to_memory(reader, database))


def learn_corpora(
    engine: PathName, corpora: PathName | Iterable[PathName], *, encoding: str | None = None
) -> ExchangeSummary:
    """Store every pair of `corpora` as a correction, in one undoable step, and return a summary."""
    reader, conflicts = _create_reader(engine, corpora, encoding), ConflictReport()
    with open_memory(engine) as memory:
        learned = memory.learn_files(order_corrections(file, conflicts) for file in reader.iter_files())
    _precompile_corrections(Path(engine), learned)
    return ExchangeSummary(len(learned), reader.list_dropped(), reader.notes + conflicts.format_notes())


def _precompile_corrections(engine_directory: Path, corrections: Sequence[StoredSegment]) -> None:
    """Compile and cache `corrections` if there are many. A few are left to the next translation."""
    if len(corrections) >= _MIN_PRECOMPILED_CORRECTIONS:
        from phrasewright.adaptation.linking import Linker
        from phrasewright.backends.phrase.model_files import load_model
        from phrasewright.backends.phrase.option_providers.correction_cache import CorrectionCache

        with suppress(EngineError):  # the corrections are stored, also if the engine has no usable model
            model = load_model(engine_directory)
            CorrectionCache(model, Linker(model)).load_or_compile(corrections)


def delete_segments(engine: PathName, numbers: Iterable[int]) -> list[Segment]:
    """Delete the segments whose ids are `numbers`, and return them.

    They stop matching at once. The next training removes all their data from the `engine` directory.
    """
    with open_database(Path(engine)) as database, database.open_transaction():
        deleted = Memory(database).delete_segments(numbers)
        sources.erase_pairs(Path(engine), {(segment.source, segment.target) for segment in deleted})
    return list(deleted)


def export_memory(engine: PathName, out: PathName, *, overwrite: bool = False) -> ExchangeSummary:
    """Write the memory to `out` as TMX, TSV or PO, according to its suffix, and return a summary."""
    check_output_path(Path(out), [Path(engine)])
    with open_memory(engine) as memory:
        segments = order_for_export(
            sorted(memory.segments(), key=lambda segment: segment.precedence), Path(out)
        )
    notes = _write_output(
        Path(out), overwrite, lambda file: write_segments(file, Path(out), segments, _read_languages(engine))
    )
    return ExchangeSummary(len(segments), notes=notes)


def import_terms(
    engine: PathName, glossaries: PathName | Iterable[PathName], *, encoding: str | None = None
) -> ExchangeSummary:
    """Add the new concepts of `glossaries` to the termbase in one transaction, and return a summary."""
    languages, incomplete_rows = _read_languages(engine), list[str]()
    concepts = [
        concept
        for path in to_paths(glossaries)
        for concept in read_glossary(path, *languages, encoding, incomplete_rows)
    ]
    with open_termbase(engine) as termbase:
        added_count = termbase.add_concepts(concepts)
    dropped = (
        DroppedItems("a row with only one cell", len(incomplete_rows), incomplete_rows[:MAX_EXAMPLES]),
        DroppedItems("already in the termbase", len(concepts) - added_count, []),
    )
    return ExchangeSummary(added_count, [group for group in dropped if group.count])


def export_terms(engine: PathName, out: PathName, *, overwrite: bool = False) -> ExchangeSummary:
    """Write the termbase to `out` as TBX, CSV, TSV or XLSX, according to its suffix; return a summary."""
    check_output_path(Path(out), [Path(engine)])
    with open_termbase(engine) as termbase:
        concepts = termbase.concepts()
    notes = _write_output(
        Path(out), overwrite, lambda file: write_glossary(file, Path(out), concepts, _read_languages(engine))
    )
    return ExchangeSummary(len(concepts), notes=notes)


def _create_reader(
    engine: PathName, corpora: PathName | Iterable[PathName], encoding: str | None
) -> CorpusReader:
    return CorpusReader(to_paths(corpora), create_detector(Path(engine), _read_languages(engine)), encoding)


def _read_languages(engine: PathName) -> tuple[str, str]:
    manifest = read_manifest(Path(engine))
    return manifest.source, manifest.target


def _write_output(output_path: Path, overwrite: bool, write: Callable[[BinaryIO], list[str]]) -> list[str]:
    """Call `write` on a new file at `output_path`, and return its notes.

    An existing file requires `overwrite`, because it may be the user's only copy of another memory.
    """
    if output_path.exists() and output_path.stat().st_size and not overwrite:
        raise InputError(f"{output_path} exists. Name a new file, or give --overwrite.")
    with write_atomically(output_path) as file:
        return write(file)
