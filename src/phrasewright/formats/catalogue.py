"""The syntax of gettext catalogues, PO and MO.

Each PO entry records its line range, so that a translation can be inserted without changing other lines.
"""

import codecs
import re
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.formats.compression import get_format_suffix, iter_file_chunks
from phrasewright.formats.decoding import decode_strictly
from phrasewright.formats.lines import MAX_FILE_BYTES, read_lines

CATALOGUE_SUFFIXES = (".po", ".pot", ".mo", ".gmo")

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_KEYWORD = r"(?:msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d{1,2}\s*\])?|domain)"
_LINE = re.compile(rf"({_KEYWORD}|)\s*((?:{_STRING}\s*)*+)(?:#.*)?")
_FIELD = re.compile(rf"\s*(?:{_KEYWORD}|(?=\"))\s*(?:{_STRING}\s*)*+(?:#.*)?|.+")
_ESCAPE_LETTERS = dict(zip('\\"abfnrtv', '\\"\a\b\f\n\r\t\v', strict=True))
_ESCAPE = re.compile(r"((?:\\(?:[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{1,2}))+)|\\(.)")
_QUOTING = {code: f"\\{code:03o}" for code in range(32)} | {
    ord(c): f"\\{k}" for k, c in _ESCAPE_LETTERS.items()
}
_CHARSET = re.compile(rb"Content-Type:[^\n]*charset=([\w.:-]+)", re.IGNORECASE)
_ALLOWED_PREDECESSORS = {
    "msgid": ("", "msgctxt"),
    "msgctxt": ("",),
    "msgid_plural": ("msgid",),
    "msgstr": ("msgid",),
}
_BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}


@dataclass(slots=True)
class Entry:
    """A message. Its integer fields are line indices; in an MO file, `keyword_start` is the message index."""

    start: int = 0  # of its comments
    keyword_start: int = 0
    translation_start: int = 0
    end: int = 0
    comments: list[str] = field(default_factory=list)  # whole lines
    fields: dict[str, str] = field(default_factory=dict)  # by keyword

    @property
    def forms(self) -> list[str]:
        """Return the translation of each plural form, or the only translation."""
        return [text for keyword, text in self.fields.items() if keyword.startswith("msgstr")]

    @property
    def flags(self) -> list[str]:
        """Return the flags in the `#,` comments, such as `fuzzy`."""
        return [flag.strip() for line in self.get_comments(",") for flag in line.split(",") if flag.strip()]

    @property
    def is_header(self) -> bool:
        """Return whether this entry is the catalogue's header."""
        return not self.fields["msgid"] and "msgctxt" not in self.fields

    def get_comments(self, marker: str) -> list[str]:
        """Return the text of the comments that start with `#` followed by `marker`."""
        return [line[2:].strip() for line in self.comments if line[1:2] == marker]


@dataclass(frozen=True)
class Catalogue:
    """A parsed PO or MO file. `entries` excludes the header, and `lines` is empty for an MO file."""

    header: Entry | None
    entries: list[Entry]
    lines: Sequence[str] = ()

    def get_header_field(self, name: str) -> str:
        """Return the value of the header field `name`, or an empty string."""
        text = self.header.forms[0] if self.header else ""
        match = re.search(rf"^{name}:(.*)", text, re.IGNORECASE | re.MULTILINE)
        return match[1].strip() if match else ""


def read_catalogue(path: Path, languages: Sequence[str], encoding: str | None) -> Catalogue:
    """Return the PO or MO file at `path`. `languages` select the code page if `encoding` is None."""
    lines: list[str] = []
    if get_format_suffix(path) in (".mo", ".gmo"):
        entries = list(_read_mo_entries(path, encoding))
    else:
        encoding = encoding or _find_legacy_charset(path)
        numbered_lines = list(_split_fields(read_lines(path, languages, encoding)))
        lines = [line for _, line in numbered_lines]
        entries = list(_parse_entries(numbered_lines, str(path), encoding or "utf-8"))
    header = next((entry for entry in entries if entry.is_header), None)
    return Catalogue(header, [entry for entry in entries if not entry.is_header], lines)


def format_field(keyword: str, text: str) -> list[str]:
    """Return the PO lines for `keyword` and its string, with one line for each line of `text`."""
    quoted = [f'"{line.translate(_QUOTING)}"' for line in re.findall(r"[^\n]*\n|[^\n]+", text)] or ['""']
    return [f"{keyword} {quoted[0]}"] if len(quoted) == 1 else [f'{keyword} ""', *quoted]


def format_comment(marker: str, text: str) -> list[str]:
    """Return the lines of `text` as PO comments of the type `marker`."""
    return [f"#{marker.strip()} {line}".rstrip() for line in text.replace("\0", "").splitlines()]


def _parse_charset(data: bytes) -> str | None:
    """Return the encoding that the header in `data` declares, or None for a template's `CHARSET`."""
    match = _CHARSET.search(data)
    try:
        return codecs.lookup(match[1].decode()).name if match else None
    except LookupError:
        return None


def _find_legacy_charset(path: Path) -> str | None:
    """Return the legacy charset that the file at `path` declares, or None if its bytes are valid UTF-8.

    An editor that saves a file as UTF-8 does not update the header, so the bytes take precedence.
    """
    charset = _parse_charset(next(iter_file_chunks(path), b""))
    if charset in (None, "utf-8", "ascii"):
        return None
    try:
        for _ in codecs.iterdecode(iter_file_chunks(path), "utf-8"):
            pass
    except UnicodeDecodeError:
        return charset
    return None


def _split_fields(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Yield `lines` with their numbers, rearranged so that each keyword starts a line and no token spans two.

    For gettext, a line break is white space, and a backslash before it continues the line.
    """
    continued: list[str] = []
    for line_number, line in enumerate(lines, 1):
        if line.endswith("\\") and not line.lstrip().startswith("#") and line_number < len(lines):
            continued.append(line[:-1])
            continue
        if continued:
            line, continued = "".join([*continued, line]), []
        if "msg" not in line[1:] or line.lstrip().startswith("#"):
            yield line_number, line
        else:
            yield from ((line_number, field) for field in _FIELD.findall(line))


def _parse_entries(lines: list[tuple[int, str]], name: str, encoding: str) -> Iterator[Entry]:
    entry, keyword = Entry(), ""
    parts: dict[str, list[str]] = {}
    in_directive = False
    for index, (line_number, line) in enumerate([*lines, (lines[-1][0] if lines else 1, "#")]):
        if not (line := line.strip()):
            continue
        match = None if line[0] == "#" else _LINE.fullmatch(line)
        new_keyword = "".join(match[1].split()) if match else ""
        if keyword and not parts[keyword] and (new_keyword or not match):
            raise _create_syntax_error(name, line_number)
        if keyword.startswith("msgstr") and (not match or new_keyword in ("msgctxt", "msgid", "domain")):
            entry.fields = {
                key: _unquote_strings(strings, encoding, name, line_number) for key, strings in parts.items()
            }
            yield entry
            entry, keyword, parts = Entry(), "", {}
        in_directive = not keyword and (new_keyword == "domain" or (in_directive and line[0] == '"'))
        if in_directive:
            entry = Entry()
            continue
        if not (keyword or entry.comments):
            entry.start = index
        if line[0] == "#" and not keyword:
            # The comments above an obsolete entry belong to that entry.
            entry.comments = [] if line.startswith("#~") else entry.comments
            entry.comments += [] if line.startswith("#~") else [line]
            continue
        if not match or not _is_valid_successor(new_keyword, keyword):
            raise _create_syntax_error(name, line_number)
        if not keyword:
            entry.keyword_start = index
        if new_keyword in ("msgstr", "msgstr[0]"):
            entry.translation_start = index
        keyword, entry.end = new_keyword or keyword, index + 1
        parts.setdefault(keyword, []).extend(re.findall(_STRING, match[2]))


def _create_syntax_error(name: str, line_number: int) -> InputError:
    return InputError(
        f"{name}, line {line_number}: this is not what a PO file has here. Each entry "
        'needs a msgid and then a msgstr, each in double quotes, with \\" for a quote inside.'
    )


def _is_valid_successor(keyword: str, previous: str) -> bool:
    if keyword.startswith("msgstr["):
        form = int(keyword[7:-1])
        return previous == (f"msgstr[{form - 1}]" if form else "msgid_plural")
    return previous in _ALLOWED_PREDECESSORS.get(keyword, ()) if keyword else bool(previous)


def _unquote_strings(strings: list[str], encoding: str, name: str, line: int) -> str:
    def decode_escape(match: re.Match[str]) -> str:
        if not match[1]:
            return _ESCAPE_LETTERS.get(match[2], match[0])
        byte_values = (int(n[1:], 16) if n[0] == "x" else int(n, 8) for n in match[1].split("\\")[1:])
        return decode_strictly(bytes(byte_values), encoding, name, line, "Write the character itself.")

    return "".join(_ESCAPE.sub(decode_escape, text[1:-1]) if "\\" in text else text[1:-1] for text in strings)


def _read_mo_entries(path: Path, encoding: str | None) -> Iterator[Entry]:
    messages = _read_mo_messages(path)
    encoding = encoding or _parse_charset(dict(messages).get(b"", b"")) or "utf-8"
    for index, (original, translation) in enumerate(messages):
        # A translator's name in the header is often in another encoding than the messages.
        text = decode_strictly(
            original + b"\0" + translation, encoding if original else "latin-1", str(path), index + 1
        )
        strings, count = text.split("\0"), original.count(b"\0") + 1
        context, has_context, strings[0] = strings[0].rpartition("\x04")
        fields = {"msgctxt": context} if has_context else {}
        fields |= zip(("msgid", "msgid_plural"), strings[:count], strict=False)
        fields |= {f"msgstr[{form}]": text for form, text in enumerate(strings[count:])}
        yield Entry(keyword_start=index, fields=fields)


def _read_mo_messages(path: Path) -> list[tuple[bytes, bytes]]:
    corruption_error = InputError(
        f"{path} is truncated, damaged or not an MO file. Compile it again, or give its PO file."
    )
    data = bytearray()
    for chunk in iter_file_chunks(path):
        data += chunk
        if len(data) > MAX_FILE_BYTES or (len(data) >= 4 and bytes(data[:4]) not in _BYTE_ORDERS):
            raise corruption_error
    try:
        byte_order = _BYTE_ORDERS[bytes(data[:4])]
        count, *starts = struct.unpack_from(f"{byte_order}3I", data, 8)
        tables = [
            list(struct.iter_unpack(f"{byte_order}2I", data[offset : offset + 8 * count]))
            for offset in starts
        ]
    except (KeyError, struct.error) as error:
        raise corruption_error from error
    spans = tables[0] + tables[1]
    # Strings that overlap could expand a small file to an unbounded size.
    if len(spans) != 2 * count or sum(size for size, _ in spans) > 2 * len(data):
        raise corruption_error
    if any(start + size > len(data) for size, start in spans):
        raise corruption_error
    strings = [bytes(data[start : start + size]) for size, start in spans]
    return list(zip(strings[:count], strings[count:], strict=True))
