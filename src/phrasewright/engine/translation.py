"""The translation result types that all interfaces share."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from phrasewright.adaptation.matching import Match
from phrasewright.segments.options import Origin


@dataclass(frozen=True)
class Phrase:
    """One step of a translation. Spans are character offsets into the segment and its translation."""

    source: str
    target: str
    source_span: tuple[int, int]
    target_span: tuple[int, int]
    source_tokens: tuple[str, ...]
    target_tokens: tuple[str, ...]
    first_token: int  # the index of its first source token in the segment
    links: tuple[tuple[int, int], ...]  # indices into the two tuples of tokens
    orientation: str  # towards the phrase before it: monotone, swap or discontinuous
    origin: Origin
    features: dict[str, float]  # unweighted; includes the transition into this phrase
    score: float
    evidence: tuple[str, ...] = ()  # the segment, concept or analogy behind it, and the rules for its numbers
    segment: int | None = None  # the id of the memory segment that it was extracted from, if any


@dataclass(frozen=True)
class Translation:
    """The translation of one segment, with its score, features and alternatives."""

    source: str
    text: str
    score: float  # the weighted sum of the features; higher is better
    features: dict[str, float]
    unknown_words: tuple[str, ...]  # copied or guessed at, because no phrase covers them
    _build_phrases: Callable[[], tuple[Phrase, ...]] = field(repr=False, compare=False)
    alternatives: tuple[Translation, ...] = ()  # the rest of the n-best list, best first
    match: Match | None = None  # the exact match, or the fuzzy match that supplied options
    is_from_memory: bool = False  # whether it is a stored translation unchanged except for its tags

    @cached_property
    def phrases(self) -> tuple[Phrase, ...]:
        """The phrases in target order. They are built on first access, as most callers need only the text."""
        return self._build_phrases()

    def as_dict(self) -> dict[str, Any]:
        """Return all public data as JSON-serialisable values."""
        fields = {
            name: getattr(self, name) for name in ("source", "text", "score", "features", "unknown_words")
        }
        return fields | {
            "match": self.match and self.match.as_dict(),
            "phrases": [asdict(phrase) for phrase in self.phrases],
            "alternatives": [alternative.as_dict() for alternative in self.alternatives],
        }
