import random

import pytest
import sacrebleu

from phrasewright.errors import InputError
from phrasewright.metrics.scores import compare, score

REFERENCE = ["a b c d e f g h"] * 60


def generate_system(seed, error_rate):
    rng = random.Random(seed)
    return [
        " ".join("x" if rng.random() < error_rate else word for word in line.split()) for line in REFERENCE
    ]


def compute_p_value(first, second):
    [first_score], [second_score] = compare(
        [first, second], [REFERENCE[: len(first)]], ["wer"], resamples=300
    )
    assert first_score.p_value(second_score) == second_score.p_value(first_score)
    return first_score.p_value(second_score)


def test_interval_matches_sacrebleu():
    lines = generate_system(0, 0.2)
    low, high = compare([lines], [REFERENCE], ["bleu"])[0][0].interval
    sacrebleu_score = sacrebleu.BLEU().corpus_score(lines, [REFERENCE], n_bootstrap=1000)
    assert f"± {(high - low) / 2:.2f})" in sacrebleu_score.format(width=2)


def test_real_difference_is_significant_and_false_positives_are_rare():
    assert compute_p_value(generate_system(0, 0.2), generate_system(1, 0.4)) < 0.01
    assert (
        1
        <= sum(
            compute_p_value(generate_system(seed, 0.3), generate_system(-seed - 200, 0.3)) < 0.05
            for seed in range(100)
        )
        <= 10
    )


def test_identical_systems_and_two_segments_are_not_significant():
    assert compute_p_value(generate_system(0, 0.2), generate_system(0, 0.2)) == 1
    assert compute_p_value(REFERENCE[:2], ["x", "x"]) == 0.5


def test_scores_from_different_calls_are_not_paired():
    first_score, second_score = (score(REFERENCE, [REFERENCE], ["wer"])[0] for _ in range(2))
    assert first_score.interval is None
    with pytest.raises(InputError, match="one call"):
        first_score.p_value(second_score)
