from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

import phrasewright
from phrasewright.align import posteriors
from phrasewright.align.symmetrise import FORWARD, HEURISTICS, LINKED, REVERSE, symmetrise_links
from phrasewright.formats.pharaoh import parse_links
from phrasewright.metrics.aer import alignment_error_rate

NULL_PROBABILITY = 0.2
run_hmm = njit(lambda *arguments: posteriors.compute_hmm_posteriors(*arguments))
run_diagonal = njit(
    lambda trellis, i, j, tension: posteriors.compute_diagonal_posteriors(
        trellis, i, j, tension, NULL_PROBABILITY
    )
)
run_symmetrise = njit(
    lambda cells, rows, columns, heuristic: symmetrise_links(cells, rows, columns, heuristic)
)


def create_random_trellis(given_words, emitted, seed):
    random, trellis = np.random.default_rng(seed), posteriors.create_trellis(max(given_words, emitted))
    emission = random.uniform(0.01, 1, (emitted, 1 + given_words))  # column 0 is the empty word
    trellis.links[:emitted, 1 : 1 + given_words], trellis.unlinked[:emitted] = emission[:, 1:], emission[:, 0]
    return trellis, emission, random.uniform(0.1, 1, (3, posteriors.JUMP_COUNT)).astype(np.float32)


def get_posteriors(trellis, given_words, emitted):
    return np.column_stack([trellis.unlinked[:emitted], trellis.links[:emitted, 1 : 1 + given_words]])


@given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 99))
def test_the_hmm_agrees_with_a_sum_over_every_path(given_words, emitted, seed):
    trellis, emission, jumps = create_random_trellis(given_words, emitted, seed)
    words, expected = np.arange(given_words, dtype=np.int32), np.zeros_like(emission)
    for path in product(range(1 + given_words), repeat=emitted):
        weight, position = 1.0, 0
        for j, i in enumerate(path):
            jump_weights = jumps[min(position, 2), posteriors.MAX_JUMP - position :][1 : 1 + given_words]
            weight *= emission[j, i] * (
                (1 - NULL_PROBABILITY) * jump_weights[i - 1] / jump_weights.sum() if i else NULL_PROBABILITY
            )
            position = i or position
        expected[range(emitted), path] += weight * jumps[-1, posteriors.MAX_JUMP + given_words + 1 - position]
    run_hmm(trellis, words, emitted, jumps, NULL_PROBABILITY)
    assert get_posteriors(trellis, given_words, emitted) == pytest.approx(
        expected / expected[0].sum(), abs=1e-4
    )


@given(st.integers(1, 12), st.integers(1, 12), st.sampled_from([0.0, 4.0]))
def test_models_one_and_two_agree_with_their_formula(given_words, emitted, tension):
    trellis, emission, _ = create_random_trellis(given_words, emitted, 0)
    rows, columns = (np.arange(emitted) + 0.5) / emitted, (np.arange(given_words) + 0.5) / given_words
    prior = np.exp(-tension * abs(rows[:, None] - columns))
    expected = emission * np.column_stack(
        [[NULL_PROBABILITY] * emitted, (1 - NULL_PROBABILITY) * prior / prior.sum(1, keepdims=True)]
    )
    run_diagonal(trellis, given_words, emitted, tension)
    assert get_posteriors(trellis, given_words, emitted) == pytest.approx(
        expected / expected.sum(1, keepdims=True), abs=1e-4
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("intersection", "0-0"),
        ("grow-diag", "0-0 1-1"),
        ("grow-diag-final-and", "0-0 1-1 3-3"),
        ("grow-diag-final", "0-0 1-1 3-3 4-0"),
        ("union", "0-0 1-1 3-0 3-3 4-0"),
        ("forward", "0-0 1-1 3-3"),
        ("reverse", "0-0 3-0 4-0"),
    ],
)
def test_symmetrisations(name, expected):
    cells = np.zeros((6, 5), np.uint8)
    for flag, links in ((FORWARD, "0-0 1-1 3-3"), (REVERSE, "0-0 3-0 4-0")):
        for link in parse_links(links):
            cells[link] |= flag
    run_symmetrise(cells, 5, 4, HEURISTICS[name])
    assert list(zip(*np.nonzero(cells[:5, :4] & LINKED), strict=True)) == parse_links(expected)


@pytest.mark.parametrize("aligner", ["ibm1", "ibm2", "hmm"])
def test_each_model_learns_that_adjectives_swap(aligner):
    nouns = {"house": "casa", "table": "mesa", "chair": "silla", "door": "puerta"}
    colours = {"red": "roja", "white": "blanca", "black": "negra", "green": "verde"}
    pairs = [
        (["the", colour, noun], ["la", nouns[noun], colours[colour]])
        for noun, colour in product(nouns, colours)
    ]
    pairs += [([noun], [nouns[noun]]) for noun in nouns] + [([], ["sola"])]
    links, skipped = phrasewright.link_words(
        *zip(*pairs, strict=True), settings=phrasewright.TrainingSettings(aligner=aligner)
    )
    assert links == [[(0, 0), (1, 2), (2, 1)]] * 16 + [[(0, 0)]] * 4 + [[]]
    assert skipped == [20]


def test_a_thousand_pairs_are_enough_for_useful_links(shared_data):
    files = [shared_data / "alignments/xlwa-en-es" / name for name in ("train.tsv", "dev.tsv")]
    train, dev = ([line.split("\t") for line in file.read_text("utf-8").splitlines()] for file in files)
    links, _ = phrasewright.link_words(*([row[side].split() for row in train + dev] for side in (0, 1)))
    assert (
        alignment_error_rate(
            [set(pair_links) for pair_links in links[len(train) :]], [set(parse_links(row[2])) for row in dev]
        )
        < 24
    )
