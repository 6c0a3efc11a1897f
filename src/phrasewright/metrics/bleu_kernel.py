"""Compiled BLEU over sentences of ids: the objective of tuning and system combination."""

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Array, Doubles, Longs
from phrasewright.kernels.jit import kernel
from phrasewright.metrics.bleu_statistics import (
    MATCHES,
    MAX_ORDER,
    REFERENCE_LENGTH,
    TOTALS,
    stack_statistics,
)
from phrasewright.metrics.ngram_kernel import match_ngrams


def compute_bleu_statistics(
    hypotheses: Sentences, hypothesis_offsets: Longs, references: Sentences
) -> Doubles:
    """Return the statistics of `hypotheses`, with shape [hypotheses, COLUMN_COUNT].

    The hypotheses of `references[i]` run from `hypothesis_offsets[i]` to `hypothesis_offsets[i + 1]`.
    """
    matches = match_ngrams(hypotheses, hypothesis_offsets, references, MAX_ORDER)
    reference_lengths = np.repeat(references.get_lengths(), np.diff(hypothesis_offsets))
    return stack_statistics(matches, hypotheses.get_lengths(), reference_lengths)


@kernel
def compute_smoothed_bleu(sums: Array) -> float:
    """Return the BLEU of the statistics row `sums`, from 0 to 1.

    Match counts have a floor of 0.1, so that the objective is not flat on tiny dev sets.
    """
    precision = 1.0
    for order in range(MAX_ORDER):
        precision *= max(sums[MATCHES + order], 0.1) / max(sums[TOTALS + order], 1)
    log_brevity_penalty = min(0.0, 1 - sums[REFERENCE_LENGTH] / max(sums[TOTALS], 1))
    return np.sqrt(np.sqrt(precision)) * np.exp(log_brevity_penalty)
