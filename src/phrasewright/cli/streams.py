"""Standard input and output, set up so that no text is lost without an error."""

import io
import os
import sys
from typing import BinaryIO

from phrasewright.errors import InputError
from phrasewright.formats.writing import is_same_file


def configure_standard_output() -> None:
    """Make `sys.stdout` write UTF-8, and raise OSError for any byte that it cannot write."""
    stream = sys.stdout
    if stream is None:
        # The descriptor is closed, and `print` would discard the text. Writes to a read-only one fail.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    elif isinstance(getattr(stream, "buffer", None), io.RawIOBase) and stream is sys.__stdout__:
        # With PYTHONUNBUFFERED or -u, a write may be short, and only a BufferedWriter retries the rest.
        sys.stdout = os.fdopen(1, "w", buffering=1, closefd=False)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def get_standard_input() -> BinaryIO:
    """Return the binary standard input, or raise InputError if it is closed or is also the output file."""
    if sys.stdin is None:
        raise InputError("Standard input is closed. Redirect a file to it with <.")
    if is_same_file(sys.stdin, sys.stdout):
        raise InputError("Standard input and standard output are the same file. Write to another file.")
    return sys.stdin.buffer
