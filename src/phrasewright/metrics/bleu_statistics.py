"""The sufficient statistics of BLEU, shared by scoring, tuning and system combination.

A row has the clipped matches of each order, the hypothesis n-grams of each order, and the reference length.
Rows are additive over segments. This module imports neither Numba nor sacreBLEU.
"""

import numpy as np

from phrasewright.kernels.arrays import Array, Doubles
from phrasewright.metrics.ngrams import count_ngram_totals

MAX_ORDER = 4
MATCHES, TOTALS, REFERENCE_LENGTH = 0, MAX_ORDER, 2 * MAX_ORDER  # column offsets
COLUMN_COUNT = 2 * MAX_ORDER + 1


def stack_statistics(matches: Doubles, hypothesis_lengths: Array, reference_lengths: Array) -> Doubles:
    """Return statistics [..., COLUMN_COUNT] from `matches` [..., MAX_ORDER] and the two lengths [...]."""
    totals = count_ngram_totals(hypothesis_lengths, MAX_ORDER)
    return np.concatenate([matches, totals, reference_lengths[..., None]], axis=-1)
