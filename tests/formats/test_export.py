from pathlib import Path

import pytest
from bilingual import build_tmx, build_tmx_unit, build_trans_unit, build_xliff1, read_pairs, write_file
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from phrasewright.errors import InputError
from phrasewright.formats.export import write_segments
from phrasewright.formats.pair_file import Segment
from phrasewright.formats.pairs import languages_of, read_corpus

PARTS = [
    *"añ =\"'\\&<,;\t\n\r\0\x0b\x1b\x85\u2028\ufeff\uffff",
    "<g1>",
    "</g1>",
    "<x1/>",
    "<x2/>",
    "{0}",
    "]]>",
]
ANY_TEXT = st.lists(st.sampled_from(PARTS), max_size=6).map("".join)
TEXT = ANY_TEXT.filter(str.strip)
KEYS = st.sampled_from(
    ["tuid", "changedate", "notes", "props", "source", "target", "codes", "lang", "context"]
)
JSON = st.recursive(
    st.none() | st.integers() | ANY_TEXT | st.sampled_from(["en-GB", "fr", "<ph/>", "20240501T000000Z"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
METADATA = st.dictionaries(KEYS, JSON, max_size=3)
SEGMENTS = st.lists(
    st.builds(Segment, st.just(0), TEXT, TEXT, ANY_TEXT, st.integers(-10, 2**33), st.booleans(), METADATA),
    min_size=1,
    max_size=3,
)


def export_segments(path, segments, languages=("en", "es")):
    with path.open("wb") as file:
        return write_segments(file, path, iter(segments), languages)


def import_segments(path, languages=("en", "es")):
    [file] = read_corpus(path, *languages)
    return [
        Segment(
            0,
            source,
            target,
            file.origin if origin is None else origin,
            date or 0,
            is_correction,
            metadata or {},
        )
        for source, target, (origin, date, is_correction, metadata) in zip(
            file.sources, file.targets, file.details, strict=True
        )
    ]


def read_seg_markup(path):
    return [
        etree.tostring(seg, encoding="unicode", with_tail=False)[5:-6]
        for seg in etree.parse(path).iter("seg")
    ]


@given(SEGMENTS)
def test_a_tmx_round_trip_loses_nothing(tmp_path_factory, segments):
    export_segments(path := tmp_path_factory.getbasetemp() / "out.tmx", segments)
    assert import_segments(path) == segments


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".po"])
@given(SEGMENTS)
def test_other_formats_read_back_to_the_same_pairs(tmp_path_factory, suffix, segments):
    export_segments(path := tmp_path_factory.getbasetemp() / f"out{suffix}", segments * 2)
    assert read_pairs(path) == [(segment.source, segment.target) for segment in segments * 2]
    assert languages_of(path) == ("en", "es")


def test_native_codes_and_metadata_are_written_as_tmx(tmp_path):
    seg = '<bpt i="3" x="1" type="b">&lt;b&gt;</bpt>a<ept i="3">&lt;/b&gt;</ept>'
    seg += "<ph>{0}</ph><hi>c<ph>d<sub>e</sub></ph></hi>"
    unit = build_tmx_unit(
        ("en", seg), ("es", seg), attributes='tuid="7"', children='<prop type="x-a">b</prop>'
    )
    segments = import_segments(write_file(tmp_path, "in.tmx", build_tmx(unit)))
    export_segments(path := tmp_path / "out.tmx", segments)
    assert read_seg_markup(path) == [seg, seg]
    assert [prop.text for prop in etree.parse(path).iterfind("body/tu[@tuid='7']/prop")] == [
        '{"origin":"in.tmx"}',
        "b",
    ]


def test_tags_from_other_formats_become_tmx_codes(tmp_path):
    unit = build_trans_unit('<g id="a">b</g><ph id="c">&lt;br&gt;</ph>', "B")
    segments = [
        *import_segments(write_file(tmp_path, "a.xlf", build_xliff1(unit))),
        Segment(0, "a<x1/>", "<x1/>A", "a.docx", 5),
    ]
    export_segments(path := tmp_path / "out.tmx", segments)
    assert read_seg_markup(path) == [
        '<bpt i="1" x="1"/>b<ept i="1"/><ph x="2">&lt;br&gt;</ph>',
        "B",
        'a<ph x="1"/>',
        '<ph x="1"/>A',
    ]
    assert import_segments(path) == segments


def test_a_control_character_is_replaced_and_noted_and_an_edit_wins(tmp_path):
    [note] = export_segments(path := tmp_path / "out.tmx", [Segment(0, "a\x1bb", "c\x1bd", "o", 5)])
    assert "U+001B" in note
    assert read_seg_markup(path) == ["a\ufffdb", "c\ufffdd"]
    path.write_bytes(path.read_bytes().replace("c\ufffdd".encode(), b"edited"))
    assert read_pairs(path) == [("a\x1bb", "edited")]


def test_a_repeated_source_gets_its_own_context(tmp_path):
    [note] = export_segments(
        path := tmp_path / "out.po", [Segment(0, "a", target, "o", 5) for target in "xyz"]
    )
    assert [segment.metadata.get("context") for segment in import_segments(path)] == [None, "(2)", "(3)"]
    assert note.endswith(": 2.")


def test_an_unknown_suffix_is_rejected():
    with pytest.raises(InputError, match=r"a\.doc is not named as a memory"):
        write_segments(None, Path("a.doc"), [], ("en", "es"))


def test_real_memories_round_trip(shared_data, tmp_path):
    paths = [
        path for suffix in ("*.tmx", "*.sdlxliff", "*.po") for path in (shared_data / "formats").glob(suffix)
    ]
    assert len(paths) == 9
    for path in paths:
        languages = tuple((code or "en")[:2] for code in languages_of(path))
        export_segments(tmp_path / "out.tmx", segments := import_segments(path, languages), languages)
        assert import_segments(tmp_path / "out.tmx", languages) == segments
