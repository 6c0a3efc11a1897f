import json
from pathlib import Path

import pytest

from phrasewright.errors import InputError
from phrasewright.evaluate.files import derive_system_names
from phrasewright.formats.synonyms import read_synonyms


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("out/hyp.A.de.gz out/hyp.B.de", ["A", "B"]),
        ("old/out.es new/out.es", ["old", "new"]),
        ("out.es out.tuned.es", ["es", "tuned.es"]),
        ("a a", ["a", "a (2)"]),
    ],
)
def test_system_names_are_the_distinct_path_parts(paths, names):
    assert derive_system_names(list(map(Path, paths.split()))) == names


def test_systems_are_tested_against_the_first(run, write):
    write("ref", *["a b c d"] * 8)
    write("old", *["a b c x"] * 8, "", "")
    write("new", *["a b c d"] * 8)
    old, new = json.loads(run("score old new --ref ref --metric wer --segments --json"))
    assert (old["wer"], old["intervals"], old["p_values"]) == (25, {"wer": [25, 25]}, {"wer": None})
    assert (new["segments"], new["p_values"]) == ({"wer": [0] * 8}, {"wer": 1 / 128})
    assert "-25.00  p = 0.008  better" in run("score old new --ref ref --metric wer")
    assert run("score old new --ref ref --metric wer --segments").startswith(
        "line\tWER old\tWER new\n1\t25.00\t0.00\n"
    )


def test_files_of_different_lengths_are_refused(run, write):
    with pytest.raises(SystemExit, match="short has 1 lines but long has 2"):
        run("score", write("long", "a", "b"), "--ref", write("short", "a"))
    with pytest.raises(SystemExit, match="huge, line 2: over 100,000 characters"):
        run("score long --ref", write("huge", "a", "b" * 100_001))


def test_meteor_takes_the_language_from_the_references_name(run, write):
    write("out", "coches rojos")
    write("ref.es", "automóviles rojo")
    write("synonyms", "coche, auto, automo\u0301vil")
    [result] = json.loads(run("score out --ref ref.es --metric meteor --synonyms synonyms --json"))
    assert result["meteor"] == 100 * (1 - 0.5 / 8)


@pytest.mark.parametrize(
    "lines", [["car,auto"], ["# a, b", "", "car (vehicle); auto;"], ['"car"\t"auto"', "alone"], ["car auto"]]
)
def test_synonym_list_formats_are_parsed(write, lines):
    assert read_synonyms(write("list", *lines)) == [["car", "auto"]]


def test_synonyms_are_read_from_a_wordnet_directory(write):
    for part in ("noun", "verb", "adv"):
        write(f"data.{part}", "  1 A licence, with commas")
    with pytest.raises(InputError, match=r"data\.adj"):
        read_synonyms(Path())
    write("data.adj", "00000042 00 s 02 big(a) 0 large 1 001 & 00000007 a 0000 | of some size")
    assert read_synonyms(Path()) == [["big", "large"]]


@pytest.mark.parametrize(("gold", "first"), [("0-0 3-3 1?1 4?4", 0), ("1-1 4-4 2p2 5p5", 1)])
def test_word_links_are_scored_against_gold_links_counted_from_0_or_1(run, write, gold, first):
    write("links", *["0-0 1-1 2-2"] * 10)
    [result] = json.loads(run("score links --metric aer --json --ref", write("gold", *[gold] * 10)))
    assert (result["aer"], result["signatures"]["aer"]) == (40, f"possible:yes|gold-from:{first}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("score a --ref a --metric aer", "a, line 2: 'b' is not a word link"),
        ("score a --ref a --metric aer --metric bleu", "Ask for it alone"),
        ("score a --ref a --synonyms a", "Add --metric meteor"),
        ("score a.XLF --ref a", "a.XLF is not plain text"),
        ("mqm propose a --post-edit a.docx", "a.docx is not plain text"),
        ("report a --ref a --verdicts a", "Give --challenge"),
        ("report a --ref a --hierarchy a", "with --mqm"),
        ("report --mqm a --source a", "with --ref"),
    ],
)
def test_unsupported_files_and_ineffective_options_are_rejected(run, write, line, message):
    write("a", "0-0", "b")
    with pytest.raises(SystemExit, match=message):
        run(line)
