"""Find the target words that translate the same source and may differ only in agreement."""

from bisect import bisect_left
from collections import defaultdict
from functools import lru_cache
from itertools import permutations, product

from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.word_forms import (
    MIN_SHARED_PREFIX,
    count_shared_prefix,
    differ_only_in_ending,
)
from phrasewright.corpus.vocabulary import FIRST_WORD

WordIds = tuple[int, ...]

MAX_FUNCTION_WORD_ID = 400  # ids are frequency ranks
_MAX_BIGRAM_WORD_ID = 40
_MAX_ENDING_LENGTH = 3
_MAX_SAME_ENDING_COUNT = 30


class Alternations:
    """Indexes the target vocabulary by ending, by prefix and by function word substitutes."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._target = lexicon.target
        self._sorted_words = sorted(lexicon.target.vocabulary.ids)
        self._by_ending = defaultdict[str, list[int]](list)
        for text, word in lexicon.target.vocabulary.ids.items():
            self._by_ending[text[-_MAX_ENDING_LENGTH:]].append(word)
        self.function_words = _count_minimal_pairs(lexicon)
        self.find_inflections = lru_cache(1 << 14)(self._find_inflections)

    def find_same_ending(self, word: int) -> list[int]:
        """Return the most frequent words that have the last letters of `word`."""
        return self._by_ending[self._target.vocabulary.words[word][-_MAX_ENDING_LENGTH:]][
            :_MAX_SAME_ENDING_COUNT
        ]

    def _find_inflections(self, word: int) -> list[int]:
        """Return the words of the vocabulary that differ from `word` only in their ending."""
        text, words = self._target.vocabulary.words[word], self._sorted_words
        prefix = text[: max(len(text) - _MAX_ENDING_LENGTH, MIN_SHARED_PREFIX)]
        return [
            self._target.vocabulary.ids[other]
            for other in words[bisect_left(words, prefix) : bisect_left(words, prefix + "\U0010ffff")]
            if other != text and other.isalpha()
            # A stemmer may separate two forms that differ in the last letter: `vacío`, `vacía`.
            if other[:-1] == text[:-1]
            or differ_only_in_ending(text.lower(), other.lower(), self._target.base)
        ]


def _count_minimal_pairs(lexicon: Lexicon) -> dict[WordIds, dict[WordIds, float]]:
    """Return weighted substitutes for function words: `of the` yields `del` for `de la`."""
    source_size, pairs = len(lexicon.source.vocabulary), defaultdict[WordIds, dict[WordIds, float]](dict)
    unigrams = product(range(FIRST_WORD, min(MAX_FUNCTION_WORD_ID, source_size)))
    bigrams = product(range(FIRST_WORD, min(_MAX_BIGRAM_WORD_ID, source_size)), repeat=2)
    for source in (*unigrams, *bigrams):
        translations = [
            (probability, tuple(lexicon.target.vocabulary.encode(texts)))
            for probability, texts in lexicon.list_translations(source)
            if len(texts) <= 2 and all(text.islower() for text in texts)
        ]
        for (probability, words), (other_probability, other) in permutations(translations, 2):
            shared = count_shared_prefix(words, other)
            old, new = words[shared:], other[shared:]
            is_minimal = min(len(old), len(new)) == 1 and old[-1] != new[-1]
            if is_minimal and max(old + new) < MAX_FUNCTION_WORD_ID:
                pairs[old][new] = pairs[old].get(new, 0) + probability * other_probability
    return dict(pairs)
