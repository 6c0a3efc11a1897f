"""The translation memory: each pair once per context, exactly as given, and which are corrections."""

import json
import math
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, count, repeat
from typing import Any, NamedTuple
from unicodedata import normalize

from phrasewright.errors import InputError
from phrasewright.formats.context import NO_CONTEXT, Context, read_context
from phrasewright.formats.pair_file import Details, PairFile, Segment
from phrasewright.storage.database import CREATE_SOURCE_INDEX, Database
from phrasewright.storage.duplicates import (
    ConflictReport,
    ImportLog,
    Occurrence,
    is_same_date,
    rank_occurrences,
)

Pair = tuple[str, str]
type _Key = tuple[str, str, Context]  # source, target and context

_NO_DETAILS = Details()
_MANUAL_ORIGIN = "learn"  # the origin of a correction that came from no file
_SELECT_SEGMENTS = """SELECT s.id, source, target, name, coalesce(c.date, s.date), c.id, metadata
FROM segments s JOIN origins o ON o.id = origin
LEFT JOIN corrections c ON c.id = (SELECT max(id) FROM corrections WHERE segment = s.id)"""
_IN_JSON_ARRAY = "IN (SELECT value FROM json_each(?))"
_MAX_ID = 2**63 - 1
_BULK_PAIR_COUNT, _BULK_CACHE_KILOBYTES = 50_000, 128_000  # a bulk insert touches the whole index
_TIME_STEP = 1e-3  # seconds
_SOURCES_PER_QUERY = 5000
_ERASED = ""  # in corrections.replaced, once a training has erased the previous target
_PERMANENT = 0  # in corrections.lesson, once `undo_correction` has reported that it cannot be undone


@dataclass(frozen=True)
class StoredSegment(Segment):
    """A segment of the memory, with its rank among the translations of its source."""

    precedence: tuple[bool, float, int] = (False, 0.0, 0)  # corrections first, then the newest

    @property
    def timestamp(self) -> float:
        """Return the segment's date in seconds, without rounding."""
        return self.precedence[1]


class LogPosition(NamedTuple):
    """The highest segment id and change id that a reader has seen."""

    segment_id: int
    change_id: int


class SegmentColumns(NamedTuple):
    """Segments as parallel lists, for training."""

    segment_ids: list[int]
    sources: list[str]
    targets: list[str]
    superseded_indices: list[int]  # of the segments that a correction outranks in their context


def normalise_source(text: str) -> str:
    """Return `text` stripped and in NFC. Two sources are the same if this makes them equal."""
    return normalize("NFC", text.strip())


def _compute_checksum(source: str) -> int:
    return zlib.crc32(normalise_source(source).encode(errors="replace"))


def _parse_segment_row(row: Sequence[Any]) -> StoredSegment:
    segment_id, source, target, origin, date, correction_id, metadata = row
    precedence = bool(correction_id), date, correction_id or segment_id
    return StoredSegment(
        segment_id,
        source,
        target,
        origin,
        int(date),
        bool(correction_id),
        json.loads(metadata or "{}"),
        precedence,
    )


class Memory:
    """The translation memory in an engine's database."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self._cache: tuple[LogPosition, dict[int, StoredSegment]] = LogPosition(0, 0), {}

    def __len__(self) -> int:
        return self._db.query_integer("SELECT count(*) FROM segments")

    def add_pairs(
        self, sources: Sequence[str], targets: Sequence[str], origin: str, details: Sequence[Details] = ()
    ) -> int:
        """Atomically store the new pairs of `sources` and `targets` from `origin`, and return their count."""
        if len(sources) != len(targets):
            raise InputError(f"{origin} has {len(sources)} sources but {len(targets)} targets. Pair them up.")
        return self.add_files([PairFile(origin, list(sources), list(targets), (), details)])[0]

    def add_files(self, files: Iterable[PairFile]) -> tuple[int, ConflictReport]:
        """Atomically store the new pairs of `files`. Return their count, and the conflicts."""
        log = ImportLog()
        with self._db.open_transaction():
            last_id = self.get_log_position().segment_id
            added_count = sum(self._add_file(file, log) for file in files)
            last_change = self.get_log_position().change_id
            report = self._resolve_duplicates(log)
            # No reader has seen the new segments, so their adjusted dates are not changes.
            self._db.execute("DELETE FROM changes WHERE id > ? AND segment > ?", last_change, last_id)
        return added_count, report

    def _add_file(self, file: PairFile, log: ImportLog) -> int:
        rows = list(_iter_rows(file))
        pairs = dict(rows)
        if len(pairs) > _BULK_PAIR_COUNT:
            self._db.execute(f"PRAGMA cache_size = -{_BULK_CACHE_KILOBYTES}")
        existing_ids = self._find_ids(pairs)
        self._update_reimported({segment_id: pairs[pair] for pair, segment_id in existing_ids.items()})
        new_pairs = {pair: row_details for pair, row_details in pairs.items() if pair not in existing_ids}
        ids = existing_ids | dict(zip(new_pairs, count(self.get_log_position().segment_id + 1), strict=False))
        self._insert_pairs(new_pairs, file.origin)
        log.add_rows(
            file, (hash(normalise_source(source)) for source in file.sources), (ids[key] for key, _ in rows)
        )
        if correction_dates := {
            pair: row_details.date for pair, row_details in new_pairs.items() if row_details.is_correction
        }:
            group_id = self._get_next_group_id()
            for pair, date in correction_dates.items():
                self._insert_correction(
                    ids[pair], group_id, time.time() if date is None else date, is_new=False
                )
        return len(new_pairs)

    def _resolve_duplicates(self, log: ImportLog) -> ConflictReport:
        """Order the equally dated translations of each source in `log`, and return the conflicts."""
        report = ConflictReport()
        for groups in batched(log.iter_duplicates(), _SOURCES_PER_QUERY, strict=False):
            segments = {
                segment.id: segment
                for segment in self.find_by_ids({row.segment_id for rows in groups for row in rows})
            }
            for rows in groups:
                ranked = rank_occurrences(rows, segments)
                self._order_dates([(row, segments[row.segment_id]) for row in ranked])
                report.add_conflicts(
                    [segments[row.segment_id] for row in ranked], Counter(row.segment_id for row in rows)
                )
        return report

    def _order_dates(self, ranked: Sequence[tuple[Occurrence, StoredSegment]]) -> None:
        """Advance dates by the smallest step, so that precedence follows the order of `ranked`."""
        previous: dict[float, tuple[float, int]] = {}  # date and id, by the date in the file
        for row, segment in ranked:
            if segment.is_correction or not is_same_date(row, segment.timestamp):
                continue
            date = segment.timestamp
            if row.date in previous and (date, segment.id) < previous[row.date]:
                date = math.nextafter(previous[row.date][0], math.inf)
                self._db.execute("UPDATE segments SET date = ? WHERE id = ?", date, segment.id)
            previous[row.date] = date, segment.id

    def learn_pairs(self, pairs: Sequence[Pair], context: Context = NO_CONTEXT) -> list[StoredSegment]:
        """Store `pairs` as one undo group of corrections, and return their segments.

        They outrank earlier segments in `context`.
        """
        sources, targets = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        details = [Details(metadata=context.to_metadata())] * len(pairs)
        return self.learn_files([PairFile(_MANUAL_ORIGIN, sources, targets, (), details)])

    def learn_files(self, files: Iterable[PairFile]) -> list[StoredSegment]:
        """Store the pairs of `files` as one undo group of corrections, and return their segments."""
        with self._db.open_transaction():
            group_id, learned_ids = self._get_next_group_id(), list[int]()
            for file in files:
                rows = list(_iter_rows(file))
                pairs = [(*_validate_pair(source, target), context) for (source, target, context), _ in rows]
                existing_ids = self._find_ids(pairs)
                self._insert_pairs(
                    {pair: row_details for pair, row_details in rows if pair not in existing_ids}, file.origin
                )
                ids = self._find_ids(pairs)
                for pair in pairs:
                    self._insert_correction(
                        ids[pair], group_id, self._create_timestamp(pair[0]), is_new=pair not in existing_ids
                    )
                    existing_ids[pair] = ids[pair]
                learned_ids += ids.values()
            return self.find_by_ids(learned_ids)

    def correct(self, number: int, target: str) -> StoredSegment:
        """Replace the translation of segment `number` with `target`, and return it as a correction.

        The change can be undone until `erase_replaced` is called.
        """
        with self._db.open_transaction():
            old = self.get(number)
            _validate_pair(old.source, target)
            replaced = None if target == old.target else old.target
            self._insert_correction(
                number, self._get_next_group_id(), self._create_timestamp(old.source), False, replaced
            )
            self._db.execute("UPDATE segments SET target = ? WHERE id = ?", target, number)
            return self.get(number)

    def undo_correction(self, segment_id: int | None = None) -> list[StoredSegment]:
        """Revert the last correction of `segment_id`, or by default the last undo group.

        Return the affected segments as they were before the call.
        """
        with self._db.open_transaction():
            query = "SELECT id, segment, is_new, replaced FROM corrections"
            if segment_id is None:
                group_id = self._get_next_group_id() - 1
                rows = self._db.execute(
                    f"{query} WHERE lesson = ? AND lesson != ? ORDER BY id DESC", group_id, _PERMANENT
                )
            else:
                rows = self._db.execute(
                    f"{query} WHERE segment = ? ORDER BY id DESC", self.get(segment_id).id
                )[:1]
            if not rows:
                raise InputError("There is no correction to undo.")
            correction_id, corrected_id, _, replaced = rows[0]
            if replaced != _ERASED:
                return self._revert_corrections(rows)
            self._db.execute("UPDATE corrections SET lesson = ? WHERE id = ?", _PERMANENT, correction_id)
        raise InputError(
            f"The correction of segment {corrected_id} cannot be undone: training has erased the previous "
            "translation. Change it with `phrasewright memory correct`."
            + " Undo again to take back the correction before it."
            * (segment_id is None)
        )

    def _revert_corrections(self, rows: Sequence[tuple[int, int, bool, str | None]]) -> list[StoredSegment]:
        undone = self.find_by_ids(row[1] for row in rows)
        for correction_id, segment_id, is_new, replaced in rows:
            self._db.execute("DELETE FROM corrections WHERE id = ?", correction_id)
            if is_new:
                self._db.execute("DELETE FROM segments WHERE id = ?", segment_id)
            elif replaced is not None:
                self._db.execute("UPDATE segments SET target = ? WHERE id = ?", replaced, segment_id)
        return undone

    def find_replaced(self) -> dict[int, Pair]:
        """Return the source and the previous target that each correction keeps for undo, by its id."""
        query = "SELECT c.id, source, replaced FROM corrections c JOIN segments s ON s.id = segment"
        return {row[0]: row[1:] for row in self._db.execute(f"{query} WHERE replaced != ?", _ERASED)}

    def erase_replaced(self, correction_ids: Collection[int]) -> None:
        """Erase from the file the previous targets of these corrections, which makes them permanent."""
        if not correction_ids:
            return
        ids = json.dumps(list(correction_ids))
        with self._db.open_transaction():
            self._db.execute(f"UPDATE corrections SET replaced = ? WHERE id {_IN_JSON_ARRAY}", _ERASED, ids)
            # A segment that was corrected to an existing translation supersedes that duplicate.
            self.delete_segments(
                other.id
                for corrected in self._select_segments(
                    f"s.id IN (SELECT segment FROM corrections WHERE id {_IN_JSON_ARRAY})", ids
                )
                for other in self.find_by_source(corrected.source)
                if not other.is_correction
                and (other.source, other.target, other.context)
                == (corrected.source, corrected.target, corrected.context)
            )
        self._db.execute("VACUUM")

    def delete_segments(self, segment_ids: Iterable[int]) -> list[StoredSegment]:
        """Atomically delete the segments with `segment_ids`, and return them."""
        with self._db.open_transaction():
            deleted = [self.get(segment_id) for segment_id in dict.fromkeys(segment_ids)]
            self._db.execute(
                f"DELETE FROM segments WHERE id {_IN_JSON_ARRAY}",
                json.dumps([segment.id for segment in deleted]),
            )
            return deleted

    def vacuum_deleted(self) -> None:
        """Rewrite the file if anything was ever deleted or erased, as its pages may hold stale copies."""
        erased_count = self._db.query_integer("SELECT count(*) FROM corrections WHERE replaced = ?", _ERASED)
        if erased_count or self.get_log_position().segment_id > len(self):
            self._db.execute("DELETE FROM origins WHERE id NOT IN (SELECT origin FROM segments)")
            self._db.execute("VACUUM")

    def get(self, number: int) -> StoredSegment:
        """Return the segment whose id is `number`. Raise InputError if there is none."""
        if segments := self.find_by_ids([number] if 0 < number <= _MAX_ID else []):
            return segments[0]
        raise InputError(
            f"The memory has no segment {number}. `phrasewright memory search` shows the numbers."
        )

    def find_by_ids(self, segment_ids: Iterable[int]) -> list[StoredSegment]:
        """Return the segments with `segment_ids` that exist, in id order."""
        return self._select_segments(f"s.id {_IN_JSON_ARRAY}", json.dumps(list(segment_ids)))

    def exact(
        self, source: str, context: Context = NO_CONTEXT, variants: Iterable[str] = ()
    ) -> StoredSegment | None:
        """Return the segment to use for `source` in `context`, if the memory has that source.

        `variants` are other spellings of `source`. Only their corrections compete with its own segments.
        """
        segments = self.find_by_source(source)
        variant_segments = [
            segment
            for text in variants
            for segment in self.find_by_source(text)
            if segment.is_correction or not segments
        ]
        return _choose_segment(segments + variant_segments, context)

    def find_by_source(self, source: str) -> list[StoredSegment]:
        """Return the segments with this source, in any context."""
        return [
            segment
            for segment in self._select_segments("source_crc = ?", _compute_checksum(source))
            if _is_same_source(segment.source, source)
        ]

    def get_newest(self, source: str) -> StoredSegment | None:
        """Return the newest correction of `source` in any context, or else its newest segment."""
        return max(self.find_by_source(source), key=lambda segment: segment.precedence, default=None)

    def list_corrections(self) -> list[StoredSegment]:
        """Return the segments that are corrections, in id order."""
        return self._select_segments("s.id IN (SELECT segment FROM corrections)")

    def find_plural_forms(self, max_count: int) -> list[StoredSegment]:
        """Return the newest `max_count` segments that are forms of a plural entry."""
        query = """SELECT id FROM segments WHERE metadata LIKE '%"plural"%' ORDER BY id DESC LIMIT ?"""
        return self._select_segments(f"s.id IN ({query})", max_count)

    def find_targets_with_numbers(self, max_count: int) -> list[str]:
        """Return the newest `max_count` targets in which a space follows a digit."""
        query = "SELECT target FROM segments WHERE target GLOB '*[0-9] *' ORDER BY id DESC LIMIT ?"
        return [row[0] for row in self._db.execute(query, max_count)]

    def segments(self) -> list[StoredSegment]:
        """Return all segments in insertion order. Only the first call reads the whole file."""
        with self._db.open_transaction(writes=False):
            position, cached = self._cache
            cached.update(
                (segment.id, segment) for segment in self._select_segments("s.id > ?", position.segment_id)
            )
            for segment_id, segment in self.find_changed_segments(position).items():
                if segment:
                    cached[segment_id] = segment
                else:
                    cached.pop(segment_id, None)
            self._cache = self.get_log_position(), cached
            return list(cached.values())

    def get_log_position(self) -> LogPosition:
        """Return the highest segment id and change id assigned so far."""
        last_ids = dict(self._db.execute("SELECT name, seq FROM sqlite_sequence"))
        return LogPosition(last_ids.get("segments", 0), last_ids.get("changes", 0))

    def find_changed_segments(self, position: LogPosition) -> dict[int, StoredSegment | None]:
        """Return the segments corrected or changed after `position`, by id; None for a deleted one."""
        segment_ids = [
            row[0] for row in self._db.execute("SELECT segment FROM changes WHERE id > ?", position.change_id)
        ]
        return dict.fromkeys(segment_ids) | {segment.id: segment for segment in self.find_by_ids(segment_ids)}

    def read_sources_after(self, segment_id: int) -> dict[int, str]:
        """Return the sources of the segments whose id exceeds `segment_id`, by id."""
        return dict(self._db.execute("SELECT id, source FROM segments WHERE id > ? ORDER BY id", segment_id))

    def sample_pairs(self, max_count: int) -> list[Pair]:
        """Return at most `max_count` pairs, evenly spaced by id."""
        last_id = self.get_log_position().segment_id
        ids = json.dumps(list(range(1, last_id + 1, last_id // max_count + 1)))
        return self._db.execute(f"SELECT source, target FROM segments WHERE id {_IN_JSON_ARRAY}", ids)

    def read_columns(self, after: int = 0, limit: int = -1) -> SegmentColumns:
        """Return up to `limit` segments whose id exceeds `after`. A negative `limit` selects all of them."""
        with self._db.open_transaction(writes=False):
            rows = self._db.execute(
                "SELECT id, source, target FROM segments WHERE id > ? ORDER BY id LIMIT ?", after, limit
            )
            superseded_ids = self.find_superseded_ids()
        superseded_indices = [index for index, row in enumerate(rows) if row[0] in superseded_ids]
        return SegmentColumns(
            [row[0] for row in rows], [row[1] for row in rows], [row[2] for row in rows], superseded_indices
        )

    def find_superseded_ids(self) -> set[int]:
        """Return the ids of the segments that a correction outranks in their own context."""
        by_source = defaultdict[str, list[StoredSegment]](list)
        for segment in self._select_segments(
            "source_crc IN (SELECT source_crc FROM segments WHERE id IN (SELECT segment FROM corrections))"
        ):
            by_source[normalise_source(segment.source)].append(segment)
        superseded = set[int]()
        for segments in by_source.values():
            by_context = defaultdict[Context, list[StoredSegment]](list)
            for segment in segments:
                by_context[segment.context].append(segment)
            for context, group in by_context.items():
                best = _choose_segment(segments if context == NO_CONTEXT else group, context)
                if best and best.is_correction:
                    superseded.update(segment.id for segment in group if segment is not best)
        return superseded

    def _select_segments(self, condition: str, *parameters: object) -> list[StoredSegment]:
        return list(
            map(
                _parse_segment_row,
                self._db.execute(f"{_SELECT_SEGMENTS} WHERE {condition} ORDER BY s.id", *parameters),
            )
        )

    def _find_ids(self, pairs: Iterable[_Key]) -> dict[_Key, int]:
        if not self.get_log_position().segment_id:
            return {}
        keys = set(pairs)
        checksums = json.dumps(sorted(_compute_checksum(source) for source, _, _ in keys))
        query = f"SELECT source, target, metadata, id FROM segments WHERE source_crc {_IN_JSON_ARRAY}"
        return {
            key: segment_id
            for source, target, metadata, segment_id in self._db.execute(query, checksums)
            if (key := (source, target, read_context(metadata and json.loads(metadata)))) in keys
        }

    def _update_reimported(self, details_by_id: dict[int, Details]) -> None:
        """Give each reimported pair its newer date, and keep it if its correction is later undone."""
        imported = [
            segment_id for segment_id, row_details in details_by_id.items() if not row_details.is_correction
        ]
        self._db.execute(
            f"UPDATE corrections SET is_new = 0 WHERE is_new AND segment {_IN_JSON_ARRAY}",
            json.dumps(imported),
        )
        self._db.execute_many(
            "UPDATE segments SET date = ?1 WHERE id = ?2 AND date < ?1",
            (
                (details_by_id[segment_id].date, segment_id)
                for segment_id in imported
                if details_by_id[segment_id].date
            ),
        )

    def _insert_pairs(self, pairs: dict[_Key, Details], origin: str) -> None:
        origins = {
            name: self._ensure_origin(name)
            for name in dict.fromkeys(row.origin or origin for row in pairs.values())
        }
        now = time.time()
        if len(pairs) > self.get_log_position().segment_id:
            # Building the index afresh is faster than growing it by this much.
            self._db.execute("DROP INDEX IF EXISTS segments_by_source")
        self._db.execute_many(
            "INSERT INTO segments (source, target, origin, date, source_crc, metadata) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (
                (
                    source,
                    target,
                    origins[row_details.origin or origin],
                    now if row_details.date is None else row_details.date,
                    _compute_checksum(source),
                    json.dumps(row_details.metadata, separators=(",", ":")) if row_details.metadata else None,
                )
                for (source, target, _), row_details in pairs.items()
            ),
        )
        self._db.execute(CREATE_SOURCE_INDEX)

    def _ensure_origin(self, origin: str) -> int:
        name = origin.encode(errors="replace").decode()  # A file's name need not be valid Unicode.
        self._db.execute("INSERT OR IGNORE INTO origins (name) VALUES (?)", name)
        return self._db.query_integer("SELECT id FROM origins WHERE name = ?", name)

    def _get_next_group_id(self) -> int:
        query = "SELECT (SELECT lesson FROM corrections WHERE lesson != ? ORDER BY id DESC LIMIT 1)"
        return self._db.query_integer(query, _PERMANENT) + 1

    def _create_timestamp(self, source: str) -> float:
        """Return the current time, or a time after the last correction of `source` if a clock was wrong."""
        newest = self.get_newest(source)
        return max(time.time(), newest.timestamp + _TIME_STEP if newest and newest.is_correction else 0)

    def _insert_correction(
        self, segment_id: int, group_id: int, date: float, is_new: bool, replaced: str | None = None
    ) -> None:
        self._db.execute(
            "INSERT INTO corrections (segment, lesson, date, is_new, replaced) VALUES (?, ?, ?, ?, ?)",
            *(segment_id, group_id, date, is_new, replaced),
        )


def order_corrections(file: PairFile, report: ConflictReport) -> PairFile:
    """Return `file` with each source's preferred translation last, and add its conflicts to `report`."""
    rows = [key for key, _ in _iter_rows(file)]
    last_indices = {key: index for index, key in enumerate(rows)}
    segments = {
        index: Segment(index, source, target, file.origin, 0, metadata=context.to_metadata())
        for (source, target, context), index in last_indices.items()
    }
    log, ranks = ImportLog(), dict[int, int]()
    log.add_rows(
        file, (hash(normalise_source(source)) for source in file.sources), (last_indices[key] for key in rows)
    )
    for occurrences in log.iter_duplicates():
        ranked = [segments[row.segment_id] for row in rank_occurrences(occurrences, segments)]
        report.add_conflicts(ranked, Counter(row.segment_id for row in occurrences))
        ranks |= {segment.id: rank for rank, segment in enumerate(ranked)}
    return file.select_rows(
        sorted(range(len(rows)), key=lambda index: ranks.get(last_indices[rows[index]], 0))
    )


def _iter_rows(file: PairFile) -> Iterator[tuple[_Key, Details]]:
    details = file.details or repeat(_NO_DETAILS, len(file.sources))
    for source, target, row_details in zip(file.sources, file.targets, details, strict=True):
        yield (source, target, read_context(row_details.metadata)), row_details


def _choose_segment(segments: Iterable[StoredSegment], context: Context) -> StoredSegment | None:
    """Return the best of one source's `segments`: by context name, then plural form, then precedence."""

    def rank_segment(segment: StoredSegment) -> tuple[object, ...]:
        segment_context = segment.context
        # A resource key does not imply ambiguity, so its correction also competes with context-free segments.
        is_general = segment_context.name is None or (
            segment_context.is_resource_key and segment.is_correction
        )
        has_name = context.name is not None and segment_context.name == context.name
        return (
            has_name,
            has_name or is_general,
            segment_context.plural_form == context.plural_form,
            segment.precedence,
        )

    return max(segments, key=rank_segment, default=None)


def _is_same_source(source: str, other: str) -> bool:
    return source == other or normalise_source(source) == normalise_source(other)


def _validate_pair(source: str, target: str) -> Pair:
    if not (source.strip() and target.strip()):
        raise InputError("A correction needs both a source and a translation, and one of them is empty.")
    return source, target
