"""A model of word order from the source alone, after the offset model of Setiawan et al. (2015).

In target order, a translation's anchors form a sequence of jumps in the source. For each source word, the
model gives the probability of each jump onto it and off it, or of its being skipped. It runs once for each
sentence and, unlike a phrase's reordering counts, generalises to rare and unseen words.
"""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.feedforward import encoder
from phrasewright.backends.phrase.feedforward.encoder import (
    HIDDEN,
    Encoder,
    create_empty_encoder,
    encode_sentence,
)
from phrasewright.kernels.arrays import Floats, Ints
from phrasewright.kernels.jit import f32, inlined, subroutine
from phrasewright.kernels.lanes import LANES, load, multiply_add, select_positive, splat, sum_lanes

_MAX_BACKWARD, _MAX_FORWARD = 3, 4  # longer jumps are clipped to these
SKIPPED = _MAX_BACKWARD  # uses the index of a jump of zero
JUMPS = _MAX_BACKWARD + 1 + _MAX_FORWARD
ONTO, OFF = 0, JUMPS  # where each of the two distributions begins
OUTCOMES = 2 * JUMPS


class OrderModel(NamedTuple):
    """The order model's parameters. Its arrays are empty in an engine that has no order model."""

    source: Encoder
    vectors: Floats  # [OUTCOMES, HIDDEN]
    bias: Floats  # [OUTCOMES]


def create_empty_order_model() -> OrderModel:
    """Return a model with no parameters."""
    return OrderModel(create_empty_encoder(), np.zeros((0, HIDDEN), np.float32), np.zeros(0, np.float32))


def is_valid_model(model: OrderModel, source_vocabulary_size: int) -> bool:
    """Return whether `model` is empty, or consistent with itself and `source_vocabulary_size`."""
    return not len(model.bias) or (
        encoder.is_valid_encoder(model.source, source_vocabulary_size)
        and len(model.vectors) == len(model.bias) == OUTCOMES
    )


@inlined
def classify_jump(origin: int, destination: int) -> int:
    """Return the class, below JUMPS, of the jump from position `origin` to `destination`."""
    return _MAX_BACKWARD + max(-_MAX_BACKWARD, min(_MAX_FORWARD, destination - origin))


@inlined
def compute_log_probabilities(
    vectors: Floats, bias: Floats, hidden: Floats, log_probabilities: Floats
) -> None:
    """Fill `log_probabilities` for the OUTCOMES, from `hidden` and the output `vectors` and `bias`."""
    for first in (ONTO, OFF):
        mass = f32(0)
        for outcome in range(first, first + JUMPS):
            dot = splat(0)
            for i in range(0, HIDDEN, LANES):
                dot = multiply_add(
                    select_positive(load(hidden, i), load(hidden, i)), load(vectors[outcome], i), dot
                )
            log_probabilities[outcome] = min(max(sum_lanes(dot) + bias[outcome], f32(-30)), f32(30))
            mass += np.exp(log_probabilities[outcome])
        for outcome in range(first, first + JUMPS):
            log_probabilities[outcome] -= np.log(mass)


@subroutine
def predict_order(model: OrderModel, words: Ints, scratch: Floats, log_probabilities: Floats) -> None:
    """Fill `log_probabilities[1 + position]` for `words`. Row 0 is the sentence start, and stays zero."""
    encode_sentence(model.source, words, scratch)
    for position in range(len(words)):
        compute_log_probabilities(
            model.vectors, model.bias, scratch[position], log_probabilities[1 + position]
        )


@inlined
def score_jump(log_probabilities: Floats, origin: int, destination: int) -> float:
    """Return the score of a jump between the distinct anchors `origin` and `destination`.

    The first is from -1.
    """
    jump_class = classify_jump(origin, destination)
    return (
        log_probabilities[1 + origin, OFF + jump_class]
        + log_probabilities[1 + destination, ONTO + jump_class]
    )
