"""Constraints on the translation of a token: its signature, which is preserved, and its reordering class."""

import re
import unicodedata
from enum import IntEnum

from phrasewright.text.casing import SENTENCE_ENDS
from phrasewright.text.quotes import QUOTES
from phrasewright.text.tokens import TokenKind

_DELIMITERS = frozenset("()[]{}<>|*")
_SYMBOLS = _DELIMITERS | frozenset("\\^~=+@")
_BARRIERS = _DELIMITERS | frozenset(SENTENCE_ENDS)
_ORDERED_MARKS = _SYMBOLS | QUOTES
_DIGITS = re.compile(r"\d+")
_POSITIONAL_PLACEHOLDER = re.compile(r"%(?!\d+\$|\(|\d+(?![\w.])|\{)|\{[}:!%]|\{\{[#/]|[&\\\[~]")
# These have a character that `_POSITIONAL_PLACEHOLDER` matches, but name their argument or have none.
_NAMED_PLACEHOLDER = re.compile(r"%\w+%|%(?:<\w+>(?=.)|\[\d+\]|\d+:|L\d)[^%]*|[:`].*`_*", re.DOTALL)


class Movement(IntEnum):
    """The reordering constraint of a token."""

    FREE = 0
    IN_ORDER = 1  # keeps its order among the tokens that are not free
    WALL = 2  # a reordering barrier, like the `<wall/>` of Moses: no word crosses it


def compute_signature(text: str, kind: TokenKind) -> str:
    """Return a key that is equal for tokens that may translate each other; "" if `text` is unconstrained."""
    if kind > TokenKind.NUMBER or text in _SYMBOLS:
        return text
    if text.isalpha():
        return ""
    # Separators, suffixes and the script of digits depend on the language: 1,000 may translate to 1000.
    values = ["".join(str(unicodedata.decimal(digit)) for digit in run) for run in _DIGITS.findall(text)]
    currency = [character for character in text if unicodedata.category(character) == "Sc"]
    return " ".join([kind.name, "".join(values), *currency]) if values else ""


def get_movement(text: str, kind: TokenKind) -> Movement:
    """Return the reordering constraint of the token with this `text` and `kind`.

    No word leaves its brackets or sentence, and `%s ... %d` takes its arguments from left to right. Numbers
    keep their order because the models do not distinguish them, and would not penalise a swap.
    """
    if kind is TokenKind.TAG or text in _BARRIERS:
        return Movement.WALL
    is_positional = (
        kind is TokenKind.PLACEHOLDER
        and _POSITIONAL_PLACEHOLDER.search(text)
        and not _NAMED_PLACEHOLDER.fullmatch(text)
    )
    return (
        Movement.IN_ORDER
        if is_positional or kind is TokenKind.NUMBER or text in _ORDERED_MARKS
        else Movement.FREE
    )
