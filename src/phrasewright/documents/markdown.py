"""The Markdown format: CommonMark with GitHub's tables. markdown-it's tokens are mapped to file offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from markdown_it.token import Token

from phrasewright.documents.document import Document
from phrasewright.documents.html import iter_html_replacements
from phrasewright.documents.html_tags import LINE_BREAK
from phrasewright.documents.markdown_anchors import HeadingAnchors, create_github_slug, get_heading_text
from phrasewright.documents.markdown_inline import get_parser, parse_inline, write_inline
from phrasewright.documents.paragraph import Paragraph, Part, Verbatim
from phrasewright.documents.spliced import CopySpan, Edit, Slot, SplicedDocument, decode_text_file, read_bytes
from phrasewright.formats.inline import Code, Role

_NEWLINE = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(
    # After a blank line it must be YAML: otherwise the first line is a thematic break.
    r"""\A(?:---[ \t]*\n(?=\S|(?:\s*+#[^\n]*+)*+\s*+(?:["']?[\w.\-]++["']?[ \t]*+:\s|---))"""
    r"(?:[^\n]*+\n)*?(?:---|\.\.\.)"
    r"""|\+\+\+[ \t]*\n(?:[^\n]*+\n)*?\+\+\+|\{\s*+"(?:[^\n]*+\n)*?\})[ \t]*$""",
    re.MULTILINE,
)


class _BlockContent(NamedTuple):
    """A block's text without its list and quote markers, and the file offset of each line."""

    text: str
    starts: list[int]
    shifts: list[int]  # per line, the file offset minus the offset in `text`
    is_cell: bool = False

    def to_file_span(self, span: slice) -> slice:
        """Return the span of the file that corresponds to `span` of `text`."""
        start, stop = (
            offset + self.shifts[bisect_right(self.starts, offset) - 1] for offset in (span.start, span.stop)
        )
        return slice(start, stop)


def read_markdown(path: Path, languages: Sequence[str], encoding: str | None = None) -> Document:
    """Return the Markdown file at `path` as a document for `languages`. `encoding` overrides detection."""
    file = decode_text_file(path, read_bytes(path), languages[0], encoding)
    return SplicedDocument(file, _iter_replacements(file.text.replace("\0", "\ufffd"), languages))


def _iter_replacements(text: str, languages: Sequence[str]) -> Iterator[Slot | Edit]:
    line_starts = [0, *(match.end() for match in _NEWLINE.finditer(text)), len(text)]
    body = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), _NEWLINE.sub("\n", text), 1)
    env: dict[str, Any] = {}
    anchors = HeadingAnchors(text)
    position = 0
    tokens: list[Token] = []
    get_parser().block.parse(body, get_parser(), env, tokens)
    for index, token in enumerate(tokens):
        if token.map is None:
            continue
        line_offsets = line_starts[token.map[0] : token.map[1] + 1]
        if token.type == "html_block":
            start = text.index("<", line_offsets[0])
            if ">" not in text[line_offsets[0] : start]:  # block quote markers would be parsed as text
                yield from iter_html_replacements(text, slice(start, line_offsets[-1]), languages)
        elif token.type == "inline" and token.content.strip():
            parent = tokens[index - 1].tag if tokens[index - 1].nesting > 0 else ""
            if parent in ("td", "th"):
                cell = token.content.replace("|", "\\|")
                start = text.index(cell, max(position, line_offsets[0]), line_offsets[1])
                content, position = _BlockContent(cell, [0], [start], is_cell=True), start + len(cell)
            else:
                content = _locate_content(token.content, text, line_offsets)
            parts = parse_inline(content.text, env)
            slot = _create_slot(content, parts, env, languages[0])
            yield _keep_anchors(slot, content, parts, anchors, parent) if parent.startswith("h") else slot
            yield from _find_nested_slots(content, parts, text, languages)


def _locate_content(content: str, text: str, line_offsets: list[int]) -> _BlockContent:
    starts, shifts, position = [], [], 0
    rows = content.split("\n")
    # markdown-it trims a paragraph, which can remove whole lines of Unicode whitespace.
    while (
        len(line_offsets) > len(rows) + 1 and rows[0].strip() not in text[line_offsets[0] : line_offsets[1]]
    ):
        line_offsets = line_offsets[1:]
    for row, (start, end) in zip(rows, pairwise(line_offsets), strict=False):
        stripped_row = row.lstrip(" \t")
        starts.append(position)
        shifts.append(text.rindex(stripped_row, start, end) - (position + len(row) - len(stripped_row)))
        position += len(row) + 1
    return _BlockContent(content, starts, shifts)


def _create_slot(content: _BlockContent, parts: list[Part], env: dict[str, Any], language: str) -> Slot:
    def write_parts(parts: list[Part], copy: CopySpan) -> str:
        return write_inline(
            parts, content.text, env, lambda span: copy(content.to_file_span(span)), content.is_cell
        )

    paragraph = Paragraph(parts, language, line_break=LINE_BREAK)
    return Slot(content.to_file_span(slice(0, len(content.text))), paragraph, write_parts)


def _keep_anchors(
    slot: Slot, content: _BlockContent, parts: list[Part], anchors: HeadingAnchors, tag: str
) -> Slot:
    """Return a heading's `slot` with a writer that prepends the source's anchors if its slug changes."""
    source = get_heading_text(parts, content.text)
    markup = "".join(
        f'<a id="{anchor}"></a>' for anchor in anchors.add_heading(content.text, source, tag == "h1")
    )

    def write_parts(parts: list[Part], copy: CopySpan) -> str:
        is_same_slug = create_github_slug(get_heading_text(parts, content.text)) == create_github_slug(source)
        return ("" if is_same_slug else markup) + slot.write(parts, copy)

    return slot._replace(write=write_parts)


def _find_nested_slots(
    content: _BlockContent, parts: list[Part], text: str, languages: Sequence[str]
) -> Iterator[Slot | Edit]:
    """Yield the slots of the HTML attributes and image descriptions among `parts`."""
    for part in parts:
        if isinstance(part, str) or not isinstance(part.native, slice):
            continue
        raw_text, span = content.text[part.native], content.to_file_span(part.native)
        if (
            raw_text.startswith("<")
            and "=" in raw_text
            and raw_text.count("<") == 1
            and text[span] == raw_text
        ):
            yield from iter_html_replacements(text, span, languages)
        elif (
            isinstance(part, Code) and part.role is Role.STANDALONE and raw_text.startswith(f"![{part.key}]")
        ):
            yield from _iter_description_slots(str(part.key), raw_text, span, text, languages[0])


def _iter_description_slots(label: str, image: str, span: slice, text: str, language: str) -> Iterator[Slot]:
    """Yield the slot for an image's `label`, if it is plain text and not also the image's reference."""
    label_span = slice(span.start + 2, span.start + 2 + len(label))
    if (
        text[label_span] == label
        and image[2 + len(label) :] not in ("]", "][]")
        and not re.search(r"[\\\[`<&]", label)
    ):
        yield Slot(label_span, Paragraph([label], language, key=image[2 + len(label) :]), _write_description)


def _write_description(parts: list[Part], copy: CopySpan) -> str:
    return "".join(
        part.text
        if isinstance(part, Verbatim)
        else re.sub(r"[\\\[\]`<*|]|&(?=#?\w+;)", r"\\\g<0>", str(part))
        for part in parts
    )
