"""Read and write glossaries in TBX and table formats."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from phrasewright.errors import InputError
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.concept import Concept
from phrasewright.formats.glossary_table import read_glossary_table, write_glossary_table
from phrasewright.formats.sheets import SHEET_SUFFIXES
from phrasewright.formats.tbx import read_tbx, write_tbx
from phrasewright.formats.xlsx import XLSX_SUFFIXES
from phrasewright.text.languages import check_language

_TABLE_SUFFIXES = (*SHEET_SUFFIXES, *XLSX_SUFFIXES, ".utf8")  # The last is OmegaT's.


def read_glossary(
    path: str | Path,
    source: str,
    target: str,
    encoding: str | None = None,
    single_cell_rows: list[str] | None = None,
) -> list[Concept]:
    """Return the concepts at `path` that have a term in the `source` language, in file order.

    Table rows with only one cell are skipped, and their locations are appended to `single_cell_rows`.
    """
    path, languages = Path(path), (check_language(source), check_language(target))
    if get_format_suffix(path) in (".tbx", ".xml"):
        return read_tbx(path, languages, encoding)
    if get_format_suffix(path) in _TABLE_SUFFIXES:
        return read_glossary_table(
            path, languages, encoding, [] if single_cell_rows is None else single_cell_rows
        )
    raise InputError(f"{path} is not named as a glossary. Export it as .tbx, .csv, .tsv or .xlsx.")


def write_glossary(
    file: BinaryIO, name: Path, concepts: Iterable[Concept], languages: tuple[str, str]
) -> list[str]:
    """Write `concepts` to `file` in the format of the suffix of `name`. Return notes for the user."""
    if name.suffix.lower() == ".tbx":
        return write_tbx(file, concepts, languages)
    if name.suffix.lower() in SHEET_SUFFIXES:
        return write_glossary_table(file, name, concepts, languages)
    raise InputError(f"{name} is not named as a glossary. End its name with .tbx, .csv, .tsv or .xlsx.")
