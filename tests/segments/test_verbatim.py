"""Counts, identifiers and personal names in a sentence."""

import pytest

from phrasewright.corpus.vocabulary import NUMBER, PLACEHOLDER, get_class_id
from phrasewright.text.tokens import Tokenizer, TokenKind

COLOURS = {"brown": "marrón", "green": "verde", "white": "blanco", "black": "negro"}
NOUNS = {"file": "archivo", "user": "usuario", "name": "nombre", "baker": "panadero"}
VERBS = {"Open": "Abra", "Call": "Llame", "Mark": "Marque", "Print": "Imprima"}
PAIRS = [
    *(
        (f"{verb} {word}.", f"{VERBS[verb]} {translation}.")
        for verb in VERBS
        for word, translation in (COLOURS | NOUNS).items()
    ),
    *(
        (f"Now {verb.lower()} it.", f"Ahora {translation.lower()} eso.")
        for verb, translation in VERBS.items()
    ),
    ("Open file.txt.", "Abra archivo.txt."),
    ("Open user_name.", "Abra nombre_de_usuario."),
    ("Open fileName.", "Abra nombreDeArchivo."),
    ("Open Miller.", "Abra casa."),
    ("Open e.g. it.", "Abra p.ej. eso."),
]


@pytest.mark.parametrize(
    "text",
    [
        "%d",
        "%5lu",
        "%1$d",
        "%.1f",
        "%d/%d",
        "%d%%",
        "%n",
        "%(n)s",
        "%(size)d",
        "{count}",
        "{{ count }}",
        "%{count}",
        "{fileCount}",
        "{num_files}",
        "{plural.count}",
        "{0:N0}",
        "{:,}",
        "{0, number}",
        ":count",
        "$COUNT$",
    ],
)
def test_numeric_placeholder_is_read_as_a_number(text):
    [token] = Tokenizer("en").tokenize(text)
    assert get_class_id(token.text, token.kind) == NUMBER


@pytest.mark.parametrize("text", ["%s", "%1", "{0}", "{name}", "{country}", "{account}", "%s/%d", "{0:>4}"])
def test_other_placeholder_is_not_read_as_a_number(text):
    assert get_class_id(text, TokenKind.PLACEHOLDER) == PLACEHOLDER


@pytest.mark.parametrize("memory", [False, True])
def test_count_takes_the_position_of_a_number(train_on, memory):
    nouns = {"files": "archivos", "images": "imágenes", "pages": "páginas"}
    pairs = [(f"%s {noun}", f"{translation} %s") for noun, translation in nouns.items()]
    pairs += [
        (f"{count} {noun}", f"{count} {translation}")
        for noun, translation in nouns.items()
        for count in (2, 7)
    ]
    engine = train_on(pairs).with_search(memory=memory)
    for count in ("%d", "{count}", "%(num)s"):
        assert engine.translate(f"{count} files").text.lower() == f"{count} archivos"
    assert engine.translate("%s files").text.lower() == "archivos %s"


@pytest.mark.parametrize(("target", "expected"), [("es", "%d archivo"), ("sw", "archivo %d")])
def test_bare_count_is_not_reordered_into_a_label(train_on, target, expected):
    pairs = [
        (f"{number} {noun}", f"{translation} {number}")
        for noun, translation in NOUNS.items()
        for number in (404, 500)
    ]
    engine = train_on(pairs, target=target)
    assert engine.translate("403 file").text.lower() == "archivo 403"
    assert engine.translate("%d file").text.lower() == expected


def test_names_and_identifiers_are_copied(train_on):
    engine = train_on(PAIRS)
    names = [
        "Miller",
        "Robert Miller",
        "Mary Brown",
        "John F. Baker",
        "Anne-Marie White",
        "Dr. Baker",
        "Grace Green",
    ]
    for text in ["file.txt", "user_name", "fileName", ".file", *names]:
        assert engine.translate(f"Now call {text}.").text == f"Ahora llame {text}."
    assert engine.translate("Now call Oluwaseun Black.").text == "Ahora llame Oluwaseun Black."
    assert engine.translate("Call Robert Miller.").unknown_words == ("Robert", "Miller")


def test_labels_and_abbreviations_are_still_translated(train_on):
    engine = train_on(PAIRS)
    expected = {
        "Mark Green": "Marque Verde",
        "Now open Print File.": "Ahora abra Imprima Archivo.",
        "Pri_nt file": "_Imprima archivo",
        "Call e.g. it.": "Llame p.ej. eso.",
    }
    assert {source: engine.translate(source).text for source in expected} == expected


def test_correction_can_translate_an_identifier(train_on):
    engine = train_on(PAIRS)
    engine.learn("Print user_name.", "Imprima nombre_usuario.")
    assert engine.translate("Call user_name.").text == "Llame nombre_usuario."


@pytest.mark.parametrize(
    ("target", "verbs", "peter", "full_name"),
    [
        ("es", VERBS.values(), "Pedro", "Pedro Brown"),
        ("ru", ["Открой", "Позови", "Отметь", "Напечатай"], "Пётр", "Пётр Brown"),
    ],
)
def test_given_name_that_the_memory_translates_stays_translated(train_on, target, verbs, peter, full_name):
    pairs = [
        (f"{verb} Peter.", f"{translation} {peter}.") for verb, translation in zip(VERBS, verbs, strict=True)
    ]
    assert train_on(pairs, target=target).translate("Call Peter Brown.").text.endswith(f" {full_name}.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the .desktop files", ["the", ".desktop", "files"]),
        ("(*.tar.gz), .NET.", ["(", "*", ".tar.gz", ")", ",", ".NET", "."]),
        ("end .Next, so ...more", ["end", ".", "Next", ",", "so", "...", "more"]),
    ],
)
def test_extension_is_one_token(text, expected):
    assert [token.text for token in Tokenizer("en").tokenize(text)] == expected
