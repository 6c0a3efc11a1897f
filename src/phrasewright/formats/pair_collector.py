"""Collect the pairs of a file one at a time, and count the skipped entries."""

from collections import Counter
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from phrasewright.formats.pair_file import Details, PairFile

UNTRANSLATED = "not translated"


class PairCollector:
    """A builder of the `PairFile` for one file."""

    def __init__(self, path: Path) -> None:
        self.skipped: Counter[str] = Counter()
        self._origin = path.name
        self._sources: list[str] = []
        self._targets: list[str] = []
        self._lines: list[int] = []
        self._details: list[Details] = []

    def add_pair(self, source: str, target: str, line: int, details: Details) -> None:
        """Append the pair that starts at `line`, or count it as skipped if `source` or `target` is blank."""
        if not (source.strip() and target.strip()):
            self.skipped[UNTRANSLATED] += 1
            return
        self._sources.append(source)
        self._targets.append(target)
        self._lines.append(line)
        self._details.append(details)

    def build_pair_file(self) -> PairFile:
        """Return the collected pairs and the non-zero skip counts."""
        skipped = dict(+self.skipped)
        return PairFile(self._origin, self._sources, self._targets, self._lines, self._details, skipped)


@lru_cache(maxsize=1024)
def parse_date(text: str | None) -> int | None:
    """Return the ISO 8601 date `text` as seconds since 1970, or None if it is invalid.

    Earlier dates also give None, because tools write them for an unset date.
    """
    try:
        timestamp = datetime.fromisoformat((text or "").strip())
    except ValueError:
        return None
    seconds = int(timestamp.replace(tzinfo=timestamp.tzinfo or UTC).timestamp())
    return seconds if seconds >= 0 else None
