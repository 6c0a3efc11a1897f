"""Moses-compatible tokenization and escaping, for models that were trained with the Moses scripts."""

import re
import unicodedata
from collections.abc import Iterator

from phrasewright.text.tokens import Token, Tokenizer, TokenKind

_ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_CHARACTERS = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile("|".join(_CHARACTERS))
_ESCAPE_TABLE = str.maketrans(_ESCAPES)


def escape(text: str) -> str:
    """Return `text` with the reserved characters of Moses files replaced by entities."""
    return text.translate(_ESCAPE_TABLE)


def unescape(text: str) -> str:
    """Return `text` with the entities of `escape` replaced by their characters."""
    return _ESCAPE.sub(lambda match: _CHARACTERS[match[0]], text) if "&" in text else text


def classify_plain_token(text: str) -> TokenKind:
    """Return the kind of the unprotected token `text`: WORD if it has a letter or digit, otherwise MARK."""
    return TokenKind.WORD if any(map(str.isalnum, text)) else TokenKind.MARK


class MosesTokenizer(Tokenizer):
    """A tokenizer that keeps protected tokens and applies sacremoses to the text between them."""

    def __init__(self, language: str) -> None:
        from sacremoses import MosesTokenizer as SacremosesTokenizer

        super().__init__(language)
        self._moses_tokenizer = SacremosesTokenizer(self.language)

    def _scan_chunk(self, chunk: str) -> Iterator[Token]:
        position = 0
        for token in super()._scan_chunk(chunk):
            if token.kind >= TokenKind.NUMBER:
                yield from self._tokenize_span(chunk, position, token.start)
                yield token
                position = token.end
        yield from self._tokenize_span(chunk, position, len(chunk))

    def _tokenize_span(self, chunk: str, position: int, end: int) -> Iterator[Token]:
        for text in self._moses_tokenizer.tokenize(
            unicodedata.normalize("NFC", chunk[position:end]), escape=False
        ):
            # Offsets are exact unless NFC normalisation has shortened the text.
            start = max(chunk.find(text, position, end), position)
            position = min(start + len(text), end)
            yield Token(text, start, position, classify_plain_token(text))
