"""The state of a segment's target in any bilingual format: its author and its review level.

XLIFF and PO cannot say whether a draft was edited, and several segments can share one declared state, as the
plural forms of an entry do. A state record supplies the rest. It starts with a checksum, so it stops applying
when another program changes the target or the declared review level.
"""

import re
import zlib
from collections.abc import Iterable
from enum import IntEnum, StrEnum
from typing import NamedTuple

from phrasewright.formats.pair_collector import UNTRANSLATED


class Author(StrEnum):
    PERSON = "person"  # also if the file names no author
    MEMORY = "memory"
    MACHINE = "machine"


class Review(IntEnum):
    INITIAL = 0  # The target is missing, or is declared to need translation.
    REJECTED = 1
    DRAFT = 2
    TRANSLATED = 3
    APPROVED = 4  # by a reviewer


class SegmentState(NamedTuple):
    author: Author = Author.PERSON
    review: Review = Review.INITIAL
    match_percent: int | None = None  # of a target from a memory
    is_own_draft: bool = False  # Phrasewright wrote the target, and it has not changed since.

    @property
    def is_confirmed(self) -> bool:
        """Return whether the review level is `TRANSLATED` or higher."""
        return self.review >= Review.TRANSLATED

    @property
    def is_exact_match(self) -> bool:
        """Return whether the target is a memory match of at least 100 percent."""
        return self.author is Author.MEMORY and (self.match_percent or 0) >= 100

    def get_skip_reason(self) -> str | None:
        """Return why a target in this state is not imported, or None if a person wrote or confirmed it."""
        if self.is_confirmed:
            return None
        if self.review is Review.REJECTED:
            return "rejected"
        if self.author is Author.MACHINE:
            return "unreviewed machine translation"
        if self.author is Author.MEMORY and not self.is_exact_match:
            return "unreviewed fuzzy match"
        if self.is_own_draft:
            return "unreviewed exact match"
        return UNTRANSLATED if self.review is Review.INITIAL else None


NO_TARGET = SegmentState()
MACHINE_DRAFT = SegmentState(Author.MACHINE, Review.DRAFT)
PERSON_DRAFT = SegmentState(Author.PERSON, Review.DRAFT)
CONFIRMED = SegmentState(Author.PERSON, Review.TRANSLATED)

RECORD_LABEL = "phrasewright"

_RECORD = re.compile(
    rf"({'|'.join(Author)})-({'|'.join(Review.__members__).lower()})(?:-(\d{{1,3}}))?(-unedited)?:([0-9a-f]{{8}})"
)


class SegmentText(NamedTuple):
    key: str  # unique among the segments that share a declared state
    source: str
    target: str


def get_shared_state(states: Iterable[SegmentState]) -> SegmentState:
    """Return the state to declare for segments that share one: the least reviewed and least reliable."""
    return min(
        states, key=lambda state: (state.review, -list(Author).index(state.author), state.match_percent or 0)
    )._replace(is_own_draft=False)


def format_records(segments: Iterable[tuple[SegmentText, SegmentState]], declared: SegmentState) -> str:
    """Return the records of those `segments` that have a target and a state other than `declared`."""
    return " ".join(
        f"{state.author}-{state.review.name.lower()}"
        + (f"-{state.match_percent}" if state.match_percent is not None else "")
        + "-unedited" * state.is_own_draft
        + f":{_compute_checksum(text, declared, state.is_own_draft)}"
        for text, state in segments
        if text.target and state != declared
    )


def parse_records(records: str) -> dict[str, SegmentState]:
    """Return the states in the output of `format_records`, by checksum."""
    return {
        checksum: SegmentState(
            Author(author), Review[review.upper()], int(percent) if percent else None, bool(unedited)
        )
        for author, review, percent, unedited, checksum in _RECORD.findall(records)
    }


def find_recorded_state(
    records: dict[str, SegmentState], text: SegmentText, declared: SegmentState
) -> SegmentState | None:
    """Return the state that `records` hold for `text`, or None if no record applies."""
    if not records:
        return None
    draft_state, other_state = (
        records.get(_compute_checksum(text, declared, is_draft)) for is_draft in (True, False)
    )
    return draft_state or other_state


def _compute_checksum(text: SegmentText, declared: SegmentState, is_own_draft: bool) -> str:
    # A draft stays replaceable if msgmerge copies it to a changed source. A confirmation must not carry over.
    fields = str(declared.review.value), text.key, "" if is_own_draft else text.source, text.target
    return f"{zlib.crc32('\0'.join(fields).encode(errors='replace')):08x}"
