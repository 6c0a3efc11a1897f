"""Word shapes and scripts, which predict whether a word is translated, copied or transliterated."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum

import regex

from phrasewright.text.casing import is_capitalised

_WORD = r"['’]?\p{L}[\p{L}\p{M}\u200c\u200d]*+(?:[-'’·][\p{L}\p{M}]++)*+['’]?"
_WORDS = regex.compile(rf"{_WORD}(?: {_WORD})*+")


class Shape(IntEnum):
    """The letter case pattern of a word."""

    PLAIN = 0  # lower case, or a script without case
    CAPITALISED = 1
    CAPITALS = 2
    CODE = 3  # with digits, marks or capitals inside


def is_word(text: str) -> bool:
    """Return whether `text` is a word, or words separated by single spaces."""
    return text.isalpha() or _WORDS.fullmatch(text, concurrent=False) is not None


def get_shape(text: str) -> Shape:
    """Return the `Shape` of `text`."""
    if not is_word(text):
        return Shape.CODE
    if text == text.lower():
        return Shape.PLAIN
    if len(text) > 1 and is_capitalised(text):
        return Shape.CAPITALISED
    return Shape.CAPITALS if text.isupper() else Shape.CODE


def get_script(letter: str) -> str:
    """Return the script of `letter`: the first word of its Unicode name."""
    return unicodedata.name(letter, "").partition(" ")[0]


def detect_main_script(words: Iterable[str]) -> str:
    """Return the most frequent script among the first letters of `words`."""
    scripts: Counter[str] = Counter()
    for letter, count in Counter(word[0] for word in words).items():
        scripts[get_script(letter)] += count
    return max(scripts, key=scripts.__getitem__, default="")
