"""Find the rows of a corpus file that are not translations: blanks, spreadsheet errors and copied sources."""

import re
from collections.abc import Sequence
from statistics import fmean

ERROR_CELL = "a spreadsheet error such as #N/A"
COPIED_SOURCE = "the target is a copy of the source"

# Excel, LibreOffice and Google Sheets, with the names that their major locales use.
_ERROR_NAMES = (
    "BLOCKED|BUSY|CALC|CONNECT|ERROR|FIELD|NAME|NULL|NUM|REF|SPILL|UNKNOWN|VALUE|BEZUG|WERT|ZAHL|ÜBERLAUF|"
    "NOMBRE|NULO|VALOR|NOM|NUL|VALEUR|NOME|NÚM|NULLO|RIF|VALORE|GETAL|LEEG|NAAM|VERW|WAARDE|ADR|ARG|LICZBA|"
    "NAZWA|ЗНАЧ|ИМЯ|ПУСТО|ССЫЛКА|ЧИСЛО|SAKNAS|PUUTTUU|ОШИБКА"
)
_KNOWN_ERROR = re.compile(
    rf"#[¡¿]?(?:(?:{_ERROR_NAMES})[!?]|\w/\w!?|[\w.]+/0!|NV|YOK|HIÁNYZIK|GETTING_DATA|#{{4,}})|Err:\d{{3}}"
)
_ERROR_SHAPE = re.compile(r"#[¡¿]?[^\W\d]+(?:\.[^\W\d]+)*([!?;])?")

_MIN_SENTENCE_COPIES = 3
_MIN_COPY_SHARE = 0.2  # of the sentences; corpora of software messages have about 0.01
_TOTAL_COPY_SHARE, _MIN_TOTAL_COPIES = 0.98, 20
_CLOSE_SIMILARITY = 80  # per cent; languages with translations this similar share whole sentences
_SAMPLE_ROWS = 200


def find_empty_rows(sources: Sequence[str], targets: Sequence[str]) -> list[int]:
    """Return the indices of the rows that have a blank side."""
    pairs = zip(sources, targets, strict=True)
    return [index for index, (source, target) in enumerate(pairs) if not (source.strip() and target.strip())]


def find_error_rows(sources: Sequence[str], targets: Sequence[str], is_table: bool = True) -> list[int]:
    """Return the indices of the rows in which a cell is a spreadsheet's error value.

    Unless `is_table`, `#N/A` with `#N/D` is a translation of the error's name, and is not returned.
    """
    return [
        index
        for index, (source, target) in enumerate(zip(sources, targets, strict=True))
        if ("#" in source or "#" in target or "Err:" in source or "Err:" in target)
        and (_is_error(source.strip(), target.strip()) or _is_error(target.strip(), source.strip()))
        and (is_table or source == target or not ("#" in source and "#" in target))
    ]


def find_copied_rows(sources: Sequence[str], targets: Sequence[str]) -> list[int]:
    """Return the indices of the untranslated rows, if there are too many to be names and commands."""
    from rapidfuzz.fuzz import ratio

    copies = [
        index
        for index, (source, target) in enumerate(zip(sources, targets, strict=True))
        if source.strip().casefold() == target.strip().casefold() and any(map(str.isalpha, source))
    ]
    if len(copies) >= max(_MIN_TOTAL_COPIES, _TOTAL_COPY_SHARE * len(sources)):
        return copies
    sentence_copies = [index for index in copies if _is_sentence(sources[index])]
    if len(sentence_copies) < _MIN_SENTENCE_COPIES:
        return []
    copied = set(copies)
    step = len(sources) // _SAMPLE_ROWS + 1
    translated = [
        index
        for index in range(0, len(sources), step)
        if index not in copied and _is_sentence(sources[index])
    ]
    if len(sentence_copies) < _MIN_COPY_SHARE * (len(sentence_copies) + step * len(translated)):
        return []
    if (
        translated
        and fmean(ratio(sources[index], targets[index]) for index in translated) >= _CLOSE_SIMILARITY
    ):
        return []
    return copies if 2 * len(copies) > len(sources) else sentence_copies


def _is_error(cell: str, other_cell: str) -> bool:
    """Return whether `cell` is an error value: a known one, or a hashtag that `other_cell` lacks.

    The second form covers the locales that `_KNOWN_ERROR` does not list.
    """
    if _KNOWN_ERROR.fullmatch(cell):
        return True
    shape = _ERROR_SHAPE.fullmatch(cell)
    if not shape or cell != cell.upper():
        return False
    has_terminator = bool(shape[1])
    return (
        has_terminator if cell == other_cell else "#" not in other_cell and (has_terminator or cell.isupper())
    )


def _is_sentence(text: str) -> bool:
    """Return whether `text` is running text rather than a name, a command line or a format string."""
    words = [word.strip(".,;:!?") for word in text.split()]
    lowercase_count = sum(word.isalpha() and word.islower() for word in words)
    caseless_count = sum(character.isalpha() and character.lower() == character.upper() for character in text)
    return lowercase_count >= max(2, len(words) / 2) or caseless_count >= 8
