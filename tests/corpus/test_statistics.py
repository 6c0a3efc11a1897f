import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.corpus.statistics import Corpus, compute_log_likelihood
from phrasewright.errors import InputError

TEXTS = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "d", ",", "7"]), max_size=12).map(" ".join), max_size=8
)


def list_reference_ngrams(line, length):
    tokens = line.split()
    windows = (tokens[start : start + length] for start in range(len(tokens) - length + 1))
    return [" ".join(window) for window in windows if all(map(str.isalpha, window))]


def count_reference_ngrams(lines, length):
    return Counter(ngram for line in lines for ngram in list_reference_ngrams(line, length))


@given(TEXTS, st.integers(1, 4))
def test_frequencies_are_those_of_a_plain_count(lines, length):
    rows = Corpus(lines, "en").frequencies(length)
    assert {row.text: row.frequency for row in rows} == count_reference_ngrams(lines, length)
    assert [row.frequency for row in rows] == sorted((row.frequency for row in rows), reverse=True)
    for row in rows:
        assert row.segments == sum(row.text in list_reference_ngrams(line, length) for line in lines)


@given(TEXTS, TEXTS, st.integers(1, 3))
def test_ngrams_are_found_in_another_corpus(lines, others, length):
    corpus = Corpus(lines, "en")
    words = corpus.count_ngrams(length).words
    expected = count_reference_ngrams(others, length)
    assert Corpus(others, "en").count_occurrences(words, corpus.forms).tolist() == [
        expected[corpus.join_words(row)] for row in words
    ]


@given(TEXTS, st.integers(1, 3))
def test_collocates_are_the_words_near_the_node(lines, span):
    expected = Counter()
    for words in ([word for word in line.split() if word.isalpha()] for line in lines):
        expected.update(
            word
            for index, word in enumerate(words)
            if word != "a" and "a" in words[max(index - span, 0) : index + span + 1]
        )
    assert {
        row.text: row.frequency for row in Corpus(lines, "en").collocates("a", span, min_frequency=1)
    } == expected


def test_words_are_counted_as_a_reader_counts_them():
    lines = ["Don't use <b>built-in</b> tools - don’t, e.g. %s at https://a.example 42"]
    assert Corpus(lines, "en").forms == ["don't", "use", "built-in", "tools", "e.g", "at"]
    assert Corpus(["L'eau et l'air"], "fr", keep_case=True).forms == ["L'", "eau", "et", "l'", "air"]


def test_log_likelihood_is_that_of_the_four_cells():
    observed, expected = [10, 90, 20, 880], [3, 97, 27, 873]
    by_definition = 2 * sum(
        observed_count * math.log(observed_count / expected_count)
        for observed_count, expected_count in zip(observed, expected, strict=True)
    )
    assert compute_log_likelihood(10, 100, 30, 1000) == pytest.approx(by_definition)


def test_keywords_in_both_directions():
    text, reference = Corpus(["the valve"] * 20, "en"), Corpus(["the cat"] * 39 + ["the valve"], "en")
    [keyword] = text.find_keywords(reference)
    assert keyword[:3] == ("valve", 20, 1)
    assert keyword.log_ratio == pytest.approx(math.log2(40))
    [rarer] = text.find_keywords(reference, rarer=True)
    assert rarer[:3] == ("cat", 0, 39) and rarer.log_ratio < 0
    with pytest.raises(InputError, match="reference has no words"):
        text.find_keywords(Corpus(["42"], "en"))


def test_scores_of_a_collocation():
    corpus = Corpus(["strong tea"] * 4 + ["strong wind", "the tea", "the tea", "the wind"], "en")
    [best] = corpus.find_collocations(min_frequency=3)
    expected = 5 * 6 / 16
    assert best[:5] == pytest.approx(
        ("strong tea", 4, 14 + math.log2(8 / 11), math.log2(4 / expected), (4 - expected) / 2)
    )


def test_type_token_ratio_is_types_over_tokens():
    profile = Corpus(["a a a a", "b c d e f"], "en").profile(window=4)
    assert (profile.tokens, profile.types, profile.seen_once) == (9, 6, 5)
    assert profile.type_token_ratio == 6 / 9
    assert profile.standardised_ratio == (1 / 4 + 4 / 4) / 2
    assert Corpus([], "en").profile().standardised_ratio is None
