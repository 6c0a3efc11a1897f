"""Nine WMT22 systems combined: tuned on the odd lines of reference A, and scored on the even."""

from bench import Bench
from corpora import read_lines
from scoring import get_wmt22_paths

import phrasewright


def measure(bench: Bench) -> dict:
    """Return the scores of the best system and of each combination method, tuned and untuned."""
    outputs, reference = get_wmt22_paths(bench)
    references = [read_lines(path)[1::2] for path in (reference, reference.with_name("ref.B.de.gz"))]

    def score_lines(lines: list[str]) -> dict:
        bleu, chrf = phrasewright.score(lines[1::2], references[:1], ("bleu", "chrf"))
        [other] = phrasewright.score(lines[1::2], references[1:], ("bleu",))
        return {"BLEU": bleu.value, "chrF": chrf.value, "BLEU against reference B": other.value}

    table = {
        "Best system": max(
            (score_lines(read_lines(path)) for path in outputs), key=lambda scores: scores["BLEU"]
        )
    }
    for tuned, tuning in (("untuned", ()), ("tuned", ("--ref", reference, "--tune-on", "odd"))):
        for method, options in (("Selection", ("--select",)), ("Network", ())):
            usage = bench.run_command("combine", *outputs, *tuning, *options)
            table[f"{method}, {tuned}"] = score_lines(read_lines(bench.output_path)) | {
                "CPU seconds": usage.cpu_seconds
            }
    return table
