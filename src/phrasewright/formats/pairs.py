"""Read a corpus from a bilingual file, the prefix of two line-aligned files, or a directory."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from phrasewright.errors import InputError, describe_os_error
from phrasewright.formats.catalogue import CATALOGUE_SUFFIXES
from phrasewright.formats.catalogue_selection import find_excluded_catalogues
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.direction import OTHER_LANGUAGES, DeclaredLanguages, OtherLanguagesError
from phrasewright.formats.pair_file import PairFile
from phrasewright.formats.parallel import find_parallel_files, group_by_prefix, read_parallel
from phrasewright.formats.po import read_po, read_po_languages
from phrasewright.formats.table import TABLE_SUFFIXES, read_table, read_table_languages, read_xlsx
from phrasewright.formats.tmx import read_tmx, read_tmx_languages
from phrasewright.formats.xliff import XLIFF_SUFFIXES, read_xliff, read_xliff_languages
from phrasewright.formats.xlsx import XLSX_SUFFIXES
from phrasewright.text.languages import (
    check_language,
    find_closest_variants,
    find_language_code,
    get_base_language,
)

__all__ = ["PairFile", "languages_of", "read_corpus", "stream_corpus"]

Corpus = Path | tuple[Path, Path]  # A bilingual file, or a source file and a target file.
type Reader = Callable[[Path, str, str, str | None], PairFile]


class _Format(NamedTuple):
    read: Reader
    read_languages: Callable[[Path, str | None], DeclaredLanguages]


_FORMATS = {
    ".tmx": _Format(read_tmx, read_tmx_languages),
    **dict.fromkeys(XLIFF_SUFFIXES, _Format(read_xliff, read_xliff_languages)),
    **dict.fromkeys(CATALOGUE_SUFFIXES, _Format(read_po, read_po_languages)),
    **dict.fromkeys(TABLE_SUFFIXES, _Format(read_table, read_table_languages)),
    **dict.fromkeys(XLSX_SUFFIXES, _Format(read_xlsx, read_table_languages)),
}
# These hold pairs, which would be lost if a directory import skipped them.
_UNSUPPORTED_FORMATS = {
    ".sdltm": "is a Trados memory, which cannot be read. Export it as TMX.",
    ".mxliff": "is a Phrase job, which cannot be read. Export it as TMX or XLIFF.",
    ".xls": "is in the format of Excel 2003, which cannot be read. Save it as .xlsx.",
    ".ods": "is an OpenDocument spreadsheet, which cannot be read. Save it as .xlsx.",
}
_NON_CORPUS_FORMATS = {
    ".tbx": "is a glossary, not a corpus. Add it with `phrasewright terms import`.",
    ".docx": "is a document, not a corpus. Pair it with its translation with `phrasewright align sentences`.",
}
_KNOWN_SUFFIXES = {*_FORMATS, *_UNSUPPORTED_FORMATS, *_NON_CORPUS_FORMATS}
_ACCEPTED_INPUTS = (
    "a TMX, XLIFF, PO, MO, TSV, CSV or XLSX file, or two line-aligned files such as train.{} and train.{}"
)
_IGNORED_NAME = re.compile(r"\.|~\$|(readme|licen[cs]e)(\.txt)?$", re.IGNORECASE)


def read_corpus(path: str | Path, source: str, target: str, encoding: str | None = None) -> list[PairFile]:
    """Return the `source`-`target` pairs of each corpus at `path`, as `stream_corpus` yields them."""
    return list(stream_corpus(path, source, target, encoding))


def stream_corpus(
    path: str | Path, source: str, target: str, encoding: str | None, readers: Mapping[str, Reader] = {}
) -> Iterator[PairFile]:
    """Yield the `source`-`target` pairs of each corpus at `path`, in order of file name.

    Long line-aligned files are yielded in batches. If files of a directory are skipped, a final `PairFile`
    with no pairs counts them. `readers` replace the default readers, by suffix.
    """
    path, source, target = Path(path), check_language(source), check_language(target)
    with _convert_listing_errors():
        corpora = _locate_corpora(path, source, target)
    if path.is_dir():
        return _read_directory(path, corpora, (source, target), encoding, readers)
    return chain.from_iterable(
        _read_one_corpus(corpus, source, target, encoding, readers) for corpus in corpora
    )


def languages_of(path: str | Path, encoding: str | None = None) -> tuple[str | None, str | None]:
    """Return the source and target languages of the file or directory `path`.

    A side is None unless the files declare it and agree on it.
    """
    with _convert_listing_errors():
        files = [file for file in _iter_files_recursively(Path(path)) if get_format_suffix(file) in _FORMATS]
    return DeclaredLanguages.union(
        _FORMATS[get_format_suffix(file)].read_languages(file, encoding) for file in files
    ).resolve_pair()


def _read_one_corpus(
    corpus: Corpus, source: str, target: str, encoding: str | None, readers: Mapping[str, Reader]
) -> Iterable[PairFile]:
    if not isinstance(corpus, Path):
        return read_parallel(corpus, source, target, encoding)
    if reason := (_UNSUPPORTED_FORMATS | _NON_CORPUS_FORMATS).get(get_format_suffix(corpus)):
        raise InputError(f"{corpus} {reason}")
    read = readers.get(get_format_suffix(corpus)) or _FORMATS[get_format_suffix(corpus)].read
    return [read(corpus, source, target, encoding)]


def _read_directory(
    directory: Path,
    corpora: list[Corpus],
    languages: tuple[str, str],
    encoding: str | None,
    readers: Mapping[str, Reader],
) -> Iterator[PairFile]:
    suffixes = {corpus: get_format_suffix(corpus) for corpus in corpora if isinstance(corpus, Path)}
    catalogues = [file for file, suffix in suffixes.items() if suffix in CATALOGUE_SUFFIXES]
    excluded = find_excluded_catalogues(catalogues, languages, encoding)
    has_read, skipped, example_message = False, Counter[str](), ""
    for corpus in corpora:
        if isinstance(corpus, Path) and suffixes[corpus] in _NON_CORPUS_FORMATS:
            skipped["glossaries and documents"] += 1
            example_message = example_message or f"{corpus} {_NON_CORPUS_FORMATS[suffixes[corpus]]}"
        elif corpus in excluded:
            example_message = (
                f"The messages in {corpus} are not in {languages[0]}: other files translate them to it."
            )
            skipped[f"files {OTHER_LANGUAGES}"] += 1
        else:
            try:
                yield from _read_one_corpus(corpus, *languages, encoding, readers)
                has_read = True
            except OtherLanguagesError as error:
                skipped[f"files {OTHER_LANGUAGES}"] += 1
                example_message = example_message or str(error)
    if not has_read:
        raise InputError(f"{directory} contains no {'-'.join(languages)} corpus. {example_message}".strip())
    if skipped:
        yield PairFile(directory.name, [], [], [], (), dict(skipped))


@contextmanager
def _convert_listing_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{error.filename} cannot be read: {describe_os_error(error, 'Check the path.')}"
        ) from error


def _locate_corpora(path: Path, source: str, target: str) -> list[Corpus]:
    if path.is_dir():
        corpora, reason = list(_find_directory_corpora(path, source, target)), "contains no corpus"
    elif path.exists():
        corpora, reason = (
            list(_find_file_corpus(path, source, target)),
            f"is not named as a {source}-{target} corpus",
        )
    else:
        group = group_by_prefix(_list_files(path.parent)).get(path) if path.parent.is_dir() else None
        corpora, reason = (
            [find_parallel_files(path, group, source, target)] if group else [],
            "does not exist",
        )
    if not corpora:
        raise InputError(f"{path} {reason}. Give {_ACCEPTED_INPUTS.format(source, target)}.")
    return corpora


def _find_directory_corpora(directory: Path, source: str, target: str) -> Iterator[Corpus]:
    entries = _list_entries(directory)
    for prefix, group in group_by_prefix(entry for entry in entries if not entry.is_dir()).items():
        if _is_parallel(group, source, target):
            yield find_parallel_files(prefix, group, source, target)
            # Beside train.en.txt and train.es.txt, train.fr.txt is a third side and not a table.
            group = {
                file: code for file, code in group.items() if not find_language_code(code, (source, target))
            }
        yield from (file for file in group if get_format_suffix(file) in _KNOWN_SUFFIXES)
    for entry in entries:
        if entry.is_dir() and not entry.is_symlink():
            yield from _find_directory_corpora(entry, source, target)


def _find_file_corpus(file: Path, source: str, target: str) -> Iterator[Corpus]:
    [(prefix, group)] = group_by_prefix([file]).items()
    if find_closest_variants(source, group) or find_closest_variants(target, group):
        # The named file is used for its language, even if the directory has other variants.
        selected_language = (
            get_base_language(group[file]) if get_base_language(source) != get_base_language(target) else None
        )
        siblings = group_by_prefix(_list_files(file.parent)).get(prefix, {})
        group |= {
            other: code for other, code in siblings.items() if get_base_language(code) != selected_language
        }
    if _is_parallel(group, source, target):
        yield find_parallel_files(prefix, group, source, target)
    elif get_format_suffix(file) in _KNOWN_SUFFIXES:
        yield file


def _is_parallel(group: dict[Path, str], source: str, target: str) -> bool:
    """Return whether `group` holds line-aligned files for `source` and `target`.

    A .txt file is a table if it is the only side, or if it is named like `memory.en-es.txt`.
    """
    sources, targets = find_closest_variants(source, group), find_closest_variants(target, group)
    if any(get_format_suffix(file) != ".txt" for file in sources + targets):
        return True
    return bool(sources and targets) and check_language(group[sources[0]]).lower() != f"{source}-{target}"


def _list_entries(directory: Path) -> list[Path]:
    return [entry for entry in sorted(directory.iterdir()) if not _IGNORED_NAME.match(entry.name)]


def _iter_files_recursively(path: Path) -> Iterator[Path]:
    if path.is_dir():
        for entry in _list_entries(path):
            yield from () if entry.is_dir() and entry.is_symlink() else _iter_files_recursively(entry)
    elif path.exists():
        yield path


def _list_files(directory: Path) -> list[Path]:
    return [entry for entry in sorted(directory.iterdir()) if not entry.is_dir()]
