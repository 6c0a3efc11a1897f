"""BLEU (Papineni et al. 2002), with sacreBLEU's smoothing (Post 2018)."""

import numpy as np
import sacrebleu

from phrasewright.kernels.arrays import Doubles
from phrasewright.metrics.base import Metric, ScoreSettings, Texts
from phrasewright.metrics.bleu_statistics import (
    MATCHES,
    MAX_ORDER,
    REFERENCE_LENGTH,
    TOTALS,
    stack_statistics,
)
from phrasewright.metrics.ngrams import count_matches, get_line_lengths
from phrasewright.metrics.tokenizer import MetricTokenizer


class Bleu(Metric):
    """BLEU as sacreBLEU reports it. `bleu_statistics` defines the statistics row."""

    name = "BLEU"

    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        self._tokenizer = MetricTokenizer(references, settings)
        self._references = self._tokenizer.tokenize_texts(references)
        sacrebleu_metric = sacrebleu.BLEU(
            settings.lowercase, tokenize=self._tokenizer.name, references=[[""]] * len(references)
        )
        self.signature = str(sacrebleu_metric.get_signature())

    def compute_statistics(self, systems: Texts) -> Doubles:
        tokenized = self._tokenizer.tokenize_texts(systems)
        hypothesis_lengths, reference_lengths = (
            get_line_lengths(tokenized),
            np.sort(get_line_lengths(self._references), axis=0),
        )
        # The lengths are sorted, so a tie selects the shorter reference.
        nearest = np.abs(hypothesis_lengths[:, None] - reference_lengths).argmin(axis=1)
        matches = count_matches(tokenized, self._references, MAX_ORDER)
        return stack_statistics(
            matches, hypothesis_lengths, np.take_along_axis(reference_lengths, nearest, axis=0)
        )

    def compute_scores(self, sums: Doubles) -> Doubles:
        return _compute_sacrebleu_scores(sums, effective_order=False)

    def compute_segment_scores(self, rows: Doubles) -> Doubles:
        """Return the BLEU of each of `rows`, omitting n-gram orders above the segment's length."""
        return _compute_sacrebleu_scores(rows, effective_order=True)


def _compute_sacrebleu_scores(rows: Doubles, effective_order: bool) -> Doubles:
    return np.array(
        [
            sacrebleu.BLEU.compute_bleu(
                row[MATCHES:TOTALS],
                row[TOTALS:REFERENCE_LENGTH],
                row[TOTALS],
                row[REFERENCE_LENGTH],
                smooth_method="exp",
                effective_order=effective_order,
            ).score
            for row in rows.astype(np.int64).tolist()
        ]
    )
