"""Forward-backward over all alignments of two documents, and minimum-risk decoding.

The decoded path maximises the expected number of correctly aligned sentences. An alignment is a sequence of
beads (Gale and Church 1993) and of gaps, which are passages that one side lacks. A gap has a high opening
cost and a low extension cost, so that a missing chapter produces no chance matches.
"""

import math
from typing import NamedTuple

import numpy as np

from phrasewright.align.sentence_band import OUTSIDE, Band, get_node_index
from phrasewright.align.sentence_lexicon import Predictor, compute_word_evidence
from phrasewright.kernels.arrays import Array, Doubles, Floats, Longs
from phrasewright.kernels.jit import inlined, kernel

# (source, target) sentence counts. The first two are omissions; an omission's index is that of its side.
SHAPES = np.array(
    [(1, 0), (0, 1), (1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3), (3, 2), (2, 3), (4, 1), (1, 4), (3, 3)]
)
OMISSION_SHAPE_COUNT, COMMON_SHAPE_COUNT = 2, 5
# a node's states are 0 and 1, inside a gap of that side, and this one, the sum over all states
_ANY_STATE = 2
_LOG_ZERO = -1e30
_MAX_LOG_DIFFERENCE = 18.0  # a difference of logarithms
_TAIL_START, _TAIL_SLOPE = 4.0, 0.4  # beyond this many spreads, the length penalty grows with a lower slope


class DocumentFeatures(NamedTuple):
    """The features of one document. A span is indexed by its end node and its sentence count - 1."""

    words: Predictor
    sizes: Doubles  # [sentences + 1, MAX_BEAD_SIZE] the square root of a span's length, in common units
    bonuses: Doubles  # [sentences + 1, MAX_BEAD_SIZE] a score that is higher for spans of unusual size


class Weights(NamedTuple):
    """The parameters that score beads and gaps."""

    shapes: Doubles  # [the first few of SHAPES] log-probabilities
    spread: float  # the mean difference between the sizes of a pair's sides
    lengths: float
    words: float
    gap_open: float
    gap_extend: float


class SentenceAlignmentModel(NamedTuple):
    """The features of two documents, and the weights that score their alignments."""

    source: DocumentFeatures
    target: DocumentFeatures
    weights: Weights

    def swap_sides(self) -> SentenceAlignmentModel:
        """Return the model with source and target exchanged."""
        swapped_shapes = [
            SHAPES.tolist().index([b, a]) for a, b in SHAPES[: len(self.weights.shapes)].tolist()
        ]
        return SentenceAlignmentModel(
            self.target, self.source, self.weights._replace(shapes=self.weights.shapes[swapped_shapes])
        )


class AlignmentPath(NamedTuple):
    """A sequence of beads from the start of both documents to their ends."""

    nodes: Longs  # [beads + 1, 2]
    shapes: Longs  # [beads]
    confidences: Doubles  # [beads] posterior probabilities
    likelihood: float  # the log of the sum over all alignments

    def find_confident_pairs(self, min_confidence: float) -> Longs:
        """Return the indices of the beads that have both sides and at least `min_confidence`."""
        return np.flatnonzero((self.shapes >= OMISSION_SHAPE_COUNT) & (self.confidences >= min_confidence))


class _Lattice(NamedTuple):
    band: Band
    sizes: tuple[Doubles, Doubles]
    bonuses: tuple[Doubles, Doubles]
    evidence: tuple[Floats, Floats]  # each side's `compute_word_evidence`
    evidence_bands: tuple[Band, Band]
    weights: Weights


class _Decisions(NamedTuple):
    gains: Floats  # [nodes] the expected number of correctly aligned sentences from this node to the end
    shapes: Array  # [nodes] of the best next bead
    posteriors: Floats  # [nodes] of that bead
    omitted: tuple[Doubles, Doubles]  # [sentences] the marginal probability that each is omitted


def _build_lattice(model: SentenceAlignmentModel, band: Band) -> _Lattice:
    source, target, weights = model
    bands = band.extend_left(), band.transpose().extend_left()
    return _Lattice(
        band,
        (source.sizes, target.sizes),
        (source.bonuses, target.bonuses),
        (compute_word_evidence(source.words, bands[0]), compute_word_evidence(target.words, bands[1])),
        bands,
        weights,
    )


def score_endings(model: SentenceAlignmentModel, band: Band) -> Doubles:
    """Return, for each node of the last row of `band`, the log-sum of all paths from the first row."""
    forward = np.full((band.size, 3), _LOG_ZERO)
    forward[: band.offsets[1], _ANY_STATE] = 0
    _sum_forward(_build_lattice(model, band), forward)
    return forward[band.offsets[-2] :, _ANY_STATE]


def find_best_path(model: SentenceAlignmentModel, band: Band) -> AlignmentPath:
    """Return the minimum-risk path under `model`. `band` must span both documents completely."""
    lattice, ends = _build_lattice(model, band), (len(band.starts) - 1, int(band.stops[-1]) - 1)
    forward, backward = np.full((2, band.size, 3), _LOG_ZERO)
    forward[0, _ANY_STATE] = backward[-1] = 0
    _sum_forward(lattice, forward)
    gains, posteriors = np.zeros((2, band.size), np.float32)
    decisions = _Decisions(
        gains, np.zeros(band.size, np.int8), posteriors, (np.zeros(ends[0]), np.zeros(ends[1]))
    )
    _sum_backward(lattice, forward, backward, decisions)
    nodes, shapes, confidences = (
        np.zeros((sum(ends) + 1, 2), np.int64),
        np.zeros(sum(ends), np.int64),
        np.zeros(sum(ends)),
    )
    count = _trace_path(band, decisions, nodes, shapes, confidences)
    return AlignmentPath(
        nodes[: count + 1], shapes[:count], np.minimum(confidences[:count], 1), forward[-1, _ANY_STATE]
    )


@inlined
def _log_add(first: float, second: float) -> float:
    """Return log(exp(`first`) + exp(`second`))."""
    larger, difference = max(first, second), abs(first - second)
    return (
        larger
        if difference > _MAX_LOG_DIFFERENCE or larger <= _LOG_ZERO
        else larger + math.log(1 + math.exp(-difference))
    )


@inlined
def _exp_or_zero(log_probability: float) -> float:
    return math.exp(log_probability) if log_probability > -_MAX_LOG_DIFFERENCE else 0.0


@inlined
def _score_bead(lattice: _Lattice, shape: int, row: int, column: int) -> float:
    """Return the log ratio of the bead of `shape` ending at (`row`, `column`) to unrelated sentences."""
    weights = lattice.weights
    if shape < OMISSION_SHAPE_COUNT:
        return weights.shapes[shape]
    rows, columns = SHAPES[shape, 0], SHAPES[shape, 1]
    size_difference = (
        abs(lattice.sizes[0][row, rows - 1] - lattice.sizes[1][column, columns - 1]) / weights.spread
    )
    length_score = -min(size_difference, _TAIL_START + _TAIL_SLOPE * (size_difference - _TAIL_START))
    word_score = 0.0
    end = get_node_index(lattice.evidence_bands[0], row, column)
    for node in range(end - columns, end):
        word_score += lattice.evidence[0][node, rows - 1]
    end = get_node_index(lattice.evidence_bands[1], column, row)
    for node in range(end - rows, end):
        word_score += lattice.evidence[1][node, columns - 1]
    bonus = lattice.bonuses[0][row, rows - 1] + lattice.bonuses[1][column, columns - 1]
    return weights.shapes[shape] + weights.lengths * (bonus + length_score) + weights.words * word_score


@kernel
def _sum_forward(lattice: _Lattice, forward: Doubles) -> None:
    """Fill in the log-probabilities `forward`. Nodes that already have a value are start nodes."""
    band, weights = lattice.band, lattice.weights
    for row_index in range(len(band.starts)):
        row = band.first_row + row_index
        for column in range(band.starts[row_index], band.stops[row_index]):
            node = get_node_index(band, row, column)
            total = forward[node, _ANY_STATE]
            for shape in range(len(weights.shapes)):
                previous_node = get_node_index(band, row - SHAPES[shape, 0], column - SHAPES[shape, 1])
                if previous_node == OUTSIDE:
                    continue
                total = _log_add(
                    total, forward[previous_node, _ANY_STATE] + _score_bead(lattice, shape, row, column)
                )
                if shape < OMISSION_SHAPE_COUNT:
                    forward[node, shape] = _log_add(
                        forward[previous_node, _ANY_STATE] + weights.gap_open,
                        forward[previous_node, shape] + weights.gap_extend,
                    )
                    total = _log_add(total, forward[node, shape])
            forward[node, _ANY_STATE] = total


@kernel
def _sum_backward(lattice: _Lattice, forward: Doubles, backward: Doubles, decisions: _Decisions) -> None:
    """Fill in the log-probabilities `backward`, and each node's best next bead in `decisions`."""
    band, weights, likelihood = lattice.band, lattice.weights, forward[-1, _ANY_STATE]
    for row in range(len(band.starts) - 1, -1, -1):
        for column in range(band.stops[row] - 1, band.starts[row] - 1, -1):
            node = get_node_index(band, row, column)
            if node == len(forward) - 1:
                continue
            total, best_gain = _LOG_ZERO, -1.0
            for shape in range(len(weights.shapes)):
                next_row, next_column = row + SHAPES[shape, 0], column + SHAPES[shape, 1]
                next_node = get_node_index(band, next_row, next_column)
                if next_node == OUTSIDE:
                    continue
                suffix_score = (
                    _score_bead(lattice, shape, next_row, next_column) + backward[next_node, _ANY_STATE]
                )
                posterior = _exp_or_zero(forward[node, _ANY_STATE] + suffix_score - likelihood)
                total = _log_add(total, suffix_score)
                if shape < OMISSION_SHAPE_COUNT:
                    total = _log_add(total, weights.gap_open + backward[next_node, shape])
                    backward[node, shape] = weights.gap_extend + backward[next_node, shape]
                    posterior += _exp_or_zero(
                        forward[next_node, shape] + backward[next_node, shape] - likelihood
                    )
                    decisions.omitted[shape][column if shape else row] += posterior
                gain = posterior * (next_row - row + next_column - column) + decisions.gains[next_node]
                if gain > best_gain:
                    best_gain = gain
                    decisions.shapes[node], decisions.posteriors[node] = shape, posterior
            decisions.gains[node], backward[node, _ANY_STATE] = best_gain, total
            for side in range(OMISSION_SHAPE_COUNT):
                backward[node, side] = _log_add(backward[node, side], total)


@kernel
def _trace_path(band: Band, decisions: _Decisions, nodes: Longs, shapes: Longs, confidences: Doubles) -> int:
    """Write the path of `decisions` to `nodes`, `shapes` and `confidences`; return its bead count."""
    count = row = column = node = 0
    while node < len(decisions.shapes) - 1:
        shape = shapes[count] = decisions.shapes[node]
        if shape < OMISSION_SHAPE_COUNT:
            confidences[count] = decisions.omitted[shape][column if shape else row]
        else:
            confidences[count] = decisions.posteriors[node]
        count, row, column = count + 1, row + SHAPES[shape, 0], column + SHAPES[shape, 1]
        nodes[count, 0], nodes[count, 1], node = row, column, get_node_index(band, row, column)
    return count
