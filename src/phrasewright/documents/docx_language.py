"""The language and direction properties by which Word checks and lays out translated text."""

from functools import cache

from lxml import etree

from phrasewright.documents.scripts import (
    add_likely_region,
    is_complex_script,
    is_east_asian,
    is_right_to_left,
)
from phrasewright.formats.xml import Element, get_local_name

# The schema fixes the order of properties. Each list starts at the first property that is set here.
_PROPERTY_ORDER = {
    group: names.split()
    for group, names in {
        "rPr": "b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint noProof snapToGrid "
        "vanish webHidden color spacing w kern position sz szCs highlight u effect bdr shd fitText vertAlign "
        "rtl cs em lang eastAsianLayout specVanish oMath rPrChange",
        "pPr": "bidi adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap "
        "jc textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange",
        "tblPr": "bidiVisual tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd "
        "tblBorders shd tblLayout tblCellMar tblLook tblCaption tblDescription tblPrChange",
    }.items()
}
# Word applies these to complex scripts and ignores their counterparts (ECMA-376, part 1, 17.3.2).
_COMPLEX_SCRIPT_PROPERTIES = {"b": "bCs", "i": "iCs", "sz": "szCs"}


def qualify_name(element: Element, name: str) -> str:
    """Return `name` in the namespace of `element`, which differs between transitional and strict files."""
    return element.tag[: element.tag.find("}") + 1] + name


def mark_run(run: Element, source: str, target: str) -> None:
    """Set the language, direction and script properties of `run`, translated from `source` to `target`."""
    attribute, code = _get_language_attribute(target)
    _ensure_property(run, "rPr", "lang").set(qualify_name(run, attribute), code)
    if is_right_to_left(target):
        _ensure_property(run, "rPr", "rtl").attrib.clear()
    for flag in run.iterfind("{*}rPr/*"):
        name = get_local_name(flag)
        if (name == "rtl" and not is_right_to_left(target)) or (name == "cs" and attribute != "bidi"):
            flag.set(qualify_name(run, "val"), "0")
    copy_script_properties(run, source, target)


def copy_script_properties(owner: Element, source: str, target: str) -> None:
    """Give the `target` script the bold, italic and size that a run or style gives the `source` script."""
    if is_complex_script(source) == is_complex_script(target):
        return
    for names in _COMPLEX_SCRIPT_PROPERTIES.items():
        source_name, target_name = names if is_complex_script(target) else reversed(names)
        value, stale = (owner.find(f"{{*}}rPr/{{*}}{name}") for name in (source_name, target_name))
        if value is not None:
            attributes = _ensure_property(owner, "rPr", target_name).attrib
            attributes.clear()
            attributes.update(value.attrib)
        elif stale is not None and is_complex_script(target) and get_local_name(owner) == "r":
            # It had no effect on the source text, and would override the run's style.
            owner.findall("{*}rPr")[0].remove(stale)


def mark_paragraph(paragraph: Element, source: str, target: str) -> None:
    """Set the direction of `paragraph` if the languages `source` and `target` differ in direction."""
    if is_right_to_left(source) != is_right_to_left(target):
        _set_direction(paragraph, "pPr", "bidi", target)


def mark_table(table: Element, source: str, target: str) -> None:
    """Mirror the columns of `table`, and its paragraphs that have no words, if the direction changes."""
    if is_right_to_left(source) != is_right_to_left(target):
        _set_direction(table, "tblPr", "bidiVisual", target)
        for paragraph in table.iterfind("{*}tr/{*}tc/{*}p"):
            if not any(map(str.isalpha, "".join(text.text or "" for text in paragraph.iter("{*}t")))):
                mark_paragraph(paragraph, source, target)


def _set_direction(owner: Element, group: str, name: str, language: str) -> None:
    _ensure_property(owner, group, name).set(qualify_name(owner, "val"), str(int(is_right_to_left(language))))


@cache
def _get_language_attribute(language: str) -> tuple[str, str]:
    attribute = "bidi" if is_complex_script(language) else "eastAsia" if is_east_asian(language) else "val"
    return attribute, add_likely_region(language)


def _ensure_property(owner: Element, group: str, name: str) -> Element:
    """Return the property `name` in the `group` of `owner`. A missing one is inserted in schema order."""
    properties = owner.find(qualify_name(owner, group))
    if properties is None:
        properties = etree.SubElement(owner, qualify_name(owner, group))
        owner.insert(0, properties)
    element = properties.find(qualify_name(owner, name))
    if element is None:
        following_names = _PROPERTY_ORDER[group][_PROPERTY_ORDER[group].index(name) :]
        # Word's later extensions, in their own namespaces, come after all of these.
        following_indices = (
            index
            for index, sibling in enumerate(properties)
            if get_local_name(sibling) in following_names
            or sibling.tag != qualify_name(owner, get_local_name(sibling))
        )
        insertion_index = next(following_indices, len(properties))
        element = etree.SubElement(properties, qualify_name(owner, name))
        properties.insert(insertion_index, element)
    return element
