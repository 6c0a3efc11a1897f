"""Sentence alignment: align by lengths and shared stems, train on the confident pairs, and realign."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from phrasewright.align.sentence_anchors import estimate_model_fit, find_waypoints
from phrasewright.align.sentence_band import build_band
from phrasewright.align.sentence_lattice import SHAPES, AlignmentPath, SentenceAlignmentModel, find_best_path
from phrasewright.align.sentence_lexicon import StemLexicon, WordTranslation
from phrasewright.align.sentence_model import estimate_model, list_length_ratios
from phrasewright.align.settings import AlignmentSettings
from phrasewright.align.words import align_words
from phrasewright.corpus.cleaning import MAX_PAIR_LENGTH
from phrasewright.corpus.sentences import Links, Sentences, intern_strings
from phrasewright.kernels.arrays import Flags, Longs, compute_offsets, concatenate_ranges
from phrasewright.runtime.threads import Cores
from phrasewright.runtime.workers import Workers

_MAX_ITERATIONS = 3
_FIRST_MARGIN, _MARGIN = 12, 10  # sentences searched around the anchors, and around the last alignment
_MIN_COVERAGE = 0.75
_MIN_TRAINING_CONFIDENCE = 0.5
# source tokens; a longer document's lexicon is trained on an evenly spaced sample
_MAX_TRAINING_TOKENS = 100_000
_CONVERGENCE_THRESHOLD = 0.002  # iteration stops when a smaller fraction of the nodes changes


class Bead(NamedTuple):
    """Indices of sentences that translate each other. One side is empty for an omission."""

    source: range
    target: range
    confidence: float


def find_beads(
    sources: Sequence[Sequence[str]],
    targets: Sequence[Sequence[str]],
    known_translations: Iterable[WordTranslation],
    cores: Cores,
    report_progress: Callable[[float], None] = lambda _fraction: None,
) -> list[Bead]:
    """Return the beads that align `sources` with `targets`; each sentence is in exactly one.

    Each sentence is a list of tokens, and neither document may be empty. `known_translations` initialises the
    lexicon, and `report_progress` receives the completed fraction.
    """
    sides = [
        intern_strings([token.casefold() for token in tokens] for tokens in side)
        for side in (sources, targets)
    ]
    letter_offsets = [
        compute_offsets(np.array([sum(map(len, tokens)) + 1 for tokens in side]))
        for side in (sources, targets)
    ]
    lexicon = StemLexicon(sides, known_translations)
    predictors = lexicon.build_predictors(*_link_pairs(sides, np.zeros((2, 0, 2), np.int64), cores))
    end = len(sources), len(targets)

    def search_path(model: SentenceAlignmentModel) -> AlignmentPath:
        return find_best_path(model, build_band(find_waypoints(model, end), _FIRST_MARGIN))

    candidates = [
        (ratio, estimate_model(letter_offsets, predictors, ratio))
        for ratio in list_length_ratios(letter_offsets)
    ]
    if len(candidates) > 1:
        candidates.sort(key=lambda candidate: -estimate_model_fit(candidate[1], end))
    attempts = []
    for ratio, model in candidates:
        attempts.append((ratio, search_path(model)))
        if _has_high_coverage(attempts[-1][1]):
            break
    ratio, path = max(attempts, key=lambda attempt: attempt[1].likelihood)
    for iteration in range(1, _MAX_ITERATIONS + 1):
        report_progress(iteration / (_MAX_ITERATIONS + 1))
        confident_pairs = path.find_confident_pairs(_MIN_TRAINING_CONFIDENCE)
        predictors = lexicon.build_predictors(
            *_link_pairs(sides, path.nodes[np.array([confident_pairs, confident_pairs + 1])], cores)
        )
        model, previous_nodes = estimate_model(letter_offsets, predictors, ratio, path), path.nodes
        # With a lexicon, anchors are found where lengths alone found none.
        needs_anchors = iteration == 1 and not _has_high_coverage(path)
        path = search_path(model) if needs_anchors else find_best_path(model, build_band(path.nodes, _MARGIN))
        if (
            np.isin(path.nodes @ (end[1] + 1, 1), previous_nodes @ (end[1] + 1, 1), invert=True).mean()
            < _CONVERGENCE_THRESHOLD
        ):
            break
    nodes = path.nodes.tolist()
    return [
        Bead(range(start[0], stop[0]), range(start[1], stop[1]), confidence)
        for start, stop, confidence in zip(nodes, nodes[1:], path.confidences.tolist(), strict=False)
    ]


def _has_high_coverage(path: AlignmentPath) -> bool:
    """Return whether `path` is expected to pair `_MIN_COVERAGE` of the shorter document correctly."""
    pairs = path.find_confident_pairs(0.0)
    return bool(
        (path.confidences[pairs] @ SHAPES[path.shapes[pairs]] / path.nodes[-1]).max() >= _MIN_COVERAGE
    )


def _link_pairs(
    sides: Sequence[tuple[Sentences, list[str]]], bounds: Longs, cores: Cores
) -> tuple[list[Flags], Links]:
    """Word-align the pairs in `bounds`; return each side's mask of aligned tokens, and the links.

    `bounds` is [start or stop, pairs, side].
    """
    starts, stops = (
        np.array([text.offsets[nodes[:, side]] for side, (text, _) in enumerate(sides)]) for nodes in bounds
    )
    lengths = stops - starts
    selected = np.flatnonzero((lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= MAX_PAIR_LENGTH))
    selected = selected[:: lengths[0, selected].sum() // _MAX_TRAINING_TOKENS + 1]
    tokens = [concatenate_ranges(starts[side, selected], lengths[side, selected]) for side in (0, 1)]
    training_masks = [
        np.bincount(tokens[side], minlength=len(text.words)) > 0 for side, (text, _) in enumerate(sides)
    ]
    links = Links(*np.zeros((2, 0), np.int32))
    if len(selected):
        source, target = (
            (Sentences(text.words[tokens[side]], compute_offsets(lengths[side, selected])), words)
            for side, (text, words) in enumerate(sides)
        )
        links = align_words(source, target, AlignmentSettings(symmetrisation="intersection"), Workers(cores))
    return training_masks, Links(
        tokens[0][links.source].astype(np.int32), tokens[1][links.target].astype(np.int32)
    )
