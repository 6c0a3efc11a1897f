"""Normalisation of a word's spelling variants: apostrophes, soft hyphens, access keys and vowel signs."""

import re
from collections.abc import Sequence
from functools import lru_cache

from phrasewright.text.access_keys import remove_access_key
from phrasewright.text.casing import to_lower
from phrasewright.text.tokens import Token, TokenKind
from phrasewright.text.typography import fold_punctuation

_HYPHENS = frozenset("-\u2010\u2011\u2012–")
_ARABIC_DIACRITICS_TABLE = str.maketrans("", "", "\u0640" + "".join(map(chr, range(0x064B, 0x0653))))
_ARABIC_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=...)")  # with a conjunction or preposition before it


def strip_decorations(word: str) -> str:
    """Return `word` without an access key, typographic punctuation or Arabic diacritics. Case is kept."""
    return fold_punctuation(remove_access_key(word)).translate(_ARABIC_DIACRITICS_TABLE) or word


@lru_cache(1 << 16)
def normalise_word(word: str, language: str) -> str:
    """Return a lower-case form of `word` that is equal for all its spelling variants in `language`."""
    word = to_lower(strip_decorations(word), language)
    if language == "ar":
        return _ARABIC_ARTICLE.sub("", word)
    return word.replace("ё", "е") if language == "ru" else word


def list_non_hyphen_indices(tokens: Sequence[Token]) -> list[int]:
    """Return the indices of `tokens`, except those of hyphens that join two words."""
    return [
        index
        for index, token in enumerate(tokens)
        if not (
            token.text in _HYPHENS
            and 0 < index < len(tokens) - 1
            and (tokens[index - 1].end, tokens[index + 1].start) == (token.start, token.end)
            and TokenKind.MARK not in (tokens[index - 1].kind, tokens[index + 1].kind)
        )
    ]
