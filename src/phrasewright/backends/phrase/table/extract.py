"""Extraction and counting of a shard's phrase pairs, with their orientations and most frequent links."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.table.spans import LinkedText, prefetch_links
from phrasewright.backends.phrase.table.table import DISCONTINUOUS, MONOTONE, ORIENTATIONS, REORDERING, SWAP
from phrasewright.kernels.arrays import Floats, Ints, Longs, Record, Records
from phrasewright.kernels.hashing import (
    ABSENT,
    HashTable,
    claim_slot,
    clear_table,
    create_hash_table,
    mix_hash,
)
from phrasewright.kernels.intrinsics import find_lowest_bit, prefetch
from phrasewright.kernels.jit import i64, inlined, kernel

MAX_PHRASE_LENGTH = 7  # a pair's links are one int64: a byte for each word, a bit for each word opposite

PAIR = np.dtype(
    [
        ("key", np.int64),  # a hash of the target words
        ("links", np.int64),  # by target word
        ("inverse_links", np.int64),  # by source word
        ("source", np.int32),  # the source phrase's id
        ("target", np.int32),  # the offset of the target words in the text
        ("length", np.int32),
        ("count", np.int32),
        ("link_count", np.int32),  # the number of occurrences with these links
        ("orientations", np.int32, (len(REORDERING),)),
        ("inverse_lexical", np.float32),
        ("direct_lexical", np.float32),
    ],
    align=True,
)


class Shard(NamedTuple):
    """Consecutive source phrases of one length."""

    length: int
    max_target_length: int  # target phrase
    first: int  # the first phrase's id
    runs: Longs  # [phrases + 1] into `occurrences` and `spans`
    occurrences: Ints
    spans: Records


class _Occurrence(NamedTuple):
    """One occurrence of a phrase pair."""

    start: int
    end: int
    target_start: int
    target_end: int


def extract_pairs(text: LinkedText, weights: tuple[Floats, Floats], shard: Shard) -> Records:
    """Return the distinct PAIRs of `shard`, grouped by source phrase. `weights` are lexical, by token."""
    cumulative_counts = np.cumsum(shard.spans["pairs"], dtype=np.int64)
    pair_counts = np.diff(np.concatenate([[0], cumulative_counts])[shard.runs])
    pairs = np.zeros(pair_counts.sum(), PAIR)
    return pairs[
        : _extract_pairs(
            text, weights, shard, pair_counts, create_hash_table(2 * int(pair_counts.max(initial=0))), pairs
        )
    ]


@kernel
def _extract_pairs(
    text: LinkedText,
    weights: tuple[Floats, Floats],
    shard: Shard,
    pair_counts: Longs,
    full_table: HashTable,
    pairs: Records,
) -> int:
    count = 0
    for phrase in range(len(pair_counts)):
        # Most phrases are rare, and a table that is no larger than they need stays in the cache.
        size = 16
        while size < 4 * pair_counts[phrase]:
            size *= 2
        table = HashTable(full_table.slots[:size], full_table.generation)
        clear_table(table)
        for index in range(shard.runs[phrase], shard.runs[phrase + 1]):
            prefetch_links(text, shard.occurrences, index)
            prefetch(text.target.words, shard.spans[min(index + 8, shard.runs[-1] - 1)].first)
            start, span = i64(shard.occurrences[index]), shard.spans[index]
            if span.pairs == 0:
                continue
            for first in range(span.first - span.left, span.first + 1):
                for end in range(span.end, min(span.end + span.right, first + shard.max_target_length) + 1):
                    key = 0
                    for word in text.target.words[first:end]:
                        key = mix_hash(key + 1, word)
                    slot = claim_slot(table, key)
                    if slot.value == ABSENT:
                        slot.value = count
                        pairs[count].key, pairs[count].source = key, shard.first + phrase
                        count += 1
                    occurrence = _Occurrence(start, start + shard.length, first, end)
                    _count_orientations(text, span.sentence, occurrence, pairs[slot.value])
                    _count_links(text, weights, occurrence, table, pairs[slot.value])
    return count


@inlined
def _is_linked(text: LinkedText, sentence: int, source: int, target: int) -> bool:
    """Return whether the tokens `source` and `target` are linked. The sentence's outer corners are."""
    if source < text.source.offsets[sentence]:
        return bool(target < text.target.offsets[sentence])
    if source >= text.source.offsets[sentence + 1]:
        return bool(target >= text.target.offsets[sentence + 1])
    is_linked = False
    for link in range(text.link_offsets[source], text.link_offsets[source + 1]):
        is_linked |= text.link_targets[link] == target
    return is_linked


@inlined
def _classify_orientation(is_monotone: bool, is_swapped: bool) -> int:
    if is_monotone == is_swapped:
        return DISCONTINUOUS
    return MONOTONE if is_monotone else SWAP


@inlined
def _count_orientations(text: LinkedText, sentence: int, occurrence: _Occurrence, pair: Record) -> None:
    """Count `occurrence` in `pair`, with orientations from the links at its corners (Koehn et al. 2005)."""
    left, right, before, after = (
        occurrence.start - 1,
        occurrence.end,
        occurrence.target_start - 1,
        occurrence.target_end,
    )
    backward = _classify_orientation(
        _is_linked(text, sentence, left, before), _is_linked(text, sentence, right, before)
    )
    forward = _classify_orientation(
        _is_linked(text, sentence, right, after), _is_linked(text, sentence, left, after)
    )
    pair.count += 1
    pair.orientations[backward] += 1
    pair.orientations[len(ORIENTATIONS) + forward] += 1


@inlined
def _sorts_after(links: int, other: int) -> bool:
    """Return whether `links` sorts after `other`, word by word as sorted lists.

    Moses breaks ties this way.
    """
    if links == other:
        return False
    bit = find_lowest_bit(links ^ other)
    later_bits = (0xFF << (bit & ~7)) & (-1 << bit)
    return bool(other & later_bits == 0 if links >> bit & 1 else links & later_bits != 0)


@inlined
def _count_links(
    text: LinkedText, weights: tuple[Floats, Floats], occurrence: _Occurrence, table: HashTable, pair: Record
) -> None:
    links = inverse_links = 0
    for i in range(occurrence.end - occurrence.start):
        for link in range(
            text.link_offsets[occurrence.start + i], text.link_offsets[occurrence.start + i + 1]
        ):
            j = text.link_targets[link] - occurrence.target_start
            links |= 1 << (8 * j + i)
            inverse_links |= 1 << (8 * i + j)
    slot = claim_slot(table, mix_hash(~pair.key, links))
    slot.value = max(slot.value, 0) + 1
    if slot.value < pair.link_count:
        return
    if slot.value > pair.link_count or _sorts_after(links, pair.links):
        pair.links, pair.target, pair.length = (
            links,
            occurrence.target_start,
            occurrence.target_end - occurrence.target_start,
        )
        pair.direct_lexical = _sum_values(weights[1][occurrence.target_start : occurrence.target_end])
    if slot.value > pair.link_count or _sorts_after(inverse_links, pair.inverse_links):
        pair.inverse_links = inverse_links
        pair.inverse_lexical = _sum_values(weights[0][occurrence.start : occurrence.end])
    pair.link_count = slot.value


@inlined
def _sum_values(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += value
    return total
