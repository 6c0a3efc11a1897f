"""N-gram enumeration, from which the language model and the phrase table build their tries.

The n-grams that begin with a range of word ids form a branch of the trie, which can be built independently.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Ints, Longs, compute_offsets, sort_into_runs
from phrasewright.kernels.jit import kernel


class WordIndex(NamedTuple):
    """An inverted index from a range of word ids to their occurrences."""

    first_word: int
    runs: Longs  # [words + 1] offsets into `positions` and `sentences`
    positions: Ints
    sentences: Ints

    def get_slice(self, first: int, end: int) -> WordIndex:
        """Return the index of the word ids from `first` up to `end`. This index must start at id 0."""
        runs = self.runs[first : end + 1]
        rows = slice(runs[0], runs[-1])
        return WordIndex(first, runs - runs[0], self.positions[rows], self.sentences[rows])


class NgramLevel(NamedTuple):
    """The distinct n-grams of one length, sorted by prefix and then by last word."""

    prefix: Ints  # [n-grams] n-gram id in the previous level; 0 for unigrams
    word: Ints  # [n-grams] last word
    occurrences: Ints  # start positions, grouped by n-gram
    rows: Ints  # the same occurrences, as rows of the `WordIndex`
    runs: Longs  # [n-grams + 1] offsets into `occurrences` and `rows`

    def get_first_positions(self) -> Ints:
        """Return the start position of each n-gram's first occurrence."""
        return self.occurrences[self.runs[:-1]]

    def get_ngram_ids(self) -> Ints:
        """Return the n-gram id of each occurrence."""
        return np.repeat(np.arange(len(self.word), dtype=np.int32), np.diff(self.runs))


def index_words(text: Sentences, vocabulary_size: int) -> WordIndex:
    """Return the inverted index of `text` for all word ids below `vocabulary_size`."""
    runs = compute_offsets(text.count_words(vocabulary_size))
    index = WordIndex(0, runs, np.empty(runs[-1], np.int32), np.empty(runs[-1], np.int32))
    _fill_index(text, runs.copy(), index.positions, index.sentences)
    return index


@kernel
def _fill_index(text: Sentences, next_row: Longs, positions: Ints, sentences: Ints) -> None:
    for sentence in range(len(text.offsets) - 1):
        for position in range(text.offsets[sentence], text.offsets[sentence + 1]):
            row = next_row[text.words[position]]
            positions[row], sentences[row] = position, sentence
            next_row[text.words[position]] = row + 1


def iter_ngram_levels(text: Sentences, vocabulary_size: int, max_length: int) -> Iterator[NgramLevel]:
    """Yield the n-gram levels of `text` for lengths 1 to `max_length`.

    Level 1 is the whole vocabulary, and its n-gram ids are the word ids.
    """
    return iter_branch_levels(text, index_words(text, vocabulary_size), max_length)


def iter_branch_levels(text: Sentences, index: WordIndex, max_length: int) -> Iterator[NgramLevel]:
    """Yield the levels, up to `max_length`, of the n-grams of `text` that begin with a word of `index`."""
    words = np.arange(index.first_word, index.first_word + len(index.runs) - 1, dtype=np.int32)
    rows = np.arange(len(index.positions), dtype=np.int32)
    level = NgramLevel(np.zeros_like(words), words, index.positions, rows, index.runs)
    yield level
    remaining_lengths = (text.offsets[1:][index.sentences] - index.positions).astype(np.int32)
    for length in range(2, max_length + 1):
        is_extensible = remaining_lengths[level.rows] >= length
        prefixes, starts, rows = (
            level.get_ngram_ids()[is_extensible],
            level.occurrences[is_extensible],
            level.rows[is_extensible],
        )
        words = text.words[length - 1 :][starts]
        order, runs = sort_into_runs(prefixes.astype(np.int64) * (int(words.max(initial=0)) + 1) + words)
        first = order[runs[:-1]]
        level = NgramLevel(prefixes[first], words[first], starts[order], rows[order], runs)
        yield level
