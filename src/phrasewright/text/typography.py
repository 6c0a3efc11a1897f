"""Map typographic punctuation to its plain spelling and back, so that both translate alike."""

import re
from collections.abc import Sequence

from phrasewright.text.tokens import Token, TokenKind

_PLAIN_SPELLINGS = {
    character: plain
    for plain, characters in {
        "'": "’‘‚‛ʼ´",
        '"': "“”„‟«»",
        "...": "…",
        "-": "\u2010\u2011\u2012–",
        "--": "—―",
        " ": "\u00a0\u2007\u2009\u202f",
        "": "\u00ad",
    }.items()
    for character in characters
}
_TYPOGRAPHIC = re.compile(f"[{''.join(_PLAIN_SPELLINGS)}]")
# Only the memory folds these. The decoder translates them, because each script has its own.
_FULL_WIDTH_MARKS = dict(zip("？！，：；（）「」『』", '?!,:;()""""', strict=True))
_FULL_WIDTH = re.compile(f"[{''.join(_FULL_WIDTH_MARKS)}]")
_GUILLEMET_PADDING = re.compile(r"(?<=«)\s|\s(?=»)")
_BREADCRUMB = re.compile(r"» \w")

TYPOGRAPHIC_MARKS = frozenset(_PLAIN_SPELLINGS)
# The typographic spellings of each plain quotation mark, as (opening, closing).
QUOTE_PAIRS = {'"': ("“”", "„“", "„”", "«»"), "'": ("‘’", "‚‘")}


def fold_punctuation(text: str) -> str:
    """Return `text` with plain apostrophes, quotes, ellipses, dashes and spaces, and no soft hyphens."""
    if text.isascii():
        return text
    return _TYPOGRAPHIC.sub(lambda match: _PLAIN_SPELLINGS[match[0]], text) or text


def fold_width(text: str) -> str:
    """Return `text` with plain marks for full-width punctuation and corner brackets."""
    return text if text.isascii() else _FULL_WIDTH.sub(lambda match: _FULL_WIDTH_MARKS[match[0]], text)


def fold_segment(text: str) -> str:
    """Return `text` with plain punctuation of plain width, and no French spaces inside guillemets."""
    return fold_width(fold_punctuation(_GUILLEMET_PADDING.sub("", text) if "«" in text else text))


def fold_form(text: str, kind: int) -> str:
    """Return the plain spelling of a token's text. A protected token is returned unchanged."""
    return fold_punctuation(text) if kind < TokenKind.NUMBER else text


def fold_tokens(text: str, tokens: list[Token]) -> tuple[list[Token], dict[int, str]]:
    """Return the tokens of `text` in plain spelling, and the original text of each changed one by index."""
    if text.isascii() or not _TYPOGRAPHIC.search(text):
        return tokens, {}
    folded, originals = tokens.copy(), {}
    has_opening_guillemet = "«" in text
    for index, token in enumerate(tokens):
        is_separator = not has_opening_guillemet and _BREADCRUMB.match(text, token.start)  # File » Open
        if (plain := fold_form(token.text, token.kind)) != token.text and not is_separator:
            folded[index], originals[index] = token._replace(text=plain), token.text
    return folded, originals


def has_typographic_variant(text: str) -> bool:
    """Return whether `text` has plain punctuation that `list_variants` or `QUOTE_PAIRS` can respell."""
    return "'" in text or '"' in text or "..." in text or "--" in text


def list_variants(plain: str) -> Sequence[str]:
    """Return the usual typographic spellings of a folded token that is not a quotation mark."""
    if "'" in plain:
        return plain.replace("'", "’"), plain.replace("'", "ʼ")
    return {"...": ("…",), "--": ("—",)}.get(plain, ())


def is_opening_quote(text: str, token: Token) -> bool:
    """Return whether the quotation mark `token` opens a quotation, judging by its neighbours in `text`."""
    before, after = text[token.start - 1 : token.start].strip(), text[token.end : token.end + 1].strip()
    if not (before or after):
        return text[token.start] == "«"
    return after.isalnum() or (bool(after) and before in ("", "(", "["))
