import io
import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import VOCABULARY_SIZE, sentences

from phrasewright.corpus.discounts import FIXED_DISCOUNTS, compute_discounts, count_counts
from phrasewright.corpus.sentences import Sentences, intern_strings
from phrasewright.corpus.vocabulary import BEGIN, END, FIRST_WORD, UNKNOWN, Vocabulary
from phrasewright.errors import InputError
from phrasewright.formats.arpa import read_arpa
from phrasewright.lm.arpa import pack_sections, write_model
from phrasewright.lm.classes import induce_classes
from phrasewright.lm.estimate import estimate_language_model
from phrasewright.lm.model import is_valid_model
from phrasewright.lm.query import score_words

corpora = st.lists(sentences, min_size=1, max_size=12)


def train_model(corpus, order, prune_from=None):
    return estimate_language_model(Sentences.from_lists(corpus), VOCABULARY_SIZE, order, prune_from)


def get_probability(nodes, history, word):
    return math.exp(score_words(nodes, np.array([*history, word], np.int32), True)[-1])


def compute_kneser_ney(corpus, order, history, word):
    """Return p(`word` | `history`) by the definition of modified Kneser-Ney smoothing."""
    lines = [(BEGIN, *line, END) for line in corpus]
    raw_counts = Counter(
        line[i : i + n] for line in lines for n in range(1, order + 1) for i in range(len(line) - n + 1)
    )
    counts = {
        gram: raw_count
        if len(gram) == order or gram[0] == BEGIN
        else sum(other[1:] == gram for other in raw_counts)
        for gram, raw_count in raw_counts.items()
        if gram != (BEGIN,)
    }
    result = 1 / (1 + sum(len(gram) == 1 for gram in counts))
    history = (BEGIN, *history)
    for n in range(min(order, len(history) + 1)):
        context = history[len(history) - n :]
        discounts = compute_discounts(
            count_counts(np.array([count for gram, count in counts.items() if len(gram) == n + 1], np.int64))
        )
        if extensions := {gram[-1]: count for gram, count in counts.items() if gram[:-1] == context}:
            backoff_mass = sum(discounts[min(count, 3)] for count in extensions.values())
            discounted = extensions.get(word, 0) - discounts[min(extensions.get(word, 0), 3)]
            result = (discounted + backoff_mass * result) / sum(extensions.values())
    return result


@given(corpora, st.integers(1, 5), sentences)
def test_probabilities_are_those_of_the_definition(corpus, order, query):
    nodes = train_model(corpus, order)
    assert is_valid_model(nodes, VOCABULARY_SIZE)
    for history, word in product([query[:-1], corpus[0]], [query[-1], END, UNKNOWN]):
        assert get_probability(nodes, history, word) == pytest.approx(
            compute_kneser_ney(corpus, order, history, word), rel=1e-4
        )


@given(corpora, st.sampled_from([None, 2, 3]), st.integers(0, 6))
def test_probabilities_sum_to_one_with_or_without_pruning(corpus, prune_from, length):
    nodes, words = (
        train_model(corpus, 4, prune_from),
        {UNKNOWN, END, *(word for line in corpus for word in line)},
    )
    assert sum(get_probability(nodes, corpus[0][:length], word) for word in words) == pytest.approx(
        1, abs=1e-4
    )


def test_a_text_without_singletons_gets_fixed_discounts():
    assert compute_discounts(count_counts(np.array([4, 4, 8]))) is FIXED_DISCOUNTS
    assert compute_discounts(count_counts(np.array([1] * 10 + [2] * 5 + [3] * 2 + [4])))[1:] == pytest.approx(
        [0.5, 1.4, 2.0]
    )


def read_model(path, text):
    path.write_text(text)
    return pack_sections(path, read_arpa(path, int), VOCABULARY_SIZE)


def test_arpa_round_trip(tmp_path):
    nodes, text = train_model([[7, 8, 9], [7, 8, 10, 7], [9]], 3), io.StringIO()
    write_model(text, nodes, [str(word) for word in range(VOCABULARY_SIZE)])
    reloaded = read_model(tmp_path / "lm", text.getvalue())
    for field in nodes.dtype.names:
        assert reloaded[field] == pytest.approx(nodes[field], abs=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("binary", "no .data. line"),
        ("\\data\\\nngram 1=2\n\\1-grams:\n-1 7\n", r"declares \[2\] n-grams and contains \[1\]"),
        ("\\data\\\nngram 1=1\n\\1-grams:\nx 7\n", "line 4"),
        ("\\data\\\nngram 1=1\n\\1-grams:\nnan 7\n", "line 4"),
        (
            "\\data\\\nngram 1=1\nngram 2=0\nngram 3=1\n\\1-grams:\n-1 7\n\\2-grams:\n\\3-grams:\n-1 7 7 7\n",
            "3-gram",
        ),
    ],
)
def test_a_damaged_arpa_file_is_rejected(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / "lm", text)


def test_words_that_share_their_contexts_share_a_class():
    nouns, verbs = ["cat", "dog", "bird", "fox", "hen"], ["eats", "sees", "likes", "hears", "finds"]
    lines = [["the", noun, verb, "it"] for noun, verb in product(nouns, verbs)] * 20 + [
        list("abcdefghi")
    ] * 400
    text, words = intern_strings(lines)
    vocabulary = Vocabulary(words)
    classes = induce_classes(text._replace(words=text.words + FIRST_WORD), vocabulary, 16)
    noun_classes, verb_classes = (set(classes[vocabulary.encode(group)]) for group in (nouns, verbs))
    assert not noun_classes & verb_classes
    assert len(noun_classes) + len(verb_classes) <= 5
