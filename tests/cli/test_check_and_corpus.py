import json

import pytest

from phrasewright.cli import main

LANGUAGES = "--source", "en", "--target", "es"


@pytest.fixture
def run_cli(capsys, monkeypatch, tmp_path):
    """Return a function that runs a command on sample files and returns its exit code and stdout."""
    monkeypatch.chdir(tmp_path)
    files = {
        "a.en": "Open the valve.\nOpen the valve and/or wait 5 days.\n",
        "a.es": "Abra la válvula.\nAbra la válvula y espere 6 días.\n",
        "short.es": "Abra.\n",
        "a.tsv": "en\tes\nGo\tIr\nHi %s\tHola\n",
        "a.md": "# Title\n\nFill it *prior to* use.\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")

    def run_command(*arguments):
        try:
            main(list(map(str, arguments)))
        except SystemExit as error:
            return error.code, capsys.readouterr().out
        return 0, capsys.readouterr().out

    return run_command


def test_a_source_is_checked(run_cli):
    status, output = run_cli("check", "a.en", "--source", "en")
    assert status == 1 and "a.en, segment 2: and-or" in output and "⟦and/or⟧" in output
    assert run_cli("check", "a.en", "--source", "en", "--skip", "and-or") == (0, "")
    assert "⟦prior to⟧" in run_cli("check", "a.md", "--source", "en")[1]


def test_a_translation_is_checked(run_cli, demo_directory):
    status, output = run_cli("check", "a.en", "a.es", *LANGUAGES, "--json")
    [finding] = json.loads(output)
    assert (status, finding["kind"], finding["segment"], finding["target_spans"]) == (
        1,
        "number",
        2,
        [[25, 26]],
    )
    assert "segment 2 (line 3): placeholder" in run_cli("check", "a.tsv", "--engine", demo_directory)[1]


def test_invalid_input_error_names_the_cause(run_cli, demo_directory):
    assert "has 2 segments but short.es has 1" in run_cli("check", "a.en", "short.es", *LANGUAGES)[0]
    assert "--target" in run_cli("check", "a.tsv", "--source", "en")[0]
    assert "the engine's is en" in run_cli("check", "a.en", "--source", "fr", "--engine", demo_directory)[0]


def test_corpus_commands_report_statistics(run_cli, demo_directory):
    def get_first_text(*arguments):
        return json.loads(run_cli("corpus", *arguments, "--json")[1])[0]["text"]

    english = "--language", "en"
    assert get_first_text("words", "a.en", *english) == "open"
    assert get_first_text("ngrams", "a.en", *english, "-n", 3) == "open the valve"
    assert (
        get_first_text("keywords", "a.en", *english, "--reference", demo_directory, "--least", 2) == "valve"
    )
    assert (
        get_first_text("collocations", "a.en", *english, "--word", "Valve", "--span", 1, "--least", 2)
        == "the"
    )
    assert get_first_text("words", "a.tsv", "--language", "es", "--other", "en") == "ir"
    assert get_first_text("words", demo_directory, "--language", "es") in ("de", "el", "la")
    assert "0.7000" in run_cli("corpus", "profile", "a.en", *english)[1]
    assert "--other" in run_cli("corpus", "words", "a.tsv", *english)[0]
    assert "Choose en or es" in run_cli("corpus", "words", demo_directory, "--language", "fr")[0]
