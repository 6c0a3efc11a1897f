import math
import random
from collections import Counter
from functools import cache, partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phrasewright.align import sentence_lattice as lattice
from phrasewright.align.sentence_anchors import find_waypoints
from phrasewright.align.sentence_band import MAX_BEAD_SIZE, Band, build_band
from phrasewright.align.sentence_lattice import SHAPES, find_best_path
from phrasewright.align.sentence_lexicon import StemLexicon, WordTranslation, compute_word_evidence, get_stem
from phrasewright.align.sentence_model import estimate_model
from phrasewright.align.sentences import find_beads
from phrasewright.corpus.sentences import Links, intern_strings
from phrasewright.kernels.arrays import compute_offsets
from phrasewright.runtime.threads import Cores


def build_document_strategy(max_size):
    words = st.sampled_from(["a", "bb", "12", "alpine", "alpinist", "x" * 30, "."])
    return st.lists(st.lists(words, max_size=20), min_size=1, max_size=max_size)


def align_indices(sources, targets, known=()):
    return [(tuple(b.source), tuple(b.target)) for b in find_beads(sources, targets, known, Cores(1))]


def build_predictors(sources, targets, links=()):
    sides = [intern_strings(sources), intern_strings(targets)]
    training_masks = [np.full(len(text.words), bool(links)) for text, _ in sides]
    return StemLexicon(sides, []).build_predictors(
        training_masks, Links(*np.array(links, np.int32).reshape(-1, 2).T)
    )


def build_model(sources, targets):
    letters = [
        compute_offsets(np.array([len("".join(tokens)) + 1 for tokens in side]))
        for side in (sources, targets)
    ]
    return estimate_model(
        letters,
        build_predictors(sources, targets),
        letters[1][-1] / len(targets) / letters[0][-1] * len(sources),
    )


def build_full_band(sources, targets):
    return build_band(np.array([(0, 0), (len(sources), len(targets))]), 0)


def list_nodes(band):
    edges = zip(band.starts, band.stops, strict=True)
    return [(row, column) for row, edge in enumerate(edges, band.first_row) for column in range(*edge)]


def generate_documents(count, seed=0):
    """Return `count` random sentences and translations in another script, which share no stems."""
    rng = random.Random(seed)
    words = [
        ["".join(rng.choices(letters, k=rng.randint(3, 7))) for letters in ("abcdefghik", "абвгдежзик")]
        for _ in range(400)
    ]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    sentences = [rng.choices(words, weights, k=rng.randint(4, 25)) for _ in range(count)]
    return [[[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)]


def compute_word_ratio(span, sentence, given_text, predicted_text):
    """Return the log ratio of model 1 to unigram frequencies for `sentence` given `span`.

    Only shared stems are known.
    """
    given_counts, predicted_counts = (
        Counter(get_stem(w) for tokens in text for w in tokens) for text in (given_text, predicted_text)
    )
    stems = [get_stem(word) for tokens in span for word in tokens]
    counts = [
        2 * min(given_counts[stem], predicted_counts[stem]) / max(given_counts[stem], predicted_counts[stem])
        for stem in stems
    ]
    total = 0.0
    for word in map(get_stem, sentence if stems else ()):
        unigram_probability = predicted_counts[word] / (predicted_counts.total() + 200)
        terms = [
            (count * (stem == word) + unigram_probability) / (count + 1)
            for stem, count in zip(stems, counts, strict=True)
        ]
        total += math.log(sum(terms) / len(terms) / unigram_probability)
    return total


@settings(max_examples=20)
@given(build_document_strategy(7), build_document_strategy(4))
def test_word_evidence_is_its_definition(sources, targets):
    band = build_full_band(sources, targets)
    evidence = compute_word_evidence(build_predictors(sources, targets)[0], band)
    for node, (row, column) in enumerate(list_nodes(band)):
        for span in range(1, min(row, MAX_BEAD_SIZE) + 1) if column < len(targets) else ():
            expected = compute_word_ratio(sources[row - span : row], targets[column], sources, targets)
            assert evidence[node, span - 1] == pytest.approx(expected, abs=1e-3)


def test_a_link_is_evidence_in_other_sentences_but_not_in_its_own():
    sources, targets = [["snow"], ["snow"], ["rope"]], [["neige"], ["neige"], ["corde"]]
    band = build_full_band(sources, targets)
    evidence = compute_word_evidence(build_predictors(sources, targets, [(0, 0), (1, 1), (2, 2)])[0], band)
    assert evidence[list_nodes(band).index((1, 0)), 0] == pytest.approx(math.log(1 / 2 + 1 / 2 * 203 / 2))
    assert evidence[list_nodes(band).index((3, 2)), 0] == pytest.approx(0, abs=1e-6)


def score_bead(model, sources, targets, shape, row, column):
    (rows, columns), weights = SHAPES[shape], model.weights
    if not (rows and columns):
        return weights.shapes[shape]
    gap = abs(model.source.sizes[row, rows - 1] - model.target.sizes[column, columns - 1]) / weights.spread
    lengths = model.source.bonuses[row, rows - 1] + model.target.bonuses[column, columns - 1]
    lengths -= gap - (1 - lattice._TAIL_SLOPE) * max(gap - lattice._TAIL_START, 0)
    left, right = sources[row - rows : row], targets[column - columns : column]
    words = sum(compute_word_ratio(left, tokens, sources, targets) for tokens in right)
    words += sum(compute_word_ratio(right, tokens, targets, sources) for tokens in left)
    return weights.shapes[shape] + weights.lengths * lengths + weights.words * words


def iter_alignments(score, weights, end, node=(0, 0), passage=None):
    """Yield each alignment from `node` to `end` as its score and its (shape, end node) beads."""
    if node == end:
        yield 0.0, []
    for shape, (rows, columns) in enumerate(SHAPES.tolist()):
        after = node[0] + rows, node[1] + columns
        if after[0] <= end[0] and after[1] <= end[1]:
            steps = [(score(shape, *after), None)]
            steps += [(weights.gap_open, shape)] * (shape < 2) + [(weights.gap_extend, shape)] * (
                shape == passage
            )
            for step, state in steps:
                for rest, beads in iter_alignments(score, weights, end, after, state):
                    yield step + rest, [(shape, after), *beads]


@settings(max_examples=20)
@given(build_document_strategy(3), build_document_strategy(2), st.booleans())
def test_the_path_and_its_confidences_are_those_of_brute_force(sources, targets, swap):
    model = build_model(sources, targets)
    if swap:
        model, sources, targets = model.swap_sides(), targets, sources
    score = cache(partial(score_bead, model, sources, targets))
    alignments = list(iter_alignments(score, model.weights, (len(sources), len(targets))))
    likelihood = np.logaddexp.reduce([total for total, _ in alignments])
    posteriors = Counter()
    for total, beads in alignments:
        posteriors.update(dict.fromkeys(beads, math.exp(total - likelihood)))

    def compute_gain(beads):
        return sum(posteriors[bead] * SHAPES[bead[0]].sum() for bead in beads)

    path = find_best_path(model, build_full_band(sources, targets))
    decoded = list(zip(path.shapes.tolist(), map(tuple, path.nodes[1:].tolist()), strict=True))
    assert path.likelihood == pytest.approx(likelihood, abs=1e-3)
    assert compute_gain(decoded) == pytest.approx(
        max(compute_gain(beads) for _, beads in alignments), abs=1e-3
    )
    for (shape, node), confidence in zip(decoded, path.confidences, strict=True):
        same = [
            b
            for b in posteriors
            if b[0] == shape and (b[1][shape] == node[shape] if shape < 2 else b[1] == node)
        ]
        assert confidence == pytest.approx(sum(map(posteriors.get, same)), abs=1e-3)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=6), st.integers(0, 3))
def test_a_corridor_holds_every_way_through_its_waypoints_and_can_be_transposed(steps, margin):
    waypoints = np.cumsum([(0, 0), *steps], axis=0)
    band = build_band(waypoints, margin)
    nodes = set(list_nodes(band))
    for (top, left), (height, width) in zip(waypoints, steps, strict=False):
        assert nodes >= set(
            list_nodes(Band.from_edges(top, np.full(height + 1, left), np.full(height + 1, left + width + 1)))
        )
    assert {node[::-1] for node in list_nodes(band.transpose())} == nodes


@settings(max_examples=30)
@given(build_document_strategy(12), build_document_strategy(12))
def test_every_sentence_is_in_one_bead_in_order(sources, targets):
    beads = find_beads(sources, targets, [], Cores(1))
    assert [line for bead in beads for line in bead.source] == list(range(len(sources)))
    assert [line for bead in beads for line in bead.target] == list(range(len(targets)))
    assert all(0 <= bead.confidence <= 1 for bead in beads)


def test_merges_splits_and_omissions_are_found_with_no_shared_spelling():
    sources, targets = generate_documents(150)
    targets[120:122] = [targets[120] + targets[121][:2], targets[121][2:]]
    sources[120:122] = [sources[120][:2], sources[120][2:] + sources[121]]
    targets[90:93] = [targets[90] + targets[91] + targets[92]]
    del targets[60]
    sources[30:32] = [sources[30] + sources[31]]
    assert [bead for bead in align_indices(sources, targets) if not len(bead[0]) == len(bead[1]) == 1] == [
        ((30,), (30, 31)),
        ((59,), ()),
        ((89, 90, 91), (89,)),
        ((119, 120), (117, 118)),
    ]


def test_long_missing_passages_on_both_sides_are_skipped():
    sources, targets = generate_documents(1300)
    kept = [*range(200), *range(700, 1000), *range(1150, 1300)], range(80, 1300)
    sides = [sources[line] for line in kept[0]], [targets[line] for line in kept[1]]
    beads = align_indices(*sides)
    pairs = [
        ([kept[0][i] for i in left], [kept[1][j] for j in right]) for left, right in beads if left and right
    ]
    assert pairs == [([line], [line]) for line in kept[0][80:]]


def test_the_search_grows_with_the_text_and_not_with_its_square():
    sources, targets = generate_documents(3000)
    del targets[500:1500]
    band = build_band(find_waypoints(build_model(sources, targets), (3000, 2000)), 0)
    assert band.size < 100 * 3000
    assert set(list_nodes(band)) >= {(line, line - 1000) for line in range(1600, 3000, 100)}


def test_a_text_that_repeats_itself_follows_the_diagonal():
    sources, targets = generate_documents(10)
    assert align_indices(sources * 30, targets * 30) == [((line,), (line,)) for line in range(300)]


def test_known_words_decide_what_lengths_cannot():
    sources = [[f"{letter}{other}wxyz" for other in "abcdefgh"] for letter in "ijklm"]
    targets = [
        [word.translate(str.maketrans("abcdefghijklmwxyz", "абвгдежзиклмнопрс")) for word in tokens]
        for tokens in sources
    ]
    known = [
        WordTranslation(*words, 1, 1)
        for pair in zip(sources, targets, strict=True)
        for words in zip(*pair, strict=True)
    ]
    for missing in range(5):
        assert ((missing,), ()) in align_indices(sources, targets[:missing] + targets[missing + 1 :], known)


@pytest.mark.parametrize(
    "words", [("8839,8", "8839.8"), ("Expédition", "expedition"), ("１２", "12"), ("7634th", "7634a")]
)
def test_numbers_and_cognates_share_a_stem(words):
    assert get_stem(words[0]) == get_stem(words[1]) != get_stem("8839,9")
