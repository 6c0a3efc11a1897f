"""Reversed columns, header rows, error cells, copied sources and conflicts in imported corpora."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phrasewright
from phrasewright import InputError, demo
from phrasewright.corpus.column_languages import DirectionDetector
from phrasewright.corpus.invalid_rows import find_copied_rows, find_error_rows
from phrasewright.engine.exchange import open_memory
from phrasewright.formats import parallel
from phrasewright.formats.pair_file import Details, Segment
from phrasewright.formats.pairs import read_corpus
from phrasewright.formats.sheets import write_rows
from phrasewright.formats.tmx_writing import write_tmx
from phrasewright.storage.database import Database
from phrasewright.storage.manifest import Manifest, write_manifest
from phrasewright.storage.memory import Memory

DEMO_PAIRS = [tuple(line.split("\t")) for line in demo.MEMORY.read_text("utf-8").splitlines()[1:]]
PAIRS = [pair for pair in dict(DEMO_PAIRS).items() if pair[0].endswith(".")][:40]
REVERSED = [pair[::-1] for pair in PAIRS]


def write_table(path, rows):
    with path.open("wb") as file:
        write_rows(file, path, rows)
    return path


def write_parallel(prefix, rows):
    for code, lines in zip(("en", "es"), zip(*rows, strict=True), strict=True):
        prefix.with_suffix(f".{code}").write_text("\n".join(lines), "utf-8")
    return prefix


def write_memory(path, rows):
    with path.open("wb") as file:
        write_tmx(file, [Segment(0, *row, "test", 0) for row in rows], ("en", "es"))
    return path


def read_pairs(engine_directory):
    with open_memory(engine_directory) as memory:
        return [(segment.source, segment.target) for segment in memory.segments()]


@pytest.fixture
def create_engine(tmp_path):
    """Return a function that creates an engine directory without a model, which importing does not need."""

    def create_directory(source="en", target="es"):
        write_manifest(tmp_path / "engine", Manifest(source, target))
        return tmp_path / "engine"

    return create_directory


@pytest.mark.parametrize(
    ("name", "header", "load"),
    [
        ("a.tsv", [], phrasewright.import_memory),
        ("a.xlsx", [], phrasewright.learn_corpora),
        ("a.csv", [("Source", "Target")], phrasewright.import_memory),
    ],
)
def test_a_reversed_table_is_swapped(create_engine, tmp_path, name, header, load):
    result = load(directory := create_engine(), write_table(tmp_path / name, header + REVERSED))
    assert read_pairs(directory) == PAIRS
    assert result.notes == [f"{name} has es before en, so its columns were swapped."]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("target", "pairs"),
    [("es", PAIRS[:3]), ("ru", [("Open", "Открыть"), ("Close", "Закрыть"), ("Save file", "Сохранить файл")])],
)
def test_the_direction_of_three_rows_is_detected(create_engine, tmp_path, target, pairs, step):
    table = write_table(tmp_path / "a.tsv", [pair[::step] for pair in pairs])
    phrasewright.import_memory(directory := create_engine(target=target), table)
    assert read_pairs(directory) == pairs


def test_a_new_engine_from_a_reversed_table_translates_forwards(tmp_path):
    corpus = write_table(tmp_path / "a.tsv", REVERSED)
    engine = phrasewright.train(tmp_path / "new", corpus, source="en", target="es", threads=1)
    assert engine.translate(PAIRS[0][0]).text == PAIRS[0][1]
    assert "swapped" in engine.summary.notes[0]


@pytest.mark.parametrize(
    "write",
    [
        lambda directory: write_parallel(directory / "train", REVERSED),
        lambda directory: write_memory(directory / "a.tmx", REVERSED),
        lambda directory: write_table(directory / "a.csv", [("en", "es"), *REVERSED]),
    ],
)
def test_a_mislabelled_file_is_refused(tmp_path, write):
    with pytest.raises(InputError, match="languages reversed: the side labelled en is in es"):
        phrasewright.train(tmp_path / "new", write(tmp_path), source="en", target="es")
    assert not (tmp_path / "new").exists()


def test_one_known_language_suffices_and_variants_are_never_swapped():
    english = [source for source, _ in PAIRS]
    unknown = [codecs.encode(target, "rot13") for _, target in PAIRS]
    detector = DirectionDetector(("en", "sm"))
    assert (detector.is_reversed(english, unknown), detector.is_reversed(unknown, english)) == (False, True)
    assert not DirectionDetector(("en-US", "en-GB")).is_reversed(unknown, english)


def test_unknown_languages_are_classified_by_the_memory_vocabulary(create_engine, tmp_path):
    directory = create_engine("sm", "fj")
    pairs = [tuple(codecs.encode(text, "rot13") for text in pair) for pair in PAIRS]
    assert not phrasewright.import_memory(directory, write_table(tmp_path / "a.tsv", pairs[:30])).notes
    phrasewright.import_memory(
        directory, write_table(tmp_path / "b.tsv", [pair[::-1] for pair in pairs[30:]])
    )
    assert read_pairs(directory) == pairs


@pytest.mark.parametrize(
    "header",
    [
        ("Original text", "Translated text"),
        ("Texto original", "Traducción"),
        ("Ausgangstext", "Zieltext"),
        ("Englisch", "Spanisch"),
        ("Texte source", "Texte cible"),
        ("Исходный текст", "Перевод"),
        ("原文", "译文"),
        ("翻訳元", "訳文"),
        ("النص الأصلي", "الترجمة"),
        ("English sentence", "Spanish sentence"),
        ("text_en", "text_es"),
        ("sourceText", "targetText"),
        ("Text", "Translation"),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_header_in_any_language_gives_the_columns(tmp_path, header, name):
    for rows in ([header, *PAIRS[:2]], [("ID", *row[::-1]) for row in (header, *PAIRS[:2])]):
        [file] = read_corpus(write_table(tmp_path / name, rows), "en", "es")
        assert list(zip(file.sources, file.targets, strict=True)) == PAIRS[:2]


@pytest.mark.parametrize(
    "header", [("Column1", "Column2"), ("Spalte A", "Spalte B"), ("Lo que llega", "Mi versión")]
)
def test_a_header_with_unknown_labels_is_skipped_and_reported(tmp_path, header):
    [file] = read_corpus(write_table(tmp_path / "a.tsv", [header, *PAIRS]), "en", "es")
    assert list(zip(file.sources, file.targets, strict=True)) == PAIRS
    assert list(file.skipped) == [f"a header row, {header[0]!r} and {header[1]!r}"]


@pytest.mark.parametrize(
    "pair",
    [
        ("Source", "Fuente"),
        ("Translation", "Traducción"),
        ("Original text", "Texto original"),
        ("Translated from English", "Traducido del inglés"),
        ("Spanish online", "Español en línea"),
        ("Introduction", "Introducción"),
        ("Step 1", "Paso 1"),
    ],
)
def test_a_first_pair_that_resembles_a_header_is_kept(tmp_path, pair):
    [file] = read_corpus(write_table(tmp_path / "a.tsv", [pair, *PAIRS]), "en", "es")
    assert (file.sources[0], file.targets[0]) == pair


@pytest.mark.parametrize(
    "cell",
    [
        "#N/A",
        "#REF!",
        "#¡VALOR!",
        "#¿NOMBRE?",
        "#DIV/0!",
        "#NV",
        "#Н/Д",
        "#ЗНАЧ!",
        "#NIMI?",
        "#名前?",
        "Err:502",
    ],
)
def test_error_cells_are_found_on_either_side(cell):
    assert find_error_rows(["Open", cell, cell, "Close"], [cell, "Abrir", cell, "Cerrar"]) == [0, 1, 2]


def test_a_translated_error_name_is_kept_outside_tables(create_engine, tmp_path):
    rows = [("#N/A", "#N/D"), ("Open", "#N/A"), ("Close", "Cerrar")]
    phrasewright.import_memory(directory := create_engine(), write_memory(tmp_path / "a.tmx", rows))
    assert read_pairs(directory) == rows[::2]


def test_hashtags_and_colour_codes_are_text():
    sources = ["#SALE!", "#1", "#FF0000", "#TODO", "#include", "The cell shows #N/A."]
    targets = ["#OFERTA!", "N.º 1", "Rojo", "#TODO", "incluir", "La celda muestra #N/A."]
    assert find_error_rows(sources, targets) == []


def test_error_cells_and_copies_are_dropped_and_reported(create_engine, tmp_path):
    rows = [*PAIRS[:20], ("Open", "#N/A"), ("OK", "OK"), *((source, source) for source, _ in PAIRS[20:35])]
    result = phrasewright.import_memory(directory := create_engine(), write_table(tmp_path / "a.csv", rows))
    assert read_pairs(directory) == [*PAIRS[:20], ("OK", "OK")]
    assert [(items.count, items.examples[0]) for items in result.dropped] == [
        (1, "a.csv, line 21"),
        (15, "a.csv, line 23"),
    ]


def test_an_untranslated_memory_is_refused_except_between_variants(create_engine, tmp_path):
    rows = [PAIRS[0], *((source, source) for source, _ in PAIRS[1:])]
    with pytest.raises(InputError, match="not translated: in 39 of 40 pairs the target is a copy"):
        phrasewright.train(tmp_path / "new", write_memory(tmp_path / "a.tmx", rows), source="en", target="es")
    corpus = write_table(tmp_path / "a.tsv", rows)
    assert phrasewright.import_memory(create_engine("en-US", "en-GB"), corpus).count == 40


def test_close_languages_keep_their_identical_sentences():
    sources = [target for _, target in PAIRS]
    assert (
        find_copied_rows(sources, [*sources[:25], *(text.replace(".", "x.") for text in sources[25:])]) == []
    )


@pytest.mark.parametrize("load", [phrasewright.import_memory, phrasewright.learn_corpora])
@pytest.mark.parametrize("targets", ["AAAB", "BAAA", "ABAA"])
def test_the_most_frequent_target_is_chosen_across_batches(
    create_engine, tmp_path, monkeypatch, load, targets
):
    if load is phrasewright.import_memory:
        monkeypatch.setattr(parallel, "_BATCH_SIZE", 3)
    result = load(
        directory := create_engine(), write_parallel(tmp_path / "a", [("Save", target) for target in targets])
    )
    assert result.notes[0].startswith("Sources with conflicting translations: 1.")
    assert result.notes[1] == "  'Save': 'A' (3) is preferred to 'B' (1)"
    with open_memory(directory) as memory:
        assert memory.exact("Save").target == "A"


@given(st.lists(st.sampled_from("ABC")), st.lists(st.sampled_from("ABC"), min_size=2, max_size=9))
def test_the_most_frequent_target_is_chosen_regardless_of_stored_segments(earlier, targets):
    with Database(":memory:") as database:
        memory = Memory(database)
        memory.add_pairs(["Save"] * len(earlier), earlier, "old.tsv")
        memory.add_pairs(["Save"] * len(targets), targets, "new.tsv")
        best = max(
            (segment for segment in memory.segments() if segment.target in targets),
            key=lambda segment: segment.precedence,
        )
        assert best.target == max(reversed(targets), key=targets.count)


def test_a_newer_date_outranks_a_more_frequent_target():
    with Database(":memory:") as database:
        memory = Memory(database)
        memory.add_pairs(["Save"] * 4, "BAAA", "a.tmx", [Details(date=date) for date in (9, 5, 5, 5)])
        assert (memory.exact("Save").target, memory.exact("Save").date) == ("B", 9)


GERMAN_PAIRS = [
    ("The file could not be opened.", "Die Datei konnte nicht geöffnet werden."),
    ("Please choose another name.", "Bitte wählen Sie einen anderen Namen."),
    ("The tank is still not empty.", "Der Behälter ist noch nicht leer."),
    ("Do you really want to delete it?", "Möchten Sie es wirklich löschen?"),
    ("The changes have not been saved.", "Die Änderungen wurden nicht gespeichert."),
    ("Switch the machine off before cleaning.", "Schalten Sie das Gerät vor der Reinigung aus."),
]


@pytest.mark.parametrize("step", [1, -1])
def test_a_column_in_a_third_language_is_refused(create_engine, tmp_path, step):
    table = write_table(tmp_path / "a.tsv", [pair[::step] for pair in GERMAN_PAIRS])
    phrasewright.import_memory(directory := create_engine(), write_table(tmp_path / "own.tsv", PAIRS))
    with pytest.raises(InputError, match=r"a column in de where e[sn] is expected"):
        phrasewright.import_memory(directory, table)


@pytest.mark.parametrize(
    ("target", "rows"),
    [
        ("gl", PAIRS),
        ("gsw", GERMAN_PAIRS),
        ("es", [("en", "es"), *GERMAN_PAIRS]),
        ("es", [(f"{number} Schiller Street", f"Schillerstraße {number}, München") for number in range(20)]),
    ],
    ids=["related", "unknown", "labelled", "names"],
)
def test_a_doubtful_third_language_is_imported(create_engine, tmp_path, target, rows):
    directory = create_engine(target=target)
    phrasewright.import_memory(directory, write_table(tmp_path / "own.tsv", [("Stop.", "Pare.")]))
    phrasewright.import_memory(directory, write_table(tmp_path / "a.tsv", rows))
    assert rows[-1] in read_pairs(directory)
