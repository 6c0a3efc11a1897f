"""The text in a Word document's graphics: DrawingML paragraphs, chart labels and alternative text."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import groupby

from lxml import etree

from phrasewright.documents.docx_language import qualify_name
from phrasewright.documents.paragraph import FORMATTING, Paragraph, Part, Verbatim
from phrasewright.documents.scripts import add_likely_region, is_right_to_left
from phrasewright.formats.inline import Code, Role
from phrasewright.formats.xml import Element, get_local_name, replace_illegal_characters

type WriteParts = Callable[[Mapping[Element, Element], Sequence[Part]], None]
"""Writes translated parts into a copy of the tree, given the copy of each original element."""

_LINE_BREAK = Verbatim("\n", "br")
_PROOFING_ATTRIBUTES = {"altLang", "dirty", "err", "lang", "noProof", "smtClean", "smtId"}
_TEXT_ATTRIBUTES = {
    "docPr": ("title", "descr"),
    "cNvPr": ("title", "descr"),
    "tblCaption": ("val",),
    "tblDescription": ("val",),
    "textpath": ("string",),  # VML WordArt
    **dict.fromkeys(("group", "oval", "rect", "roundrect", "shape"), ("alt",)),
}
_LABEL_CACHES = ("multiLvlStrCache", "strCache", "strDim", "strLit", "tx", "txData")
_FILE_NAME = re.compile(r"\.(?:bmp|[ew]mf|gif|jpe?g|png|svg|tiff?)$", re.IGNORECASE)  # a default description
_TAGS = [f"{{*}}{name}" for name in ("p", "v", "pt", *_TEXT_ATTRIBUTES)]


def find_graphic_texts(root: Element, languages: Sequence[str]) -> Iterator[tuple[Paragraph, WriteParts]]:
    """Yield each text under `root` that is not in a Word paragraph, with the function that writes it."""
    for element in root.iter(*_TAGS):
        name = get_local_name(element)
        if next(element.iterancestors("{*}del", "{*}moveFrom"), None) is not None:
            continue
        if name == "p" and "drawingml" in element.tag:
            parts, properties = _read_paragraph(element)
            paragraph = Paragraph(parts, languages[0], line_break=_LINE_BREAK)
            yield paragraph, partial(_write_paragraph, element, properties, languages)
        elif name in ("v", "pt") and element.text and _is_chart_label(element):
            yield Paragraph([element.text], languages[0], "line"), partial(_write_string, element, None)
        for key, value in element.items():
            if etree.QName(key).localname in _TEXT_ATTRIBUTES.get(name, ()) and not _FILE_NAME.search(
                str(value)
            ):
                paragraph = Paragraph([str(value)], languages[0], key=element.get("id", ""))
                yield paragraph, partial(_write_string, element, str(key))


def _is_chart_label(element: Element) -> bool:
    """Return whether the cached cell value `element` is a series name or a category, not a number."""
    cache = next(
        (ancestor for ancestor in element.iterancestors() if get_local_name(ancestor) not in ("lvl", "pt")),
        element,
    )
    return get_local_name(cache) in _LABEL_CACHES and len(element) == 0


def _write_string(
    element: Element, attribute: str | None, copies: Mapping[Element, Element], parts: Sequence[Part]
) -> None:
    text = replace_illegal_characters(
        "".join(part.text if isinstance(part, Verbatim) else str(part) for part in parts)
    )
    if attribute:
        copies[element].set(attribute, text)
    else:
        copies[element].text = text


def _get_format(element: Element) -> tuple[object, ...] | None:
    """Return the visible properties of the run `element`, or None if it is not a run."""
    if get_local_name(element) != "r":
        return None
    return tuple(
        value
        for properties in element.iterfind("{*}rPr")
        for value in (
            *sorted(item for item in properties.items() if item[0] not in _PROOFING_ATTRIBUTES),
            *map(etree.tostring, properties),
        )
    )


def _read_paragraph(paragraph: Element) -> tuple[list[Part], Element | None]:
    """Return the parts of an `a:p`, and the run whose format the text outside any pair has."""
    children = [child for child in paragraph if get_local_name(child) not in ("pPr", "endParaRPr")]
    plain_run = min(paragraph.iterfind("{*}r"), key=lambda run: len(_get_format(run) or ()), default=None)
    parts: list[Part] = []
    for run_format, group in groupby(children, _get_format):
        members = list(group)
        if run_format is None:
            parts += [
                Verbatim("\n", element) if get_local_name(element) == "br" else Code(Role.STANDALONE, element)
                for element in members
            ]
            continue
        text = "".join(run.findtext("{*}t") or "" for run in members)
        if plain_run is not None and run_format == _get_format(plain_run):
            parts.append(text)
        elif text:
            has_baseline_offset = any(
                element.get("baseline", "0") != "0" for element in members[0].iterfind("{*}rPr")
            )
            key = "sup" if has_baseline_offset else FORMATTING
            parts += [Code(Role.OPEN, members[0], key), text, Code(Role.CLOSE, members[0], key)]
    return parts, plain_run


def _write_paragraph(
    original: Element,
    plain_run: Element | None,
    languages: Sequence[str],
    copies: Mapping[Element, Element],
    parts: Sequence[Part],
) -> None:
    paragraph, template_run = copies[original], plain_run
    end_properties = paragraph.findall("{*}endParaRPr")
    paragraph[:] = paragraph.findall("{*}pPr") or [etree.Element(qualify_name(paragraph, "pPr"))]
    if is_right_to_left(languages[0]) != is_right_to_left(languages[1]):
        paragraph[0].set("rtl", str(int(is_right_to_left(languages[1]))))
    for part in parts:
        if isinstance(part, str):
            _add_run(paragraph, template_run, replace_illegal_characters(part)).set(
                "lang", add_likely_region(languages[1])
            )
        elif isinstance(part, Verbatim) and part.native is None:
            _add_run(paragraph, template_run, part.text)
        elif part is _LINE_BREAK:
            etree.SubElement(paragraph, qualify_name(paragraph, "br"))
        elif isinstance(part, Code) and part.role is not Role.STANDALONE:
            template_run = part.native if part.role is Role.OPEN else plain_run
        else:
            paragraph.append(deepcopy(part.native))
    paragraph.extend(end_properties)


def _add_run(paragraph: Element, template_run: Element | None, text: str) -> Element:
    """Append a run with `text` and the format of `template_run`, and return its properties."""
    run = etree.SubElement(paragraph, qualify_name(paragraph, "r"))
    properties = None if template_run is None else template_run.find("{*}rPr")
    run.append(etree.Element(qualify_name(run, "rPr")) if properties is None else deepcopy(properties))
    etree.SubElement(run, qualify_name(run, "t")).text = text
    return run[0]
