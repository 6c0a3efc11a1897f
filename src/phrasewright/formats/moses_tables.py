"""Moses's text phrase tables and reordering tables: `source ||| target ||| scores [||| links ...]`."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.formats.lines import iter_utf8_lines

MIN_SCORE = -100.0  # Moses's floor on a log-probability


class Row(NamedTuple):
    """The unparsed fields of one table line, without surrounding spaces."""

    line: int
    source: str
    target: str
    scores: str
    links: str


def read_rows(path: Path) -> Iterator[Row]:
    """Yield the non-blank rows of the table at `path`."""
    for line_number, line in enumerate(iter_utf8_lines(path), start=1):
        fields = [field.strip(" \t") for field in line.split("|||", 4)[:4]]
        if len(fields) >= 3 and fields[0] and fields[1]:
            yield Row(line_number, fields[0], fields[1], fields[2], fields[3] if len(fields) > 3 else "")
        elif line.strip():
            raise InputError(
                f"{path}, line {line_number}: expected source ||| target ||| scores. Give a text table."
            )


def parse_log_scores(path: Path, row: Row, count: int) -> list[float]:
    """Return the natural logarithms of the `count` probabilities in `row`, which is from `path`."""
    try:
        scores = [math.log(value) if value else MIN_SCORE for value in map(float, row.scores.split())]
    except ValueError:
        scores = []
    if len(scores) != count or not math.isfinite(sum(scores)):
        raise InputError(
            f"{path}, line {row.line}: expected {count} probabilities, not {row.scores!r}. Correct it."
        )
    return scores


def format_scores(logarithms: Iterable[float]) -> str:
    """Return the probabilities whose natural `logarithms` are given, separated by spaces."""
    return " ".join([f"{math.exp(value):.7g}" for value in logarithms])
