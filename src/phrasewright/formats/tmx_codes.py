"""Store a segment's native codes in its metadata, as a list of [tag or placeholder text, TMX markup]."""

from collections.abc import Hashable, Sequence
from typing import Any

from phrasewright.errors import InputError
from phrasewright.formats.inline import Code, Role, read_tags
from phrasewright.formats.xml import (
    Element,
    escape_xml,
    format_element,
    get_attributes,
    get_local_name,
    parse_xml,
)
from phrasewright.formats.xml_codes import TaggedPair, insert_codes

# The attributes that the DTD of TMX 1.4b allows, and the elements.
_ATTRIBUTES = {
    "seg": (),
    "bpt": ("i", "x", "type"),
    "ept": ("i",),
    "it": ("pos", "x", "type"),
    "ph": ("x", "assoc", "type"),
    "hi": ("x", "type"),
    "ut": ("x",),
    "sub": ("datatype", "type"),
}
_CODE_PARENTS = ("seg", "hi", "sub")


def build_native_codes(sides: TaggedPair, from_tmx: bool) -> tuple[list[list[str]], list[list[str]]]:
    """Return the code lists of both `sides`, or empty lists if the tags alone determine them.

    With `from_tmx`, the codes are copied; otherwise they are converted to TMX.
    """
    if not (sides.source_codes or sides.target_codes):
        return [], []
    numbers: dict[Hashable, int] = {}
    source, target = (
        [[tag_text, _format_tmx_code(code)] for tag_text, code in codes]
        if from_tmx
        else _convert_codes(codes, numbers)
        for codes in (sides.source_codes, sides.target_codes)
    )
    if (source, target) == (build_empty_codes(sides.source), build_empty_codes(sides.target)):
        return [], []
    return source, target


def build_empty_codes(text: str) -> list[list[str]]:
    """Return a code without content for each tag in `text`."""
    return [
        [code.native, _format_code(code.role, True, code.key, "", {})]
        for code in (read_tags(text) if "<" in text else ())
        if isinstance(code, Code)
    ]


def format_seg(text: str, codes: Any) -> str | None:
    """Return the <seg> of `text` with `codes` inserted, or None if that is not valid TMX."""
    if not codes:
        return format_element("seg", {}, escape_xml(text))
    if not (isinstance(codes, list) and all(map(is_text_pair, codes))):
        return None
    pieces = insert_codes(text, [(tag_text, Code(Role.STANDALONE, native)) for tag_text, native in codes])
    seg = format_element(
        "seg", {}, "".join(piece.native if isinstance(piece, Code) else escape_xml(piece) for piece in pieces)
    )
    try:
        root = parse_xml(seg.encode(errors="replace"), "").getroot()
    except InputError:
        return None
    return seg if all(map(_is_valid_element, root.iterdescendants())) else None


def is_text_pair(value: Any) -> bool:
    """Return whether `value` is a list of two strings."""
    return isinstance(value, list) and len(value) == 2 and all(isinstance(part, str) for part in value)


def _format_tmx_code(code: Code) -> str:
    element = code.native.element
    if get_local_name(element) != "hi":
        return _copy_element(element)
    return (
        format_element("hi", _get_allowed_attributes(element))[:-2] + ">"
        if code.role is Role.OPEN
        else "</hi>"
    )


def _copy_element(element: Element) -> str:
    inner = (
        (_copy_element(child) if get_local_name(child) else "") + escape_xml(child.tail or "")
        for child in element
    )
    return format_element(
        get_local_name(element),
        _get_allowed_attributes(element),
        escape_xml(element.text or "") + "".join(inner),
    )


def _get_allowed_attributes(element: Element) -> dict[str, str]:
    attributes = get_attributes(element)
    return {key: attributes[key] for key in _ATTRIBUTES.get(get_local_name(element), ()) if key in attributes}


def _convert_codes(codes: Sequence[tuple[str, Code]], numbers: dict[Hashable, int]) -> list[list[str]]:
    halves = {(code.key, code.role) for _, code in codes}
    result = []
    for tag_text, code in codes:
        is_paired = {(code.key, Role.OPEN), (code.key, Role.CLOSE)} <= halves
        code_type = code.native.element.get("ctype") or code.native.element.get("type")
        number = numbers.setdefault(code.key, len(numbers) + 1)
        extra_attributes = {"type": code_type} if code_type else {}
        result.append(
            [tag_text, _format_code(code.role, is_paired, number, code.native.original, extra_attributes)]
        )
    return result


def _format_code(
    role: Role, is_paired: bool, number: Hashable, original: str, extra_attributes: dict[str, str]
) -> str:
    attributes, content = {"x": str(number), **extra_attributes}, escape_xml(original)
    if role is Role.STANDALONE:
        return format_element("ph", attributes, content)
    if not is_paired:
        return format_element("it", {"pos": "begin" if role is Role.OPEN else "end", **attributes}, content)
    if role is Role.OPEN:
        return format_element("bpt", {"i": str(number), **attributes}, content)
    return format_element("ept", {"i": str(number)}, content)


def _is_valid_element(element: Element) -> bool:
    name, parent = str(element.tag), element.getparent()
    return (
        name in _ATTRIBUTES
        and name != "seg"
        and parent is not None
        and (name != "sub") == (parent.tag in _CODE_PARENTS)
        and set(element.keys()) <= set(_ATTRIBUTES[name])
        and (name not in ("bpt", "ept") or "i" in element.attrib)
        and (name != "it" or element.get("pos") in ("begin", "end"))
    )
