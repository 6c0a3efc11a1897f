"""Bilingual concordance: find a phrase in the memory and count its translations."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import filterfalse
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from phrasewright.errors import InputError, check_range
from phrasewright.formats.pair_file import Segment
from phrasewright.storage.memory import Memory
from phrasewright.text.search import Query, Span, fold_text, strip_tags

if TYPE_CHECKING:
    from phrasewright.engine.engine import Engine

type Side = Literal["source", "target"]

SIDES: tuple[Side, Side] = ("source", "target")
GAP_MARKER = " … "  # between the parts of a translation that are not contiguous
MAX_SEGMENTS = 10_000_000
_MAX_BRIDGED_WORDS = 2  # unlinked words allowed inside a translation
_MAX_PARTICLE_LENGTH = (
    3  # a word like "de" is bridged whatever it is linked to, as such links are often wrong
)


@dataclass(frozen=True)
class Hit:
    """A segment that contains the phrase. Spans are sorted, disjoint (start, end) character offsets."""

    segment: Segment
    source_spans: tuple[Span, ...]
    target_spans: tuple[Span, ...]


@dataclass(frozen=True)
class TranslationCount:
    """One translation of the phrase and its case-insensitive frequency."""

    text: str
    count: int


@dataclass(frozen=True)
class Concordance:
    """The result of a concordance search."""

    side: Side  # on which the phrase was found
    total: int  # segments that contain it
    on_other_side: int  # segments that contain it there, if that side was searched too
    examined: int  # evenly sampled segments in which translations were counted
    translations: tuple[TranslationCount, ...]  # most frequent first
    unlinked: int  # occurrences examined for which no translation was found
    hits: tuple[Hit, ...]  # corrections first, then the newest


class _MemorySnapshot:
    """The segments of the memory at one log position. Texts are folded when first searched."""

    def __init__(self, memory: Memory, previous: _MemorySnapshot | None) -> None:
        self.log_position, self.segments = memory.get_log_position(), memory.segments()
        self._folded: dict[Side, list[str]] = {}
        self._folded_cache: dict[str, str] = previous._folded_cache if previous else {}

    def get_folded_texts(self, side: Side) -> list[str]:
        """Return the folded text of `side` for each segment."""
        if side not in self._folded:
            texts = list(map(attrgetter(side), self.segments))
            self._folded_cache.update(
                (text, fold_text(text)) for text in filterfalse(self._folded_cache.__contains__, texts)
            )
            self._folded[side] = list(map(self._folded_cache.__getitem__, texts))
        return self._folded[side]


class Concordancer:
    """A reusable, thread-safe concordance search that tracks changes to the memory."""

    def __init__(self, engine: Engine) -> None:
        self._link_words, self._memory = engine.link, engine.memory
        self._snapshot: _MemorySnapshot | None = None

    def search(
        self,
        phrase: str,
        *,
        side: Side | None = None,
        limit: int = 20,
        sample: int = 300,
        translated_as: str | None = None,
    ) -> Concordance:
        """Return up to `limit` segments that contain `phrase`, and its translations in `sample` segments.

        `side` defaults to the side with more hits. `translated_as` keeps only the segments that contain that
        text on the other side.
        """
        check_range("The limit", limit, 0, MAX_SEGMENTS)
        check_range("The sample", sample, 0, MAX_SEGMENTS)
        if side not in (None, *SIDES):
            raise InputError(f"There is no side {side!r}. Give source or target.")
        query, snapshot = Query(phrase), self._snapshot
        if snapshot is None or snapshot.log_position != self._memory.get_log_position():
            snapshot = self._snapshot = _MemorySnapshot(self._memory, snapshot)
        matches = {
            name: query.find_matching_indices(snapshot.get_folded_texts(name))
            for name in ([side] if side else SIDES)
        }
        side = max(matches, key=lambda name: len(matches[name]))
        indices = matches.pop(side)
        if translated_as is not None:
            target_query, other_texts = (
                Query(translated_as),
                snapshot.get_folded_texts(SIDES[side == "source"]),
            )
            indices = [index for index in indices if target_query.has_match(other_texts[index])]
        segments = [snapshot.segments[index] for index in indices]
        sample_size = min(sample, len(segments))
        translations = [
            text
            for step in range(sample_size)
            for text in self._align_occurrences(segments[step * len(segments) // sample_size], query, side)[1]
        ]
        segments.sort(key=lambda segment: segment.precedence, reverse=True)
        return Concordance(
            side,
            len(segments),
            sum(map(len, matches.values())),
            sample_size,
            count_translations((text, 1) for text in translations if text),
            translations.count(""),
            tuple(self._align_occurrences(segment, query, side)[0] for segment in segments[:limit]),
        )

    def _align_occurrences(self, segment: Segment, query: Query, side: Side) -> tuple[Hit, list[str]]:
        """Return the hit for `segment`, and the translation of each occurrence of `query` on `side`."""
        text, other_text, links = (
            segment.source,
            segment.target,
            self._link_words(segment.source, segment.target),
        )
        if side == "target":
            text, other_text, links = other_text, text, [(to_span, from_span) for from_span, to_span in links]
        occurrences = query.find_spans(text)
        projections = [project_span(span, links, other_text) for span in occurrences]
        spans = tuple(occurrences), _merge_spans(span for parts in projections for span in parts)
        translations = [
            GAP_MARKER.join(strip_tags(other_text[slice(*span)]) for span in parts) for parts in projections
        ]
        plain_segment = Segment(*(getattr(segment, field.name) for field in fields(Segment)))
        return Hit(plain_segment, *(spans if side == "source" else spans[::-1])), translations


def project_span(span: Span, links: Sequence[tuple[Span, Span]], other_text: str) -> list[Span]:
    """Return the spans of `other_text` that `links` align to `span`, merged across short unlinked gaps."""
    linked = {to_span for from_span, to_span in links if from_span[0] < span[1] and span[0] < from_span[1]}
    word_spans = {to_span for to_span in linked if any(map(str.isalnum, other_text[slice(*to_span)]))}
    linked_elsewhere = {
        to_span for _, to_span in links if any(map(str.isalnum, other_text[slice(*to_span)]))
    } - linked
    parts: list[Span] = []
    for start, end in sorted(word_spans or linked):
        previous_end = parts[-1][1] if parts else 0
        between = strip_tags(other_text[previous_end:start]).strip()
        is_bridgeable = len(between.split()) <= _MAX_BRIDGED_WORDS and not any(
            previous_end <= offset < start for offset, _ in linked_elsewhere
        )
        if parts and (is_bridgeable or len(between) <= _MAX_PARTICLE_LENGTH):
            parts[-1] = parts[-1][0], end
        else:
            parts.append((start, end))
    return parts


def count_translations(counts: Iterable[tuple[str, int]]) -> tuple[TranslationCount, ...]:
    """Return the case-insensitive totals of `counts`, largest first, under their most frequent spellings."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in counts:
        spellings[fold_text(text)][text] += count
    translations = (
        TranslationCount(group.most_common(1)[0][0], group.total()) for group in spellings.values()
    )
    return tuple(sorted(translations, key=lambda translation: -translation.count))


def _merge_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Return `spans` sorted, with overlapping spans merged."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return tuple(merged)
