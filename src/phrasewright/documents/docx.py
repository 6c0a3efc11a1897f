"""The Word format. Only changed paragraphs are rebuilt, and only their package parts are rewritten."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy, deepcopy
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from lxml import etree

from phrasewright.documents.document import Document, Filled
from phrasewright.documents.docx_drawing import WriteParts, find_graphic_texts
from phrasewright.documents.docx_foreign import find_foreign_runs
from phrasewright.documents.docx_language import (
    copy_script_properties,
    mark_paragraph,
    mark_table,
    qualify_name,
)
from phrasewright.documents.docx_paragraph import LINE_BREAK, ParagraphReader, ParagraphWriter
from phrasewright.documents.paragraph import Paragraph, Part, list_units, rewrite_paragraphs
from phrasewright.documents.scripts import get_translatable_languages, is_complex_script
from phrasewright.errors import InputError
from phrasewright.formats.archives import open_zip, read_archive_bytes
from phrasewright.formats.xml import Element, Tree, parse_xml

_CONTENT_TYPES_PART = "[Content_Types].xml"
_STORY_TYPES = ("main", "footnotes", "endnotes", "header", "footer")  # in the order of their units
_GRAPHIC_TYPES = ("diagramData", "diagramDrawing", "chart", "chartex", "chartshapes")
_PART_TYPES = (*_STORY_TYPES, *_GRAPHIC_TYPES, "styles")
_CONTENT_TYPE = re.compile(
    rf"(?:wordprocessingml|ms-word|drawingml|ms-office)\.(?:[\w.]+\.)?({'|'.join(_PART_TYPES)})\+xml$"
)


class _ParagraphLocation(NamedTuple):
    """A paragraph with the name of its package part and the function that writes it."""

    part: str
    paragraph: Paragraph
    write: WriteParts
    element: Element | None = None  # if it is a Word paragraph


def read_docx(path: Path, languages: Sequence[str], encoding: str | None = None) -> Document:
    """Return the Word file at `path` as a document. `encoding` is unused: the XML parts declare theirs."""
    return _WordDocument(read_archive_bytes(path), str(path), languages)


class _WordDocument:
    def __init__(self, data: bytes, name: str, languages: Sequence[str]) -> None:
        self._data, self._name, self._languages = data, name, languages[:2]
        with open_zip(data, name) as archive:
            part_types = _find_parts(archive, name)
            self._trees = {part: parse_xml(archive.read(part), f"{name} ({part})") for part in part_types}
        self._styles_part = next(
            (part for part, part_type in part_types.items() if part_type == "styles"), ""
        )
        stories = {
            part: self._trees[part] for part, part_type in part_types.items() if part_type in _STORY_TYPES
        }
        foreign_runs = self._find_foreign_runs(stories, get_translatable_languages(languages))
        self._locations = [
            location
            for part, tree in stories.items()
            for location in _iter_locations(part, tree, self._languages, foreign_runs)
        ]
        self._locations += [
            _ParagraphLocation(part, *text)
            for part, tree in self._trees.items()
            for text in find_graphic_texts(tree.getroot(), languages)
        ]
        self.paragraphs = [location.paragraph for location in self._locations]
        self.units = list_units(self.paragraphs)

    def _find_foreign_runs(self, stories: Mapping[str, Tree], source_languages: set[str]) -> set[Element]:
        styles = self._trees[self._styles_part].getroot() if self._styles_part else None
        paragraphs = (paragraph for tree in stories.values() for paragraph in _iter_paragraphs(tree))
        return find_foreign_runs(paragraphs, styles, source_languages)

    def render(self, translations: Sequence[Filled | None]) -> bytes:
        """Return the package with one of `translations` for each unit."""
        changes: defaultdict[str, list[tuple[_ParagraphLocation, list[Part]]]] = defaultdict(list)
        paragraph_parts = rewrite_paragraphs(self.paragraphs, translations)
        for location, parts in zip(self._locations, paragraph_parts, strict=True):
            if parts is not None:
                changes[location.part].append((location, parts))
        if not changes:
            return self._data
        contents = {part: self._rewrite_part(part, changes[part]) for part in changes}
        if self._styles_part and len(set(map(is_complex_script, self._languages))) > 1:
            contents[self._styles_part] = self._rewrite_styles()
        buffer = io.BytesIO()
        with open_zip(self._data, self._name) as source, ZipFile(buffer, "w") as result:
            for member in source.infolist():
                result.writestr(copy(member), contents.get(member.filename) or source.read(member))
        return buffer.getvalue()

    def _rewrite_part(self, part: str, changes: list[tuple[_ParagraphLocation, list[Part]]]) -> bytes:
        tree = deepcopy(self._trees[part])
        copies = dict(zip(self._trees[part].iter(), tree.iter(), strict=True))
        tables: set[Element] = set()
        # In reverse order, so that a text box is translated before its enclosing paragraph is rebuilt.
        for location, parts in reversed(changes):
            location.write(copies, parts)
            tables.update(() if location.element is None else location.element.iterancestors("{*}tbl"))
        for table in tables:
            mark_table(copies[table], *self._languages)
        return _serialize_tree(tree)

    def _rewrite_styles(self) -> bytes:
        tree = deepcopy(self._trees[self._styles_part])
        for owner in list(tree.iter("{*}rPrDefault", "{*}style", "{*}tblStylePr")):
            copy_script_properties(owner, *self._languages)
        return _serialize_tree(tree)


def _serialize_tree(tree: Tree) -> bytes:
    return etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)


def _find_parts(archive: ZipFile, name: str) -> dict[str, str]:
    """Return the type of each part with text or styles, by member name, in the order of `_PART_TYPES`."""
    members = {member.lower(): member for member in archive.namelist()}
    part_types = {"word/document.xml": "main"} if "word/document.xml" in members else {}
    if _CONTENT_TYPES_PART.lower() in members:
        content_types = parse_xml(
            archive.read(members[_CONTENT_TYPES_PART.lower()]), f"{name} ({_CONTENT_TYPES_PART})"
        )
        for override in content_types.iter("{*}Override"):
            part = override.get("PartName", "").lstrip("/").lower()
            if part in members and (part_type := _CONTENT_TYPE.search(override.get("ContentType", ""))):
                part_types[part] = part_type[1]
    if "main" not in part_types.values():
        raise InputError(f"{name} is a zip archive, but not a Word document. Save it from Word as .docx.")
    sorted_parts = sorted(
        part_types,
        key=lambda part: (_PART_TYPES.index(part_types[part]), part.startswith("word/glossary/"), part),
    )
    return {members[part]: part_types[part] for part in sorted_parts}


def _iter_paragraphs(tree: Tree) -> Iterator[Element]:
    """Yield the Word paragraphs of `tree` that are not inside a tracked deletion."""
    for element in tree.iter(qualify_name(tree.getroot(), "p")):
        if next(element.iterancestors("{*}del", "{*}moveFrom"), None) is None:
            yield element


def _iter_locations(
    part: str, tree: Tree, languages: Sequence[str], foreign_runs: set[Element]
) -> Iterator[_ParagraphLocation]:
    readers: defaultdict[Element | None, ParagraphReader] = defaultdict(lambda: ParagraphReader(foreign_runs))
    for element in _iter_paragraphs(tree):
        story = next(element.iterancestors("{*}txbxContent", "{*}footnote", "{*}endnote"), None)
        parts, plain_run = readers[story].read_paragraph(element)
        paragraph = Paragraph(parts, languages[0], line_break=LINE_BREAK)
        yield _ParagraphLocation(
            part, paragraph, partial(_write_paragraph, element, plain_run, languages), element
        )


def _write_paragraph(
    element: Element,
    plain_run: Element | None,
    languages: Sequence[str],
    copies: Mapping[Element, Element],
    parts: Sequence[Part],
) -> None:
    ParagraphWriter(copies, languages).write_paragraph(element, plain_run, parts)
    mark_paragraph(copies[element], *languages)
