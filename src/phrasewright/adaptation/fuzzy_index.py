"""Find the segments within a few word edits of a query, without comparing it with most of them.

Each word is reduced to one byte of its hash. Every byte that only one of two sentences has costs at least one
edit, so a 128-bit set of each sentence's bytes excludes nearly all of the memory in a few instructions per
segment. Words with the same byte are equal here, so the caller must verify the candidates by their text.
"""

from typing import Annotated, NamedTuple

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Array, Ints, Longs, are_offsets, have_same_layout
from phrasewright.kernels.intrinsics import count_bits
from phrasewright.kernels.jit import i64, inlined, kernel
from phrasewright.runtime.records import StorageKey

MAX_INDEXED_LENGTH = 400  # tokens; a longer segment is matched exactly or not at all
_BITSET_WORDS = 2
_SIMILARITY_SCALE = 1 << 20  # a similarity of 1, as an integer


class FuzzyIndex(NamedTuple):
    """The word hashes of the indexed segments, sorted by segment length."""

    segment_ids: Annotated[Ints, StorageKey("numbers")]
    hashes: Array  # uint8
    offsets: Longs  # [segments + 1]


def build_index(segment_ids: Array, hashed_sources: Sentences) -> FuzzyIndex:
    """Return the index of `hashed_sources`, whose ids are `segment_ids`, without empty and long segments."""
    lengths = hashed_sources.get_lengths()
    order = np.argsort(lengths, kind="stable")
    order = order[(lengths[order] > 0) & (lengths[order] <= MAX_INDEXED_LENGTH)]
    hashes, offsets = hashed_sources.select_sentences(order)
    return FuzzyIndex(segment_ids[order].astype(np.int32), hashes.astype(np.uint8), offsets)


EMPTY_INDEX = build_index(np.zeros(0), Sentences.from_lists([]))


def is_valid_index(index: FuzzyIndex) -> bool:
    """Return whether the layout and offsets of `index` are safe for the kernels to read."""
    return (
        have_same_layout(index, EMPTY_INDEX)
        and len(index.offsets) == len(index.segment_ids) + 1
        and are_offsets(index.offsets, len(index.hashes))
        and np.diff(index.offsets).max(initial=0) <= MAX_INDEXED_LENGTH
    )


class IndexSearcher:
    """A `FuzzyIndex` with the bit sets that a search needs. Any number of threads may share it."""

    def __init__(self, index: FuzzyIndex) -> None:
        self._index = index
        self._bitsets = np.zeros((len(index.segment_ids), _BITSET_WORDS), np.int64)
        _fill_bitsets(index.hashes, index.offsets, self._bitsets)
        self._length_offsets = np.searchsorted(np.diff(index.offsets), np.arange(MAX_INDEXED_LENGTH + 2))
        self._is_active = np.ones(len(index.segment_ids), np.bool_)

    def exclude_segments(self, segment_ids: list[int]) -> None:
        """Exclude `segment_ids` from all later searches."""
        self._is_active[np.isin(self._index.segment_ids, segment_ids)] = False

    def find_nearest(self, query: bytes, min_similarity: float, max_count: int) -> list[tuple[float, int]]:
        """Return the similarity and id of the `max_count` best segments for the word hashes `query`.

        All have `min_similarity` or more. Of two equally similar segments, the newer comes first.
        """
        if not len(self._bitsets) or not 0 < len(query) <= MAX_INDEXED_LENGTH:
            return []
        results = np.empty((max_count, 2), np.int64)
        costs = np.empty(len(query) + 1, np.int64)
        index_arrays = self._index, self._bitsets, self._length_offsets, self._is_active
        result_count = _find_nearest(
            *index_arrays, np.frombuffer(bytearray(query), np.uint8), min_similarity, costs, results
        )
        return [
            (similarity / _SIMILARITY_SCALE, segment_id)
            for similarity, segment_id in results[:result_count].tolist()
        ]


@inlined
def _compute_bitset(hashes: Array) -> tuple[int, int]:
    """Return the low and high 64 bits of the set of `hashes`."""
    low = high = i64(0)
    for byte in hashes:
        bit = i64(1) << (byte & 63)
        if byte & 64:
            high |= bit
        else:
            low |= bit
    return low, high


@kernel
def _fill_bitsets(hashes: Array, offsets: Longs, bitsets: Longs) -> None:
    for row in range(len(bitsets)):
        bitsets[row, 0], bitsets[row, 1] = _compute_bitset(hashes[offsets[row] : offsets[row + 1]])


@inlined
def _compute_distance(query: Array, other: Array, max_edits: int, costs: Longs) -> int:
    """Return the Levenshtein distance of `query` and `other`, or any value above `max_edits`.

    `costs` is a work array of [query words + 1].
    """
    for j in range(len(query) + 1):
        costs[j] = j
    for i, word in enumerate(other):
        diagonal, lower_bound = costs[0], i + 1
        costs[0] = i + 1
        for j in range(1, len(query) + 1):
            diagonal, costs[j] = (
                costs[j],
                min(diagonal + (query[j - 1] != word), costs[j] + 1, costs[j - 1] + 1),
            )
            lower_bound = min(lower_bound, costs[j] + abs(len(query) - j - len(other) + i + 1))
        if lower_bound > max_edits:
            return lower_bound
    return costs[len(query)]


@inlined
def _insert_result(results: Longs, result_count: int, similarity: int, segment_id: int) -> int:
    """Insert (`similarity`, `segment_id`) into the descending rows of `results`. Return the new count."""
    index = result_count
    while index and (results[index - 1, 0], results[index - 1, 1]) < (similarity, segment_id):
        if index < len(results):
            results[index, 0], results[index, 1] = results[index - 1, 0], results[index - 1, 1]
        index -= 1
    if index < len(results):
        results[index, 0], results[index, 1] = similarity, segment_id
    return min(result_count + 1, len(results))


@kernel
def _find_nearest(
    index: FuzzyIndex,
    bitsets: Longs,
    length_offsets: Longs,
    is_active: Array,
    query: Array,
    min_similarity: float,
    costs: Longs,
    results: Longs,
) -> int:
    """Fill `results` [max count, 2] with the best (similarity, segment id) rows, and return their count."""
    (low, high), result_count = _compute_bitset(query), i64(0)
    # The nearest lengths come first: their matches are the best, and raise `min_similarity` for the rest.
    for step in range(2 * MAX_INDEXED_LENGTH):
        length = len(query) + (step + 1) // 2 * (1 if step & 1 else -1)
        if not 0 < length <= MAX_INDEXED_LENGTH:
            continue
        max_length = max(length, len(query))
        max_edits = i64((1 - min_similarity) * max_length + 1e-3)
        # An insertion or deletion that equalises the lengths accounts for a word of one side only.
        max_query_only, max_stored_only = (
            max_edits - max(0, length - len(query)),
            max_edits - max(0, len(query) - length),
        )
        if min(max_query_only, max_stored_only) < 0:
            continue
        for row in range(length_offsets[length], length_offsets[length + 1]):
            if count_bits(low & ~bitsets[row, 0]) + count_bits(high & ~bitsets[row, 1]) > max_query_only:
                continue
            if (
                count_bits(bitsets[row, 0] & ~low) + count_bits(bitsets[row, 1] & ~high) > max_stored_only
                or not is_active[row]
            ):
                continue
            edits = _compute_distance(
                query, index.hashes[index.offsets[row] : index.offsets[row + 1]], max_edits, costs
            )
            if edits <= max_edits:
                result_count = _insert_result(
                    results,
                    result_count,
                    (max_length - edits) * _SIMILARITY_SCALE // max_length,
                    i64(index.segment_ids[row]),
                )
        if result_count == len(results):
            min_similarity = max(min_similarity, results[result_count - 1, 0] / _SIMILARITY_SCALE)
    return result_count
