"""Translate a document into a file of the same format."""

import bz2
import gzip
import lzma
import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from phrasewright.documents.document import Filled
from phrasewright.documents.opening import open_document
from phrasewright.documents.registry import find_format
from phrasewright.errors import InputError, describe_os_error
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.context import SourceText
from phrasewright.formats.segment_state import Author, Review, SegmentState
from phrasewright.formats.writing import is_same_file, write_atomically
from phrasewright.storage.output_paths import check_output_path

if TYPE_CHECKING:
    from phrasewright.engine.engine import Engine
    from phrasewright.engine.translation import Translation

_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": lambda data: gzip.compress(data, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
}


@dataclass(frozen=True)
class DocumentSummary:
    """The unit counts and unknown words of a translated document, and the path of any backup."""

    translated: int  # units, by the engine
    kept: int  # units whose existing translation stays
    unknown_words: tuple[str, ...]  # copied or guessed at, the most frequent first
    backup: Path | None = None  # a copy of the previous output
    kept_unconfirmed: int = 0  # of `kept`; `retranslate` replaces these


def translate_document(
    engine: Engine,
    path: str | PathLike[str],
    output: str | PathLike[str],
    *,
    encoding: str | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
    retranslate: bool = False,
) -> DocumentSummary:
    """Write the translation of `path` to `output`, and return its summary.

    An output that exists may hold a person's edits, so it is first copied to a backup beside it, unless
    `overwrite` is set or nothing would change. `retranslate` replaces the unconfirmed targets of XLIFF or PO.
    """
    path, output = Path(path), Path(output)
    _check_output(path, output, engine.source)
    check_output_path(output, [engine.directory])
    content, summary = translated_bytes(
        engine, path, encoding=encoding, threads=threads, cluster=cluster, retranslate=retranslate
    )
    content = _COMPRESSORS.get(output.suffix.lower(), bytes)(content)
    try:
        return replace(summary, backup=_save_with_backup(content, output, overwrite))
    except OSError as error:
        cause = describe_os_error(error, "Name another output.")
        raise InputError(f"{output} cannot be written: {cause}") from error


def translated_bytes(
    engine: Engine,
    path: str | PathLike[str],
    *,
    encoding: str | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    retranslate: bool = False,
) -> tuple[bytes, DocumentSummary]:
    """Return the translated file content of `path` and its summary.

    Each segment is translated once per context.
    """
    document = open_document(path, (engine.source, engine.target), encoding)
    sources = Counter((unit.source, unit.context) for unit in document.units if unit.needs_draft(retranslate))
    filled: dict[SourceText, Filled] = {}
    unknown: Counter[str] = Counter()
    for source, translation in zip(
        sources, engine.translate_all(list(sources), threads=threads, cluster=cluster), strict=True
    ):
        filled[source] = create_draft(translation)
        for word in translation.unknown_words:
            unknown[word] += sources[source]
    translations = [
        filled[unit.source, unit.context] if unit.needs_draft(retranslate) else None
        for unit in document.units
    ]
    words = tuple(word for word, _ in unknown.most_common())
    kept = [unit.state for unit in document.units if not unit.needs_draft(retranslate)]
    unconfirmed_count = sum(not state.is_confirmed for state in kept)
    summary = DocumentSummary(sources.total(), len(kept), words, kept_unconfirmed=unconfirmed_count)
    return document.render(translations), summary


def create_draft(translation: Translation) -> Filled:
    """Return `translation` as a draft by the memory or the machine, which a later run may replace."""
    match = translation.match if translation.is_from_memory else None
    author, percent = (Author.MEMORY, int(match.percent)) if match else (Author.MACHINE, None)
    return Filled(
        translation.text, draft_state=SegmentState(author, Review.DRAFT, percent, is_own_draft=True)
    )


def _check_output(path: Path, output: Path, language: str) -> None:
    """Raise InputError if `output` is a directory, is `path` itself, or names another format."""
    if output.is_dir():
        raise InputError(f"{output} is a directory. Name the file to write, such as {output / path.name}.")
    if is_same_file(output, path):
        raise InputError(f"{output} is the document itself, which is never overwritten. Name another output.")
    input_format, output_format = find_format(path, language), find_format(output, language)
    if input_format and output_format and input_format != output_format and get_format_suffix(output):
        raise InputError(
            f"A translation has the format of its document, so it cannot be {output}. "
            f"End the output's name in {get_format_suffix(path) or '.txt'}."
        )


def _save_with_backup(content: bytes, output: Path, overwrite: bool) -> Path | None:
    """Write `content` to `output`, and return the path of the backup, if one was made."""
    if output.exists() and not output.is_file():  # a pipe or a device
        output.write_bytes(content)
        return None
    file = output.resolve() if output.is_symlink() or ".." in output.parts else output
    existed = file.exists()
    backup = None
    if existed and not overwrite and file.read_bytes() not in (b"", content):
        names = (file.with_stem(f"{file.stem}.backup-{number}") for number in count(1))
        backup = next(name for name in names if not (name.exists() or name.is_symlink()))
        shutil.copy2(file, backup)
    with write_atomically(file) as stream:
        if existed:
            shutil.copymode(file, stream.name)
        stream.write(content)
    return backup
