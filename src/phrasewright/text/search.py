"""Whole-word phrase search that ignores case, spacing and inline tags."""

import unicodedata
from collections.abc import Sequence

import regex

from phrasewright.errors import InputError
from phrasewright.text import patterns

type Span = tuple[int, int]

MAX_QUERY_LENGTH = 1000  # characters

_TAG = regex.compile(patterns.TAG, regex.V1)
_TAG_OR_GRAPHEME = regex.compile(rf"{patterns.TAG}|\X", regex.V1)
_ACCENTS = regex.compile("[\u0300-\u036f]")
_WILDCARD = regex.compile(r"(?<!\\)\*+")
_LETTER = rf"[\w--{patterns.UNSPACED}]"
_WORD_BOUNDARY = (
    rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"  # in a script without spaces, every position is a boundary
)
# Turkish has dotted and dotless i, with different case mappings, so all four forms fold to `i`.
_CHARACTER_FOLDINGS = (
    ("’", "'"),
    ("\u00ad", ""),
    ("\u200b", ""),
    ("\u2011", "-"),
    ("i\u0307", "i"),
    ("ı", "i"),
)


def strip_tags(text: str) -> str:
    """Return `text` without tags. A self-closing tag becomes a space; any other is deleted."""
    return _TAG.sub(lambda tag: " " * tag[0].endswith("/>"), text) if "<" in text else text


def fold_text(text: str) -> str:
    """Return the normalised form of `text` that `Query` searches: case-folded, in NFC and without tags."""
    text = strip_tags(text).casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        for variant, plain in _CHARACTER_FOLDINGS:
            text = text.replace(variant, plain)
    return text


def strip_accents(text: str) -> str:
    """Return `text` in NFKD without accents, so full-width digits also become ASCII."""
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


class Query:
    """A compiled search phrase.

    `*` matches any letters within a word or, alone, one word. `\\*` matches an asterisk.
    """

    def __init__(self, phrase: str) -> None:
        if len(phrase) > MAX_QUERY_LENGTH:
            raise InputError(f"The phrase has over {MAX_QUERY_LENGTH:,} characters. Search for a part of it.")
        words = [
            [part.replace("\\*", "*") for part in _WILDCARD.split(word)] for word in fold_text(phrase).split()
        ]
        self._literal = max((part for word in words for part in word), key=len, default="")
        if not self._literal:
            raise InputError(f"There is nothing to search for in {phrase!r}. Give a word or a phrase.")
        self._pattern = regex.compile(
            _WORD_BOUNDARY + r"\s++".join(map(_build_word_pattern, words)), regex.V1
        )

    def has_match(self, folded_text: str) -> bool:
        """Return whether the phrase occurs in `folded_text`, a result of `fold_text`."""
        return self._pattern.search(folded_text, concurrent=False) is not None

    def find_matching_indices(self, folded_texts: Sequence[str]) -> list[int]:
        """Return the indices of the `folded_texts` in which the phrase occurs."""
        literal = self._literal
        return [index for index, text in enumerate(folded_texts) if literal in text and self.has_match(text)]

    def find_spans(self, text: str) -> list[Span]:
        """Return the character spans of the phrase in `text`, which is not folded."""
        if text.isascii() and "<" not in text:
            return [match.span() for match in self._pattern.finditer(text.lower())]
        graphemes = [
            (fold_text(grapheme[0]), grapheme.span()) for grapheme in _TAG_OR_GRAPHEME.finditer(text)
        ]
        origins = [span for folded, span in graphemes for _ in folded]
        matches = self._pattern.finditer("".join(folded for folded, _ in graphemes))
        spans = [(origins[match.start()][0], origins[match.end() - 1][1]) for match in matches]
        # Two matches can overlap in one unfolded character, such as the ligature for a double comma.
        return [
            span for span, previous in zip(spans, [(0, 0), *spans], strict=False) if span[0] >= previous[1]
        ]


def _build_word_pattern(parts: Sequence[str]) -> str:
    """Return the pattern of a word whose `parts` are separated by wildcards.

    Atomic groups commit to the first occurrence of each part, which limits backtracking.
    """
    if not any(parts):
        return r"\w++"
    first, *rest = map(regex.escape, parts)
    if not rest:
        return first + _WORD_BOUNDARY
    return first + "".join(rf"(?>\w*?{part})" for part in rest[:-1]) + rf"(?>\w*?{rest[-1]}{_WORD_BOUNDARY})"
