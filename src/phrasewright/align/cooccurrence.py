"""Ids for all co-occurring word pairs of a parallel corpus, so that training needs no hash lookups."""

from typing import NamedTuple

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Ints, Longs, compute_offsets, sort_into_runs
from phrasewright.kernels.jit import kernel


class Grid(NamedTuple):
    """For each sentence pair, a row of cells for each source token and a column for each target token."""

    source: Sentences
    target: Sentences
    cells: Ints  # the word pair id of each cell
    offsets: Longs  # [sentences + 1] into cells


class WordPairs(NamedTuple):
    """The distinct word pairs, grouped by source word."""

    offsets: Longs  # [source words + 1]
    target: Ints  # [pairs]


def build_grid(
    source: Sentences, target: Sentences, vocabulary_sizes: tuple[int, int]
) -> tuple[Grid, WordPairs]:
    """Return the grid of `source` and `target`, and its distinct word pairs.

    `vocabulary_sizes` is (source, target).
    """
    offsets = compute_offsets(source.get_lengths() * target.get_lengths())
    grid = Grid(source, target, np.empty(offsets[-1], np.int32), offsets)
    # Pages of the upper bound that are never written cost no memory.
    pairs = WordPairs(np.zeros(vocabulary_sizes[0] + 1, np.int64), np.empty(offsets[-1], np.int32))
    tokens = sort_into_runs(source.words)[0]
    _assign_pair_ids(
        grid, tokens, source.get_sentence_indices(), np.full(vocabulary_sizes[1], -1, np.int32), pairs
    )
    np.maximum.accumulate(pairs.offsets, out=pairs.offsets)
    return grid, WordPairs(pairs.offsets, pairs.target[: pairs.offsets[-1]])


@kernel
def _assign_pair_ids(
    grid: Grid, tokens_by_word: Longs, sentence_indices: Ints, last_pair_ids: Ints, pairs: WordPairs
) -> None:
    """Fill in `grid.cells` and `pairs`, visiting the source tokens in the order of `tokens_by_word`.

    `last_pair_ids[t]` is the latest pair id of target word `t`. It belongs to the current source word if it
    is at least `first_pair_id`.
    """
    pair_count = first_pair_id = 0
    current_word = -1
    for token in tokens_by_word:
        if grid.source.words[token] != current_word:
            current_word, first_pair_id = grid.source.words[token], pair_count
        sentence = sentence_indices[token]
        words = grid.target.words[grid.target.offsets[sentence] : grid.target.offsets[sentence + 1]]
        row = grid.offsets[sentence] + (token - grid.source.offsets[sentence]) * len(words)
        for column, word in enumerate(words):
            if last_pair_ids[word] < first_pair_id:
                last_pair_ids[word] = pair_count
                pairs.target[pair_count] = word
                pair_count += 1
            grid.cells[row + column] = last_pair_ids[word]
        pairs.offsets[current_word + 1] = pair_count
