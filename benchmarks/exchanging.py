"""The speed of writing and reading a memory in each bilingual format."""

import time
from pathlib import Path

from bench import Bench
from corpora import Corpus

from phrasewright.formats.export import write_segments
from phrasewright.formats.pair_file import Segment
from phrasewright.formats.pairs import read_corpus

PAIR_COUNT = 50_000
SUFFIXES = (".tmx", ".po", ".tsv", ".xlsx")


def measure(bench: Bench) -> dict[str, dict[str, float]]:
    """Return the pairs read and written per CPU second in each format, by corpus."""
    return {corpus.name: _measure_rates(corpus, bench.work_directory) for corpus in bench.corpora}


def _measure_rates(corpus: Corpus, output_directory: Path) -> dict[str, float]:
    languages = corpus.source, corpus.target
    pairs = list(zip(corpus.read_source_lines("train"), corpus.read_target_lines("train"), strict=True))[
        :PAIR_COUNT
    ]
    segments = [Segment(index, *pair, corpus.name, 0) for index, pair in enumerate(pairs)]
    rates = {}
    for suffix in SUFFIXES:
        path, start_time = output_directory / f"memory{suffix}", time.process_time()
        with path.open("wb") as file:
            write_segments(file, path, segments, languages)
        write_end_time = time.process_time()
        [pair_file] = read_corpus(path, *languages)
        rates[f"{suffix} pairs read per CPU second"] = len(pair_file.sources) / (
            time.process_time() - write_end_time
        )
        rates[f"{suffix} pairs written per CPU second"] = len(segments) / (write_end_time - start_time)
    return rates
