import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.evaluate.challenge import build_challenge, classify, score_cases
from phrasewright.evaluate.challenge_files import classify_files, read_verdicts
from phrasewright.evaluate.tables import write_table
from phrasewright.formats.lines import read_lines
from phrasewright.formats.sheets import read_rows

SINO, PERO = "sondern/sino/nego", "aber/pero/ali"
PAIRS = [
    ("Not red but blue.", "No rojo sino azul."),
    ("NOT RED, BUT BLUE!", "No rojo, sino azul."),
    ("Not one but two.", "No uno sino dos."),
    ("Small but strong.", "Pequeño pero fuerte."),
    ("Old but good.", "Viejo, mas bueno."),
    ("But not me but you.", "No yo sino tú."),
    ("Not here but there.", "No aquí sino allí."),
    ("Not here but there.", "Aquí no, pero allí sí."),
    ("Butter is soft.", "Pero es blanda."),
]


@pytest.mark.parametrize(
    ("translation", "outcome"),
    [
        ("No rojo,¡SINO azul!", "correct"),
        ("No <b>sino</b>.", "correct"),
        ("No rojo, pero azul.", "opposite"),
        ("Pero no rojo sino azul.", "both"),
        ("El casino es un negocio.", "neither"),
        ("", "neither"),
    ],
)
def test_classify_returns_the_expected_outcome(translation, outcome):
    assert classify([translation, ""], [SINO, PERO])[0].outcome == outcome


def test_forms_may_be_phrases_or_be_limited_to_one_language():
    cases = classify(["sino que vino", "sino él", "sino  Que"], ["sino que", "sino que", "sino"])
    assert [case.outcome for case in cases] == ["correct", "opposite", "opposite"]
    assert classify(["sino Ali", ""], [SINO, PERO], forms=["sino", "pero"])[0].outcome == "correct"
    assert classify(["我或者你", "你还是我"], ["或者", "还是"], "zh")[1].outcome == "correct"


@pytest.mark.parametrize(
    ("labels", "forms", "message"),
    [
        (["a", "a"], [], "from 2 to"),
        (["a", " "], [], "Line 2 has no label"),
        (["a/b", "b"], [], "share the form 'b'"),
        (["a", "b"], ["a"], "'b' has no form"),
        (["a", "b"], ["a", "b", "c"], "form 'c'"),
        (["a"], [], "2 translations but 1 labels"),
    ],
)
def test_invalid_labels_raise(labels, forms, message):
    with pytest.raises(InputError, match=message):
        classify(["x", "y"], labels, forms=forms)


@given(st.lists(st.lists(st.sampled_from(["a", "i", "x"]), max_size=3).map(" ".join), min_size=2))
def test_outcome_percentages_sum_to_100(lines):
    cases = classify(lines, ["ai"[line % 2] for line in range(len(lines))])
    for score in score_cases(cases, {case.key: True for case in cases}):
        assert score.correct + score.opposite + score.both + score.neither == pytest.approx(100)
        assert (score.full, score.unjudged) == (pytest.approx(100 - score.opposite), 0)


@pytest.mark.parametrize("sheet", ["cases.xlsx", "cases.csv", "cases.tsv"])
def test_verdicts_enter_the_full_score(run, write, sheet):
    write("labels", "sino", "sino", "sino", "sino", "pero")
    write("one", "sino", "pero", "=1+1 es azul", "pero sino", "pero")
    write("two", "sino", "sino", "=1+1 es azul", "pero sino no", "pero")
    run("challenge score one two --labels labels --unclear", sheet)
    header, *rows = (cells for _, cells in read_rows(sheet))
    assert [row[2] for row in rows] == ["=1+1 es azul", "pero sino", "pero sino no"]
    with pytest.raises(SystemExit, match="may hold someone's work"):
        run("challenge score one --labels labels --unclear", sheet)
    write_table(Path(sheet), [header, [*rows[0][:5], "Correct"], [*rows[1][:5], "no"], rows[2]])
    scores = json.loads(run("challenge score one two --labels labels --json --verdicts", sheet))
    actual = [
        [score["classes"][0][key] for key in ("correct", "opposite", "full", "unjudged")] for score in scores
    ]
    assert actual == [[25, 25, 50, 0], [50, 0, 75, 1]]


def test_verdicts_are_read_from_hand_edited_sheets(write):
    sheet = write("v.csv", "My verdicts", "", "Verdict;Translation;LINE", "yes;más  aún;3", encoding="cp1252")
    assert read_verdicts([sheet], "es") == {(3, "más aún"): True}
    sheet = write("v.csv", "line,translation,verdict（ok?）", "3,ma\u0301s,wrong")
    assert read_verdicts([sheet]) == {(3, "más"): False}
    with pytest.raises(InputError, match=r"v\.csv, line 2: the verdict is 'maybe'"):
        read_verdicts([write("v.csv", "line,translation,verdict", "1,a,maybe")])


def test_build_selects_unambiguous_pairs_and_removes_them_from_the_corpus():
    challenge = build_challenge(PAIRS, "but", ["sino", "pero/mas"], ("en", "es"))
    assert challenge.pairs == [PAIRS[0], PAIRS[2], PAIRS[3], PAIRS[4]]
    assert challenge.labels == ["sino", "sino", "pero/mas", "pero/mas"]
    assert challenge.rest == PAIRS[5:]
    with pytest.raises(InputError, match="up to 3 words translates 'but' as 'sino'"):
        build_challenge(PAIRS, "but", ["sino", "pero"], ("en", "es"), max_words=3)


def test_references_of_a_built_set_are_all_correct(run, write):
    write("pairs.tsv", *map("\t".join, PAIRS))
    build = (
        "challenge build pairs.tsv --source en --target es --word but --variant sino --variant pero --size 1"
    )
    run(f"{build} -o dev --rest rest")
    assert len(read_lines("dev.en")) == 2
    assert not set(read_lines("dev.en")) & set(read_lines("rest.en"))
    assert run("challenge score dev.es --labels dev.labels").count("100.0") == 4
    with pytest.raises(SystemExit, match="exists"):
        run(f"{build} -o other --rest rest")


def test_published_labels_have_the_expected_class_sizes(shared_data, write):
    labels = shared_data / "conjunctions/en.expected-target-but.test"
    [cases] = classify_files([write("out", *["sino"] * 1066)], labels).values()
    assert [(score.sentences, score.correct, score.opposite) for score in score_cases(cases)] == [
        (858, 100, 0),
        (208, 0, 100),
    ]
