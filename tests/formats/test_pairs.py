import gzip

import pytest

from phrasewright.errors import InputError
from phrasewright.formats.pairs import PairFile, read_corpus


@pytest.fixture
def directory_factory(tmp_path):
    """Provide a function that creates files, each containing its name or the text given for its suffix."""

    def create_directory(*names, **texts):
        root = tmp_path / "mis años [1]"
        for name in names:
            data = texts.get(name.rpartition(".")[2], f"{name}\n").encode()
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(gzip.compress(data) if name.lower().endswith(".gz") else data)
        return root

    return create_directory


@pytest.mark.parametrize(
    ("files", "argument", "source"),
    [
        (["t.en", "t.es", "t.fr", "t.origin", "t2.en"], "t", "en"),
        (["t.en.gz", "t.ES.GZ"], "t", "en"),
        (["t.en-US", "t.es_ES"], "t", "EN"),
        (["t.en_gb", "t.es", "t.en", "t.en-US"], "t", "en-GB"),
        (["t.en", "t.es"], "t.es", "en"),
        (["t.en-US", "t.es", "t.en"], "t.en-US", "en"),
        (["v7.en-es.en", "v7.en-es.es"], "v7.en-es", "en"),
        (["t.en.txt", "t.es.txt"], "t.en.txt", "en"),
        (["en.txt", "es.txt", "fr.txt"], "", "en"),
        (["t.es-MX", "t.es"], "t.es-MX", "es-MX"),
    ],
)
def test_the_two_sides_are_found(directory_factory, files, argument, source):
    assert read_corpus(directory_factory(*files) / argument, source, "es") == [
        PairFile(files[0], [files[0]], [files[1]], range(1, 2))
    ]


def test_empty_sides_and_inner_breaks_keep_the_pairs_aligned(directory_factory):
    root = directory_factory("t.en", "t.es", en="a\u2028b\rc\n\nd\n\n\n", es="x\r\ny\r\nz")
    assert read_corpus(root / "t", "en", "es") == [
        PairFile("t.en", ["a\u2028b\rc", "", "d"], ["x", "y", "z"], range(1, 4))
    ]


def test_different_line_counts_are_rejected(directory_factory):
    with pytest.raises(InputError, match=r"t\.en has 3 lines but .*t\.es has 2"):
        read_corpus(directory_factory("t.en", "t.es", en="a\nb\nc\n", es="x\ny\n") / "t", "en", "es")


def test_a_directory_gives_every_corpus_in_it(directory_factory):
    corpora = ["a.tsv", "b.en", "b.tsv", "c.en-es.txt", "c.es-en.txt", "old/d.tsv"]
    others = ["b.es", "b.origin", "README.txt", "notes.md", "._a.tsv", "~$a.xlsx", ".git/x.tsv"]
    files = read_corpus(directory_factory(*corpora, *others, tsv="a\tb\n", txt="c\td\n"), "en", "es")
    assert [file.origin for file in files] == [name.removeprefix("old/") for name in corpora]
    assert [file.targets for file in files] == [["b"], ["b.es"], ["b"], ["d"], ["d"], ["b"]]


@pytest.mark.parametrize(
    ("files", "argument", "message"),
    [
        (["t.en"], "u", "u does not exist"),
        (["t.en"], "no/t", "t does not exist"),
        (["t.en", "t.fr"], "t", r"t\.es is missing; there is only t\.en, t\.fr"),
        (["t.en"], "", r"t\.es is missing"),
        (["t.en", "t.es-ES", "t.es-MX"], "t", "could each be the es side"),
        (["t.en", "t.es", "t.fr"], "t.fr", "is not named as"),
        (["notes.md"], "", "contains no corpus"),
        (["m.TMX.gz"], "m.TMX.gz", r"m\.TMX\.gz, line 1: this is not well-formed XML"),
        (["m.sdltm"], "", r"m\.sdltm is a Trados memory"),
        (["m.tbx"], "m.tbx", "is a glossary"),
        (["t.en", "t.es", "m.xlsx"], "", r"m\.xlsx is truncated"),
        (["app.es.po"], "app.es.po", r"app\.es\.po, line 1"),
    ],
)
def test_an_unreadable_corpus_is_named_in_the_error(directory_factory, files, argument, message):
    with pytest.raises(InputError, match=message):
        read_corpus(directory_factory(*files) / argument, "en", "es")


def test_one_file_is_not_both_sides(directory_factory):
    with pytest.raises(InputError, match="both source and target"):
        read_corpus(directory_factory("t.en") / "t", "en-US", "en-GB")


def test_a_real_corpus_is_read(shared_data):
    [file] = read_corpus(shared_data / "multi30k.en-de-fr" / "train", "en", "de")
    assert (file.origin, len(file.sources), len(file.targets)) == ("train.en.gz", 29000, 29000)
