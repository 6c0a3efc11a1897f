"""Recognise the placeholders that a program fills with a number."""

import re
from collections.abc import Sequence
from functools import lru_cache

from phrasewright.text.tokens import Token, TokenKind

# `%n` is Qt's count. A ratio, size or percentage such as `%d/%d` or `%d%%` is numeric as a whole.
_CONVERSION = r"%(?:\d+\$|\(\w+\))?[\-+#0',]*+(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlLjzt])?[diufgn]"
_NUMERIC_PRINTF = re.compile(rf"{_CONVERSION}(?:[.:/\-x×]{_CONVERSION})*+(?:%%)?")
# The format of a field in Python, .NET or ICU.
_NUMERIC_FIELD = re.compile(r"\{[\w.]*+(?::(?:[\d.,_<>+]*[dfn,]|[DFN]\d*)|, ?number(?:,[^{}]+)?)\}")
_VARIABLE = re.compile(r"%\((\w+)\)s|[$%]?\{+ *([\w.]+) *\}+|[$%:]\(?(\w{2,})[$%)]?")
_POSITIONAL_PLACEHOLDER = re.compile(r"\{\d*\}|%L?\d")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_COUNT_PREFIXES = frozenset({"n", "nb", "num", "number", "count", "total"})
_COUNT_SUFFIXES = _COUNT_PREFIXES | {
    "amount",
    "cnt",
    "qty",
    "quantity",
    "seconds",
    "minutes",
    "hours",
    "days",
}

# Languages in which a numeral usually follows its noun.
_NOUN_FIRST_LANGUAGES = frozenset(
    "ak bm bo dz ee ff fj ha ig km lg ln lo my ny rn rw sm sn st sw tet th tn to xh yo zu".split()  # noqa: SIM905
)


@lru_cache(1 << 12)
def is_count_placeholder(text: str) -> bool:
    """Return whether the placeholder `text` is numeric by its format or name, as `%d` and `{count}` are."""
    if _NUMERIC_PRINTF.fullmatch(text) or _NUMERIC_FIELD.fullmatch(text):
        return True
    variable = _VARIABLE.fullmatch(text)
    parts = [part.lower() for part in _NAME_PART.findall("".join(variable.groups("")))] if variable else []
    return bool(parts) and (parts[0] in _COUNT_PREFIXES or parts[-1] in _COUNT_SUFFIXES)


def find_count_token(tokens: Sequence[Token]) -> Token | None:
    """Return the placeholder that selects a message's plural form, or None if that is ambiguous."""
    placeholders = [token for token in tokens if token.kind is TokenKind.PLACEHOLDER and token.text != "%%"]
    numeric = [token for token in placeholders if is_count_placeholder(token.text)]
    named = [token for token in numeric if "count" in token.text]
    return next((group[0] for group in (named, numeric, placeholders) if len(group) == 1), None)


def is_positional_placeholder(token: Token) -> bool:
    """Return whether `token` is a placeholder with neither a type nor a name, such as `{0}` or `%1`."""
    return token.kind is TokenKind.PLACEHOLDER and _POSITIONAL_PLACEHOLDER.fullmatch(token.text) is not None


def has_leading_positional_placeholder(tokens: Sequence[Token]) -> bool:
    """Return whether `tokens` are an untyped placeholder, such as `{0}` or `%1`, and one word."""
    return len(tokens) == 2 and is_positional_placeholder(tokens[0]) and tokens[1].kind is TokenKind.WORD


def is_leading_count(tokens: Sequence[Token], target_language: str) -> bool:
    """Return whether `tokens` are a count and its noun, which `target_language` writes in that order.

    Swapped, `%d file` would become the label "file %d", as "404 error" rightly becomes "error 404".
    """
    return (
        len(tokens) == 2
        and tokens[0].kind is TokenKind.PLACEHOLDER
        and is_count_placeholder(tokens[0].text)
        and tokens[1].text.islower()
        and target_language not in _NOUN_FIRST_LANGUAGES
    )
