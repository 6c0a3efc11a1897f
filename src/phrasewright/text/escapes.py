"""Characters that a translation introduces and that a formatting library would read as syntax."""

import re

from phrasewright.text.numbers import get_tokenizer
from phrasewright.text.tokens import TokenKind

type Edit = tuple[int, int, str]  # a span and its replacement

_QUOTING_APOSTROPHE = re.compile(r"(?<=\w)'(?=\{(?!\{))")
_SINGLE_APOSTROPHE = re.compile(r"(?<!')'(?!')")
_ELISION_APOSTROPHE = re.compile(r"(?<=\w)'(?=[\w{])")
# Qt's `%1` and `%n`, Ruby's `%{name}` and `%name%` do not make `%` special.
_PRINTF_DIRECTIVE = re.compile(r"%(?![\dL]+$|L?n$|\{|\w+%$|[A-Z_]{2})")


def find_escape_edits(text: str, source: str, is_java: bool = False) -> list[Edit]:
    """Return the edits that keep `text`, a translation of `source`, a valid format string."""
    edits = []
    if is_java:
        edits += [(*match.span(), "''") for match in _SINGLE_APOSTROPHE.finditer(text)]
    elif "'{" in text and "'{" not in source:
        # ICU would read the apostrophe of l'{name} as a quote, and other libraries would display it doubled.
        edits += [(*match.span(), "’") for match in _QUOTING_APOSTROPHE.finditer(text)]
    if "%" in source and text.count("%") > source.count("%") and is_printf_string(source):
        edits += [(*span, "%%") for span in find_bare_percent_signs(text)]
    return edits


def apply_edits(text: str, edits: list[Edit]) -> str:
    """Return `text` with `edits`, whose spans do not overlap."""
    parts, position = [], 0
    for start, end, replacement in sorted(edits):
        parts += [text[position:start], replacement]
        position = end
    return "".join(parts) + text[position:]


def escape_translation(text: str, source: str) -> str:
    """Return `text`, a translation of `source`, as a valid format string."""
    return apply_edits(text, find_escape_edits(text, source))


def find_lone_apostrophe(text: str) -> tuple[int, int] | None:
    """Return the span of the first single apostrophe after a letter, which Java would read as a quote."""
    match = _ELISION_APOSTROPHE.search(text)
    return match.span() if match else None


def is_printf_string(text: str) -> bool:
    """Return whether `text` has a printf directive and no percent sign outside one."""
    tokens = get_tokenizer("en").tokenize(text)
    has_directive = any(
        token.kind is TokenKind.PLACEHOLDER and _PRINTF_DIRECTIVE.match(token.text) for token in tokens
    )
    return has_directive and all(token.text != "%" for token in tokens)


def find_bare_percent_signs(text: str) -> list[tuple[int, int]]:
    """Return the span of each `%` that is not part of a placeholder or URL."""
    return [(token.start, token.end) for token in get_tokenizer("en").tokenize(text) if token.text == "%"]
