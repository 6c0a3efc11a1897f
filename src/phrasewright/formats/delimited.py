"""Split lines into rows of cells: CSV, raw TSV, and the quoted TSV that spreadsheets export."""

import csv
import re
from collections.abc import Iterator

from phrasewright.errors import InputError
from phrasewright.formats.lines import MAX_LINE_BYTES

Row = tuple[int, list[str]]  # The 1-based line on which the row starts, and its cells.

SAMPLE_LINES = 200  # A table's layout is detected from this many lines.

_QUOTED_CELL = re.compile(r'"(?<![^\t\n]")((?:[^"]++|"")*+)"(?![^\t\n])')
_QUOTED_ROW = re.compile(r'"[^"\t]*"([\t,;])"[^"\t]*"(?:\1"[^"\t]*")*')  # Its delimiter is unambiguous.
# The csv module ends a row at a bare CR. Decoded text never holds a lone surrogate, so one replaces it.
_CR_PLACEHOLDER = "\ud800"


def split_rows(lines: list[str], delimiter: str, name: str, strict: bool = True) -> Iterator[Row]:
    """Yield the non-blank rows of `lines`, split at `delimiter`. With `strict`, reject invalid quoting."""
    if delimiter == "\t" and not _is_quoted_export(lines):
        return ((line_number, line.split("\t")) for line_number, line in enumerate(lines, 1) if line.strip())
    return (row for row in _parse_quoted_rows(lines, delimiter, name, strict) if "".join(row[1]).strip())


def sample_rows(lines: list[str], is_csv: bool, name: str) -> dict[str, list[Row]]:
    """Return the rows of `lines` by delimiter, for those that split over half as many as the best."""
    delimiters = "\t" if not is_csv and any("\t" in line for line in lines) else "\t,;"
    if lines and (quoted := _QUOTED_ROW.fullmatch(lines[0])):
        delimiters = quoted[1]
    samples = {delimiter: list(split_rows(lines, delimiter, name, strict=False)) for delimiter in delimiters}
    max_split_count = max(_count_split_rows(rows)[0] for rows in samples.values())
    return {
        delimiter: rows
        for delimiter, rows in samples.items()
        if _count_split_rows(rows)[0] > max_split_count / 2
    }


def _count_split_rows(rows: list[Row]) -> tuple[int, int]:
    """Return the number of `rows` with several cells, and the number with exactly two."""
    return sum(len(cells) > 1 for _, cells in rows), sum(len(cells) == 2 for _, cells in rows)


def choose_delimiter(samples: dict[str, list[Row]], name: str, error_hint: str) -> str:
    """Return the delimiter that splits the most rows of `samples`.

    Raise InputError, with the file `name` and `error_hint`, if comma and semicolon tie.
    """
    best_counts = max(map(_count_split_rows, samples.values()), default=None)
    delimiters = [
        delimiter for delimiter, rows in samples.items() if _count_split_rows(rows) == best_counts
    ] or [","]
    if delimiters == [",", ";"]:
        raise InputError(
            f"{name}, line {samples[','][0][0]}: either commas or semicolons could divide the cells. "
            f"Put the cells in quotes, or {error_hint}."
        )
    return delimiters[0]


def _parse_quoted_rows(lines: list[str], delimiter: str, name: str, strict: bool) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    has_cr = any("\r" in line for line in lines)
    terminated_lines = (line.replace("\r", _CR_PLACEHOLDER) + "\n" for line in lines)
    reader = csv.reader(
        terminated_lines,
        delimiter=delimiter,
        skipinitialspace=_has_initial_spaces(lines, delimiter),
        strict=strict,
    )
    start_line = 1
    try:
        for cells in reader:
            yield start_line, [cell.replace(_CR_PLACEHOLDER, "\r") for cell in cells] if has_cr else cells
            start_line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{name}, line {start_line}: a cell is longer than {csv.field_size_limit():,} characters. "
                "Close its quotes, or split it."
            ) from error
        raise InputError(
            f"{name}, line {start_line}: a quoted cell is not closed properly ({error}). "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from error


def _has_initial_spaces(lines: list[str], delimiter: str) -> bool:
    """Return whether most cells of `lines` have a space after the preceding `delimiter`."""
    rows = csv.reader((line.replace("\r", "") for line in lines[:SAMPLE_LINES]), delimiter=delimiter)
    try:
        cells = [cell for row in rows for cell in row[1:] if cell]
    except csv.Error:
        return False  # The full parse reports the error with its line number.
    return delimiter != "\t" and sum(cell.startswith(" ") for cell in cells) > len(cells) / 2


def _is_quoted_export(lines: list[str]) -> bool:
    """Return whether the only quotes in the tab-separated `lines` are those that a spreadsheet adds."""
    parts = _QUOTED_CELL.split("\n".join(lines))
    quoted, unquoted = parts[1::2], "".join(parts[::2])
    if not quoted or '"' in unquoted:
        return False
    if any("\n" in cell for cell in quoted):
        # If each line is a whole row, this is a quotation that runs over several segments.
        return len({line.count("\t") for line in lines if line.strip()}) > 1
    has_escapes = any('""' in cell or "\t" in cell for cell in quoted)
    all_text_quoted = not any(map(str.isalpha, unquoted.partition("\n")[2] if len(quoted) > 2 else unquoted))
    only_commas_quoted = "," not in unquoted and all("," in cell for cell in quoted)  # Excel's behaviour.
    return has_escapes or all_text_quoted or only_commas_quoted
