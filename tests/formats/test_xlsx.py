import openpyxl
import pytest
from bilingual import read_pairs, write_file

from phrasewright.errors import InputError
from phrasewright.formats.pairs import languages_of, read_corpus

PAIR = ["Two\nlines", "Dos\nlíneas"]


def create_workbook(tmp_path, *sheets):
    workbook = openpyxl.Workbook()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "m.XLSX")
    return tmp_path / "m.XLSX"


@pytest.mark.parametrize(
    "sheets",
    [
        [[PAIR]],
        [[["Our memory"], [], PAIR, []]],
        [[[], [None, "Our memory"], [], [None, *PAIR]]],
        [[["Our memory"], ["ID", "Spanish", "en-US"], [1, *PAIR[::-1], "a remark beside the table"]]],
        [[["Read me"]], [PAIR]],
        [[["en", "fr"], ["a", "b"]], [["Source", "Target"], PAIR]],
    ],
)
def test_common_layouts_are_read(tmp_path, sheets):
    assert read_pairs(create_workbook(tmp_path, *sheets)) == [tuple(PAIR)]


def test_every_sheet_is_read_or_counted(tmp_path):
    path = create_workbook(
        tmp_path, [["en", "es"], ["a"], PAIR], [["Client", "Acme"]], [["es", "en"], ["b", "c"]]
    )
    [file] = read_corpus(path, "en", "es")
    assert (file.sources, file.targets, file.lines) == (["a", PAIR[0], "c"], ["", PAIR[1], "b"], [2, 3, 2])
    assert file.skipped == {"sheets without these languages": 1}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["a", "b", "c"]], "line 1: there are 3 columns and no header"),
        ([["a"], ["b"]], "has only one column"),
        ([["de", "fr"], PAIR], "the header names 'de', 'fr'"),
    ],
)
def test_errors_name_the_sheet(tmp_path, rows, message):
    with pytest.raises(InputError, match=f"sheet 'Sheet1'.*{message}"):
        read_pairs(create_workbook(tmp_path, rows))


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (["id", "English", "pt_BR"], ("en", "pt-BR")),
        (["Target (es)", "Source (en)"], ("en", "es")),
        (["en", "es", "fr"], ("en", None)),
        (["source", "target"], (None, None)),
        (["No", "No"], (None, None)),
    ],
)
def test_the_header_declares_the_languages(tmp_path, header, expected):
    assert languages_of(create_workbook(tmp_path, [header])) == expected
    assert languages_of(write_file(tmp_path, "m.csv", "Año 2\n" + ";".join(header), "utf-16")) == expected
