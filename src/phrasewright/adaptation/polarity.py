"""Compare the polarity of two linked texts, with the evidence of an engine's phrase table."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.word_forms import differ_only_in_ending
from phrasewright.text.casing import to_lower
from phrasewright.text.negation import Negation, NegationLexicon, Polarity, find_unmatched

_MIN_NEGATOR_SHARE = 0.25  # of a word's translations, for the word to count as a negation
_MIN_TRANSLATION_PROBABILITY = 0.08
_MIN_STEM_LENGTH = 4  # letters; shorter words are articles and auxiliaries
_CACHED_WORDS = 1 << 14


class PolarityModel:
    """Pairs the negations of a source and a translation. Any number of threads may share it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.source, self.target = lexicon.source.negation_lexicon, lexicon.target.negation_lexicon
        self._get_translations = lru_cache(_CACHED_WORDS)(self._get_translations_uncached)
        self.are_opposites = lru_cache(_CACHED_WORDS)(self._are_opposites_uncached)
        self._needs_negation = lru_cache(_CACHED_WORDS)(self._needs_negation_uncached)

    def find_unmatched(
        self,
        source: Sequence[Negation],
        texts: tuple[Sequence[str], Sequence[str]],
        links: Sequence[Sequence[int]],
        exempt: tuple[Collection[int], Collection[int]] = ((), ()),
    ) -> tuple[list[Negation], list[Negation]]:
        """Return the required negations of the source and of the target that have no counterpart.

        `source` has the negations among `texts[0]`. `links` has the source indices of each of `texts[1]`;
        for an unlinked token, see `get_anchors`. The `exempt` tokens of each side need no counterpart.
        """
        source_texts, target_texts = texts
        anchors = get_anchors(links)
        target = [
            Negation(
                negation.indices, [i for j in negation.indices for i in anchors[j]], negation.is_required
            )
            for negation in self.target.find_negations(target_texts)
        ]
        source = [self._refine_source(negation, texts, anchors) for negation in source]
        target = [self._refine_target(negation, texts, links) for negation in target]
        unmatched_source, unmatched_target = find_unmatched(source, target)

        def is_exempt(i: int, j: int, other: NegationLexicon) -> bool:
            """Return whether two linked words may carry a negation that the `other` lexicon does not see."""
            if i not in links[j] or self.are_opposites(source_texts[i], target_texts[j]):
                return False
            word = source_texts[i]
            is_implicit = other is self.target and self.source.classify(word) < Polarity.CONCORD
            if is_implicit and (word == target_texts[j] or other.is_paraphrase(target_texts[j])):
                return True
            # A name such as None or NOT is kept as it is.
            return not other.is_complete or (word == target_texts[j] and not word.islower())

        return (
            [
                negation
                for negation in unmatched_source
                if negation.indices[0] not in exempt[0]
                and not any(is_exempt(i, j, self.target) for i in negation.indices for j in range(len(links)))
            ],
            [
                negation
                for negation in unmatched_target
                if negation.indices[0] not in exempt[1]
                and not any(is_exempt(i, j, self.source) for j in negation.indices for i in links[j])
            ],
        )

    def _refine_source(
        self, negation: Negation, texts: tuple[Sequence[str], Sequence[str]], anchors: Sequence[Sequence[int]]
    ) -> Negation:
        """Return `negation`, made required if the table shows that its implicit or affixed word negates."""
        index = negation.indices[0]
        word = texts[0][index]
        if self.source.classify(word) >= Polarity.CONCORD:
            return negation
        neighbours = [
            text
            for text, indices in zip(texts[1], anchors, strict=True)
            if any(abs(i - index) <= 1 for i in indices)
        ]
        if self._needs_negation(word) or any(self.are_opposites(word, text) for text in neighbours):
            return negation._replace(is_required=True)
        return negation

    def _refine_target(
        self, negation: Negation, texts: tuple[Sequence[str], Sequence[str]], links: Sequence[Sequence[int]]
    ) -> Negation:
        """Return `negation`, made required if its word is the opposite of its source word's translation."""
        index = negation.indices[0]
        if not negation.is_required and any(
            self.are_opposites(texts[0][i], texts[1][index]) for i in links[index]
        ):
            return negation._replace(is_required=True)
        return negation

    def _are_opposites_uncached(self, source_word: str, target_word: str) -> bool:
        """Return whether the words translate each other once a negative affix is removed from just one."""
        is_source_negative, is_target_negative = (
            bool(self.source.classify(source_word)),
            bool(self.target.classify(target_word)),
        )
        if is_source_negative == is_target_negative:
            return False
        source_base = self.source.strip_affix(source_word) if is_source_negative else source_word
        target_base = self.target.strip_affix(target_word) if is_target_negative else target_word
        if not source_base or not target_base:
            return False
        target_base = to_lower(target_base, self._lexicon.target.base)
        translations = [
            word.lower()
            for probability, words in self._get_translations(source_base)
            if probability >= _MIN_TRANSLATION_PROBABILITY and not any(map(self.target.classify, words))
            for word in words
        ]
        return any(
            len(word) >= _MIN_STEM_LENGTH
            and differ_only_in_ending(word, target_base, self._lexicon.target.base)
            for word in (source_base.lower(), *translations)
        )

    def _needs_negation_uncached(self, word: str) -> bool:
        """Return whether the table often translates `word` with a negator."""
        return (
            sum(
                probability
                for probability, words in self._get_translations(word)
                if max(map(self.target.classify, words)) >= Polarity.CONCORD
            )
            >= _MIN_NEGATOR_SHARE
        )

    def _get_translations_uncached(self, word: str) -> list[tuple[float, tuple[str, ...]]]:
        source = self._lexicon.source
        word_id = source.get_lowercase_id(word) or source.vocabulary.ids.get(word)
        return self._lexicon.list_translations([word_id]) if word_id else []


def get_anchors(links: Sequence[Sequence[int]]) -> list[Sequence[int]]:
    """Return `links`, with the next linked token's source indices, or the last one's, for each empty list."""
    anchor: Sequence[int] = next((indices for indices in reversed(links) if indices), [0])
    return [anchor := indices or anchor for indices in reversed(links)][::-1]
