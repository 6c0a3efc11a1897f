"""Nine WMT22 systems under BLEU, chrF and TER with the paired bootstrap, beside sacreBLEU's own command."""

import sys
from pathlib import Path

import sacrebleu
import timing
from bench import REPEATS, Bench
from corpora import read_lines, write_lines

from phrasewright.metrics.scores import compare

SMALL_LINE_COUNT = 20  # lines


def get_wmt22_paths(bench: Bench) -> tuple[list[Path], Path]:
    """Return the paths of the systems' outputs and of reference A."""
    directory = bench.data_directory / "systems/wmt22-en-de"
    return sorted(directory.glob("hyp.*")), directory / "ref.A.de.gz"


def measure(bench: Bench) -> dict:
    """Return the time and memory of both tools, and the number of differing segment scores."""
    outputs, reference = get_wmt22_paths(bench)
    systems, reference_lines = list(map(read_lines, outputs)), read_lines(reference)
    small = bench.work_directory / "small.hyp", bench.work_directory / "small.ref"
    for path, lines in zip(small, (systems[0], reference_lines), strict=True):
        write_lines(path, lines[:SMALL_LINE_COUNT])

    def run_phrasewright(*files: Path) -> timing.Usage:
        runs = (bench.run_command("score", *files[:-1], "--ref", files[-1]) for _ in range(REPEATS))
        return min(runs, key=lambda usage: usage.wall_seconds)

    def run_sacrebleu(test: str, *files: Path) -> timing.Usage:
        options = "-m", "bleu", "chrf", "ter", "-f", "text", test
        command = [sys.executable, "-m", "sacrebleu", files[-1], "-i", *files[:-1], *options]
        return timing.measure_command(command, stdout=bench.output_path, stderr=bench.work_directory / "log")

    runs = {
        "Phrasewright": (run_phrasewright(*outputs, reference), run_phrasewright(*small)),
        "sacreBLEU": (
            run_sacrebleu("--paired-bs", *outputs, reference),
            run_sacrebleu("--confidence", *small),
        ),
    }
    table = {
        name: {
            "Seconds": large.wall_seconds,
            "CPU seconds": large.cpu_seconds,
            "Peak MB": large.peak_mb,
            f"CPU seconds for {SMALL_LINE_COUNT} lines": short.cpu_seconds,
        }
        for name, (large, short) in runs.items()
    }
    table["Phrasewright"]["Segment scores unlike sacreBLEU's"] = count_disagreements(systems, reference_lines)
    return table


def count_disagreements(systems: list[list[str]], reference_lines: list[str]) -> int:
    """Return the number of segment scores of `systems` that differ from sacreBLEU's."""
    metrics = sacrebleu.BLEU(effective_order=True), sacrebleu.CHRF(), sacrebleu.TER()
    return sum(
        abs(value - metric.sentence_score(line, [reference_line]).score) > 1e-9
        for lines, scores in zip(systems, compare(systems, [reference_lines], resamples=0), strict=True)
        for score, metric in zip(scores, metrics, strict=True)
        for line, reference_line, value in zip(lines, reference_lines, score.segments, strict=True)
    )
