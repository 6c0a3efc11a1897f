import io
import re
import zipfile

import pytest
from bilingual import pairs, saved, trados_unit, trans_unit, unit2, xliff1, xliff2
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from phrasewright.documents import xliff
from phrasewright.documents.document import Filled, Unit
from phrasewright.documents.opening import open_document
from phrasewright.errors import InputError
from phrasewright.formats.pairs import languages_of
from phrasewright.formats.segment_state import CONFIRMED, MACHINE_DRAFT, Review, SegmentState

SEGMENTED = (
    '<trans-unit id="1"><source>A. B.</source><seg-source><g id="1"><mrk mtype="seg" mid="1">A.</mrk></g> '
    '<mrk mtype="seg" mid="2">B.</mrk></seg-source>{}</trans-unit>'
)
CODES = (
    '<g id="1">a<x id="2"/></g><bpt id="3">[</bpt><bx id="4"/>b<ept id="3">]</ept><ex id="4"/>'
    '<ph id="5">%s</ph>'
)


def opened(tmp_path, text):
    return xliff.read(saved(tmp_path, "in.xlf", text), ("en", "es"), None)


def rendered(tmp_path, document, *translations):
    return saved(tmp_path, "out.xlf", document.render(translations).decode())


@pytest.mark.parametrize(
    ("text", "machine", "confirmed"),
    [
        (
            xliff1(trans_unit(target=None)),
            '<target state="needs-review-translation" state-qualifier="mt-suggestion">Abrir',
            '<target state="translated">Abrir',
        ),
        (xliff1(trans_unit(target="Open", state='state="new"')), "mt-suggestion", "translated"),
        (xliff1(trans_unit(target="", attributes='approved="yes"')), 'approved="no"', 'state="translated"'),
        (
            xliff1(trans_unit(target="", attributes='mq:status="NotStarted"')),
            "MachineTranslated",
            "ManuallyConfirmed",
        ),
        (xliff1(trados_unit('origin="source"', "Open")), 'origin="mt"', 'conf="Translated"'),
        (xliff2(unit2(target=None), 'srcLang="en"'), 'state="initial" subState=', 'state="translated">'),
    ],
    ids=["1.2", "copy", "approved", "memoQ", "Trados", "2.0"],
)
def test_machine_output_is_marked_and_never_learned_from(tmp_path, text, machine, confirmed):
    document = opened(tmp_path, text)
    assert document.units == [Unit("Open")]
    path = rendered(tmp_path, document, Filled("Abrir"))
    assert machine in path.read_text()
    assert (pairs(path), languages_of(path)) == ([], ("en", "es"))
    path = rendered(tmp_path, document, Filled("Abrir", confirmed=True))
    assert confirmed in path.read_text()
    assert pairs(path) == [("Open", "Abrir")]


def test_only_open_segments_are_units_and_nothing_else_changes(tmp_path):
    body = [
        trans_unit(target=None, attributes='translate="no"'),
        trans_unit(target=None, attributes='mq:locked="locked"'),
        trados_unit('locked="true"', ""),
        f'<group translate="no"><!-- why -->{trans_unit(target=None)}</group>',
        trans_unit(state='state="new"'),
    ]
    document = opened(tmp_path, text := xliff1("".join(body)))
    assert document.units == [Unit("Open", "Abrir", state=SegmentState(review=Review.INITIAL))]
    assert etree.canonicalize(from_file=str(rendered(tmp_path, document, None)), with_comments=True) == (
        etree.canonicalize(text, with_comments=True)
    )


def test_a_persons_segment_stays_a_persons_beside_a_machines(tmp_path):
    document = opened(
        tmp_path, xliff1(SEGMENTED.format('<target><mrk mtype="seg" mid="2">b.</mrk></target>'))
    )
    assert document.units == [Unit("A."), Unit("B.", "b.", state=CONFIRMED)]
    path = rendered(tmp_path, document, Filled("a."), None)
    assert '>a.</mrk></g> <mrk mtype="seg" mid="2">b.</mrk></target>' in path.read_text()
    assert pairs(path) == [("B.", "b.")]
    assert xliff.read(path, ("en", "es"), None).units == [
        Unit("A.", "a.", state=MACHINE_DRAFT),
        document.units[1],
    ]


@given(st.lists(st.sampled_from(["<g1>", "</g1>", "<x2/>", "<g3>", "</g3>", "<x4/>", "<x5/>", "%s", "<&\0"])))
def test_every_code_is_written_once_and_no_end_before_its_start(tmp_path_factory, parts):
    document = opened(tmp_path_factory.getbasetemp(), xliff1(trans_unit(CODES, None)))
    assert document.units == [Unit("<g1>a<x2/></g1><g3><x4/>b</g3><x5/>%s")]
    [target] = etree.fromstring(document.render([Filled("".join(parts))])).iter("{*}target")
    names = [etree.QName(element).localname for element in target.iterdescendants()]
    assert sorted(names) == ["bpt", "bx", "ept", "ex", "g", "ph", "x"]
    assert names.index("bpt") < names.index("ept")
    assert names.index("bx") < names.index("ex")


def test_codes_follow_the_translation_in_xliff_2(tmp_path):
    source = '<pc id="1">red</pc> <mrk id="m" translate="no">Acme</mrk>'
    document = opened(tmp_path, xliff2(unit2(source, None)))
    assert '<target><mrk id="m" translate="no">Acme</mrk><cp hex="001B"/><pc id="1">rojo</pc></target>' in (
        document.render([Filled("<x2/>\x1b<g1>rojo</g1>")]).decode()
    )


def test_a_memoq_archive_keeps_its_skeleton(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.mqxlz", "w") as archive:
        archive.writestr("document.mqxliff", xliff1(trans_unit(target="")))
        archive.writestr("skeleton.xml", "bones")
    data = open_document(tmp_path / "a.mqxlz", ("en", "es")).render([Filled("Abrir")])
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert archive.read("skeleton.xml") == b"bones"
        assert b">Abrir<" in archive.read("document.mqxliff")


@pytest.mark.parametrize(
    "languages", ['srcLang="en" trgLang="fr"', 'srcLang="es" trgLang="en"', 'srcLang="de"']
)
def test_other_languages_are_refused(tmp_path, languages):
    with pytest.raises(InputError, match=r"in\.xlf is to be translated from .* but the engine"):
        opened(tmp_path, xliff2(unit2(), languages))


@pytest.mark.parametrize(
    "name", ["memoq.en-fr.xlf", "okapi-xliff2.en-fr.xlf", "trados-studio-html.en-es.sdlxliff"]
)
def test_real_files_read_back_as_they_were_filled(shared_data, tmp_path, name):
    languages = languages_of(path := shared_data / "formats" / name)
    document = xliff.read(path, languages, None)
    expected = [(unit.source, f"¡{unit.source}") for unit in document.units]
    assert expected
    assert (
        pairs(rendered(tmp_path, document, *(Filled(text, True) for _, text in expected)), *languages)
        == expected
    )


def test_a_protected_range_is_copied_with_its_markers(tmp_path):
    protected = '<sm id="m" translate="no"/>Red <ph id="1"/>Box<em startRef="m"/>'
    document = opened(tmp_path, xliff2(unit2(f"Open {protected} now", None)))
    assert document.units == [Unit("Open <x1/> now")]
    path = rendered(tmp_path, document, Filled("Abra ya <x1/>", confirmed=True))
    assert f"<target>Abra ya {protected}</target>" in path.read_text()
    assert pairs(path) == [("Open <x1/> now", "Abra ya <x1/>")]


def test_a_protected_range_can_span_segments(tmp_path):
    start, end = '<sm id="m" translate="no"/>One.', 'Three<em startRef="m"/>'
    sources = (f"Say {start}", "Two.", f"{end} twice")
    body = "".join(f"<segment><source>{source}</source></segment>" for source in sources)
    document = opened(tmp_path, xliff2(f'<unit id="1">{body}</unit>'))
    assert [unit.source for unit in document.units] == ["Say <x1/>", "<x1/>", "<x1/> twice"]
    text = document.render([Filled("<x1/>Diga "), Filled("<x1/>"), Filled(" dos veces<x1/>")]).decode()
    assert re.findall("<target>(.*?)</target>", text) == [f"Diga {start}", "Two.", f"{end} dos veces"]


def test_a_protected_range_can_cross_a_pair_and_enclose_translatable_text(tmp_path):
    source = (
        '<sm id="m" translate="no"/>A<sm id="n" translate="yes"/>red<em startRef="n"/>B'
        '<pc id="1">C<em startRef="m"/> box</pc>'
    )
    document = opened(tmp_path, xliff2(unit2(source, None)))
    [unit] = document.units
    assert re.sub("<[^>]*>", "", unit.source) == "red box"
    text = document.render([Filled(unit.source.replace("red", "rojo"))]).decode()
    assert f"<target>{source.replace('red', 'rojo')}</target>" in text


def test_subflows_are_units_and_survive_an_edit_of_their_segment(tmp_path):
    code = '<ph id="1">[img <sub>{} <ph id="2">[a <sub>{}</sub>]</ph></sub>]</ph>'.format
    document = opened(tmp_path, xliff1(trans_unit(f"See {code('Map', 'Big')}", None)))
    assert [unit.source for unit in document.units] == ["See <x1/>", "Map <x1/>", "Big"]
    path = rendered(tmp_path, document, Filled("Vea <x1/>"), Filled("Mapa <x1/>", True), Filled("Grande"))
    document = xliff.read(path, ("en", "es"), None)
    assert [unit.state for unit in document.units] == [MACHINE_DRAFT, CONFIRMED, MACHINE_DRAFT]
    text = document.render([Filled("Mire <x1/>"), None, None]).decode()
    assert f">Mire {code('Mapa', 'Grande')}</target>" in text
