"""Tests that each network learns a rule that a word-for-word table cannot represent."""

import numpy as np
import pytest
from numba import njit
from samples import build_aligned_text

from phrasewright.backends.phrase.feedforward import order
from phrasewright.backends.phrase.feedforward.encoder import HIDDEN, encode_sentence
from phrasewright.backends.phrase.feedforward.joint import score_row
from phrasewright.backends.phrase.feedforward.joint_training import find_anchors, train_joint_model
from phrasewright.backends.phrase.feedforward.order_training import train_order_model
from phrasewright.corpus.vocabulary import BEGIN, FIRST_WORD

THE, MOON, SUN, RED, EL, LA, LUNA, SOL, ROJO = range(FIRST_WORD, FIRST_WORD + 9)
CLASSES = np.arange(ROJO + 1, dtype=np.int32)
TEXT = build_aligned_text(
    [
        ([THE, MOON], [LA, LUNA], {(0, 0), (1, 1)}),
        ([THE, RED, SUN], [EL, SOL, ROJO], {(0, 0), (1, 2), (2, 1)}),
    ]
    * 300
)


@njit
def score_first_word(model, source, word):
    encoded, start = np.zeros((len(source), HIDDEN), np.float32), model.row[BEGIN]
    encode_sentence(model.source, source, encoded)
    return score_row(model, encoded[0], (start, start, start), model.row[word])


@njit
def predict_jump_probabilities(model, source):
    probabilities = np.zeros((1 + len(source), order.OUTCOMES), np.float32)
    order.predict_order(model, source, np.zeros((len(source), HIDDEN), np.float32), probabilities)
    return np.exp(probabilities[1:])


def test_an_unlinked_word_takes_the_next_anchor_of_its_own_sentence():
    text = build_aligned_text(
        [([7, 8, 9], [7] * 5, {(2, 1), (0, 3), (1, 3)}), ([7], [7], set()), ([7, 8], [7], {(1, 0)})]
    )
    assert find_anchors(text).tolist() == [2, 2, 0, 0, 0, 3, 5]


def test_the_joint_model_chooses_the_article_from_the_following_noun():
    model = train_joint_model(TEXT, (CLASSES, CLASSES), 0, lambda _done: None)
    for source, gold, incorrect in (([THE, MOON], LA, EL), ([THE, RED, SUN], EL, LA)):
        scores = [score_first_word(model, np.array(source, np.int32), word) for word in (gold, incorrect)]
        assert scores[0] == pytest.approx(np.log(2), abs=0.5)
        assert scores[1] < -1


def test_the_order_model_jumps_over_the_adjective():
    model = train_order_model(TEXT, CLASSES, 0, lambda _done: None)
    jumps = [
        predict_jump_probabilities(model, np.array(source, np.int32))[0, order.OFF :]
        for source in ([THE, MOON], [THE, RED, SUN])
    ]
    assert [probabilities.argmax() - order.SKIPPED for probabilities in jumps] == [1, 2]
    assert jumps[0].sum() == pytest.approx(1, abs=1e-4)
