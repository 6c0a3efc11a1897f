"""Array type aliases, and vectorised operations that several trainers share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.int32]
type Longs = NDArray[np.int64]
type Floats = NDArray[np.float32]
type Doubles = NDArray[np.float64]
type Flags = NDArray[np.bool_]
type Array = NDArray[Any]
type Records = Any
"""A structured array. Kernels read its rows' fields as attributes."""
type Record = Any


def compute_offsets(lengths: Array) -> Longs:
    """Return the start offset of each consecutive run in `lengths`, followed by the total length."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def concatenate_ranges(starts: Array, lengths: Array) -> Longs:
    """Return the concatenation of `range(start, start + length)` over `starts` and `lengths`."""
    offsets = compute_offsets(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def sort_into_runs(keys: Array) -> tuple[Longs, Longs]:
    """Return the stable sort order of the non-negative `keys`, and the offsets of its runs of equal keys."""
    index_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + index_bits < 64:
        # np.sort is several times faster than np.argsort, so the index is packed into the low bits.
        order = keys.astype(np.int64) << index_bits
        order |= np.arange(len(keys))
        order.sort()
        sorted_keys = order >> index_bits
        order &= (1 << index_bits) - 1
    else:
        order = np.argsort(keys, kind="stable")
        sorted_keys = keys[order]
    is_boundary = np.ones(len(keys) + 1, np.bool_)
    np.not_equal(sorted_keys[1:], sorted_keys[:-1], out=is_boundary[1:-1])
    return order, np.flatnonzero(is_boundary)


def rank_keys(keys: Array) -> tuple[Ints, Longs]:
    """Return each non-negative key's rank among the distinct `keys`, and the first index of each rank."""
    order, runs = sort_into_runs(keys)
    ranks = np.empty(len(keys), np.int32)
    ranks[order] = np.repeat(np.arange(len(runs) - 1, dtype=np.int32), np.diff(runs))
    return ranks, order[runs[:-1]]


def are_in_range(values: Array, end: int) -> bool:
    """Return whether all `values` are valid indices into a sequence of length `end`."""
    return not values.size or bool(values.min() >= 0 and values.max() < end)


def have_same_layout(arrays: Iterable[Array], references: Iterable[Array]) -> bool:
    """Return whether `arrays` match `references` pairwise in dtype and shape, ignoring the first axis."""
    return all(
        (a.dtype, a.ndim, a.shape[1:]) == (b.dtype, b.ndim, b.shape[1:])
        for a, b in zip(arrays, references, strict=True)
    )


def are_offsets(offsets: Array, end: int) -> bool:
    """Return whether `offsets` is non-empty, non-decreasing, and between 0 and `end`."""
    return bool(
        len(offsets) and offsets[0] >= 0 and offsets[-1] <= end and (offsets[1:] >= offsets[:-1]).all()
    )
