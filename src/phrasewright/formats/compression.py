"""Read the bytes of a file or a stream, decompressing gzip, bzip2 and xz."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from phrasewright.errors import InputError, describe_os_error

CHUNK_BYTES = 64 * 1024
MAX_RATIO = 200  # decompressed to compressed size; applies above RATIO_EXEMPT_BYTES
RATIO_EXEMPT_BYTES = 64 * 2**20
MAX_PIPED_BYTES = 512 * 2**20  # of a compressed stream, which is buffered in memory

_OPENERS: dict[str, Callable[..., io.BufferedIOBase]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SIGNATURES = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", ".xz": rb"\xfd7zXZ\x00"}
_SIGNATURE_BYTES = 10


def strip_compression_suffix(path: Path) -> str:
    """Return the file name of `path` without its compression suffix."""
    return path.stem if path.suffix.lower() in _OPENERS else path.name


def get_format_suffix(path: Path) -> str:
    """Return the suffix that identifies the format of `path`: `.csv` for `Memory.CSV.gz`."""
    return Path(strip_compression_suffix(path)).suffix.lower()


def compute_max_decompressed_size(compressed_size: int) -> int:
    """Return the maximum number of bytes to which `compressed_size` bytes may decompress."""
    return max(RATIO_EXEMPT_BYTES, MAX_RATIO * compressed_size)


def read_file_bytes(path: Path, max_bytes: int) -> bytes:
    """Return the decompressed content of `path`, which may have at most `max_bytes` bytes.

    A file whose stored size exceeds `max_bytes` is rejected without being read.
    """
    size_error = InputError(f"{path} exceeds {max_bytes >> 20:,} MB. Split it into parts.")
    with _convert_read_errors(str(path)):
        if path.stat().st_size > max_bytes:
            raise size_error
    return join_chunks(iter_file_chunks(path), max_bytes, size_error)


def iter_file_chunks(path: Path) -> Iterator[bytes]:
    """Yield the decompressed content of `path` in chunks."""
    with _convert_read_errors(str(path)), path.open("rb") as file:
        suffix = _detect_compression(file.peek(_SIGNATURE_BYTES)) or path.suffix.lower()
        yield from _decompress(file, suffix, str(path)) if suffix in _OPENERS else _read_chunks(file)


def iter_stream_chunks(stream: BinaryIO | io.BufferedIOBase, name: str) -> Iterator[bytes]:
    """Yield the decompressed content of the buffered `stream`, each line as soon as it arrives."""
    with _convert_read_errors(name):
        chunks = _read_chunks(cast(io.BufferedIOBase, stream))
        head = b""
        for chunk in chunks:
            head += chunk
            if len(head) >= _SIGNATURE_BYTES or b"\n" in head:
                break
        if suffix := _detect_compression(head):
            size_error = InputError(
                f"{name} is compressed and over {MAX_PIPED_BYTES >> 20} MB. Expand it on its way in."
            )
            data = join_chunks(chain([head], chunks), MAX_PIPED_BYTES, size_error)
            for _ in _decompress(io.BytesIO(data), suffix, name):
                pass  # Verify the checksum before yielding any data.
            chunks = _decompress(io.BytesIO(data), suffix, name)
        else:
            yield head
        yield from chunks


def join_chunks(chunks: Iterable[bytes], max_bytes: int, size_error: InputError) -> bytes:
    """Return `chunks` concatenated. Raise `size_error` if they exceed `max_bytes`."""
    buffer = io.BytesIO()
    for chunk in chunks:
        buffer.write(chunk)
        if buffer.tell() > max_bytes:
            raise size_error
    return buffer.getvalue()


class _CountingReader:
    """A stream wrapper that counts the bytes read, because a pipe does not support `tell`."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream, self.size = stream, 0

    def read(self, size: int = -1) -> bytes:
        data = self._stream.read(size)
        self.size += len(data)
        return data


def _decompress(stream: io.BufferedIOBase, suffix: str, name: str) -> Iterator[bytes]:
    compressed, size = _CountingReader(stream), 0
    for chunk in _read_chunks(_OPENERS[suffix](compressed)):
        size += len(chunk)
        if size > compute_max_decompressed_size(compressed.size):
            raise InputError(
                f"{name} expands to over {MAX_RATIO} times its size, which ordinary text does not. "
                "If you trust it, expand it yourself first."
            )
        yield chunk


def _detect_compression(head: bytes) -> str | None:
    return next((suffix for suffix, signature in _SIGNATURES.items() if re.match(signature, head)), None)


def _read_chunks(stream: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(stream.read1, CHUNK_BYTES), b"")


@contextmanager
def _convert_read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(
                f"{name} cannot be read: {describe_os_error(error, 'Check the path.')}"
            ) from error
        raise InputError(
            f"{name} is truncated, damaged or not compressed as its name says ({error}). "
            "Copy or compress it again."
        ) from error
