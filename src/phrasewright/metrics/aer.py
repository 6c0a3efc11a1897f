"""Alignment error rate (Och and Ney 2003)."""

import re
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from phrasewright.errors import InputError
from phrasewright.formats.pharaoh import parse_links
from phrasewright.kernels.arrays import Doubles
from phrasewright.metrics.base import Metric, ScoreSettings, Texts, divide_or_zero

Alignments = Sequence[Set[tuple[int, int]]]

_POSSIBLE_LINK_SEPARATOR = re.compile(r"(?<=\d)[?pP](?=\d)")
_MIN_ONE_BASED_LINES = 10  # a file with this many non-empty lines and no index 0 is 1-based


class LinkSets(NamedTuple):
    """The sure links and all links (sure or possible) of each sentence pair, with 0-based indices."""

    sure: Alignments
    all: Alignments
    index_base: int  # the index of the first word in the file: 0 or 1


class Aer(Metric):
    """AER over lines of word links.

    A statistics row has the count of correct links, then the count of predicted plus sure gold links.
    """

    name = "AER"
    lower_is_better = True

    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        if len(references) != 1:
            raise InputError(f"AER takes one file of gold links, not {len(references)}. Give --ref once.")
        self._gold = read_links(references[0], "The gold links")
        possible = "no" if self._gold.sure == self._gold.all else "yes"
        self.signature = f"possible:{possible}|gold-from:{self._gold.index_base}"

    def compute_statistics(self, systems: Texts) -> Doubles:
        predicted = [read_links(lines, f"System {number}").all for number, lines in enumerate(systems, 1)]
        return np.array(
            [_compute_link_statistics(links, self._gold.sure, self._gold.all) for links in predicted]
        )

    @staticmethod
    def compute_scores(sums: Doubles) -> Doubles:
        correct, total = sums.T
        return 100 * divide_or_zero(total - correct, total)


def read_links(lines: Sequence[str], name: str) -> LinkSets:
    """Parse `lines` of word links and return them with 0-based indices; `name` labels error messages.

    `0-1` is a sure link, and `0?1` or `0p1` a possible link. Published gold links are often 1-based.
    """
    sure, all_links = [], []
    for line_number, line in enumerate(lines, 1):
        try:
            all_links.append(parse_links(_POSSIBLE_LINK_SEPARATOR.sub("-", line)))
        except InputError as error:
            raise InputError(f"{name}, line {line_number}: {error}") from error
        sure.append([link for link, word in zip(all_links[-1], line.split(), strict=True) if "-" in word])
    index_base = int(
        sum(map(bool, all_links)) >= _MIN_ONE_BASED_LINES
        and all(i and j for links in all_links for i, j in links)
    )

    def convert_to_zero_based(links: list[tuple[int, int]]) -> set[tuple[int, int]]:
        return {(i - index_base, j - index_base) for i, j in links}

    return LinkSets(
        list(map(convert_to_zero_based, sure)), list(map(convert_to_zero_based, all_links)), index_base
    )


def alignment_error_rate(links: Alignments, sure: Alignments, possible: Alignments | None = None) -> float:
    """Return the AER of `links`, from 0 to 100, over counts summed across sentences.

    `sure` and `possible` are the gold links. A sure link always counts as a possible link too.
    """
    possible = sure if possible is None else possible
    for gold in (sure, possible):
        if len(gold) != len(links):
            raise InputError(
                f"There are links for {len(links)} sentences but gold links for {len(gold)}. "
                "Give each one line per sentence pair."
            )
    return float(
        Aer.compute_scores(_compute_link_statistics(links, sure, possible).sum(axis=0, keepdims=True))[0]
    )


def _compute_link_statistics(links: Alignments, sure: Alignments, possible: Alignments) -> Doubles:
    rows = [
        (
            len(predicted & sure_links) + len(predicted & (sure_links | possible_links)),
            len(predicted) + len(sure_links),
        )
        for predicted, sure_links, possible_links in zip(links, sure, possible, strict=True)
    ]
    return np.array(rows, np.float64).reshape(-1, 2)
