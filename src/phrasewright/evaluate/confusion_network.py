"""The best paths through confusion networks (Matusov et al. 2006; Rosti et al. 2007).

One system's output is the backbone, and TER aligns the others to it. Each backbone word and each gap between
two is a slot, in which every system has a span of words, possibly empty. A path selects one span for each
slot, and scores the gains of its n-grams less a cost for each word (Tromble et al. 2008).
"""

from typing import NamedTuple

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.evaluate.confidence import MAX_ORDER, NgramVotes, hash_occurrence
from phrasewright.kernels.arrays import Doubles, Ints, Longs, Record, Records
from phrasewright.kernels.hashing import (
    ABSENT,
    HashTable,
    claim_slot,
    clear_table,
    create_hash_table,
    get_value,
    mix_hash,
)
from phrasewright.kernels.jit import inlined, kernel, subroutine
from phrasewright.metrics.ngram_kernel import EMPTY_NGRAM_KEY, increment_count
from phrasewright.metrics.ter_kernel import TerAlignments, align_with_shifts

_BEAM_SIZE, _MAX_PER_LAST_WORD = 32, 4
_WORD_COSTS = (0.3, 0.6, 0.9)  # a typical word gains 1; each cost finds paths of another length
_NODE_DTYPE = np.dtype(
    [
        ("score", np.float64),
        *((name, np.int64) for name in ("text", "last_one", "last_two", "last_three")),  # hashes of its words
        *((name, np.int32) for name in ("length", "parent")),
        *((name, np.int32) for name in ("start", "end")),  # of its slot's words, in `shifted`
    ],
    align=True,
)


class Gains(NamedTuple):
    """The gain of each n-gram, and hash tables for the current segment."""

    ngrams: NgramVotes
    values: Doubles  # [rows]
    table: HashTable  # from the n-grams of the current segment to their rows
    counts: HashTable


class Paths(NamedTuple):
    """Candidate translations, grouped by segment."""

    texts: Sentences
    segment_offsets: Longs  # [segments + 1]


def create_gains(ngrams: NgramVotes, values: Doubles) -> Gains:
    """Return the gain tables for `ngrams`, with one of `values` per row."""
    capacity = int(np.diff(ngrams.offsets).max())
    return Gains(ngrams, values, create_hash_table(capacity), create_hash_table(max(capacity, 1024)))


def sum_path_gains(paths: Paths, gains: Gains) -> Doubles:
    """Return the gain of each of `paths`; an n-gram counts at most as often as one system has it."""
    totals = np.zeros(paths.texts.size)
    _add_gains(paths, gains, totals)
    return totals


@subroutine
def _load_segment(gains: Gains, segment: int) -> None:
    clear_table(gains.table)
    for index in range(gains.ngrams.offsets[segment], gains.ngrams.offsets[segment + 1]):
        row = gains.ngrams.rows[index]
        claim_slot(gains.table, hash_occurrence(row.key, row.occurrence)).value = index


@inlined
def _get_gain(gains: Gains, key: int) -> float:
    index = get_value(gains.table, key)
    return 0.0 if index == ABSENT else gains.values[index]


@kernel
def _add_gains(paths: Paths, gains: Gains, totals: Doubles) -> None:
    for segment in range(len(paths.segment_offsets) - 1):
        _load_segment(gains, segment)
        for path in range(paths.segment_offsets[segment], paths.segment_offsets[segment + 1]):
            words = paths.texts.words[paths.texts.offsets[path] : paths.texts.offsets[path + 1]]
            clear_table(gains.counts)
            for start in range(len(words)):
                key = EMPTY_NGRAM_KEY
                for word in words[start : start + MAX_ORDER]:
                    key = mix_hash(key, word)
                    if get_value(gains.table, key) == ABSENT:
                        break
                    totals[path] += _get_gain(gains, hash_occurrence(key, increment_count(gains.counts, key)))


def find_best_paths(outputs: Sentences, backbones: Longs, gains: Gains) -> Paths:
    """Return each segment's distinct `outputs` and best paths; no path exceeds the longest output.

    All outputs have the same boundary tokens. `backbones` [segments, networks] holds system indices.
    """
    segments, networks = backbones.shape
    members = np.arange(outputs.size).reshape(segments, -1)
    aligned = align_with_shifts(
        outputs.select_sentences(np.tile(members, networks).ravel()),
        outputs.select_sentences((members[:, :1] + backbones).ravel()),
    )
    max_lengths = outputs.get_lengths()[members].max(axis=1)
    max_paths = members.shape[1] + networks * len(_WORD_COSTS) * _MAX_PER_LAST_WORD
    texts = Sentences(
        np.empty(max_paths * max_lengths.sum(), np.int32), np.zeros(max_paths * segments + 1, np.int64)
    )
    paths = Paths(texts, np.zeros(segments + 1, np.int64))
    nodes = np.zeros(
        (2 * max_lengths.max() + 2, _BEAM_SIZE + 1), _NODE_DTYPE
    )  # best first; the last of a row is scratch
    _search_all(outputs, aligned, max_lengths, gains, nodes, paths)
    offsets = texts.offsets[: paths.segment_offsets[-1] + 1]
    return paths._replace(texts=Sentences(texts.words[: offsets[-1]].copy(), offsets))


@kernel
def _search_all(
    outputs: Sentences, aligned: TerAlignments, max_lengths: Longs, gains: Gains, nodes: Records, paths: Paths
) -> None:
    systems, alignments_per_segment = (
        (len(outputs.offsets) - 1) // len(max_lengths),
        len(aligned.edits) // len(max_lengths),
    )
    texts, count = paths.texts, 0
    for segment in range(len(max_lengths)):
        _load_segment(gains, segment)
        clear_table(gains.counts)
        for index in range(segment * systems, (segment + 1) * systems):
            words = outputs.words[outputs.offsets[index] : outputs.offsets[index + 1]]
            for i in range(len(words)):
                texts.words[texts.offsets[count] + i] = words[i]
            count = _keep_if_new(texts, count, len(words), gains.counts)
        for first in range(segment * alignments_per_segment, (segment + 1) * alignments_per_segment, systems):
            slots = (
                2 * (aligned.prefix_lengths.offsets[first + 1] - aligned.prefix_lengths.offsets[first]) - 1
            )
            for word_cost in _WORD_COSTS:
                node_count = _search_beam(
                    aligned, (first, first + systems), word_cost, gains, nodes[: slots + 1]
                )
                for rank in range(min(node_count, _MAX_PER_LAST_WORD)):
                    length, words = nodes[slots, rank].length, texts.words[texts.offsets[count] :]
                    if 1 < length <= max_lengths[segment]:
                        _backtrace(aligned, nodes, slots, rank, words)
                        # Outputs of very unlike lengths may not even have their end marks aligned.
                        if words[0] == outputs.words[0] and words[length - 1] == outputs.words[-1]:
                            count = _keep_if_new(texts, count, length, gains.counts)
        paths.segment_offsets[segment + 1] = count


@subroutine
def _keep_if_new(texts: Sentences, count: int, length: int, counts: HashTable) -> int:
    """Append the text just written to `texts` unless it is a duplicate; return the new `count`."""
    key, end = EMPTY_NGRAM_KEY, texts.offsets[count] + length
    for word in texts.words[texts.offsets[count] : end]:
        key = mix_hash(key, word)
    texts.offsets[count + 1] = end
    return count + (increment_count(counts, key) == 1)


@inlined
def _get_slot_span(aligned: TerAlignments, index: int, slot: int) -> tuple[int, int]:
    """Return the span in `shifted` of output `index` for `slot`. Odd slots are the backbone's words."""
    prefix_lengths = aligned.prefix_lengths.words[
        aligned.prefix_lengths.offsets[index] : aligned.prefix_lengths.offsets[index + 1]
    ]
    origin, word = aligned.shifted.offsets[index], slot // 2
    start = origin + prefix_lengths[word]
    if word + 1 == len(prefix_lengths):
        return start, aligned.shifted.offsets[index + 1]
    end = origin + prefix_lengths[word + 1]
    return (max(start, end - 1), end) if slot % 2 else (start, max(start, end - 1))


@subroutine
def _search_beam(
    aligned: TerAlignments, outputs: tuple[int, int], word_cost: float, gains: Gains, nodes: Records
) -> int:
    """Fill the nodes with the best paths up to each slot, and return how many reach the end."""
    size = 1
    for slot in range(len(nodes) - 1):
        before, after, node_count = nodes[slot], nodes[slot + 1], 0
        for index in range(outputs[0], outputs[1]):
            start, end = _get_slot_span(aligned, index, slot)
            if _is_duplicate_span(aligned, outputs[0], index, slot):
                continue
            for parent in range(size):
                after[_BEAM_SIZE] = before[parent]
                node = after[_BEAM_SIZE]
                node.parent, node.start, node.end = parent, start, end
                if _extend_path(node, aligned.shifted.words[start:end], word_cost, gains):
                    node_count = _insert_into_beam(after, node_count)
        size = node_count
    return size


@inlined
def _is_duplicate_span(aligned: TerAlignments, first: int, index: int, slot: int) -> bool:
    """Return whether an earlier system has the same single word, or no word, in `slot`."""
    start, end = _get_slot_span(aligned, index, slot)
    for earlier in range(first, index if end - start < 2 else first):
        other, other_end = _get_slot_span(aligned, earlier, slot)
        words = aligned.shifted.words
        if other_end - other == end - start and (start == end or words[other] == words[start]):
            return True
    return False


@inlined
def _extend_path(node: Record, words: Ints, word_cost: float, gains: Gains) -> bool:
    """Append `words` to `node`; return False if that creates a bigram that no system has."""
    for word in words:
        unigram, bigram = mix_hash(EMPTY_NGRAM_KEY, word), mix_hash(node.last_one, word)
        trigram, four_gram = mix_hash(node.last_two, word), mix_hash(node.last_three, word)
        if node.length and get_value(gains.table, bigram) == ABSENT:
            return False
        for key in (unigram, bigram, trigram, four_gram):
            node.score += _get_gain(gains, key)
        node.score -= word_cost
        node.last_one, node.last_two, node.last_three = unigram, bigram, trigram
        node.text, node.length = mix_hash(node.text + 1, word), node.length + 1
    return True


@inlined
def _insert_into_beam(row: Records, size: int) -> int:
    """Insert the scratch node into the sorted `row` unless it is a duplicate; return the new size.

    Nodes with the same last word are limited, so that paths without a continuation cannot fill the beam.
    """
    new, same_word_count, position = row[_BEAM_SIZE], 0, size
    for rank in range(size):
        if row[rank].last_one == new.last_one:
            same_word_count += 1
            if row[rank].text == new.text or (
                same_word_count == _MAX_PER_LAST_WORD and row[rank].score >= new.score
            ):
                return size
            if same_word_count == _MAX_PER_LAST_WORD:
                position = rank
    size = min(size + (position == size), _BEAM_SIZE)
    while position and row[position - 1].score < new.score:
        if position < _BEAM_SIZE:
            row[position] = row[position - 1]
        position -= 1
    row[position] = new
    return size


@inlined
def _backtrace(aligned: TerAlignments, nodes: Records, slots: int, rank: int, words: Ints) -> None:
    for slot in range(slots, 0, -1):
        node = nodes[slot, rank]
        for i in range(node.start, node.end):
            words[node.length - node.end + i] = aligned.shifted.words[i]
        rank = node.parent
