"""The checks of message syntax: ICU, placeholders of every format, and copied words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FOUR_PAIRS

from phrasewright.checks.pairs import PairOptions
from phrasewright.checks.source import check_source
from phrasewright.checks.translation import check_translation
from phrasewright.formats.concept import Concept

FILES = "{n, plural, one {# file} other {# files}}"
ONE_FILE = "You have {n, plural, =0 {no files} one {1 file} other {# files}}."
ROLE = "{role, select, admin {Owner} other {Guest}}"


def find_errors(source, target, language="es", engine=None, **options):
    findings = check_translation(source, target, ("en", language), engine, PairOptions(**options))
    return [(finding.kind, *(target[slice(*span)] for span in finding.target_spans)) for finding in findings]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (FILES, "{numero, plural, uno{# archivo} otro{# archivos}}", "syntax"),
        (FILES, "{numero, plural, one {# archivo} other {# archivos}}", "syntax"),
        (FILES, "{n, plural, uno {# archivo} other {# archivos}}", "syntax"),
        (FILES, "{n, plural, one {# archivo} one {# fichero} other {# archivos}}", "syntax"),
        (FILES, "{n, plural, offset:1 one {# archivo} other {# archivos}}", "syntax"),
        (FILES, "{n, select, one {archivo} other {archivos}}", "syntax"),
        (FILES, "{n, plural, one {# archivo} other {# archivos}", "syntax"),
        (FILES, "{n, plural, one {# archivo} other {d'# archivos}}", "syntax"),
        (FILES, "archivos", "syntax"),
        (FILES, "{n, plural, one {# archivo} other {varios archivos}}", "placeholder"),
        (FILES, "{n, plural, other {# archivos}}", "plural"),
        (ROLE, "{rol, seleccione, admin {Dueño} other {Invitado}}", "syntax"),
        (ROLE, "{role, select, jefe {Dueño} other {Invitado}}", "syntax"),
        ("{0,choice,0#none|1#{0} files}", "{0,choice,0#ninguno|uno#{0} archivos}", "syntax"),
        (FILES[:-1], FILES[:-1], "invalid-source"),
        ("$t(save) it", "$t(guardar) eso", "placeholder"),
        ("Pay {x, number, ::currency/EUR}", "Pague {x, number, ::moneda/EUR}", "placeholder"),
        ("To %email%", "A %el correo%", "placeholder"),
        ("Hi %(user name)s", "Hola %(nombre de usuario)s", "placeholder"),
        ("See :ref:`the guide <guide>`", "Vea :ref:`la guía <guía>`", "placeholder"),
        ("Run ``make all``", "Ejecute ``hacer todo``", "placeholder"),
        ("~a has ~d", "~d tiene ~a", "placeholder"),
        ("%d percent", "%d %", "placeholder"),
        ("%d%% done", "%d hecho", "placeholder"),
        ("[b]Stop[/b]", "[n]Pare[/n]", "tag"),
        ("See [help](docs/help)", "Vea [ayuda](docs/ayuda)", "tag"),
    ],
)
def test_a_syntax_error_is_found(source, target, expected):
    assert {error[0] for error in find_errors(source, target)} == {expected}


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        (FILES, "{n, plural, one {# archivo} many {# de archivos} other {# archivos}}", "es"),
        (FILES, "{n,plural,=0{Vacío}=1{Un archivo}other{{n, number} archivos}}", "es"),
        (FILES, "{n, plural, one {1 archivo} other {# archivos}}", "es"),
        (FILES, "{n} 個のファイル", "ja"),
        (
            ONE_FILE,
            "{n, plural, =0 {No tiene archivos.} one {Tiene # archivo.} other {Tiene # archivos.}}",
            "es",
        ),
        (ONE_FILE, "Vous avez {n, plural, =0 {aucun fichier} one {un fichier} other {# fichiers}}.", "fr"),
        ("{n} files", "{n, plural, one {# файл} few {# файла} many {# файлов} other {# файла}}", "ru"),
        ("{g, select, other {On {d, date, ::yMd}}}", "{g, select, other {El {d, date, short}}}", "es"),
        ("%file% to %email%", "A %email%, %file%", "es"),
        ("%d percent", "%d %%", "es"),
        ("%m/%d/%y", "%d/%m/%y", "es"),
        ("A :term:`list` in :guilabel:`Tools`", "Una :term:`lista <list>` en :guilabel:`Herramientas`", "es"),
    ],
)
def test_a_valid_translation_passes(source, target, language):
    assert find_errors(source, target, language) == []


def test_a_category_that_serves_several_numbers_needs_the_count():
    target = "{n, plural, one {один файл} few {# файла} many {# файлов} other {# файла}}"
    assert find_errors("{n, plural, one {a file} other {# files}}", target, "ru") == [("placeholder",)]


def test_spans_refer_to_the_whole_message():
    source = "{n, plural, one {# file of {who}} other {# files of {who}}}"
    target = "{n, plural, one {# archivo de {who}} other {# archivos de {quien}}}"
    assert find_errors(source, target) == [("placeholder", "{quien}")]


def test_an_apostrophe_is_syntax_only_in_message_format():
    assert find_errors("The {x}", "L'{x}", "fr") == []
    assert find_errors("The {x}", "L'{x}", "fr", is_icu=True) == [("syntax", "'{x}")]
    assert find_errors("The image {0}", "L'image {0}", "fr", is_java=True) == [("syntax", "'")]
    assert find_errors("The image {0}", "L''image {0}", "fr", is_java=True) == []


def test_an_invalid_source_message_is_reported():
    assert [finding.kind for finding in check_source("{n, plural, one {# file}}", "en")] == ["syntax"]
    assert check_source(FILES, "en") == []


def test_copied_unknown_words_are_found(train_on):
    engine = train_on(FOUR_PAIRS)
    source, target = "the sprocket of Anna", "la sprocket de Anna"
    assert find_errors(source, target, engine=engine) == [("unknown-word", "sprocket")]
    assert find_errors(source, target, engine=engine, is_confirmed=True) == []
    engine.terms.add_concepts([Concept(("sprocket",), (), do_not_translate=True)])
    assert find_errors(source, target, engine=engine) == []


def test_without_an_engine_only_a_copy_in_another_script_is_found():
    assert find_errors("Delete the sprocket in Linux", "Удалить sprocket в Linux", "ru") == [
        ("unknown-word", "sprocket")
    ]
    assert find_errors("A fatal error", "Un error fatal") == []


FRAGMENTS = st.lists(
    st.sampled_from([FILES, ROLE, "{n, plural, ", "other {", "{0,choice,0#", "|", *"{}#' a", "{x}"]),
    max_size=8,
).map("".join)


@given(FRAGMENTS, FRAGMENTS, st.booleans())
def test_any_pair_has_spans_within_its_texts(source, target, is_icu):
    for finding in check_translation(source, target, ("en", "es"), None, PairOptions(is_icu=is_icu)):
        for text, spans in ((source, finding.source_spans), (target, finding.target_spans)):
            assert all(0 <= start < end <= len(text) for start, end in spans)
    assert not {"syntax", "placeholder"} & {error[0] for error in find_errors(source, source, is_icu=is_icu)}
