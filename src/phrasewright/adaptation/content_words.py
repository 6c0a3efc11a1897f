"""Identify the source words that carry content, which a translation must not omit."""

from functools import lru_cache

from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.segments.source import SourceSegment
from phrasewright.text.tokens import TokenKind

_MIN_CONTENT_SHARE = 0.6  # of a word's translations
_COMMON_WORD_COUNT = 400  # no function word is rarer
_ALL_TOKENS = slice(None)
_CACHED_WORDS = 1 << 15


class ContentWords:
    """Classifies words as content words or function words. Any number of threads may share it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._is_source_content = lru_cache(_CACHED_WORDS)(self._is_source_content_uncached)
        self.is_target_content = lru_cache(_CACHED_WORDS)(lexicon.target.is_content_word)

    def flag_source_words(self, segment: SourceSegment, span: slice = _ALL_TOKENS) -> list[bool]:
        """Return, for each token in `span` of `segment`, whether it is a content word."""
        return [
            token.kind is TokenKind.WORD and self._is_source_content(token.text, word_id)
            for token, word_id in zip(segment.tokens[span], segment.word_ids[span], strict=True)
        ]

    def _is_source_content_uncached(self, text: str, word_id: int) -> bool:
        """Return False for a short common word, and for one such as "with" that mostly translates as one."""
        if not self._lexicon.source.is_content_word(text):
            return False
        if not 0 < word_id < _COMMON_WORD_COUNT:
            return True
        translations = self._lexicon.list_translations([word_id])
        content_probability = sum(
            probability for probability, words in translations if any(map(self.is_target_content, words))
        )
        return content_probability >= _MIN_CONTENT_SHARE * sum(probability for probability, _ in translations)
