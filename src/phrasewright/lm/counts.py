"""Count the n-grams that begin with a range of words, as Kneser-Ney smoothing needs them."""

from typing import NamedTuple

import numpy as np

from phrasewright.corpus.discounts import count_counts
from phrasewright.corpus.ngrams import NgramLevel, WordIndex, iter_branch_levels
from phrasewright.corpus.sentences import Sentences
from phrasewright.corpus.vocabulary import BEGIN
from phrasewright.kernels.arrays import Ints, Longs, Records
from phrasewright.kernels.jit import kernel
from phrasewright.kernels.trie import build_branch, prune_levels
from phrasewright.lm.model import NODE


class BranchCounts(NamedTuple):
    """The counts of one trie branch. Each list is indexed by length - 1, and omits pruned n-grams."""

    branch: list[Records]
    counts: list[Ints]
    totals: list[Ints]  # the sum of the counts of each n-gram's extensions, including pruned ones
    counts_of_counts: Longs  # [lengths, ...] of all n-grams


def count_branch(text: Sentences, order: int, prune_from: int | None, index: WordIndex) -> BranchCounts:
    """Return the counts, up to `order`, of the n-grams that begin with a word of `index`.

    `text` includes its sentence boundaries. Singletons of length `prune_from` or more are pruned.
    """
    previous_words = text.words[index.positions - 1]
    levels, counts, keep_masks = [], [], []
    for length, level in enumerate(iter_branch_levels(text, index, order), start=1):
        raw_counts = np.diff(level.runs).astype(np.int32)
        counts.append(_count_left_contexts(level, previous_words) if length < order else raw_counts)
        if length == 1:
            counts[0][level.word == BEGIN] = 0
        else:
            is_sentence_initial = text.words[level.get_first_positions()] == BEGIN
            counts[-1][is_sentence_initial] = raw_counts[is_sentence_initial]
        levels.append((level.prefix, level.word))
        keep_masks.append(raw_counts >= (2 if prune_from and length >= max(prune_from, 2) else 0))
    totals = [np.bincount(levels[n][0], counts[n], len(keep_masks[n - 1])) for n in range(1, order)]
    totals.append(np.zeros(len(keep_masks[-1]), np.int64))
    return BranchCounts(
        build_branch(prune_levels(levels, keep_masks), NODE),
        [count[mask] for count, mask in zip(counts, keep_masks, strict=True)],
        [total[mask].astype(np.int32) for total, mask in zip(totals, keep_masks, strict=True)],
        np.array(list(map(count_counts, counts))),
    )


def _count_left_contexts(level: NgramLevel, previous_words: Ints) -> Ints:
    """Return the number of distinct words that precede each n-gram of `level`.

    Kneser-Ney smoothing uses these counts below the highest order.
    """
    counts = np.zeros(len(level.word), np.int32)
    _count_distinct(
        previous_words[level.rows],
        level.runs,
        np.full(previous_words.max(initial=0) + 1, -1, np.int32),
        counts,
    )
    return counts


@kernel
def _count_distinct(words: Ints, runs: Longs, last_run: Ints, counts: Ints) -> None:
    for run in range(len(counts)):
        for word in words[runs[run] : runs[run + 1]]:
            counts[run] += last_run[word] != run
            last_run[word] = run
