"""Uploads and downloads, which are staged in a private temporary directory."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from phrasewright.errors import InputError
from phrasewright.formats.archives import open_zip, read_archive_bytes
from phrasewright.formats.compression import iter_file_chunks
from phrasewright.workbench.errors import TooLargeError
from phrasewright.workbench.limits import MB, FileLimit

_MAX_NAME_BYTES = 200
_INVALID_NAME_CHARACTERS = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')
_ZIP_SIGNATURE = b"PK\x03\x04"
_MEDIA_PATH = re.compile("/(media|embeddings|fonts)/")


class Upload(NamedTuple):
    """A file received from a client."""

    name: str
    content: BinaryIO


class Download(NamedTuple):
    """A file to send to a client."""

    name: str
    content: bytes
    notes: Sequence[str] = ()  # warnings about content that the format could not represent


@contextmanager
def create_temporary_directory() -> Iterator[Path]:
    """Yield a temporary directory, and strip its path from the message of any InputError raised inside."""
    with TemporaryDirectory(prefix="phrasewright-", ignore_cleanup_errors=True) as directory:
        try:
            yield Path(directory)
        except InputError as error:
            raise type(error)(str(error).replace(directory + os.sep, "")) from error


def save_uploads(uploads: Iterable[Upload], directory: Path, limit: FileLimit) -> list[Path]:
    """Write `uploads` into `directory`, and return their paths.

    Raises TooLargeError if their total decompressed size exceeds `limit`.
    """
    paths, remaining_bytes = [], limit.expanded_bytes
    for upload in uploads:
        path = directory / _sanitize_file_name(upload.name)
        if path.exists():
            raise InputError(f"Two of the files are called {path.name}. Rename one.")
        with path.open("wb") as file:
            shutil.copyfileobj(upload.content, file)
        remaining_bytes -= _measure_expanded_size(path, remaining_bytes, limit)
        if remaining_bytes < 0:
            raise TooLargeError(
                f"With {path.name}, the upload holds over {limit.expanded_bytes // MB:,} MB of text. "
                "Split it into smaller parts."
            )
        paths.append(path)
    return paths


def create_download(name: str, write: Callable[[Path], Sequence[str] | None]) -> Download:
    """Return the file `name` as `write(path)` creates it, with any notes that `write` returns."""
    with create_temporary_directory() as directory:
        path = directory / _sanitize_file_name(name)
        notes = write(path) or ()
        return Download(path.name, path.read_bytes(), notes)


def _sanitize_file_name(name: str) -> str:
    """Return `name` without directories or invalid characters, truncated to `_MAX_NAME_BYTES`."""
    path = Path(_INVALID_NAME_CHARACTERS.sub("_", PureWindowsPath(name).name).strip(" ."))
    if not path.name:
        raise InputError("A file has no name. Give it one with its format's extension, such as .docx.")
    if len(path.name.encode()) > _MAX_NAME_BYTES:
        suffix = "".join(suffix[:10] for suffix in path.suffixes[-2:])
        return path.name.encode()[: _MAX_NAME_BYTES - len(suffix.encode())].decode(errors="ignore") + suffix
    return path.name


def _measure_expanded_size(path: Path, remaining_bytes: int, limit: FileLimit) -> int:
    """Return the decompressed size of `path`, or `remaining_bytes + 1` once a limit is exceeded."""
    size, is_zip = 0, False
    for chunk in iter_file_chunks(path):
        is_zip = is_zip or (not size and chunk.startswith(_ZIP_SIGNATURE))
        size += len(chunk)
        if size > (limit.upload_bytes if is_zip else remaining_bytes):
            return remaining_bytes + 1
    if not is_zip:
        return size
    with open_zip(read_archive_bytes(path), str(path)) as archive:
        members = archive.infolist()
    # Images and fonts count only their growth: `limit.upload_bytes` already bounds their compressed size.
    return sum(
        member.file_size - member.compress_size * bool(_MEDIA_PATH.search(member.filename))
        for member in members
    )
