"""`phrasewright train`"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import phrasewright
from phrasewright.align.settings import Aligner, Symmetrisation
from phrasewright.cli.display import print_json, show_progress
from phrasewright.cli.options import Encoding, EngineDirectory, Json, Threads
from phrasewright.engine.summary import Summary
from phrasewright.settings.training import Preset, TrainingSettings
from phrasewright.settings.tuning import Tuner
from phrasewright.storage.manifest import read_manifest
from phrasewright.storage.paths import is_engine


@Parameter(name="*", group="Settings (kept for later trainings)")
@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """Training settings from the command line. None keeps the engine's stored value."""

    preset: Preset | None = None
    """`fast` has only Moses's 14 features: quicker, and translates worse."""
    aligner: Aligner | None = None
    """The word alignment model. Default: hmm."""
    symmetrisation: Symmetrisation | None = None
    """How the two directions' links are merged."""
    longest_phrase: int | None = None
    """The maximum phrase length in words, at most 7."""
    unsmoothed: Annotated[bool | None, Parameter(negative="--smoothed")] = None
    """Keep every phrase pair, at the relative frequencies that Moses would give it."""
    lm_order: int | None = None
    """The language model's n-gram order. Default: 5."""
    tuner: Tuner | None = None
    """How the weights are chosen. Default: mira."""
    seed: int | None = None
    """The random seed. Default: 0."""


def train(
    engine: EngineDirectory,
    /,
    *corpus: Path,
    source: str | None = None,
    target: str | None = None,
    dev: Path | None = None,
    target_text: tuple[Path, ...] = (),
    word_list: tuple[Path, ...] = (),
    options: TrainingOptions | None = None,
    encoding: Encoding = None,
    threads: Threads = None,
    memory: str | None = None,
    cluster: str | None = None,
    json: Json = False,
) -> None:
    """Create an engine from your translations, or add to one and train it again.

    Parameters
    ----------
    corpus
        A bilingual file, a directory, or a prefix: data/train means data/train.en and data/train.es.
    source
        The language to translate from, such as en. Default: inferred from the engine or the files.
    target
        The language to translate to.
    dev
        A corpus to tune on, never trained on. Default: pairs held out from the memory.
    target_text
        A file of further text in the target language, for the language model. May be repeated.
    word_list
        A file of target-language words, one a line, that guesses at unknown words may use. May be repeated.
    memory
        The maximum RAM to use, such as 4GB. Default: 60% of the machine's.
    cluster
        The address of a Dask scheduler whose workers see the engine's directory.
    """
    stored = read_manifest(engine).training if is_engine(engine) else TrainingSettings()
    settings = replace(
        stored,
        **{name: value for name, value in vars(options or TrainingOptions()).items() if value is not None},
    )
    with show_progress() as progress:
        trained_engine = phrasewright.train(
            engine,
            corpus,
            source=source,
            target=target,
            dev=dev,
            target_text=target_text,
            word_list=word_list,
            settings=settings,
            encoding=encoding,
            threads=threads,
            memory=memory,
            cluster=cluster,
            progress=progress,
        )
    print_summary(trained_engine.summary, json)


def print_summary(summary: Summary | None, json: bool = False) -> None:
    """Print the training `summary` as a table, or as JSON if `json` is set."""
    if summary is None or json:
        print_json(summary and asdict(summary))
        return
    for name, size in summary.sizes.items():
        label, formatted_size = name.replace("n_gram", "n-gram").replace("_", " ").capitalize(), f"{size:,}"
        print(
            f"{'Model size':<18}{size / 1e6:,.1f} MB"
            if name == "model_bytes"
            else f"{label:<18}{formatted_size}"
        )
    for dropped in summary.dropped:
        print(f"{'Left out':<18}{dropped}")
    stages = ", ".join(
        f"{stage.lower()} {seconds:.1f}" for stage, seconds in summary.seconds.items() if stage != "Total"
    )
    print(f"{'Time':<18}{summary.seconds['Total']:.1f} s ({stages})")
    if quality := summary.quality:
        pairs = f"{quality.pairs:,} {'held-out' if quality.held_out else 'dev'} pairs"
        scores = f"BLEU {quality.bleu:.1f}, chrF {quality.chrf:.1f}"
        print(f"{'Quality':<18}{scores} on {pairs}; expect a little less on new text")
        print(f"{'':<18}{quality.unchanged:.0%} needed no edit, and another {quality.light:.0%} a light one")
    for note in summary.notes:
        print(note)
