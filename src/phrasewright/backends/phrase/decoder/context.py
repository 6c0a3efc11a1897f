"""The features that depend on the target words before a phrase."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.decoder.features import CLASS_MODEL, JOINT_MODEL, LANGUAGE_MODEL
from phrasewright.backends.phrase.decoder.model import Models
from phrasewright.backends.phrase.feedforward.encoder import HIDDEN, encode_sentence
from phrasewright.backends.phrase.feedforward.joint import score_row
from phrasewright.backends.phrase.feedforward.order import OUTCOMES, predict_order
from phrasewright.corpus.vocabulary import BEGIN, END, UNKNOWN
from phrasewright.kernels.arrays import Floats, Ints, Records
from phrasewright.kernels.jit import f32, i64, inlined
from phrasewright.kernels.trie import ROOT
from phrasewright.lm.query import create_cache, get_start_state, score_word_cached

TARGET_WORD = np.dtype(
    [
        ("word", np.int32),  # negative if it is outside the vocabulary
        ("links", np.int32),  # a mask of source words, from the start of the phrase
        ("anchor", np.int32),  # the source position that it is scored from
        ("floor", np.float32),  # the lowest log-probability that the models may give it
    ],
    align=True,
)
NO_FLOOR = -np.inf
_JOINT_FLOOR = f32(0.25)  # scales a word's floor: joint model scores are log-ratios, closer to zero


class Context(NamedTuple):
    """The target-side state of the context-dependent models."""

    language_model: int
    class_model: int
    history: tuple[int, int, int]  # the joint model's rows for the last words, nearest first


class Scores(NamedTuple):
    """The unweighted score of each context-dependent model."""

    language_model: float
    class_model: float
    joint_model: float


class ScoringCache(NamedTuple):
    """One thread's query caches and its encodings of the current sentence."""

    language_model: Records
    class_model: Records
    source: Floats  # [source words, HIDDEN] the joint model's encoding of the sentence
    order: Floats  # [1 + source words, OUTCOMES] order model log-probabilities; zeros if unused


def create_scoring_cache(max_length: int) -> ScoringCache:
    """Return an empty cache for sentences of at most `max_length` words."""
    return ScoringCache(
        create_cache(),
        create_cache(),
        np.zeros((max_length, HIDDEN), np.float32),
        np.zeros((1 + max_length, OUTCOMES), np.float32),
    )


@inlined
def encode_source(models: Models, cache: ScoringCache, words: Ints) -> None:
    """Store the order model's predictions and the joint model's encoding of `words` in `cache`."""
    if len(models.order_model.bias):
        predict_order(models.order_model, words, cache.source, cache.order)
    if len(models.joint_model.bias):
        encode_sentence(models.joint_model.source, words, cache.source)


@inlined
def get_empty_context(models: Models) -> Context:
    """Return the context for estimates, in which the preceding words are unknown."""
    unknown_row = len(models.joint_model.bias) - 1
    return Context(ROOT, ROOT, (unknown_row, unknown_row, unknown_row))


@inlined
def get_initial_context(models: Models) -> Context:
    """Return the context at the start of a sentence."""
    class_state = get_start_state(models.class_model) if len(models.class_model) else ROOT
    row = i64(models.joint_model.row[BEGIN]) if len(models.joint_model.bias) else 0
    return Context(get_start_state(models.language_model), class_state, (row, row, row))


@inlined
def score_phrase(
    models: Models, cache: ScoringCache, context: Context, words: Records
) -> tuple[Scores, Context]:
    """Return the scores of the TARGET_WORD records `words` after `context`, and the new context."""
    state, class_state, history = context
    language_score = class_score = joint_score = f32(0)
    for target in words:
        word = max(i64(target.word), UNKNOWN)
        score, state = score_word_cached(models.language_model, cache.language_model, state, word)
        language_score += max(score, target.floor)
        if len(models.class_model):
            word_class = models.word_class[word]
            score, class_state = score_word_cached(
                models.class_model, cache.class_model, class_state, word_class
            )
            class_score += max(score, target.floor)
        if len(models.joint_model.bias):
            row = i64(models.joint_model.row[word])
            score = score_row(models.joint_model, cache.source[target.anchor], history, row)
            joint_score += max(score, _JOINT_FLOOR * target.floor)
            history = (row, history[0], history[1])
    return Scores(language_score, class_score, joint_score), Context(state, class_state, history)


@inlined
def score_sentence_end(models: Models, cache: ScoringCache, context: Context) -> Scores:
    """Return the scores of the end-of-sentence token after `context`."""
    language_score = score_word_cached(
        models.language_model, cache.language_model, context.language_model, END
    )[0]
    class_score = f32(0)
    if len(models.class_model):
        class_score = score_word_cached(models.class_model, cache.class_model, context.class_model, END)[0]
    return Scores(language_score, class_score, f32(0))


@inlined
def compute_weighted_score(scores: Scores, weights: Floats) -> float:
    """Return the sum of `scores`, each multiplied by its element of `weights`."""
    return (
        weights[LANGUAGE_MODEL] * scores.language_model
        + weights[CLASS_MODEL] * scores.class_model
        + weights[JOINT_MODEL] * scores.joint_model
    )


@inlined
def add_scores(scores: Scores, features: Floats) -> None:
    """Add `scores` to their elements of the vector `features`."""
    features[LANGUAGE_MODEL] += scores.language_model
    features[CLASS_MODEL] += scores.class_model
    features[JOINT_MODEL] += scores.joint_model
