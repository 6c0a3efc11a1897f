"""Glossaries in CSV, TSV and XLSX, with or without title rows and a header."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from phrasewright.errors import InputError
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.concept import Concept
from phrasewright.formats.concept_remainder import compute_concept_remainder, restore_concept
from phrasewright.formats.delimited import Row
from phrasewright.formats.glossary_columns import (
    Column,
    Columns,
    find_columns,
    is_do_not_translate_label,
    is_metadata_label,
)
from phrasewright.formats.glossary_status import Status, parse_status
from phrasewright.formats.remainder import from_json, to_json
from phrasewright.formats.sheets import read_sheets, write_rows
from phrasewright.formats.table import count_margin_columns, find_sheet_headers
from phrasewright.formats.xlsx import XLSX_SUFFIXES

MAX_METADATA_COLUMNS = 30

_YES = {"yes", "y", "true", "1", "x", "✓", "✔", "sí", "si", "oui", "ja", "sim", "verdadero", "vrai", "wahr"}
_NO = {"", "no", "n", "false", "0", "-", "n/a", "non", "nein", "não", "falso", "faux", "falsch"}
_TERM = re.compile(r"(?:&#?\w{1,30};|\([^()\n]*\)|[^;|\n])+")
_EXPORT_COLUMNS = {
    "definition": Column.DEFINITION,
    "forbidden": Column.FORBIDDEN,
    "do not translate": Column.DO_NOT_TRANSLATE,
}


def read_glossary_table(
    path: Path, languages: tuple[str, str], encoding: str | None, single_cell_rows: list[str]
) -> list[Concept]:
    """Return the concepts in the table at `path`. Append skipped rows' locations to `single_cell_rows`."""
    sheets = {
        f"{path}, sheet {title!r}" if title else str(path): rows
        for title, rows in read_sheets(path, languages, encoding).items()
    }
    concepts = []
    for name, header in find_sheet_headers(
        sheets, lambda rows, name: find_columns(rows, languages, name)
    ).items():
        columns = header or _infer_columns(sheets[name], languages, name)
        for line, cells in sheets[name]:
            if line <= columns.line or cells == columns.labels:
                continue
            if _is_single_cell(cells):
                single_cell_rows.append(f"{name}, line {line}")
                continue
            is_labelled_sheet = header and get_format_suffix(path) in XLSX_SUFFIXES
            if "".join(cells[len(columns.types) :]).strip() and not is_labelled_sheet:
                raise InputError(
                    f"{name}, line {line}: this row has {len(cells)} columns, not {len(columns.types)}. "
                    f"Look for a stray separator, or start with a row that names every column: "
                    f"{languages[0]}, {languages[1]}, definition and so on."
                )
            concepts.append(_parse_concept(cells, columns, f"{name}, line {line}"))
    return [concept for concept in concepts if concept.sources]


def write_glossary_table(
    file: BinaryIO, name: Path, concepts: Iterable[Concept], languages: tuple[str, str]
) -> list[str]:
    """Write `concepts` to `file` as a table of the format of `name`. Return notes for the user."""
    concepts = list(concepts)
    key_counts = Counter(
        key for concept in concepts for key, value in concept.metadata.items() if isinstance(value, str)
    )
    metadata_keys = [
        key for key, _ in key_counts.most_common(MAX_METADATA_COLUMNS) if is_metadata_label(key, languages)
    ]
    column_types = [
        Column.SOURCE,
        Column.TARGET,
        *_EXPORT_COLUMNS.values(),
        *[Column.OTHER] * len(metadata_keys),
    ]
    columns = Columns(1, [*languages, *_EXPORT_COLUMNS, *metadata_keys], column_types)
    rows = [list(columns.labels), *(_format_row(concept, metadata_keys) for concept in concepts)]
    remainders = [
        compute_concept_remainder(concept, _parse_concept(row, columns, str(name)))
        for concept, row in zip(concepts, rows[1:], strict=True)
    ]
    if any(remainders):
        cells = ["Phrasewright", *(to_json(remainder) if remainder else "" for remainder in remainders)]
        rows = [[*row, cell] for row, cell in zip(rows, cells, strict=True)]
    return write_rows(file, name, rows)


def _format_row(concept: Concept, metadata_keys: Sequence[str]) -> list[str]:
    sources, targets, forbidden = map("; ".join, (concept.sources, concept.targets, concept.forbidden))
    metadata_cells = [
        value if isinstance(value := concept.metadata.get(key), str) else "" for key in metadata_keys
    ]
    flag = "yes" if concept.do_not_translate else "" if targets.strip() else "no"  # Avoids a single-cell row.
    return [sources, targets, concept.definition, forbidden, flag, *metadata_cells]


def _is_single_cell(cells: list[str]) -> bool:
    """Return whether only one of `cells` has text: a heading, a comment or an untranslated term."""
    return sum(bool(cell.strip()) for cell in cells) == 1


def _infer_columns(rows: list[Row], languages: tuple[str, str], name: str) -> Columns:
    """Return the columns of `rows` without a header: source, target and, as in OmegaT, a comment."""
    full_rows = [row for row in rows if not _is_single_cell(row[1])]
    margin = count_margin_columns(full_rows)
    if all(len(cells) > margin + 2 and cells[margin].strip().isdigit() for _, cells in full_rows):
        raise InputError(
            f"{name}, line {rows[0][0]}: the first two columns are not terms and their translations. "
            f"Start with a row that names the {languages[0]} and {languages[1]} columns, "
            "and divide the columns with tabs unless the file is a .csv."
        )
    column_types = [*[Column.OTHER] * margin, Column.SOURCE, Column.TARGET, Column.DEFINITION]
    return Columns(0, [""] * len(column_types), column_types)


def _parse_concept(cells: Sequence[str], columns: Columns, location: str) -> Concept:
    values: defaultdict[Column, list[str]] = defaultdict(list)
    metadata: dict[str, str] = {}
    do_not_translate, last_targets = False, list[str]()  # a status or a flag applies to `last_targets`
    fields = list(zip(columns.labels, columns.types, map(str.strip, cells), strict=False))
    # A status before the first target column applies to that column, so it is read after it.
    first_target = columns.types.index(Column.TARGET) if Column.TARGET in columns.types else 0
    fields[: first_target + 1] = sorted(
        fields[: first_target + 1], key=lambda field: field[1] in (Column.STATUS, Column.FORBIDDEN)
    )
    for label, column_type, cell in fields:
        do_not_translate |= _is_do_not_translate(column_type, cell, label, location)
        if column_type is Column.TARGET:
            last_targets = [] if is_do_not_translate_label(cell) else list(_split_terms(cell))
            values[column_type] += last_targets
        elif column_type in (Column.SOURCE, Column.SOURCE_SYNONYMS, Column.SYNONYMS):
            values[column_type] += _split_terms(cell, split_commas=column_type is not Column.SOURCE)
        elif column_type is Column.FORBIDDEN and cell.lower() not in _YES:
            values[column_type] += _split_terms(cell, split_commas=True) if cell.lower() not in _NO else ()
        elif column_type is Column.FORBIDDEN or (
            column_type is Column.STATUS and parse_status(cell) is Status.FORBIDDEN
        ):
            values[Column.FORBIDDEN] += last_targets
        elif cell and (
            column_type is Column.REMAINDER or (column_type is Column.DEFINITION and not values[column_type])
        ):
            values[column_type].append(cell)
        elif cell and column_type not in (Column.DO_NOT_TRANSLATE, Column.TRANSLATABLE):
            metadata[label] = f"{metadata[label]}\n{cell}" if label in metadata else cell
    forbidden = dict.fromkeys(values[Column.FORBIDDEN])
    targets = dict.fromkeys(values[Column.TARGET] + values[Column.SYNONYMS])
    concept = Concept(
        tuple(dict.fromkeys(values[Column.SOURCE] + values[Column.SOURCE_SYNONYMS])),
        tuple(term for term in targets if term not in forbidden),
        tuple(forbidden),
        "".join(values[Column.DEFINITION]),
        do_not_translate,
        metadata,
    )
    return restore_concept(concept, from_json("".join(values[Column.REMAINDER])) or {})


def _is_do_not_translate(column_type: Column, cell: str, label: str, location: str) -> bool:
    """Return whether `cell`, in a column of `column_type`, marks the term as not to be translated."""
    if column_type in (
        Column.TARGET,
        Column.STATUS,
        Column.DEFINITION,
        Column.DO_NOT_TRANSLATE,
    ) and is_do_not_translate_label(cell):
        return True
    if column_type not in (Column.DO_NOT_TRANSLATE, Column.TRANSLATABLE) or not cell:
        return False
    if cell.lower() not in _YES | _NO:
        raise InputError(
            f"{location}: {cell!r} is not a valid value for {label!r}. Write yes or no, or leave it empty."
        )
    return (cell.lower() in _YES) == (column_type is Column.DO_NOT_TRANSLATE)


def _split_terms(cell: str, split_commas: bool = False) -> Iterator[str]:
    """Yield the terms in `cell`. With `split_commas`, split at commas if it has no other separator."""
    cell = unicodedata.normalize("NFC", cell)
    terms = _TERM.findall(cell)
    return filter(None, map(str.strip, cell.split(",") if split_commas and len(terms) == 1 else terms))
