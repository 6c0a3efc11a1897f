"""Word order: the features, the order hints, and a sentence's best orders from those of its phrases."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from phrasewright.deep.generation import order_search
from phrasewright.deep.generation.lifting import (
    apply_lifts,
    build_lift_instances,
    compute_lifts,
    group_lift_candidates,
)
from phrasewright.deep.generation.order_search import LEADING_COLUMNS, SLOTS, UNCONSTRAINED, Domains
from phrasewright.deep.learning.classifier import CandidateMap, Classifier
from phrasewright.deep.learning.forest import Forest
from phrasewright.deep.learning.templates import compile_templates
from phrasewright.deep.learning.weights import Weights, compute_table_bits
from phrasewright.deep.tree import hash_subtrees, hash_text, list_children
from phrasewright.formats.conllu import Tree
from phrasewright.kernels.arrays import Ints, Longs, compute_offsets
from phrasewright.kernels.linear import compute_average_weights, create_learner

# a, b and c are items from left to right, and h is the head as a phrase. In SIDE, a is the dependent.
_SIDE_TEMPLATES = """
    a.rel, a.rel h.upos, a.rel a.tag h.tag, a.rel a.lemma, a.rel h.lemma, a.rel a.lemma h.lemma,
    a.rel a.lemma h.tag, a.rel a.tag h.lemma, a.rel a.size h.upos, a.rel a.marker h.upos,
    a.rel a.marker h.lemma, a.rel a.marker h.rel, a.rel a.marker a.lemma, a.rel a.wh h.rel, a.rel a.wh h.asks,
    a.rel a.kids, a.rel h.kids, a.rel a.feats h.upos, a.rel a.upos h.feats, a.rel a.tag h.rel,
    a.rel a.lemma h.rel, a.rel a.marks h.marks, a.rel a.marker h.marks, a.rel a.lemma h.marks,
    a.rel a.first h.upos, a.rel a.last, a.rel a.first_tag a.last_tag, a.rel a.role a.marker h.rel,
    a.rel a.role a.lemma, a.rel a.upos h.core h.asks, a.rel a.lemma h.core, a.rel a.marker a.size h.size,
    a.rel a.end3 h.upos, a.rel a.shape h.shape, a.rel a.meaning, a.rel a.upos h.helpers,
    a.rel a.marker a.tense h.tense, a.rel h.marker h.rel a.upos, a.rel a.det a.marker, a.rel a.core h.lemma,
    a.rel h.upos h.helpers h.tense h.rel
"""
_SIBLING_TEMPLATES = """
    a.rel b.rel, a.rel b.rel h.upos, a.rel b.rel h.rel, a.rel a.tag b.rel b.tag, a.rel a.lemma b.rel,
    a.rel b.rel b.lemma, a.rel a.lemma b.rel b.lemma, a.rel a.lemma b.rel b.tag, a.rel a.tag b.rel b.lemma,
    a.rel a.size b.rel b.size, a.rel a.marker b.rel b.marker, a.rel a.marker b.rel h.lemma,
    a.rel b.rel b.marker h.lemma, a.rel b.rel h.lemma, a.rel a.wh b.rel b.wh, a.rel b.rel h.asks h.wh,
    a.rel a.feats b.rel, a.rel b.rel b.feats, a.rel a.role b.rel b.role, a.rel a.first b.rel,
    a.rel b.rel b.first, a.rel a.marks b.rel b.marks, a.rel a.end2 b.rel b.upos, a.rel a.upos b.rel b.end2,
    a.rel a.shape b.rel b.shape, a.rel b.rel h.core h.asks, a.rel a.lemma b.rel b.marker,
    a.rel a.marker b.rel b.lemma, a.size b.size, a.rel a.tense b.rel b.tense h.rel
"""
_NEIGHBOUR_TEMPLATES = """
    a.rel b.rel, a.rel b.rel h.tag, a.rel b.rel h.rel, a.rel a.tag b.rel b.tag, a.last b.first,
    a.last_tag b.first_tag, a.last b.first_tag, a.last_tag b.first, a.rel a.lemma b.rel, a.rel b.rel b.lemma,
    a.lemma b.lemma, a.lemma b.first, a.last b.lemma, a.rel a.last b.rel, a.rel b.rel b.first,
    a.rel a.last_tag b.rel b.first_tag, a.rel a.size b.rel b.lemma, a.rel a.lemma b.rel b.size,
    a.rel a.marker b.rel b.marker, a.rel b.rel h.lemma, a.rel a.first b.lemma, a.rel a.role b.rel b.role,
    a.rel a.lemma b.rel h.rel, a.rel b.rel b.lemma h.rel, a.rel a.wh b.rel b.wh h.asks
"""
_TRIPLE_TEMPLATES = """
    a.rel b.rel c.rel, a.rel b.rel c.rel h.upos, a.rel b.rel c.rel h.rel, a.tag b.tag c.tag,
    a.rel b.lemma c.rel, a.lemma b.rel c.rel, a.rel b.rel c.lemma, a.last b.lemma c.first,
    a.last_tag b.lemma c.first_tag, a.rel b.lemma c.first, a.last b.lemma c.rel, a.rel b.rel c.rel h.asks,
    a.lemma b.rel c.lemma
"""
# Here a and b are the outer items; c.rel is all relations, c.first those on the left and c.last the rest.
_SEQUENCE_TEMPLATES = """
    c.rel, c.rel h.rel, c.upos, c.role h.upos, c.first h.upos, c.last h.upos, c.first h.asks, c.first h.rel,
    c.last h.lemma, a.rel b.rel h.rel, a.first b.last, a.first_tag b.last_tag h.rel, a.first h.rel h.h.upos
"""
_PHRASE_COLUMNS = ("size", "marker", "wh", "kids", "marks", "core", "helpers", "det", "asks", "h.upos")
_WORD_COLUMNS = ("lemma", "tag", "feats", "meaning", "tense", "shape", "end2", "end3")
_COLUMNS = (*LEADING_COLUMNS, *_WORD_COLUMNS, *_PHRASE_COLUMNS)
_BEAM_WIDTH, _TRAINING_BEAM_WIDTH = 24, 8
_MAX_TRAINING_ITEMS = 30


@cache
def _compile_families() -> list[Ints]:
    columns = [f"{slot}.{name}" for slot in SLOTS for name in _COLUMNS]
    families = (
        _SIDE_TEMPLATES,
        _SIBLING_TEMPLATES,
        _NEIGHBOUR_TEMPLATES,
        _TRIPLE_TEMPLATES,
        _SEQUENCE_TEMPLATES,
    )
    return [compile_templates(text, columns, str(number)) for number, text in enumerate(families)]


class Order(NamedTuple):
    """A permutation of a tree's nodes and its score."""

    nodes: list[int]
    score: float  # 0 for the best


class _Layout(NamedTuple):
    domains: Domains
    groups: list[list[int]]  # the nodes of each domain, its head first


@dataclass(frozen=True)
class Orderer:
    """The word order model and its classifier for non-projective lifts."""

    weights: Weights
    lifter: Classifier
    lifts: CandidateMap

    @classmethod
    def train(cls, trees: Sequence[Tree], epochs: int, hint_probability: float = 1.0) -> Self:
        """Return an orderer trained on canonical `trees` whose origins are word positions.

        Each training step enforces the hints with probability `hint_probability`.
        """
        forest = Forest(trees)
        lifts = [
            steps
            for tree in trees
            for steps in compute_lifts([node.head for node in tree], [node.origin[0] for node in tree])
        ]
        candidates = group_lift_candidates(forest, lifts)
        lifter = Classifier.train(
            build_lift_instances(forest, candidates), list(map(str, lifts)), epochs // 2 + 1
        )
        positions = [node.origin[0] for node in forest.nodes]
        domains, groups = _build_domains(forest, lifts, positions)
        ranked = (
            sorted(range(len(group)), key=[positions[index] for index in group].__getitem__)
            for group in groups
        )
        gold_orders = np.array([item for order in ranked for item in order], np.int32)
        order_search.set_all_boundary_words(domains, gold_orders)
        usable = np.flatnonzero(np.diff(domains.offsets) <= _MAX_TRAINING_ITEMS)
        search = order_search.create_search_state(_compile_families(), domains, _TRAINING_BEAM_WIDTH)
        learner, random = create_learner(compute_table_bits(40 * len(positions))), np.random.default_rng(0)
        for _ in range(epochs):
            is_constrained = random.random(len(usable)) < hint_probability
            order_search.train_epoch(
                learner, search, domains, gold_orders, random.permutation(usable), is_constrained
            )
        return cls(Weights.from_dense(compute_average_weights(learner)), lifter, candidates)

    def order_trees(self, trees: Sequence[Tree], count: int) -> list[Iterator[Order]]:
        """Return an iterator of orders, best first, for each of the canonical `trees`.

        At least the first `count` orders are the search's best.
        """
        forest = Forest(trees)
        lifts = list(map(int, self.lifter.predict_labels(build_lift_instances(forest, self.lifts))))
        domains, groups = _build_domains(forest, lifts, None)
        orders = np.zeros((count, len(domains.rows)), np.int32)
        losses = np.full((count, len(groups)), np.inf, np.float32)
        search = order_search.create_search_state(_compile_families(), domains, max(_BEAM_WIDTH, count))
        order_search.order_domains(self.weights.table, search, domains, orders, losses)
        members = np.array([index for group in groups for index in group], np.int64)
        local = members - forest.starts[members]
        nodes = local[orders + np.repeat(domains.offsets[:-1], np.diff(domains.offsets))]
        phrases: list[dict[int, _Phrase]] = [{} for _ in trees]
        tree_indices = np.searchsorted(forest.offsets, [group[0] for group in groups], "right") - 1
        bounds = pairwise(domains.offsets.tolist())
        for tree, (start, end), domain_losses in zip(
            tree_indices.tolist(), bounds, losses.T.tolist(), strict=True
        ):
            phrases[tree][int(local[start])] = _Phrase(nodes[:, start:end], domain_losses)
        return [_iter_best_orders(choices) for choices in phrases]


class _Phrase(NamedTuple):
    orders: Longs  # [ranks, items]
    losses: list[float]


def _iter_best_orders(phrases: dict[int, _Phrase]) -> Iterator[Order]:
    """Yield the combinations of the orders of `phrases`, best first.

    Each combination is generated once, because a successor changes only later phrases.
    """
    heads = list(phrases)
    pending: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]
    while pending:
        loss, changes = heapq.heappop(pending)
        yield Order(_flatten_phrases(phrases, {heads[position]: rank for position, rank in changes}), -loss)
        last, rank = changes[-1] if changes else (-1, 0)
        steps = [(changes, position, 1) for position in range(last + 1, len(heads))]
        for kept, position, new in steps + ([(changes[:-1], last, rank + 1)] if changes else []):
            losses = phrases[heads[position]].losses
            if new < len(losses) and losses[new] < np.inf:
                heapq.heappush(pending, (loss + losses[new] - losses[new - 1], (*kept, (position, new))))


def _flatten_phrases(phrases: dict[int, _Phrase], ranks: dict[int, int]) -> list[int]:
    nodes, pending, opened = [], [0], set()
    while pending:
        index = pending.pop()
        if index in opened or index not in phrases:
            nodes.append(index)
        else:
            opened.add(index)
            pending += phrases[index].orders[ranks.get(index, 0), ::-1].tolist()
    return nodes


def _build_domains(forest: Forest, lifts: list[int], positions: list[int] | None) -> _Layout:
    """Return the ordering domains of `forest` after applying `lifts`.

    Rows 0 to n - 1 are the nodes as phrases, and the next n are the same nodes as heads.
    """
    size = len(forest.nodes)
    children = list_children(apply_lifts(forest.heads.tolist(), lifts))
    groups = [[index, *children[index]] for index in range(size - 1, -1, -1) if children[index]]
    sources = {"first": "lemma", "last": "lemma", "first_tag": "tag", "last_tag": "tag"}
    table = np.zeros((2 * size + 2, len(_COLUMNS)), np.int32)
    for column, name in enumerate(_COLUMNS):
        table[:size, column] = forest(sources.get(name, name))
        if name not in _PHRASE_COLUMNS:
            table[size:-2, column] = hash_text("head") if name in ("rel", "role") else table[:size, column]
    lifted_rows = np.flatnonzero(lifts)
    table[lifted_rows, _COLUMNS.index("rel")] ^= hash_text("lifted")
    offsets = compute_offsets(np.array([len(group) for group in groups], np.int64))
    rows = np.array([index for group in groups for index in group], np.int32)
    phrases = rows[offsets[:-1]]
    rows[offsets[:-1]] += size
    hints = [0 if steps else node.hint for node, steps in zip(forest.nodes, lifts, strict=True)]
    subtree_hashes = hash_subtrees(forest.nodes, forest.children)
    predecessors = [
        earlier for group in groups for earlier in _list_predecessors(group, hints, subtree_hashes, positions)
    ]
    return _Layout(Domains(table, offsets, rows, np.array(predecessors, np.int32), phrases), groups)


def _list_predecessors(
    group: list[int], hints: list[int], subtree_hashes: list[int], positions: list[int] | None
) -> list[int]:
    """Return the required predecessor of each item of `group`, or UNCONSTRAINED.

    Hinted items keep their order around the head, and only one order of identical subtrees is searched.
    """
    predecessors = [UNCONSTRAINED] * len(group)
    hinted = [(0, 0)]
    for item in range(1, len(group)):
        if hint := hints[group[item]]:
            hinted.append((hint, item))
        elif (
            item > 1
            and subtree_hashes[group[item]] == subtree_hashes[group[item - 1]]
            and not hints[group[item - 1]]
        ):
            predecessors[item] = item - 1
    for (_, earlier), (_, item) in pairwise(sorted(hinted)):
        predecessors[item] = earlier
    if positions:
        return [
            earlier
            if earlier != UNCONSTRAINED and positions[group[earlier]] < positions[index]
            else UNCONSTRAINED
            for index, earlier in zip(group, predecessors, strict=True)
        ]
    return predecessors
