"""Batch MIRA (Cherry and Foster 2012): margin updates from a fear hypothesis toward a hope hypothesis."""

from functools import partial
from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.tuning.pool import NBestPool, compute_model_score, sum_best_statistics
from phrasewright.kernels.arrays import Doubles, Floats, Longs
from phrasewright.kernels.jit import inlined, kernel
from phrasewright.metrics.bleu_kernel import compute_smoothed_bleu
from phrasewright.metrics.bleu_statistics import COLUMN_COUNT, REFERENCE_LENGTH
from phrasewright.runtime.threads import Cores

_RUN_COUNT, _EPOCH_COUNT = 2, 20
_MAX_STEP = 0.01
_DECAY = 0.999  # of the background corpus against which one sentence's BLEU is measured


class _MiraState(NamedTuple):
    weights: Floats
    weight_sums: Doubles
    background: Doubles  # [COLUMN_COUNT]
    scratch: Doubles  # [COLUMN_COUNT]


def optimize_mira(pool: NBestPool, weights: Floats, rng: np.random.Generator, cores: Cores) -> Floats:
    """Optimize on `pool` from `weights`, and return the mean of runs with different sentence orders."""
    return np.mean(cores.map(partial(_run_epochs, pool, weights), rng.spawn(_RUN_COUNT)), axis=0)


def _run_epochs(pool: NBestPool, weights: Floats, rng: np.random.Generator) -> Floats:
    """Return the averaged weights of the epoch with the highest BLEU on `pool`."""
    state = _MiraState(weights.copy(), np.zeros(len(weights)), np.zeros(COLUMN_COUNT), np.zeros(COLUMN_COUNT))
    sum_best_statistics(pool, weights, state.background)
    sentence_count = len(pool.offsets) - 1
    best_weights, best_bleu = weights, -1.0
    for epoch in range(1, _EPOCH_COUNT + 1):
        _run_epoch(pool, rng.permutation(sentence_count), state)
        average = (state.weight_sums / (epoch * sentence_count)).astype(np.float32)
        sum_best_statistics(pool, average, state.scratch)
        if compute_smoothed_bleu(state.scratch) > best_bleu:
            best_weights, best_bleu = average, compute_smoothed_bleu(state.scratch)
    return best_weights


@inlined
def _compute_gain(pool: NBestPool, row: int, state: _MiraState) -> float:
    """Return the BLEU of `row` plus the background corpus, scaled by their reference length."""
    for column in range(COLUMN_COUNT):
        state.scratch[column] = state.background[column] + pool.statistics[row, column]
    return compute_smoothed_bleu(state.scratch) * state.scratch[REFERENCE_LENGTH]


@kernel
def _run_epoch(pool: NBestPool, sentences: Longs, state: _MiraState) -> None:
    """Apply one MIRA update to `state` for each index in `sentences`."""
    weights = state.weights
    for sentence in sentences:
        hope = fear = pool.offsets[sentence]
        hope_score = fear_score = -np.inf
        for row in range(pool.offsets[sentence], pool.offsets[sentence + 1]):
            score, gain = compute_model_score(pool, row, weights), _compute_gain(pool, row, state)
            if score + gain > hope_score:
                hope, hope_score = row, score + gain
            if score - gain > fear_score:
                fear, fear_score = row, score - gain
        margin = compute_model_score(pool, hope, weights) - compute_model_score(pool, fear, weights)
        loss = _compute_gain(pool, hope, state) - _compute_gain(pool, fear, state) - margin
        squared_norm = 0.0
        for feature in range(len(weights)):
            squared_norm += (pool.features[hope, feature] - pool.features[fear, feature]) ** 2
        step = min(_MAX_STEP, loss / squared_norm) if loss > 0 and squared_norm > 0 else 0.0
        for feature in range(len(weights)):
            weights[feature] += step * (pool.features[hope, feature] - pool.features[fear, feature])
            state.weight_sums[feature] += weights[feature]
        for column in range(COLUMN_COUNT):
            state.background[column] = _DECAY * state.background[column] + pool.statistics[hope, column]
