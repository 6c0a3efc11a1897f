"""Features of software messages: access keys, columns and ASCII quotation marks."""

import pytest

from phrasewright.text.tokens import Tokenizer

VERBS = {"open": "abrir", "save": "guardar", "close": "cerrar", "copy": "copiar"}
NOUNS = {"file": "archivo", "window": "ventana", "folder": "carpeta"}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Fill the _water tank", "Llene el depósito de _agua"),
        ("Fill the water t&ank:", "Llene el &depósito de agua:"),
        ("Fi_ll the water tank", "_Llene el depósito de agua"),
        ("Fill the wa&ter tank...", "Llene el depósito de &agua..."),
    ],
)
def test_a_label_is_translated_and_keeps_one_access_key(engine, source, expected):
    assert engine.translate(source).text == expected


@pytest.mark.parametrize(
    ("source", "code"),
    [("Fill the _water tank.", "_water"), ("fill the _water tank", "_water"), ("Fill Py_tank", "Py_tank")],
)
def test_an_underscore_in_an_identifier_is_not_an_access_key(engine, source, code):
    assert code in engine.translate(source).text


def test_access_keys_from_the_memory_apply_only_to_labels_with_a_key(train_on):
    engine = train_on(
        [
            (f"{verb.title()} the {noun}", f"_{VERBS[verb].title()} la {NOUNS[noun]}")
            for verb in VERBS
            for noun in NOUNS
        ]
    )
    assert engine.translate("Save the window").text == "Guardar la ventana"
    assert engine.translate("Save the &window").text == "&Guardar la ventana"


def test_a_japanese_label_has_its_key_in_brackets(train_on):
    nouns = {"File": "ファイル", "Window": "ウィンドウ", "Folder": "フォルダー"}
    engine = train_on(
        [(noun + end, word + end) for noun, word in nouns.items() for end in ("", ":", "...")], target="ja"
    )
    assert engine.translate("Fi_le").text == "ファイル(_L)"
    assert engine.translate("&Window:").text == "ウィンドウ(&W):"


def test_column_separators_are_preserved(engine):
    assert engine.translate("  -f, --fill      fill the  water tank").text == (
        "  -f, --fill      llene el depósito de agua"
    )


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("plik ,,%s''.", ["plik", ",,", "%s", "''", "."]),
        ("(,,a'')", ["(", ",,", "a", "''", ")"]),
        ("a,,b ''", ["a", ",", ",", "b", "''"]),
    ],
)
def test_quotes_typed_as_two_commas_and_two_apostrophes_are_one_token_each(text, tokens):
    assert [token.text for token in Tokenizer("pl").tokenize(text)] == tokens


def test_doubled_apostrophes_are_quotes_only_after_an_opening_mark(train_on):
    engine = train_on(
        [
            (f"{verb} the {noun} ``%s''", f"{VERBS[verb]} la {NOUNS[noun]} ,,%s''")
            for verb in VERBS
            for noun in NOUNS
        ]
    )
    assert engine.translate("save the window ''{0}''").text == "guardar la ventana ''{0}''"
