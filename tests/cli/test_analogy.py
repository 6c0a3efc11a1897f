import io
import json

import pytest

from phrasewright.cli import main


def test_solve_writes_one_solution_a_line(capsys):
    main(["analogy", "solve", "even", "usual", "unevenly"])
    lines = capsys.readouterr().out.splitlines()
    assert (lines[0], len(lines)) == ("unusually", 72)


def test_solve_as_json(capsys):
    main(["analogy", "solve", "cat", "cats", "dog", "--solver", "lepage", "--limit", "1", "--json"])
    assert json.loads(capsys.readouterr().out) == [{"text": "dogs", "degree": 2}]


def test_no_solution_leaves_the_output_empty(capsys):
    main(["analogy", "solve", "go", "went", "eat"])
    assert capsys.readouterr() == ("", "This equation has no solution.\n")


def test_a_long_term_is_rejected():
    with pytest.raises(SystemExit, match="B has 61 characters"):
        main(["analogy", "solve", "a", "b" * 61, "c"])


def test_translate_answers_each_line(train_on, tmp_path, capsys, monkeypatch):
    nouns = {
        "dog": "perro",
        "dogs": "perros",
        "cat": "gato",
        "cats": "gatos",
        "book": "libro",
        "tomes": "libros",
    }
    train_on(
        [
            (f"{this} {noun}", f"{este} {nouns[noun]}")
            for noun in nouns
            for this, este in (("my", "mi"), ("one", "un"))
        ]
    )

    def run_command(*options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"books\r\n\r\nBooks\r\nxqz\r\n")))
        main(["analogy", "translate", str(tmp_path / "engine"), *options])
        return capsys.readouterr().out

    assert run_command() == "libros\n\n\n\n"
    first, *rest = map(json.loads, run_command("--json").splitlines())
    assert (first["word"], first["candidates"][0]["source"][2]) == ("books", "book")
    assert [record["candidates"] for record in rest] == [[]] * 3
