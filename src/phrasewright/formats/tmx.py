"""Read TMX 1.1 to 1.4, one translation unit at a time."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from phrasewright.formats.compression import iter_file_chunks
from phrasewright.formats.direction import (
    OTHER_LANGUAGES,
    DeclaredLanguages,
    choose_variants,
    create_other_languages_error,
    is_compatible_language,
    parse_language_label,
)
from phrasewright.formats.pair_collector import PairCollector, parse_date
from phrasewright.formats.pair_file import Details, PairFile
from phrasewright.formats.remainder import from_json, get_typed_value, restore_metadata
from phrasewright.formats.tmx_codes import build_native_codes
from phrasewright.formats.xml import (
    ILLEGAL_CHARACTER,
    XML_LANG,
    Element,
    get_attributes,
    get_element_text,
    get_line_number,
    get_local_name,
    iter_xml,
    replace_illegal_characters,
)
from phrasewright.formats.xml_codes import read_tagged_pair
from phrasewright.text.languages import find_closest_variants, get_base_language

REMAINDER_PROPERTY = "x-phrasewright"  # JSON: the origin, and other data that TMX cannot represent
SIDES = ("source", "target")
MAX_DATE = 253_402_300_799  # the end of the year 9999


def read_tmx(path: Path, source: str, target: str, encoding: str | None) -> PairFile:
    """Return the pairs of each unit at `path` that has both `source` and `target`, in either order."""
    pairs, languages = PairCollector(path), (source, target)
    seen_codes: set[tuple[str | None, ...]] = set()
    for unit in _iter_elements(path, encoding, "tu"):
        variants = [tuv for tuv in unit if get_local_name(tuv) == "tuv" and _find_seg(tuv) is not None]
        codes = tuple(map(_get_language, variants))
        seen_codes.add(codes)
        chosen = choose_variants(codes, languages)
        if not (chosen[0] and chosen[1]):
            pairs.skipped[OTHER_LANGUAGES if len(codes) > 1 else "with one language"] += 1
            continue
        # Several targets in the same language are alternatives.
        for index in chosen[1]:
            *texts, details = read_unit(unit, (variants[chosen[0][0]], variants[index]), languages)
            pairs.add_pair(texts[0], texts[1], get_line_number(unit), details)
    if seen_codes and not any(all(choose_variants(codes, languages)) for codes in seen_codes):
        raise create_other_languages_error(
            path, sorted({code or "" for codes in seen_codes for code in codes}), languages
        )
    return pairs.build_pair_file()


def read_tmx_languages(path: Path, encoding: str | None) -> DeclaredLanguages:
    """Return the languages at `path`: those that `srclang` names as sources, and the others as targets."""
    declared, default_source = DeclaredLanguages(set(), set()), None
    for element in _iter_elements(path, encoding, "header", "tu"):
        element_source = parse_language_label(element.get("srclang"))
        codes = [code for tuv in element.iterchildren("{*}tuv") if (code := _get_language(tuv))]
        if not codes:
            default_source = default_source or element_source
        elif source := default_source or element_source:
            source_codes = find_closest_variants(source, {code: code for code in codes})
            declared.sources.update(source_codes or [source])
            declared.targets.update(code for code in codes if code not in source_codes)
    # Another variant of the source is the target only in a memory with a single language.
    foreign = {
        code
        for code in declared.targets
        if not any(
            is_compatible_language(get_base_language(source_code), code) for source_code in declared.sources
        )
    }
    return DeclaredLanguages(declared.sources, foreign or declared.targets)


def read_unit(
    unit: Element, variants: tuple[Element, Element], languages: tuple[str, str]
) -> tuple[str, str, Details]:
    """Return the source, target and details of `unit`, whose <tuv> for `languages` are `variants`."""
    source, target = map(_find_seg, variants)
    assert source is not None
    sides = read_tagged_pair(source, target, {})
    metadata, remainder = _read_annotations(unit)
    date = _find_latest_date("changedate", unit, *variants)
    if parse_date(metadata.get("changedate")) == date is not None:
        del metadata["changedate"]
    if parse_language_label(metadata.get("srclang")) == _get_language(variants[0]):
        metadata.pop("srclang", None)
    for side, tuv, requested, codes in zip(
        SIDES, variants, languages, build_native_codes(sides, True), strict=True
    ):
        side_metadata = (
            _read_annotations(tuv)[0] | {"lang": _get_language(tuv)} | ({"codes": codes} if codes else {})
        )
        if side_metadata["lang"] == requested:
            del side_metadata["lang"]
        if side_metadata:
            metadata[side] = side_metadata
    if date is None:
        date = _find_latest_date("creationdate", unit, *variants)
    if not remainder:
        return sides.source, sides.target, Details(None, date, False, metadata or None)
    stored_date = get_typed_value(remainder, "date", int)
    details = Details(
        get_typed_value(remainder, "origin", str),
        stored_date if stored_date is not None and abs(stored_date) <= MAX_DATE else date,
        remainder.get("correction") is True,
        restore_metadata(metadata, remainder) or None,
    )
    return (
        _restore_illegal_characters(sides.source, remainder, "source"),
        _restore_illegal_characters(sides.target, remainder, "target"),
        details,
    )


def _iter_elements(path: Path, encoding: str | None, *tags: str) -> Iterator[Element]:
    return iter_xml(iter_file_chunks(path), str(path), tags, encoding, roots=["tmx"])


def _get_language(tuv: Element) -> str | None:
    return parse_language_label(tuv.get(XML_LANG) or tuv.get("lang"))


def _find_seg(tuv: Element) -> Element | None:
    for child in tuv:
        if get_local_name(child) == "seg":
            return child
    return None


def _find_latest_date(attribute: str, *elements: Element) -> int | None:
    dates = [parse_date(text) for element in elements if (text := element.get(attribute))]
    return max((date for date in dates if date is not None), default=None)


def _read_annotations(element: Element) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the attributes, notes and properties of the unit or variant `element`, and its remainder."""
    metadata: dict[str, Any] = get_attributes(element)
    notes, props, remainder = [], [], {}
    for child in element:
        if (name := get_local_name(child)) == "note":
            notes.append(get_element_text(child))
        elif name == "prop":
            property_type, text = sys.intern(child.get("type", "")), get_element_text(child)
            if property_type == REMAINDER_PROPERTY and (parsed := from_json(text)) is not None:
                remainder = parsed
            else:
                props.append([property_type, text])
    return metadata | ({"notes": notes} if notes else {}) | ({"props": props} if props else {}), remainder


def _restore_illegal_characters(text: str, remainder: Mapping[str, Any], side: str) -> str:
    """Return `text` with the illegal XML characters of `side` restored from `remainder`.

    A character is restored only if its replacement is still at the same index.
    """
    if not (replaced := get_typed_value(remainder, side, dict)):
        return text
    return "".join(
        original
        if (original := get_typed_value(replaced, str(index), str))
        and ILLEGAL_CHARACTER.match(original)
        and replace_illegal_characters(original) == character
        else character
        for index, character in enumerate(text)
    )
