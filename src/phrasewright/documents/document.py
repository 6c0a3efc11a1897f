"""What every document format offers.

In a segment, inline formatting is written as tags, numbered from 1 in the order of the source: `<g1>…</g1>`
around words, and `<x2/>` for a code that stands alone. All other characters are plain text, unescaped.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.segment_state import CONFIRMED, MACHINE_DRAFT, NO_TARGET, Review, SegmentState


class Unit(NamedTuple):
    """One segment to translate: a sentence, a cell, a subtitle or a message."""

    source: str
    translation: str | None = None  # the target in a bilingual file, whoever wrote it
    context: Context = NO_CONTEXT
    state: SegmentState = NO_TARGET  # of `translation`

    def needs_draft(self, retranslate: bool = False) -> bool:
        """Return whether the engine translates this unit. `retranslate` includes all unconfirmed targets."""
        if self.translation is None or self.state.is_own_draft:
            return True
        return retranslate and not self.state.is_confirmed


class Filled(NamedTuple):
    text: str
    confirmed: bool = False  # by a person; otherwise it is marked for review, where the format can say so
    draft_state: SegmentState = MACHINE_DRAFT  # applies unless `confirmed`


def resolve_state(unit: Unit, filled: Filled | None) -> SegmentState:
    """Return the state of `unit` after `filled` is written. Unchanged text keeps its author and review."""
    if filled is None:
        return unit.state
    if filled.text != unit.translation or (unit.state.is_own_draft and not filled.confirmed):
        return CONFIRMED if filled.confirmed else filled.draft_state
    if filled.confirmed and not unit.state.is_confirmed:
        return unit.state._replace(review=Review.TRANSLATED, is_own_draft=False)
    return unit.state


def is_modified(unit: Unit, filled: Filled | None) -> bool:
    """Return whether writing `filled` changes the text or the state of `unit`."""
    return filled is not None and (filled.text, resolve_state(unit, filled)) != (unit.translation, unit.state)


class Document(Protocol):
    @property
    def units(self) -> Sequence[Unit]: ...

    def render(self, translations: Sequence[Filled | None]) -> bytes:
        """The file with one translation for each unit; None leaves that unit as it is. May be repeated."""
        ...
