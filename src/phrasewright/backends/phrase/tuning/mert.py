"""Minimum error rate training (Och 2003): exact line searches for BLEU, from several starting points."""

from functools import partial

import numpy as np

from phrasewright.backends.phrase.tuning.pool import NBestPool, compute_model_score
from phrasewright.kernels.arrays import Doubles, Floats, Ints, Longs
from phrasewright.kernels.jit import kernel
from phrasewright.metrics.bleu_kernel import compute_smoothed_bleu
from phrasewright.metrics.bleu_statistics import COLUMN_COUNT
from phrasewright.runtime.threads import Cores

_START_COUNT = 4
_START_NOISE = 0.3  # the standard deviation of the perturbations, relative to the mean absolute weight
_MAX_SWEEPS = 4
_MIN_GAIN = 1e-4
_MAX_STEP = 1.0  # along one axis; the weights have an L1 norm of 1


def optimize_mert(pool: NBestPool, weights: Floats, rng: np.random.Generator, cores: Cores) -> Floats:
    """Optimize on `pool` from `weights` and from random perturbations, and return the mean of the optima.

    The mean is more stable than the best optimum (Cettolo et al. 2011).
    """
    is_varying = np.ptp(pool.features, axis=0) > 0
    noise = (
        rng.normal(
            0, _START_NOISE * np.abs(weights).sum() / max(is_varying.sum(), 1), (_START_COUNT, len(weights))
        )
        * is_varying
    )
    noise[0] = 0
    starts = [
        ((weights + offset).astype(np.float32), rng.permutation(np.flatnonzero(is_varying)))
        for offset in noise
    ]
    return np.mean(cores.map(partial(_run_coordinate_ascent, pool), starts), axis=0)


def _run_coordinate_ascent(pool: NBestPool, start: tuple[Floats, Longs]) -> Floats:
    """Return a local optimum on `pool`; `start` has the initial weights and the order of the axes."""
    weights, axes = start
    best_bleu = 0.0
    for _ in range(_MAX_SWEEPS):
        previous_bleu = best_bleu
        for axis in axes:
            step, best_bleu = search_line(pool, weights, int(axis))
            weights[axis] += step
        if best_bleu < previous_bleu + _MIN_GAIN:
            break
    return weights


def search_line(pool: NBestPool, weights: Floats, axis: int) -> tuple[float, float]:
    """Return the step from `weights` along feature `axis` with the highest BLEU on `pool`, and that BLEU."""
    row_count = len(pool.features)
    steps, changes, sums = np.empty(row_count), np.empty((row_count, 2), np.int32), np.zeros(COLUMN_COUNT)
    count = _find_crossings(pool, weights, axis, np.empty(row_count), steps, changes, sums)
    order = np.argsort(steps[:count], kind="stable")
    return _sweep_intervals(pool, steps[order], changes[order], sums)


@kernel
def _find_crossings(
    pool: NBestPool, weights: Floats, axis: int, scores: Doubles, steps: Doubles, changes: Ints, sums: Doubles
) -> int:
    """Compute each sentence's upper envelope along `axis`, and return the number of crossings.

    Each crossing's position goes to `steps`, and its (from, to) best rows to `changes`. `sums` receives the
    statistics at the left end of the line.
    """
    count = 0
    for sentence in range(len(pool.offsets) - 1):
        first, end = pool.offsets[sentence], pool.offsets[sentence + 1]
        best_row, best_score = first, -np.inf
        for row in range(first, end):
            scores[row] = compute_model_score(pool, row, weights)
            if scores[row] - _MAX_STEP * pool.features[row, axis] > best_score:
                best_row, best_score = row, scores[row] - _MAX_STEP * pool.features[row, axis]
        for column in range(COLUMN_COUNT):
            sums[column] += pool.statistics[best_row, column]
        while True:
            successor, nearest_step = best_row, _MAX_STEP
            for row in range(first, end):
                slope_difference = pool.features[row, axis] - pool.features[best_row, axis]
                if slope_difference > 0 and scores[best_row] - scores[row] < nearest_step * slope_difference:
                    successor, nearest_step = row, (scores[best_row] - scores[row]) / slope_difference
            if successor == best_row:
                break
            steps[count], changes[count, 0], changes[count, 1] = nearest_step, best_row, successor
            count, best_row = count + 1, successor
    return count


@kernel
def _sweep_intervals(pool: NBestPool, steps: Doubles, changes: Ints, sums: Doubles) -> tuple[float, float]:
    """Return the step and BLEU of the best interval between the sorted `steps`, updating `sums`."""
    best_step, best_score, left = 0.0, -1.0, -_MAX_STEP
    for index in range(len(steps) + 1):
        right = steps[index] if index < len(steps) else _MAX_STEP
        step = 0.0 if left < 0 < right else (left + right) / 2
        score = compute_smoothed_bleu(sums)
        if right - left > 1e-6 and (
            score > best_score or (score == best_score and abs(step) < abs(best_step))
        ):
            best_step, best_score = step, score
        if index < len(steps):
            for column in range(COLUMN_COUNT):
                sums[column] += (
                    pool.statistics[changes[index, 1], column] - pool.statistics[changes[index, 0], column]
                )
        left = right
    return best_step, best_score
