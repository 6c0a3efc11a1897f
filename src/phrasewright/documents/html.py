"""The HTML format, for pages and fragments. Text and user-visible attributes are translated."""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from pathlib import Path

from w3lib.encoding import html_body_declared_encoding, read_bom

from phrasewright.documents.document import Document
from phrasewright.documents.html_elements import OpenElements
from phrasewright.documents.html_tags import BLOCKS, LINE_BREAK, Attribute, Tag, scan_tags
from phrasewright.documents.paragraph import Paragraph, Part, Verbatim
from phrasewright.documents.scripts import is_right_to_left
from phrasewright.documents.spliced import (
    CopySpan,
    Edit,
    Slot,
    SplicedDocument,
    TextFile,
    create_escaping_writer,
    decode_text_file,
    read_bytes,
    serialize_part,
)
from phrasewright.formats.inline import Code, Role

_VISIBLE_ATTRIBUTES = (
    *("alt", "title", "placeholder", "aria-label", "aria-description", "aria-placeholder"),
    *("aria-roledescription", "aria-valuetext", "aria-braillelabel", "aria-brailleroledescription"),
    *("aria-colindextext", "aria-rowindextext"),
)
_ELEMENT_ATTRIBUTES = {
    "optgroup": "label",
    "option": "label",
    "track": "label",
    "table": "summary",
    "th": "abbr",
}
_VISIBLE_META_NAME = re.compile(r"(?:og:|twitter:)?description|(?:og|twitter):(?:title|image:alt)|keywords")
_ENTITY_OR_WHITESPACE = re.compile(r"&#?\w+;?|[\t\n\f\r ]{2,}|[\t\n\f\r]")
_CHARSET = re.compile(r"""(?:charset|encoding)\s*=\s*["']?([\w:.\-]+)""", re.IGNORECASE)
_HEAD_BYTES = 16 * 1024  # searched for an encoding declaration


def read_html(path: Path, languages: Sequence[str], encoding: str | None = None) -> Document:
    """Return the HTML file at `path` as a document for `languages`. `encoding` overrides detection."""
    data = read_bytes(path)
    file = decode_text_file(path, data, languages[0], encoding, html_body_declared_encoding(data))
    replacements = iter_html_replacements(file.text, slice(0, len(file.text)), languages)
    return SplicedDocument(file, [*replacements, *_list_encoding_edits(file)])


def iter_html_replacements(text: str, span: slice, languages: Sequence[str]) -> Iterator[Slot | Edit]:
    """Yield the slots and edits that translate the HTML in `text[span]` between `languages`."""
    elements = OpenElements(text, languages)
    parts: list[Part] = []
    start = position = span.start
    block = Tag(span, "")  # the block-level tag before `parts`
    for tag in [*scan_tags(text, span.start, span.stop), Tag(slice(span.stop, span.stop), "html", True)]:
        text_span, position = slice(position, tag.span.start), tag.span.stop
        if elements.is_translated:
            parts += _parse_text(text[text_span])
        elif text[text_span]:
            _add_opaque_code(parts, text_span)
        element = elements.process_tag(tag)
        if element.has_translated_attributes and tag.name and not tag.is_closing:
            yield from _iter_attribute_slots(tag, languages[0])
            yield from _iter_language_edits(tag, languages)
        if tag.name in BLOCKS and tag.name != "br":
            # An empty element has a slot too, so that an empty translation pairs with its source.
            if any(map(_is_text, parts)) or (
                tag.is_closing and not block.is_closing and tag.name == block.name
            ):
                yield from _create_block_slot(block, text, slice(start, tag.span.start), parts, languages[0])
            parts, start, block = [], position, tag
        elif element.has_translated_content:
            parts.append(tag.to_part())
        else:
            _add_opaque_code(parts, tag.span)


def _create_block_slot(
    block: Tag, text: str, span: slice, parts: list[Part], language: str
) -> Iterator[Slot | Edit]:
    """Yield the slot for the text after `block`, and the edit that keeps an option's submitted value."""
    is_text_only = block.name in ("option", "title") and not block.is_closing
    paragraph = Paragraph(parts, language, line_break=None if is_text_only else LINE_BREAK)
    if is_text_only and block.name == "option" and "value" not in block.attributes and paragraph.sources:
        if re.search(r"<[?%]|\{[{%]", text[span]):  # A template computes the value, so it cannot be copied.
            return
        content = "".join(
            serialize_part(part, text.__getitem__) for part in parts if _is_character_data(part)
        )
        value = re.sub(r"[\t\n\f\r ]+", " ", content).strip(" ").replace('"', "&quot;")
        yield Edit(slice(block.span.stop - 1, block.span.stop), f' value="{value}">')
    yield Slot(span, paragraph, create_escaping_writer(_escape_text))


def _is_character_data(part: Part) -> bool:
    """Return whether `part` is text or an entity, not a tag or a comment."""
    return isinstance(part, str) or isinstance(part.native, str)


def _is_text(part: Part) -> bool:
    return not isinstance(part, Code) and bool((part if isinstance(part, str) else part.text).strip())


def _add_opaque_code(parts: list[Part], span: slice) -> None:
    """Append `span` to `parts` as a code, or extend the last code: an untranslated element is one code."""
    last_part = parts[-1] if parts else None
    if isinstance(last_part, Code) and last_part.role is Role.STANDALONE and last_part.key is None:
        parts[-1] = Code(Role.STANDALONE, slice(last_part.native.start, span.stop))
    else:
        parts.append(Code(Role.STANDALONE, span))


def _parse_text(raw_text: str) -> Iterator[Part]:
    position = 0
    for match in _ENTITY_OR_WHITESPACE.finditer(raw_text):
        text = unescape(match[0]) if match[0][0] == "&" else " "
        if text != match[0] or text.endswith(";"):
            yield raw_text[position : match.start()]
            # An entity that HTML does not define may be defined by the page.
            yield Code(Role.STANDALONE, match[0], "&") if text == match[0] else Verbatim(text, match[0])
            position = match.end()
    yield raw_text[position:]


def _escape_text(text: str) -> str:
    text = escape(text, quote=False).replace("\u00a0", "&#160;")
    return text.replace("{%", "{&#37;").replace("{#", "{&#35;")


def _iter_attribute_slots(tag: Tag, language: str) -> Iterator[Slot]:
    keys = list(_VISIBLE_ATTRIBUTES) if tag.name not in ("link", "style") else []
    if tag.name == "meta" and _VISIBLE_META_NAME.fullmatch(
        tag.get_attribute("name") or tag.get_attribute("property")
    ):
        keys.append("content")
    if tag.name == "input" and tag.get_attribute("type") in ("button", "reset", "submit"):
        # A named button sends its value to the server.
        keys += [] if "name" in tag.attributes else ["value"]
    if tag.name in _ELEMENT_ATTRIBUTES:
        keys.append(_ELEMENT_ATTRIBUTES[tag.name])
    for key in keys:
        attribute = tag.attributes.get(key)
        if attribute and attribute.text and not re.search(r"<[?%]|\{%", attribute.text):
            yield _create_attribute_slot(
                attribute,
                language,
                tag.get_attribute("href") + tag.get_attribute("src") + tag.get_attribute("id"),
            )


def _create_attribute_slot(attribute: Attribute, language: str, key: str) -> Slot:
    quote = attribute.quote or '"'

    def write_value(parts: list[Part], copy: CopySpan) -> str:
        value = "".join(serialize_part(part, copy, _escape_text) for part in parts).replace(
            quote, escape(quote)
        )
        return value if attribute.quote else f'"{value}"'

    return Slot(attribute.span, Paragraph(list(_parse_text(attribute.text)), language, key=key), write_value)


def _iter_language_edits(tag: Tag, languages: Sequence[str]) -> Iterator[Edit]:
    source, target = languages[:2]
    for key in ("lang", "xml:lang"):
        if tag.get_attribute(key):
            yield Edit(tag.attributes[key].span, target)
    if tag.name not in ("html", "body"):
        return
    direction = "rtl" if is_right_to_left(target) else "ltr"
    if tag.get_attribute("dir") in ("ltr", "rtl") and is_right_to_left(source) != is_right_to_left(target):
        yield Edit(tag.attributes["dir"].span, direction)
    elif tag.name == "html" and direction == "rtl" and "dir" not in tag.attributes:
        yield Edit(slice(tag.span.stop - 1, tag.span.stop), ' dir="rtl">')


def _iter_charset_spans(text: str) -> Iterator[slice]:
    """Yield the span of each encoding name that `text` declares."""
    for tag in scan_tags(text, 0, min(len(text), _HEAD_BYTES)):
        has_charset = "charset" in tag.attributes or tag.get_attribute("http-equiv") == "content-type"
        if (tag.name == "meta" and has_charset) or text.startswith("<?xml", tag.span.start):
            yield from (
                slice(*match.span(1)) for match in _CHARSET.finditer(text, tag.span.start, tag.span.stop)
            )


def _list_encoding_edits(file: TextFile) -> list[Edit]:
    """Return the edits that declare UTF-8, the output encoding unless `file` has another byte-order mark."""
    encoding, bom = read_bom(file.data)
    if encoding not in (None, "utf-8"):
        return []
    if declarations := list(_iter_charset_spans(file.text)):
        return [Edit(span, "utf-8") for span in declarations if file.text[span].lower() != "utf-8"]
    tags = {tag.name: tag for tag in scan_tags(file.text, 0, _HEAD_BYTES) if not tag.is_closing}
    if bom or file.text.startswith("<?xml") or "head" not in tags:
        return []
    end = tags["head"].span.stop
    return [Edit(slice(end - 1, end), '><meta charset="utf-8"/>')]
