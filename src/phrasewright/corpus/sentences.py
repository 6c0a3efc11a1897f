"""Sentences and word links in flat arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from phrasewright.kernels.arrays import Array, Ints, Longs, compute_offsets, concatenate_ranges
from phrasewright.runtime.threads import split_into_shards

_BATCH_TOKENS = 1 << 20  # limits the memory of operations whose temporaries are larger than their input


class Sentences(NamedTuple):
    """Sentences of word ids, concatenated in one array."""

    words: Ints
    offsets: Longs  # [sentences + 1]

    @classmethod
    def from_lists(cls, sentences: Sequence[Sequence[int]]) -> Sentences:
        """Return `sentences`, each a sequence of word ids, as flat arrays."""
        offsets = compute_offsets(np.fromiter(map(len, sentences), np.int64, len(sentences)))
        return cls(np.fromiter(chain.from_iterable(sentences), np.int32, offsets[-1]), offsets)

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def get_lengths(self) -> Longs:
        """Return the token count of each sentence."""
        return np.diff(self.offsets)

    def get_sentence_indices(self) -> Ints:
        """Return the sentence index of each token."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.get_lengths())

    def get_token_positions(self, selection: Array) -> Longs:
        """Return the positions in `words` of the sentences in `selection` (a mask or indices)."""
        return concatenate_ranges(self.offsets[:-1][selection], self.get_lengths()[selection])

    def select_sentences(self, selection: Array) -> Sentences:
        """Return a copy of the sentences in `selection` (a mask or indices)."""
        starts, lengths = self.offsets[:-1][selection], self.get_lengths()[selection]
        offsets = compute_offsets(lengths)
        words = np.empty(offsets[-1], self.words.dtype)
        for first, end in split_into_shards(offsets, _BATCH_TOKENS):
            tokens = concatenate_ranges(starts[first:end], lengths[first:end])
            words[offsets[first] : offsets[end]] = self.words[tokens]
        return Sentences(words, offsets)

    def get_slice(self, first: int, end: int) -> Sentences:
        """Return the sentences from index `first` up to `end`, as a view of `words`."""
        offsets = self.offsets[first : end + 1]
        return Sentences(self.words[offsets[0] : offsets[-1]], offsets - offsets[0])

    def list_batch_ranges(self) -> list[tuple[int, int]]:
        """Return (first, end) sentence ranges of about `_BATCH_TOKENS` tokens each."""
        return split_into_shards(self.offsets, _BATCH_TOKENS)

    def count_words(self, vocabulary_size: int) -> Longs:
        """Return the frequency of each word id below `vocabulary_size`."""
        return count_values(self.words, vocabulary_size)

    def map_words(self, ids: Array) -> Sentences:
        """Return the sentences with each word `w` replaced by `ids[w]`."""
        return Sentences(ids.astype(np.int32, copy=False)[self.words], self.offsets)

    def concatenate(self, other: Sentences) -> Sentences:
        """Return these sentences followed by those of `other`."""
        offsets = np.concatenate([self.offsets, other.offsets[1:] + self.offsets[-1]])
        return Sentences(np.concatenate([self.words, other.words]), offsets)


def count_values(values: Ints, size: int) -> Longs:
    """Return `np.bincount(values, minlength=size)`, without making a 64-bit copy of all of `values`."""
    counts = np.zeros(size, np.int64)
    for start in range(0, len(values), 4 * _BATCH_TOKENS):
        counts += np.bincount(values[start : start + 4 * _BATCH_TOKENS], minlength=size)
    return counts


def intern_strings(sentences: Iterable[Sequence[str]]) -> tuple[Sentences, list[str]]:
    """Return `sentences` with each string replaced by an id, and the distinct strings in id order.

    Ids are assigned in order of first appearance.
    """
    ids: defaultdict[str, int] = defaultdict(count().__next__)
    get_id = ids.__getitem__
    words: list[int] = []
    offsets = [0]
    for sentence in sentences:
        words.extend(map(get_id, sentence))
        offsets.append(len(words))
    return Sentences(np.array(words, np.int32), np.array(offsets, np.int64)), list(ids)


class Links(NamedTuple):
    """Word links, as positions in the two sides' `words`, sorted by source and then target."""

    source: Ints
    target: Ints

    def group_by_sentence(self, source: Sentences, target: Sentences) -> list[list[tuple[int, int]]]:
        """Return the links of each pair of `source` and `target`, as sentence-relative positions."""
        sentence = source.get_sentence_indices()[self.source]
        rows, columns = self.source - source.offsets[sentence], self.target - target.offsets[sentence]
        pairs = list(zip(rows.tolist(), columns.tolist(), strict=True))
        bounds = np.searchsorted(self.source, source.offsets).tolist()
        return [pairs[bounds[index] : bounds[index + 1]] for index in range(source.size)]


class AlignedText(NamedTuple):
    """A parallel corpus with its word links."""

    source: Sentences
    target: Sentences
    links: Links

    def find_first_links(self) -> Ints:
        """Return, for each target token, the position of its first linked source token, or -1."""
        first = np.full(len(self.target.words), -1, np.int32)
        np.minimum.at(first.view(np.uint32), self.links.target, self.links.source.view(np.uint32))
        return first

    def get_slice(self, first: int, end: int) -> AlignedText:
        """Return the pairs from index `first` up to `end`, with their links."""
        bounds = self.source.offsets[[first, end]].astype(np.int32)
        link_range = slice(*np.searchsorted(self.links.source, bounds))
        links = Links(
            self.links.source[link_range] - bounds[0],
            self.links.target[link_range] - int(self.target.offsets[first]),
        )
        return AlignedText(self.source.get_slice(first, end), self.target.get_slice(first, end), links)

    def select_pairs(self, mask: Array) -> AlignedText:
        """Return the pairs for which `mask` is true, with their links."""
        source_mask = np.repeat(mask, self.source.get_lengths())
        target_mask = np.repeat(mask, self.target.get_lengths())
        link_mask = source_mask[self.links.source]
        links = Links(
            np.cumsum(source_mask, dtype=np.int32)[self.links.source[link_mask]] - 1,
            np.cumsum(target_mask, dtype=np.int32)[self.links.target[link_mask]] - 1,
        )
        return AlignedText(self.source.select_sentences(mask), self.target.select_sentences(mask), links)
