"""The summary of a training or a Moses import."""

from dataclasses import dataclass, field

from phrasewright.corpus.dropped_items import DroppedItems
from phrasewright.storage.manifest import Quality


@dataclass(frozen=True)
class Summary:
    """Model sizes, stage durations, dropped pairs, dev set quality and notes for the user."""

    sizes: dict[str, int]
    seconds: dict[str, float]  # by stage, some of which overlap, and "Total"
    dropped: list[DroppedItems] = field(default_factory=list)
    quality: Quality | None = None
    notes: list[str] = field(default_factory=list)
