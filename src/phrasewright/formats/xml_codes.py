"""Read the inline elements of TMX and XLIFF as text and codes, and match target codes to source codes."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from phrasewright.formats.inline import Code, Piece, Role, TaggedSegment, pair_codes
from phrasewright.formats.xml import Element, get_element_text, get_local_name
from phrasewright.formats.xml_markers import OpenMarkers, apply_marker, is_protected
from phrasewright.text.message_format import has_selection
from phrasewright.text.patterns import PLACEHOLDER

CONTAINERS = ("g", "hi", "pc")  # pairs that are one element around their words

Originals = Mapping[tuple[str, Role], str]  # the original text of codes that a file stores separately, by id

_ROLES = {
    **dict.fromkeys(["bpt", "bx", "sc", "begin", "open"], Role.OPEN),
    **dict.fromkeys(["ept", "ex", "ec", "end", "close"], Role.CLOSE),
    **dict.fromkeys(["ph", "x", "ut", "it", "sm", "em"], Role.STANDALONE),
}
_REFERENCES = {Role.OPEN: "dataRefStart", Role.CLOSE: "dataRefEnd", Role.STANDALONE: "dataRef"}
_ANGULAR_HALF = re.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")
_MEMOQ_VALUE = re.compile(r'<mq:rxt[^>]* val="([^"]*)"[^>]*>')
_TAG = re.compile(r"<[^>]*>")


class NativeCode(NamedTuple):
    """The XML element and the original text of an inline code."""

    element: Element
    original: str  # in the document that was translated, such as `<b>`
    placeholder: str = ""  # the text that represents it in a segment, instead of a tag
    protected: tuple[Piece, ...] = ()  # the markers, text and codes of a range that is not translated


class TaggedPair(NamedTuple):
    """A source and its translation as tagged text, each with its (tag or placeholder, code) pairs."""

    source: str
    target: str
    source_codes: Sequence[tuple[str, Code]] = ()
    target_codes: Sequence[tuple[str, Code]] = ()


def read_pieces(content: Element | None, originals: Originals, markers: OpenMarkers = ()) -> list[Piece]:
    """Return the text and codes in `content`. The two codes of a pair share a unique key.

    `markers` are those that are open at the start of `content`.
    """
    pieces: list[Piece] = []
    unclosed: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    if content is None:
        return pieces
    for piece in _merge_protected(list(_iter_pieces(content, originals)), markers, content):
        if isinstance(piece, Code):
            pending = unclosed[piece.key]
            key = pending.pop() if piece.role is Role.CLOSE and pending else object()
            if piece.role is Role.OPEN:
                pending.append(key)
            piece = Code(piece.role, piece.native, key)
        pieces.append(piece)
    return list(_iter_selection_pieces(pieces)) if _has_selection(pieces) else pieces


def _iter_selection_pieces(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """Yield the `pieces` of an ICU selection, with one `Code` for a standalone element that recurs.

    No code keeps its placeholder, because one such as Angular's `{{name}}` would be parsed as ICU syntax.
    """
    first_codes: dict[tuple[str, str], Code] = {}
    for piece in pieces:
        if isinstance(piece, Code):
            piece = replace(piece, native=piece.native._replace(placeholder=""))
            if (
                piece.role is Role.STANDALONE
                and not piece.native.protected
                and piece.native.original
                and (code_id := _get_code_id(piece))
            ):
                piece = first_codes.setdefault((code_id, piece.native.original), piece)
        yield piece


def _has_selection(pieces: Sequence[Piece]) -> bool:
    return any(isinstance(piece, str) and has_selection(piece) for piece in pieces)


def tag_source(pieces: Sequence[Piece]) -> TaggedSegment:
    """Return `pieces` as a segment in which placeholders are text and other codes are tags."""
    return TaggedSegment(map(_substitute_placeholder, pieces))


def read_tagged_pair(
    source: Element,
    target: Element | None,
    originals: Originals,
    markers: tuple[OpenMarkers, OpenMarkers] = ((), ()),
) -> TaggedPair:
    """Return the `source` and `target` elements as tagged text, with equal numbers for matching codes."""
    if not len(source) and (target is None or not len(target)) and not any(markers):
        return TaggedPair(source.text or "", "" if target is None else target.text or "")
    source_pieces = read_pieces(source, originals, markers[0])
    target_pieces = _match_codes(read_pieces(target, originals, markers[1]), source_pieces)
    tagged = tag_source(source_pieces)
    text = tagged.tag_translation(map(_substitute_placeholder, target_pieces))
    return TaggedPair(
        tagged.text,
        text,
        list(_locate_codes(source_pieces, tagged.text)),
        list(_locate_codes(target_pieces, text)),
    )


def insert_codes(text: str, codes: Sequence[tuple[str, Piece]]) -> list[Piece]:
    """Return `text` as pieces, with each of `codes` replacing the first unused occurrence of its text."""
    pending: defaultdict[str, deque[Piece]] = defaultdict(deque)
    for display, code in codes:
        pending[display].append(code)
    if not pending:
        return [text]
    pattern = "|".join(map(re.escape, sorted(pending, key=len, reverse=True)))
    parts = re.split(f"({pattern})", text)
    return [
        pending[part].popleft() if index % 2 and pending[part] else part for index, part in enumerate(parts)
    ]


def read_element_content(element: Element) -> str:
    """Return the text in `element`, with the <cp> characters of XLIFF 2 decoded."""
    if not len(element):
        return element.text or ""
    inner = (_decode_character(child) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def _decode_character(element: Element) -> str:
    digits = element.get("hex", "") if get_local_name(element) == "cp" else ""
    if not re.fullmatch("(?i)0*(?:10|[0-9a-f])?[0-9a-f]{1,4}", digits):
        return get_element_text(element) if get_local_name(element) else ""
    return "\ufffd" if 0xD800 <= int(digits, 16) < 0xE000 else chr(int(digits, 16))


def _iter_pieces(parent: Element, originals: Originals) -> Iterator[Piece]:
    yield parent.text or ""
    for element in parent:
        name, marker_type = get_local_name(element), element.get("mtype")
        if name in CONTAINERS:
            yield _create_code(element, Role.OPEN, element, originals)
            yield from _iter_pieces(element, originals)
            yield _create_code(element, Role.CLOSE, element, originals)
        elif name == "x" and (half := _ANGULAR_HALF.fullmatch(element.get("id", ""))):
            yield _create_code(element, Role.OPEN if half[1] == "START" else Role.CLOSE, half[2], originals)
        elif name in _ROLES:
            pair_key = next(filter(None, map(element.get, ("i", "rid", "startRef", "id"))), None)
            role = _ROLES.get(element.get("pos", name), Role.STANDALONE)
            yield _create_code(element, role, element if name == "it" else pair_key, originals)
        elif name == "mrk" and (marker_type == "protected" or element.get("translate") == "no"):
            yield _create_code(element, Role.STANDALONE, None, originals)
        elif name == "cp":
            yield _decode_character(element)
        elif name and marker_type != "x-sdl-deleted":  # Other markers only annotate their words.
            yield from _iter_pieces(element, originals)
        yield element.tail or ""


def _merge_protected(pieces: list[Piece], markers: OpenMarkers, content: Element) -> Iterator[Piece]:
    """Yield `pieces` with each protected range as one code, and without markers that only annotate."""
    if not markers and next(content.iter("{*}sm", "{*}em"), None) is None:
        yield from pieces
        return
    run: list[tuple[Piece, OpenMarkers, OpenMarkers]] = []  # with the open markers before and after each
    for piece in filter(None, pieces):
        before = markers
        if isinstance(piece, Code) and get_local_name(piece.native.element) in ("sm", "em"):
            markers = apply_marker(markers, piece.native.element)
            if markers == before:
                continue
        if is_protected(before) or markers != before:
            run.append((piece, before, markers))
        else:
            yield from _merge_run(run, content)
            run = []
            yield piece
    yield from _merge_run(run, content)


def _merge_run(run: Sequence[tuple[Piece, OpenMarkers, OpenMarkers]], content: Element) -> Iterator[Piece]:
    """Yield `run` as one code, or as several around each pair of codes that extends beyond it."""
    partners = pair_codes([piece for piece, _, _ in run])

    def is_boundary(index: int) -> bool:
        piece = run[index][0]
        return isinstance(piece, Code) and piece.role is not Role.STANDALONE and index not in partners

    for is_outside, indices in groupby(range(len(run)), is_boundary):
        pieces, markers_before, markers_after = zip(*(run[index] for index in indices), strict=True)
        if is_outside:
            yield from pieces
            continue
        opened, closed = (
            [marker for marker in included if marker not in excluded]
            for included, excluded in (
                (markers_after[-1], markers_before[0]),
                (markers_before[0], markers_after[-1]),
            )
        )
        role = Role.OPEN if opened else Role.CLOSE if closed else Role.STANDALONE
        element = next((piece.native.element for piece in pieces if isinstance(piece, Code)), content)
        text = "".join(piece for piece in pieces if isinstance(piece, str))
        native = NativeCode(
            element, text, _extract_placeholder(text) if role is Role.STANDALONE else "", pieces
        )
        yield Code(role, native, next(iter(opened or closed), None))


def _create_code(element: Element, role: Role, pair_key: Hashable, originals: Originals) -> Code:
    reference = element.get(_REFERENCES[role]) or element.get("dataRef")
    original = (
        ("" if get_local_name(element) in CONTAINERS else read_element_content(element))
        or originals.get((reference, Role.STANDALONE) if reference else (element.get("id", ""), role))
        or element.get("equiv-text")
        or element.get("disp", "")
    )
    return Code(
        role,
        NativeCode(element, original, _extract_placeholder(original) if role is Role.STANDALONE else ""),
        pair_key,
    )


@lru_cache(maxsize=4096)
def _extract_placeholder(original: str) -> str:
    """Return the placeholder in `original` if it is one token in any context, or else an empty string."""
    import regex

    text = wrapped[1] if (wrapped := _MEMOQ_VALUE.fullmatch(original)) else original
    is_placeholder = text.startswith(("{", "%", "$", "[")) and regex.fullmatch(PLACEHOLDER, text, regex.V1)
    return text if is_placeholder and not _TAG.search(text) else ""


def _substitute_placeholder(piece: Piece) -> Piece:
    return piece.native.placeholder or piece if isinstance(piece, Code) else piece


def _locate_codes(pieces: Sequence[Piece], text: str) -> Iterator[tuple[str, Code]]:
    start = 0
    for piece in pieces:
        display = _substitute_placeholder(piece)
        end = start + len(display) if isinstance(display, str) else text.index(">", start) + 1
        if isinstance(piece, Code):
            yield text[start:end], piece
        start = end


def _get_code_id(code: Code) -> str | None:
    return next(filter(None, map(code.native.element.get, ("x", "copyOf", "id", "i"))), None)


# Tools differ: some keep a code's id in the translation, some number each side afresh, some give no ids.
_MATCH_CRITERIA: Sequence[Callable[[Code], Hashable]] = (
    lambda code: (_get_code_id(code), code.native.original),
    lambda code: code.native.original or None,
    _get_code_id,
    lambda code: None if code.native.placeholder else "in order",
)


def _match_codes(target: Sequence[Piece], source: Sequence[Piece]) -> list[Piece]:
    """Return `target` with each code given the key of its matching code in `source`."""
    unmatched_sources, unmatched_targets = _index_first_codes(source), _index_first_codes(target)
    matches: dict[Hashable, Code] = {}
    for get_match_key in _MATCH_CRITERIA:
        candidates: defaultdict[Hashable, deque[Code]] = defaultdict(deque)
        for code in unmatched_sources.values():
            candidates[code.role, get_match_key(code)].append(code)
        for key, code in list(unmatched_targets.items()):
            if get_match_key(code) is not None and (pending := candidates[code.role, get_match_key(code)]):
                matches[key] = unmatched_sources.pop(pending.popleft().key)
                del unmatched_targets[key]
    if _has_selection(source):  # An added plural branch repeats the codes of another.
        for criterion in _MATCH_CRITERIA[:2]:
            base_codes = {(code.role, criterion(code)): code for code in _index_first_codes(source).values()}
            for key, code in unmatched_targets.items():
                if criterion(code) is not None and (base := base_codes.get((code.role, criterion(code)))):
                    matches.setdefault(key, base)

    def copy_source_key(code: Code) -> Code:
        source_code, native = matches.get(code.key, code), code.native
        if not native.original:
            native = native._replace(placeholder=source_code.native.placeholder)
        return Code(code.role, native, source_code.key)

    return [copy_source_key(piece) if isinstance(piece, Code) else piece for piece in target]


def _index_first_codes(pieces: Sequence[Piece]) -> dict[Hashable, Code]:
    first_codes: dict[Hashable, Code] = {}
    for piece in pieces:
        if isinstance(piece, Code):
            first_codes.setdefault(piece.key, piece)
    return first_codes
