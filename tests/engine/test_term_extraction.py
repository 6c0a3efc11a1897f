"""Term extraction from texts and memories, through the API and the command."""

import json

import pytest
from cyclopts import App

from phrasewright.cli.extract import extract
from phrasewright.engine.term_extraction import extract_term_pairs, extract_terms
from phrasewright.errors import InputError
from phrasewright.formats.glossary import read_glossary

TEXT = [
    frame.format(noun)
    for frame in ("Check the {}.", "It is in the {}.", "Go to the {}.", "A lamp is on the {}.")
    for noun in ("flux capacitor", "flux capacitors", "button", "translator", "translation")
]


def run_command(*arguments):
    App(default_command=extract, result_action="return_none")(list(map(str, arguments)))


@pytest.fixture
def document(tmp_path):
    (tmp_path / "manual.en.txt").write_text("\n\n".join(TEXT))
    return tmp_path / "manual.en.txt"


def test_a_plural_is_not_a_second_term_but_a_derived_word_is():
    terms = {term.term for term in extract_terms(TEXT, "en")}
    assert len(terms & {"flux capacitor", "flux capacitors"}) == 1
    assert {"translator", "translation"} <= terms


def test_the_terms_of_a_memory_come_with_their_translations(engine):
    terms = extract_term_pairs(engine, limit=40)
    glossary = {term.term: term.translations[0].text for term in terms[:10]}
    assert (glossary["drip tray"], glossary["machine"]) == ("bandeja de goteo", "cafetera")
    assert extract_term_pairs(engine, limit=5) == terms[:5] == sorted(terms, key=lambda term: -term.score)[:5]


def test_the_terms_of_a_document_are_looked_up_in_the_memory(demo_directory, document, tmp_path):
    run_command(demo_directory, document, "-o", tmp_path / "terms.tbx")
    glossary = {
        concept.sources[0]: concept.targets for concept in read_glossary(tmp_path / "terms.tbx", "en", "es")
    }
    assert (glossary["button"], glossary["flux capacitor"]) == (("botón",), ())


def test_the_command_lists_and_writes_the_same_terms(document, tmp_path, capsys):
    run_command(document, "--limit", 3, "--json", "--target", "es", "-o", tmp_path / "terms.csv")
    listed = [term["term"] for term in json.loads(capsys.readouterr().out)]
    assert [concept.sources[0] for concept in read_glossary(tmp_path / "terms.csv", "en", "es")] == listed
    run_command(document)
    assert capsys.readouterr().out.split("\n")[1].startswith(listed[0])


def test_invalid_input_is_reported(document, tmp_path):
    (tmp_path / "empty.txt").write_text("")
    for arguments, message in [
        ((), "Name a document"),
        ((document, "-o", tmp_path / "terms.csv"), "--target"),
        ((document, "-o", document, "--overwrite"), "is an input"),
        ((document, "--reference", tmp_path / "empty.txt"), "reference has no words"),
        ((tmp_path / "memory.tmx",), "train an engine"),
        ((document, "--limit", 0), "limit"),
    ]:
        with pytest.raises(InputError, match=message):
            run_command(*arguments)
    assert extract_terms([], "en") == extract_terms(["12", "?"], "en") == []
