import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FOUR_PAIRS

from phrasewright.checks.translation import check_translation
from phrasewright.formats.concept import Concept


def list_findings(source, target, engine=None, languages=("en", "es")):
    return [
        (
            finding.kind,
            " ".join(source[start:end] for start, end in finding.source_spans),
            " ".join(target[start:end] for start, end in finding.target_spans),
        )
        for finding in check_translation(source, target, languages, engine)
    ]


COPIED_PHRASE = "keep the lid shut at all times"


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Stop.", " <b></b>", ("empty", "Stop.", "")),
        ("In 2016.", "En 2006.", ("number", "2016", "2006")),
        ("Wait 5 days.", "Espere unos días.", ("number", "5", "")),
        ("1.5 million", "15 millones", ("number", "1.5", "15")),
        ("Row 3", "Fila 15", ("number", "3", "15")),
        ("<b>Go</b>", "<b>Ir", ("tag", "</b>", "")),
        ('<a href="x">Go</a>', '<a href="y">Ir</a>', ("tag", '<a href="x">', '<a href="y">')),
        ("<b><i>Go</i></b>", "<b><i>Ir</b></i>", ("tag", "", "</b>")),
        ("Hi {name}", "Hola {nombre}", ("placeholder", "{name}", "{nombre}")),
        ("%s has %d", "%d tiene %s", ("placeholder", "%s", "%d")),
        ("See https://a.example/x", "Vea", ("url", "https://a.example/x", "")),
        ("Close the lid.", "Close the lid.", ("untranslated", "Close the lid.", "Close the lid.")),
        (
            f"Stop, {COPIED_PHRASE}.",
            f"Pare, {COPIED_PHRASE}.",
            ("untranslated", COPIED_PHRASE, COPIED_PHRASE),
        ),
    ],
)
def test_each_error_is_reported_with_its_spans(source, target, expected):
    assert list_findings(source, target) == [expected]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("", ""),
        ("3 days, 1 week and twenty years", "tres días, una semana y 20 años"),
        ("the 21st century, the 1st time", "el siglo XXI, la primera vez"),
        ("at 3 p.m. in the 1990s", "a las 15:00 en los años 90"),
        ("1.5 billion", "1.500 millones"),
        ("%s has %d", "%2$d tiene %1$s"),
        ("%d/%d &amp; more", "%d de %d y más"),
        ("open <file>", "abrir <archivo>"),
        ('<img alt="A cat"/>Cat', '<img alt="Un gato" />Gato'),
        ("Microsoft Word", "Microsoft Word"),
        (f'It says "{COPIED_PHRASE}".', f"Dice «{COPIED_PHRASE}»."),
    ],
)
def test_valid_translations_pass(source, target):
    assert list_findings(source, target) == []


def test_variants_of_one_language_may_have_identical_text():
    assert list_findings("Close the lid.", "Close the lid.", languages=("en-US", "en-GB")) == []


def test_an_engine_detects_an_untranslated_label(engine):
    assert list_findings("File", "File") == []
    assert list_findings("File", "File", engine) == [("untranslated", "File", "File")]
    assert list_findings("Zqxwv", "Zqxwv", engine) == []


def test_terms_are_checked_against_the_termbase(train_on):
    engine = train_on(FOUR_PAIRS)
    engine.terms.add_concepts([Concept(("lid",), ("tapa",), forbidden=("tapón",))])
    assert list_findings("Shut the lid.", "Cierre la tapa.", engine) == []
    assert list_findings("Shut the lid.", "Cierre la cubierta.", engine) == [("term", "lid", "")]
    assert list_findings("Shut the lid.", "Cierre el tapón.", engine) == [("term", "lid", "tapón")]


FRAGMENTS = st.lists(
    st.sampled_from([*"10.,: -", "<b>", "</b>", "%s", "%1$d", "{a}", "p.m.", "million", "word "])
)


@given(FRAGMENTS.map("".join), FRAGMENTS.map("".join))
def test_every_finding_has_a_nonempty_span(source, target):
    assert all(source_text or target_text for _, source_text, target_text in list_findings(source, target))
    assert {kind for kind, _, _ in list_findings(source, source)} <= {"untranslated"}
