"""Tokenization with character offsets.

Text is split into chunks at ASCII spaces, and then each chunk into tokens. The second step is slow, so its
result is cached for each distinct chunk.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import regex

from phrasewright.text import patterns
from phrasewright.text.languages import get_base_language


class TokenKind(IntEnum):
    """The class of a token. Kinds from NUMBER on are protected: copied, and seen by models only as a kind."""

    WORD = 0
    MARK = 1
    NUMBER = 2
    PLACEHOLDER = 3
    URL = 4
    EMOJI = 5
    CODE = 6
    TAG = 7


class Token(NamedTuple):
    """A token, with its character offsets in the input."""

    text: str  # composed (NFC), unless the token is protected
    start: int
    end: int
    kind: TokenKind


_ELIDING_LANGUAGES = frozenset({"ca", "co", "fr", "ga", "it", "lb", "oc", "rm", "sc", "wa"})
_UNSPACED_LANGUAGES = frozenset({"bo", "dz", "ja", "km", "lo", "my", "th", "yue", "zh"})

_CHUNK = regex.compile(
    rf"(?:{patterns.TAG}|{patterns.SPACED_PLACEHOLDER}|{patterns.SPACED_NUMBER}|[^ ])*+ ", regex.V1
)
_SPACED_DIGITS = re.compile(r" (?:\d\d\d|[$€£¥]|h ?\d)")  # a literal first character speeds up the search
_UNSPACED_LETTER = regex.compile(patterns.UNSPACED, regex.V1)
_MAX_NORMALISED_LENGTH = 1000  # characters; NFC on a longer run of accents takes quadratic time
_ALPHABET_UPPER_BOUND = "\u0590"  # Latin, Greek, Cyrillic and Armenian have lower code points
_PLAIN_OPENERS, _PLAIN_CLOSERS = '("“«¿¡', '.,:;?!)"”»'
_CHUNK_CACHE_SIZE = 1 << 16


def is_unspaced(word: str) -> bool:
    """Return whether `word` is in a script that has no spaces between words."""
    return word >= "\u0e00" and _UNSPACED_LETTER.match(word, concurrent=False) is not None


def _is_plain_word(text: str) -> bool:
    is_composed_alphabet = text.isascii() or (
        max(text) < _ALPHABET_UPPER_BOUND and unicodedata.is_normalized("NFC", text)
    )
    return is_composed_alphabet and text.isalpha()


def may_have_spaced_token(text: str) -> bool:
    """Return whether `text` might have a token that contains a space."""
    if "<" in text or "{" in text or "`" in text or ("%" in text and ("%(" in text or "% " in text)):
        return True
    return "$t(" in text or _SPACED_DIGITS.search(text) is not None


def split_chunks(text: str) -> list[str]:
    """Return `text.split(" ")`, but without splitting a tag, placeholder or number that contains spaces."""
    if may_have_spaced_token(text):
        return [chunk[:-1] for chunk in _CHUNK.findall(text + " ", concurrent=False)]
    return text.split(" ")


class Tokenizer:
    """A tokenizer for one language, which determines only apostrophe attachment and where a URL ends."""

    def __init__(self, language: str) -> None:
        self.language = get_base_language(language)
        apostrophe, has_elision = f"(?:{patterns.APOSTROPHE})?", self.language in _ELIDING_LANGUAGES
        # Elsewhere U+02BC may be a letter of the alphabet.
        self._modifier_apostrophe = "'" if has_elision or self.language == "en" else "ʼ"
        kinds = {
            "TAG": patterns.TAG,
            "URL": patterns.build_url_pattern(self.language in _UNSPACED_LANGUAGES),
            "PLACEHOLDER": patterns.PLACEHOLDER,
            "EMOJI": patterns.EMOJI,
            "NUMBER": patterns.NUMBER + r"(?!-[A-Za-z]++\.\d)",  # but not the start of 1.2-beta.3
            "CODE": patterns.CODE,
            "WORD": patterns.WORD + apostrophe
            if has_elision
            else apostrophe + patterns.WORD,  # l' amitié; it 's
            "unspaced": patterns.UNSPACED + "++",
            "MARK": patterns.MARK,
        }
        self._pattern = regex.compile(
            "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()), regex.V1
        )
        self._tokenize_chunk_cached = lru_cache(_CHUNK_CACHE_SIZE)(self.tokenize_chunk)

    def tokenize(self, text: str) -> list[Token]:
        """Return the tokens of `text`, in order."""
        tokens = []
        position = 0
        for chunk in split_chunks(text):
            for word, start, end, kind in self._tokenize_chunk_cached(chunk):
                tokens.append(tuple.__new__(Token, (word, position + start, position + end, kind)))
            position += len(chunk) + 1
        return tokens

    def tokenize_chunk(self, chunk: str) -> tuple[Token, ...]:
        """Return the tokens of `chunk`, an item of `split_chunks`, with offsets relative to it."""
        # Most chunks are one alphabetic word, perhaps between marks, and need no pattern.
        rest = chunk.lstrip(_PLAIN_OPENERS)
        word = rest.rstrip(_PLAIN_CLOSERS)
        if not _is_plain_word(word) or ".." in rest or "ʼ" in word:
            return tuple(self._scan_chunk(chunk))
        start = len(chunk) - len(rest)
        tokens = [Token(word, start, start + len(word), TokenKind.WORD)]
        if len(word) < len(chunk):
            marks = [
                Token(chunk[offset], offset, offset + 1, TokenKind.MARK)
                for offset in (*range(start), *range(start + len(word), len(chunk)))
            ]
            tokens = marks[:start] + tokens + marks[start:]
        return tuple(tokens)

    def _scan_chunk(self, chunk: str) -> Iterator[Token]:
        for match in self._pattern.finditer(chunk.replace("ʼ", self._modifier_apostrophe), concurrent=False):
            text, group = chunk[match.start() : match.end()], str(match.lastgroup)
            if group == "unspaced":
                yield from self._segment_words(text, match.start())
                continue
            kind = TokenKind[group]
            if kind < TokenKind.NUMBER and len(text) <= _MAX_NORMALISED_LENGTH:
                text = unicodedata.normalize("NFC", text)
            yield Token(text, *match.span(), kind)

    def _segment_words(self, run: str, position: int) -> Iterator[Token]:
        """Yield the words of `run`, unspaced text at offset `position`, using ICU's dictionaries."""
        from icu4py.breakers import WordBreaker

        for word in WordBreaker(run, self.language):
            yield Token(unicodedata.normalize("NFC", word), position, position + len(word), TokenKind.WORD)
            position += len(word)
