"""Sparse, half-precision storage of trained weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from phrasewright.kernels.arrays import Array, Floats

_MIN_BITS, _MAX_BITS = 14, 23


def compute_table_bits(feature_count: int) -> int:
    """Return the base-2 logarithm of the table size for about `feature_count` distinct features."""
    return min(max(feature_count.bit_length(), _MIN_BITS), _MAX_BITS)


@dataclass(frozen=True)
class Weights:
    """A bitmap of the nonzero weights, and their values."""

    present: Array  # a bit for each weight
    values: Array

    def __post_init__(self) -> None:
        size = self.present.size * 8
        if size.bit_count() != 1 or size > 1 << _MAX_BITS or not np.isfinite(self.values).all():
            raise ValueError("a table of weights has the wrong size or content")
        if self.present.dtype != np.uint8 or self.values.shape != (np.bitwise_count(self.present).sum(),):
            raise ValueError("a table of weights is incomplete")

    @classmethod
    def from_dense(cls, weights: Floats) -> Self:
        """Return the sparse form of the table `weights`."""
        rounded = weights.astype(np.float16)
        present = rounded != 0
        return cls(np.packbits(present), rounded[present])

    @cached_property
    def table(self) -> Floats:
        table = np.zeros(self.present.size * 8, np.float32)
        table[np.unpackbits(self.present).view(np.bool_)] = self.values
        return table
