"""The discounts of modified Kneser-Ney smoothing (Chen and Goodman 1998)."""

import numpy as np

from phrasewright.kernels.arrays import Array, Doubles, Longs

FIXED_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


def count_counts(counts: Array) -> Longs:
    """Return how many elements of `counts` are 0, 1, 2, 3, 4, and 5 or more."""
    return np.bincount(np.minimum(counts, 5), minlength=6)


def compute_discounts(counts_of_counts: Longs) -> Doubles:
    """Return the discounts for counts of 0, 1, 2 and 3 or more, estimated from `counts_of_counts`.

    Returns `FIXED_DISCOUNTS` if an estimate is undefined or out of range.
    """
    n = counts_of_counts[1:5].astype(np.float64)
    if n[:3].all():
        size = np.arange(1, 4)
        discounts = size - (size + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:3]
        if ((discounts > 0) & (discounts < size)).all():
            return np.concatenate([[0.0], discounts])
    return FIXED_DISCOUNTS
