import io
import zipfile
from itertools import chain, repeat

import pytest

from phrasewright.errors import InputError
from phrasewright.formats import archives, compression, xml


def parse_tree(data):
    return list(xml.parse_xml(data, "f.xml").iter("u"))


def parse_stream(data):
    return list(xml.iter_xml([data], "f.xml", ["u"]))


def build_zip(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.parametrize("parse", [parse_tree, parse_stream])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "f.xml, line 1: this is not well-formed"),
        (b"<a>\n<u></a>", "f.xml, line 2: this is not well-formed"),
        (b"<a>\n\n<u>a&nbsp;b</u>\n</a>", "f.xml, line 3: .*nbsp"),
        (b"<a>\n<u>\xe9</u></a>", "line 2: .*--encoding"),
        (b'<!DOCTYPE a [<!ENTITY x "y">]><a><u>&x;</u></a>', "declares the entity 'x'"),
        (b'<!DOCTYPE a SYSTEM "a.dtd"><a>\n<u>&x;</u></a>', "line 2: XML has no entity &x;"),
        (b"<a><u>" + b"<b>" * 300 + b"</b>" * 300 + b"</u></a>", "nested more than 200 deep"),
        pytest.param(b"<b>" * 201 + b"<u/>" + b"</b>" * 201, "nested more than 200 deep", id="deep around"),
        pytest.param(b"<b>" * 100_000, "line 1: elements are nested more than 200", id="far too deep"),
    ],
)
def test_bad_xml_is_rejected_with_its_line(parse, data, message):
    with pytest.raises(InputError, match=message):
        parse(data)


@pytest.mark.parametrize("parse", [parse_tree, parse_stream])
def test_a_dtd_is_not_opened(tmp_path, parse):
    (tmp_path / "a.dtd").write_text("this would not parse")
    assert len(parse(f'<!DOCTYPE a SYSTEM "{tmp_path / "a.dtd"}"><a><u/></a>'.encode())) == 1


def test_streaming_releases_yielded_elements():
    chunks = [b"<a>", *[b"<group><u>text</u></group>"] * 500, b"</a>"]
    sizes = [len(list(unit.getroottree().iter())) for unit in xml.iter_xml(chunks, "f", ["u"])]
    assert len(sizes) == 500
    assert max(sizes) < 10


def test_too_much_xml_is_rejected(monkeypatch):
    monkeypatch.setattr(xml, "MAX_TREE_BYTES", 10)
    with pytest.raises(InputError, match="Split it"):
        parse_tree(b"<a>more than ten bytes</a>")


@pytest.mark.parametrize("parse", [parse_tree, parse_stream])
def test_the_deepest_nesting_is_read(parse):
    assert len(parse(b"<b>" * 199 + b"<u/>" + b"</b>" * 199)) == 1


def test_a_stream_limits_buffered_unrequested_elements(monkeypatch):
    monkeypatch.setattr(xml, "MAX_BUFFERED_TAGS", 100)
    assert len(list(xml.iter_xml([b"<a>", *[b"<b/>" * 90, b"<u/>"] * 5, b"</a>"], "f", ["u"]))) == 5
    with pytest.raises(InputError, match="over 100 tags within or between two entries"):
        list(xml.iter_xml(chain([b"<a>"], repeat(b"<b/>")), "f", ["u"]))


def test_illegal_xml_characters_are_replaced():
    assert xml.replace_illegal_characters("a\x0bb\0c\t\n") == "a b\ufffdc\t\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"text", "truncated, damaged"),
        (build_zip(a=b"some words").replace(b"PK\x03\x04", b"PK\x00\x00"), "truncated, damaged"),
        (build_zip(a=bytes(2**20)), "would expand"),
        (b"\xd0\xcf\x11\xe0", "has a password"),
    ],
    ids=["no zip", "damaged", "bomb", "encrypted"],
)
def test_bad_archives_are_rejected(monkeypatch, data, message):
    monkeypatch.setattr(compression, "RATIO_EXEMPT_BYTES", 1000)
    with pytest.raises(InputError, match=f"a.docx .*{message}"), archives.open_zip(data, "a.docx") as archive:
        archive.read("a")
