"""chrF (Popović 2015): the recall-weighted F-score of character n-grams, as in sacreBLEU."""

import numpy as np
import sacrebleu

from phrasewright.kernels.arrays import Doubles
from phrasewright.metrics.base import Metric, ScoreSettings, Texts, divide_or_zero
from phrasewright.metrics.ngrams import count_matches, count_ngram_totals, get_line_lengths

MAX_ORDER = 6
_RECALL_WEIGHT = 4  # beta squared


class Chrf(Metric):
    """chrF. A statistics row has the matches, hypothesis n-grams and reference n-grams of each order."""

    name = "chrF"

    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        self._lowercase = settings.lowercase
        self._references = self._normalize_texts(references)
        sacrebleu_metric = sacrebleu.CHRF(lowercase=settings.lowercase, references=[[""]] * len(references))
        self.signature = str(sacrebleu_metric.get_signature())

    def _normalize_texts(self, texts: Texts) -> list[list[str]]:
        return [
            ["".join((line.lower() if self._lowercase else line).split()) for line in text] for text in texts
        ]

    def compute_statistics(self, systems: Texts) -> Doubles:
        """Return the statistics of each segment of `systems` against its best-scoring reference."""
        characters = self._normalize_texts(systems)
        hypothesis_totals = count_ngram_totals(get_line_lengths(characters), MAX_ORDER)
        per_reference = []
        for reference in self._references:
            reference_totals = np.broadcast_to(
                count_ngram_totals(get_line_lengths([reference]), MAX_ORDER), hypothesis_totals.shape
            )
            per_reference.append(
                np.dstack(
                    [
                        count_matches(characters, [reference], MAX_ORDER),
                        hypothesis_totals * (reference_totals > 0),
                        reference_totals,
                    ]
                )
            )
        return self.select_best_reference(np.array(per_reference))

    def compute_scores(self, sums: Doubles) -> Doubles:
        matches, hypothesis_totals, reference_totals = np.split(sums, 3, axis=-1)
        order_count = ((hypothesis_totals > 0) & (reference_totals > 0)).sum(axis=-1, dtype=np.float64)
        precision, recall = (
            divide_or_zero(divide_or_zero(matches, total).sum(axis=-1), order_count)
            for total in (hypothesis_totals, reference_totals)
        )
        return 100 * divide_or_zero(
            (1 + _RECALL_WEIGHT) * precision * recall, _RECALL_WEIGHT * precision + recall
        )
