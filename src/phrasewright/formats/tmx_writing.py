"""Write TMX 1.4b that other tools can read and that Phrasewright reads back without loss."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from typing import Any, BinaryIO

from phrasewright.formats.direction import choose_variants, parse_language_label
from phrasewright.formats.pair_file import Details, Segment
from phrasewright.formats.remainder import compute_metadata_remainder, get_typed_value, to_json
from phrasewright.formats.tmx import MAX_DATE, REMAINDER_PROPERTY, SIDES, read_unit
from phrasewright.formats.tmx_codes import build_empty_codes, format_seg, is_text_pair
from phrasewright.formats.xml import (
    ILLEGAL_CHARACTER,
    escape_xml,
    format_element,
    parse_xml,
    replace_illegal_characters,
)

_SHARED_ATTRIBUTES = [
    "o-encoding",
    "datatype",
    "usagecount",
    "lastusagedate",
    "creationtool",
    "creationtoolversion",
    "creationdate",
    "creationid",
    "changedate",
    "changeid",
    "o-tmf",
]
_SEGMENT_TYPES = ("block", "paragraph", "sentence", "phrase")


def write_tmx(file: BinaryIO, segments: Iterable[Segment], languages: tuple[str, str]) -> list[str]:
    """Write `segments` to `file` as TMX for `languages`. Return notes for the user."""
    header = {
        "creationtool": "Phrasewright",
        "creationtoolversion": version("phrasewright"),
        "segtype": "sentence",
        "o-tmf": "Phrasewright",
        "adminlang": "en",
        "srclang": languages[0],
        "datatype": "unknown",
    }
    start = '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
    file.write(f"{start}{format_element('header', header)}\n<body>\n".encode())
    replaced: Counter[str] = Counter()
    for segment in segments:
        replaced.update(set(ILLEGAL_CHARACTER.findall(segment.source + segment.target)))
        file.write(_format_unit(segment, languages).encode())
    file.write(b"</body>\n</tmx>\n")
    return [
        f"XML cannot hold U+{ord(character):04X}, so {'a space' if character.isspace() else 'U+FFFD'} stands "
        f"for it in {count:,} segment{'s' * (count > 1)}. Importing the file into Phrasewright restores it."
        for character, count in sorted(replaced.items())
    ]


def _format_unit(segment: Segment, languages: tuple[str, str]) -> str:
    texts = replace_illegal_characters(segment.source), replace_illegal_characters(segment.target)
    sides = [get_typed_value(segment.metadata, side, dict) or {} for side in SIDES]
    codes = tuple(
        parse_language_label(get_typed_value(side, "lang", str)) or code
        for side, code in zip(sides, languages, strict=True)
    )
    if choose_variants(codes, languages) != ([0], [1]):
        codes = languages
    attributes = _select_attributes(segment.metadata, "tuid") | {"changedate": _format_date(segment.date)}
    if segment.metadata.get("segtype") in _SEGMENT_TYPES:
        attributes["segtype"] = segment.metadata["segtype"]
    if codes[0] != languages[0]:
        attributes["srclang"] = codes[0]
    is_plain = not segment.metadata and "<" not in texts[0] + texts[1] and 0 <= segment.date <= MAX_DATE
    parsed = Details(date=segment.date)
    for segs in _iter_seg_candidates(texts, sides):
        content = _format_annotations(segment.metadata) + "".join(
            "\n  "
            + format_element(
                "tuv", {"xml:lang": code, **_select_attributes(side)}, _format_annotations(side) + seg
            )
            for code, side, seg in zip(codes, sides, segs, strict=True)
        )
        if is_plain:
            break
        unit = parse_xml(format_element("tu", attributes, content).encode(), "the export").getroot()
        source, target, parsed = read_unit(unit, (unit[-2], unit[-1]), languages)
        if (source, target) == texts:
            break
    remainder_property = format_element(
        "prop", {"type": REMAINDER_PROPERTY}, escape_xml(to_json(_compute_remainder(segment, parsed)))
    )
    return format_element("tu", attributes, f"\n  {remainder_property}{content}\n") + "\n"


def _iter_seg_candidates(texts: tuple[str, str], sides: list[dict[str, Any]]) -> Iterator[list[str]]:
    """Yield the <seg> elements of `texts` with native codes, then empty codes, then tags as plain text."""
    empty_codes = list(map(build_empty_codes, texts))
    native = [side.get("codes") for side in sides]
    choices: list[list[Any]] = [native] if any(native) else []
    for codes in [*choices, empty_codes, [None, None]]:
        segs = list(filter(None, map(format_seg, texts, codes, strict=True)))
        if len(segs) == len(texts):
            yield segs


def _compute_remainder(segment: Segment, parsed: Details) -> dict[str, Any]:
    remainder = {"origin": segment.origin} | compute_metadata_remainder(
        segment.metadata, parsed.metadata or {}
    )
    if segment.is_correction:
        remainder["correction"] = True
    if parsed.date != segment.date:
        remainder["date"] = segment.date
    for side, text in zip(SIDES, (segment.source, segment.target), strict=True):
        if replaced := {match.start(): match[0] for match in ILLEGAL_CHARACTER.finditer(text)}:
            remainder[side] = replaced
    return remainder


def _format_date(seconds: int) -> str:
    return time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(min(max(seconds, 0), MAX_DATE)))


def _select_attributes(metadata: Mapping[str, Any], *extra_keys: str) -> dict[str, str]:
    return {
        key: metadata[key] for key in (*extra_keys, *_SHARED_ATTRIBUTES) if isinstance(metadata.get(key), str)
    }


def _format_annotations(metadata: Mapping[str, Any]) -> str:
    notes = [note for note in get_typed_value(metadata, "notes", list) or () if isinstance(note, str)]
    props = [prop for prop in get_typed_value(metadata, "props", list) or () if is_text_pair(prop)]
    elements = [format_element("note", {}, escape_xml(note)) for note in notes]
    elements += [
        format_element("prop", {"type": property_type}, escape_xml(text))
        for property_type, text in props
        if property_type != REMAINDER_PROPERTY
    ]
    return "".join(f"\n  {element}" for element in elements)
