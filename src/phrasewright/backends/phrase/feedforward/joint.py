"""The joint model of Devlin et al. (2014), simplified so that the search can run it on every hypothesis.

It scores a target word from the source words around its anchor and the target words before it. A query is
a few vector additions and one dot product. The score is a log-ratio: how much likelier the word is here
than its anchor alone would suggest.
"""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.feedforward import encoder
from phrasewright.backends.phrase.feedforward.encoder import HIDDEN, UNIT, Encoder, create_empty_encoder
from phrasewright.kernels.arrays import Array, Floats, Ints, are_in_range
from phrasewright.kernels.jit import inlined
from phrasewright.kernels.lanes import LANES, add, load, multiply_add, select_positive, splat, sum_lanes

HISTORY = 3  # target words
OUTPUT = HISTORY  # a target word's slot when it is the one being scored


class JointModel(NamedTuple):
    """The joint model's parameters. Its arrays are empty in an engine that has no joint model."""

    source: Encoder
    row: Ints  # [target words]
    vectors: Array  # [rows, HISTORY + 1, HIDDEN]; the last row stands for a word not chosen yet
    bias: Floats  # [rows]


def create_empty_joint_model() -> JointModel:
    """Return a model with no parameters."""
    return JointModel(
        create_empty_encoder(),
        np.zeros(0, np.int32),
        np.zeros((0, HISTORY + 1, HIDDEN), np.int8),
        np.zeros(0, np.float32),
    )


def is_valid_model(model: JointModel, source_vocabulary_size: int, target_vocabulary_size: int) -> bool:
    """Return whether `model` is empty, or consistent with itself and the vocabulary sizes."""
    return not len(model.bias) or (
        encoder.is_valid_encoder(model.source, source_vocabulary_size)
        and (len(model.row), len(model.bias)) == (target_vocabulary_size, len(model.vectors))
        and are_in_range(model.row, len(model.vectors))
    )


@inlined
def score_row(model: JointModel, encoded: Floats, history: tuple[int, int, int], row: int) -> float:
    """Return the score of the target word with `row`.

    `encoded` is the source encoding at its anchor. `history` holds the preceding words' rows, nearest first.
    """
    first, second, third = (
        model.vectors[history[0], 0],
        model.vectors[history[1], 1],
        model.vectors[history[2], 2],
    )
    output, score = model.vectors[row, OUTPUT], splat(0)
    for i in range(0, HIDDEN, LANES):
        hidden = add(add(load(encoded, i), load(first, i)), add(load(second, i), load(third, i)))
        score = multiply_add(select_positive(hidden, hidden), load(output, i), score)
    return sum_lanes(score) * (UNIT * UNIT) + model.bias[row]
