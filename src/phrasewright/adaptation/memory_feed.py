"""Report the changes that any process makes to the memory."""

from typing import NamedTuple

from phrasewright.storage.database import Database
from phrasewright.storage.memory import LogPosition, Memory, StoredSegment, normalise_source


class MemoryChanges(NamedTuple):
    """The result of one call of `MemoryFeed.poll_changes`."""

    segments: dict[int, StoredSegment | None]  # those corrected, changed or deleted (None), by id
    newest: dict[str, StoredSegment | None]  # for each of their sources, the translation that now applies


class MemoryFeed:
    """One reader's position in the memory's change log. It is not thread-safe."""

    def __init__(self, database: Database) -> None:
        self._database, self._memory = database, Memory(database)
        self._revision: tuple[int, int] | None = None
        self._position: LogPosition | None = None
        self._sources: dict[int, str] = {}  # of the segments reported so far, by id

    def poll_changes(self) -> MemoryChanges | None:
        """Return the changes since the last call, or None if the file is unchanged.

        The first call returns every change ever made, and so every correction.
        """
        if (revision := self._database.get_revision()) == self._revision:
            return None
        with self._database.open_transaction(writes=False):
            segments = self._memory.find_changed_segments(self._position or LogPosition(0, 0))
            self._sources |= {segment.id: segment.source for segment in segments.values() if segment}
            newest: dict[str, StoredSegment | None]
            if self._position is None:
                corrections = [segment for segment in segments.values() if segment and segment.is_correction]
                corrections.sort(key=lambda segment: segment.precedence)
                newest = {normalise_source(segment.source): segment for segment in corrections}
            else:
                sources = [self._sources[key] for key in segments if key in self._sources]
                newest = {source: self._memory.get_newest(source) for source in sources}
            self._revision, self._position = revision, self._memory.get_log_position()
        return MemoryChanges(segments, newest)
