"""Tests of each search kernel against a brute-force reference."""

from itertools import pairwise, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from treebanks import random_trees

from phrasewright.deep.generation import order_search, tree_search
from phrasewright.deep.generation.lifting import apply_lifts, compute_lifts
from phrasewright.deep.learning.classifier import Classifier, Instances
from phrasewright.deep.learning.templates import compile_templates
from phrasewright.deep.learning.weights import Weights
from phrasewright.deep.tree import list_children, order_top_down
from phrasewright.kernels.linear import _MULTIPLIERS

SIZE, MASK = 1 << 12, (1 << 64) - 1
seeds = st.integers(0, 10_000)


def mix_hash(state, value):
    mixed = ((int(state) ^ int(value)) & MASK) * 0x9E3779B97F4A7C15 & MASK
    return mixed ^ mixed >> 32


def iter_features(values, templates):
    for seed, *positions in templates:
        terms = zip(positions, _MULTIPLIERS.tolist(), strict=True)
        score_family = sum((int(values[position]) & 0xFFFFFFFF) * factor for position, factor in terms) & MASK
        yield mix_hash(seed, score_family ^ score_family >> 29)


@given(seeds)
def test_the_classifier_picks_the_label_with_the_highest_part_scores(seed):
    rng = np.random.default_rng(seed)
    labels, parts = ["a", "b", "a\tb"], [[0], [1], [2, 0, 1]]
    model = Classifier(labels, Weights.from_dense(rng.normal(size=SIZE).astype(np.float32)))
    column = rng.integers(0, 50, 5).astype(np.int32)
    predictions = model.predict_labels(
        Instances("x, x before", lambda _: column, [tuple(labels)] * 5, np.arange(5) - 1)
    )
    templates, before = compile_templates("x, x before", ["before", "x"]), -1
    for value, choice in zip(column, predictions, strict=True):
        values = list(iter_features([before, value], templates))
        before = np.argmax(
            [sum(model.weights.table[(f + p) % SIZE] for f in values for p in ps) for ps in parts]
        )
        assert choice == labels[before]


def score_order(weights, table, templates, order):
    """Return the reference score of `order`. Items are rows of `table`, whose last row is blank."""

    def score_family(family, items, offsets):
        values = np.concatenate([table[item] for item in (*items, -1, -1)[:3]] + [table[-3]])
        return sum(
            weights[(f + offset) % SIZE]
            for f in iter_features(values, templates[family])
            for offset in offsets
        )

    head, score, padded = order.index(0), 0, [-1, -1, *order, -1]
    for second in range(len(order) + 1):
        region = 3 if second > head else 1
        score += score_family(order_search.NEIGHBOURS, padded[second + 1 : second + 3], (0, region))
        score += score_family(order_search.TRIPLE, padded[second : second + 3], (0, region))
        for first in range(second if second < len(order) else 0):
            a, b = order[first], order[second]
            if a and b:
                score += score_family(
                    order_search.SIBLINGS, (a, b), (0, 2 if first < head < second else region)
                )
            else:
                score += score_family(order_search.SIDE, (a + b, 0), (region,))
    return score + score_family(order_search.SEQUENCE, (order[0], order[-1]), (0, 1))


@given(seeds, st.integers(2, 4), st.booleans())
def test_a_wide_beam_ranks_every_allowed_order(seed, size, hinted):
    rng = np.random.default_rng(seed)
    names = [f"{slot}.{name}" for slot in order_search.SLOTS for name in order_search.LEADING_COLUMNS]
    texts = ["a.rel b.upos", "a.rel b.rel", "a.upos b.rel h.rel", "a.rel b.rel c.rel", "a.rel b.rel"]
    templates = [compile_templates(text, names, str(family)) for family, text in enumerate(texts)]
    table = rng.integers(1, 1000, (size + 3, len(order_search.LEADING_COLUMNS))).astype(np.int32)
    weights = rng.normal(size=SIZE).astype(np.float32)
    after = np.array([1 if hinted else -1] + [-1] * (size - 1), np.int32)
    rows, phrases = np.arange(size, dtype=np.int32), np.array([size], np.int32)
    domains = order_search.Domains(table.copy(), np.array([0, size]), rows, after, phrases)
    allowed = [order for order in permutations(range(size)) if not hinted or order.index(1) < order.index(0)]
    scores = {order: score_order(weights, table, templates, order) for order in allowed}
    orders, losses = np.zeros((len(allowed), size), np.int32), np.zeros((len(allowed), 1), np.float32)
    order_search.order_domains(
        weights, order_search.create_search_state(templates, domains, 24), domains, orders, losses
    )
    actual = [scores[tuple(order)] for order in orders.tolist()]
    assert actual == pytest.approx(sorted(scores.values(), reverse=True), abs=1e-3)
    assert losses[:, 0] == pytest.approx(actual[0] - np.array(actual), abs=1e-3)


@given(seeds)
def test_the_tree_search_finds_the_best_spanning_tree(seed):
    """Two nodes below the root, each of which may depend on the root or on the other, with two labels."""
    rng = np.random.default_rng(seed)
    heads, labels = np.array([0, 0, 2, 2, 0, 0, 1, 1], np.int32), np.array([0, 1] * 4, np.int32)
    links, values = np.repeat(np.arange(4, dtype=np.int32), 2), rng.integers(1, 99, (4, 1)).astype(np.int32)
    templates, weights = compile_templates("path", ["path"]), rng.normal(size=SIZE).astype(np.float32)
    graphs = tree_search.Graphs(
        np.array([0, 3]), np.array([0, 0, 4, 8]), heads, labels, links, values, templates
    )

    def score(arcs):
        first, second = arcs
        arc_score = sum(
            weights[(next(iter_features(values[links[arc]], templates)) + int(labels[arc])) % SIZE]
            for arc in arcs
        )
        pair_type = 2 if heads[second] == 1 else 1 if heads[second] == heads[first] else 0
        pair = mix_hash(mix_hash(pair_type << 32, values[links[first], 0]), labels[second]) + int(
            labels[first]
        )
        return arc_score + (weights[pair % SIZE] if pair_type else 0)

    trees = [arcs for arcs in product(range(4), range(4, 8)) if 0 in heads[list(arcs)]]
    predictions = np.zeros(3, np.int32)
    tree_search.find_spanning_trees(weights, graphs, tree_search.create_beam(graphs), predictions)
    assert tuple(predictions[1:]) in trees
    assert score(predictions[1:]) == pytest.approx(max(map(score, trees)), abs=1e-4)


@given(random_trees())
def test_lifting_makes_every_phrase_contiguous(sentence):
    heads = [node.head for node in sentence]
    new = apply_lifts(heads, compute_lifts(heads, range(len(heads))))
    words = [[index] for index in range(len(heads))] + [[]]
    for index in reversed(order_top_down(list_children(new))):
        assert all(right == left + 1 for left, right in pairwise(sorted(words[index])))
        words[new[index]] += words[index]
