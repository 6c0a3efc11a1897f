"""`¿` and `¡` are paired with `?` and `!`."""

import pytest

VERBS = {"Delete": "Eliminar", "Open": "Abrir", "Save": "Guardar"}
NOUNS = {"file": "archivo", "text": "texto", "report": "informe"}
STATEMENTS = [(f"{verb} the {noun}.", f"{VERBS[verb]} el {NOUNS[noun]}.") for verb in VERBS for noun in NOUNS]


def test_memory_without_questions_gives_paired_marks(train_on):
    engine = train_on(STATEMENTS)
    expected = {
        "Delete the file?": "¿Eliminar el archivo?",
        "Save the text!": "¡Guardar el texto!",
        "Open the file. Save the text?": "Abrir el archivo. ¿Guardar el texto?",
        "Open the file (save the text?)": "Abrir el archivo (¿guardar el texto?)",
        'Open the file "Zorq"?': '¿Abrir el archivo "Zorq"?',
        "<b>Delete the file?</b>": "<b>¿Eliminar el archivo?</b>",
        "Delete the file?\tSave the text?": "¿Eliminar el archivo?\t¿Guardar el texto?",
        "Delete the file Dr. Zorq?": "¿Eliminar el archivo Dr. Zorq?",
    }
    assert {source: engine.translate(source).text for source in expected} == expected
    for source in ("Open the file ? text", "Open the file != text", 'Open the "?" file', "Open the file (?)"):
        assert {"¿", "¡"}.isdisjoint(engine.translate(source).text)


def test_opening_mark_is_neither_doubled_nor_left_unclosed(train_on):
    engine = train_on(
        [(f"Shall we {source[:-1].lower()}?", f"¿{target[:-1]}?") for source, target in STATEMENTS]
    )
    assert engine.translate("Shall we save the file?").text == "¿Guardar el archivo?"
    assert engine.translate("Shall we save the file").text == "Guardar el archivo"


@pytest.mark.parametrize(
    ("target", "questions"), [("pt", []), ("es", [("Open the text?", "Abrir el texto?")])]
)
def test_target_without_inverted_marks_gets_none(train_on, target, questions):
    engine = train_on(STATEMENTS + questions, target=target)
    assert engine.translate("Delete the file?").text == "Eliminar el archivo?"


def test_completion_adds_no_mark_after_the_typed_text(train_on):
    assert train_on(STATEMENTS).complete("Delete the file?", "Guardar ").count("¿") == 0
