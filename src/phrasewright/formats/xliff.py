"""Read XLIFF 1.2 and 2, with the extensions of Trados Studio and memoQ, one segment at a time."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial, reduce
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from phrasewright.errors import InputError
from phrasewright.formats.archives import open_zip, read_archive_bytes
from phrasewright.formats.compression import CHUNK_BYTES, get_format_suffix, iter_file_chunks
from phrasewright.formats.direction import (
    OTHER_LANGUAGES,
    DeclaredLanguages,
    create_other_languages_error,
    is_reversed,
    parse_language_label,
)
from phrasewright.formats.inline import Role, read_tags
from phrasewright.formats.pair_collector import PairCollector, parse_date
from phrasewright.formats.pair_file import Details, PairFile
from phrasewright.formats.segment_state import (
    NO_TARGET,
    SegmentState,
    SegmentText,
    find_recorded_state,
    parse_records,
)
from phrasewright.formats.tmx_codes import build_native_codes
from phrasewright.formats.xliff_states import (
    MEMOQ,
    SDL,
    SegmentLocation,
    find_child,
    has_declared_state,
    is_prefilled,
    is_translatable,
    read_declared_state,
    read_records,
)
from phrasewright.formats.xml import (
    XML_LANG,
    Element,
    get_attributes,
    get_element_text,
    get_line_number,
    get_local_name,
    iter_xml,
)
from phrasewright.formats.xml_codes import (
    Originals,
    TaggedPair,
    read_element_content,
    read_pieces,
    read_tagged_pair,
)
from phrasewright.formats.xml_markers import OpenMarkers, apply_marker

XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mqxlz")
SEGMENT_TAGS = ("{*}trans-unit", "{*}unit", f"{SDL}tag")  # for `iter_segment_locations`

_TRADOS_ROLES = {"bpt": Role.OPEN, "ept": Role.CLOSE, "ph": Role.STANDALONE}
_TRADOS_DATE = re.compile(r"(\d\d)/(\d\d)/(\d{4})")  # month first, in every locale
_UNIT_KEYS = ("id", "resname", "name", "approved", "status", "lastchanginguser")
_parse_records_cached = lru_cache(maxsize=1)(parse_records)  # Consecutive segments can share their records.


def read_xliff(
    path: Path, source: str, target: str, encoding: str | None, include_drafts: bool = False
) -> PairFile:
    """Return the pairs that a person wrote or confirmed. A file in the other direction is read backwards.

    With `include_drafts`, every target is returned, and its only metadata is `is_confirmed`.
    """
    pairs = PairCollector(path)
    directions: dict[tuple[str | None, str | None], bool | None] = {}
    for location, originals in iter_segment_locations(_iter_elements(path, encoding)):
        declared_pair = get_declared_languages(location)
        is_reverse = directions[declared_pair] = is_reversed(declared_pair, (source, target))
        sides, state = read_segment(location, originals)
        is_confirmed = state.is_confirmed and has_declared_state(location)
        if is_reverse is None:
            pairs.skipped[OTHER_LANGUAGES] += 1
        elif not is_translatable(location) and not is_confirmed:
            pairs.skipped["not to be translated"] += location.target is not None
        elif include_drafts and not sides.target and not _has_text(sides.source):
            pairs.skipped["without text"] += 1
        elif (reason := state.get_skip_reason()) and not (include_drafts and sides.target):
            pairs.skipped[reason] += 1
        else:
            if is_reverse and location.target is not None:
                sides = read_tagged_pair(
                    location.target, location.source, originals, location.open_markers[::-1]
                )
            details = (
                Details(metadata={"is_confirmed": is_confirmed})
                if include_drafts
                else _read_details(location, sides)
            )
            pairs.add_pair(sides.source, sides.target, get_line_number(location.source), details)
    if directions and all(is_reverse is None for is_reverse in directions.values()):
        raise create_other_languages_error(
            path, (code for declared_pair in directions for code in declared_pair), (source, target)
        )
    return pairs.build_pair_file()


def read_segment(location: SegmentLocation, originals: Originals) -> tuple[TaggedPair, SegmentState]:
    """Return the segment's text and state. The state is `NO_TARGET` if its target is missing or prefilled."""
    sides = read_tagged_pair(location.source, location.target, originals, location.open_markers)
    if location.target is None or not (sides.target.strip() and has_content(location.target)):
        return sides._replace(target=""), NO_TARGET
    declared, text = read_declared_state(location), SegmentText(location.key, sides.source, sides.target)
    if recorded := find_recorded_state(_parse_records_cached(read_records(location)), text, declared):
        return sides, recorded
    is_copy = sides.target.strip() == sides.source.strip()
    has_text = not len(location.target) or any(
        isinstance(piece, str) and piece.strip()
        for piece in read_pieces(location.target, originals, location.open_markers[1])
    )
    if (is_copy or not has_text) and is_prefilled(location, declared, is_copy):
        return sides._replace(target=""), NO_TARGET
    return sides, declared


def read_xliff_languages(path: Path, encoding: str | None) -> DeclaredLanguages:
    """Return the languages that the segments at `path` declare."""
    return DeclaredLanguages.union(
        DeclaredLanguages.from_codes(*get_declared_languages(location))
        for location, _ in iter_segment_locations(_iter_elements(path, encoding))
    )


def iter_segment_locations(elements: Iterable[Element]) -> Iterator[tuple[SegmentLocation, Originals]]:
    """Yield each segment in `elements`, with the original text of its codes. Proposals are excluded.

    `elements` are those with `SEGMENT_TAGS`, in file order.
    """
    shared_originals: dict[tuple[str, Role], str] = {}  # Trados defines codes in the header of each file.
    for element in elements:
        if get_local_name(element) == "tag":
            for part in element:
                if role := _TRADOS_ROLES.get(get_local_name(part)):
                    shared_originals[element.get("id", ""), role] = get_element_text(part)
        elif get_local_name(element) == "trans-unit":
            yield from ((location, shared_originals) for location in _iter_trans_unit_locations(element))
        else:
            data = element.iterfind("{*}originalData/{*}data")
            originals = {(item.get("id", ""), Role.STANDALONE): read_element_content(item) for item in data}
            yield from ((location, originals) for location in _iter_unit_locations(element))


def get_declared_languages(location: SegmentLocation) -> tuple[str | None, str | None]:
    """Return the source and target codes declared for `location`, each None if missing."""
    language_element, names = find_language_element(location)
    codes = []
    for name, side in zip(names, ("source", "target"), strict=True):
        label = language_element.get(name)
        if not label and (element := find_child(location.container, side)) is not None:
            label = element.get(XML_LANG)
        codes.append(parse_language_label(label))
    return codes[0], codes[1]


def find_language_element(location: SegmentLocation) -> tuple[Element, tuple[str, str]]:
    """Return the element that declares the languages of `location`, and its two attribute names."""
    if location.container is location.unit:
        return next(location.unit.iterancestors("{*}file"), location.unit), (
            "source-language",
            "target-language",
        )
    return location.unit.getroottree().getroot(), ("srcLang", "trgLang")


def find_segment_markers(content: Element | None) -> dict[str, Element]:
    """Return the <mrk mtype="seg"> elements in `content`, by their `mid`."""
    markers = content.iter("{*}mrk") if content is not None else ()
    return {marker.get("mid", ""): marker for marker in markers if marker.get("mtype") == "seg"}


def _has_text(segment: str) -> bool:
    return any(isinstance(piece, str) and piece.strip() for piece in read_tags(segment))


def has_content(element: Element) -> bool:
    """Return whether `element` contains non-blank text or a placeholder."""
    return bool(get_element_text(element).strip()) or next(element.iter("{*}x", "{*}ph"), None) is not None


def find_xliff_member(archive: ZipFile, path: Path) -> str:
    """Return the name of the XLIFF file in the memoQ `archive`, which was read from `path`."""
    for name in archive.namelist():
        if name.lower().endswith(".mqxliff"):
            return name
    raise InputError(f"{path} contains no .mqxliff file. Export it from memoQ again.")


def iter_xliff_chunks(path: Path) -> Iterator[bytes]:
    """Yield the XML bytes of the XLIFF file or memoQ archive at `path`."""
    if get_format_suffix(path) != ".mqxlz":
        yield from iter_file_chunks(path)
        return
    with (
        open_zip(read_archive_bytes(path), str(path)) as archive,
        archive.open(find_xliff_member(archive, path)) as file,
    ):
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def _iter_elements(path: Path, encoding: str | None) -> Iterator[Element]:
    return iter_xml(iter_xliff_chunks(path), str(path), SEGMENT_TAGS, encoding, roots=["xliff"])


def _iter_unit_locations(unit: Element) -> Iterator[SegmentLocation]:
    """Yield the segments of an XLIFF 2 <unit>."""
    source_markers: OpenMarkers = ()
    target_markers: OpenMarkers = ()
    for part in unit.iterchildren("{*}segment", "{*}ignorable"):
        source, target = find_child(part, "source"), find_child(part, "target")
        if source is None:
            continue
        if get_local_name(part) == "segment":
            yield SegmentLocation(unit, part, source, target, open_markers=(source_markers, target_markers))
        source_markers = reduce(apply_marker, source.iter(), source_markers)
        target_markers = reduce(apply_marker, (source if target is None else target).iter(), target_markers)


def _iter_trans_unit_locations(unit: Element) -> Iterator[SegmentLocation]:
    source, target = find_child(unit, "source"), find_child(unit, "target")
    sources, targets = find_segment_markers(find_child(unit, "seg-source")), find_segment_markers(target)
    # A tool that does not know segments may have translated the unit as a whole.
    if sources and (targets or target is None or not get_element_text(target).strip()):
        states = {seg.get("id"): seg for seg in unit.iter(f"{SDL}seg")}
        for key, marker in sources.items():
            yield SegmentLocation(
                unit, unit, marker, targets.get(key), states.get(key.replace("_x0020_", " ")), key
            )
    elif source is not None:
        yield SegmentLocation(unit, unit, source, target)


def _read_details(location: SegmentLocation, sides: TaggedPair) -> Details:
    assert location.target is not None
    unit = get_attributes(location.unit)
    metadata: dict[str, Any] = {key: unit[key] for key in _UNIT_KEYS if key in unit}
    state = location.container.get("state") or location.target.get("state")
    date = unit.get("lastchangedtimestamp")
    if location.trados is not None:
        values = {
            value.get("key"): get_element_text(value) for value in location.trados.iterchildren(f"{SDL}value")
        }
        metadata |= {"creationid": values.get("created_by"), "changeid": values.get("last_modified_by")}
        state, date = (
            location.trados.get("conf"),
            _TRADOS_DATE.sub(r"\3-\1-\2", values.get("modified_on", "")),
        )
    notes = ("{*}note", "{*}notes/{*}note", f"{MEMOQ}comments/{MEMOQ}comment")
    contexts = location.unit.iterfind("{*}context-group/{*}context")
    metadata |= {
        "tuid": metadata.pop("id", None),
        "changeid": metadata.pop("lastchanginguser", None) or metadata.get("changeid"),
        "file": next(location.unit.iterancestors("{*}file"), location.unit).get("original"),
        "state": state,
        "notes": [get_element_text(note) for path in notes for note in location.unit.iterfind(path)],
        "props": [
            [f"x-{item.get('context-type', '').removeprefix('x-')}", get_element_text(item)]
            for item in contexts
        ],
    }
    for side, codes in zip(("source", "target"), build_native_codes(sides, False), strict=True):
        metadata[side] = codes and {"codes": codes}
    return Details(None, parse_date(date), False, {key: value for key, value in metadata.items() if value})
