"""Word alignment on XL-WA's English-Spanish test set (Martelli et al. 2023), beside fast_align."""

from bench import Bench
from corpora import get_corpora, read_lines, write_lines
from sacremoses import MosesTokenizer

from phrasewright.formats.pharaoh import parse_links
from phrasewright.metrics.aer import alignment_error_rate

MAX_SENTENCE_LENGTH = 80


def measure(bench: Bench) -> dict:
    """Return AER and CPU time by aligner, trained on the lower-cased Bible and XL-WA train and test text."""
    bible, directory = (
        get_corpora(bench.data_directory)["bible"],
        bench.data_directory / "alignments/xlwa-en-es",
    )
    sides = [
        [
            tokenizer.tokenize(line, escape=False)
            for line in read_lines(bible.get_path("train", tokenizer.lang))
        ]
        for tokenizer in (MosesTokenizer("en"), MosesTokenizer("es"))
    ]
    pairs = [
        list(map(" ".join, pair))
        for pair in zip(*sides, strict=True)
        if all(1 <= len(side) <= MAX_SENTENCE_LENGTH for side in pair)
    ]
    train, test = (
        [line.split("\t") for line in read_lines(directory / name)] for name in ("train.tsv", "test.tsv")
    )
    sources, targets = ([row[side].lower() for row in pairs + train + test] for side in (0, 1))
    write_lines(bench.work_directory / "align.en", sources)
    write_lines(bench.work_directory / "align.es", targets)

    def build_row(links: list, cpu_seconds: float) -> dict:
        error = alignment_error_rate(
            list(map(set, links[-len(test) :])), [set(parse_links(gold[2])) for gold in test]
        )
        return {"AER": error, "CPU seconds": cpu_seconds}

    table = {}
    for aligner in ("hmm", "ibm2", "ibm1"):
        options = "--source", "en", "--target", "es", "--threads", 1, "--aligner", aligner
        usage = bench.run_command("align", "words", bench.work_directory / "align", *options)
        table[f"Phrasewright, {aligner}"] = build_row(
            list(map(parse_links, read_lines(bench.output_path))), usage.cpu_seconds
        )
    if bench.moses:
        baseline = bench.moses.align(sources, targets)
        table["fast_align"] = build_row(baseline.links, baseline.cpu_seconds)
    return table
