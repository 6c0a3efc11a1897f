"""The source side of a hidden layer. Each word near a position adds one vector: no matrix is multiplied."""

from typing import NamedTuple

import numpy as np

from phrasewright.corpus.vocabulary import BEGIN, END
from phrasewright.kernels.arrays import Array, Floats, Ints, are_in_range
from phrasewright.kernels.jit import f32, inlined, subroutine
from phrasewright.kernels.lanes import LANES, load, multiply_add, splat, store

HIDDEN = 128
RADIUS = 3  # words on each side of the position
WINDOW = 2 * RADIUS + 1
TOPIC = WINDOW  # the slot in which a word adds to every position of its sentence
SLOTS = WINDOW + 1
UNIT = f32(1 / 64)  # trained vectors are stored as bytes, in these units


class Encoder(NamedTuple):
    """Source embeddings. Each frequent word has its own row, and each rare word uses its class's row."""

    row: Ints  # [source words]
    vectors: Array  # [rows, SLOTS, HIDDEN]


def create_empty_encoder() -> Encoder:
    """Return an encoder with no rows."""
    return Encoder(np.zeros(0, np.int32), np.zeros((0, SLOTS, HIDDEN), np.int8))


def quantize_vectors(vectors: Floats) -> Array:
    """Return `vectors` as int8 multiples of UNIT."""
    return np.clip(np.rint(vectors / UNIT), -127, 127).astype(np.int8)


def is_valid_encoder(encoder: Encoder, source_vocabulary_size: int) -> bool:
    """Return whether `encoder` has a valid row for each of `source_vocabulary_size` words."""
    return len(encoder.row) == source_vocabulary_size and are_in_range(encoder.row, len(encoder.vectors))


@inlined
def get_padded_word(words: Ints, position: int) -> int:
    """Return `words[position]`, or BEGIN or END if `position` is outside the sentence."""
    return BEGIN if position < 0 else END if position >= len(words) else words[position]


@inlined
def compute_topic_weight(length: int) -> float:
    """Return the weight of each word's topic vector in a sentence of `length` words."""
    return f32(1 / np.sqrt(length + 4))


@inlined
def add_scaled(total: Floats, vector: Array, factor: float) -> None:
    """Add `factor * vector` to `total` in place."""
    for i in range(0, HIDDEN, LANES):
        store(total, i, multiply_add(splat(factor), load(vector, i), load(total, i)))


@subroutine
def encode_sentence(encoder: Encoder, words: Ints, encoded: Floats) -> None:
    """Fill `encoded`, which is [positions, HIDDEN], with the encoding of `words` in multiples of UNIT."""
    encoded[0, :] = 0
    for word in words:
        add_scaled(encoded[0], encoder.vectors[encoder.row[word], TOPIC], compute_topic_weight(len(words)))
    for position in range(len(words) - 1, -1, -1):
        for i in range(0, HIDDEN, LANES):
            store(encoded[position], i, load(encoded[0], i))
        for slot in range(WINDOW):
            add_scaled(
                encoded[position],
                encoder.vectors[encoder.row[get_padded_word(words, position + slot - RADIUS)], slot],
                1,
            )
