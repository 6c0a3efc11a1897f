"""The output of the search: each translation's phrases, words and feature values, in flat arrays."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.decoder.context import (
    TARGET_WORD,
    ScoringCache,
    add_scores,
    get_initial_context,
    score_phrase,
    score_sentence_end,
)
from phrasewright.backends.phrase.decoder.features import BACKWARD, DISTORTION, FEATURES, FORWARD, ORDER_MODEL
from phrasewright.backends.phrase.decoder.hypotheses import Graph, get_orientation
from phrasewright.backends.phrase.decoder.model import Models
from phrasewright.backends.phrase.decoder.option_scoring import add_local_features, get_reordering_score
from phrasewright.backends.phrase.decoder.options import COPY, START, Options, Sentence, get_word_span
from phrasewright.backends.phrase.feedforward.order import score_jump
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.kernels.arrays import Flags, Floats, Ints, Longs, Records
from phrasewright.kernels.jit import subroutine

STEP = np.dtype([(name, np.int32) for name in ("start", "end", "entry", "length", "orientation")], align=True)
_FEATURE_COUNT = len(FEATURES)


class Derivations(NamedTuple):
    """The derivations of a batch. Those of one sentence are consecutive, best first."""

    sentence_offsets: Longs  # [sentences + 1] into derivations
    step_offsets: Longs  # [derivations + 1]
    word_offsets: Longs  # [derivations + 1]
    features: Floats  # [derivations, FEATURES]
    steps: Records  # STEP, in target order
    step_features: Floats  # [steps, FEATURES], or one row of scratch if they were not requested
    words: Records  # TARGET_WORD


def allocate_derivations(
    sentence_count: int, token_count: int, n_best: int, max_words: int, with_step_features: bool
) -> Derivations:
    """Return output buffers sized for the worst case. Pages that are never written use no memory."""
    return Derivations(
        np.zeros(sentence_count + 1, np.int64),
        np.zeros(sentence_count * n_best + 1, np.int64),
        np.zeros(sentence_count * n_best + 1, np.int64),
        np.zeros((sentence_count * n_best, len(FEATURES)), np.float32),
        np.empty(token_count * n_best, STEP),
        np.empty((token_count * n_best if with_step_features else 1, len(FEATURES)), np.float32),
        np.empty(max_words * n_best, TARGET_WORD),
    )


def trim_derivations(derivations: Derivations) -> Derivations:
    """Return views of the parts of `derivations` that the search filled."""
    count = derivations.sentence_offsets[-1]
    steps, words = derivations.step_offsets[count], derivations.word_offsets[count]
    return Derivations(
        derivations.sentence_offsets,
        derivations.step_offsets[: count + 1],
        derivations.word_offsets[: count + 1],
        derivations.features[:count],
        derivations.steps[:steps],
        derivations.step_features[:steps],
        derivations.words[:words],
    )


def find_copied_words(derivations: Derivations) -> Flags:
    """Return a mask of the words that copy the source token at their anchor: unknown or protected tokens."""
    is_reserved = derivations.words["word"].view(np.uint32) < FIRST_WORD
    return np.repeat(derivations.steps["entry"] == COPY, derivations.steps["length"]) | is_reserved


@subroutine
def write_derivation(
    models: Models,
    cache: ScoringCache,
    sentence: Sentence,
    options: Options,
    graph: Graph,
    path: Ints,
    derivations: Derivations,
    index: int,
) -> None:
    """Write the hypotheses in `path`, which is in reverse order, to `derivations` as number `index`.

    Each step's features include the reordering scores of the transition into it.
    """
    step, word = derivations.step_offsets[index], derivations.word_offsets[index]
    context, last = get_initial_context(models), options.options[START]
    for depth in range(len(path) - 1, -1, -1):
        option = options.options[graph.hypotheses[path[depth]].option]
        features = derivations.step_features[min(step, len(derivations.step_features) - 1)]
        features[:] = 0
        add_local_features(models.table, sentence, option, features)
        orientation = get_orientation(last, option.start, option.end)
        features[BACKWARD + orientation] += get_reordering_score(models, sentence, option.entry, orientation)
        if depth < len(path) - 1:
            features[FORWARD + orientation] += get_reordering_score(
                models, sentence, last.entry, FORWARD - BACKWARD + orientation
            )
        features[ORDER_MODEL] += score_jump(cache.order, last.last_anchor, option.first_anchor)
        features[DISTORTION] -= abs(option.start - last.end)
        scores, context = score_phrase(models, cache, context, options.words[get_word_span(option)])
        add_scores(scores, features)
        if depth == 0:
            add_scores(score_sentence_end(models, cache, context), features)
        for feature in range(_FEATURE_COUNT):
            derivations.features[index, feature] += features[feature]
        step_record = derivations.steps[step]
        step_record.start, step_record.end, step_record.orientation = option.start, option.end, orientation
        step_record.entry, step_record.length = option.entry, option.length
        for target in options.words[get_word_span(option)]:
            derivations.words[word] = target
            word += 1
        step, last = step + 1, option
    derivations.step_offsets[index + 1], derivations.word_offsets[index + 1] = step, word
