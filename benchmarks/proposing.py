"""Automatic MQM proposals against the errors marked in the annexes of Pérez García's dissertation."""

import re

from bench import Bench
from corpora import read_lines

from phrasewright.evaluate.mqm.annotation import Annotation
from phrasewright.evaluate.mqm.hierarchy import MQM
from phrasewright.evaluate.mqm.inline import parse_tags
from phrasewright.evaluate.mqm.proposals import propose

SOURCES, POST_EDITS, ANNOTATIONS = (1, 7), (3, 9), (4, 10)  # the annexes' numbers
TAGS = ("OMS", "ADD", "WOR", "WFRM", "NUM", "NT8", "MIST8", "SPL")


def measure(bench: Bench) -> dict:
    """Return the counts, precision and recall of the proposals, by error type."""
    paper = "\n".join(read_lines(bench.data_directory.parent / "papers/phrase-based-smt.txt")).replace(
        "*", ""
    )
    annexes = re.split(r"(?m)^Annex \d+: .*", paper)[-12:]
    sources, post_edits, tagged = (
        [paragraph for number in numbers for paragraph in split_paragraphs(annexes[number - 1])]
        for numbers in (SOURCES, POST_EDITS, ANNOTATIONS)
    )
    outputs, marked, _ = zip(*map(parse_tags, tagged), strict=True)
    proposed = [segment.errors for segment in propose(outputs, post_edits, sources, "es")]

    def build_row(type_path: str) -> dict:
        proposed_errors, marked_errors = (
            [[error for error in errors if error.type.startswith(type_path)] for errors in side]
            for side in (proposed, marked)
        )
        (proposed_count, precision), (marked_count, recall) = (
            compute_overlap_percent(proposed_errors, marked_errors),
            compute_overlap_percent(marked_errors, proposed_errors),
        )
        return {"Marked": marked_count, "Proposed": proposed_count, "Precision": precision, "Recall": recall}

    return {"Any type": build_row("")} | {MQM.get_path(tag): build_row(MQM.get_path(tag)) for tag in TAGS}


def split_paragraphs(annex: str) -> list[str]:
    """Return the paragraphs of `annex`, rejoining those that a page break split within a sentence."""
    paragraphs: list[str] = []
    for line in filter(str.strip, annex.split("\n")):
        if re.match(r"[a-z]|\d+ [A-Z]", parse_tags(line)[0]):
            paragraphs[-1] += f" {line}"
        else:
            paragraphs.append(line)
    return paragraphs


def compute_overlap_percent(
    first: list[list[Annotation]], second: list[list[Annotation]]
) -> tuple[int, float]:
    """Return the number of errors in `first`, and the percentage that overlap one in `second`."""
    overlaps = [
        any(has_overlap(error, other) for other in others)
        for errors, others in zip(first, second, strict=True)
        for error in errors
    ]
    return len(overlaps), 100 * sum(overlaps) / len(overlaps)


def has_overlap(error: Annotation, other: Annotation) -> bool:
    """Return whether two spans overlap. An empty span may be one character away from the other."""
    gap = max(error.start, other.start) - min(error.end, other.end)
    return gap <= 1 if error.start == error.end or other.start == other.end else gap < 0
