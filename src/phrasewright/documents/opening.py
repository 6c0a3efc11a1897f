"""The entry point that opens a document with the reader of its registered format."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from phrasewright.documents.document import Document
from phrasewright.documents.registry import find_format, list_suffixes
from phrasewright.errors import InputError
from phrasewright.formats.compression import get_format_suffix
from phrasewright.text.languages import check_language

_WORD_PROCESSOR_SUFFIXES = (".doc", ".odt", ".pages", ".pdf", ".rtf")


def open_document(
    path: str | PathLike[str], languages: Sequence[str], encoding: str | None = None
) -> Document:
    """Return the document at `path`, to be translated from `languages[0]` into `languages[1]`.

    Text that the file tags with another language is skipped, unless that language or `mul` follows the two.
    `encoding` overrides the encoding of a text file.
    """
    path = Path(path)
    source, target, *other_languages = map(check_language, languages)
    document_format = find_format(path, source)
    if document_format is None:
        error_hint = (
            "Save it as .docx."
            if get_format_suffix(path) in _WORD_PROCESSOR_SUFFIXES
            else f"Its name must end in one of {', '.join(list_suffixes())}."
        )
        raise InputError(f"{path} is not in a format that can be translated. {error_hint}")
    return document_format.load_reader()(path, (source, target, *other_languages), encoding)
