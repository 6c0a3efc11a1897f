"""Beam search for the best labelled spanning tree of a graph, and its training.

Nodes choose their arcs from the farthest to the nearest to the root. So one arc is always open, the one
towards the root, and an arc's score can depend on the labels of its siblings and of the arcs below it.
"""

from typing import NamedTuple

import numpy as np

from phrasewright.deep.learning.beam import insert_move
from phrasewright.kernels.arrays import Floats, Ints, Longs
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.jit import f32, i64, inlined, kernel, subroutine
from phrasewright.kernels.linear import Learner, add_feature, get_weight, hash_template, update_weights

_BEAM_WIDTH = 4
_MAX_STEP = 0.02
_SIBLING, _CHILD = 1 << 32, 2 << 32  # above the bits of any value


class Graphs(NamedTuple):
    """A batch of graphs and their candidate arcs. Node 0 of each is its root, and has no candidates."""

    offsets: Longs  # of each graph's nodes
    arc_offsets: Longs  # of each node's arcs
    heads: Ints  # of each arc, within its graph
    labels: Ints
    links: Ints  # the row of `values` that describes it
    values: Ints  # [links, columns]; column 0 is the path
    templates: Ints


class Beam(NamedTuple):
    """The double-buffered hypotheses of the tree search."""

    arcs: Ints  # [2, beam, nodes]
    scores: Floats  # [2, beam]
    moves: Ints  # [beam, 2]: the hypothesis extended, and the arc


def create_beam(graphs: Graphs) -> Beam:
    """Return a beam sized for the largest of `graphs`."""
    nodes = int(np.diff(graphs.offsets).max(initial=1))
    return Beam(
        np.zeros((2, _BEAM_WIDTH, nodes), np.int32),
        np.zeros((2, _BEAM_WIDTH), np.float32),
        np.zeros((_BEAM_WIDTH, 2), np.int32),
    )


@inlined
def _is_cyclic(graphs: Graphs, arcs: Ints, node: int, head: int) -> bool:
    while head > node:
        head = i64(graphs.heads[arcs[head]])
    return head == node


@inlined
def _compute_pair_feature(graphs: Graphs, node: int, arc: int, earlier: int) -> int:
    """Return the feature of `arc` with the arc `earlier` if that is its sibling or child, else 0."""
    head = graphs.heads[earlier]
    if head != node and head != graphs.heads[arc]:
        return 0
    pair_hash = mix_hash(_CHILD if head == node else _SIBLING, graphs.values[graphs.links[arc], 0])
    return mix_hash(pair_hash, graphs.labels[earlier]) + graphs.labels[arc]


@subroutine
def _search_graph(weights: Floats, graphs: Graphs, beam: Beam, graph: int, gold_arcs: Ints) -> int:
    """Search `graph` and return the index of the beam buffer that holds the result.

    If `gold_arcs` is not empty, every other arc scores 1 more, for loss-augmented training.
    """
    start = graphs.offsets[graph]
    size = graphs.offsets[graph + 1] - start
    beam.scores[0, 0], count, old = 0, 1, 0
    for node in range(size - 1, 0, -1):
        kept = 0
        for arc in range(graphs.arc_offsets[start + node], graphs.arc_offsets[start + node + 1]):
            arc_score = f32(len(gold_arcs) > 0 and gold_arcs[start + node] != arc)
            for template in range(len(graphs.templates)):
                feature = hash_template(graphs.values[graphs.links[arc]], graphs.templates, template)
                arc_score += get_weight(weights, feature + graphs.labels[arc])
            for hypothesis in range(count):
                arcs = beam.arcs[old, hypothesis]
                if not _is_cyclic(graphs, arcs, node, i64(graphs.heads[arc])):
                    score = beam.scores[old, hypothesis] + arc_score
                    for earlier in arcs[node + 1 : size]:
                        feature = _compute_pair_feature(graphs, node, arc, earlier)
                        if feature:
                            score += get_weight(weights, feature)
                    kept = insert_move(
                        beam.scores[1 - old], beam.moves, kept, _BEAM_WIDTH, score, (hypothesis, arc)
                    )
        for new in range(kept):
            for attached_node in range(node + 1, size):
                beam.arcs[1 - old, new, attached_node] = beam.arcs[old, beam.moves[new, 0], attached_node]
            beam.arcs[1 - old, new, node] = beam.moves[new, 1]
        count, old = kept, 1 - old
    return old


@kernel
def find_spanning_trees(weights: Floats, graphs: Graphs, beam: Beam, predictions: Ints) -> None:
    """Fill `predictions` with the best incoming arc of each non-root node of `graphs`."""
    for graph in range(len(graphs.offsets) - 1):
        buffer, start = _search_graph(weights, graphs, beam, graph, predictions[:0]), graphs.offsets[graph]
        for node in range(1, graphs.offsets[graph + 1] - start):
            predictions[start + node] = beam.arcs[buffer, 0, node]


@subroutine
def _accumulate_tree(learner: Learner, graphs: Graphs, arcs: Ints, amount: float) -> None:
    for node in range(1, len(arcs)):
        arc = i64(arcs[node])
        for template in range(len(graphs.templates)):
            feature = hash_template(graphs.values[graphs.links[arc]], graphs.templates, template)
            add_feature(learner, feature + graphs.labels[arc], amount)
        for earlier in arcs[node + 1 :]:
            feature = _compute_pair_feature(graphs, node, arc, earlier)
            if feature:
                add_feature(learner, feature, amount)


@kernel
def train_epoch(learner: Learner, graphs: Graphs, beam: Beam, gold_arcs: Ints, schedule: Longs) -> None:
    """Update `learner` towards `gold_arcs` on the graphs in `schedule`."""
    for graph in schedule:
        gold = gold_arcs[graphs.offsets[graph] : graphs.offsets[graph + 1]]
        prediction = beam.arcs[_search_graph(learner.weights, graphs, beam, graph, gold_arcs), 0, : len(gold)]
        loss = 0.0
        for node in range(1, len(gold)):
            loss += prediction[node] != gold[node]
        if loss:
            _accumulate_tree(learner, graphs, gold, 1.0)
            _accumulate_tree(learner, graphs, prediction, -1.0)
        update_weights(learner, loss, _MAX_STEP)
