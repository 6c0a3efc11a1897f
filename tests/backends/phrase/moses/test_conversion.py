"""Import and export of Moses models."""

import gzip
import io
import shutil

import numpy as np
import pytest
from samples import FOUR_PAIRS, build_aligned_text

import phrasewright
from phrasewright import EngineError, InputError
from phrasewright.backends.phrase.moses.names import WordIdMap, export_vocabulary
from phrasewright.backends.phrase.table.build import build_table
from phrasewright.backends.phrase.table.moses import format_tables
from phrasewright.backends.phrase.table.settings import PhraseSettings
from phrasewright.corpus.vocabulary import Vocabulary
from phrasewright.formats.pharaoh import parse_links
from phrasewright.lm.arpa import write_model
from phrasewright.lm.estimate import estimate_language_model

CONFIG = """[distortion-limit]
6
[stack]
200
[feature]
UnknownWordPenalty
WordPenalty
PhraseDictionaryMemory name=TM num-features=4 path=/moved/table
KENLM name=LM factor=0 path=lm order=1
[weight]
WordPenalty0= -0.5
TM= 0.1 0.2 0.3 0.4
LM= 1
"""
TABLE = """cat ||| chat ||| 0.5 0.5 0.5 0.5 ||| 0-0
the ||| l&apos; ||| 1 1 1 1 ||| 0-0
egg ||| œuf ||| 1 1 1 1
cat ||| matou ||| 1 1 0.9 1 ||| 0-0 ||| 1 1 1 ||| |||
"""
ARPA = "\\data\\\nngram 1=5\n\n\\1-grams:\n-3\t<unk>\n0\t<s>\n-1\t</s>\n-1\tchat\n-1\tl&apos;\n\n\\end\\\n"


@pytest.fixture
def import_model(tmp_path):
    def run_import(config=CONFIG, table=TABLE, arpa=ARPA):
        (tmp_path / "model").mkdir()
        for name, text in {"moses.ini": config, "table": table, "lm": arpa}.items():
            (tmp_path / "model" / name).write_text(text, "utf-8")
        return phrasewright.import_moses(
            tmp_path / "engine", tmp_path / "model/moses.ini", source="en", target="fr"
        )

    return run_import


def test_an_imported_model_scores_as_moses_defines(import_model):
    imported = import_model()
    engine = imported.with_search(distortion_limit=0)
    translation = engine.translate("cat dog", tokenized=True)
    assert translation.text == "chat dog"
    assert translation.score == pytest.approx(
        np.log(0.5) + 2 * 0.5 - 100 + np.log(10) * (-1 - 3 - 1), abs=1e-3
    )
    assert engine.with_weights(language_model=0).translate("cat", tokenized=True).text == "matou"
    assert engine.translate("the egg", tokenized=True).text == "l&apos; œuf"
    assert engine.translate("The egg, %s!").text == "L'œuf, %s!"
    assert imported.summary.notes == ["[stack] steers Moses's own search and is not used."]


def test_an_imported_engine_rebuilds_from_its_own_copies(import_model, tmp_path):
    expected = import_model().translate("the cat")
    shutil.rmtree(tmp_path / "model")
    shutil.rmtree(tmp_path / "engine/model-1")
    assert phrasewright.train(tmp_path / "engine").translate("the cat") == expected
    with pytest.raises(EngineError, match="already"):
        import_model()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "\nWordPenalty\n",
            "\nOpSequenceModel path=osm\n",
            "line 7: the feature OpSequenceModel is not supported",
        ),
        ("\nWordPenalty\n", "\nLexicalReordering type=hier-mslr-bidirectional-fe path=r\n", "type=hier-mslr"),
        ("\nWordPenalty\n", "\nKENLM path=lm\n", "a second KENLM"),
        ("factor=0", "factor=1", "KENLM with factor=1"),
        ("num-features=4", "num-features=5", "num-features=5"),
        ("[stack]\n200", "[xml-input]\nexclusive", r"\[xml-input\]"),
        ("6", "-1", "unlimited reordering"),
        ("0.3 0.4", "0.3", "TM needs 4 numbers"),
        ("path=lm", "path=gone", "names gone"),
        pytest.param("path=lm", "path=" + "x" * 300, "no such file", id="long path"),
        ("egg ||| œuf ||| 1 1 1 1", "egg œuf", "table, line 3"),
        ("1 1 0.9 1", "1 1 -2 1", "table, line 4"),
        ("0.5 ||| 0-0", "0.5 ||| 1-0", "table, line 1"),
    ],
)
def test_an_unsupported_model_is_rejected_with_its_cause(import_model, tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        import_model(CONFIG.replace(old, new) if old in CONFIG else CONFIG, TABLE.replace(old, new))
    assert not (tmp_path / "engine").exists()


@pytest.mark.parametrize("backoff", ["1e38", "-1e39", "nan"])
def test_a_back_off_that_would_overflow_is_refused(import_model, backoff):
    with pytest.raises(InputError, match="lm, line 8: expected"):
        import_model(arpa=ARPA.replace("chat", f"chat\t{backoff}"))


def test_an_export_imports_to_the_same_translations(train_on, tmp_path):
    engine = train_on([*FOUR_PAIRS, ("Open 2 boxes | <unk> it's", "Abra 2 cajones | <unk> [es]")])
    assert phrasewright.export_moses(tmp_path / "engine", tmp_path / "out") == []
    reimported = phrasewright.import_moses(tmp_path / "again", tmp_path / "out", source="en", target="es")
    for text in ("Close the green box.", "Open 7 boxes | it's"):
        assert reimported.translate(text).text == engine.translate(text).text
        assert reimported.translate(text).score == pytest.approx(engine.translate(text).score, abs=1e-3)
    with pytest.raises(InputError, match="exists"):
        phrasewright.export_moses(tmp_path / "engine", tmp_path / "out")


def test_an_export_lists_the_omitted_features(demo_directory, tmp_path):
    assert {"joint_model", "class_model"} < set(phrasewright.export_moses(demo_directory, tmp_path))


def parse_values(lines, separator, key, values):
    rows = [line.rstrip("\n").split(separator) for line in lines if separator in line]
    return {tuple(row[key]): [float(value) for value in " ".join(row[values]).split()] for row in rows}


def test_the_tables_and_language_model_of_a_tiny_corpus_equal_those_of_moses(shared_data):
    directory, numberings = shared_data / "moses/tiny", [WordIdMap(False), WordIdMap(False)]
    source, target, links = (
        (directory / name).read_text("utf-8").splitlines()
        for name in ("train.en", "train.de", "aligned.grow-diag-final-and")
    )
    sides = [
        [[ids[word] for word in line.split()] for line in lines]
        for ids, lines in zip(numberings, (source, target), strict=True)
    ]
    text = build_aligned_text(list(zip(*sides, map(parse_links, links), strict=True)))
    names = [export_vocabulary(Vocabulary(list(ids.words))) for ids in numberings]
    tables = zip(
        *format_tables(build_table(text, len(names[0]), PhraseSettings.create_exhaustive()), *names),
        strict=True,
    )
    arpa = io.StringIO()
    write_model(arpa, estimate_language_model(text.target, len(names[1]), 3), names[1])
    table_format, arpa_format = (" ||| ", slice(2), slice(2, 3)), ("\t", slice(1, 2), slice(0, 3, 2))
    for name, actual_text, layout, tolerance in (
        ("phrase-table.gz", "".join(next(tables)), table_format, {"rel": 1e-4, "abs": 0}),
        ("reordering-table.gz", "".join(next(tables)), table_format, {"rel": 1e-5}),
        ("lm.3.arpa.gz", arpa.getvalue(), arpa_format, {"abs": 1e-5}),
    ):
        with gzip.open(directory / name, "rt", encoding="utf-8") as file:
            expected = parse_values(file, *layout)
        actual = parse_values((line for line in actual_text.splitlines() if "\t@" not in line), *layout)
        assert actual.keys() == expected.keys()
        assert all(actual[key] == pytest.approx(values, **tolerance) for key, values in expected.items())


def test_a_wide_beam_finds_moses_best_scores(shared_data, tmp_path):
    directory = shared_data / "moses/multi30k.en-de"
    engine = phrasewright.import_moses(tmp_path / "engine", directory).with_search(
        pop_limit=5000, stack_size=1000, beam=1000
    )
    actual = engine.translate_all((directory / "input.en").read_text("utf-8").splitlines(), tokenized=True)
    expected = [
        float(line.split("|||")[-1]) for line in (directory / "wide.nbest").read_text("utf-8").splitlines()
    ]
    assert (
        sum(
            abs(result.score - moses_score) < 1e-3
            for result, moses_score in zip(actual, expected, strict=True)
        )
        >= 198
    )
