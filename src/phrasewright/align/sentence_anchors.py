"""Anchor search, which locates the alignment path without searching the whole lattice.

A few windows of sentences from the shorter side are each matched against all of the longer side. Those with
one unambiguous match, and in monotonic order, split the lattice into regions, which are split recursively. No
diagonal is assumed, so a passage of any length may be missing. The time is O(n log n).
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from phrasewright.align.sentence_band import Band
from phrasewright.align.sentence_lattice import COMMON_SHAPE_COUNT, SentenceAlignmentModel, score_endings
from phrasewright.kernels.arrays import Doubles, Longs

Node = tuple[int, int]

_MAX_EXHAUSTIVE_SIZE = 100  # a region with a side of at most this many sentences is searched exhaustively
_WINDOW_SCHEDULE = ((5, 12), (7, 32), (12, 64))  # (window count, window size)
_MIN_SCORE_MARGIN = 6.0  # of the best match over any other, as a log ratio
_MIN_ANCHORS = 2  # a single anchor could be a repetition of a passage that the other side lacks


def find_waypoints(model: SentenceAlignmentModel, end: Node) -> Longs:
    """Return monotonic nodes from (0, 0) to `end`, between which each region can be searched exhaustively."""
    reduced_model = model._replace(
        weights=model.weights._replace(shapes=model.weights.shapes[:COMMON_SHAPE_COUNT])
    )
    return np.array(
        [(0, 0), *_split_region((reduced_model, reduced_model.swap_sides()), (0, 0), end)], np.int64
    )


def estimate_model_fit(model: SentenceAlignmentModel, end: Node) -> float:
    """Return the sum of the best match scores of a few windows of the shorter side under `model`.

    `end` is the last node of the lattice. This is a fast way to compare models.
    """
    model, end = (model, end) if end[0] <= end[1] else (model.swap_sides(), end[::-1])
    window_count, window_size = _WINDOW_SCHEDULE[0]
    return sum(
        scores.max()
        for _, scores in _score_windows(model, (0, 0), end, window_count, min(window_size, end[0]))
    )


def _split_region(
    models: tuple[SentenceAlignmentModel, SentenceAlignmentModel], start: Node, end: Node
) -> Iterator[Node]:
    """Yield the waypoints after `start`, up to `end`. `models` has the model and its side-swapped copy."""
    height, width = end[0] - start[0], end[1] - start[1]
    if min(height, width) <= _MAX_EXHAUSTIVE_SIZE:
        yield end
        return
    for window_count, window_size in _WINDOW_SCHEDULE:
        if height <= width:
            anchors = _find_anchors(models[0], start, end, window_count, window_size)
        else:
            anchors = [
                node[::-1]
                for node in _find_anchors(models[1], start[::-1], end[::-1], window_count, window_size)
            ]
        if len(anchors) >= _MIN_ANCHORS:
            for region in pairwise([start, *anchors, end]):
                yield from _split_region(models, *region)
            return
    # No match is unambiguous, as in a repetitive text, so fall back to the diagonal.
    steps = min(height, width) // _MAX_EXHAUSTIVE_SIZE + 1
    for step in range(1, steps + 1):
        yield start[0] + height * step // steps, start[1] + width * step // steps


def _find_anchors(
    model: SentenceAlignmentModel, start: Node, end: Node, window_count: int, window_size: int
) -> list[Node]:
    """Return the longest monotonic chain of the nodes at which source windows unambiguously end."""
    chains: list[list[Node]] = []
    for row, scores in _score_windows(model, start, end, window_count, window_size):
        best = int(scores.argmax())
        is_distant = np.abs(np.arange(len(scores)) - best) > window_size
        if scores[best] - scores[is_distant].max(initial=0) >= _MIN_SCORE_MARGIN:
            node = row, start[1] + best
            compatible_chains = [chain for chain in chains if chain[-1][1] < node[1]]
            chains.append([*max(compatible_chains, key=len, default=[]), node])
    return max(chains, key=len, default=[])


def _score_windows(
    model: SentenceAlignmentModel, start: Node, end: Node, window_count: int, window_size: int
) -> Iterator[tuple[int, Doubles]]:
    """Yield, for evenly spaced source windows, the last row and the score of ending in each column."""
    starts, stops = np.full(window_size + 1, start[1]), np.full(window_size + 1, end[1] + 1)
    for first in np.linspace(start[0], end[0] - window_size, window_count + 2).astype(int)[1:-1].tolist():
        yield first + window_size, score_endings(model, Band.from_edges(first, starts, stops))
