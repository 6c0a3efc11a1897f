"""The types that all bilingual file readers return and all writers take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from phrasewright.formats.context import Context, read_context


class Details(NamedTuple):
    """The attributes of one pair in a file, other than its texts."""

    origin: str | None = None  # if the file names one; otherwise the file is the origin
    date: int | None = None  # of its last change, in seconds since 1970, UTC
    is_correction: bool = False
    metadata: Mapping[str, Any] | None = None  # other fields, as JSON values: author, notes, native tags


@dataclass(frozen=True)
class PairFile:
    """The pairs of one corpus, empty sides included, with the 1-based line on which each starts."""

    origin: str
    sources: list[str]
    targets: list[str]
    lines: Sequence[int]
    details: Sequence[Details] = ()  # one for each pair, or none at all
    skipped: Mapping[str, int] = field(default_factory=dict)  # how many entries were skipped, by reason
    is_continuation: bool = False  # a further batch of the previous file
    # False if only the order or the roles of its columns give its direction.
    has_language_labels: bool = field(default=True, compare=False)

    def select_rows(self, indices: Sequence[int]) -> PairFile:
        """Return a copy with only the rows at `indices`, in that order."""
        return replace(
            self,
            sources=[self.sources[index] for index in indices],
            targets=[self.targets[index] for index in indices],
            lines=[self.lines[index] for index in indices],
            details=[self.details[index] for index in indices] if self.details else (),
        )


@dataclass(frozen=True)
class Segment:
    """A translation pair as stored in a memory."""

    id: int
    source: str
    target: str
    origin: str
    date: int  # seconds since 1970, UTC
    is_correction: bool = False  # added with `learn`, rather than imported
    metadata: Mapping[str, Any] = field(default_factory=dict)

    @property
    def context(self) -> Context:
        """Return the context stored in `metadata`."""
        return read_context(self.metadata)
