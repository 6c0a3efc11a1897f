import io
import re
from collections import Counter
from zipfile import ZipFile

import pytest
from document_samples import (
    TAG,
    check_identity,
    concatenations,
    list_sources,
    open_sample,
    render_sample,
    uppercase_text,
)
from hypothesis import given
from lxml import etree
from word_samples import W, build_run, build_word_file

from phrasewright.documents.document import Filled
from phrasewright.errors import InputError


def build_field_character(character_type):
    return f'<w:r><w:fldChar w:fldCharType="{character_type}"/></w:r>'


def build_field(instruction, result):
    code = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return (
        build_field_character("begin")
        + code
        + build_field_character("separate")
        + result
        + build_field_character("end")
    )


def parse_part(data, part="w/document.main.xml"):
    return etree.fromstring(ZipFile(io.BytesIO(data)).read(part))


def list_local_names(elements):
    return [etree.QName(element).localname for element in elements]


def list_runs(data):
    """Return each text in the package `data` with the names of its run's parent and properties."""
    return [
        (text.text, *list_local_names([text.getparent().getparent(), *text.getparent().iterfind("{*}rPr/*")]))
        for text in parse_part(data).iter("{*}t")
    ]


def count_structural_elements(root):
    rebuilt_names = {"r", "rPr", "t", "proofErr", "lastRenderedPageBreak", "softHyphen"}
    elements = (element for element in root.iter() if "rPr" not in list_local_names(element.iterancestors()))
    return Counter(name for name in list_local_names(elements) if name not in rebuilt_names)


BOLD = "<w:b/>"
LINK = f'<w:hyperlink w:anchor="a">{build_run("the link", "<w:u/>")}</w:hyperlink>'
DELETED = "<w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
TEXT_BOX = f"<w:r><w:pict><w:txbxContent><w:p>{build_run('In a box')}</w:p></w:txbxContent></w:pict></w:r>"
TAB = "<w:r><w:tab/></w:r>"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            build_run("Trans")
            + "<w:proofErr/>"
            + build_run("late it", '<w:lang w:val="en-GB"/><w:noProof/>'),
            ["Translate it"],
        ),
        (build_run("All bold. Two.", BOLD), ["All bold.", "Two."]),
        (build_run("A ") + build_run("very long bold text", BOLD), ["A <g1>very long bold text</g1>"]),
        (build_run("Wo") + "<w:bookmarkStart/><w:bookmarkEnd/>" + build_run("rd on"), ["Word on"]),
        (build_run("See ") + LINK + TAB + build_run("Next"), ["See <g1>the link</g1>", "Next"]),
        (build_run("Page ") + build_field("PAGE", build_run("iv")) + build_run(" here"), ["Page <x1/> here"]),
        (build_run("See ") + build_field("HYPERLINK x", build_run("this")), ["See <g1>this</g1>"]),
        (
            build_field(
                "TOC",
                build_run("One")
                + TAB
                + build_field("PAGEREF", build_run("i"))
                + "</w:p><w:p>"
                + build_run("Two"),
            ),
            ["One", "Two"],
        ),
        (build_field("INDEX", build_run("No") + "</w:p><w:p>" + build_run("No")) + build_run("Yes"), ["Yes"]),
        (
            build_field_character("begin")
            + f"<w:ins>{build_field_character('end')}</w:ins>"
            + build_run("After"),
            ["After"],
        ),
        (
            build_run("A ") + DELETED + f"<w:ins>{build_run('new')}</w:ins>" + build_run(" one"),
            ["A <x1/><g2>new</g2> one"],
        ),
        (build_run("Seen") + build_run(" hidden", "<w:vanish/>"), ["Seen"]),
        (build_run("Around ") + TEXT_BOX, ["Around <x1/>", "In a box"]),
    ],
)
def test_units_are_extracted_and_the_structure_is_kept(content, expected):
    data = build_word_file(content)
    assert list_sources("a.docx", data) == expected
    result = render_sample("a.docx", data, uppercase_text)
    assert list_sources("a.docx", result) == list(map(uppercase_text, expected))
    assert count_structural_elements(parse_part(result)) == count_structural_elements(parse_part(data))


def test_formatting_follows_its_words():
    data = build_word_file(
        build_run("A ") + build_run("red", BOLD) + build_run(" car on ") + LINK + build_run(". Stay.")
    )
    assert list_runs(render_sample("a.docx", data, ["<g2>Enlace</g2> de <b> \x00<g1>rojo</g1>.", None])) == [
        ("Enlace", "hyperlink", "u", "lang"),
        (" de <b> \ufffd", "p", "lang"),
        ("rojo", "p", "b", "lang"),
        (".", "p", "lang"),
        (" Stay.", "p"),
    ]


@pytest.mark.parametrize(
    ("target", "attribute", "code", "properties"),
    [
        ("es", "val", "es-ES", ["b", "lang", "oMath"]),
        ("ja", "eastAsia", "ja-JP", ["b", "lang", "oMath"]),
        ("ar-MA", "bidi", "ar-MA", ["b", "bCs", "rtl", "lang", "oMath"]),
    ],
)
def test_translated_runs_get_the_target_language(target, attribute, code, properties):
    root = parse_part(
        render_sample(
            "a.docx", build_word_file(build_run("Go", BOLD + "<w:oMath/>")), ["x"], languages=("en", target)
        )
    )
    assert list_local_names(root.find(".//{*}rPr")) == properties
    assert root.find(".//{*}lang").attrib == {f"{{{W}}}{attribute}": code}
    assert (root.find(".//{*}pPr/{*}bidi") is not None) == (attribute == "bidi")


def test_stories_are_ordered_and_rendering_is_repeatable():
    data = build_word_file(
        build_run("Body"),
        footer=build_run("Foot"),
        footnotes=build_run("Note"),
        comments=build_run("Comment"),
    )
    document = open_sample("a.DOCX", data)
    assert [unit.source for unit in document.units] == ["Body", "Note", "Foot"]
    assert list_sources("a.docx", document.render([Filled("The text"), None, None])) == [
        "The text",
        "Note",
        "Foot",
    ]
    assert list_sources("a.docx", document.render([None, None, Filled("The end")])) == [
        "Body",
        "Note",
        "The end",
    ]


@given(
    concatenations(
        *[
            build_run("go "),
            build_run("Go. "),
            build_run("Bold. And ", BOLD),
            LINK,
            DELETED,
            TEXT_BOX,
            TAB,
            "<w:bookmarkStart/>",
        ],
        *[
            build_field("PAGE", build_run("1")),
            build_field("HYPERLINK", build_run("One. Two")),
            build_field_character("begin"),
            build_field_character("end"),
            "</w:p><w:p>",
        ],
        f"<w:sdt><w:sdtPr><w:id/></w:sdtPr><w:sdtContent>{build_run('In. It')}</w:sdtContent></w:sdt>",
        max_size=8,
    )
)
def test_only_the_words_change(content):
    data = build_word_file(content)
    check_identity("a.docx", data)
    result = parse_part(render_sample("a.docx", data, uppercase_text))
    assert "".join(result.itertext()).lower() == "".join(parse_part(data).itertext()).lower()
    assert count_structural_elements(result) == count_structural_elements(parse_part(data))
    without_tags = parse_part(render_sample("a.docx", data, lambda _: "Nada"))
    assert count_structural_elements(without_tags) >= count_structural_elements(parse_part(data))


ITALIC = "<w:i/>"
FRENCH = '<w:lang w:val="fr-FR"/>'
BOOKMARK = "<w:bookmarkStart/><w:bookmarkEnd/>"


def get_values(properties):
    return [(etree.QName(element).localname, element.get(f"{{{W}}}val")) for element in properties]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (build_run("O", BOLD) + build_run("pen the file"), "<g1>Open</g1> the file"),
        (build_run("Open th") + build_run("e file", BOLD), "Open the<g1> file</g1>"),
        (
            build_run("A ") + build_run("r", BOLD) + build_run("ed", ITALIC) + build_run(" car"),
            "A <g1>red</g1> car",
        ),
        (build_run("A cafe") + build_run("\u0301", BOLD) + build_run(" here"), "A <g1>cafe\u0301</g1> here"),
        (
            build_run("The configu") + BOOKMARK + build_run("ration", BOLD) + build_run(" file"),
            "The <g1>configuration</g1> file",
        ),
        (
            build_run("The config") + DELETED + f"<w:ins>{build_run('u')}</w:ins>" + build_run("ration file"),
            "The <g1>configuration</g1> file",
        ),
        (build_run("See ") + LINK + build_run("s now"), "See <g1>the links</g1> now"),
        (
            build_run("Open Acme") + build_run("tm", '<w:vertAlign w:val="superscript"/>'),
            "Open Acme<g1>tm</g1>",
        ),
        (build_run("按") + build_run("红色", BOLD) + build_run("按钮"), "按<g1>红色</g1>按钮"),
    ],
)
def test_tags_do_not_split_words(content, expected):
    data = build_word_file(content)
    assert list_sources("a.docx", data) == [expected]
    assert count_structural_elements(
        parse_part(render_sample("a.docx", data, lambda source: f"{source}!"))
    ) == count_structural_elements(parse_part(data))


@given(
    concatenations(
        build_run("ab"),
        build_run("cd ef", BOLD),
        build_run("g", ITALIC),
        build_run(" "),
        LINK,
        DELETED,
        BOOKMARK,
        f"<w:ins>{build_run('h')}</w:ins>",
    )
)
def test_no_unit_has_a_tag_inside_a_word(content):
    data = build_word_file(content)
    assert not any(re.search(rf"\w(?:{TAG.pattern})+\w", source) for source in list_sources("a.docx", data))
    assert count_structural_elements(
        parse_part(render_sample("a.docx", data, uppercase_text))
    ) == count_structural_elements(parse_part(data))


def test_an_untranslated_sentence_keeps_formatting_inside_its_words():
    data = build_word_file(build_run("O", BOLD) + build_run("pen it. Close it."))
    assert list_runs(render_sample("a.docx", data, [None, "Cierre."]))[:2] == [
        ("O", "p", "b"),
        ("pen it. ", "p"),
    ]


@pytest.mark.parametrize("target", ["ar", "he", "hi", "th"])
def test_complex_scripts_get_bold_italic_and_size(target):
    properties = '<w:b/><w:i w:val="0"/><w:color w:val="FF0000"/><w:sz w:val="40"/><w:szCs w:val="22"/>'
    style = '<w:style><w:rPr><w:b/><w:sz w:val="32"/></w:rPr></w:style>'
    data = build_word_file(
        build_run("Go", properties) + TAB + build_run("Stop", '<w:szCs w:val="8"/>'), styles=style
    )
    result = render_sample("a.docx", data, ["x", "y"], languages=("en", target))
    first, second = parse_part(result).xpath("//w:r[w:t]/w:rPr", namespaces={"w": W})
    assert get_values(first)[:7] == [
        ("b", None),
        ("bCs", None),
        ("i", "0"),
        ("iCs", "0"),
        ("color", "FF0000"),
        ("sz", "40"),
        ("szCs", "40"),
    ]
    assert "szCs" not in list_local_names(second)
    assert get_values(parse_part(result, "w/styles.xml").find(".//{*}rPr")) == [
        ("b", None),
        ("bCs", None),
        ("sz", "32"),
        ("szCs", "32"),
    ]


def test_latin_script_gets_the_formatting_of_a_complex_source():
    data = build_word_file(build_run("اذهب", '<w:bCs/><w:szCs w:val="40"/><w:rtl/>'))
    properties = parse_part(render_sample("a.docx", data, ["Go"], languages=("ar", "en"))).find(".//{*}rPr")
    assert get_values(properties)[:5] == [
        ("b", None),
        ("bCs", None),
        ("sz", "40"),
        ("szCs", "40"),
        ("rtl", "0"),
    ]


@pytest.mark.parametrize(("languages", "expected"), [(("en", "ar"), "1"), (("he", "en"), "0")])
def test_tables_follow_the_direction(languages, expected):
    cells = "".join(f"<w:tc><w:p>{build_run(text)}</w:p></w:tc>" for text in ("Total", "12"))
    table = f"</w:p><w:tbl><w:tblPr><w:tblStyle/><w:tblW/></w:tblPr><w:tr>{cells}</w:tr></w:tbl><w:p>"
    root = parse_part(render_sample("a.docx", build_word_file(table), ["x"], languages=languages))
    assert get_values(root.find(".//{*}tblPr")) == [
        ("tblStyle", None),
        ("bidiVisual", expected),
        ("tblW", None),
    ]
    assert get_values(root.iter("{*}bidi")) == [("bidi", expected)] * 2


def test_text_in_another_language_is_copied():
    data = build_word_file(
        build_run("They say")
        + build_run(" joie de ", FRENCH)
        + build_run("vivre ", FRENCH + ITALIC)
        + build_run("here.")
    )
    assert list_sources("a.docx", data) == ["They say <x1/> here."]
    root = parse_part(render_sample("a.docx", data, ["Dicen <x1/> aquí."]))
    assert [
        (element.findtext("{*}t"), get_values(element.find("{*}rPr"))) for element in root.iter("{*}r")
    ] == [
        ("Dicen ", [("lang", "es-ES")]),
        ("joie de ", [("lang", "fr-FR")]),
        ("vivre", [("lang", "fr-FR"), ("i", None)]),
        (" aquí.", [("lang", "es-ES")]),
    ]


@pytest.mark.parametrize(
    ("content", "styles", "expected"),
    [
        (build_run("Ouvrez la porte.", FRENCH), None, []),
        (build_run("Open the door.", FRENCH), None, ["Open the door."]),
        (build_run("Say ") + build_run("Привет", '<w:lang w:val="ru-RU"/>'), None, ["Say <x1/>"]),
        (build_run("Say ") + build_run("こんにちは", '<w:lang w:eastAsia="ja-JP"/>'), None, ["Say <x1/>"]),
        (build_run("Restaurant", '<w:lang w:eastAsia="ja-JP" w:bidi="ar-SA"/>'), None, ["Restaurant"]),
        (build_run("Rendez", FRENCH) + build_run("vous here"), None, ["Rendezvous here"]),
        (
            build_run("Menu", FRENCH),
            f"<w:docDefaults><w:rPrDefault><w:rPr>{FRENCH}</w:rPr></w:rPrDefault></w:docDefaults>",
            ["Menu"],
        ),
        (
            '<w:pPr><w:pStyle w:val="Quote"/></w:pPr>' + build_run("Ouvrez la porte."),
            '<w:style w:styleId="Quote"><w:basedOn w:val="French"/></w:style>'
            f'<w:style w:styleId="French"><w:basedOn w:val="Quote"/><w:rPr>{FRENCH}</w:rPr></w:style>',
            [],
        ),
    ],
)
def test_only_plausible_language_tags_are_trusted(content, styles, expected):
    assert list_sources("a.docx", build_word_file(content, styles)) == expected


def test_text_in_graphics_is_translated():
    paragraph = (
        '<a:p><a:r><a:rPr lang="en-US"/><a:t>Plan </a:t></a:r><a:r><a:rPr dirty="0"/><a:t>the </a:t></a:r>'
        '<a:r><a:rPr b="1"/><a:t>work</a:t></a:r><a:br/>'
        "<a:fld><a:t>[VALUE]</a:t></a:fld><a:endParaRPr/></a:p>"
    )
    chart = "<strCache><pt><v>Sales</v></pt></strCache><numCache><pt><v>NaN</v></pt></numCache>"
    labels = '<a:docPr name="Picture 1" descr="A cat"/><a:cNvPr descr="my cat.png"/>'
    image = f"<w:r><w:drawing>{labels}</w:drawing></w:r>"
    data = build_word_file(build_run("See ") + image, graphics={"chart": chart, "diagramData": paragraph})
    assert list_sources("a.docx", data) == ["See <x1/>", "A cat", "Plan the <g1>work</g1>", "Sales"]
    check_identity("a.docx", data)
    translations = ["Ver <x1/>", 'Un "gato"', "<g1>Obra</g1>\n& plan", "Ventas"]
    result = render_sample("a.docx", data, translations, languages=("en", "ar"))
    assert parse_part(result).find(".//{*}docPr").attrib == {"name": "Picture 1", "descr": 'Un "gato"'}
    assert list(parse_part(result, "w/chart.xml").itertext()) == ["Ventas", "NaN"]
    [written] = parse_part(result, "w/diagramData.xml")
    assert list_local_names(written) == ["pPr", "r", "br", "r", "br", "fld", "endParaRPr"]
    assert list(written.itertext()) == ["Obra", "& plan", "[VALUE]"]
    assert (written[0].attrib, written[1][0].attrib) == ({"rtl": "1"}, {"b": "1", "lang": "ar-EG"})


def test_a_typed_line_break_is_written():
    root = parse_part(render_sample("a.docx", build_word_file(build_run("One two", BOLD)), ["Uno \r\ndos\n"]))
    assert [(list_local_names(element), element[-1].text) for element in root.iter("{*}r")] == [
        (["rPr", "t"], "Uno"),
        (["rPr", "br"], None),
        (["rPr", "t"], "dos"),
    ]


def test_invalid_packages_are_rejected():
    buffer = io.BytesIO()
    ZipFile(buffer, "w").close()
    for data, message in [
        (buffer.getvalue(), "not a Word"),
        (b"text", "damaged"),
        (build_word_file("<"), "well-formed"),
    ]:
        with pytest.raises(InputError, match=message):
            open_sample("a.docx", data)


@pytest.mark.parametrize("name", ["press-release.en.docx", "word-features.en.docx"])
def test_real_files_keep_their_structure(shared_data, name):
    data = (shared_data / "formats" / name).read_bytes()
    check_identity(name, data)
    result = render_sample(name, data, uppercase_text)
    before, after = parse_part(data, "word/document.xml"), parse_part(result, "word/document.xml")
    assert count_structural_elements(after) == count_structural_elements(before)
    assert "".join(after.itertext()) != "".join(before.itertext())
    assert "".join(after.itertext()).lower() == "".join(before.itertext()).lower()
