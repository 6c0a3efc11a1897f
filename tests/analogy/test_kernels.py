"""The index, the rules and the weights, against slow reference implementations."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Indel, Prefix

from phrasewright.analogy.affix_counts import count_affixes
from phrasewright.analogy.calibration import compute_probabilities, fit_weights
from phrasewright.analogy.candidate_buffer import COPY, FEATURES, create_candidate_buffer, get_candidate_text
from phrasewright.analogy.lexicon import build_lexicon, get_min_word_count
from phrasewright.analogy.rules import learn_rules
from phrasewright.analogy.spellings import encode_letters, get_text
from phrasewright.analogy.votes import collect_candidates

words = st.text("abéeж", min_size=1, max_size=5)


def build_model(pairs, extra_words=()):
    vocabulary = dict.fromkeys([*pairs.values(), *extra_words], 1.0)
    lexicon, sources = build_lexicon({source: {target: 4.5} for source, target in pairs.items()}, vocabulary)
    counts = np.ones(len(sources), np.float32)
    return (lexicon, learn_rules(lexicon, counts), count_affixes(lexicon, counts > 0)), sources


def compute_features(model, word):
    buffer = create_candidate_buffer()
    count, _ = collect_candidates(*model, encode_letters(word), buffer)
    return {
        get_candidate_text(buffer, index): dict(zip(FEATURES, buffer.features[index], strict=True))
        for index in range(COPY, count)
    }


@given(st.lists(words | st.tuples(words, words).map(" ".join), unique=True), words)
def test_the_index_finds_what_a_scan_finds(known, other):
    model, sources = build_model(dict.fromkeys(known, "x"))
    for word in [*known, other]:
        assert collect_candidates(*model, encode_letters(word), create_candidate_buffer())[1] == (
            sources.index(word) if word in known else -1
        )


@given(st.dictionaries(words, st.integers(1, 9)), st.lists(words, min_size=1, max_size=4))
def test_a_phrase_counts_as_its_rarest_word(vocabulary, phrase):
    expected = min(vocabulary.get(word, 0) for word in phrase) if len(phrase) <= 3 else 0
    assert get_min_word_count(build_lexicon({}, vocabulary)[0], encode_letters(" ".join(phrase))) == expected


@given(st.lists(st.tuples(*[st.sampled_from(["", "s", "ed"])] * 2), min_size=1, max_size=6))
def test_a_rule_weighs_the_share_of_pairs_that_obey_it(endings):
    pairs = {}
    for source, target, (before, after) in zip("fghijk", "αβγδεζ", endings, strict=False):
        pairs |= {source * 5 + "a": target * 5 + before, source * 5 + "o": target * 5 + after}
    (lexicon, rules, _), sources = build_model(pairs)

    def get_suffix_change(old, new):
        stem = Prefix.similarity(old, new)
        return old[stem:], new[stem:]

    actual = {
        get_suffix_change(get_text(lexicon.targets, before), get_text(lexicon.targets, after)): weight
        for a, _, before, after, weight, *_ in rules.rules.tolist()
        if a >= 0 and sources[a].endswith("a")
    }
    change_counts = Counter(get_suffix_change(*pair) for pair in endings)
    assert actual == pytest.approx(
        {rule: count * 0.9**2 / (len(endings) + 3) for rule, count in change_counts.items()}
    )


@given(st.text("abcd", min_size=1, max_size=12))
def test_similarity_is_the_longest_common_subsequence(target):
    features = compute_features(build_model({"abcdab": target + "x"})[0], "abcdabs")[target + "x"]
    assert features["similarity"] == pytest.approx(Indel.normalized_similarity("abcdabs", target + "x"))


def test_affix_counts_score_suffixes_and_copied_words():
    stems = [first + second + "lum" for first in "bcdfg" for second in "aeiou"]
    pairs = {stem + "ant": stem[::-1] + "ing" for stem in stems} | {
        stem + "é": stem[::-1] + "ed" for stem in stems
    }
    pairs |= {"xq" + stem[:2] + "z": "xq" + stem[:2] + "z" for stem in stems}
    model = build_model(pairs | {"marché": "walked"}, ["walking"])[0]
    actual = compute_features(model, "marchant")
    assert actual["walking"]["ending"] > 0 > actual["walked"]["ending"]
    assert (
        compute_features(model, "xqbiz")["xqbiz"]["copy_log_odds"] > 0 > actual["marchant"]["copy_log_odds"]
    )


def test_fitting_recovers_the_weights_that_made_the_data():
    random, weights = np.random.default_rng(0), np.array([1.5, -0.7], np.float32)
    features = [random.normal(size=(count, 2)) for count in random.integers(1, 5, 2000)]
    labels = [compute_probabilities(rows, weights) for rows in features]
    assert fit_weights(features, labels, np.zeros(2, np.float32)) == pytest.approx(weights, abs=0.03)
