"""Read and write Excel workbooks as rows of text."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from pathlib import Path
from typing import Any, BinaryIO

from phrasewright.errors import InputError
from phrasewright.formats.archives import open_zip, read_archive_bytes
from phrasewright.formats.cells import escape_cell, is_formula_like, unescape_cell
from phrasewright.formats.delimited import Row

XLSX_SUFFIXES = (".xlsx", ".xlsm")
MAX_ROWS = 2**20  # Excel's own limits
MAX_CELL_CHARACTERS = 32_767
MAX_CELLS = 50_000_000

_PLAIN_NUMBER = re.compile(r"(?P<grouped>#,##)?(?P<whole>0+)(?:\.(?P<decimals>0+))?(?P<percent>%)?")


def read_workbook(path: Path) -> dict[str, list[Row]]:
    """Return the non-blank rows of each visible, non-empty sheet at `path`, without trailing empty cells."""
    import openpyxl

    data = read_archive_bytes(path)
    with open_zip(data, str(path)), warnings.catch_warnings(action="ignore"):
        try:
            workbook = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: rows for sheet in visible if (rows := list(_iter_rows(sheet, path)))}
        except (OSError, LookupError, ValueError, TypeError, AttributeError, SyntaxError) as error:
            cause = error.__cause__ or error  # openpyxl wraps it in three lines of its own
            raise InputError(
                f"{path} is damaged, or is not an Excel workbook ({cause}). Save it again as .xlsx."
            ) from error


def write_workbook(file: BinaryIO, name: Path, rows: Iterable[Sequence[str | float | None]]) -> None:
    """Write `rows` to `file` as a workbook with one sheet. `name` identifies the file in errors."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")

    def create_cell(value: str | float | None, row_number: int) -> Any:
        if not isinstance(value, str):
            return value
        text = escape_cell(value)
        if len(text) > MAX_CELL_CHARACTERS:
            raise InputError(
                f"{name}, row {row_number}: Excel holds {MAX_CELL_CHARACTERS:,} characters in a cell, "
                f"and this one has {len(text):,}. Write a .tsv or .csv file."
            )
        cell: Any = WriteOnlyCell(sheet, text)
        cell.data_type = "s"
        if is_formula_like(value):
            cell.quotePrefix = True  # It then stays text when it is edited, too.
        return cell if text else None

    try:
        for row_number, row in enumerate(rows, 1):
            if row_number > MAX_ROWS:
                raise InputError(f"{name}: Excel holds {MAX_ROWS:,} rows. Write a .tsv or .csv file.")
            sheet.append([create_cell(value, row_number) for value in row])
    finally:
        workbook.save(file)  # Only saving removes the temporary file that holds the user's text.


def _iter_rows(sheet: Any, path: Path) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a smaller size than the sheet has.
    cell_count = 0
    for row_number, row in enumerate(sheet.iter_rows(), 1):
        cell_count += len(row)
        if cell_count > MAX_CELLS or row_number > MAX_ROWS:
            raise InputError(
                f"{path}, row {row_number}: the sheet {sheet.title!r} has over {MAX_CELLS:,} cells or "
                f"{MAX_ROWS:,} rows. Copy the columns that you need to a new workbook."
            )
        cells = [_format_cell(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if "".join(cells).strip():
            yield row_number, cells


def _format_cell(cell: Any) -> str:
    """Return the text probably typed in `cell`. Excel converts `TRUE`, `50%` and `2024-05-01` to values."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _format_number(value, cell.number_format)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return unescape_cell(str(value))


def _format_number(value: float, number_format: str) -> str:
    if not (match := _PLAIN_NUMBER.fullmatch(number_format)):
        return f"{value:.15g}"
    decimals = len(match["decimals"] or "")
    width = "," if match["grouped"] else f"0{len(match['whole'])}"
    return format(value, f"{width}.{decimals}{match['percent'] or 'f'}")
