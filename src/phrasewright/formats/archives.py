"""Open zip archives (DOCX, XLSX and MQXLZ files) with limits on their decompressed size."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from phrasewright.errors import InputError
from phrasewright.formats.compression import compute_max_decompressed_size, read_file_bytes

MAX_EXPANDED_BYTES = 2 * 2**30
MAX_MEMBERS = 50_000

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # Office's older container, in which it also keeps encrypted files
_ENCRYPTED_FLAG = 0x1


def read_archive_bytes(path: Path) -> bytes:
    """Return the bytes of the archive at `path`, which may itself be gzipped."""
    return read_file_bytes(path, MAX_EXPANDED_BYTES)


@contextmanager
def open_zip(data: bytes, name: str) -> Iterator[ZipFile]:
    """Yield the archive in `data`, the content of the file `name`.

    Corruption that is detected inside the `with` block also raises InputError.
    """
    if data.startswith(_OLE_SIGNATURE):
        raise InputError(
            f"{name} has a password, or is in the format of Office 2003. "
            "Save it in the current format, with no password."
        )
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            _validate_archive(archive, len(data), name)
            yield archive
    except (BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError) as error:
        raise InputError(
            f"{name} is truncated, damaged or not in the format that its name says ({error}). "
            "Save or copy it again."
        ) from error


def _validate_archive(archive: ZipFile, compressed_size: int, name: str) -> None:
    """Raise an error if `archive` is too large, encrypted or corrupt.

    The declared sizes are reliable, because `zipfile` stops reading a member at its declared size.
    """
    members = archive.infolist()
    max_bytes = min(MAX_EXPANDED_BYTES, compute_max_decompressed_size(compressed_size))
    if len(members) > MAX_MEMBERS:
        raise InputError(f"{name} has over {MAX_MEMBERS:,} parts. Split it into smaller files.")
    if sum(member.file_size for member in members) > max_bytes:
        raise InputError(f"{name} would expand to over {max_bytes >> 20:,} MB. Split it into smaller files.")
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
        raise InputError(f"{name} has a password. Save it with none.")
    if any(member.header_offset < 0 for member in members):
        raise BadZipFile("a part starts before the file does")
