"""Find the header row of a bilingual table, and its source and target columns."""

import re
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.formats.delimited import Row
from phrasewright.formats.direction import DeclaredLanguages, OtherLanguagesError
from phrasewright.formats.header_labels import parse_label
from phrasewright.text.languages import find_closest_variants, find_language_code, get_base_language

_SOURCE = re.compile(r"(source|src|original)([ _-]?(text|segment|sentence|string))?", re.IGNORECASE)
_TARGET = re.compile(r"(target|tgt|trg|translation)([ _-]?(text|segment|sentence|string))?", re.IGNORECASE)
_LABEL = re.compile(r"[#\s\"]*+([^(\"]*)(?:\(([^)]*)\))?[\s\"]*")  # `English`, `Source (en-US)`, `# en`


class Header(NamedTuple):
    """A header row, and the indices of the two columns to read."""

    line: int
    cells: list[str]
    source: int
    target: int
    has_languages: bool = True  # False if it names only roles


def find_header(rows: list[Row], source: str, target: str, name: str) -> Header | None:
    """Return the first of `rows` that labels both the `source` and the `target` column, or None.

    Raise InputError if the header is for other languages.
    """
    for line, cells in rows:
        location = f"{name}, line {line}"
        languages = _find_column_languages(cells, source, target)
        sources = find_closest_variants(source, languages) or _find_role_columns(_SOURCE, cells)
        targets = find_closest_variants(target, languages) or _find_role_columns(_TARGET, cells)
        # A pair such as `English`, `Inglés` names one language twice, and so labels only one side.
        if sources and targets and sources != targets:
            columns = (
                _require_one_column(sources, cells, source, location),
                _require_one_column(targets, cells, target, location),
            )
            for column, expected in zip(columns, (source, target), strict=True):
                if get_base_language(languages.get(column, expected)) != get_base_language(expected):
                    raise _create_header_error(cells, source, target, location)
            return Header(line, cells, *columns, not languages.keys().isdisjoint(columns))
    if header := _find_worded_header(_find_first_full_row(rows), source, target, name):
        return header
    reject_partial_header(rows, source, target, name)
    return None


def read_header_languages(rows: list[Row]) -> DeclaredLanguages:
    """Return the languages in the first full row of `rows`, if it names at least two.

    Without role labels, the first language is the source.
    """
    _, cells = _find_first_full_row(rows)
    languages = _find_column_languages(cells)
    if len(languages) > 2:  # These are more often a row's number than Indonesian and Norwegian.
        languages = {
            index: code for index, code in languages.items() if cells[index].lower() not in ("id", "no")
        }
    if len(set(languages.values())) < 2:
        return DeclaredLanguages(set(), set())
    sources = [index for index in _find_role_columns(_SOURCE, cells) if index in languages]
    sources = sources or [index for index in languages if index not in _find_role_columns(_TARGET, cells)][:1]
    targets = languages.keys() - sources
    return DeclaredLanguages({languages[index] for index in sources}, {languages[index] for index in targets})


def reject_partial_header(rows: list[Row], source: str, target: str, name: str) -> None:
    """Raise InputError if `rows` start with labels such as `de`, `fr` or `English`, `Français`.

    Such a row is unlikely to be a translation pair.
    """
    line, cells = _find_first_full_row(rows)
    base_codes = [get_base_language(code) for code in _find_column_languages(cells, source, target).values()]
    if len(set(base_codes)) > 1 or base_codes in ([get_base_language(source)], [get_base_language(target)]):
        raise _create_header_error(cells, source, target, f"{name}, line {line}")


def _find_worded_header(row: Row, source: str, target: str, name: str) -> Header | None:
    """Return the header if `row` labels both sides in any language, as `Traducción`, `Original` does."""
    line, cells = row
    location, bases = f"{name}, line {line}", (get_base_language(source), get_base_language(target))
    labels = [parse_label(cell, bases) for cell in cells]
    sources, targets = (
        [column for column, label in enumerate(labels) if label.get_side(bases) == side] for side in (0, 1)
    )
    if not (sources and targets):
        return None
    columns = (
        _require_one_column(sources, cells, source, location),
        _require_one_column(targets, cells, target, location),
    )
    first, second = (labels[column] for column in columns)
    if first.languages & second.languages or (
        first.roles & second.roles and not (first.languages and second.languages)
    ):
        return None  # The cells of a translation pair name the same things.
    for label, base in zip((first, second), bases, strict=True):
        if label.languages and base not in label.languages:
            raise _create_header_error(cells, source, target, location)
    return Header(line, cells, *columns, bool(first.languages or second.languages))


def _find_first_full_row(rows: list[Row]) -> Row:
    return next((row for row in rows if sum(map(bool, row[1])) > 1), (0, []))


def _split_label(cell: str) -> list[str]:
    label = _LABEL.fullmatch(cell)
    return [part.strip() for part in label.groups("")] if label else ["", ""]


def _find_column_languages(cells: list[str], *label_languages: str) -> dict[int, str]:
    languages = {}
    for column, cell in enumerate(cells):
        outer, inner = _split_label(cell)
        code, inner_code = (find_language_code(part, label_languages) for part in (outer, inner))
        is_role = _SOURCE.fullmatch(outer) or _TARGET.fullmatch(outer)
        if is_role or (code and inner_code and get_base_language(code) == get_base_language(inner_code)):
            code = inner_code
        if code:
            languages[column] = code
    return languages


def _find_role_columns(role: re.Pattern[str], cells: list[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if role.fullmatch(_split_label(cell)[0])]


def _require_one_column(columns: list[int], cells: list[str], language: str, location: str) -> int:
    if len(columns) > 1:
        raise InputError(
            f"{location}: the columns {' and '.join(repr(cells[column]) for column in columns)} could each "
            f"be the {language} side. Give the exact language code, or rename all but one."
        )
    return columns[0]


def _create_header_error(cells: list[str], source: str, target: str, location: str) -> InputError:
    # A header with just one known language may be misspelt, so a directory import must not skip it.
    is_foreign = len(set(map(get_base_language, _find_column_languages(cells, source, target).values()))) > 1
    return (OtherLanguagesError if is_foreign else InputError)(
        f"{location}: the header names {', '.join(map(repr, cells))}, not {source} and {target}. "
        f"Check the source and target languages, or start with a row that names {source} and {target}."
    )
