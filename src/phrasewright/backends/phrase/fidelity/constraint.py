"""The interface of a constraint, and the phrase pairs that it reads."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from phrasewright.segments.options import TranslationOption
from phrasewright.segments.postprocessing import TargetWords
from phrasewright.segments.source import SourceSegment


class PhrasePair(NamedTuple):
    """A table entry, a provided option, or the copy of a source token."""

    start: int  # of its source tokens in the segment
    end: int
    texts: Sequence[str]  # its target tokens
    link_masks: Sequence[int]  # for each target token, a mask of source tokens from `start`
    entry: int  # its index in the phrase table; negative for a provided option or a copy
    option: TranslationOption | None = None


class Constraint(Protocol):
    """A condition that the phrase pairs of a draft must satisfy."""

    def may_be_violated(self, segment: SourceSegment, output: TargetWords) -> bool:
        """Return False if a quick test shows that `output` needs no call of `is_satisfied`."""

    def is_satisfied(self, segment: SourceSegment, pairs: Sequence[PhrasePair]) -> bool:
        """Return whether `pairs` are acceptable: a whole translation in target order, or one option."""


def iter_links(pairs: Sequence[PhrasePair]) -> Iterator[tuple[PhrasePair, str, list[int]]]:
    """Yield each target token's pair, its text, and the indices of the source tokens linked to it."""
    for pair in pairs:
        for text, mask in zip(pair.texts, pair.link_masks, strict=True):
            yield pair, text, [pair.start + bit for bit in range(mask.bit_length()) if mask >> bit & 1]
