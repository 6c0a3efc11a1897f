"""The checks of negations and units."""

import pytest

from phrasewright.checks.translation import check_translation


def list_findings(source, target, languages, engine=None):
    return [
        (
            finding.kind,
            *(
                text[slice(*span)]
                for text, spans in ((source, finding.source_spans), (target, finding.target_spans))
                for span in spans
            ),
        )
        for finding in check_translation(source, target, tuple(languages.split("-")), engine)
    ]


@pytest.mark.parametrize(
    ("source", "target", "languages", "expected"),
    [
        ("It hasn’t been saved.", "Se ha guardado.", "en-es", ("negation", "hasn’t")),
        ("Use no more than 5 files.", "Use más de 5 archivos.", "en-es", ("negation", "no")),
        ("Use more than 5 files.", "Нужно не более 5 файлов.", "en-ru", ("negation", "не")),
        ("There are no more files.", "Hay archivos.", "en-es", ("negation", "no")),
        ("Open the door.", "No abra la puerta.", "en-es", ("negation", "No")),
        ("It is unencrypted.", "Está cifrado.", "en-es", ("negation", "unencrypted")),
        ("Do not open it and do not shake it.", "No lo abra y agítelo.", "en-es", ("negation", "not")),
        ("Close without saving.", "Speichern und schließen.", "en-de", ("negation", "without")),
        ("Файл не найден.", "Fichier trouvé.", "ru-fr", ("negation", "не")),
        ("Never delete it.", "删除它。", "en-zh", ("negation", "Never")),
        ("Do not report the error.", "Informe del error.", "en-es", ("negation", "not")),
        (
            "Do not give the second dose to the patient in week one if the test is not complete.",
            "Administre la segunda dosis al paciente en la semana uno si la prueba no está completa.",
            "en-es",
            ("negation", "not"),
        ),
        ("Heat to 400 °F.", "Caliente a 400 °C.", "en-es", ("number", "400 °F", "400 °C")),
        ("Take 5 mg.", "Nehmen Sie 5 g.", "en-de", ("number", "5 mg", "5 g")),
        ("Give 5 mg/dL.", "Dé 5 mg/L.", "en-es", ("number", "5 mg/dL", "5 mg/L")),
        ("Give 400 IU.", "Donnez 400 mg.", "en-fr", ("number", "400 IU", "400 mg")),
        ("Wait 3 days.", "Warten Sie 3 Wochen.", "en-de", ("number", "3 days", "3 Wochen")),
        ("Walk 7 miles.", "Camine 7 kilómetros.", "en-es", ("number", "7 miles", "7 kilómetros")),
    ],
)
def test_a_changed_meaning_is_found(source, target, languages, expected):
    assert list_findings(source, target, languages) == [expected]


@pytest.mark.parametrize(
    ("source", "target", "languages"),
    [
        ("The name is invalid.", "El nombre no es válido.", "en-es"),
        ("Use at least 5 files.", "Нужно не менее 5 файлов.", "en-ru"),
        ("Не более 5 файлов.", "At most 5 files.", "ru-en"),
        ("Use no more than 5 files.", "Use 5 archivos como máximo.", "en-es"),
        ("Use at least 5 files.", "Use no menos de 5 archivos.", "en-es"),
        ("Use up to 5 files.", "Nicht mehr als 5 Dateien verwenden.", "en-de"),
        ("I see nothing.", "No veo nada.", "en-es"),
        ("However, it works.", "Sin embargo, funciona.", "en-es"),
        ("Failed to open it.", "Konnte nicht geöffnet werden.", "en-de"),
        ("It returns None.", "Devuelve None.", "en-es"),
        ("Do not open it.", "Aua e tatalaina.", "en-sm"),
        ("It has 5 MB.", "Il fait 5 Mo.", "en-fr"),
        ("Give 400 IU a day.", "Dé 400 UI/día.", "en-es"),
        ("I support Amendment No 4.", "Apoyo la enmienda 4.", "en-es"),
        ("It weighs 3 kg.", "Pesa 3 kilogramos.", "en-es"),
    ],
)
def test_a_rewording_passes(source, target, languages):
    assert list_findings(source, target, languages) == []


def test_an_engine_detects_antonyms(train_on):
    engine = train_on([("honest", "sincero"), ("He is tall.", "Es alto."), ("He is honest.", "Es sincero.")])
    assert list_findings("He is dishonest.", "Es sincero.", "en-es") == []
    assert list_findings("He is dishonest.", "Es sincero.", "en-es", engine) == [("negation", "dishonest")]


def test_references_have_few_false_positives(shared_data):
    pair_count = false_positive_count = 0
    for name, languages in (
        ("software.en-es", "en-es"),
        ("general.en-es", "en-es"),
        ("software.en-de", "en-de"),
    ):
        sides = [
            (shared_data / name / f"dev.{code}").read_text("utf-8").split("\n")
            for code in languages.split("-")
        ]
        for pair in zip(*sides, strict=True):
            pair_count += 1
            false_positive_count += any(kind == "negation" for kind, *_ in list_findings(*pair, languages))
    assert false_positive_count < pair_count / 100
