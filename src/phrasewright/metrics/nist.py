"""The NIST score (Doddington 2002): n-gram precision weighted by information."""

import math
from collections import Counter
from itertools import chain

import numpy as np

from phrasewright.kernels.arrays import Doubles
from phrasewright.metrics.base import Metric, ScoreSettings, Texts, divide_or_zero
from phrasewright.metrics.ngrams import (
    Line,
    Ngram,
    count_clipped_ngrams,
    count_ngram_totals,
    count_ngrams,
    get_line_lengths,
)
from phrasewright.metrics.tokenizer import MetricTokenizer

MAX_ORDER = 5
_BREVITY_BETA = math.log(0.5) / math.log(1.5) ** 2  # a length ratio of 2/3 halves the score


class Nist(Metric):
    """NIST. A statistics row has each order's matched information and n-gram total, then the mean reference
    length.
    """

    name = "NIST"

    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        self._tokenizer = MetricTokenizer(references, settings)
        self._references = self._tokenizer.tokenize_texts(references)
        self._counts: Counter[Ngram] = Counter({(): int(get_line_lengths(self._references).sum())})
        for line in chain(*self._references):
            for order in range(1, MAX_ORDER + 1):
                self._counts.update(count_ngrams(line, order))
        self.signature = f"{self._tokenizer.signature}|order:{MAX_ORDER}"

    def compute_statistics(self, systems: Texts) -> Doubles:
        words = self._tokenizer.tokenize_texts(systems)
        information = [
            [
                self._sum_information(line, reference_lines)
                for line, *reference_lines in zip(lines, *self._references, strict=True)
            ]
            for lines in words
        ]
        hypothesis_lengths = get_line_lengths(words)
        reference_lengths = np.broadcast_to(
            get_line_lengths(self._references).mean(axis=0), hypothesis_lengths.shape
        )
        return np.dstack(
            [np.array(information), count_ngram_totals(hypothesis_lengths, MAX_ORDER), reference_lengths]
        )

    def _sum_information(self, line: Line, references: list[list[str]]) -> list[float]:
        """Return the information of the n-grams of `line` that match `references`, summed per order.

        An n-gram's information is the surprisal of its last word given its prefix, estimated on all
        references.
        """
        return [
            sum(
                count * math.log2(self._counts[ngram[:-1]] / self._counts[ngram])
                for ngram, count in count_clipped_ngrams(line, references, order).items()
            )
            for order in range(1, MAX_ORDER + 1)
        ]

    def compute_scores(self, sums: Doubles) -> Doubles:
        information, totals, reference_lengths = sums[:, :MAX_ORDER], sums[:, MAX_ORDER:-1], sums[:, -1]
        length_ratio = np.clip(divide_or_zero(totals[:, 0], reference_lengths), 1e-9, 1)
        return divide_or_zero(information, totals).sum(axis=1) * np.exp(
            _BREVITY_BETA * np.log(length_ratio) ** 2
        )
