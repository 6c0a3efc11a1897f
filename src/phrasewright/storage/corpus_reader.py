"""Read and validate corpora, and add them to a memory in one transaction."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from phrasewright.corpus.cleaning import EMPTY_SIDE
from phrasewright.corpus.column_languages import DirectionDetector, are_language_variants
from phrasewright.corpus.dropped_items import MAX_EXAMPLES, DroppedItems
from phrasewright.corpus.invalid_rows import (
    COPIED_SOURCE,
    ERROR_CELL,
    find_copied_rows,
    find_empty_rows,
    find_error_rows,
)
from phrasewright.errors import InputError
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.pairs import PairFile, languages_of, stream_corpus
from phrasewright.formats.table import TABLE_SUFFIXES
from phrasewright.formats.xlsx import XLSX_SUFFIXES
from phrasewright.storage.database import Database
from phrasewright.storage.directory import open_database
from phrasewright.storage.memory import Memory
from phrasewright.storage.paths import MEMORY_NAME
from phrasewright.text.languages import get_base_language

_READ_AHEAD_PAIRS = 200_000
_VOCABULARY_PAIRS = 5000
_MAX_COPIES_PER_PAIR = 9  # a corpus of over 90% copies is refused


class CorpusReader:
    """A single-pass reader of corpora that corrects reversed columns and removes invalid rows.

    Up to `_READ_AHEAD_PAIRS` pairs are read in advance, so that the memory is locked only while storing.
    """

    def __init__(self, corpora: Sequence[Path], detector: DirectionDetector, encoding: str | None) -> None:
        self.pair_count = 0  # read so far
        self.notes: list[str] = []
        self._languages = detector.languages
        self._skip_records: list[PairFile] = []
        self._invalid_counts = Counter[str]()
        self._invalid_examples = defaultdict[str, list[str]](list)
        self._unread_files = (
            file for corpus in corpora for file in self._read_corpus(corpus, detector, encoding)
        )
        self._buffered_files = deque[PairFile]()
        while self.pair_count < _READ_AHEAD_PAIRS and (file := next(self._unread_files, None)):
            self._buffered_files.append(file)

    def iter_files(self) -> Iterator[PairFile]:
        """Yield the remaining files, or parts of files, of all corpora."""
        while self._buffered_files:
            yield self._buffered_files.popleft()
        yield from self._unread_files

    def list_pairs(self) -> list[tuple[str, str]]:
        """Return the remaining (source, target) pairs of all corpora."""
        return [pair for file in self.iter_files() for pair in zip(file.sources, file.targets, strict=True)]

    def list_dropped(self) -> list[DroppedItems]:
        """Return the rows that were skipped or invalid so far, grouped by reason."""
        invalid = (+self._invalid_counts).items()
        return _summarise_skipped_rows(self._skip_records) + [
            DroppedItems(reason, count, self._invalid_examples[reason]) for reason, count in invalid
        ]

    def _read_corpus(
        self, corpus: Path, detector: DirectionDetector, encoding: str | None
    ) -> Iterator[PairFile]:
        """Yield the validated files of `corpus`. Raise InputError if it is empty or untranslated."""
        initial_count, first_skip_record, invalid_before = (
            self.pair_count,
            len(self._skip_records),
            self._invalid_counts.copy(),
        )
        for file in stream_corpus(corpus, *self._languages, encoding):
            file = self._remove_invalid_rows(file)
            if not file.is_continuation and detector.is_reversed(file.sources, file.targets):
                file = self._swap_columns(file)
            if not (file.is_continuation or file.has_language_labels):
                _check_column_languages(file, detector)
            self.pair_count += len(file.sources)
            self._skip_records.append(PairFile(file.origin, [], [], [], (), file.skipped))
            yield file
        invalid, valid_count = self._invalid_counts - invalid_before, self.pair_count - initial_count
        if (copy_count := invalid[COPIED_SOURCE]) > _MAX_COPIES_PER_PAIR * valid_count:
            raise InputError(
                f"{corpus} is not translated: in {copy_count:,} of {copy_count + valid_count:,} pairs "
                f"{COPIED_SOURCE}. Export it again with its {self._languages[1]} translations."
            )
        if not valid_count:
            errors = [DroppedItems(ERROR_CELL, invalid[ERROR_CELL], [])] * (ERROR_CELL in invalid)
            skipped = "".join(
                f" Left out {dropped}."
                for dropped in _summarise_skipped_rows(self._skip_records[first_skip_record:]) + errors
            )
            raise InputError(
                f"{corpus} has no pair with text on both sides.{skipped} Check that it is the right file."
            )

    def _remove_invalid_rows(self, file: PairFile) -> PairFile:
        file = self._remove_rows(file, find_empty_rows(file.sources, file.targets), EMPTY_SIDE)
        is_table = get_format_suffix(Path(file.origin)) in (*TABLE_SUFFIXES, *XLSX_SUFFIXES)
        file = self._remove_rows(file, find_error_rows(file.sources, file.targets, is_table), ERROR_CELL)
        if are_language_variants(self._languages):
            return file
        return self._remove_rows(file, find_copied_rows(file.sources, file.targets), COPIED_SOURCE)

    def _remove_rows(self, file: PairFile, indices: Sequence[int], reason: str) -> PairFile:
        if not indices:
            return file
        self._invalid_counts[reason] += len(indices)
        examples = self._invalid_examples[reason]
        examples += [
            f"{file.origin}, line {file.lines[index]}" for index in indices[: MAX_EXAMPLES - len(examples)]
        ]
        removed = set(indices)
        return file.select_rows([index for index in range(len(file.sources)) if index not in removed])

    def _swap_columns(self, file: PairFile) -> PairFile:
        """Return a reversed table in the right direction. Labels that contradict the text are refused."""
        source, target = self._languages
        if file.has_language_labels:
            raise InputError(
                f"{file.origin} has its languages reversed: the side labelled {source} is in {target}, "
                f"and the side labelled {target} is in {source}. "
                "Swap the language codes in the file, or the names of line-aligned files."
            )
        self.notes.append(f"{file.origin} has {target} before {source}, so its columns were swapped.")
        return replace(file, sources=file.targets, targets=file.sources)


def _check_column_languages(file: PairFile, detector: DirectionDetector) -> None:
    """Raise InputError if a column of the unlabelled `file` is clearly in a third language."""
    if mismatch := detector.find_third_language(file.sources, file.targets):
        expected, identified = mismatch
        raise InputError(
            f"{file.origin} has a column in {identified} where {expected} is expected. "
            f"Check that it is the right file. If the column is in {expected}, "
            f"add a header row with the codes {' and '.join(detector.languages)}."
        )


def create_detector(engine_directory: Path, languages: tuple[str, str]) -> DirectionDetector:
    """Return a detector that knows the vocabulary of the engine's memory, if the engine exists."""
    if not (engine_directory / MEMORY_NAME).exists():
        return DirectionDetector(languages)
    with open_database(engine_directory) as database:
        return DirectionDetector(languages, Memory(database).sample_pairs(_VOCABULARY_PAIRS))


def add_to_memory(reader: CorpusReader, database: Database) -> tuple[int, list[DroppedItems], list[str]]:
    """Store all files of `reader` in one transaction. Return the new pair count, dropped items and notes."""
    added_count, conflicts = Memory(database).add_files(reader.iter_files())
    duplicate_count = reader.pair_count - added_count
    dropped = reader.list_dropped() + [DroppedItems("already in the memory", duplicate_count, [])] * bool(
        duplicate_count
    )
    return added_count, dropped, reader.notes + conflicts.format_notes()


def infer_languages(
    corpora: Sequence[Path], given: tuple[str | None, str | None], encoding: str | None
) -> tuple[str, str]:
    """Return the source and target codes: those `given`, or else those that all `corpora` declare."""
    declared = [languages_of(corpus, encoding) for corpus in corpora] if None in given else []
    bases = [code and get_base_language(code) for code in given]
    # A file may be used in the reverse direction.
    declared = [
        pair[::-1]
        if any(code and get_base_language(code) == base for code, base in zip(pair[::-1], bases, strict=True))
        else pair
        for pair in declared
    ]
    source, target = (
        given[side] or _find_common_language({code for pair in declared if (code := pair[side])})
        for side in (0, 1)
    )
    if not (source and target):
        raise InputError(
            "A new engine needs its languages, and its files do not say. "
            "Give them as in --source en --target es."
        )
    return source, target


def _find_common_language(codes: set[str]) -> str | None:
    """Return the one code or base language that all `codes` share, or None."""
    codes = codes if len(codes) == 1 else set(map(get_base_language, codes))
    return codes.pop() if len(codes) == 1 else None


def _summarise_skipped_rows(files: Sequence[PairFile]) -> list[DroppedItems]:
    counts = sum((Counter(file.skipped) for file in files), Counter[str]())
    return [
        DroppedItems(
            reason, count, [file.origin for file in files if file.skipped.get(reason)][:MAX_EXAMPLES]
        )
        for reason, count in counts.items()
    ]
