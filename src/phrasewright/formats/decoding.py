"""Decode bytes as Unicode, or in the Windows code page of the text's languages."""

import math
from collections.abc import Sequence

from charset_normalizer import from_bytes

from phrasewright.errors import InputError
from phrasewright.text.languages import get_windows_code_page

_UNICODE_ENCODINGS = ["utf_8", "utf_16", "utf_32"]
_ERROR_HINT = "Save it as UTF-8, or name its encoding with --encoding."


def decode_file(
    data: bytes, name: str, languages: Sequence[str], encoding: str | None, declared: str | None = None
) -> str:
    """Return the text of the file `name`, without a BOM. `declared` is the charset that it specifies."""
    text = decode_text(data, name, languages, encoding, declared=declared)
    reject_binary(text, name)
    return text.removeprefix("\ufeff")


def decode_text(
    data: bytes,
    name: str,
    languages: Sequence[str],
    encoding: str | None,
    first_line: int = 1,
    declared: str | None = None,
) -> str:
    """Return `data` as text: in `encoding` if given, else in Unicode or the code page of `languages`."""
    if encoding:
        return decode_strictly(data, encoding, name, first_line)
    code_page = declared if declared and declared != "utf-8" else get_windows_code_page(languages)
    allowed = [*_UNICODE_ENCODINGS, code_page] if code_page else _UNICODE_ENCODINGS
    # With no threshold, every encoding that fits is listed: unusual text is no evidence against UTF-8.
    matches = from_bytes(data, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding not in _UNICODE_ENCODINGS, default=None)
    if not match or (match.encoding not in _UNICODE_ENCODINGS and _is_mojibake(data, match.encoding)):
        return decode_strictly(data, "utf-8", name, first_line)  # raises the error that names the line
    return str(match)


def decode_strictly(
    data: bytes, encoding: str, name: str, first_line: int = 1, error_hint: str = _ERROR_HINT
) -> str:
    """Return `data`, which starts at `first_line` of the file `name`, decoded as `encoding`.

    An invalid byte raises an InputError with its line number and `error_hint`.
    """
    try:
        return data.decode(encoding)
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a text encoding. Use one such as utf-8 or cp1252.") from error
    except UnicodeDecodeError as error:
        line_number = first_line + data[: error.start].decode(encoding, "replace").count("\n")
        raise InputError(
            f"{name}, line {line_number}: byte 0x{data[error.start]:02X} is not valid "
            f"{encoding.upper().replace('_', '-')}. {error_hint}"
        ) from error


def reject_binary(text: str, name: str) -> None:
    """Raise InputError if `text` has several NULs and at least one per line.

    Such a file is binary, or is UTF-16 decoded as single bytes. An isolated NUL is accepted.
    """
    if "\0" in text and text.count("\0") >= max(2, text.count("\n")):
        raise InputError(
            f"{name} is not plain text, or is UTF-16 that is damaged or has no byte-order mark. {_ERROR_HINT}"
        )


def _is_mojibake(data: bytes, code_page: str) -> bool:
    """Return whether `data` is damaged UTF-8, which `code_page` would silently turn into wrong letters."""
    text = data.decode("utf-8", "ignore")
    character_count = len(text) - len(text.encode("ascii", "ignore"))
    stray_byte_count = len(data) - len(text.encode())
    # Thai and the double-byte pages look like UTF-8 far more often than the alphabets of cp125x do.
    return character_count * (10 if code_page.startswith("cp125") else 1) >= stray_byte_count
