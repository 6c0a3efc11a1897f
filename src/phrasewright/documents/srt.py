"""The SubRip format. Each cue, or each speaker's turn in it, is one unit. Numbers and times are copied."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from phrasewright.documents.document import Document
from phrasewright.documents.paragraph import Paragraph, Part, Verbatim, get_line_separator
from phrasewright.documents.spliced import (
    CopySpan,
    Slot,
    SplicedDocument,
    decode_text_file,
    read_bytes,
    serialize_part,
)
from phrasewright.errors import InputError
from phrasewright.formats.inline import Code, Role

LINE_WIDTH = 42  # characters, as subtitling guidelines recommend

_LINE_BREAK = Verbatim(" ", "\n")  # a line wrap, which starts no new turn
_NEWLINE = r"(?:\r\n?+|\n)"
_CUE_HEADER = re.compile(
    rf"(?<![^\r\n])(?:[ \t\ufeff]*+\d++[ \t]*+{_NEWLINE}++)?"
    r"[ \t]*+\d++:\d++:[\d,.:]++[ \t]*+--?>[ \t]*+\d[^\r\n]*+"
)
_BLOCK = re.compile(rf"\S[^\r\n]*+(?:{_NEWLINE}[ \t]*+\S[^\r\n]*+)*+")
_TAG = r"<(?P<closes>/?)(?P<name>[A-Za-z]\w*+)[^<>\r\n]*+>"
_OVERRIDE = r"\{(?:\\|[A-Za-z]:)[^{}\r\n]*+\}"
_CODES = r"(?:<[A-Za-z][^<>\r\n]*+>|\{\\[^{}\r\n]*+\})*+"
_BREAK = rf"(?<![ \t])[ \t]*+{_NEWLINE}[ \t]*+"
_MARKUP = re.compile(
    rf"(?P<speaker>{_BREAK}(?={_CODES}[-–—]))"
    rf"|(?P<wrap></(?P<style>[biu])>{_BREAK}<(?P=style)>(?![-–—])|{_BREAK})"
    rf"|{_TAG}|{_OVERRIDE}|\\[Nh]"
)
_DASH = re.compile(r"[-–—]++ *+")
_RESERVED_SYNTAX = re.compile(rf"{_TAG}|{_OVERRIDE}|(?<=\d) *--?>")
_SYNTAX_SUBSTITUTIONS = str.maketrans("<>{}", "‹›()")  # SubRip has no escapes
_BREAK_OPPORTUNITY = re.compile(r" +|(?<=[，、。！？])(?=\w)")


def read_srt(path: Path, languages: Sequence[str], encoding: str | None = None) -> Document:
    """Return the subtitles at `path` as a document in `languages[0]`. `encoding` overrides detection."""
    file = decode_text_file(path, read_bytes(path), languages[0], encoding)
    header_spans = [header.span() for header in _CUE_HEADER.finditer(file.text)]
    if not header_spans and file.text.strip():
        raise InputError(
            f"{path} has no line of times such as 00:00:01,000 --> 00:00:04,000. "
            "If it is plain text, name it .txt."
        )
    newline = re.search(_NEWLINE, file.text)
    slots = []
    for (_, start), (end, _) in pairwise([*header_spans, (len(file.text), 0)]):
        for block in _BLOCK.finditer(file.text, start, end):
            parts = list(_parse_cue(block[0]))
            line_counts = [1 + sum(map(_is_wrap, turn)) for turn in _split_turns(parts)]
            write = partial(_write_cue, line_counts, newline[0] if newline else "\n")
            slots.append(
                Slot(slice(*block.span()), Paragraph(parts, languages[0], "line", _LINE_BREAK), write)
            )
    return SplicedDocument(file, slots)


def _parse_cue(cue: str) -> Iterator[Part]:
    position, is_turn_start = 0, True
    for match in [*_MARKUP.finditer(cue), None]:
        text = cue[position : match.start() if match else len(cue)]
        if is_turn_start and (dash := _DASH.match(text)):
            yield Verbatim("", dash[0])
            text = text[dash.end() :]
        is_turn_start = is_turn_start and not text
        yield text
        if match is None:
            return
        position = match.end()
        if match["speaker"] or match[0] == "\\N" or (match["wrap"] and _is_new_turn(cue, match)):
            is_turn_start = True
            yield Verbatim("\n", match[0])
        elif match["wrap"]:
            # An empty `Verbatim` would be a code, so the break is dropped in a script without spaces.
            separator = get_line_separator(cue[match.start() - 1], cue[position : position + 1])
            yield Verbatim(separator, match[0]) if separator else ""
        elif match["name"]:
            yield Code(Role.CLOSE if match["closes"] else Role.OPEN, match[0], match["name"].lower())
        else:
            yield Verbatim("\u00a0" if match[0] == "\\h" else "", match[0])


def _is_new_turn(cue: str, wrap: re.Match[str]) -> bool:
    """Return whether the formatting of `cue` changes at `wrap` and a capital follows, as after a caption."""
    codes = re.compile(_CODES).match(cue, wrap.end())
    assert codes
    has_format_change = not wrap["style"] and (codes[0] or cue.endswith(">", 0, wrap.start()))
    return bool(has_format_change) and cue[codes.end() : codes.end() + 1].isupper()


def _is_wrap(part: Part) -> bool:
    return isinstance(part, Verbatim) and part.text == " " and part.native is not None


def _split_turns(parts: Sequence[Part]) -> list[list[Part]]:
    """Return `parts` split by speaker. Each turn includes the line break that follows it."""
    turns: list[list[Part]] = [[]]
    for part in parts:
        turns[-1].append(part)
        if isinstance(part, Verbatim) and part.text == "\n":
            turns.append([])
    return turns


def _write_cue(line_counts: list[int], newline: str, parts: list[Part], copy: CopySpan) -> str:
    chunks = []
    for source_line_count, turn in zip(line_counts, _split_turns(parts), strict=True):
        length = sum(len(part) for part in turn if isinstance(part, str))
        line_count = (
            max(source_line_count, 2) if len(line_counts) == 1 and length > LINE_WIDTH else source_line_count
        )
        wrapped_parts = (
            turn
            if any(part is _LINE_BREAK for part in turn)
            else _wrap_turn(turn, length, line_count, newline)
        )
        chunks.append("".join(serialize_part(part, copy, _escape_text) for part in wrapped_parts))
    # An empty line would end the cue.
    return newline.join(line for line in re.split(_NEWLINE, "".join(chunks)) if line.strip())


def _wrap_turn(turn: list[Part], length: int, line_count: int, newline: str) -> Iterator[Part]:
    """Yield `turn`, whose text has `length` characters, broken into `line_count` lines of similar length."""
    offset, line_number = 0, 1
    for part in turn:
        if not isinstance(part, str):
            yield part
            continue
        text, position = _escape_text(part), 0
        gaps = [gap.span() for gap in _BREAK_OPPORTUNITY.finditer(text)]
        for (start, end), (next_start, _) in pairwise([*gaps, (len(text), 0)]):
            ideal_offset = length * line_number / line_count - offset
            is_nearest = (
                abs(start - ideal_offset) <= abs(next_start - ideal_offset) or offset + next_start == length
            )
            # A dash at the start of a line would be parsed as a new speaker.
            if line_number < line_count and is_nearest and not _DASH.match(text, end):
                yield from (text[position:start], Verbatim(" ", newline))
                position, line_number = end, line_number + 1
        yield text[position:]
        offset += len(text)


def _escape_text(text: str) -> str:
    return _RESERVED_SYNTAX.sub(lambda match: match[0].translate(_SYNTAX_SUBSTITUTIONS), text)
