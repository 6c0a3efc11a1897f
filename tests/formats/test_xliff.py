import zipfile

import pytest
from bilingual import (
    build_trados_unit,
    build_trans_unit,
    build_xliff1,
    build_xliff2,
    build_xliff2_unit,
    read_pairs,
    write_file,
)

from phrasewright.errors import InputError
from phrasewright.formats.pairs import languages_of, read_corpus

MACHINE, FUZZY = "unreviewed machine translation", "unreviewed fuzzy match"
PROPOSAL = "<alt-trans><source>Open</source><target>Abierto</target></alt-trans>"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (build_xliff1(build_trans_unit(children=PROPOSAL)), None),
        (build_xliff1(build_trans_unit(target=None, children=PROPOSAL)), "not translated"),
        (build_xliff1(build_trans_unit(target=" ")), "not translated"),
        (build_xliff1(build_trans_unit(target="Open", state='state="needs-translation"')), "not translated"),
        (build_xliff1(build_trans_unit(state='state="needs-review-translation"')), None),
        (build_xliff1(build_trans_unit(state='state-qualifier="leveraged-mt"')), MACHINE),
        (build_xliff1(build_trans_unit(state='state="final" state-qualifier="mt-suggestion"')), None),
        (build_xliff1(build_trans_unit(state='state-qualifier="fuzzy-match"')), FUZZY),
        (build_xliff1(build_trans_unit(state='state-qualifier="rejected-grammar"')), "rejected"),
        (build_xliff1(f'<group translate="no">{build_trans_unit()}</group>'), "not to be translated"),
        (build_xliff1(build_trans_unit(attributes='mq:status="MachineTranslated"')), MACHINE),
        (build_xliff1(build_trans_unit(attributes='mq:status="PreTranslated" mq:percent="85"')), FUZZY),
        (build_xliff1(build_trans_unit(attributes='mq:status="Proofread" translate="no"')), None),
        (build_xliff1(build_trados_unit('conf="Draft" origin="nmt"')), MACHINE),
        (build_xliff1(build_trados_unit('conf="Translated" origin="mt" locked="true"')), None),
        (build_xliff1(build_trados_unit('conf="Draft" origin="tm" percent="80"')), FUZZY),
        (build_xliff1(build_trados_unit('conf="RejectedSignOff"')), "rejected"),
        (
            build_xliff1(
                build_trados_unit(
                    "", '<mrk mtype="x-sdl-deleted">Ver</mrk><mrk mtype="x-sdl-added">Abrir</mrk>'
                )
            ),
            None,
        ),
        (build_xliff2(build_xliff2_unit()), None),
        (build_xliff2(build_xliff2_unit(state='state="initial" subState="a:mt"')), MACHINE),
        (build_xliff2(build_xliff2_unit(state='state="reviewed" subState="a:mt"')), None),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_only_what_a_person_wrote_or_confirmed_is_read(tmp_path, text, reason):
    [file] = read_corpus(write_file(tmp_path, "a.xlf", text), "en", "es")
    assert (file.targets, file.skipped) == (([], {reason: 1}) if reason else (["Abrir"], {}))


@pytest.mark.parametrize(
    "text",
    [
        build_xliff1(build_trans_unit('<g id="4">a</g> {0}<x id="9"/>', '<x id="9"/>{0} <g id="4">A</g>')),
        build_xliff1(
            build_trans_unit(
                '<bpt id="1">[b]</bpt>a<ept id="1">[/b]</ept> <ph id="2">{0}</ph><ph id="3">[br]</ph>',
                '<ph id="1">[br]</ph><ph id="2">{0}</ph> <bpt id="3">[b]</bpt>A<ept id="3">[/b]</ept>',
            )
        ),
        build_xliff1(
            build_trans_unit(
                '<bx id="1" rid="r"/>a<ex id="2" rid="r"/> <x id="3"/><x id="4"/>',
                '<x id="4"/><x id="3"/> <bx id="1" rid="r"/>A<ex id="2" rid="r"/>',
            ),
            header='<sdl:tag id="3"><sdl:ph>{0}</sdl:ph></sdl:tag>',
        ),
        build_xliff2(
            build_xliff2_unit(
                '<pc id="1">a</pc> <ph id="2" dataRef="d"/><ph id="3"/>',
                '<ph id="3"/><ph id="2" dataRef="d"/> <sc id="1"/><cp hex="41"/><ec startRef="1"/>',
                data='<originalData><data id="d">{0}</data></originalData>',
            )
        ),
    ],
    ids=["g", "bpt", "bx", "pc"],
)
def test_every_type_of_code_gives_the_same_tags(tmp_path, text):
    assert read_pairs(write_file(tmp_path, "a.xlf", text)) == [("<g1>a</g1> {0}<x2/>", "<x2/>{0} <g1>A</g1>")]


def test_segments_are_paired_by_their_ids(tmp_path):
    text = build_xliff1(
        '<trans-unit id="1"><source>A. B.</source><seg-source><mrk mtype="seg" mid="1">A.</mrk> '
        '<mrk mtype="seg" mid="2">B.</mrk></seg-source><target><mrk mtype="seg" mid="2">b.</mrk> '
        '<mrk mtype="seg" mid="1">a.</mrk></target><note>Short</note></trans-unit>'
    )
    [file] = read_corpus(write_file(tmp_path, "a.xlf", text), "en", "es")
    assert (file.sources, file.targets) == (["A.", "B."], ["a.", "b."])
    assert file.details[0].metadata == {"tuid": "1", "file": "a", "notes": ["Short"]}


def test_declared_languages_determine_the_direction(tmp_path):
    path = write_file(tmp_path, "a.xlf", build_xliff2(build_xliff2_unit(), 'srcLang="en-GB" trgLang="es_es"'))
    assert languages_of(path) == ("en-GB", "es-ES")
    assert read_pairs(path, "es", "en") == [("Abrir", "Open")]
    with pytest.raises(InputError, match=r"a\.xlf has no en-fr translations: its languages are en-GB, es-ES"):
        read_pairs(path, "en", "fr")


def test_a_memoq_archive_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.mqxlz", "w") as archive:
        archive.writestr("document.mqxliff", build_xliff1(build_trans_unit()))
    assert read_pairs(tmp_path / "a.mqxlz") == [("Open", "Abrir")]


def test_the_same_strings_in_tmx_and_xliff_are_the_same_pairs(shared_data):
    from_tmx, from_xliff = (
        read_pairs(shared_data / "formats" / f"openxliff.en-es.{suffix}") for suffix in ("tmx", "xlf")
    )
    assert sorted(from_tmx) == sorted(from_xliff)
    assert len(from_tmx) == 519
