"""The base of text formats: translations replace spans of the file, and all other text is copied."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from w3lib.encoding import read_bom

from phrasewright.documents.document import Filled, Unit
from phrasewright.documents.paragraph import Paragraph, Part, Verbatim, rewrite_paragraphs
from phrasewright.formats.compression import read_file_bytes
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.decoding import decode_file

MAX_DOCUMENT_BYTES = 100 * 2**20

type CopySpan = Callable[[slice], str]
"""Returns the text of a span of the file, with the translations of any slots inside it."""


class TextFile(NamedTuple):
    """A file's name, bytes and decoded text."""

    name: str
    data: bytes
    text: str

    def encode(self, text: str) -> bytes:
        """Return `text` with this file's BOM and in its encoding, or as UTF-8 if the file has no BOM."""
        encoding, bom = read_bom(self.data)
        return (bom or b"") + text.encode(encoding or "utf-8", "backslashreplace")


class Slot(NamedTuple):
    """A span of the file that contains a paragraph. Another slot can be nested in one of its codes."""

    span: slice
    paragraph: Paragraph
    write: Callable[[list[Part], CopySpan], str]
    context: Context = NO_CONTEXT


class Edit(NamedTuple):
    """A replacement that is applied whenever any unit is translated, such as that of a language code."""

    span: slice  # never empty
    text: str


def read_bytes(path: Path) -> bytes:
    """Return the decompressed content of `path`, which is limited to `MAX_DOCUMENT_BYTES`."""
    return read_file_bytes(path, MAX_DOCUMENT_BYTES)


def decode_text_file(
    path: Path, data: bytes, language: str, encoding: str | None, declared_encoding: str | None = None
) -> TextFile:
    """Return `data`, the content of `path` in `language`, as a decoded `TextFile`.

    `encoding` is the user's choice, and `declared_encoding` is the one that the file declares.
    """
    return TextFile(str(path), data, decode_file(data, str(path), [language], encoding, declared_encoding))


def serialize_part(part: Part, copy: CopySpan, escape: Callable[[str], str] = str) -> str:
    """Return `part` in the file's syntax. Its `native` is either a span for `copy` or a literal string."""
    if isinstance(part, str):
        return escape(part)
    if isinstance(part, Verbatim) and part.native is None:
        return part.text
    return copy(part.native) if isinstance(part.native, slice) else part.native


def create_escaping_writer(escape: Callable[[str], str]) -> Callable[[list[Part], CopySpan], str]:
    """Return a `Slot.write` function that only applies `escape` to translated text."""
    return lambda parts, copy: "".join(serialize_part(part, copy, escape) for part in parts)


class SplicedDocument:
    """A `Document` that applies `replacements` to the text of `file`."""

    def __init__(self, file: TextFile, replacements: Iterable[Slot | Edit]) -> None:
        self._file = file
        self._replacements = sorted(
            replacements, key=lambda replacement: (replacement.span.start, -replacement.span.stop)
        )
        slots = [replacement for replacement in self._replacements if isinstance(replacement, Slot)]
        self.paragraphs = [slot.paragraph for slot in slots]
        self.units = [Unit(source, None, slot.context) for slot in slots for source in slot.paragraph.sources]

    def render(self, translations: Sequence[Filled | None]) -> bytes:
        """Return the file's bytes with one of `translations` for each unit."""
        text = self.splice_text(translations)
        return self._file.data if text is None else self._file.encode(text)

    def splice_text(self, translations: Sequence[Filled | None]) -> str | None:
        """Return the file's text with `translations`, or None if none of them changes it."""
        paragraph_parts = rewrite_paragraphs(self.paragraphs, translations)
        if all(parts is None for parts in paragraph_parts):
            return None
        remaining, text = iter(paragraph_parts), self._file.text
        changes = [
            (replacement, next(remaining) if isinstance(replacement, Slot) else [])
            for replacement in self._replacements
        ]
        starts = [replacement.span.start for replacement in self._replacements]

        def copy_span(span: slice) -> str:
            chunks, position = [], span.start
            for replacement, parts in changes[
                bisect_left(starts, span.start) : bisect_left(starts, span.stop)
            ]:
                if (
                    parts is not None
                    and position <= replacement.span.start
                    and replacement.span.stop <= span.stop
                ):
                    new_text = (
                        replacement.text
                        if isinstance(replacement, Edit)
                        else replacement.write(parts, copy_span)
                    )
                    chunks += [text[position : replacement.span.start], new_text]
                    position = replacement.span.stop
            return "".join(chunks) + text[position : span.stop]

        return copy_span(slice(0, len(text)))
