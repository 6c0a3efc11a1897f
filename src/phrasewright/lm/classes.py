"""Word classes by the exchange algorithm (Kneser and Ney 1993).

The objective is the predictive one of Uszkoreit and Brants (2008), applied in both directions: it maximises
the probability of a word's class given the previous word and given the next word. Suffixes are additional
features, which are most of the evidence for a rare word.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phrasewright.corpus.sentences import Sentences, intern_strings
from phrasewright.corpus.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary
from phrasewright.kernels.arrays import Doubles, Floats, Ints, Longs, compute_offsets
from phrasewright.kernels.jit import inlined, kernel
from phrasewright.kernels.lanes import LANES, add, load, store
from phrasewright.lm.estimate import add_boundaries

_ITERATIONS = 6
_MAX_NEIGHBOURS = 2000  # only the most frequent words are features; the rest share one id
_MAX_SUFFIXES = 1000  # the same limit for suffixes


class _WordFeatures(NamedTuple):
    """A sparse matrix of each word's feature counts: previous words, next words and suffixes."""

    offsets: Longs
    feature_ids: Ints
    counts: Ints


class _ClassStatistics(NamedTuple):
    counts: Ints  # [features + 1, classes]; the last row is the classes' totals
    gains: Floats  # same shape: the increase in n log n from incrementing the count
    scores: Floats  # [classes] scratch
    n_log_n: Doubles  # indexed by n


def induce_classes(text: Sentences, vocabulary: Vocabulary, class_count: int) -> Ints:
    """Return the class id of each word of `vocabulary`, induced from `text`.

    Each reserved id is its own class. `class_count` further classes, a multiple of `LANES`, follow them.
    """
    words = add_boundaries(text).words.astype(np.int64)
    vocabulary_size, width = len(vocabulary), 2 * _MAX_NEIGHBOURS + _MAX_SUFFIXES
    neighbours = np.minimum(words, _MAX_NEIGHBOURS - 1) * 2
    suffix_keys = (
        np.arange(vocabulary_size)[:, None] * width
        + 2 * _MAX_NEIGHBOURS
        + _compute_suffix_ids(vocabulary.words)
    )
    keys = np.concatenate(
        [words[1:] * width + neighbours[:-1], words[:-1] * width + neighbours[1:] + 1, suffix_keys.ravel()]
    )
    keys, counts = np.unique(keys[keys >= FIRST_WORD * width], return_counts=True)
    offsets = compute_offsets(np.bincount(keys // width, minlength=vocabulary_size))
    features = _WordFeatures(offsets, (keys % width).astype(np.int32), counts.astype(np.int32))
    n = np.arange(counts.sum() + 2)
    shape = width + 1, class_count
    statistics = _ClassStatistics(
        np.zeros(shape, np.int32),
        np.zeros(shape, np.float32),
        np.zeros(class_count, np.float32),
        n * np.log(np.maximum(n, 1)),
    )
    assignments = np.full(vocabulary_size, -1, np.int32)
    for _ in range(_ITERATIONS):
        _exchange_words(features, statistics, assignments)
    assignments += FIRST_WORD
    assignments[:FIRST_WORD] = range(FIRST_WORD)
    # An unknown word gets the most frequent class of the words that occur once.
    seen_once = assignments[np.bincount(words, minlength=vocabulary_size) == 1]
    assignments[UNKNOWN] = np.bincount(seen_once, minlength=1).argmax()
    return assignments


def _compute_suffix_ids(words: Sequence[str]) -> Ints:
    """Return [words, 3] ids, by descending frequency, of the 1- to 3-letter suffixes of `words`.

    A suffix is distinguished by whether its word is in lower case.
    """
    suffixes = intern_strings(
        [[word[-size:] + "aA"[not word.islower()] for word in words for size in (1, 2, 3)]]
    )[0].words
    by_frequency = np.argsort(np.argsort(-np.bincount(suffixes), kind="stable"))
    return np.minimum(by_frequency, _MAX_SUFFIXES - 1)[suffixes].reshape(-1, 3)


@inlined
def _update_class(
    features: _WordFeatures, statistics: _ClassStatistics, word: int, class_id: int, sign: int
) -> None:
    """Add `word` to the counts of `class_id` if `sign` is 1, or remove it if `sign` is -1."""
    for index in range(features.offsets[word], features.offsets[word + 1]):
        row = features.feature_ids[index]
        statistics.counts[row, class_id] += sign * features.counts[index]
        statistics.counts[-1, class_id] += sign * features.counts[index]
        count = statistics.counts[row, class_id]
        statistics.gains[row, class_id] = statistics.n_log_n[count + 1] - statistics.n_log_n[count]


@inlined
def _find_best_class(features: _WordFeatures, statistics: _ClassStatistics, word: int) -> int:
    scores, n_log_n, occurrences = statistics.scores, statistics.n_log_n, 0
    scores[:] = 0
    for index in range(features.offsets[word], features.offsets[word + 1]):
        row, count = features.feature_ids[index], features.counts[index]
        occurrences += count
        if count == 1:
            for class_id in range(0, len(scores), LANES):
                store(scores, class_id, add(load(scores, class_id), load(statistics.gains[row], class_id)))
        else:
            for class_id, feature_count in enumerate(statistics.counts[row]):
                scores[class_id] += n_log_n[feature_count + count] - n_log_n[feature_count]
    best = 0
    for class_id, size in enumerate(statistics.counts[-1]):
        scores[class_id] -= n_log_n[size + occurrences] - n_log_n[size]
        if scores[class_id] > scores[best]:
            best = class_id
    return best


@kernel
def _exchange_words(features: _WordFeatures, statistics: _ClassStatistics, assignments: Ints) -> None:
    """Move each word to its best class in `assignments`.

    In the first iteration, the most frequent words seed one class each.
    """
    for word in range(FIRST_WORD, len(assignments)):
        if assignments[word] >= 0:
            _update_class(features, statistics, word, assignments[word], -1)
        is_seed = assignments[word] < 0 and word - FIRST_WORD < len(statistics.scores)
        assignments[word] = word - FIRST_WORD if is_seed else _find_best_class(features, statistics, word)
        _update_class(features, statistics, word, assignments[word], 1)
