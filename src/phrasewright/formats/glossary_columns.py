"""Classify the columns of a glossary by the labels that translators and their tools use."""

import re
from enum import Enum
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.formats.delimited import Row
from phrasewright.formats.direction import choose_variants
from phrasewright.formats.header import reject_partial_header
from phrasewright.text.languages import find_language_code


class Column(Enum):
    """A column type. Each value is a pattern for a lower-case label with spaces between its words."""

    SOURCE = r"source|src|original|origen|quelle|ausgangssprache"
    TARGET = r"target|tgt|trg|translations?|equivalents?|destino|traducción|traduction|übersetzung|cible|ziel"
    SOURCE_SYNONYMS = r"source synonyms?"
    SYNONYMS = r"synonyms?|variants?|alternatives?|admitted|allowed|sinónimos?|synonymes?|synonyme"
    FORBIDDEN = (
        r"forbidden|deprecated|banned|prohibited|avoid|do(?: not|n t) use|not ?recommended"
        r"|prohibidos?|interdits?|verboten"
    )
    DO_NOT_TRANSLATE = r"do(?: not|n t) translate|donottranslate|dnt|(?:un|non ?)translatable|no traducir"
    TRANSLATABLE = r"translatable"
    DEFINITION = r"definitions?|def|description|meaning|explanation|definición|définition|definizione"
    STATUS = (
        r"(?:usage|administrative|approval|term)? ?status|info|usage|normative ?authori[sz]ation"
        r"|estado|estatus|statut|stato"
    )
    REMAINDER = r"phrasewright"
    OTHER = r"(?!)"


class Columns(NamedTuple):
    """The label and the type of each column of a glossary table."""

    line: int  # of the header, or 0
    labels: list[str]
    types: list[Column]


_TERM = r"terms?|términos?|termes?|begriffe?|words?|phrases?|text|preferred|approved|language"
_FILLER = re.compile(rf"\b(?:{_TERM}|{Column.TARGET.value}|concept)\b")
_NON_TERM_TYPES: list[Column] = [
    column_type for column_type in Column if column_type not in (Column.SOURCE, Column.TARGET)
]
_WORD = re.compile(r"[a-zA-Z]{2,3}(?:[-_](?:[A-Z]{2}|[A-Z][a-z]{3}|\d{3}))+\b|[^\W_]+")


class _Label(NamedTuple):
    column_type: Column  # OTHER for a label that is only a language, or only `Term`
    language: str | None
    is_term: bool = False


def find_columns(rows: list[Row], languages: tuple[str, str], name: str) -> Columns | None:
    """Return the columns of the first of `rows` that labels both `languages`, or None.

    Raise InputError if the header is for other languages.
    """
    for line, cells in rows:
        labels = [_parse_label(cell, languages) for cell in cells]
        column_types = _assign_column_types(labels, languages)
        if Column.SOURCE in column_types and (
            Column.TARGET in column_types
            or (Column.DO_NOT_TRANSLATE in column_types and _has_one_term_column(labels))
        ):
            return Columns(line, cells, column_types)
        if Column.SOURCE in column_types and Column.DEFINITION in column_types:
            raise InputError(
                f"{name}, line {line}: the header names {', '.join(map(repr, cells))}, but no column of "
                f"translations. Head that column with {languages[1]}."
            )
    language_rows = [
        (line, [_parse_label(cell, languages).language or cell for cell in cells]) for line, cells in rows
    ]
    reject_partial_header(language_rows, *languages, name)
    return None


def is_metadata_label(label: str, languages: tuple[str, str]) -> bool:
    """Return whether a column with `label` is read as metadata, regardless of the other columns."""
    return bool(label.strip()) and _parse_label(label, languages) == _Label(Column.OTHER, None)


def is_do_not_translate_label(cell: str) -> bool:
    """Return whether `cell` is a marker such as `Do not translate` or `DNT`."""
    return re.fullmatch(Column.DO_NOT_TRANSLATE.value, " ".join(_WORD.findall(cell.lower()))) is not None


def _parse_label(cell: str, languages: tuple[str, str]) -> _Label:
    if code := find_language_code(cell.strip("# "), languages):
        return _Label(Column.OTHER, code, True)
    words = _WORD.findall(cell[:100])
    codes = [find_language_code(word, languages) for word in words]
    # In `Do not use` or `No traducir`, a short word is no language code.
    for language in (None, *[code for code in codes if code][-1:]):
        remaining_words = " ".join(
            word for word, code in zip(words, codes, strict=True) if not (language and code)
        ).lower()
        if label := _classify_words(remaining_words, language):
            return label
    outer = find_language_code(
        re.split(r"[(\[_]", cell)[0], languages
    )  # `Spanish (Mexico)`, `English_United_States`
    is_regional = outer and re.fullmatch(r"[^(_]+(\s*\([A-Z][^)]*\)|(_[A-Z][a-z]+)+)", cell.strip())
    is_other = re.search(r"(?i)note|comment|example|context|gender|def|info|pos\b", cell)
    return _Label(Column.OTHER, outer, True) if is_regional and not is_other else _Label(Column.OTHER, None)


def _classify_words(words: str, language: str | None) -> _Label | None:
    for column_type in _NON_TERM_TYPES:
        if re.fullmatch(column_type.value, " ".join(_FILLER.sub("", words).split())):
            return _Label(column_type, language)
    role = " ".join(re.sub(rf"\b(?:{_TERM})\b", "", words).split())
    for column_type in (Column.SOURCE, Column.TARGET):
        if re.fullmatch(column_type.value, role):
            return _Label(column_type, language, True)
    return _Label(Column.OTHER, language, True) if not role and (words or language) else None


def _assign_column_types(labels: list[_Label], languages: tuple[str, str]) -> list[Column]:
    language_columns = choose_variants(
        tuple(label.language if label.is_term else None for label in labels), languages
    )
    generic_columns = [index for index, label in enumerate(labels) if label.is_term and not label.language]
    # Beside a `Term`, a `Source` is where the term was found.
    sources = (
        language_columns[0]
        or [index for index in generic_columns if labels[index].column_type is Column.OTHER][:1]
    )
    sources = sources or [index for index in generic_columns if labels[index].column_type is Column.SOURCE]
    targets = language_columns[1] or [
        index for index in generic_columns if labels[index].column_type is Column.TARGET
    ]
    column_types, side = [], Column.TARGET
    for index, label in enumerate(labels):
        column_type = label.column_type
        if label.is_term:
            column_type = side = (
                Column.SOURCE if index in sources else Column.TARGET if index in targets else Column.OTHER
            )
        elif column_type in (Column.SYNONYMS, Column.FORBIDDEN, Column.STATUS):
            # Such a column describes its language, or else the terms to its left, unless it follows all.
            described_side = side if index < max(sources + targets, default=0) else Column.TARGET
            if label.language:
                matches = choose_variants((label.language,), languages)
                described_side = (
                    Column.SOURCE if matches[0] else Column.TARGET if matches[1] else Column.OTHER
                )
            if described_side is not Column.TARGET:
                is_synonyms = described_side is Column.SOURCE and column_type is Column.SYNONYMS
                column_type = Column.SOURCE_SYNONYMS if is_synonyms else Column.OTHER
        column_types.append(column_type)
    return column_types


def _has_one_term_column(labels: list[_Label]) -> bool:
    """Return whether exactly one of `labels` is a term column, as in a list of names."""
    return sum(label.is_term for label in labels) == 1
