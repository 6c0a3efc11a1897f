import csv
import io
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.formats.sheets import read_rows, read_sheets, write_rows

PARTS = [*"añ ,;\"'=-@_\t\n\r\0\x1f\ufeff\u2028", "' ", "_x000D_", "_x005F", "007"]
CELL = st.lists(st.sampled_from(PARTS), max_size=5).map("".join)
FORMULAS = ["=1+1", "+1", "-v", "@SUM(A1)", " =1", "\t=1", "\r=1"]


def write_to_bytes(name, rows):
    file = io.BytesIO()
    return write_rows(file, Path(name), rows), file.getvalue()


@pytest.mark.parametrize("name", ["t.csv", "t.TSV", "t.xlsx"])
@given(st.lists(st.tuples(CELL, CELL).filter(lambda row: "".join(row).strip()), max_size=4))
@example([("a\tb\nc", "d")])
@example([("'-v' isn't valid", "' =1")])
def test_rows_read_back_unchanged(tmp_path_factory, name, rows):
    path = tmp_path_factory.getbasetemp() / name
    rows = [("first", "second"), *rows]
    path.write_bytes(write_to_bytes(name, rows)[1])
    assert [(*cells, "")[:2] for _, cells in read_rows(path)] == rows


@pytest.mark.parametrize(("name", "delimiter"), [("t.csv", ","), ("t.tsv", "\t")])
def test_text_is_no_formula_and_numbers_stay_numbers(name, delimiter):
    notes, data = write_to_bytes(name, [[*FORMULAS, -1.5]])
    [cells] = csv.reader(io.StringIO(data.decode("utf-8-sig")), delimiter=delimiter)
    assert [cell[0] for cell in cells[:-1]] == ["'"] * len(FORMULAS)
    assert cells[-1] == "-1.5"
    assert f": {len(FORMULAS)}." in notes[0]


def test_a_workbook_holds_no_formula():
    [row] = openpyxl.load_workbook(io.BytesIO(write_to_bytes("t.xlsx", [[*FORMULAS, "#N/A", 2]])[1])).active
    assert [cell.data_type for cell in row] == ["s"] * (len(FORMULAS) + 1) + ["n"]


def test_a_cell_too_long_for_excel_is_not_truncated():
    with pytest.raises(InputError, match="row 2: Excel holds 32,767"):
        write_to_bytes("t.xlsx", [["a"], ["a" * 40_000]])


def test_values_are_read_as_they_were_typed(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append([True, 12, 0.5, 7, 1234.5, datetime(2024, 5, 1), "#N/A", 0.1 + 0.2])
    for cell, pattern in {"C1": "0%", "D1": "000", "E1": "#,##0.00"}.items():
        workbook.active[cell].number_format = pattern
    hidden = workbook.create_sheet("lists")
    hidden.append(["a", "b"])
    hidden.sheet_state = "hidden"
    workbook.save(tmp_path / "t.xlsx")
    assert read_sheets(tmp_path / "t.xlsx") == {
        "Sheet": [(1, ["TRUE", "12", "50%", "007", "1,234.50", "2024-05-01", "", "0.3"])]
    }


def test_a_zip_that_is_no_workbook_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as archive:
        archive.writestr("a.txt", "a")
    with pytest.raises(InputError, match=r"t\.xlsx is damaged, or is not an Excel workbook"):
        read_rows(tmp_path / "t.xlsx")
