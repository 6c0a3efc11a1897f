"""Small memories: test BLEU by the number of pairs, and a comparison with Thot."""

import json
import random
from pathlib import Path

import timing
from bench import Bench, score_test_set
from corpora import Corpus, get_corpora, read_lines, write_lines
from timing import Usage

import phrasewright

SIZES = (1000, 3000, 10_000, 30_000, 100_000)
THOT_PAIRS = 500  # Thot takes many minutes on twice as many


def train_on_pairs(
    bench: Bench, corpus: Corpus, pairs: list[tuple[str, str]], *options: object
) -> tuple[Path, Usage]:
    """Train an engine on `pairs` with no dev set, and return its directory and the usage."""
    for language, lines in zip((corpus.source, corpus.target), zip(*pairs, strict=True), strict=True):
        write_lines(bench.work_directory / f"sample.{language}", list(lines))
    directory, languages = (
        bench.clear_directory("sample-engine"),
        ("--source", corpus.source, "--target", corpus.target),
    )
    return directory, bench.run_command(
        "train", directory, bench.work_directory / "sample", *languages, *options
    )


def read_training_pairs(corpus: Corpus) -> list[tuple[str, str]]:
    """Return the (source, target) training pairs of `corpus`."""
    return list(zip(corpus.read_source_lines("train"), corpus.read_target_lines("train"), strict=True))


def measure_curve(bench: Bench) -> dict:
    """Return the test BLEU and the training time for each of SIZES, by corpus."""
    table = {}
    for corpus in bench.corpora:
        pairs = read_training_pairs(corpus)
        random.Random(0).shuffle(pairs)
        curve = [
            (
                len(pairs),
                score_test_set(phrasewright.Engine.open(bench.get_engine_directory(corpus)), corpus)["BLEU"],
            )
        ]
        row = table[corpus.name] = {"curves": {corpus.name: curve}}
        for size in (size for size in SIZES if size < len(pairs)):
            directory, usage = train_on_pairs(bench, corpus, pairs[:size])
            curve.append((size, score_test_set(phrasewright.Engine.open(directory), corpus)["BLEU"]))
            row[f"{size:,} pairs: BLEU"] = curve[-1][1]
            row[f"{size:,} pairs: CPU seconds to train"] = usage.cpu_seconds
    return table


def measure_thot(bench: Bench) -> dict:
    """Return the scores and times of both systems, or an empty table if Thot was not given."""
    if not bench.thot_python:
        return {}
    corpus, script = get_corpora(bench.data_directory)["multi30k"], Path(__file__).with_name("thot_peer.py")
    files = (
        corpus.get_source_path("train"),
        corpus.get_target_path("train"),
        corpus.get_source_path("test"),
        bench.work_directory / "thot",
    )
    timing.measure_command(
        [bench.thot_python, script, *files, "--pairs", THOT_PAIRS],
        stdout=bench.output_path,
        stderr=bench.work_directory / "log",
    )
    thot_report = json.loads(bench.output_path.read_text())
    directory, training_usage = train_on_pairs(
        bench, corpus, read_training_pairs(corpus)[:THOT_PAIRS], "--threads", 1
    )
    translation_usage = bench.run_command(
        "translate", directory, "--threads", 1, stdin=corpus.get_source_path("test")
    )

    def build_row(output: Path, training_seconds: float, translating_seconds: float) -> dict:
        scores = phrasewright.score(read_lines(output), [corpus.read_target_lines("test")], ("bleu", "chrf"))
        seconds = {"Training, CPU seconds": training_seconds, "Translating, CPU seconds": translating_seconds}
        return {score.name: score.value for score in scores} | seconds

    return {
        "Phrasewright": build_row(
            bench.output_path, training_usage.cpu_seconds, translation_usage.cpu_seconds
        ),
        "Thot": build_row(
            files[-1], thot_report["training_cpu_seconds"], thot_report["translating_cpu_seconds"]
        ),
    }
