"""Encode spreadsheet cells so that text is never parsed as a formula and is read back unchanged."""

import re

# OWASP's guard is an apostrophe. The space distinguishes it from a quotation such as `'-v' is not valid`.
_GUARD = "' "
_FORMULA = re.compile(r"(?:' )*+(?:\s*+[=+\-@＝＋－＠]|\t)")
# Office's own escape, such as `_x000D_`, for characters that XML or a line of text would not keep.
_CODES = r"x(00[01][0-9A-F]|005F|FEFF|FFF[EF])"
_ESCAPED = re.compile(rf"_{_CODES}_")
_NEEDS_ESCAPE = re.compile(rf"[\x00-\x08\x0b-\x1f\ufeff\ufffe\uffff]|_(?={_CODES})")


def is_formula_like(text: str) -> bool:
    """Return whether a spreadsheet could parse `text`, without any guard prefixes, as a formula."""
    return _FORMULA.match(text) is not None


def escape_cell(text: str) -> str:
    """Return `text` with control characters in Office's `_xHHHH_` notation."""
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescape_cell(cell: str) -> str:
    """Return `cell` with the escapes of `escape_cell` decoded."""
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), cell) if "_x" in cell else cell


def guard_cell(text: str) -> str:
    """Return `text` escaped and, if formula-like, prefixed, for CSV and TSV, which have no cell types."""
    return (_GUARD if is_formula_like(text) else "") + escape_cell(text)


def unguard_cell(cell: str) -> str:
    """Return the text that `guard_cell` encoded as `cell`."""
    text = unescape_cell(cell)
    return text[len(_GUARD) :] if text.startswith(_GUARD) and is_formula_like(text) else text
