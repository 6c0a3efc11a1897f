"""The registry of document formats. Other packages query it instead of listing formats or suffixes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from phrasewright.documents.document import Document
from phrasewright.formats.compression import get_format_suffix
from phrasewright.text.languages import get_base_language

type DocumentReader = Callable[[Path, Sequence[str], str | None], Document]
"""A class or function that takes `path`, `languages` and `encoding`, and returns a `Document`."""


@dataclass(frozen=True)
class DocumentFormat:
    """The properties of a format that are available without importing its module.

    Attributes:
        name: The name in messages to the user.
        suffixes: The file name suffixes, in lower case and with the dot.
        reader: The `DocumentReader`, as `module:name`. It is imported when a document is opened.
        is_bilingual: Whether one file stores both sources and translations.
        is_zip_package: Whether a file is a zip archive of XML parts, which is not written to stdout.
        is_mostly_text: Whether a file has little markup, so that the lower upload limit applies.
        has_blocks: Whether documents have `paragraphs`, by which `pair_blocks` pairs two files.
        has_contexts: Whether units can have a `context`.
        segment_patterns: Regular expressions over a file's bytes. Each match counts as one segment in
            the estimate that rejects an oversized upload before it is parsed.
    """

    name: str
    suffixes: tuple[str, ...]
    reader: str
    is_bilingual: bool = False
    is_zip_package: bool = False
    is_mostly_text: bool = False
    has_blocks: bool = False
    has_contexts: bool = False
    segment_patterns: tuple[bytes, ...] = ()

    def load_reader(self) -> DocumentReader:
        """Import the format's module and return its reader."""
        return resolve_name(self.reader)


# A sentence boundary inside a paragraph. \xe3\x80\x82 is 。 in UTF-8.
_SENTENCE_BOUNDARY = rb"[a-z\x80-\xff]{4}[.!?] +[A-Z\xc3-\xff]|\xe3\x80\x82[\xe3-\xe9]"
_PARAGRAPH_END = rb"[^\s\d][ \t\r]*+\n[ \t\r]*+\n"
# These two require text other than digits, because empty and numeric table cells are common.
_WORD_PARAGRAPH_END = rb"[^\d>]</w:t>[^<]*+(?:<(?!/w:[pt]>)[^<]*+)*+</w:p>"
_HTML_BLOCK_START = (
    rb"(?i)<(?:p|div|li|t[dh]|h\d|d[dt])\b[^<>]*+>(?:\s*+<(?:a|b|i|em|span|font)\b[^<>]*+>)*+\s*+[^<\d&]"
)

FORMATS = [
    PLAIN_TEXT := DocumentFormat(
        "text",
        (".txt", ".text"),
        "phrasewright.documents.plain:read_plain_text",
        is_mostly_text=True,
        segment_patterns=(_PARAGRAPH_END, _SENTENCE_BOUNDARY),
    ),
    DocumentFormat(
        "Markdown",
        (".md", ".markdown"),
        "phrasewright.documents.markdown:read_markdown",
        is_mostly_text=True,
        has_blocks=True,
        segment_patterns=(_PARAGRAPH_END, _SENTENCE_BOUNDARY),
    ),
    DocumentFormat(
        "HTML",
        (".html", ".htm", ".xhtml"),
        "phrasewright.documents.html:read_html",
        has_blocks=True,
        segment_patterns=(_HTML_BLOCK_START, _SENTENCE_BOUNDARY),
    ),
    WORD := DocumentFormat(
        "Word",
        (".docx", ".docm", ".dotx"),
        "phrasewright.documents.docx:read_docx",
        is_zip_package=True,
        has_blocks=True,
        segment_patterns=(_WORD_PARAGRAPH_END, _SENTENCE_BOUNDARY),
    ),
    DocumentFormat(
        "XLIFF",
        (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mqxlz"),
        "phrasewright.documents.xliff:read_xliff_document",
        is_bilingual=True,
        has_contexts=True,
        segment_patterns=(rb"<(?:\w{1,20}:)?(?:trans-unit|segment)[\s>]",),
    ),
    DocumentFormat(
        "PO",
        (".po", ".pot"),
        "phrasewright.documents.po:read_po_document",
        is_bilingual=True,
        has_contexts=True,
        segment_patterns=(rb"\nmsgid[ \t]",),
    ),
    DocumentFormat(
        "SubRip", (".srt",), "phrasewright.documents.srt:read_srt", is_mostly_text=True, has_blocks=True
    ),
    JSON := DocumentFormat(
        "JSON",
        (".json", ".arb"),
        "phrasewright.documents.catalogue:read_json_catalogue",
        is_mostly_text=True,
        has_contexts=True,
    ),
]


def list_suffixes() -> list[str]:
    """Return the suffixes of all registered formats."""
    return [suffix for document_format in FORMATS for suffix in document_format.suffixes]


def find_format(path: Path, language: str = "und") -> DocumentFormat | None:
    """Return the format that the suffix of `path` selects, or None if no format has that suffix.

    A file with no suffix, or with `language` as its suffix (`manual.en`), is plain text.
    """
    suffix = get_format_suffix(path)
    for document_format in FORMATS:
        if suffix in document_format.suffixes:
            return document_format
    is_text = not suffix or get_base_language(suffix[1:]) == get_base_language(language)
    return PLAIN_TEXT if is_text else None
