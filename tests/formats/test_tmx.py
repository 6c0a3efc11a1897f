import gzip

import pytest
from bilingual import build_tmx, build_tmx_unit, read_pairs, write_file

from phrasewright.errors import InputError
from phrasewright.formats.pairs import languages_of, read_corpus

OPEN = build_tmx_unit(("en", "Open"), ("es", "Abrir"))


@pytest.mark.parametrize(
    ("variants", "target", "expected"),
    [
        ([("es", "a"), ("fr", "b"), ("en", "x")], "es", ["a"]),
        ([("EN-GB", "x"), ("es_ES", "a")], "es", ["a"]),
        ([("en", "x"), ("es-ES", "a"), ("es", "b"), ("ES-mx", "c")], "es-MX", ["c"]),
        ([("en", "x"), ("es-ES", "a"), ("es", "b")], "es-MX", ["b"]),
        ([("en", "x"), ("es-ES", "a"), ("es-MX", "b")], "es", ["a"]),
        ([("en", "x"), ("es", "a"), ("es", "b")], "es", ["a", "b"]),
        ([("en", "x"), ("zh-TW", "a"), ("zh-Hans", "b")], "zh-CN", ["b"]),
        ([("en-GB", "a"), ("en-US", "x")], "en-GB", ["a"]),
    ],
)
def test_variants_are_chosen_by_language(tmp_path, variants, target, expected):
    assert read_pairs(write_file(tmp_path, "m.tmx", build_tmx(build_tmx_unit(*variants))), "en", target) == [
        ("x", text) for text in expected
    ]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (" a\nb\u2028 ", "c&#13;\n", (" a\nb\u2028 ", "c\r\n")),
        ("&lt;s&gt; ||| &amp;amp;", "<![CDATA[<s>]]><!-- c --> x", ("<s> ||| &amp;", "<s> x")),
        (
            '<bpt i="7" x="5"/>a<ept i="7"/> <hi x="9">b</hi>',
            '<hi x="9">B</hi> <bpt i="1" x="5"/>A<ept i="1"/>',
            ("<g1>a</g1> <g2>b</g2>", "<g2>B</g2> <g1>A</g1>"),
        ),
        (
            '<bpt i="1">[b]</bpt>a<ept i="1">[/b]</ept><bpt i="2">[i]</bpt>b<ept i="2">[/i]</ept>',
            '<bpt i="1">[i]</bpt>B<ept i="1">[/i]</ept><bpt i="2">[b]</bpt>A<ept i="2">[/b]</ept>',
            ("<g1>a</g1><g2>b</g2>", "<g2>B</g2><g1>A</g1>"),
        ),
        ('a<it pos="begin">[b]</it>b<ut>c</ut>', "A<ut>c</ut>B<ph/>", ("a<x1/>b<x2/>", "A<x2/>B<x3/>")),
        ("<ph>alt=<sub>cat</sub></ph>a", "<ph>alt=<sub>gato</sub></ph>A", ("<x1/>a", "<x1/>A")),
        ('<ph x="1">{0}</ph> of <ph>%s</ph>', '<ph>%s</ph> de <ph x="1"/>', ("{0} of %s", "%s de {0}")),
    ],
)
def test_text_and_codes_are_read_as_tagged_text(tmp_path, source, target, expected):
    assert read_pairs(
        write_file(tmp_path, "m.tmx", build_tmx(build_tmx_unit(("en", source), ("es", target))))
    ) == [expected]


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("utf-8", "utf-8-sig"),
        ("utf-16", "utf-16"),
        ("utf-8", "utf-16"),
        ("utf-16", "utf-8"),
        ("windows-1252", "cp1252"),
    ],
)
def test_common_encodings_are_read(tmp_path, declared, encoding):
    text = f'<?xml version="1.0" encoding="{declared}"?>\n' + build_tmx(
        build_tmx_unit(("en", "a\nyear"), ("es", "un\naño"))
    )
    path = tmp_path / "mi memória.TMX.gz"
    path.write_bytes(gzip.compress(text.replace("xml:lang", "lang").replace("\n", "\r\n").encode(encoding)))
    assert read_pairs(path) == [("a\nyear", "un\naño")]


def test_details_are_read_and_skipped_units_are_counted(tmp_path):
    annotated_unit = build_tmx_unit(
        ("en-US", "a"),
        ("es", "b"),
        attributes='tuid="7" changeid="Ana" changedate="19700102T000000Z"',
        children='<note>n</note><prop type="x-client">c</prop>',
    )
    text = build_tmx(
        build_tmx_unit(("en", "a"), ("es", " ")),
        annotated_unit,
        build_tmx_unit(("en", "a")),
        build_tmx_unit(("en", "a"), ("fr", "b")),
    )
    [file] = read_corpus(write_file(tmp_path, "m.tmx", text), "en", "es")
    assert (file.lines, file.details[0].date) == ([3], 86400)
    assert file.details[0].metadata == {
        "tuid": "7",
        "changeid": "Ana",
        "notes": ["n"],
        "props": [["x-client", "c"]],
        "source": {"lang": "en-US"},
    }
    assert file.skipped == {"not translated": 1, "with one language": 1, "in other languages": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            build_tmx(build_tmx_unit(("en", "a"), ("fr", "b"))),
            "has no en-es translations: its languages are en, fr",
        ),
        (build_tmx(OPEN, OPEN)[:-20], "line 3: this is not well-formed"),
        ("<html/>", "starts with <html>, not <tmx>"),
    ],
)
def test_invalid_files_are_rejected(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"m\.tmx.*{message}"):
        read_pairs(write_file(tmp_path, "m.tmx", text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (build_tmx(OPEN, srclang="ES"), ("es", "en")),
        (build_tmx(build_tmx_unit(("EN-us", "a"), ("es_ES", "b"))), ("en-US", "es-ES")),
        (build_tmx(OPEN, build_tmx_unit(("en", "a"), ("es-MX", "b"))), ("en", "es")),
        (build_tmx(OPEN, build_tmx_unit(("en", "a"), ("fr", "b"))), ("en", None)),
        (build_tmx(OPEN, srclang="*all*"), (None, None)),
    ],
)
def test_declared_languages_are_read(tmp_path, text, expected):
    assert languages_of(write_file(tmp_path, "m.tmx", text)) == expected


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("trados-studio.en-de", 14),
        ("trados-workbench-utf16.en-fr", 11),
        ("omegat-tmx11.en-sv", 7),
        ("compliance-kit-utf16.en-fr", 7),
        ("openxliff.en-es", 519),
    ],
)
def test_real_memories_are_read(shared_data, name, count):
    path = shared_data / "formats" / f"{name}.tmx"
    assert len(read_pairs(path, *languages_of(path))) == count
