"""Readers of the input of checks and corpus tools: text files, documents and either side of a memory."""

from collections.abc import Sequence
from pathlib import Path

from phrasewright.checks.catalogues import read_json_pairs, read_po_pairs, read_xliff_pairs
from phrasewright.documents.opening import open_document
from phrasewright.documents.pairing import pair_blocks
from phrasewright.documents.plain import is_wrapped, join_paragraphs
from phrasewright.documents.registry import JSON, PLAIN_TEXT, find_format
from phrasewright.errors import InputError
from phrasewright.formats.catalogue import CATALOGUE_SUFFIXES
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.lines import read_lines
from phrasewright.formats.pair_file import PairFile
from phrasewright.formats.pairs import languages_of, read_corpus, stream_corpus
from phrasewright.formats.xliff import XLIFF_SUFFIXES
from phrasewright.storage.directory import open_database
from phrasewright.storage.manifest import read_manifest
from phrasewright.storage.memory import Memory
from phrasewright.storage.paths import is_engine
from phrasewright.text.languages import check_language, find_closest_variants

_BILINGUAL_SUFFIXES = (".csv", ".mo", ".tab", ".tmx", ".tsv", ".xlsx")
_DRAFT_READERS = dict.fromkeys(CATALOGUE_SUFFIXES, read_po_pairs) | dict.fromkeys(
    XLIFF_SUFFIXES, read_xliff_pairs
)


def is_bilingual(path: Path) -> bool:
    """Return whether `path` can only be a corpus: a TMX or MO file, a table or a directory."""
    return get_format_suffix(path) in _BILINGUAL_SUFFIXES or path.is_dir()


def is_bilingual_document(path: Path) -> bool:
    """Return whether `path` has a bilingual format, such as XLIFF. It may have no translations yet."""
    document_format = find_format(path)
    return document_format is not None and document_format.is_bilingual


def read_segments(
    path: str | Path, language: str, other: str | None = None, encoding: str | None = None
) -> list[str]:
    """Return the segments in `language` at `path`: a text file, a document or an engine's memory.

    With `other`, `path` is a corpus of `language` and the language `other`.
    """
    path, language = Path(path), check_language(language)
    if is_engine(path):
        manifest = read_manifest(path)
        sides = find_closest_variants(language, {0: manifest.source, 1: manifest.target})
        if not sides:
            raise InputError(f"{path} has no {language}. Choose {manifest.source} or {manifest.target}.")
        with open_database(path) as database:
            columns = Memory(database).read_columns()
        return columns.targets if sides[0] else columns.sources
    if other:
        return [text for file in read_corpus(path, language, other, encoding) for text in file.sources]
    if is_bilingual(path):
        raise InputError(f"{path} is a bilingual file or a directory. Name its other language with --other.")
    if find_format(path, language) in (None, PLAIN_TEXT):
        return read_lines(path, language, encoding)
    return _read_unit_sources(path, language, encoding)


def read_source(path: Path, language: str, encoding: str | None = None) -> list[str]:
    """Return the segments at `path` as `read_segments` does, but join the wrapped lines of a .txt file."""
    if get_format_suffix(path) == ".txt":
        return _read_unit_sources(path, language, encoding)
    return read_segments(path, language, None, encoding)


def has_targets(path: Path, languages: tuple[str, str], encoding: str | None) -> bool:
    """Return whether the XLIFF or PO file at `path` has any translation."""
    return any(file.sources for file in read_translation([path], languages, encoding))


def _read_unit_sources(path: Path, language: str, encoding: str | None) -> list[str]:
    target = languages_of(path, encoding)[1] if is_bilingual_document(path) else None
    return [unit.source for unit in open_document(path, (language, target or language), encoding).units]


def read_translation(
    paths: Sequence[Path], languages: tuple[str, str], encoding: str | None = None
) -> list[PairFile]:
    """Return the pairs in `paths`: one corpus, or a source file and its translation.

    Two files are paired by key, block, line or segment.
    """
    if len(paths) == 1 or is_bilingual_document(paths[1]):
        return list(stream_corpus(paths[-1], *languages, encoding, _DRAFT_READERS))
    if {find_format(*side) for side in zip(paths, languages, strict=True)} == {JSON}:
        return [read_json_pairs(paths, languages, encoding)]
    sources, targets = _read_sides(paths, languages, encoding)
    if len(sources) != len(targets):
        raise InputError(
            f"{paths[0]} has {len(sources):,} segments but {paths[1]} has {len(targets):,}. "
            "Align them first, with `phrasewright align sentences`."
        )
    return [PairFile(str(paths[1]), sources, targets, range(1, len(sources) + 1))]


def _read_sides(
    paths: Sequence[Path], languages: tuple[str, str], encoding: str | None
) -> tuple[list[str], list[str]]:
    """Return the texts of both files: blocks if their structures match, and otherwise segments."""
    formats = {find_format(*side) for side in zip(paths, languages, strict=True)}
    has_blocks = all(document_format and document_format.has_blocks for document_format in formats)
    if has_blocks and (pairs := pair_blocks(paths, languages, encoding)) is not None:
        return [source for source, _ in pairs], [target for _, target in pairs]
    sources, targets = (read_segments(*side, None, encoding) for side in zip(paths, languages, strict=True))
    if formats == {PLAIN_TEXT} and is_wrapped(sources):
        return join_paragraphs(sources), join_paragraphs(targets)
    return sources, targets
