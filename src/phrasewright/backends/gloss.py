"""The gloss method: replace each word by its most probable translation, without reordering."""

from collections.abc import Sequence
from functools import lru_cache

from phrasewright.adaptation.context import TranslationRequest
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.backends.protocol import BackendSettings, EngineResources, Hypothesis
from phrasewright.segments.source import SourceSegment
from phrasewright.segments.target_builder import TargetBuilder
from phrasewright.text.casing import to_upper
from phrasewright.text.tokens import TokenKind

_CACHED_WORDS = 1 << 16


class Glossary:
    """The most probable translation of each source word."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.translate_word = lru_cache(_CACHED_WORDS)(self._translate_word)

    def _translate_word(self, word_id: int) -> tuple[str, ...]:
        """Return the words for a source word id, preferring a single one; none if it is unknown."""
        options = [
            (len(words) == 1, probability, words)
            for probability, words in self._lexicon.list_translations([word_id])
            if all(word in self._lexicon.target.vocabulary.ids for word in words)
            and any(map(str.isalpha, "".join(words)))
        ]
        return max(options)[2] if options else ()


class GlossBackend:
    """The word-for-word backend."""

    def __init__(self, resources: EngineResources, settings: BackendSettings) -> None:
        self._glossary, self._target = Glossary(resources.model), resources.model.target
        self._source = resources.model.source

    def translate_batch(self, requests: Sequence[TranslationRequest], n_best: int) -> list[list[Hypothesis]]:
        """Return one hypothesis for each request."""
        return [[self._translate_segment(request.segment)] for request in requests]

    def close(self) -> None:
        """Do nothing, as the backend has no external resources."""

    def _translate_segment(self, segment: SourceSegment) -> Hypothesis:
        builder = TargetBuilder(segment, self._target)
        for index, (token, word_id) in enumerate(zip(segment.tokens, segment.word_ids, strict=True)):
            words = self._translate_token(token.text, word_id) if token.kind is TokenKind.WORD else ()
            for word in words:
                builder.add_text(word, index)
            if not words:
                builder.add_copy(index)
        return Hypothesis(builder.build_words())

    def _translate_token(self, text: str, word_id: int) -> tuple[str, ...]:
        """Return the gloss of a word. An upper-case `text` without one uses its lower-case form's."""
        words = self._glossary.translate_word(word_id)
        if words or len(text) < 2 or not text.isupper():
            return words
        words = self._glossary.translate_word(self._source.get_lowercase_id(text))
        return tuple(to_upper(word, self._target.base) for word in words)
