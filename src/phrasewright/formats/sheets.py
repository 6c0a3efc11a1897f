"""Read and write rows of CSV, TSV and XLSX files. Text is never a formula, and is read back unchanged."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from phrasewright.errors import InputError
from phrasewright.formats.cells import guard_cell, unguard_cell
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.delimited import SAMPLE_LINES, Row, choose_delimiter, sample_rows, split_rows
from phrasewright.formats.lines import read_lines
from phrasewright.formats.xlsx import XLSX_SUFFIXES, read_workbook, write_workbook

__all__ = ["Row", "read_rows", "read_sheets", "write_rows"]

SHEET_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx")  # those that can be written


def read_sheets(
    path: str | Path, languages: Sequence[str] = (), encoding: str | None = None
) -> dict[str, list[Row]]:
    """Return the rows of each non-empty sheet at `path`, by title. A text file is one untitled sheet."""
    path = Path(path)
    if get_format_suffix(path) in XLSX_SUFFIXES:
        return read_workbook(path)
    lines = read_lines(path, languages, encoding)
    delimiter = "\t"
    if get_format_suffix(path) == ".csv":
        samples = sample_rows(lines[:SAMPLE_LINES], True, str(path))
        delimiter = choose_delimiter(samples, str(path), "start with a row that names the columns")
    rows = [(line, list(map(unguard_cell, cells))) for line, cells in split_rows(lines, delimiter, str(path))]
    return {"": rows} if rows else {}


def read_rows(path: str | Path, languages: Sequence[str] = (), encoding: str | None = None) -> list[Row]:
    """Return the line number and cells of each non-blank row in the first sheet at `path`.

    Rows may differ in length.
    """
    return next(iter(read_sheets(path, languages, encoding).values()), [])


def write_rows(file: BinaryIO, name: Path, rows: Iterable[Sequence[str | float | None]]) -> list[str]:
    """Stream `rows` to `file` in the format of the suffix of `name`. Return notes for the user."""
    suffix = name.suffix.lower()
    if suffix not in SHEET_SUFFIXES:
        raise InputError(f"{name} is not named as a table. End its name with .csv, .tsv or .xlsx.")
    if suffix == ".xlsx":
        write_workbook(file, name, rows)
        return []
    text_stream = codecs.getwriter("utf-8-sig")(file)  # Without the BOM, Excel assumes a Windows code page.
    if suffix == ".csv":
        writer = csv.writer(text_stream, quoting=csv.QUOTE_NONNUMERIC)
    else:
        writer = csv.writer(text_stream, delimiter="\t", lineterminator="\n")
    changed_count = 0
    for row in rows:
        cells = [guard_cell(cell) if isinstance(cell, str) else cell for cell in row]
        if suffix != ".csv" and any("\n" in str(cell) for cell in cells):
            # Otherwise each line of this row could be parsed as a whole row with a stray quote.
            cells = [cell.replace("\t", "_x0009_") if isinstance(cell, str) else cell for cell in cells]
        changed_count += sum(
            cell is not None and cell != original for cell, original in zip(cells, row, strict=True)
        )
        writer.writerow(cells)
    note = (
        f"Cells changed so that a spreadsheet keeps them as text: {changed_count:,}. "
        "An apostrophe and a space go before =, +, - or @, and control characters are written like "
        "_x000D_. Importing undoes both."
    )
    return [note] if changed_count else []
