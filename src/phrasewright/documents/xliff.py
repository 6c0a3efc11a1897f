"""The XLIFF format. Targets and their states are written, and all other content is copied."""

import codecs
import io
from collections import defaultdict
from collections.abc import Hashable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from phrasewright.documents.document import Document, Filled, Unit, is_modified, resolve_state
from phrasewright.documents.xliff_subflows import find_subflows
from phrasewright.errors import InputError
from phrasewright.formats.archives import open_zip, read_archive_bytes
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.context import NO_CONTEXT, read_context
from phrasewright.formats.direction import is_reversed
from phrasewright.formats.inline import Code, Piece, Role, pair_codes
from phrasewright.formats.segment_state import Review, SegmentText, format_records, get_shared_state
from phrasewright.formats.xliff import (
    SEGMENT_TAGS,
    find_language_element,
    find_segment_markers,
    find_xliff_member,
    get_declared_languages,
    has_content,
    iter_segment_locations,
    iter_xliff_chunks,
    read_segment,
)
from phrasewright.formats.xliff_states import (
    SegmentLocation,
    find_child,
    is_locked,
    is_translatable,
    read_declared_state,
    write_declared_state,
    write_records,
)
from phrasewright.formats.xml import (
    ILLEGAL_CHARACTER,
    XML_SPACE,
    Element,
    Tree,
    check_root,
    get_local_name,
    parse_xml,
    replace_illegal_characters,
)
from phrasewright.formats.xml_codes import (
    CONTAINERS,
    Originals,
    insert_codes,
    read_pieces,
    read_tagged_pair,
    tag_source,
)


def read_xliff_document(path: Path, languages: tuple[str, str], encoding: str | None) -> Document:
    """Return the XLIFF file at `path` as a document, or raise `InputError` if it is not for `languages`."""
    return _XliffDocument(path, languages, encoding)


@dataclass(slots=True)
class _Segment:
    """A segment's location in the tree, its unit, and the translation to write."""

    location: SegmentLocation
    originals: Originals
    unit: Unit
    filled: Filled | None = None
    subflows: dict[str, _Segment] = field(default_factory=dict)

    @property
    def text(self) -> str | None:
        """Return the target to write."""
        return self.unit.translation if self.filled is None else self.filled.text

    def read_text(self) -> SegmentText:
        """Return the current source and target text in the tree."""
        location = self.location
        sides = read_tagged_pair(location.source, location.target, self.originals, location.open_markers)
        return SegmentText(location.key, sides.source, sides.target)


class _XliffDocument:
    def __init__(self, path: Path, languages: tuple[str, str], encoding: str | None) -> None:
        self._path, self._languages = path, languages
        self._archive = read_archive_bytes(path) if get_format_suffix(path) == ".mqxlz" else None
        self._head = next(iter_xliff_chunks(path), b"")
        self._tree = parse_xml(iter_xliff_chunks(path), str(path), encoding)
        check_root(self._tree.getroot(), str(path), ["xliff"])
        declared_languages = [
            get_declared_languages(location)
            for location, _ in iter_segment_locations(self._tree.iter(*SEGMENT_TAGS))
        ]
        if declared_languages and all(
            is_reversed(pair, languages) is not False for pair in declared_languages
        ):
            source, target = (code or "any language" for code in declared_languages[0])
            raise InputError(
                f"{path} is to be translated from {source} to {target}, but the engine translates from "
                f"{languages[0]} to {languages[1]}. Use an engine for the file's languages."
            )
        self.units = [segment.unit for segment in _add_subflows(self._read_segments(self._tree))]

    def render(self, translations: Sequence[Filled | None]) -> bytes:
        """Return the file as UTF-8, or its memoQ archive, with one of `translations` for each unit."""
        tree = deepcopy(self._tree)
        segments = self._read_segments(tree)
        for segment, filled in zip(_add_subflows(segments), translations, strict=True):
            segment.filled = filled
        groups: defaultdict[Element, list[_Segment]] = defaultdict(list)
        for segment in segments:
            groups[segment.location.state_element].append(segment)
        targets: dict[Element, dict[str, Element]] = {}
        for group in groups.values():
            if any(is_modified(segment.unit, segment.filled) for segment in _add_subflows(group)):
                for segment in group:
                    segment.location = segment.location._replace(
                        target=_ensure_target(segment.location, targets)
                    )
                    _write_target(segment)
                _write_state(_add_subflows(group))
                language_element, (_, attribute) = find_language_element(group[0].location)
                language_element.set(attribute, language_element.get(attribute) or self._languages[1])
        data = b'<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(tree, encoding="UTF-8") + b"\n"
        if self._head.count(b"\r\n") == self._head.count(b"\n") > 0:
            data = data.replace(b"\n", b"\r\n")
        return self._repack_archive(codecs.BOM_UTF8 * self._head.startswith(codecs.BOM_UTF8) + data)

    def _read_segments(self, tree: Tree) -> list[_Segment]:
        """Return the segments that may be translated."""
        return [
            _read_with_subflows(location, originals)
            for location, originals in iter_segment_locations(tree.iter(*SEGMENT_TAGS))
            if is_reversed(get_declared_languages(location), self._languages) is False
            and is_translatable(location)
            and not is_locked(location)
            and has_content(location.source)
        ]

    def _repack_archive(self, data: bytes) -> bytes:
        if self._archive is None:
            return data
        buffer = io.BytesIO()
        with (
            open_zip(self._archive, str(self._path)) as source_archive,
            ZipFile(buffer, "w") as output_archive,
        ):
            name = find_xliff_member(source_archive, self._path)
            for member in source_archive.infolist():
                output_archive.writestr(
                    copy(member), data if member.filename == name else source_archive.read(member)
                )
        return buffer.getvalue()


def _read_unit(location: SegmentLocation, originals: Originals) -> Unit:
    sides, state = read_segment(location, originals)
    context = read_context(
        {key: location.unit.get(key) for key in ("resname", "name")} | {"tuid": location.unit.get("id")}
    )
    return Unit(sides.source, sides.target or None, context, state)


def _read_with_subflows(location: SegmentLocation, originals: Originals) -> _Segment:
    segment = _Segment(location, originals, _read_unit(location, originals))
    targets = find_subflows(location.target)
    for key, source in find_subflows(location.source).items():
        # An existing translation without the enclosing code has no location for the text.
        if has_content(source) and (segment.unit.translation is None or key in targets):
            subflow_location = location._replace(
                source=source, target=targets.get(key), key=f"{location.key} {key}"
            )
            unit = _read_unit(subflow_location, originals)._replace(context=NO_CONTEXT)
            segment.subflows[key] = _Segment(subflow_location, originals, unit)
    return segment


def _add_subflows(segments: list[_Segment]) -> list[_Segment]:
    """Return `segments` followed by their subflows."""
    return [*segments, *(subflow for segment in segments for subflow in segment.subflows.values())]


def _write_target(segment: _Segment) -> None:
    """Write the text of `segment` and of its subflows, where it differs from the text in the tree."""
    text = segment.text
    if text is None and any(subflow.filled for subflow in segment.subflows.values()):
        text = segment.unit.source
    if text is not None and text != segment.unit.translation:
        _write_pieces(segment.location, _parse_translation(segment.location, segment.originals, text))
        segment.location = segment.location._replace(open_markers=(segment.location.open_markers[0],) * 2)
    targets = find_subflows(segment.location.target)
    for key, subflow in segment.subflows.items():
        subflow.location = location = subflow.location._replace(target=targets.get(key))
        if subflow.text is not None and subflow.text != subflow.read_text().target:
            _write_pieces(location, _parse_translation(location, subflow.originals, subflow.text))
            if find_subflows(location.source):  # The nested elements were replaced.
                targets = find_subflows(segment.location.target)


def _write_state(segments: list[_Segment]) -> None:
    """Declare one state for `segments`, which share a state element, and record how each differs from it."""
    location, states = (
        segments[0].location,
        [resolve_state(segment.unit, segment.filled) for segment in segments],
    )
    shared_state, previous_state = get_shared_state(states), read_declared_state(location)
    has_new_text = any(
        segment.text != segment.unit.translation or segment.unit.state.is_own_draft for segment in segments
    )
    if shared_state != previous_state or all(
        is_modified(segment.unit, segment.filled) for segment in segments
    ):
        write_declared_state(
            location, shared_state, not has_new_text and previous_state.review is not Review.REJECTED
        )
    texts = (segment.read_text() for segment in segments)
    write_records(location, format_records(zip(texts, states, strict=True), read_declared_state(location)))


def _ensure_target(location: SegmentLocation, markers: dict[Element, dict[str, Element]]) -> Element:
    """Return the target element of `location`, creating it if needed. `markers` is a cache by unit."""
    if get_local_name(location.source) == "source":
        return (
            location.target
            if location.target is not None
            else _create_target(location.container, location.source)
        )
    if location.unit not in markers:
        markers[location.unit] = _ensure_target_markers(location.unit)
    return markers[location.unit][location.source.get("mid", "")]


def _create_target(parent: Element, source: Element) -> Element:
    target = parent.makeelement(str(source.tag).removesuffix(get_local_name(source)) + "target")
    if space := source.get(XML_SPACE):
        target.set(XML_SPACE, space)
    previous = source.getprevious()
    target.tail, source.tail = source.tail, parent.text if previous is None else previous.tail
    source.addnext(target)
    return target


def _ensure_target_markers(unit: Element) -> dict[str, Element]:
    """Return a target marker for each segment of `unit`, among the same codes and spaces as in the source."""
    source, target = find_child(unit, "seg-source"), find_child(unit, "target")
    assert source is not None
    existing = find_segment_markers(target)
    if existing.keys() >= find_segment_markers(source).keys():
        return existing
    target = _create_target(unit, source) if target is None else target
    target.text = source.text
    target[:] = list(map(deepcopy, source))
    markers = find_segment_markers(target)
    for key, marker in markers.items():
        existing_marker = existing.get(key)
        marker.text, marker[:] = (
            (None, []) if existing_marker is None else (existing_marker.text, list(existing_marker))
        )
        marker.attrib.update({} if existing_marker is None else dict(existing_marker.items()))
    return markers


def _parse_translation(location: SegmentLocation, originals: Originals, translation: str) -> list[Piece]:
    """Return `translation` as pieces, with every source code and no closing code before its opening."""
    source = read_pieces(location.source, originals, location.open_markers[0])
    codes = [piece for piece in source if isinstance(piece, Code)]
    pending_codes = {code: code.native.placeholder for code in codes if code.native.placeholder}
    pieces: list[Piece] = []
    for piece in tag_source(source).parse_translation(translation):
        parts = (
            insert_codes(piece, [(text, code) for code, text in pending_codes.items()])
            if isinstance(piece, str)
            else [piece]
        )
        for part in parts:
            if isinstance(part, Code):
                pending_codes.pop(part, None)
        pieces += parts
    # Pairs that cross each other have single tags, which a translation may have put in any order.
    closing_indices: dict[Hashable, int] = {}
    partners = pair_codes(pieces)
    for index, piece in enumerate(pieces):
        if index in partners:
            continue
        if isinstance(piece, Code) and piece.role is Role.CLOSE:
            closing_indices[piece.key] = index
        elif isinstance(piece, Code) and piece.key in closing_indices:
            pieces[index], pieces[closing_indices[piece.key]] = pieces[closing_indices[piece.key]], piece
    return _expand_protected([*pieces, *pending_codes], source)


def _expand_protected(pieces: list[Piece], source: list[Piece]) -> list[Piece]:
    """Return `pieces` with the content of each protected range in place of its code."""
    partners = pair_codes(source)
    # A range that continues in an adjacent segment stays at that edge, or it would protect other words.
    edges = {
        piece: order
        for index, role, order in ((0, Role.CLOSE, -1), (len(source) - 1, Role.OPEN, 1))
        if isinstance(piece := source[index], Code)
        and piece.native.protected
        and piece.role is role
        and index not in partners
    }
    return [
        part
        for piece in sorted(pieces, key=lambda piece: edges.get(piece, 0) if isinstance(piece, Code) else 0)
        for part in (isinstance(piece, Code) and piece.native.protected) or [piece]
    ]


def _write_pieces(location: SegmentLocation, pieces: list[Piece]) -> None:
    assert location.target is not None
    location.target.text, location.target[:] = None, []
    parents = [location.target]
    for piece in pieces:
        if isinstance(piece, str):
            _add_text(parents[-1], piece, has_code_points=location.is_version_2)
        elif get_local_name(element := piece.native.element) not in CONTAINERS:
            parents[-1].append(copied_element := deepcopy(element))
            copied_element.tail = None
        elif piece.role is Role.OPEN:
            parents.append(etree.SubElement(parents[-1], element.tag, element.attrib))
        else:
            del parents[max(1, len(parents) - 1) :]
    if location.is_version_2:
        _rename_repeated_codes(location.target)


def _rename_repeated_codes(target: Element) -> None:
    """Give each repeated code in `target` a unique id, as XLIFF 2 requires."""
    copy_counts: dict[str, int] = {}
    for element in target.iterdescendants("{*}ph", "{*}pc", "{*}sc", "{*}ec", "{*}mrk", "{*}sm", "{*}em"):
        if code_id := element.get("id"):
            copy_counts[code_id] = copy_counts.get(code_id, -1) + 1
        attribute = "id" if code_id else "startRef"
        if copy_count := copy_counts.get(base_id := element.get(attribute, "")):
            element.set(attribute, f"{base_id}-copy{copy_count}")
            # A code with original data refers to that instead of to its base code.
            has_data = any(str(name).startswith("dataRef") for name in element.attrib)
            if code_id and not has_data and get_local_name(element) not in ("mrk", "sm"):
                element.set("copyOf", code_id)


def _add_text(parent: Element, text: str, has_code_points: bool) -> None:
    """Append `text` to `parent`. With `has_code_points`, XLIFF 2's `<cp>` encodes illegal characters."""
    first_text, *remaining_texts = (
        ILLEGAL_CHARACTER.split(text) if has_code_points else [replace_illegal_characters(text)]
    )
    if (last_child := next(parent.iterchildren(reversed=True), None)) is None:
        parent.text = (parent.text or "") + first_text
    else:
        last_child.tail = (last_child.tail or "") + first_text
    for character, tail in zip(ILLEGAL_CHARACTER.findall(text), remaining_texts, strict=False):
        tag = str(parent.tag).removesuffix(get_local_name(parent)) + "cp"
        etree.SubElement(parent, tag, hex=f"{ord(character):04X}").tail = tail
