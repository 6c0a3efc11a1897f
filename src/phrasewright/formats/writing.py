"""Write files atomically, and tell whether two names or streams are one file."""

import errno
import glob
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO

type FileReference = Path | IO[Any]

_MAX_PREFIX_LENGTH = 50  # of the file name within the partial file's name, which has the same length limit


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` atomically, even across a power failure.

    A symbolic link is followed, a file keeps its permissions, and a device or a pipe is written to directly.
    Of several writers, the last to finish wins. An OSError names `path`.
    """
    try:
        with path.open("ab") if _is_stream(path) else _write_and_rename(Path(os.path.realpath(path))) as file:
            yield file
    except OSError as error:
        if error.errno and str(error.filename or ".partial").endswith(".partial"):
            error.filename = str(path)
        raise


def remove_abandoned_files(directory: Path, pattern: str = "**/.*") -> None:
    """Delete the partial files in `directory` that match `pattern` and that no running writer has locked."""
    for partial_path in directory.glob(f"{pattern}.partial"):
        with suppress(OSError), ExitStack() as stack:
            if stat.S_ISREG(partial_path.lstat().st_mode):
                _lock_file(partial_path, stack, blocking=False)
                partial_path.unlink()


def is_same_file(first: FileReference, second: FileReference) -> bool:
    """Return whether both are one regular file, through any symbolic or hard links."""
    with suppress(OSError):  # a missing file, or a stream without a file descriptor
        status = _get_status(first)
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, _get_status(second))
    return False


def _get_status(file: FileReference) -> os.stat_result:
    # Through a directory that is yet to be created, as in new/../a.txt, only the resolved path exists.
    return Path(os.path.realpath(file)).stat() if isinstance(file, Path) else os.fstat(file.fileno())


def _is_stream(path: Path) -> bool:
    """Return whether `path` is a device, a pipe or standard output.

    Standard output counts even if it is redirected to a file, because the shell has that file open.
    """
    with suppress(OSError):
        status = path.stat()
        return not stat.S_ISREG(status.st_mode) or (
            path.is_symlink() and os.path.samestat(status, os.fstat(1))
        )
    return False


@contextmanager
def _write_and_rename(path: Path) -> Iterator[BinaryIO]:
    mode = None
    with suppress(FileNotFoundError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if not os.access(path, os.W_OK):  # a rename would not check this permission
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        partial_path = _create_partial_file(path, mode, stack)
        with partial_path.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial_path.replace(path)
    _sync_directory(path.parent)


def _create_partial_file(path: Path, mode: int | None, stack: ExitStack) -> Path:
    """Create and return an empty file beside `path`, locked until `stack` closes and deletes it."""
    prefix = f".{path.name[:_MAX_PREFIX_LENGTH]}."
    remove_abandoned_files(path.parent, glob.escape(prefix) + "[0-9a-f]" * 12)
    while True:
        partial_path = path.with_name(f"{prefix}{os.urandom(6).hex()}.partial")
        partial_path.touch(mode or 0o666, exist_ok=False)
        stack.callback(partial_path.unlink, missing_ok=True)
        with suppress(OSError):  # some shares and memory sticks have no locks or no permissions
            _lock_file(partial_path, stack, blocking=True)
        if mode is not None:
            with suppress(OSError):
                partial_path.chmod(mode)
        if partial_path.exists():  # until it was locked, it looked abandoned
            return partial_path


def _lock_file(partial_path: Path, stack: ExitStack, blocking: bool) -> None:
    """Lock `partial_path` until `stack` closes or the process exits. Windows protects open files itself."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(
            stack.enter_context(partial_path.open("r+b")), fcntl.LOCK_EX | (0 if blocking else fcntl.LOCK_NB)
        )


def _sync_directory(directory: Path) -> None:
    """Make a rename in `directory` durable. Windows cannot open a directory, and journals renames."""
    if os.name == "posix":
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
