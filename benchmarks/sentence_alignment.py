"""Sentence alignment on Text+Berg (Sennrich and Volk 2010), and on corpora with lines deleted and merged."""

import json
import random
from collections.abc import Sequence
from pathlib import Path

from bench import Bench
from corpora import get_corpora, read_lines, write_lines

Bead = tuple[tuple[int, ...], tuple[int, ...]]  # line numbers, from 1

NOISE_RATE = 0.03  # the chance of each: a line deleted from either side, two lines merged on either side
MIN_CONFIDENCE = 0.9


def measure(bench: Bench) -> dict:
    directory, corpora = bench.data_directory / "sentence-alignment", get_corpora(bench.data_directory)
    table = {}
    for row, names in {"Text+Berg, dev": ["dev"], "Text+Berg, test": [f"test{n}" for n in range(7)]}.items():
        documents = [
            (directory / f"{n}.de", directory / f"{n}.fr", _read_gold(directory / f"{n}.defr")) for n in names
        ]
        table[row] = _score_documents(bench, documents)
    bible, software = corpora["bible"], corpora["software"]
    verses = list(zip(bible.read_source_lines("train"), bible.read_target_lines("train"), strict=True))
    table["Bible, a quarter"] = _score_documents(
        bench, [_write_noisy_documents(bench.work_directory, verses[: len(verses) // 4])]
    )
    table["Bible"] = _score_documents(bench, [_write_noisy_documents(bench.work_directory, verses)])
    gaps = range(3000, 9000), range(15_000, 17_000)
    table["Bible, two passages missing"] = _score_documents(
        bench, [_write_noisy_documents(bench.work_directory, verses, gaps)]
    )
    messages = list(zip(software.read_source_lines("test"), software.read_target_lines("test"), strict=True))
    document = _write_noisy_documents(bench.work_directory, messages[:300], noise_rate=3 * NOISE_RATE)
    table["Software, badly damaged"] = _score_documents(bench, [document])
    table["The same, with its engine"] = _score_documents(
        bench, [document], "--engine", bench.get_engine_directory(software)
    )
    return table


def _score_documents(
    bench: Bench, documents: Sequence[tuple[Path, Path, set[Bead]]], *options: object
) -> dict:
    """Return strict F1 on `documents` (Thompson and Koehn 2019): omissions count in precision only."""
    results, gold_count, seconds = [], 0, 0.0
    for source, target, gold in documents:
        usage = bench.run_command(
            "align", "sentences", source, target, "--lines", "--json", "--threads", 1, *options
        )
        seconds, gold_count = seconds + usage.cpu_seconds, gold_count + sum(map(all, gold))
        for record in json.loads(bench.output_path.read_text("utf-8")):
            bead = tuple(record["source_lines"]), tuple(record["target_lines"])
            results.append((bead in gold, all(bead), record["confidence"]))
    precision = sum(is_correct for is_correct, _, _ in results) / len(results)
    recall = sum(is_correct and is_pair for is_correct, is_pair, _ in results) / gold_count
    confident = [
        is_correct for is_correct, is_pair, confidence in results if is_pair and confidence >= MIN_CONFIDENCE
    ]
    return {
        "Strict F1": 2 * precision * recall / (precision + recall),
        f"Precision at {MIN_CONFIDENCE}": sum(confident) / len(confident),
        f"Recall at {MIN_CONFIDENCE}": sum(confident) / gold_count,
        "CPU seconds": seconds,
    }


def _read_gold(path: Path) -> set[Bead]:
    beads = (map(json.loads, line.split(":")) for line in read_lines(path))
    return {(tuple(n + 1 for n in source), tuple(n + 1 for n in target)) for source, target in beads}


def _write_noisy_documents(
    directory: Path,
    pairs: Sequence[tuple[str, str]],
    gaps: Sequence[range] = ((), ()),
    noise_rate: float = NOISE_RATE,
) -> tuple[Path, Path, set[Bead]]:
    """Write `pairs` with random deletions and merges; return both paths and the gold beads.

    `gaps` are the indices of the pairs that each side lacks.
    """
    rng, sides, gold, index = random.Random(0), ([], []), set(), 0
    while index < len(pairs):
        fault = int(rng.random() / noise_rate)
        fault = 0 if index in gaps[0] else 1 if index in gaps[1] else fault
        group = pairs[index : index + (2 if fault in (2, 3) else 1)]
        bead = []
        for side, lines in enumerate(sides):
            texts = [pair[side] for pair in group]
            texts = [] if fault == side else [" ".join(texts)] if fault == side + 2 else texts
            bead.append(tuple(range(len(lines) + 1, len(lines) + len(texts) + 1)))
            lines += texts
        gold.add(tuple(bead))
        index += len(group)
    files = directory / "document.en", directory / "document.es"
    for file, lines in zip(files, sides, strict=True):
        write_lines(file, lines)
    return *files, gold
