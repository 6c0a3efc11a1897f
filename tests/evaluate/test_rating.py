import json
from itertools import permutations
from pathlib import Path
from statistics import fmean

import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.evaluate.rating_sheets import TESTS, Design, make_study
from phrasewright.evaluate.ratings import agreement
from phrasewright.evaluate.tables import write_table
from phrasewright.formats.sheets import read_rows

GOOD = [f"=la casa número {n} es roja" for n in range(12)]
POOR = [GOOD[0], *(f"el casa número {n} ser rojo" for n in range(1, 12))]
SOURCE = [f"house {n} is red" for n in range(12)]


def test_sheets_are_blind_shuffled_and_show_the_source_only_for_adequacy():
    study = make_study({"alpha": GOOD, "beta": POOR}, {"source": SOURCE}, Design(TESTS, raters=2))
    for name, rows in study.sheets.items():
        assert "alpha" not in str(rows) and ("house" in str(rows)) == name.endswith("adequacy")
    first, second = (study.sheets[f"rater{n}-3-fluency"][3:] for n in (1, 2))
    assert first != second and sorted(first) == sorted(second)
    assert sorted(row[1] for row in first) == sorted({*GOOD, *POOR})
    assert len(study.sheets["rater1-1-cloze"][2:]) == 12  # one wording of each line
    with pytest.raises(InputError, match="--source or --ref"):
        make_study({"alpha": GOOD}, {})


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "tsv"])
def test_answers_are_attributed_to_their_systems(run, write, suffix):
    write("good", *GOOD), write("poor", *POOR)
    make = (
        f"rate make good poor -o study --test fluency --test cloze --gap-every 2 --raters 2 --format {suffix}"
    )
    sheets = list(map(Path, run(make).split()))
    with pytest.raises(SystemExit, match="No sheet of study has an answer"):
        run("rate read study")
    if suffix == "xlsx":
        assert all(cell.data_type != "f" for row in openpyxl.load_workbook(sheets[-1]).active for cell in row)
    words = {cells[0]: cells[4:] for _, cells in read_rows("study/key.csv") if cells[2] == "good"}
    for path in sheets:
        rows = [cells for _, cells in read_rows(path)]
        for row in (row for row in rows if row[0].isdigit()):
            if "cloze" in path.name:
                row[3:] = [words.get(row[0], ["?"])[0].upper()]
            else:
                row[2:] = [5 if row[1] in GOOD else 2.0]
        write_table(path, rows)
    cloze, fluency = json.loads(run("rate read study --json"))
    assert [(rating["system"], rating["mean"]) for rating in fluency["systems"]] == [
        ("good", 5),
        ("poor", 2.25),
    ]
    assert [rating["mean"] for rating in cloze["systems"]] == pytest.approx([100, 100 / 12])
    assert (fluency["raters"], fluency["same_answer"], fluency["alpha"]) == (2, 100, 1)
    assert "fluency, 1 to 5" in run("rate read study")
    with pytest.raises(SystemExit, match="may hold someone's work"):
        run(make)


def test_invalid_answers_and_unknown_items_are_rejected(run, write):
    run("rate make -o study --test intelligibility", write("good", *GOOD))
    item = read_rows("study/key.csv")[1][1][0]
    with pytest.raises(SystemExit, match=r"s\.csv, line 2: the answer is '5'.* from 1 to 4"):
        run("rate read study", write("s.csv", "Item;Answer", f"{item};5"))
    with pytest.raises(SystemExit, match="item 7 is not in"):
        run("rate read study", write("s.csv", "item,answer", "7,1"))


@given(st.lists(st.lists(st.integers(1, 5), max_size=4), max_size=8))
def test_agreement_matches_its_definition(answers):
    shared = [item for item in answers if len(item) > 1]
    values = [value for item in shared for value in item]
    assume(len(set(values)) > 1)
    observed = sum((a - b) ** 2 / (len(item) - 1) for item in shared for a, b in permutations(item, 2)) / len(
        values
    )
    expected = fmean((a - b) ** 2 for a, b in permutations(values, 2))
    same = fmean(a == b for item in shared for a, b in permutations(item, 2))
    assert agreement(answers) == pytest.approx((100 * same, 1 - observed / expected))


def test_agreement_needs_two_answers_and_nonzero_variance():
    assert agreement([[1], [2]]) == (None, None)
    assert agreement([[3, 3], [3, 3]]) == (100, None)


def test_a_sheet_saved_in_two_formats_is_one_rater(run, write):
    write("key.csv", "item,test,system,line,word", "7,fluency,a,1,")
    sheets = write("anna.csv", "item,answer", "7,4"), write("anna.tsv", "item\tanswer", "7\t4")
    [result] = json.loads(run("rate read --json .", *sheets))
    assert (result["raters"], result["same_answer"]) == (1, None)
