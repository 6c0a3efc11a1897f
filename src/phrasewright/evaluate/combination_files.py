"""Combine files of outputs, and measure the gain on lines that tuning did not see."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from phrasewright.errors import InputError
from phrasewright.evaluate.combination import combine
from phrasewright.evaluate.files import derive_system_names, read_aligned_files
from phrasewright.metrics.base import ScoreSettings
from phrasewright.metrics.scores import compare

type TuningLines = Literal["all", "odd", "even"]


@dataclass(frozen=True)
class HeldOutScores:
    """BLEU on the lines that have a reference and were not tuned on."""

    lines: int
    combination: float
    best_system: str
    best: float
    p_value: float | None


def combine_files(
    outputs: Sequence[Path],
    reference: Path | None = None,
    tuning_outputs: Sequence[Path] = (),
    tune_on: TuningLines = "all",
    *,
    select: bool = False,
    language: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> tuple[list[str], HeldOutScores | None]:
    """Combine the files `outputs`, and return the lines and the held-out scores, if any.

    `reference` is aligned with `tuning_outputs` (from the same systems) if given, and else with `outputs`.
    """
    names = derive_system_names(outputs)
    if not reference:
        if tuning_outputs or tune_on != "all":
            raise InputError("Tuning needs a reference translation. Give it with --ref.")
        return combine(
            read_aligned_files(outputs, language, encoding), select=select, language=language, threads=threads
        ), None
    if tuning_outputs and len(tuning_outputs) != len(outputs):
        raise InputError(
            f"There are {len(outputs)} systems but {len(tuning_outputs)} files to tune on. "
            "Give --tune once for each system, in the same order."
        )
    *tuning_texts, reference_lines = read_aligned_files(
        [*(tuning_outputs or outputs), reference], language, encoding
    )
    new_texts = read_aligned_files(outputs, language, encoding) if tuning_outputs else [[] for _ in outputs]
    held_out = {
        "all": range(0),
        "odd": range(1, len(reference_lines), 2),
        "even": range(0, len(reference_lines), 2),
    }[tune_on]
    tuning_reference = [
        "" if line in held_out else reference_line for line, reference_line in enumerate(reference_lines)
    ] + [""] * len(new_texts[0])
    systems = [
        tuning_lines + new_lines for tuning_lines, new_lines in zip(tuning_texts, new_texts, strict=True)
    ]
    combined = combine(systems, tuning_reference, select=select, language=language, threads=threads)
    result = combined[len(reference_lines) :] if tuning_outputs else combined
    if not (test_indices := [line for line in held_out if reference_lines[line].strip()]):
        return result, None
    *texts, test_reference = (
        [text[line] for line in test_indices] for text in (combined, *tuning_texts, reference_lines)
    )
    combined_score, *system_scores = (
        result for [result] in compare(texts, [test_reference], ["bleu"], ScoreSettings(language))
    )
    name, best_score = max(zip(names, system_scores, strict=True), key=lambda result: result[1].value)
    return result, HeldOutScores(
        len(test_indices), combined_score.value, name, best_score.value, combined_score.p_value(best_score)
    )
