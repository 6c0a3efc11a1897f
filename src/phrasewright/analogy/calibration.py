"""A conditional logit model of candidate probabilities, with an outcome for "no candidate is correct"."""

from collections.abc import Sequence

import numpy as np

from phrasewright.kernels.arrays import Array, Doubles, Floats, compute_offsets

_MAX_ITERATIONS = 25
_PRIOR_PRECISION = 2.0  # the precision of the Gaussian prior around the given weights
_MAX_STEP = 1.0


def compute_probabilities(features: Array, weights: Floats) -> Doubles:
    """Return the probability of each row of one word's `features` under `weights`.

    The remainder to 1 is the probability that no candidate is correct.
    """
    exp_scores = np.exp(features @ weights, dtype=np.float64)
    return exp_scores / (1 + exp_scores.sum())


def fit_weights(features: Sequence[Array], labels: Sequence[Array], prior: Floats) -> Floats:
    """Return the MAP weights under a Gaussian around `prior`, found by Newton's method.

    For each word, `features` has a row per candidate, and `labels` has each candidate's true probability.
    """
    if not features:
        return prior
    rows, expected = np.concatenate(features, dtype=np.float64), np.concatenate(labels)
    lengths = np.fromiter(map(len, features), np.int64)
    starts, weights = compute_offsets(lengths)[:-1], prior.astype(np.float64)
    for _ in range(_MAX_ITERATIONS):
        exp_scores = np.exp(np.einsum("cf,f->c", rows, weights))
        predicted = exp_scores / np.repeat(1 + np.add.reduceat(exp_scores, starts), lengths)
        weighted = rows * predicted[:, None]
        means = np.add.reduceat(weighted, starts)
        # Unlike BLAS, einsum adds in the same order whatever the number of threads.
        gradient = np.einsum("cf,c->f", rows, expected - predicted) - _PRIOR_PRECISION * (weights - prior)
        hessian = np.einsum("cf,cg->fg", rows, weighted) - np.einsum("wf,wg->fg", means, means)
        step = np.linalg.solve(hessian + _PRIOR_PRECISION * np.eye(len(prior)), gradient)
        step_size = np.abs(step).max()
        weights += step / max(1, step_size / _MAX_STEP)
        if step_size < 0.01:
            break
    return weights.astype(np.float32)
