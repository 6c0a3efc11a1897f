"""Parameter estimation for a document pair: the length ratio, the length spread and bead shape probabilities.

Lengths are compared as square roots, which have the same spread in short and long sentences. Each estimate
interpolates a prior value with the statistics of the previous alignment.
"""

from collections.abc import Sequence

import numpy as np

from phrasewright.align.sentence_band import MAX_BEAD_SIZE
from phrasewright.align.sentence_lattice import (
    OMISSION_SHAPE_COUNT,
    SHAPES,
    AlignmentPath,
    DocumentFeatures,
    SentenceAlignmentModel,
    Weights,
)
from phrasewright.align.sentence_lexicon import Predictor
from phrasewright.kernels.arrays import Doubles, Longs

_SHAPE_PRIOR = np.array(
    [0.01, 0.01, 0.8, 0.07, 0.07, 0.012, 0.008, 0.008, 0.002, 0.002, 0.001, 0.001, 0.0005]
)
_PAIR_SPREAD, _SIZE_SPREAD = 0.6, 2.5  # of the sizes of a pair's sides, and of unrelated sentences
_PRIOR_BEADS = 30  # the weight of a prior value, in observations
_PRIOR_LETTERS = 100  # the weight of the initial length ratio, in letters
_MAX_SURPRISAL = 4.0
_GAP_OPEN, _GAP_EXTEND = 1e-4, 0.9
# The pieces of evidence are not independent, so at full weight the confidences would be too high.
_WEIGHT, _WORD_WEIGHT = 0.75, 0.22  # of shapes and lengths; of each direction's words
_EMPTY_PATH = AlignmentPath(np.zeros((1, 2), np.int64), np.zeros(0, np.int64), np.zeros(0), 0.0)


def list_length_ratios(letter_offsets: Sequence[Longs]) -> list[float]:
    """Return candidate ratios of target to source letters: by mean sentence length, and overall.

    The first assumes the same segmentation, and the second that nothing is missing; if they are close, only
    the second is returned. `letter_offsets` has, for each side, the letter count before each node.
    """
    source, target = letter_offsets
    overall = target[-1] / source[-1]
    by_sentence = overall * (len(source) - 1) / (len(target) - 1)
    return [overall] if 0.9 < by_sentence / overall < 1.1 else [by_sentence, overall]


def estimate_model(
    letter_offsets: Sequence[Longs],
    predictors: Sequence[Predictor],
    ratio: float,
    path: AlignmentPath = _EMPTY_PATH,
) -> SentenceAlignmentModel:
    """Return the model for `letter_offsets` and `predictors`, with parameters estimated from `path`.

    `ratio` is the initial length ratio, with which `path` was found or a first path will be.
    """
    pairs = path.find_confident_pairs(0.0)
    source, target = (np.diff(letter_offsets[side][path.nodes[:, side]])[pairs] for side in (0, 1))
    confidences = path.confidences[pairs]
    ratio = float(confidences @ target + ratio * _PRIOR_LETTERS) / float(
        confidences @ source + _PRIOR_LETTERS
    )
    # The language with more letters sets the unit, so that the prior spreads apply to Chinese too.
    units = max(ratio, 1.0), max(1 / ratio, 1.0)
    size_differences = np.abs(np.sqrt(source * units[0]) - np.sqrt(target * units[1]))
    spread = float(size_differences.sum() + _PRIOR_BEADS * _PAIR_SPREAD) / (
        len(size_differences) + _PRIOR_BEADS
    )
    sides = []
    for offsets, predictor, unit in zip(letter_offsets, predictors, units, strict=True):
        span_starts = np.maximum(np.arange(len(offsets))[:, None] - np.arange(1, MAX_BEAD_SIZE + 1), 0)
        sizes = np.sqrt((offsets[:, None] - offsets[span_starts]) * unit)
        sides.append(
            DocumentFeatures(predictor, sizes, (_compute_surprisals(sizes) - np.log(2 * spread)) / 2)
        )
    shapes = _WEIGHT * np.log(_estimate_shape_probabilities(path.shapes))
    gap_scores = _WEIGHT * np.log([_GAP_OPEN, _GAP_EXTEND])
    return SentenceAlignmentModel(
        sides[0], sides[1], Weights(shapes, spread, _WEIGHT, _WORD_WEIGHT, *gap_scores.tolist())
    )


def _estimate_shape_probabilities(shapes: Longs) -> Doubles:
    """Return the smoothed distribution of `shapes`. Consecutive omissions are a gap, and are not counted."""
    is_isolated = (np.diff(shapes, prepend=-1) != 0) & (np.diff(shapes, append=-1) != 0)
    counts = np.bincount(shapes[is_isolated | (shapes >= OMISSION_SHAPE_COUNT)], minlength=len(SHAPES))
    return (counts + _PRIOR_BEADS * _SHAPE_PRIOR) / (counts.sum() + _PRIOR_BEADS)


def _compute_surprisals(sizes: Doubles) -> Doubles:
    """Return -log p(size) for `sizes`, under a Laplace distribution fitted for each sentence count."""
    distances = np.abs(sizes - np.median(sizes[1:], axis=0))
    spreads = (distances[1:].sum(axis=0) + _PRIOR_BEADS * _SIZE_SPREAD) / (len(sizes) - 1 + _PRIOR_BEADS)
    return np.minimum(distances / spreads, _MAX_SURPRISAL) + np.log(2 * spreads)
