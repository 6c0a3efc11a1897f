"""Stemmers: Snowball's, and a language-independent one that keeps a prefix."""

from collections.abc import Callable
from functools import cache, lru_cache
from threading import Lock

from phrasewright.text.languages import get_base_language

PREFIX_STEM_LENGTH = 4


def get_prefix_stem(word: str) -> str:
    """Return the first `PREFIX_STEM_LENGTH` characters of `word`, which most of its inflected forms share."""
    return word[:PREFIX_STEM_LENGTH]


@cache
def get_stemmer(language: str) -> Callable[[str], str] | None:
    """Return a thread-safe Snowball stemmer for lower-case words of `language`, or None if there is none."""
    import Stemmer

    try:
        snowball, lock = Stemmer.Stemmer(get_base_language(language)), Lock()
    except KeyError:
        return None

    @lru_cache(1 << 16)
    def stem_word(word: str) -> str:
        with lock:
            return snowball.stemWord(word)

    return stem_word
