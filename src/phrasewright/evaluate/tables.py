"""Tables with named columns, for editing in a spreadsheet."""

import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.formats.sheets import read_sheets, write_rows
from phrasewright.formats.writing import write_atomically

_MAX_TITLE_ROWS = 10


@dataclass(frozen=True)
class Record:
    """A row's cells by column name. A missing cell is empty."""

    location: str
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def parse_positive_int(self, column: str, maximum: int = 10**9) -> int:
        """Return `column` as an integer from 1 to `maximum`, allowing zero decimals from a spreadsheet."""
        match = re.fullmatch(r"\s*(\d{1,10})(?:[.,]0{1,2})?\s*", self[column])
        if not match or not 1 <= int(match[1]) <= maximum:
            span = f"from 1 to {maximum}" if maximum < 10**9 else "above 0"
            raise self.make_error(f"the {column} is {self[column]!r}. Write a whole number {span}.")
        return int(match[1])

    def make_error(self, message: str) -> InputError:
        """Return an InputError with `message`, prefixed by this row's location."""
        return InputError(f"{self.location}: {message}")


def read_records(
    path: Path, columns: Sequence[str], language: str | None = None, encoding: str | None = None
) -> list[Record]:
    """Return the rows below a header with `columns`, from every sheet of `path` that has one.

    Columns may come in any order and letter case, among others, and below a title.
    """
    sheets = read_sheets(path, [language] if language else [], encoding)
    records, has_header = [], False
    for rows in sheets.values():
        for index, (_, header) in enumerate(rows[:_MAX_TITLE_ROWS]):
            names = list(map(_normalize_column_name, header))
            if set(columns) <= set(names):
                has_header = True
                records += [
                    Record(f"{path}, line {line}", dict(zip(names, cells, strict=False)))
                    for line, cells in rows[index + 1 :]
                    if cells != header and any(map(str.strip, cells))
                ]
                break
    if not has_header:
        raise InputError(
            f"{path} has no header with the columns {', '.join(columns)}. Add it as the first row, "
            "and name the file .csv unless tabs part its cells."
        )
    return records


def _normalize_column_name(cell: str) -> str:
    """Return the column name for a header `cell`: `seg_id` for `Seg ID (from 1)`."""
    name = unicodedata.normalize("NFKC", cell).partition("(")[0]
    return re.sub(r"[\s-]+", "_", name.strip("#\t ").lower())


def write_table(path: Path, rows: Iterable[Sequence[str | float | None]]) -> None:
    """Write `rows` to `path` as CSV, TSV or XLSX, according to its suffix."""
    buffer = io.BytesIO()
    write_rows(buffer, path, rows)
    with write_atomically(path) as file:
        file.write(buffer.getvalue())
