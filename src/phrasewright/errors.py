"""Errors that a user can act on. Each message names the cause and the remedy."""

import errno
import os
from numbers import Integral, Real
from typing import cast

_RESOURCE_HINTS: dict[int | None, str] = {
    errno.EMFILE: "Raise this process's limit on open files, as with `ulimit -n 4096`.",
    errno.ENFILE: "Close other programs, or raise the system's limit on open files.",
    errno.ENOMEM: "Close other programs, or raise this process's memory limit.",
}


class PhrasewrightError(Exception):
    """The base class of every error that Phrasewright raises deliberately."""


class InputError(PhrasewrightError):
    """A file, text or option is invalid."""


class EngineError(PhrasewrightError):
    """An engine directory is missing, corrupt, locked or in a newer format."""


class ClusterError(PhrasewrightError):
    """A cluster is unreachable, or its workers cannot run the job."""


def is_resource_error(error: BaseException) -> bool:
    """Return whether `error` reports a shortage of file descriptors or memory, rather than a bad file."""
    return isinstance(error, OSError) and error.errno in _RESOURCE_HINTS


def describe_os_error(error: OSError, default_hint: str = "") -> str:
    """Return the cause of `error`, followed by the hint for a resource error or else by `default_hint`."""
    return f"{error.strerror or error}. {_RESOURCE_HINTS.get(error.errno, default_hint)}".rstrip()


def detect_descriptor_shortage() -> str | None:
    """Return the cause and its hint if no file can be opened now, for libraries that hide `errno`."""
    try:
        os.close(os.open(os.devnull, os.O_RDONLY))
    except OSError as error:
        return describe_os_error(error) if is_resource_error(error) else None
    return None


def check_range(name: str, value: object, minimum: float, maximum: float) -> None:
    """Raise `InputError`, citing `name`, unless `value` is a number from `minimum` to `maximum` inclusive.

    If `maximum` is an integer, `value` must be one too.
    """
    number_type, type_description = (
        (Integral, "a whole number") if isinstance(maximum, int) else (Real, "a number")
    )
    if not (isinstance(value, number_type) and minimum <= cast(float, value) <= maximum):
        raise InputError(f"{name} must be {type_description} from {minimum:,} to {maximum:,}, not {value!r}.")
