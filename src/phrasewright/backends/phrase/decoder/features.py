"""The features of the log-linear model, their order in a weight vector, and their initial weights."""

from collections.abc import Mapping

import numpy as np

from phrasewright.backends.phrase.table.table import PROFILE, REORDERING, SCORES
from phrasewright.errors import InputError, check_range
from phrasewright.kernels.arrays import Floats

_DECODER_FEATURES = (
    "distortion",
    "language_model",
    "words",
    "phrases",
    "unknown_words",
    "class_model",
    "joint_model",
    "order_model",
    "passed_over",
    "word_sense",
    "unlikely_sense",
    "memory_match",
    "correction",
    "term",
    "guess",
)
FEATURES = SCORES + PROFILE + _DECODER_FEATURES
BACKWARD = FEATURES.index("backward_monotone")  # where the columns of a profile begin
FORWARD = FEATURES.index("forward_monotone")
(
    DISTORTION,
    LANGUAGE_MODEL,
    WORDS,
    PHRASES,
    UNKNOWN_WORDS,
    CLASS_MODEL,
    JOINT_MODEL,
    ORDER_MODEL,
    PASSED_OVER_WORDS,
    WORD_SENSE,
    UNLIKELY_SENSE,
    MEMORY_MATCH,
    CORRECTION,
    TERM,
    GUESS,
) = map(FEATURES.index, _DECODER_FEATURES)

# Fixed, and so large that a word is copied only where no phrase covers it.
UNKNOWN_WORD_WEIGHT = -100.0
# A dev set has too few matches, corrections, terms and guesses to tune on. Their providers score them.
PROVIDER_WEIGHTS = dict.fromkeys(("memory_match", "correction", "term", "guess"), 1.0)
UNTUNED = ("unknown_words", "unlikely_sense", *PROVIDER_WEIGHTS)

# Moses's 14 features, at values typical of tuned engines. They initialise tuning; a tiny corpus keeps them.
CLASSIC_WEIGHTS = {
    "inverse_phrase": 0.06,
    "inverse_lexical": 0.04,
    "direct_phrase": 0.07,
    "direct_lexical": 0.03,
    **dict.fromkeys(REORDERING, 0.05),
    "distortion": 0.05,
    "language_model": 0.1,
    "words": 0.2,
    "phrases": -0.05,
    "unknown_words": UNKNOWN_WORD_WEIGHT,
    **PROVIDER_WEIGHTS,
}
FULL_WEIGHTS = {
    **CLASSIC_WEIGHTS,
    "backward_swap": 0.03,
    "forward_swap": 0.01,
    "forward_discontinuous": 0.04,
    "distortion": 0.06,
    "language_model": 0.06,
    "words": 0.05,
    "phrases": 0.04,
    "seen_once": -0.03,
    "seen_twice": -0.02,
    "seen_thrice": -0.01,
    "inserted_words": 0.05,
    "deleted_words": -0.01,
    "class_model": 0.04,
    "joint_model": 0.1,
    "order_model": 0.02,
    "passed_over": 0.01,
    "word_sense": 0.05,
    "unlikely_sense": 0.5,
}


def build_weight_vector(weights: Mapping[str, float]) -> Floats:
    """Return `weights` as a vector in the order of FEATURES, with zero for each missing feature."""
    for name, weight in weights.items():
        if name not in FEATURES:
            raise InputError(f"There is no feature {name!r}.")
        check_range(f"The weight of {name}", weight, -1e6, 1e6)
    return np.array([weights.get(name, 0.0) for name in FEATURES], np.float32)
