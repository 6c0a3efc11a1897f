"""Provide options for the words that the phrase table lacks. They compete with a copy of the word."""

import math
from collections.abc import Iterator

import numpy as np

from phrasewright.adaptation.polarity import PolarityModel
from phrasewright.analogy.candidate import Candidate
from phrasewright.analogy.guesser import MAX_CANDIDATES, Guesser
from phrasewright.backends.phrase.model import Model
from phrasewright.segments.options import OptionWord, Origin, TranslationOption, get_word_id
from phrasewright.segments.source import SourceSegment
from phrasewright.text.negation import Polarity
from phrasewright.text.tokens import TokenKind

_MAX_OPTIONS, _MIN_PROBABILITY = 4, 0.03
_BONUS_OVER_COPY, _LOG_PROBABILITY_WEIGHT = 0.9, 0.3  # a copy is rarely correct
_FLOOR = -10.0


class GuessProvider:
    """Guesses translations of unknown words by analogy or transliteration."""

    def __init__(self, model: Model, polarity: PolarityModel) -> None:
        self._polarity = polarity
        self.guesser, self._model = Guesser(model.extras.analogies), model
        self._reordering = model.arrays.rare_reordering.tolist()
        starts = model.arrays.table.nodes["entries"][1 : len(model.source.vocabulary) + 2]
        self._untranslated = frozenset(np.flatnonzero(np.diff(starts) == 0).tolist())

    def guess_word(
        self, word: str, opens_sentence: bool = False, limit: int = MAX_CANDIDATES
    ) -> list[Candidate]:
        """Return those of the `limit` most probable candidates for `word` that have its polarity."""
        candidates = self.guesser.guess(word, opens_sentence, limit)
        return [candidate for candidate in candidates if self._has_same_polarity(word, candidate)]

    def _has_same_polarity(self, word: str, candidate: Candidate) -> bool:
        if candidate.kind in ("known", "transliteration"):
            return True
        source, target = self._polarity.source, self._polarity.target
        source_words, target_words = word.split(), candidate.text.split()
        if any(
            self._polarity.are_opposites(source_word, target_word)
            for source_word in source_words
            for target_word in target_words
        ):
            return False
        source_polarity = max(map(source.classify, source_words))
        target_polarity = max(map(target.classify, target_words))
        if not source_polarity:
            return target_polarity < Polarity.CONCORD or not source.is_complete
        if target_polarity:
            return True
        # The candidate has no negation, so the word that it is derived from must have the same affix.
        relatives = candidate.source[-1].split() if candidate.kind in ("analogy", "relative") else []
        return any(map(source.classify, relatives)) or (
            not target.has_seeds and candidate.kind == "analogy" and candidate.target[-1] != candidate.text
        )

    def iter_options(self, segment: SourceSegment) -> Iterator[TranslationOption]:
        """Yield the guessed options for each word of `segment` that has no table entry."""
        if self._untranslated.isdisjoint(segment.word_ids):
            return
        tokens, target = segment.tokens, self._model.target
        sentence_starts = {*segment.line_offsets, *self._model.source.find_sentence_starts(tokens)}
        for index, word in enumerate(segment.word_ids):
            if word not in self._untranslated or tokens[index].kind is not TokenKind.WORD:
                continue
            opens_sentence = index in sentence_starts and index not in segment.verbatim_indices
            for candidate in self.guess_word(tokens[index].text, opens_sentence, _MAX_OPTIONS):
                is_excluded = index in segment.verbatim_indices and candidate.kind != "transliteration"
                if is_excluded or candidate.probability < _MIN_PROBABILITY:
                    continue
                words = tuple(
                    OptionWord(get_word_id(token.text, target.vocabulary), 1, _FLOOR, token.text)
                    for token in target.tokenize_words(candidate.text)
                )
                origin: Origin = "transliteration" if candidate.kind == "transliteration" else "analogy"
                score_bonus = _BONUS_OVER_COPY + _LOG_PROBABILITY_WEIGHT * math.log(candidate.probability)
                yield TranslationOption(
                    index,
                    index + 1,
                    words,
                    origin,
                    score_bonus,
                    self._reordering,
                    candidate.reason(tokens[index].text),
                )
