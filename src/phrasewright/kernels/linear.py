"""A linear model over hashed features, trained by averaged MIRA (Crammer et al. 2006).

A feature is a 64-bit hash, whose low bits are the index of its weight. Callers add a small offset to a hash
to pair it with an outcome, which keeps the weights of competing outcomes in one cache line.
"""

from typing import NamedTuple

import numpy as np

from phrasewright.kernels.arrays import Floats, Ints, Longs
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.jit import f32, i64, inlined, subroutine

TEMPLATE_WIDTH = 6
_MULTIPLIERS = np.array([pow(0x5851F42D4C957F2D, n + 1, 1 << 64) for n in range(TEMPLATE_WIDTH)], np.uint64)
_EXAMPLES, _TOUCHED = range(2)
_MAX_TOUCHED = 1 << 18


class Learner(NamedTuple):
    """The weights and scratch buffers of a model in training."""

    weights: Floats  # the length is a power of two
    weighted_updates: Floats  # sum of each update times the example count before it, for averaging
    difference: Floats  # gold minus predicted feature counts, for the current example
    touched_indices: Ints  # the indices at which `difference` was modified
    amounts: Floats  # scratch, parallel to `touched_indices`
    counts: Longs  # [_EXAMPLES, _TOUCHED]


def create_learner(bits: int) -> Learner:
    """Return a learner with `2 ** bits` zero weights."""
    weights, weighted_updates, difference = np.zeros((3, 1 << bits), np.float32)
    touched_indices, amounts = np.zeros(_MAX_TOUCHED, np.int32), np.zeros(_MAX_TOUCHED, np.float32)
    return Learner(weights, weighted_updates, difference, touched_indices, amounts, np.zeros(2, np.int64))


def compute_average_weights(learner: Learner) -> Floats:
    """Return the mean of the weight vectors that `learner` had after each example."""
    return learner.weights - learner.weighted_updates / np.float32(max(learner.counts[_EXAMPLES], 1))


@inlined
def hash_template(values: Ints, templates: Ints, template: int) -> int:
    """Return the feature hash of `templates[template]`: a seed and TEMPLATE_WIDTH indices into `values`."""
    total = np.uint64(0)
    for column in range(TEMPLATE_WIDTH):
        # A fixed width and independent products let the processor overlap several features' cache misses.
        value = np.uint32(values[np.uint32(templates[template, 1 + column])])
        total += np.uint64(value) * _MULTIPLIERS[column]
    return mix_hash(templates[template, 0], i64(total ^ total >> np.uint64(29)))


@inlined
def get_weight(weights: Floats, feature: int) -> float:
    """Return the element of `weights` that the hash `feature` selects."""
    return weights[np.uint64(feature & (len(weights) - 1))]


@inlined
def add_feature(learner: Learner, feature: int, amount: float) -> None:
    """Add `amount` to the count of `feature`: 1 for the gold output, -1 for the predicted one."""
    index = feature & (len(learner.weights) - 1)
    if learner.counts[_TOUCHED] < len(learner.touched_indices):
        if learner.difference[index] == 0:
            learner.touched_indices[learner.counts[_TOUCHED]] = index
            learner.counts[_TOUCHED] += 1
        learner.difference[index] += amount


@subroutine
def update_weights(learner: Learner, loss: float, max_step: float) -> None:
    """End an example with the smallest update that gives the gold output a margin of `loss`.

    The step size is at most `max_step`.
    """
    margin = norm = f32(0)
    for slot in range(learner.counts[_TOUCHED]):
        index = learner.touched_indices[slot]
        learner.amounts[slot] = learner.difference[index]
        learner.difference[index] = 0
        margin += learner.amounts[slot] * learner.weights[index]
        norm += learner.amounts[slot] * learner.amounts[slot]
    if norm > 0 and margin < loss:
        step = min(max_step, (loss - margin) / norm)
        for slot in range(learner.counts[_TOUCHED]):
            change = step * learner.amounts[slot]
            learner.weights[learner.touched_indices[slot]] += change
            learner.weighted_updates[learner.touched_indices[slot]] += change * learner.counts[_EXAMPLES]
    learner.counts[_TOUCHED] = 0
    learner.counts[_EXAMPLES] += 1
