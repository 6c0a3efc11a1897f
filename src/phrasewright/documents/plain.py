"""The plain text format, with one paragraph per line or hard-wrapped paragraphs."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from phrasewright.documents.document import Document
from phrasewright.documents.paragraph import LIST_LABEL, Paragraph, Part, Verbatim, get_line_separator
from phrasewright.documents.spliced import (
    CopySpan,
    Slot,
    SplicedDocument,
    create_escaping_writer,
    decode_text_file,
    read_bytes,
    serialize_part,
)
from phrasewright.text.tokens import is_unspaced

_WRAP_WIDTHS = range(30, 133)  # plausible widths, in columns
_MAX_MEASURED_CHARACTERS = 1000  # per line; a longer line exceeds every wrap width
_LINE = re.compile(r"(?P<indent>(?:[^\S\r\n]|>(?=[ >\r\n]))*+)(?P<body>[^\r\n]*+)(?P<ending>\r\n?|\n|\Z)")
_COLUMN_GAP = re.compile(r"((?<![ .!?]) {3,}+|(?<! ) {4,}+)")
_SENTENCE_END = re.compile(r"""[.!?:;…。！？।؟]["'”’»)\]]{0,3}$""")


class _Line(NamedTuple):
    indent: str
    body: str
    start: int  # the offset of `body` in the file
    ending: str

    @property
    def width(self) -> int:
        """Return the width in columns. A character of a script without spaces counts as two."""
        return len(self.indent) + len(normalize("NFC", self.body[:_MAX_MEASURED_CHARACTERS])) * (
            2 if is_unspaced(self.body[:1]) else 1
        )


def read_plain_text(path: Path, languages: Sequence[str], encoding: str | None = None) -> Document:
    """Return the text file at `path` as a document in `languages[0]`. `encoding` overrides detection."""
    file = decode_text_file(path, read_bytes(path), languages[0], encoding)
    lines = _split_lines(file.text)
    wrap_width = _detect_wrap_width(lines)
    return SplicedDocument(
        file,
        (
            _create_slot(paragraph_lines, wrap_width, languages[0])
            for paragraph_lines in _iter_paragraphs(lines, wrap_width)
        ),
    )


def is_wrapped(lines: Sequence[str]) -> bool:
    """Return whether `lines` are hard-wrapped prose, whose translation has another number of lines."""
    return _detect_wrap_width(_split_lines("\n".join(lines))) is not None


def join_paragraphs(lines: Sequence[str]) -> list[str]:
    """Return each sequence of non-blank `lines` as one line."""
    groups = groupby(_split_lines("\n".join(lines)), lambda line: bool(line.body))
    return [_join_lines(list(group)) for has_text, group in groups if has_text]


def _split_lines(text: str) -> list[_Line]:
    return [
        _Line(match["indent"], match["body"].rstrip(), match.start("body"), match["ending"])
        for match in _LINE.finditer(text)
    ]


def _can_join_lines(line: _Line, next_line: _Line) -> bool:
    """Return whether `line` and `next_line` are both prose, and `next_line` starts no list item."""
    return not LIST_LABEL.match(next_line.body) and all(
        any(map(str.isalnum, body)) and "\t" not in body and not _COLUMN_GAP.search(body)
        for body in (line.body, next_line.body)
    )


def _is_sentence_continued(line: _Line, next_line: _Line) -> bool:
    first_character = next_line.body[0]
    return (
        first_character.isalpha()
        and not first_character.isupper()
        and not _SENTENCE_END.search(line.body[-4:])
    )


def _is_full(line: _Line, next_line: _Line, wrap_width: float) -> bool:
    """Return whether `line` and the first word of `next_line` fill at least 80% of `wrap_width`."""
    return line.width + 1 + min(len(next_line.body.split(" ", 1)[0]), 20) >= 0.8 * wrap_width


def _detect_wrap_width(lines: Sequence[_Line]) -> int | None:
    """Return the width at which sentences consistently continue on the next of `lines`, or None."""
    joinable_pairs = [pair for pair in pairwise(lines) if _can_join_lines(*pair)]
    continued_pairs = sorted(
        (pair for pair in joinable_pairs if _is_sentence_continued(*pair)), key=lambda pair: pair[0].width
    )
    if not continued_pairs:
        return None
    wrap_width = continued_pairs[(len(continued_pairs) - 1) * 9 // 10][0].width
    full_count = sum(_is_full(*pair, wrap_width) for pair in continued_pairs)
    long_line_count = sum(_is_full(*pair, wrap_width) for pair in joinable_pairs)
    overlong_count = sum(line.width > 1.5 * wrap_width for line in lines)
    has_wrap_width = wrap_width in _WRAP_WIDTHS and full_count >= max(
        0.7 * len(continued_pairs), 0.3 * long_line_count, 3 * overlong_count
    )
    return wrap_width if has_wrap_width else None


def _iter_paragraphs(lines: Sequence[_Line], wrap_width: int | None) -> Iterator[list[_Line]]:
    paragraph_lines: list[_Line] = []
    for line in lines:
        if paragraph_lines and not (
            wrap_width and _is_paragraph_continued(paragraph_lines, line, wrap_width)
        ):
            yield paragraph_lines
            paragraph_lines = []
        if line.body:
            paragraph_lines.append(line)
    if paragraph_lines:
        yield paragraph_lines


def _is_paragraph_continued(paragraph_lines: list[_Line], line: _Line, wrap_width: int) -> bool:
    last_line = paragraph_lines[-1]
    if not _can_join_lines(last_line, line) or (len(paragraph_lines) > 1 and line.indent != last_line.indent):
        return False
    return _is_full(
        last_line, line, wrap_width / 2 if _is_sentence_continued(last_line, line) else wrap_width
    )


def _create_slot(paragraph_lines: list[_Line], wrap_width: int | None, language: str) -> Slot:
    span = slice(paragraph_lines[0].start, paragraph_lines[-1].start + len(paragraph_lines[-1].body))
    if len(paragraph_lines) == 1:
        cells = _COLUMN_GAP.split(paragraph_lines[0].body)
        parts = [Verbatim("\t", cell) if index % 2 else cell for index, cell in enumerate(cells)]
        return Slot(span, Paragraph(parts, language), create_escaping_writer(str))
    width = max(wrap_width or 0, *(line.width for line in paragraph_lines))
    return Slot(
        span,
        Paragraph([_join_lines(paragraph_lines)], language),
        partial(_write_wrapped_text, paragraph_lines[0], paragraph_lines[1].indent, width),
    )


def _join_lines(paragraph_lines: list[_Line]) -> str:
    return paragraph_lines[0].body + "".join(
        _get_separator(line.body, next_line.body) + next_line.body
        for line, next_line in pairwise(paragraph_lines)
    )


def _get_separator(line: str, next_line: str) -> str:
    return "" if line[-1] == "-" and line[-2:-1].isalpha() else get_line_separator(line[-1], next_line[0])


def _write_wrapped_text(first_line: _Line, indent: str, width: int, parts: list[Part], copy: CopySpan) -> str:
    lines = textwrap.wrap(
        "".join(serialize_part(part, copy) for part in parts),
        width,
        initial_indent=first_line.indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return first_line.ending.join(lines)[len(first_line.indent) :]
