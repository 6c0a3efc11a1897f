"""Training under a memory budget on corpora expanded from the software corpus."""

import json
import re
import shutil
from collections import Counter
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from zlib import crc32

from bench import Bench
from corpora import Corpus, get_corpora

HEAPS_EXPONENT = 0.65  # the vocabulary grows as this power of the text
UNCHANGED_WORDS = 150  # the most frequent of each language
WORD = re.compile(r"([^\W\d_]{2,})")


def measure(bench: Bench) -> dict:
    """Return the training results at 1 and 10 times the corpus size."""
    return {f"{scale_factor}x": measure_size(bench, scale_factor, "4GB") for scale_factor in (1, 10)}


def measure_largest(bench: Bench) -> dict:
    """Return the training results at 64 times the corpus size."""
    return {"64x": measure_size(bench, 64, "8GB")}


def measure_size(bench: Bench, scale_factor: int, budget: str) -> dict:
    """Return the sizes, time and memory of training on `scale_factor` times the corpus within `budget`."""
    corpus = get_corpora(bench.data_directory)["software"]
    prefix, engine = (
        expand_corpus(corpus, scale_factor, bench.work_directory / f"grown-{scale_factor}"),
        bench.clear_directory("grown-engine"),
    )
    options = "--source", corpus.source, "--target", corpus.target, "--dev", corpus.directory / "dev"
    usage = bench.run_command("train", engine, prefix, *options, "--memory", budget, "--json")
    with prefix.with_suffix(f".{corpus.source}").open("rb") as sources:
        running_words = sum(len(line.split()) for line in sources)
    sizes = json.loads(bench.output_path.read_text("utf-8"))["sizes"]
    shutil.rmtree(engine)
    return {
        "Pairs": sizes["pairs_trained_on"],
        "Source words, millions": running_words / 1e6,
        "Target vocabulary": sizes["target_words"],
        "Phrase pairs kept": sizes["phrase_pairs"],
        "N-grams kept": sizes["n_grams"],
        "Model, MB": sizes["model_bytes"] / 1e6,
        "Seconds": usage.wall_seconds,
        "Budget, GB": int(budget.removesuffix("GB")),
        "Peak memory, GB": usage.peak_mb / 1000,
    }


def expand_corpus(corpus: Corpus, scale_factor: int, prefix: Path) -> Path:
    """Write `scale_factor` times as many distinct pairs as `corpus` has to `prefix`, and return `prefix`.

    The pairs come from the corpus and from copies, in which all but the most frequent words get a suffix.
    """
    sides = corpus.read_source_lines("train"), corpus.read_target_lines("train")
    pieces = [WORD.split("\n".join(lines)) for lines in sides]
    counts = [Counter(word.lower() for word in side[1::2]) for side in pieces]
    unchanged = {word for side in counts for word, _ in side.most_common(UNCHANGED_WORDS)}
    words = {word for side in pieces for word in side[1::2] if word.lower() not in unchanged}
    suffixes = ["", *(f"q{letter}" for letter in ascii_lowercase)][: round(scale_factor**HEAPS_EXPONENT)]
    seen, pair_count = set(), scale_factor * len(sides[0])
    paths = [prefix.with_suffix(f".{code}") for code in (corpus.source, corpus.target)]
    with paths[0].open("wb") as sources, paths[1].open("wb") as targets:
        for copy in count():
            renamed = {word: word + choose_suffix(word, copy, suffixes) for word in words if copy}
            lines = (
                "".join(map(renamed.get, side, side, strict=True)).encode().split(b"\n") for side in pieces
            )
            for pair in zip(*lines, strict=True):
                if (key := hash(pair)) not in seen:
                    seen.add(key)
                    sources.write(pair[0] + b"\n")
                    targets.write(pair[1] + b"\n")
                    if len(seen) == pair_count:
                        return prefix


def choose_suffix(word: str, copy: int, suffixes: list[str]) -> str:
    """Return one of `suffixes`, chosen deterministically from `word` and the index `copy`."""
    suffix = suffixes[hash((crc32(word.lower().encode()), copy)) // 1024 % len(suffixes)]
    return suffix.upper() if word.isupper() else suffix
