import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from phrasewright.kernels.linear import (
    add_feature,
    compute_average_weights,
    create_learner,
    hash_template,
    update_weights,
)

BITS = 4
features = st.lists(st.integers(-100, 100), max_size=5)


@njit
def _train_example(learner, gold, predicted, loss, max_step):
    for feature in gold:
        add_feature(learner, feature, 1.0)
    for feature in predicted:
        add_feature(learner, feature, -1.0)
    update_weights(learner, loss, max_step)


@njit
def _hash_first_template(values, templates):
    return hash_template(values, templates, 0)


@given(st.lists(st.tuples(features, features, st.floats(0.5, 3)), min_size=1, max_size=8))
def test_updates_and_their_average_match_the_reference(examples):
    learner, weights, history = create_learner(BITS), np.zeros(1 << BITS), []
    for gold, predicted, loss in examples:
        gold, predicted = np.array(gold, np.int64), np.array(predicted, np.int64)
        _train_example(learner, gold, predicted, loss, 0.7)
        difference = np.bincount(gold % 16, minlength=16) - np.bincount(predicted % 16, minlength=16)
        if difference.any():
            step = np.clip((loss - weights @ difference) / (difference @ difference), 0, 0.7)
            weights = weights + step * difference
        history.append(weights)
    assert np.allclose(learner.weights, weights, atol=1e-4)
    assert np.allclose(compute_average_weights(learner), np.mean(history, axis=0), atol=1e-4)


def test_a_feature_depends_only_on_the_selected_values_and_their_order():
    template = np.array([[7, 0, 1, 1, 1, 1, 1]], np.int32)
    hashes = [
        _hash_first_template(np.array(values, np.int32), template)
        for values in ([1, 2, 3], [1, 2, 9], [2, 1, 3])
    ]
    assert hashes[0] == hashes[1] != hashes[2]
