import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU
from samples import sentences

from phrasewright.backends.phrase.tuning.mert import optimize_mert, search_line
from phrasewright.backends.phrase.tuning.mira import optimize_mira
from phrasewright.backends.phrase.tuning.pool import NBestPool, merge_pools, pad_to_lanes, sum_best_statistics
from phrasewright.corpus.sentences import Sentences
from phrasewright.metrics.bleu_kernel import compute_bleu_statistics, compute_smoothed_bleu
from phrasewright.metrics.bleu_statistics import COLUMN_COUNT
from phrasewright.runtime.threads import Cores


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=5))
def test_statistics_and_bleu_match_sacrebleu(pairs):
    pairs.append(([7, 8, 9, 10], [7, 8, 9, 10]))
    hypotheses, references = map(Sentences.from_lists, zip(*pairs, strict=True))
    sums = compute_bleu_statistics(hypotheses, np.arange(len(pairs) + 1), references).sum(axis=0)
    texts = [[" ".join(map(str, line)) for line in side] for side in zip(*pairs, strict=True)]
    expected = BLEU(tokenize="none").corpus_score(texts[0], [texts[1]])
    assert sums.tolist() == [*expected.counts, *expected.totals, expected.ref_len]
    assert 100 * compute_smoothed_bleu(sums) == pytest.approx(expected.score)


def build_synthetic_pool(seed, sentence_count=60, n_best=12):
    """Return a pool in which feature 0 is the error count plus feature 1, and feature 2 is noise."""
    rng = np.random.default_rng(seed)
    errors = rng.random((sentence_count * n_best, 15)) < rng.random((sentence_count * n_best, 1)) / 2
    hypotheses = Sentences.from_lists(np.where(errors, 99, np.arange(15)).tolist())
    offsets = np.arange(sentence_count + 1) * n_best
    offset_noise, noise = rng.normal(0, 3, (2, sentence_count * n_best))
    features = pad_to_lanes(np.column_stack([errors.sum(axis=1) + offset_noise, offset_noise, noise]))
    return NBestPool(
        offsets,
        features,
        compute_bleu_statistics(hypotheses, offsets, Sentences.from_lists([range(15)] * sentence_count)),
    )


def score_weights(pool, weights):
    sums = np.zeros(COLUMN_COUNT)
    sum_best_statistics(pool, pad_to_lanes(np.array(weights)), sums)
    return compute_smoothed_bleu(sums)


@given(st.integers(0, 999), st.integers(0, 2))
def test_line_search_finds_the_maximum_along_the_axis(seed, axis):
    pool, weights = build_synthetic_pool(seed, sentence_count=5), pad_to_lanes(np.array([0.1, 0.2, 0.3]))
    step, best_bleu = search_line(pool, weights, axis)
    direction = np.eye(len(weights))[axis]
    assert score_weights(pool, weights + step * direction) == pytest.approx(best_bleu)
    assert (
        max(
            score_weights(pool, weights + other_step * direction)
            for other_step in np.linspace(-0.99, 0.99, 50)
        )
        <= best_bleu + 1e-9
    )


@pytest.mark.parametrize("optimize", [optimize_mira, optimize_mert])
def test_optimizer_approaches_the_bleu_of_the_true_weights(optimize):
    pool, initial = build_synthetic_pool(0), pad_to_lanes(np.array([0.1, 0.1, 0.3]))
    tuned = optimize(pool, initial, np.random.default_rng(0), Cores(2))
    assert score_weights(pool, initial) < 0.6 * score_weights(pool, [-1, 1, 0])
    assert score_weights(pool, tuned) > 0.95 * score_weights(pool, [-1, 1, 0])


def test_merge_deduplicates_rows_per_sentence():
    first, second = build_synthetic_pool(0, 2, 2), build_synthetic_pool(1, 2, 1)
    merged = merge_pools(merge_pools(first, second), first)
    assert merged.offsets.tolist() == [0, 3, 6]
    assert merged.features[3:].tolist() == [*first.features[2:].tolist(), second.features[1].tolist()]
