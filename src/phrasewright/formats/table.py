"""Read pairs from a TSV, CSV or XLSX table, with or without title rows and a header."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise, takewhile
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.formats.cells import unguard_cell
from phrasewright.formats.compression import get_format_suffix, iter_file_chunks
from phrasewright.formats.delimited import SAMPLE_LINES, Row, choose_delimiter, sample_rows, split_rows
from phrasewright.formats.direction import DeclaredLanguages, OtherLanguagesError
from phrasewright.formats.header import Header, find_header, read_header_languages
from phrasewright.formats.header_labels import is_unlabelled_header
from phrasewright.formats.lines import read_lines
from phrasewright.formats.pair_file import PairFile
from phrasewright.formats.xlsx import XLSX_SUFFIXES, read_workbook

TABLE_SUFFIXES = (".tsv", ".tab", ".txt", ".csv")

_DELIMITER_NAMES = {"\t": "tab", ",": "comma", ";": "semicolon", "": "cell"}
_HEADER_HINT = "start with a row that names the {} and {} columns"
MAX_HEADER_ROWS = 10  # Titles and the header lie within this many rows of the top.

Pair = tuple[int, str, str]  # Line, source, target.


def read_table(path: Path, source: str, target: str, encoding: str | None) -> PairFile:
    """Return the pairs at `path`, from the columns that the header names or else the only two columns."""
    header, rows = _parse_pairs(read_lines(path, (source, target), encoding), path, source, target)
    pairs, skipped = list(rows), Counter[str]()
    pairs = pairs if header else _remove_header(pairs, skipped)
    sources, targets = [unguard_cell(pair[1]) for pair in pairs], [unguard_cell(pair[2]) for pair in pairs]
    return PairFile(
        path.name,
        sources,
        targets,
        [pair[0] for pair in pairs],
        (),
        dict(skipped),
        has_language_labels=bool(header and header.has_languages),
    )


def read_xlsx(path: Path, source: str, target: str, encoding: str | None) -> PairFile:
    """Return the pairs of each sheet at `path` with a header for `source` and `target`.

    If no sheet has such a header, return the pairs of every sheet that is a table.
    """
    sheets = {f"{path}, sheet {title!r}": rows for title, rows in read_workbook(path).items()}
    headers = find_sheet_headers(sheets, lambda rows, name: find_header(rows, source, target, name))
    pairs, skipped = list[Pair](), Counter({"sheets without these languages": len(sheets) - len(headers)})
    for name, header in headers.items():
        width = max(len(cells) for _, cells in sheets[name])
        rows = [(line, cells + [""] * (width - len(cells))) for line, cells in sheets[name]]
        if header:
            pairs += _read_named_columns(rows, header._replace(cells=dict(rows)[header.line]), "", name)
        else:
            rows = rows[count_titles(sheets[name][:MAX_HEADER_ROWS]) :]
            sheet = _read_two_columns(
                rows, count_margin_columns(rows), "", name, _HEADER_HINT.format(source, target)
            )
            pairs += _remove_header(list(sheet), skipped)
    return PairFile(
        path.name,
        [pair[1] for pair in pairs],
        [pair[2] for pair in pairs],
        [pair[0] for pair in pairs],
        (),
        dict(+skipped),
        has_language_labels=any(header and header.has_languages for header in headers.values()),
    )


def find_sheet_headers[T](
    sheets: dict[str, list[Row]], find_in_rows: Callable[[list[Row], str], T | None]
) -> dict[str, T | None]:
    """Return the header that `find_in_rows` finds in each of `sheets`, omitting sheets without one.

    If no sheet has a header, return None for each sheet with several columns.
    """
    headers: dict[str, T | None] = {}
    language_errors = []
    for name, rows in sheets.items():
        try:
            if header := find_in_rows(rows[:MAX_HEADER_ROWS], name):
                headers[name] = header
        except OtherLanguagesError as error:
            language_errors.append(error)
    if language_errors and not headers:
        raise language_errors[0]
    tables = [name for name, rows in sheets.items() if any(len(cells) > 1 for _, cells in rows)]
    return headers or dict.fromkeys(tables or sheets)


def read_table_languages(path: Path, encoding: str | None) -> DeclaredLanguages:
    """Return the languages that the header of the table at `path` names."""
    if get_format_suffix(path) in XLSX_SUFFIXES:
        samples = read_workbook(path)
    else:
        from w3lib.encoding import html_to_unicode

        # The code page depends on the languages, but their codes and English names are ASCII in any.
        _, head = html_to_unicode(None, next(iter_file_chunks(path), b""))
        lines = head.splitlines()[:SAMPLE_LINES]
        samples = sample_rows(lines, get_format_suffix(path) == ".csv", str(path))
    return DeclaredLanguages.union(read_header_languages(rows[:MAX_HEADER_ROWS]) for rows in samples.values())


def _parse_pairs(
    lines: list[str], path: Path, source: str, target: str
) -> tuple[Header | None, Iterator[Pair]]:
    name, is_csv = str(path), get_format_suffix(path) == ".csv"
    samples = sample_rows(lines[:SAMPLE_LINES], is_csv, name)
    for delimiter, sample in samples.items():
        if header := find_header(sample[:MAX_HEADER_ROWS], source, target, name):
            return header, _read_named_columns(split_rows(lines, delimiter, name), header, delimiter, name)
    error_hint = _HEADER_HINT.format(source, target)
    # Without a header, the commas of a .txt or .tsv file are more likely to be those of running text.
    delimiter = choose_delimiter(samples, name, error_hint) if is_csv else "\t"
    sample = samples.get(delimiter, [])
    title_count = count_titles(sample[:MAX_HEADER_ROWS])
    rows = islice(split_rows(lines, delimiter, name), title_count, None)
    return None, _read_two_columns(
        rows, count_margin_columns(sample[title_count:]), delimiter, name, error_hint
    )


def _remove_header(pairs: list[Pair], skipped: Counter[str]) -> list[Pair]:
    """Return `pairs` without the first if that is a header with unknown labels, and count it in `skipped`."""
    if not is_unlabelled_header([pair[1:] for pair in pairs[:SAMPLE_LINES]]):
        return pairs
    skipped[f"a header row, {pairs[0][1]!r} and {pairs[0][2]!r}"] += 1
    return pairs[1:]


def count_titles(rows: list[Row]) -> int:
    """Return how many of `rows` above the first complete pair are titles, not pairs with an empty side."""
    title_count = 0
    for index, ((line, cells), (next_line, _)) in enumerate(pairwise(rows), 1):
        if sum(bool(cell.strip()) for cell in cells) > 1:
            return title_count
        # A spreadsheet pads its titles with delimiters; a blank row below identifies them.
        if len(cells) == 1 or cells[0] == "sep=" or next_line > line + 1:
            title_count = index
    return title_count if rows and len(rows[-1][1]) > 1 else 0


def count_margin_columns(rows: list[Row]) -> int:
    """Return the number of empty columns to the left of the two columns of `rows` that have text."""
    margins = (len(list(takewhile(lambda cell: not cell.strip(), cells[:-2]))) for _, cells in rows)
    return min(margins, default=0)


def _read_named_columns(rows: Iterable[Row], header: Header, delimiter: str, name: str) -> Iterator[Pair]:
    min_width, width = max(header.source, header.target) + 1, len(header.cells)
    for line, cells in rows:
        if line <= header.line or cells == header.cells:
            continue
        if len(cells) < min_width or "".join(cells[width:]).strip():
            raise InputError(
                f"{name}, line {line}: the header has {width} columns but this row has {len(cells)}. "
                f"Look for a missing or stray {_DELIMITER_NAMES[delimiter]}, or a line break inside a cell."
            )
        yield line, cells[header.source], cells[header.target]


def _read_two_columns(
    rows: Iterable[Row], start: int, delimiter: str, name: str, error_hint: str
) -> Iterator[Pair]:
    separator = _DELIMITER_NAMES[delimiter]
    for line, cells in rows:
        if len(cells) < start + 2 and not delimiter:
            raise InputError(f"{name} has only one column. Put each translation beside its source.")
        if len(cells) < start + 2:
            raise InputError(
                f"{name}, line {line}: there is no {separator} between a source and its translation. "
                "Add one, or remove the line."
            )
        if len(cells) > 2 and "".join(cells[:start] + cells[start + 2 :]).strip():
            raise InputError(
                f"{name}, line {line}: there are {len(cells)} columns and no header. "
                f"Remove any stray {separator}, or {error_hint}."
            )
        yield line, cells[start], cells[start + 1]
