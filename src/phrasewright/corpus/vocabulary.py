"""Words and their integer ids."""

from collections.abc import Iterable, Sequence
from itertools import count

import regex

from phrasewright.text import patterns
from phrasewright.text.counts import is_count_placeholder
from phrasewright.text.tokens import TokenKind

# Ids are reserved, not strings: a literal "<s>" in a text is a word like any other.
RESERVED_NAMES = ("<unk>", "<s>", "</s>", "@num@", "@placeholder@", "@url@", "@emoji@", "@code@", "@ord@")
UNKNOWN, BEGIN, END, NUMBER, PLACEHOLDER, URL, EMOJI, CODE, ORDINAL = range(len(RESERVED_NAMES))
FIRST_WORD = len(RESERVED_NAMES)
_CLASS_OF_KIND = {
    TokenKind.NUMBER: NUMBER,
    TokenKind.PLACEHOLDER: PLACEHOLDER,
    TokenKind.URL: URL,
    TokenKind.EMOJI: EMOJI,
    TokenKind.CODE: CODE,
}
_ORDINAL = regex.compile(patterns.ORDINAL, regex.V1)


def get_class_id(text: str, kind: TokenKind) -> int:
    """Return the reserved id that represents a protected token of `text` and `kind`, or else `UNKNOWN`.

    Ordinals have their own class; a count placeholder such as `%d` is a number.
    """
    if kind is TokenKind.NUMBER and text[-1].isalpha() and _ORDINAL.fullmatch(text):
        return ORDINAL
    if kind is TokenKind.PLACEHOLDER and is_count_placeholder(text):
        return NUMBER
    return _CLASS_OF_KIND.get(kind, UNKNOWN)


class Vocabulary:
    """The words of one language by descending frequency, after the reserved ids."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = [*RESERVED_NAMES, *words]
        self.ids = dict(zip(words, count(FIRST_WORD), strict=False))

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, words: Iterable[str]) -> list[int]:
        """Return the id of each of `words`; `UNKNOWN` for those that are out of vocabulary."""
        return [self.ids.get(word, UNKNOWN) for word in words]
