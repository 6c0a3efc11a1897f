"""Exact and fuzzy matches, and the memory's files."""

import pytest
from samples import FOUR_PAIRS

import phrasewright
from phrasewright import Engine, InputError

SOURCE = "Wipe the outer housing of the grinder with a soft cloth every 3 weeks."
TARGET = "Cada 3 semanas, pásele un paño suave a la carcasa externa del molinillo."


@pytest.fixture
def engine_with_pair(writable_engine):
    writable_engine.memory.add_pairs([SOURCE], [TARGET], "later.tsv")
    return writable_engine


def test_an_exact_match_is_returned_with_the_outer_whitespace(engine_with_pair):
    translation = engine_with_pair.translate(SOURCE)
    assert (translation.text, translation.is_from_memory, translation.match.percent) == (TARGET, True, 100)
    assert [phrase.origin for phrase in translation.phrases] == ["memory"]
    assert engine_with_pair.translate(f"  {SOURCE} ").text == f"  {TARGET} "
    assert engine_with_pair.with_search(memory=False).translate(SOURCE).text != TARGET


def test_an_exact_match_is_first_in_an_n_best_list(engine_with_pair):
    translation = engine_with_pair.translate(SOURCE, n_best=3)
    assert translation.text == TARGET
    assert len({TARGET, *(alternative.text for alternative in translation.alternatives)}) == 3


def test_a_single_line_source_gives_a_single_line_translation(writable_engine):
    writable_engine.memory.add_pairs(["Two lines", "Two\nlines"], ["Dos\r\nlíneas", "Dos\nlíneas"], "a.tmx")
    assert [writable_engine.translate(text).text for text in ("Two lines", "Two\nlines")] == [
        "Dos líneas",
        "Dos\nlíneas",
    ]


def test_a_fuzzy_match_has_a_percentage_and_its_differences(engine_with_pair):
    text = SOURCE.replace("soft", "very dry").replace("3", "12")
    [match] = engine_with_pair.matches(text, least=70)
    assert match.percent == pytest.approx(100 * 14 / 16 - 1)
    assert [(difference.stored, difference.text) for difference in match.differences] == [
        ("soft", "very dry"),
        ("3", "12"),
    ]
    assert [text[slice(*difference.span)] for difference in match.differences] == ["very dry", "12"]
    assert engine_with_pair.matches(text, least=90) == []


@pytest.mark.parametrize(
    ("old", "new", "old_target", "new_target"),
    [
        ("3", "12", "3", "12"),
        ("grinder", "filter", "molinillo", "filtro"),
        ("soft cloth", "<b>soft cloth</b>", "paño suave", "<b>paño suave</b>"),
    ],
)
def test_only_the_part_that_differs_is_translated(engine_with_pair, old, new, old_target, new_target):
    translation = engine_with_pair.translate(SOURCE.replace(old, new))
    before, after = TARGET.split(old_target)
    assert translation.text.startswith(before)
    assert translation.text.endswith(new_target + after)
    assert translation.match.segment.source == SOURCE


def test_a_deleted_segment_stops_matching_and_is_erased_from_all_files(train_on, tmp_path):
    secret = ("The password is zanzibarquux today.", "La clave es hoy zanzibarquux.")
    (tmp_path / "dev.tsv").write_text("\t".join(secret), "utf-8")
    (tmp_path / "more.txt").write_text(f"{secret[1]}\nOtra frase.", "utf-8")
    train_on([secret, *FOUR_PAIRS], dev=tmp_path / "dev.tsv", target_text=tmp_path / "more.txt")
    engine = Engine.open(tmp_path / "engine")
    engine.memory.correct(1, "Hoy, zanzibarquux.")
    engine.undo()
    assert engine.matches("The password is zanzibarquux now.")
    phrasewright.delete_segments(tmp_path / "engine", [1])
    assert engine.matches("The password is zanzibarquux now.") == engine.matches(secret[0]) == []
    assert engine.translate(secret[0]).match is None
    phrasewright.train(tmp_path / "engine")
    files = [path for path in (tmp_path / "engine").rglob("*") if path.is_file()]
    assert [path.name for path in files if b"zanzibar" in path.read_bytes()] == []


def test_an_export_and_import_loses_nothing_and_a_second_import_adds_nothing(
    writable_directory, train_on, tmp_path
):
    def describe_segments(engine):
        return {
            (segment.source, segment.target, segment.origin, segment.date, segment.is_correction)
            for segment in engine.memory.segments()
        }

    engine = Engine.open(writable_directory)
    for target in ("Uno <g1>a</g1>\nb", "Dos", "Uno <g1>a</g1>\nb"):
        engine.learn("One <g1>a</g1>\nb", target)
    phrasewright.export_memory(writable_directory, tmp_path / "all.tmx")
    other = train_on(FOUR_PAIRS)
    initial_segments = describe_segments(other)
    counts = [phrasewright.import_memory(tmp_path / "engine", tmp_path / "all.tmx").count for _ in range(2)]
    assert (counts, describe_segments(other) - initial_segments) == (
        [len(engine.memory), 0],
        describe_segments(engine),
    )
    assert other.memory.exact("One <g1>a</g1>\nb").target == "Uno <g1>a</g1>\nb"
    with pytest.raises(InputError, match="exists"):
        phrasewright.export_memory(writable_directory, tmp_path / "all.tmx")


def test_a_new_engine_takes_its_languages_from_the_file(writable_directory, tmp_path):
    phrasewright.export_memory(writable_directory, tmp_path / "all.tmx")
    settings = phrasewright.TrainingSettings(tuner="none")
    forwards = phrasewright.train(tmp_path / "a", tmp_path / "all.tmx", settings=settings)
    backwards = phrasewright.train(tmp_path / "b", tmp_path / "all.tmx", source="es", settings=settings)
    assert [(engine.source, engine.target) for engine in (forwards, backwards)] == [
        ("en", "es"),
        ("es", "en"),
    ]


def test_a_file_that_cannot_be_read_is_named_and_nothing_is_imported(writable_directory, tmp_path):
    (tmp_path / "good.tsv").write_text("New\tNuevo\n")
    (tmp_path / "bad.tmx").write_text("<tmx><body><tu>")
    for import_files in (phrasewright.import_memory, phrasewright.learn_corpora):
        with pytest.raises(InputError, match=r"bad\.tmx"):
            import_files(writable_directory, [tmp_path / "good.tsv", tmp_path / "bad.tmx"])
    assert Engine.open(writable_directory).memory.exact("New") is None


@pytest.mark.parametrize(
    ("stored", "source", "expected"),
    [
        (
            ("Heat the water to 100 F now.", "Caliente ya el agua a 38 C."),
            "Heat the <g1>water</g1> to 100 F now.<x2/>",
            "Caliente ya el <g1>agua</g1> a 38 C.<x2/>",
        ),
        (("Wait 2 minutes.", "Espere dos minutos."), "Wait <b>2</b> minutes.", "Espere <b>dos</b> minutos."),
        (
            ("Press <b>Zork</b> in <i>Quux</i>.", "En <i>Alfa</i>, dele a <b>Beta</b>."),
            "Press <g1>Zork</g1> in <g2>Quux</g2>.",
            "En <g2>Alfa</g2>, dele a <g1>Beta</g1>.",
        ),
        (("Press <b>Zork</b>.", "Dele usted a <b>Beta</b>."), "Press  Zork.", "Dele usted a Beta."),
    ],
)
def test_a_match_that_differs_only_in_tags_keeps_its_words(writable_engine, stored, source, expected):
    writable_engine.learn(*stored)
    translation = writable_engine.translate(source)
    assert (translation.text, translation.match.percent, translation.is_from_memory) == (expected, 99, True)


def test_a_match_with_other_tags_still_uses_a_newer_term(engine_with_pair):
    engine_with_pair.terms.add("grinder", "triturador")
    text = engine_with_pair.translate(SOURCE.replace("soft", "<g1>soft</g1>")).text
    assert ("triturador" in text, "<g1>suave</g1>" in text) == (True, True)


def test_a_match_with_another_placeholder_keeps_its_unlinked_words(writable_engine):
    writable_engine.learn("Click Start to copy %s to %d.", "Haga clic en Iniciar para copiar %s a %d.")
    text = writable_engine.translate("Click Start to copy {a} to {b}.").text
    assert text == "Haga clic en Iniciar para copiar {a} a {b}."
