"""Confidence intervals and paired tests by bootstrap resampling of segments (Koehn 2004)."""

from collections.abc import Sequence

import numpy as np

from phrasewright.errors import check_range
from phrasewright.kernels.arrays import Doubles

DEFAULT_RESAMPLES, DEFAULT_SEED = 1000, 12345  # sacreBLEU's defaults, for identical draws
SIGNIFICANCE_LEVEL = 0.05
MAX_RESAMPLES = 100_000
_MAX_DRAWS_IN_MEMORY = 1 << 20


def resample_sums(
    tables: Sequence[Doubles], resamples: int = DEFAULT_RESAMPLES, seed: int = DEFAULT_SEED
) -> list[Doubles]:
    """Return the sums [resamples, columns] of each of `tables` [segments, columns] over shared draws."""
    check_range("resamples", resamples, 1, MAX_RESAMPLES)
    check_range("seed", seed, 0, 2**63)
    stacked, rng = np.hstack(tables), np.random.default_rng(seed)
    segment_count, batches = len(stacked), []
    batch_size = max(1, _MAX_DRAWS_IN_MEMORY // segment_count)
    for start in range(0, resamples, batch_size):
        draws = rng.integers(segment_count, size=(min(batch_size, resamples - start), segment_count))
        batches.append(
            np.array([np.bincount(draw, minlength=segment_count) for draw in draws], np.float64) @ stacked
        )
    return np.split(
        np.vstack(batches), np.cumsum([table.shape[1] for table in tables[:-1]], dtype=int), axis=1
    )


def compute_interval(samples: Doubles) -> tuple[float, float]:
    """Return the bounds of the central 95% of `samples`."""
    ordered, tail = np.sort(samples), int(len(samples) * SIGNIFICANCE_LEVEL / 2)
    return float(ordered[tail]), float(ordered[-1 - tail])


def compute_p_value(difference: float, resampled: Doubles, differing_segments: int) -> float:
    """Return the two-sided p-value of `difference`, given the `resampled` differences.

    The bootstrap is overconfident on few segments. With n `differing_segments` that all favor one system, the
    sign test gives 1 / 2^(n-1), so that is the lower bound of the result.
    """
    extreme_count = np.count_nonzero(np.abs(resampled - resampled.mean()) >= abs(difference))
    return max((int(extreme_count) + 1) / (len(resampled) + 1), 0.5 ** max(differing_segments - 1, 0))


def compute_mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Return the 95% bootstrap confidence interval of the mean of `values`."""
    return compute_interval(resample_sums([np.array(values, np.float64)[:, None]])[0][:, 0] / len(values))
