"""Conversion of a Word paragraph to parts, and of translated parts to runs (ECMA-376, part 1, section 17).

Each run's text is wrapped in a pair for its formatting, unless that is the simplest formatting of the
enclosing paragraph, link or insertion. Formatting is never inherited: a pair represents all of it.
"""

import re
from collections import Counter
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from phrasewright.documents.docx_language import mark_run, qualify_name
from phrasewright.documents.paragraph import FORMATTING, Part, Verbatim
from phrasewright.formats.inline import Code, Role
from phrasewright.formats.xml import XML_SPACE, Element, get_local_name, replace_illegal_characters

_MAX_CONTAINER_DEPTH = 20
_CONTAINERS = {"bdo", "customXml", "dir", "fldSimple", "hyperlink", "ins", "moveTo", "sdt", "smartTag"}
_PROPERTIES = {"customXmlPr", "pPr", "rPr", "sdtEndPr", "sdtPr", "smartTagPr"}
_STALE_ELEMENTS = {"lastRenderedPageBreak", "proofErr", "softHyphen"}  # valid only for the source text
_PROOFING = {"lang", "noProof"}
_CHARACTERS = {"br": "\n", "cr": "\n", "noBreakHyphen": "-", "ptab": "\t", "tab": "\t"}
_WORD_LIKE_ELEMENTS = {"drawing", "fldSimple", "oMath", "object", "pgNum", "pict", "ruby", "sdt", "sym"}
_COMPUTED_CONTROLS = {"checkbox", "citation", "comboBox", "dataBinding", "date", "dropDownList"}
_TRANSLATABLE_FIELD = re.compile(r"\s*(?:HYPERLINK|TOC|FORMTEXT)\b", re.IGNORECASE)  # not computed

LINE_BREAK = Verbatim("\n", "br")


class _OpaqueElement(NamedTuple):
    """An element that is copied unchanged."""

    element: Element
    run: Element | None  # its parent, or None if it is between runs


class _Wrapper(NamedTuple):
    """The native value of a code pair: a container element, or the formatting of a run."""

    container: Element | None
    run: Element | None  # supplies the formatting of the enclosed text


class _ForeignText(NamedTuple):
    """Text in another language, which is copied with the properties of its runs."""

    fragments: list[tuple[str, Element]]  # each text with its run


class _Item(NamedTuple):
    """Parts with the run that supplies their formatting, if they are text."""

    parts: list[Part]
    run: Element | None = None


@dataclass(eq=False)
class _Field:
    """The state of an open complex field."""

    instruction: str = ""
    has_translatable_result: bool = False
    opening: Code | None = None


class ParagraphReader:
    """A reader for the paragraphs of one story. They must be read in order, as a field can span several."""

    def __init__(self, foreign_runs: Container[Element | None]) -> None:
        self._foreign_runs = foreign_runs
        self._fields: list[_Field] = []
        self._field_elements: list[_OpaqueElement] = []  # of the field code being read

    def read_paragraph(self, paragraph: Element) -> tuple[list[Part], Element | None]:
        """Return the parts of `paragraph`, and the run that formats the text outside any pair."""
        return self._read_content(paragraph, 0)

    def _read_content(self, parent: Element, depth: int) -> tuple[list[Part], Element | None]:
        items: list[_Item] = []
        for child in _get_content_element(parent):
            name = get_local_name(child)
            if name == "r" and child.tag == qualify_name(parent, "r"):
                for element in child:
                    if get_local_name(element) not in _PROPERTIES | _STALE_ELEMENTS:
                        items += self._read_run_child(_OpaqueElement(element, child), parent)
            elif name in _PROPERTIES | _STALE_ELEMENTS:
                continue
            elif (
                not self._is_in_field_code()
                and depth < _MAX_CONTAINER_DEPTH
                and _has_translatable_text(child)
            ):
                parts, run = self._read_content(child, depth + 1)
                wrapper = _Wrapper(child, run)
                items.append(
                    _Item([Code(Role.OPEN, wrapper, child), *parts, Code(Role.CLOSE, wrapper, child)])
                )
            else:
                items += self._read_non_run_element(_OpaqueElement(child, None))
        if self._field_elements:
            items.append(_Item([Verbatim("\n", self._take_field_elements())]))
        return _add_formatting_codes(list(self._protect_foreign_text(items)))

    def _protect_foreign_text(self, items: list[_Item]) -> Iterator[_Item]:
        """Yield `items` with one code for each sequence of foreign runs. Its outer spaces remain text."""
        for is_foreign, group in groupby(items, lambda item: item.run in self._foreign_runs):
            members = list(group)
            characters = [
                (character, item.run)
                for item in members
                if is_foreign and item.run is not None
                for character in str(item.parts[0])
            ]
            text = "".join(character for character, _ in characters)
            start, end = len(text) - len(text.lstrip()), len(text.rstrip())
            if start >= end:
                yield from members
                continue
            fragments = [
                ("".join(character for character, _ in fragment), run)
                for run, fragment in groupby(characters[start:end], lambda pair: pair[1])
            ]
            yield _Item([text[:start], Code(Role.STANDALONE, _ForeignText(fragments)), text[end:]])

    def _is_in_field_code(self) -> bool:
        return bool(self._fields) and not self._fields[-1].has_translatable_result

    def _take_field_elements(self) -> list[_OpaqueElement]:
        opaque_elements, self._field_elements = self._field_elements, []
        return opaque_elements

    def _read_non_run_element(self, opaque: _OpaqueElement) -> Iterator[_Item]:
        """Yield the item for `opaque`. A field can begin or end inside it, as in a tracked change."""
        was_in_code = self._is_in_field_code()
        for field_character in opaque.element.iter("{*}fldChar"):
            field_character_type = field_character.get(qualify_name(field_character, "fldCharType"))
            if field_character_type == "begin":
                self._fields.append(_Field())
            elif field_character_type == "end":
                del self._fields[-1:]
        if not (was_in_code or self._is_in_field_code()):
            yield _Item([_create_opaque_part(opaque)])
            return
        self._field_elements.append(opaque)
        if not self._is_in_field_code():
            yield _Item([Verbatim("", self._take_field_elements())])

    def _read_run_child(self, opaque: _OpaqueElement, parent: Element) -> Iterator[_Item]:
        name = get_local_name(opaque.element)
        if name == "fldChar":
            self._field_elements.append(opaque)
            if part := self._read_field_character(
                opaque.element.get(qualify_name(parent, "fldCharType")), parent
            ):
                yield _Item([part])
        elif self._is_in_field_code():
            self._field_elements.append(opaque)
            self._fields[-1].instruction += (opaque.element.text or "") if name == "instrText" else ""
        elif name == "t" and not _is_hidden(opaque.run):
            yield _Item([re.sub("[\r\n]", " ", opaque.element.text or "")], opaque.run)
        else:
            yield _Item([_create_opaque_part(opaque)])

    def _read_field_character(self, field_character_type: str | None, parent: Element) -> Part | None:
        """Update the open fields for a `fldChar`, and return its part if it has one.

        A computed field is one standalone code. A link is a pair around its text.
        """
        if field_character_type == "begin":
            self._fields.append(_Field())
            return None
        if not self._fields:
            return Verbatim("\n", self._take_field_elements())
        field = self._fields[-1]
        if field_character_type == "separate":
            is_outermost = len(self._fields) == 1 or self._fields[-2].has_translatable_result
            if is_outermost and _TRANSLATABLE_FIELD.match(field.instruction):
                field.has_translatable_result = True
                field.opening = Code(Role.OPEN, self._take_field_elements(), (field, parent))
            return field.opening
        self._fields.pop()
        if self._is_in_field_code():
            return None
        opaque_elements = self._take_field_elements()
        if field.opening:
            return Code(Role.CLOSE, opaque_elements, (field, parent))
        if (
            get_local_name(opaque_elements[0].element) != "fldChar" or len(opaque_elements) == 1
        ):  # it began in another paragraph
            return Verbatim("\n", opaque_elements)
        is_visible = any(get_local_name(opaque.element) == "t" for opaque in opaque_elements)
        return Code(Role.STANDALONE, opaque_elements) if is_visible else Verbatim("", opaque_elements)


def _get_content_element(container: Element) -> Element:
    content = container.find("{*}sdtContent") if get_local_name(container) == "sdt" else None
    return container if content is None else content


def _has_translatable_text(container: Element) -> bool:
    if get_local_name(container) not in _CONTAINERS:
        return False
    if get_local_name(container) == "fldSimple":
        return (
            bool(_TRANSLATABLE_FIELD.match(container.get(qualify_name(container, "instr"), "")))
            and len(container) > 0
        )
    is_computed = any(
        get_local_name(element) in _COMPUTED_CONTROLS for element in container.iterfind("{*}sdtPr/*")
    )
    return not is_computed and any(text.text for text in container.iter("{*}t"))


def _is_hidden(run: Element | None) -> bool:
    vanish = None if run is None else run.find("{*}rPr/{*}vanish")
    return vanish is not None and vanish.get(qualify_name(vanish, "val")) not in ("0", "false", "off")


def _create_opaque_part(opaque: _OpaqueElement) -> Part:
    name = get_local_name(opaque.element)
    if name in _CHARACTERS:
        return Verbatim(_CHARACTERS[name], [opaque])
    is_word = name in _WORD_LIKE_ELEMENTS and opaque.element.find("{*}anchor") is None
    return Code(Role.STANDALONE, [opaque]) if is_word else Verbatim("", [opaque])


def _get_formatting(run: Element) -> frozenset[Hashable]:
    """Return the visible properties of `run`, without its language, proofing marks and editing session."""
    properties = set()
    for element in run.iterfind("{*}rPr/*"):
        name = get_local_name(element)
        values = frozenset(item for item in element.items() if not str(item[0]).endswith("}hint"))
        if name not in _PROOFING and (values or name != "rFonts"):
            properties.add((name, values, etree.tostring(element) if len(element) else b""))
    return frozenset(properties)


def _add_formatting_codes(items: list[_Item]) -> tuple[list[Part], Element | None]:
    """Return the parts of `items` with pairs for their formatting, and the run with the simplest format."""
    formats = [None if item.run is None else _get_formatting(item.run) for item in items]
    letter_counts: Counter[frozenset[Hashable]] = Counter()
    for item, run_format in zip(items, formats, strict=True):
        if run_format is not None:
            letter_counts[run_format] += sum(map(str.isalpha, str(item.parts[0])))
    plain_format = min(
        letter_counts,
        key=lambda run_format: (not letter_counts[run_format], len(run_format), -letter_counts[run_format]),
        default=None,
    )
    plain_run = None if plain_format is None else items[formats.index(plain_format)].run
    _extend_formatting(items, formats)
    parts: list[Part] = []
    for run_format, pairs in groupby(zip(formats, items, strict=True), lambda pair: pair[0]):
        group = [item for _, item in pairs]
        inner_parts = [part for item in group for part in item.parts]
        if run_format is None or run_format == plain_format:
            parts += inner_parts
        else:
            wrapper = _Wrapper(None, group[0].run)
            key = "sup" if _has_baseline_offset(group[0].run) else FORMATTING
            parts += [Code(Role.OPEN, wrapper, key), *inner_parts, Code(Role.CLOSE, wrapper, key)]
    return parts, plain_run


def _has_baseline_offset(run: Element | None) -> bool:
    """Return whether `run` is a superscript or a subscript."""
    alignment = None if run is None else run.find("{*}rPr/{*}vertAlign")
    return alignment is not None and alignment.get(qualify_name(alignment, "val")) != "baseline"


def _extend_formatting(items: list[_Item], formats: list[frozenset[Hashable] | None]) -> None:
    """Extend `formats` over invisible `items`, such as bookmarks, that have equal formats on both sides."""
    last_run_index = None
    for index, item in enumerate(items):
        if item.run is not None:
            if last_run_index is not None and formats[last_run_index] == formats[index]:
                formats[last_run_index:index] = [formats[index]] * (index - last_run_index)
            last_run_index = index
        elif not isinstance(item.parts[0], Verbatim):
            last_run_index = None


class ParagraphWriter:
    """A writer of paragraphs into a copy of their tree. `copies` maps each original element to its copy."""

    def __init__(self, copies: Mapping[Element, Element], languages: Sequence[str]) -> None:
        self._copies, self._languages = copies, languages
        self._inserted_elements: set[Element] = set()

    def write_paragraph(self, paragraph: Element, plain_run: Element | None, parts: Sequence[Part]) -> None:
        """Replace the content of the copy of `paragraph` with `parts`. `plain_run` formats untagged text."""
        parent = self._copies[paragraph]
        parent[:] = [child for child in parent if get_local_name(child) == "pPr"]
        stack = [(parent, plain_run)]
        for part in parts:
            parent, run = stack[-1]
            if isinstance(part, str) or part.native is None:
                self._add_text(parent, run, part)
            elif part is LINE_BREAK:
                etree.SubElement(self._add_run(parent, run), qualify_name(parent, "br"))
            elif isinstance(part.native, _ForeignText):
                for text, template in part.native.fragments:
                    self._add_text(parent, template, Verbatim(text))
            elif not isinstance(part.native, _Wrapper):
                self._add_opaque_elements(parent, part.native)
            elif isinstance(part, Code) and part.role is Role.OPEN:
                container = part.native.container
                inner = parent if container is None else self._add_container(parent, container)
                stack.append((inner, run if part.native.run is None else part.native.run))
            elif isinstance(part, Code):
                stack.pop()

    def _add_run(self, parent: Element, template: Element | None) -> Element:
        run = etree.SubElement(parent, qualify_name(parent, "r"))
        run.extend(map(deepcopy, () if template is None else template.iterfind("{*}rPr")))
        return run

    def _add_text(self, parent: Element, template: Element | None, part: Part) -> None:
        run = self._add_run(parent, template)
        if isinstance(part, str) or part == Verbatim(" "):  # The space between sentences has their direction.
            mark_run(run, *self._languages)
        text = etree.SubElement(run, qualify_name(parent, "t"), {XML_SPACE: "preserve"})
        text.text = part.text if isinstance(part, Verbatim) else replace_illegal_characters(str(part))

    def _add_opaque_elements(self, parent: Element, opaque_elements: list[_OpaqueElement]) -> None:
        """Move `opaque_elements` into `parent`. Copying them would detach the paragraphs of a text box."""
        for template, group in groupby(opaque_elements, lambda opaque: opaque.run):
            destination = parent if template is None else self._add_run(parent, template)
            for element, _ in group:
                copied_element = self._copies[element]
                destination.append(
                    deepcopy(copied_element) if copied_element in self._inserted_elements else copied_element
                )
                self._inserted_elements.add(copied_element)

    def _add_container(self, parent: Element, template: Element) -> Element:
        container = etree.SubElement(parent, template.tag)
        container.attrib.update(template.attrib)
        container.extend(deepcopy(child) for child in template if get_local_name(child) in _PROPERTIES)
        is_control = get_local_name(template) == "sdt"
        return etree.SubElement(container, qualify_name(template, "sdtContent")) if is_control else container
