"""Estimate the agreement class (gender, number, noun class) of nouns, and of the words beside them.

A word's vector has one component for each determiner, so nouns of one class have similar vectors.
"""

from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phrasewright.adaptation.agreement.alternations import Alternations
from phrasewright.adaptation.agreement.bigrams import Bigrams, Side
from phrasewright.adaptation.agreement.determiners import find_determiners
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.corpus.vocabulary import UNKNOWN
from phrasewright.kernels.arrays import Floats, Ints

_MIN_NOUN_DETERMINER_SHARE = 0.08
_FULL_EVIDENCE = 4.0  # the total bigram weight from which a word needs no smoothing
_AFFIX_EVIDENCE = 1.0  # the weight of the vector that a noun's spelling predicts
_ENDING_EVIDENCE = 2.0  # the weight of the profile that a modifier's ending predicts
_MAX_AFFIX_LENGTH = 8
_MAX_ENDING_SIMILARITY = 0.55
_MIN_ENDING_SELECTIVITY = 0.55
_PROXY_COUNT = 20
_PROXY_CANDIDATE_COUNT = 600
_MIN_PROXY_SIMILARITY = 0.7  # relative to the nearest candidate


class NounClass(NamedTuple):
    """The agreement class of a noun."""

    vector: Floats  # [determiners] of unit length
    proxies: tuple[int, ...]  # frequent nouns of the class, which represent it in the language model


def normalise_vectors(vectors: Floats) -> Floats:
    """Return the vectors of the last axis at unit length. Zero vectors are unchanged."""
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32, copy=False)


class NounClasses:
    """The class vector of each target word, and which words are nouns."""

    def __init__(self, lexicon: Lexicon, alternations: Alternations, bigrams: Bigrams) -> None:
        self._target, self._alternations, self._bigrams = lexicon.target, alternations, bigrams
        self.determiners = find_determiners(lexicon, alternations, bigrams)
        self._weights = np.zeros((bigrams.word_count, len(self.determiners)), np.float32)
        for column, word in enumerate(self.determiners):
            self._weights[bigrams.get_successors(word), column] = bigrams.weigh_successors(word)
        self.vectors, totals = normalise_vectors(self._weights), self._weights.sum(axis=1)
        has_noun_spelling = str.isupper if lexicon.target.capitalises_nouns else str.isalpha
        self.is_noun = np.array([has_noun_spelling(text[:1]) for text in lexicon.target.vocabulary.words])
        self.determiner_share = bigrams.measure_predecessor_share(self.determiners)
        self.is_noun &= self.determiner_share >= _MIN_NOUN_DETERMINER_SHARE
        self.is_noun[self.determiners] = False
        self._confidence = np.minimum(totals / _FULL_EVIDENCE, 1) * self.is_noun
        nouns = np.flatnonzero(self.is_noun)
        self._candidates = nouns[np.argsort(-totals[nouns], kind="stable")][:_PROXY_CANDIDATE_COUNT]
        self._affix_step, self._affix_keys, self._affix_words = self._index_affixes(nouns.tolist())
        self.classify_noun = lru_cache(1 << 12)(self._classify_noun)
        self.get_profile = lru_cache(1 << 14)(self._compute_profile)

    def measure_noun_share(self, word: int) -> float:
        """Return the share of a word's successors that are nouns."""
        successors = self._bigrams.get_successors(word)
        return float(self.is_noun[successors].sum()) / max(len(successors), 1)

    def is_agreement_ending(self, word: int, old: str, new: str) -> bool:
        """Return whether replacing `old` by `new` changes the nouns that words spelt like `word` follow.

        It does for `-ado` and `-ada`. It does not for `-ona` and `-onada`, as a verb follows any noun.
        """
        vocabulary = self._target.vocabulary
        pairs = [
            (similar_word, other)
            for similar_word in {word, *self._alternations.find_same_ending(word)}
            if (other := vocabulary.ids.get(vocabulary.words[similar_word].removesuffix(old) + new))
            and not self.is_noun[similar_word]
        ]
        sums = (self._sum_neighbours([pair[column] for pair in pairs], Side.AFTER) for column in (0, 1))
        profiles = np.array([total / (weight + 1) for total, weight in sums])
        first, second = normalise_vectors(profiles)
        is_selective = np.linalg.norm(profiles, axis=1).min() >= _MIN_ENDING_SELECTIVITY
        return bool(is_selective and first @ second <= _MAX_ENDING_SIMILARITY)

    def _classify_noun(self, text: str) -> NounClass | None:
        """Return the class of a noun, from its determiners and its spelling, or None if neither tells it."""
        ids = {self._target.vocabulary.ids.get(text, UNKNOWN), self._target.get_lowercase_id(text)} - {
            UNKNOWN
        }
        word = max(ids, key=lambda word_id: self._weights[word_id].sum(), default=UNKNOWN)
        vector = self._weights[word] * bool(ids) + _AFFIX_EVIDENCE * self._predict_vector(text)
        similarities = self.vectors[self._candidates] @ vector
        if not similarities.any():
            return None
        nearest = np.argsort(-similarities, kind="stable")[:_PROXY_COUNT]
        nearest = nearest[similarities[nearest] > _MIN_PROXY_SIMILARITY * similarities.max()]
        proxies = self._candidates[nearest]
        return NounClass(normalise_vectors(self.vectors[proxies].sum(axis=0)), tuple(proxies.tolist()))

    def _compute_profile(self, word: int, side: Side) -> Floats:
        """Return the mean vector of the nouns that `word` is on `side` of. Mixed classes make it short.

        A rare word is smoothed towards the frequent words that have its ending.
        """
        total, weight = self._sum_neighbours([word], side)
        if weight < _FULL_EVIDENCE and word not in self.determiners:
            prior, prior_weight = self._sum_neighbours(self._alternations.find_same_ending(word), side)
            total = total + _ENDING_EVIDENCE * prior / max(prior_weight, 1)
            weight += _ENDING_EVIDENCE * min(prior_weight, 1)
        return total / max(weight, 1)

    def _sum_neighbours(self, words: list[int], side: Side) -> tuple[Floats, float]:
        """Return the weighted sum of the neighbouring nouns' vectors, and the total weight."""
        neighbours = [self._bigrams.get_neighbours(word, side) for word in words]
        nouns = np.concatenate([np.zeros(0, np.int32), *neighbours])
        return self._confidence[nouns] @ self.vectors[nouns], float(self._confidence[nouns].sum())

    def _index_affixes(self, nouns: list[int]) -> tuple[int, list[str], Ints]:
        """Return the step, -1 for suffixes or 1 for prefixes, that predicts better, and the sorted nouns."""
        spellings, indices = self._target.vocabulary.words, []
        for step in (-1, 1):
            rows = sorted((spellings[word].lower()[::step], word) for word in nouns)
            words = np.array([word for _, word in rows], np.int32)
            similarity = float((self.vectors[words[:-1]] * self.vectors[words[1:]]).sum())
            indices.append((similarity, (step, [key for key, _ in rows], words)))
        return max(indices, key=lambda index: index[0])[1]

    def _predict_vector(self, text: str) -> Floats:
        """Return the mean vector of the nouns with the affix of `text`, interpolated over its lengths."""
        key, vector = text.lower()[:: self._affix_step], np.zeros(len(self.determiners), np.float32)
        for length in range(1, min(len(key), _MAX_AFFIX_LENGTH) + 1):
            first, end = (bisect_left(self._affix_keys, key[:length] + last) for last in ("", "\U0010ffff"))
            words = self._affix_words[first:end]
            vector = normalise_vectors(vector + self._confidence[words] @ self.vectors[words])
        return vector
