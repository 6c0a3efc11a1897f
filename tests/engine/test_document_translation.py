"""Translation of document files, through the API and the command."""

import gzip
import os

import pytest

from phrasewright.cli import main
from phrasewright.engine.document_translation import translate_document
from phrasewright.errors import InputError

TEXT = "Press the red button."


@pytest.fixture
def document(tmp_path):
    path = tmp_path / "my página.html"
    path.write_text(f"<p>{TEXT}</p><p>{TEXT}</p><p>Zorblat</p>")
    return path


def build_expected_output(engine):
    return "<p>{0}</p><p>{0}</p><p>Zorblat</p>".format(engine.translate(TEXT).text).encode()


def test_each_source_is_translated_once(engine, document, tmp_path, monkeypatch):
    requested, translate_all = [], engine.translate_all
    monkeypatch.setattr(
        engine, "translate_all", lambda texts, **_: requested.extend(texts) or translate_all(texts)
    )
    summary = translate_document(engine, document, tmp_path / "new" / "out.html.gz")
    assert gzip.decompress((tmp_path / "new" / "out.html.gz").read_bytes()) == build_expected_output(engine)
    assert [text for text, _ in requested] == [TEXT, "Zorblat"]
    assert (summary.translated, summary.kept, summary.unknown_words) == (3, 0, ("Zorblat",))


def test_the_input_is_never_overwritten(engine, document, tmp_path):
    before = document.read_bytes()
    (tmp_path / "soft.html").symlink_to(document)
    os.link(document, tmp_path / "hard.html")
    for name in (document.name, "soft.html", "hard.html", f"new/../{document.name}"):
        with pytest.raises(InputError, match="never overwritten"):
            translate_document(engine, document, tmp_path / name, overwrite=True)
    assert document.read_bytes() == before


def test_edits_in_the_output_are_backed_up(engine, document, tmp_path):
    output = tmp_path / "out.html"
    for number in (1, 2):
        output.write_text(f"edit {number}")
        output.chmod(0o600)
        mode = output.stat().st_mode
        backup = translate_document(engine, document, output).backup
        assert (backup.name, backup.read_text()) == (f"out.backup-{number}.html", f"edit {number}")
        assert output.stat().st_mode == backup.stat().st_mode == mode
    assert translate_document(engine, document, output).backup is None
    output.write_text("edit")
    assert translate_document(engine, document, output, overwrite=True).backup is None
    assert output.read_bytes() == build_expected_output(engine)


@pytest.mark.parametrize(("name", "message"), [(".", "is a directory"), ("out.docx", "name in .html")])
def test_bad_outputs(engine, document, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        translate_document(engine, document, tmp_path / name)


def test_an_invalid_document_leaves_the_output_unchanged(engine, tmp_path):
    (tmp_path / "a.json").write_text("{")
    (tmp_path / "b.json").write_text("old")
    with pytest.raises(InputError, match=r"a\.json, line 1"):
        translate_document(engine, tmp_path / "a.json", tmp_path / "b.json")
    assert (tmp_path / "b.json").read_text() == "old"


def test_human_translations_stay(engine, tmp_path):
    (tmp_path / "a.po").write_text(f'msgid "Open"\nmsgstr "Mío"\n\nmsgid "{TEXT}"\nmsgstr ""\n', "utf-8")
    summary = translate_document(engine, tmp_path / "a.po", tmp_path / "b.po")
    result = (tmp_path / "b.po").read_text("utf-8")
    assert (summary.translated, summary.kept) == (1, 1)
    assert 'msgstr "Mío"' in result and f'fuzzy\nmsgid "{TEXT}"' in result


def test_command(engine, demo_directory, document, tmp_path, capsysbinary):
    main(["translate", str(demo_directory), str(document), "-o", str(tmp_path / "out.html")])
    main(["translate", str(demo_directory), str(document)])
    out, err = capsysbinary.readouterr()
    assert out == (tmp_path / "out.html").read_bytes() == build_expected_output(engine)
    assert b"Zorblat" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.docx"], "-o a.translated.docx"),
        (["-o", "a.txt"], "Name one"),
        (["a.txt", "--tokenized"], "< a.txt"),
    ],
)
def test_command_errors_name_the_remedy(demo_directory, arguments, message):
    with pytest.raises(SystemExit, match=message):
        main(["translate", str(demo_directory), *arguments])
