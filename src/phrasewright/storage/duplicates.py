"""Find the sources that an import translates in several ways, and rank their translations."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from phrasewright.formats.context import Context
from phrasewright.formats.pair_file import Details, PairFile, Segment

_EXAMPLE_COUNT = 3


class Occurrence(NamedTuple):
    """One row of an import."""

    segment_id: int
    date: float  # as the file states it; infinity if it states none
    file_index: int


class Conflict(NamedTuple):
    """A source that has several translations in one context."""

    chosen: Segment
    row_counts: Mapping[str, int]  # by target

    def __str__(self) -> str:
        context = f" ({text})" if (text := str(self.chosen.context)) else ""
        others = [target for target in self.row_counts if target != self.chosen.target][:3]
        chosen, *rest = (f"{text[:60]!r} ({self.row_counts[text]})" for text in (self.chosen.target, *others))
        return f"{self.chosen.source[:60]!r}{context}: {chosen} is preferred to {', '.join(rest)}"


@dataclass
class ConflictReport:
    """The number of conflicts in an import, and the first few as examples."""

    count: int = 0
    examples: list[Conflict] = field(default_factory=list)

    def add_conflicts(self, ranked: Sequence[Segment], row_counts: Mapping[int, int]) -> None:
        """Record the conflicts among one source's segments, the preferred last. `row_counts` is by id."""
        by_context = defaultdict[Context, list[Segment]](list)
        for segment in ranked:
            by_context[segment.context].append(segment)
        for group in by_context.values():
            counts = Counter[str]()
            for segment in reversed(group):
                counts[segment.target] += row_counts[segment.id]
            if len({target.strip() for target in counts}) > 1:
                self.count += 1
                if len(self.examples) < _EXAMPLE_COUNT:
                    self.examples.append(Conflict(group[-1], counts))

    def format_notes(self) -> list[str]:
        """Return the report as lines for the user; none if there was no conflict."""
        if not self.count:
            return []
        title = f"Sources with conflicting translations: {self.count:,}. The newest wins, then the commonest."
        return [title, *(f"  {conflict}" for conflict in self.examples)]


@dataclass
class ImportLog:
    """The rows of an import as parallel arrays, since there may be millions."""

    source_hashes: array[int] = field(default_factory=lambda: array("q"))
    segment_ids: array[int] = field(default_factory=lambda: array("i"))
    dates: array[float] = field(default_factory=lambda: array("d"))
    file_indices: array[int] = field(default_factory=lambda: array("i"))

    _file_index: int = 0  # identifies the current file by the index of its first row

    def add_rows(self, file: PairFile, source_hashes: Iterable[int], segment_ids: Iterable[int]) -> None:
        """Append the rows of `file`, with each one's source hash and segment id."""
        start = len(self.segment_ids)
        self._file_index = self._file_index if file.is_continuation else start
        self.source_hashes.extend(source_hashes)
        self.segment_ids.extend(segment_ids)
        details = file.details or [Details()] * len(file.sources)
        self.dates.extend(
            math.inf if row_details.date is None else row_details.date for row_details in details
        )
        # An exported memory names each row's origin, and is already in order of precedence.
        self.file_indices.extend(
            row if row_details.origin else self._file_index for row, row_details in enumerate(details, start)
        )

    def iter_duplicates(self) -> Iterator[list[Occurrence]]:
        """Yield the rows of each source hash that has several distinct segments, in file order."""
        order = np.argsort(self.source_hashes, kind="stable")
        hashes, ids = np.asarray(self.source_hashes)[order], np.asarray(self.segment_ids)[order]
        duplicates = np.unique(hashes[1:][(hashes[1:] == hashes[:-1]) & (ids[1:] != ids[:-1])])
        starts, ends = np.searchsorted(hashes, duplicates), np.searchsorted(hashes, duplicates, "right")
        for group in np.argsort(order[starts]):
            yield [
                Occurrence(self.segment_ids[row], self.dates[row], self.file_indices[row])
                for row in order[starts[group] : ends[group]].tolist()
            ]


def rank_occurrences(rows: Sequence[Occurrence], segments: Mapping[int, Segment]) -> list[Occurrence]:
    """Return one of a source's `rows` per segment, the preferred last.

    The order is by date, by file, by the segment's row count, by its target's in all contexts, and by row.
    """
    segment_counts = Counter(rows)
    target_counts = Counter((row.date, row.file_index, segments[row.segment_id].target) for row in rows)

    def get_rank(row: Occurrence) -> tuple[float, int, int, int]:
        target_count = target_counts[row.date, row.file_index, segments[row.segment_id].target]
        return row.date, row.file_index, segment_counts[row], target_count

    best_first: dict[int, Occurrence] = {}
    for row in sorted(rows, key=get_rank)[::-1]:
        best_first.setdefault(row.segment_id, row)
    return list(best_first.values())[::-1]


def is_same_date(row: Occurrence, stored_date: float) -> bool:
    """Return whether `row` is undated, or no other import has given its segment a later date."""
    return math.isinf(row.date) or int(stored_date) == row.date
