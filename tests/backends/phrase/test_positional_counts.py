"""An untyped placeholder before a counted plural stays before it."""

import pytest

import phrasewright

CORPORA = {
    "es": ["Archivos %s", "3 archivos", "archivo", "Opciones %s", "opción", "Error %s", "error 404"],
    "fr": ["Fichiers %s", "3 fichiers", "fichier", "Options %s", "option", "Erreur %s", "erreur 404"],
    "ru": ["Файлы %s", "3 файла", "файл", "Параметры %s", "параметр", "Ошибка %s", "ошибка 404"],
}
SOURCES = ["%s files", "3 files", "file", "%s options", "option", "%s error", "404 error"]


@pytest.fixture(scope="module", params=CORPORA)
def engine(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("counts")
    rows = zip(SOURCES, CORPORA[request.param], strict=True)
    (corpus := directory / "memory.tsv").write_text("\n".join(map("\t".join, rows)), "utf-8")
    return phrasewright.train(directory / "engine", [corpus], source="en", target=request.param, threads=1)


@pytest.mark.parametrize("placeholder", ["{0}", "%1", "%L1"])
def test_a_placeholder_precedes_a_counted_plural(engine, placeholder):
    assert engine.translate(f"{placeholder} files").text.split()[0] == placeholder


@pytest.mark.parametrize("source", ["{0} options", "{0} error", "%s files"])
def test_a_placeholder_for_a_name_follows_its_noun(engine, source):
    assert engine.translate(source).text.split()[-1] == source.split()[0]


@pytest.mark.parametrize(
    ("stored", "placeholder"), [("%d", "{0}"), ("%d", "%1"), ("%d", "{value}"), ("%d", "%s"), ("{0}", "%d")]
)
def test_an_untyped_placeholder_matches_a_count(writable_engine, stored, placeholder):
    writable_engine.learn(f"{stored} days ago", f"hace {stored} días")
    assert writable_engine.translate(f"{placeholder} days ago").text.split()[1:] == [placeholder, "días"]


def test_a_count_does_not_match_a_string_placeholder(engine):
    assert engine.translate("%d files").text.split()[0] == "%d"
