"""Read plain text as lines. A line ends at LF or CRLF, never at the other breaks of `str.splitlines`."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from charset_normalizer.utils import identify_sig_or_bom

from phrasewright.errors import InputError
from phrasewright.formats.compression import (
    iter_file_chunks,
    iter_stream_chunks,
    join_chunks,
    read_file_bytes,
)
from phrasewright.formats.decoding import decode_file, decode_strictly, decode_text, reject_binary

MAX_FILE_BYTES = 4 * 2**30
MAX_LINE_BYTES = 4 * 2**20

_BATCH_LINES = 1000
_BUFFER_BYTES = 16 * 2**20
# Joining files leaves their byte-order marks at the start of later lines too.
_LEADING_BOMS = re.compile("^\ufeff+", re.MULTILINE)


def read_lines(
    path: str | Path, language: str | Sequence[str] | None = None, encoding: str | None = None
) -> list[str]:
    """Return all lines of the text file at `path`, which may be compressed.

    Without `encoding`, the code page of `language` (one code or several) is accepted besides Unicode.
    """
    return _decode_lines(
        read_file_bytes(Path(path), MAX_FILE_BYTES), str(path), _to_language_list(language), encoding
    )


def iter_lines(path: Path, language: str, encoding: str | None) -> Iterator[str]:
    """Yield the lines of `path` as `read_lines` does, but decode a large file one buffer at a time."""
    buffers = _coalesce_chunks(iter_file_chunks(path))
    first, second = next(buffers), next(buffers, b"")
    if not second:
        return iter(_decode_lines(first, str(path), [language], encoding))
    return chain.from_iterable(_decode_stream(chain([first, second], buffers), str(path), language, encoding))


def stream_lines(
    binary_stream: BinaryIO | io.BufferedIOBase,
    name: str,
    language: str | None = None,
    encoding: str | None = None,
) -> Iterator[list[str]]:
    """Yield the lines of `binary_stream` in batches, without waiting for lines that have not arrived."""
    return _decode_stream(iter_stream_chunks(binary_stream, name), name, language, encoding)


def _decode_stream(
    chunks: Iterator[bytes], name: str, language: str | None, encoding: str | None
) -> Iterator[list[str]]:
    head = next(chunks, b"")
    chunks = chain([head], chunks)
    if re.match("(?i)u(tf)?[-_ ]?(16|32)", encoding or identify_sig_or_bom(head)[0] or ""):
        # UTF-16 and UTF-32 cannot be cut at the byte LF, and come from files, not from interactive input.
        size_error = InputError(f"{name} exceeds {MAX_FILE_BYTES >> 20:,} MB. Split it into parts.")
        lines = _decode_lines(
            join_chunks(chunks, MAX_FILE_BYTES, size_error), name, _to_language_list(language), encoding
        )
        yield from (lines[start : start + _BATCH_LINES] for start in range(0, len(lines), _BATCH_LINES))
    else:
        yield from _decode_batches(chunks, name, _to_language_list(language), encoding)


def iter_utf8_lines(path: str | Path) -> Iterator[str]:
    """Yield the lines of the UTF-8 file at `path`, which may be compressed, in constant memory."""
    for line_number, block in _iter_line_blocks(iter_file_chunks(Path(path)), str(path)):
        yield from _split_lines(
            decode_strictly(block, "utf-8", str(path), line_number, error_hint="Convert the file to UTF-8."),
            line_number,
        )


def _coalesce_chunks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    buffer = bytearray()
    for chunk in chunks:
        buffer += chunk
        if len(buffer) >= _BUFFER_BYTES:
            yield bytes(buffer)
            buffer.clear()
    yield bytes(buffer)


def _to_language_list(language: str | Sequence[str] | None) -> list[str]:
    return [language] if isinstance(language, str) else list(language or ())


def _decode_lines(data: bytes, name: str, languages: list[str], encoding: str | None) -> list[str]:
    return _split_lines(decode_file(data, name, languages, encoding), 1)


def _decode_batches(
    chunks: Iterable[bytes], name: str, languages: list[str], encoding: str | None
) -> Iterator[list[str]]:
    for line_number, block in _iter_line_blocks(chunks, name):
        text = decode_text(block, name, languages, encoding, line_number)
        if not (encoding or block.isascii()) and text.encode() == block:
            encoding = "utf-8"  # so that a later invalid line is rejected, as in a file
        if line_number == 1:
            reject_binary(text, name)
        yield _split_lines(text, line_number)


def _iter_line_blocks(chunks: Iterable[bytes], name: str) -> Iterator[tuple[int, bytes]]:
    """Yield `chunks` as blocks of complete lines, each with the number of its first line."""
    line_number, pending = 1, b""
    for chunk in chunks:
        if len(pending) + len(chunk.partition(b"\n")[0]) > MAX_LINE_BYTES:
            raise InputError(
                f"{name}, line {line_number}: the line is longer than {MAX_LINE_BYTES >> 20} MB. "
                "Put each sentence or paragraph on a line of its own."
            )
        end = chunk.rfind(b"\n") + 1
        if end:
            yield line_number, pending + chunk[:end]
            line_number, pending = line_number + chunk.count(b"\n"), b""
        pending += chunk[end:]
    if pending.removeprefix(codecs.BOM_UTF8):
        yield line_number, pending


def _split_lines(text: str, first_line: int) -> list[str]:
    if first_line == 1 and "\n" not in text:
        text = text.replace("\r", "\n")
    if "\ufeff" in text:
        text = _LEADING_BOMS.sub("", text)
    lines = text.replace("\r\n", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    return lines
