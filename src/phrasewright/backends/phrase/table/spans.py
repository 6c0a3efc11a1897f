"""The target spans that are consistent with the links of each source span (Och and Ney 2004)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from phrasewright.align.pins import BARRED, FREE, Pins
from phrasewright.corpus.sentences import AlignedText, Links, Sentences
from phrasewright.kernels.arrays import Ints, Record, Records
from phrasewright.kernels.intrinsics import prefetch
from phrasewright.kernels.jit import inlined, kernel

_PREFETCH_DISTANCE = 4

SPAN = np.dtype(
    [
        ("first", np.int32),  # the tightest target span
        ("end", np.int32),
        ("sentence", np.int32),
        ("left", np.int8),  # how many unlinked words it may include on each side
        ("right", np.int8),
        ("pairs", np.int16),  # the resulting number of phrase pairs
    ],
    align=True,
)


class LinkedText(NamedTuple):
    """Aligned text with its links indexed by token."""

    source: Sentences
    target: Sentences
    link_offsets: Ints  # [source tokens + 1] into link_targets
    link_targets: Ints
    first_source: Ints  # [target tokens] the first and last source token linked; -1 for none
    last_source: Ints
    pins: Pins


def index_links(
    text: AlignedText, pins: Pins | None, spill: Callable[[Ints], Ints] = lambda a: a
) -> LinkedText:
    """Return `text` with its links indexed, and with `pins`. `spill` may move each new array to disk."""
    source, target, links = text
    offsets = np.zeros(len(source.words) + 1, np.int32)
    last = np.full(len(target.words), -1, np.int32)
    _index_links(links, offsets, last)
    offsets, last = spill(offsets), spill(last)
    pins = pins or Pins(np.full_like(source.words, FREE), np.full_like(target.words, FREE))
    return LinkedText(source, target, offsets, links.target, spill(text.find_first_links()), last, pins)


@kernel
def _index_links(links: Links, offsets: Ints, last_source: Ints) -> None:
    for link, token in enumerate(links.source):
        offsets[token + 1] += 1
        last_source[links.target[link]] = token
    for token in range(1, len(offsets)):
        offsets[token] += offsets[token - 1]


def find_spans(
    text: LinkedText, starts: Ints, sentences: Ints, max_source_length: int, max_target_length: int
) -> Records:
    """Return [source length - 1, start]: the SPANs of the source phrases at the tokens `starts`."""
    spans = np.zeros((max_source_length, len(starts)), SPAN)
    _find_spans(text, starts, sentences, max_target_length, spans)
    return spans


def find_all_spans(text: LinkedText, max_source_length: int, max_target_length: int) -> Records:
    """Return the result of `find_spans` for every source token of `text`."""
    starts = np.arange(len(text.source.words), dtype=np.int32)
    return find_spans(text, starts, text.source.get_sentence_indices(), max_source_length, max_target_length)


@kernel
def _find_spans(
    text: LinkedText, starts: Ints, sentences: Ints, max_target_length: int, spans: Records
) -> None:
    for row, start in enumerate(starts):
        prefetch_links(text, starts, row)
        for end in range(start + 1, min(start + len(spans), text.source.offsets[sentences[row] + 1]) + 1):
            span = spans[end - start - 1, row]
            span.sentence = sentences[row]
            if _are_pins_ordered(text.pins.source[start:end]) and _fit_target_span(
                text, start, end, max_target_length, span
            ):
                _extend_span(text, max_target_length, span)


@inlined
def prefetch_links(text: LinkedText, starts: Ints, row: int) -> None:
    """Prefetch the links of the `starts` after `row`, which are scattered across the corpus."""
    prefetch(text.link_offsets, starts[min(row + 2 * _PREFETCH_DISTANCE, len(starts) - 1)])
    prefetch(text.link_targets, text.link_offsets[starts[min(row + _PREFETCH_DISTANCE, len(starts) - 1)]])


@inlined
def _are_pins_ordered(pins: Ints) -> bool:
    """Return whether `pins` increase. The decoder fills numbers and placeholders from left to right."""
    previous = -1
    for matching_token in pins:
        if matching_token != FREE:
            if matching_token < previous:
                return False
            previous = matching_token
    return True


@inlined
def _fit_target_span(text: LinkedText, start: int, end: int, max_target_length: int, span: Record) -> bool:
    linked = text.link_targets[text.link_offsets[start] : text.link_offsets[end]]
    if len(linked) == 0:
        return False
    span.first = span.end = linked[0]
    for token in linked:
        span.first = min(span.first, token)
        span.end = max(span.end, token + 1)
    if span.end - span.first > max_target_length:
        return False
    for token in range(span.first, span.end):
        if (
            0 <= text.first_source[token] < start
            or text.last_source[token] >= end
            or text.pins.target[token] == BARRED
        ):
            return False
    return True


@inlined
def _is_unaligned(text: LinkedText, sentence: int, token: int) -> bool:
    inside = text.target.offsets[sentence] <= token < text.target.offsets[sentence + 1]
    return bool(inside and text.last_source[token] < 0 and text.pins.target[token] == FREE)


@inlined
def _extend_span(text: LinkedText, max_target_length: int, span: Record) -> None:
    max_extension = max_target_length - (span.end - span.first)
    while span.left < max_extension and _is_unaligned(text, span.sentence, span.first - span.left - 1):
        span.left += 1
    while span.right < max_extension and _is_unaligned(text, span.sentence, span.end + span.right):
        span.right += 1
    for left in range(span.left + 1):
        span.pairs += min(span.right, max_extension - left) + 1
