"""Word alignment of one new sentence pair, from association scores between its words."""

import numpy as np

from phrasewright.align.cooccurrence import Grid
from phrasewright.align.expectation import DirectionParameters, WordAlignmentModel, link_shard
from phrasewright.align.posteriors import JUMP_COUNT, MAX_JUMP, create_trellis
from phrasewright.align.symmetrise import FORWARD, HEURISTICS, LINKED, REVERSE
from phrasewright.corpus.sentences import Links, Sentences
from phrasewright.kernels.arrays import Floats

_NULL_PROBABILITY = 0.15
_JUMP_WEIGHTS = 0.55 ** np.abs(np.arange(JUMP_COUNT) - MAX_JUMP - 1) + 0.003
_JUMPS = np.array([_JUMP_WEIGHTS / _JUMP_WEIGHTS.sum()] * 2, np.float32)  # from the start, and from any word
_EVIDENCE_MIDPOINT = 0.15  # the evidence at which a word's `unexplained` weight is halved
_FREQUENCY_MIDPOINT, _RARE_FREQUENCY = 0.003, 0.005  # relative frequencies
_UNEXPLAINED_PAIR_SCORE, _MIN_PAIR_SCORE = 0.02, 2e-5  # scores of word pairs without evidence


def link_pair(evidence: Floats, frequencies: tuple[Floats, Floats]) -> Links:
    """Return the links that a bidirectional HMM finds for the association scores `evidence`.

    `evidence` is [source words, target words], and 0 for unknown pairs. `frequencies` has the approximate
    unigram probability of each word of each side: frequent words are often unlinked.
    """
    rows, columns = evidence.shape
    # Two rare words without other evidence are likely to be translations of each other.
    unexplained = [
        1
        / (1 + evidence.max(axis=1 - side) / _EVIDENCE_MIDPOINT)
        / (1 + frequencies[side] / _FREQUENCY_MIDPOINT)
        for side in (0, 1)
    ]
    pair_scores = (
        evidence + _UNEXPLAINED_PAIR_SCORE * np.outer(unexplained[0], unexplained[1]) ** 2 + _MIN_PAIR_SCORE
    )
    lexicon = np.repeat(pair_scores.astype(np.float32).reshape(-1, 1), 2, axis=1)
    source, target = (
        Sentences(np.arange(size, dtype=np.int32), np.array([0, size])) for size in (rows, columns)
    )
    grid = Grid(source, target, np.arange(rows * columns, dtype=np.int32), np.array([0, rows * columns]))
    model = WordAlignmentModel(
        lexicon,
        (DirectionParameters(frequencies[1], _JUMPS), DirectionParameters(frequencies[0], _JUMPS)),
        True,
        0.0,
        _NULL_PROBABILITY,
    )
    trellises = create_trellis(max(rows, columns)), create_trellis(max(rows, columns))
    cells = np.zeros(trellises[0].links.shape, np.uint8)
    link_shard(
        grid,
        (0, 1),
        model,
        trellises,
        HEURISTICS["posterior"],
        cells,
        np.empty((rows * columns, 2), np.int32),
    )
    flags = cells[:rows, :columns]
    # A rare word has a translation, so it keeps its best link even if the two directions disagree.
    is_unlinked_rare = [
        (frequencies[side] < _RARE_FREQUENCY) & ~(flags & LINKED).any(axis=1 - side) for side in (0, 1)
    ]
    accepted_flags = LINKED | FORWARD * is_unlinked_rare[1] | REVERSE * is_unlinked_rare[0][:, None]
    return Links(*(side.astype(np.int32) for side in np.nonzero(flags & accepted_flags)))
