"""Read and write the state that XLIFF 1.2 and 2, Trados Studio and memoQ each declare for a segment."""

import re
from typing import Any, NamedTuple, cast

from lxml import etree

from phrasewright.formats.segment_state import RECORD_LABEL, Author, Review, SegmentState
from phrasewright.formats.xml import Element, get_local_name
from phrasewright.formats.xml_markers import OpenMarkers

SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
MEMOQ = "{MQXliff}"

_REVIEW_BY_STATE = {
    **dict.fromkeys(["new", "needs-translation", "initial"], Review.INITIAL),
    "translated": Review.TRANSLATED,
    **dict.fromkeys(["reviewed", "signed-off", "final"], Review.APPROVED),
}
_MEMORY_WORDS = {"tm", "match", "fuzzy", "exact", "leveraged"}
_TRADOS_AUTHORS = {
    **dict.fromkeys(["mt", "nmt", "amt", "adaptive-mt"], Author.MACHINE),
    **dict.fromkeys(["tm", "auto-propagated", "document-match"], Author.MEMORY),
}
_TRADOS_LEVELS = {"Rejected": Review.REJECTED, "Translated": Review.TRANSLATED, "Approved": Review.APPROVED}
_MEMOQ_REVIEWS = {
    "NotStarted": Review.INITIAL,
    "Rejected": Review.REJECTED,
    "ManuallyConfirmed": Review.TRANSLATED,
    **dict.fromkeys(["Reviewer1Confirmed", "Reviewer2Confirmed", "Proofread"], Review.APPROVED),
}
_MEMOQ_DRAFTS = {
    Author.PERSON: "PartiallyEdited",
    Author.MEMORY: "PreTranslated",
    Author.MACHINE: "MachineTranslated",
}
_MEMOQ_AUTHORS = {status: author for author, status in _MEMOQ_DRAFTS.items()} | {
    "AssembledFromFragments": Author.MEMORY
}


class SegmentLocation(NamedTuple):
    """The elements of one segment."""

    unit: Element  # <trans-unit> or <unit>
    container: Element  # the parent of <source> and <target>: the unit, or in XLIFF 2 a <segment>
    source: Element  # <source>, an <mrk> in <seg-source>, or a <sub>
    target: Element | None
    trados: Element | None = None  # <sdl:seg>
    key: str = ""  # unique among the segments that share `state_element`
    open_markers: tuple[OpenMarkers, OpenMarkers] = ((), ())  # at the start of the source and the target

    @property
    def is_version_2(self) -> bool:
        """Return whether the segment is in an XLIFF 2 file."""
        return self.container is not self.unit

    @property
    def state_element(self) -> Element:
        """Return the element that declares the state, itself or on its <target>."""
        return self.container if self.trados is None else self.trados


def find_child(parent: Element, name: str) -> Element | None:
    """Return the first child of `parent` with the tag `name` in the same namespace, or None."""
    return next(parent.iterchildren(str(parent.tag).removesuffix(get_local_name(parent)) + name), None)


def is_translatable(location: SegmentLocation) -> bool:
    """Return False if the nearest `translate` attribute of the unit at `location` or an ancestor is `no`."""
    flags = (element.get("translate") for element in (location.unit, *location.unit.iterancestors()))
    return next(filter(None, flags), "yes") != "no"


def is_locked(location: SegmentLocation) -> bool:
    """Return whether Trados or memoQ has locked the segment at `location`."""
    in_trados = location.trados is not None and location.trados.get("locked") == "true"
    return in_trados or location.unit.get(f"{MEMOQ}locked", "false").lower() in ("locked", "true")


def read_declared_state(location: SegmentLocation) -> SegmentState:
    """Return the state that the segment's attributes declare, whatever its target contains."""
    if location.trados is not None:
        return _read_trados_state(location.trados)
    if status := location.unit.get(f"{MEMOQ}status"):
        author = _MEMOQ_AUTHORS.get(status, Author.PERSON)
        percent = _parse_percent(location.unit.get(f"{MEMOQ}percent")) if status == "PreTranslated" else None
        return SegmentState(author, _MEMOQ_REVIEWS.get(status, Review.DRAFT), percent)
    state, detail = _get_standard_attributes(location)
    words = set(re.split("[-:_]", detail.lower()))
    author = Author.MACHINE if "mt" in words else Author.MEMORY if words & _MEMORY_WORDS else Author.PERSON
    percent = None
    if author is Author.MEMORY:
        percent = max(filter(None, map(_parse_percent, words)), default=None if "fuzzy" in words else 100)
    if "rejected" in words:
        review = Review.REJECTED
    elif location.unit.get("approved") == "yes":
        review = Review.APPROVED
    elif state is None:  # Many tools write no state at all.
        review = Review.TRANSLATED if author is Author.PERSON else Review.DRAFT
    elif state == "initial" and "review" in words:
        review = Review.DRAFT
    else:
        review = _REVIEW_BY_STATE.get(state, Review.DRAFT)
    return SegmentState(author, review, percent)


def has_declared_state(location: SegmentLocation) -> bool:
    """Return whether any attribute gives the segment's review level."""
    if location.trados is not None:
        return location.trados.get("conf") is not None
    in_unit = location.unit.get(f"{MEMOQ}status") or location.unit.get("approved") == "yes"
    return bool(in_unit or _get_standard_attributes(location)[0])


def is_prefilled(location: SegmentLocation, declared: SegmentState, is_copy: bool) -> bool:
    """Return whether a tool prefilled a target that equals its source (`is_copy`) or has only codes."""
    if declared.review in (Review.INITIAL, Review.APPROVED):
        return declared.review is Review.INITIAL
    if has_declared_state(location):
        return _get_standard_attributes(location)[0] in ("needs-l10n", "needs-adaptation")
    # XLIFF 2 and Trados default to untranslated. XLIFF 1.2 has no default, and "OK" can translate "OK".
    has_default = (
        location.is_version_2 or location.trados is not None or location.unit.get("approved") == "no"
    )
    return not is_copy or (has_default and declared.author is Author.PERSON)


def write_declared_state(location: SegmentLocation, state: SegmentState, keep_origin: bool) -> None:
    """Declare `state`. With `keep_origin`, the attributes that describe the author stay as they are."""
    percent = None if state.match_percent is None else str(state.match_percent)
    is_draft = state.review is Review.DRAFT
    if location.trados is not None:
        _update_attributes(location.trados, {"conf": "Translated" if state.is_confirmed else "Draft"})
        if not keep_origin:
            origin = {Author.PERSON: "interactive", Author.MEMORY: "tm", Author.MACHINE: "mt"}[state.author]
            system = None if state.author is Author.PERSON else "Phrasewright"
            _update_attributes(
                location.trados, {"origin": origin, "origin-system": system, "percent": percent}
            )
            _update_attributes(location.trados, dict.fromkeys(["text-match", "struct-match"]))
        return
    if location.is_version_2:
        origin = {Author.PERSON: "", Author.MEMORY: f"tm-{percent}-", Author.MACHINE: "mt-"}[state.author]
        detail = f"{RECORD_LABEL}:{origin}needs-review" if is_draft else None
        _update_attributes(
            location.container,
            {"state": "translated" if state.is_confirmed else "initial", "subState": detail},
        )
        return
    if location.unit.get(f"{MEMOQ}status"):
        status = "ManuallyConfirmed" if state.is_confirmed else _MEMOQ_DRAFTS[state.author]
        _update_attributes(
            location.unit, {f"{MEMOQ}status": status} | ({} if keep_origin else {f"{MEMOQ}percent": percent})
        )
    target = find_child(location.unit, "target")
    assert target is not None
    pending = "needs-review-translation" if is_draft else "needs-translation"
    target.set("state", "translated" if state.is_confirmed else pending)
    if not keep_origin:
        match = "exact-match" if state.is_exact_match else "fuzzy-match"
        qualifiers = {Author.MEMORY: match, Author.MACHINE: "mt-suggestion"}
        _update_attributes(target, {"state-qualifier": qualifiers.get(state.author)})
    if location.unit.get("approved") == "yes":
        location.unit.set("approved", "no")


def read_records(location: SegmentLocation) -> str:
    """Return the state records of `location.state_element`."""
    node = _find_record_node(location)
    return "" if node is None else node.text or ""


def write_records(location: SegmentLocation, records: str) -> None:
    """Replace the state records. A processing instruction holds them, as it is valid under any schema."""
    parent, node = location.state_element, _find_record_node(location)
    if node is None and records and location.trados is not None:
        node = etree.SubElement(parent, f"{SDL}value", key=RECORD_LABEL)
    elif node is None and records:
        target = find_child(parent, "target")
        assert target is not None
        node = etree.ProcessingInstruction(RECORD_LABEL)
        node.tail, target.tail = target.tail, None
        target.addnext(node)
    if node is None:
        return
    node.text = records
    if not records:
        if (previous := node.getprevious()) is not None:
            previous.tail = node.tail
        parent.remove(node)


def _find_record_node(location: SegmentLocation) -> Element | None:
    if location.trados is not None:
        return location.trados.find(f"{SDL}value[@key='{RECORD_LABEL}']")
    nodes = location.container.iterchildren(etree.ProcessingInstruction)
    return next((node for node in nodes if cast(Any, node).target == RECORD_LABEL), None)


def _read_trados_state(seg: Element) -> SegmentState:
    level, origin = seg.get("conf", ""), seg.get("origin", "")
    author = _TRADOS_AUTHORS.get(origin, Author.PERSON)
    default = Review.INITIAL if origin in ("source", "not-translated") else Review.DRAFT
    review = next((review for prefix, review in _TRADOS_LEVELS.items() if level.startswith(prefix)), default)
    return SegmentState(
        author, review, _parse_percent(seg.get("percent")) if author is Author.MEMORY else None
    )


def _parse_percent(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch("[0-9]{1,3}", text) else None


def _get_standard_attributes(location: SegmentLocation) -> tuple[str | None, str]:
    """Return `state`, and `subState` or `state-qualifier`."""
    if location.is_version_2:
        return location.container.get("state"), location.container.get("subState", "")
    target = find_child(location.unit, "target")
    return (None, "") if target is None else (target.get("state"), target.get("state-qualifier", ""))


def _update_attributes(element: Element, values: dict[str, str | None]) -> None:
    for key, value in values.items():
        if value is not None:
            element.set(key, value)
        elif key in element.attrib:
            del element.attrib[key]
