"""The n-best translations of the dev set, accumulated over all tuning rounds."""

from typing import NamedTuple

import numpy as np

from phrasewright.kernels.arrays import Doubles, Floats, Longs, compute_offsets
from phrasewright.kernels.jit import inlined, kernel
from phrasewright.kernels.lanes import LANES, load, multiply_add, splat, sum_lanes
from phrasewright.kernels.rows import index_unique_rows


class NBestPool(NamedTuple):
    """The features and BLEU statistics of the hypotheses, one row each, grouped by sentence."""

    offsets: Longs  # [sentences + 1]; every sentence has a row
    features: Floats  # [rows, features], padded to a multiple of LANES
    statistics: Doubles  # [rows, COLUMN_COUNT]


def pad_to_lanes(values: Floats) -> Floats:
    """Return `values` as float32, with the last axis zero-padded to a multiple of `LANES`."""
    return np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % LANES)]).astype(np.float32)


def merge_pools(old: NBestPool, new: NBestPool) -> NBestPool:
    """Return the union of `old` and `new`, without duplicate feature rows within a sentence."""
    sentence_index = np.concatenate(
        [np.repeat(np.arange(len(pool.offsets) - 1), np.diff(pool.offsets)) for pool in (old, new)]
    )
    features = np.concatenate([old.features, new.features])
    _, unique_rows = index_unique_rows(
        np.column_stack([sentence_index.astype(np.int32), features.view(np.int32)])
    )
    unique_rows = unique_rows[np.argsort(sentence_index[unique_rows], kind="stable")]
    statistics = np.concatenate([old.statistics, new.statistics])
    return NBestPool(
        compute_offsets(np.bincount(sentence_index[unique_rows])),
        features[unique_rows],
        statistics[unique_rows],
    )


@inlined
def compute_model_score(pool: NBestPool, row: int, weights: Floats) -> float:
    """Return the dot product of `weights` and the features of `row`."""
    score = splat(0)
    for i in range(0, len(weights), LANES):
        score = multiply_add(load(weights, i), load(pool.features[row], i), score)
    return sum_lanes(score)


@kernel
def sum_best_statistics(pool: NBestPool, weights: Floats, sums: Doubles) -> None:
    """Set `sums` to the total statistics of each sentence's highest-scoring row under `weights`."""
    sums[:] = 0
    for sentence_index in range(len(pool.offsets) - 1):
        best_row, best_score = pool.offsets[sentence_index], -np.inf
        for row in range(pool.offsets[sentence_index], pool.offsets[sentence_index + 1]):
            score = compute_model_score(pool, row, weights)
            if score > best_score:
                best_row, best_score = row, score
        for column in range(len(sums)):
            sums[column] += pool.statistics[best_row, column]
