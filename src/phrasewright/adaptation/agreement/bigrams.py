"""The bigrams of the target language model, indexed in both directions."""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.kernels.arrays import Floats, Ints, compute_offsets
from phrasewright.kernels.trie import ROOT
from phrasewright.lm.query import score_words

_FREQUENT_WORD_DIVISOR = 50  # of the vocabulary size
_SINGLETON_QUANTILE = 0.1


class Side(Enum):
    """The position of a word relative to another."""

    BEFORE = -1
    AFTER = 1


class Bigrams:
    """Looks up the neighbours of target words and scores word sequences."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._nodes, self.word_count = lexicon.language_model, len(lexicon.target.vocabulary)
        self._unigrams = self._nodes[ROOT + 1 : ROOT + 2 + self.word_count]
        offsets = self._unigrams["children"]
        self._bigrams = self._nodes[offsets[0] : offsets[-1]]
        following = np.ascontiguousarray(self._bigrams["word"])
        self._preceding = np.repeat(np.arange(self.word_count, dtype=np.int32), np.diff(offsets))
        self._neighbours = {
            Side.BEFORE: (offsets - offsets[0], following),
            Side.AFTER: (
                compute_offsets(np.bincount(following, minlength=self.word_count)),
                self._preceding[np.argsort(following, kind="stable")],
            ),
        }

    def get_neighbours(self, word: int, side: Side) -> Ints:
        """Return the words that `word` has been seen directly on `side` of."""
        offsets, words = self._neighbours[side]
        return words[offsets[word] : offsets[word + 1]]

    def get_successors(self, word: int) -> Ints:
        """Return the words that have been seen directly after `word`."""
        return self.get_neighbours(word, Side.BEFORE)

    def weigh_successors(self, word: int) -> Floats:
        """Return a weight for each successor of `word`: 1 if seen once, and logarithmic in the count."""
        bigrams = self._bigrams[slice(*self._neighbours[Side.BEFORE][0][word : word + 2])]
        # Interpolation has added the unigram's share to the discounted count.
        interpolated = self._unigrams["backoff"][word] + self._unigrams["probability"][bigrams["word"]]
        mass = np.exp(bigrams["probability"]) - np.exp(interpolated)
        singleton = max(float(np.quantile(mass, _SINGLETON_QUANTILE)), 1e-9)
        return 1 + np.log(np.maximum(mass / singleton, 1))

    def measure_overlap(self, word: int, other: int) -> float:
        """Return the share of the rarer word's successors that the other word precedes too.

        The most frequent successors are ignored, as they follow almost any word.
        """
        min_id = self.word_count // _FREQUENT_WORD_DIVISOR
        first, second = (words[words >= min_id] for words in map(self.get_successors, (word, other)))
        return len(np.intersect1d(first, second, assume_unique=True)) / max(min(len(first), len(second)), 1)

    def measure_predecessor_share(self, predecessors: Sequence[int]) -> Floats:
        """Return for every word the probability that one of `predecessors` stands before it."""
        joint = np.exp(self._unigrams["probability"][self._preceding] + self._bigrams["probability"])
        part, total = (
            np.bincount(self._bigrams["word"], weights, self.word_count)
            for weights in (joint * np.isin(self._preceding, predecessors), joint)
        )
        return (part / np.maximum(total, 1e-30)).astype(np.float32)

    def score_words(self, words: Sequence[int]) -> float:
        """Return the log-probability of a sequence under the full language model."""
        return float(score_words(self._nodes, np.array(words, np.int32), False).sum())

    def score_next(self, context: Sequence[int], word: int) -> float:
        """Return the log-probability of `word` after `context`."""
        return float(score_words(self._nodes, np.array([*context, word], np.int32), False)[-1])

    def score_association(self, context: Sequence[int], word: int) -> float:
        """Return the logarithm of how much likelier `context` makes `word`."""
        return self.score_next(context, word) - self.score_next((), word)
