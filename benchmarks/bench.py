"""The context that every benchmark receives, and helpers to translate and score."""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import timing
from corpora import Corpus
from moses_peer import Moses
from timing import Usage

import phrasewright

SEEDS = (0, 1, 2)
REPEATS = 3  # runs of a short measurement; the fastest is reported


@dataclass(frozen=True)
class Bench:
    """The corpora, a work directory and the baseline systems."""

    data_directory: Path
    corpora: list[Corpus]
    work_directory: Path
    moses: Moses | None
    thot_python: Path | None

    def run_command(self, *arguments: object, stdin: Path | None = None) -> Usage:
        """Run `phrasewright` with `arguments`, write its output to `output_path`, and return its usage."""
        program = [sys.executable, "-m", "phrasewright", *arguments]
        return timing.measure_command(
            program, stdin=stdin, stdout=self.output_path, stderr=self.work_directory / "log"
        )

    @property
    def output_path(self) -> Path:
        return self.work_directory / "output"

    def train_engine(self, corpus: Corpus, name: str, *options: object) -> tuple[Path, Usage, dict]:
        """Train a new engine on `corpus`, and return its directory, the usage and the summary."""
        directory = self.clear_directory(f"{corpus.name}-{name}")
        corpus_options = (
            "--source",
            corpus.source,
            "--target",
            corpus.target,
            "--dev",
            corpus.directory / "dev",
        )
        usage = self.run_command(
            "train", directory, corpus.directory / "train", *corpus_options, "--json", *options
        )
        return directory, usage, json.loads(self.output_path.read_text("utf-8"))

    def get_engine_directory(self, corpus: Corpus, seed: int = 0) -> Path:
        """Return the directory of the default engine for `corpus` and `seed`, training it if needed."""
        directory = self.work_directory / f"{corpus.name}-seed{seed}"
        return (
            directory if directory.exists() else self.train_engine(corpus, f"seed{seed}", "--seed", seed)[0]
        )

    def copy_engine(self, corpus: Corpus) -> phrasewright.Engine:
        """Return a copy of the default engine for `corpus`, which the caller may modify."""
        return phrasewright.Engine.open(
            shutil.copytree(self.get_engine_directory(corpus), self.clear_directory("changed"))
        )

    def clear_directory(self, name: str) -> Path:
        """Delete the work subdirectory `name` if it exists, and return its path."""
        shutil.rmtree(self.work_directory / name, ignore_errors=True)
        return self.work_directory / name


def score_test_set(
    engine: phrasewright.Engine, corpus: Corpus, metrics: tuple[str, ...] = ("bleu",)
) -> dict[str, float]:
    """Return the value of each of `metrics` for `engine` on the test set of `corpus`."""
    return compute_scores(
        translate_lines(engine, corpus.read_source_lines("test")), corpus.read_target_lines("test"), metrics
    )


def translate_lines(engine: phrasewright.Engine, lines: list[str]) -> list[str]:
    """Return the translated text of each of `lines`."""
    return [translation.text for translation in engine.translate_all(lines)]


def compute_scores(
    texts: list[str], references: list[str], metrics: tuple[str, ...] = ("bleu",)
) -> dict[str, float]:
    """Return the value of each of `metrics` for `texts` against `references`, by name."""
    return {score.name: score.value for score in phrasewright.score(texts, [references], metrics)}
