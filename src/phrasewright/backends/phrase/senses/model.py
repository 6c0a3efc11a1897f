"""One logistic regression classifier (head) for each frequent ambiguous word, over its translations."""

from typing import Annotated, NamedTuple

import numpy as np

from phrasewright.backends.phrase.senses.cues import CUE, MAX_CUES, find_cues
from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import (
    Array,
    Floats,
    Ints,
    Longs,
    Record,
    Records,
    are_in_range,
    are_offsets,
    have_same_layout,
)
from phrasewright.kernels.jit import f32, i64, inlined, kernel
from phrasewright.kernels.lanes import LANES, add, load, multiply_add, splat, store
from phrasewright.runtime.records import StorageKey

CHOICES = LANES  # of one word; the last stands for every other translation, and for none
OTHER = CHOICES - 1
NO_CHOICE = NO_HEAD = -1
UNIT = f32(1 / 32)  # weights are stored as bytes, in these units
# The other models use only local context and outweigh this one. So for words that depend on distant
# cues, those cues get extra weight, and a choice that they make improbable gets a separate penalty.
_MIN_DISTANT_GAIN, _FULL_DISTANT_GAIN = 0.05, 0.09
_DISTANT_BOOST, _MAX_PENALTY = 2.0, 1.5
_MIN_BOOSTED_PRIOR = -3.0  # the log-probability below which a choice has too few examples to be boosted

SENSE = np.dtype(
    [
        ("choices", np.int32, (OTHER,)),  # target words; NO_CHOICE for a word that is not ambiguous
        ("log_ratios", np.float32, (CHOICES,)),  # log of each choice's posterior over its prior
        ("penalties", np.float32, (CHOICES,)),  # log-odds against the best choice, if distant cues matter
    ],
    align=True,
)
NO_SENSES = np.zeros(0, SENSE)


class SenseModel(NamedTuple):
    """The classifiers of all ambiguous words. Its arrays are empty in an engine that has no sense model."""

    head: Ints  # [source words] each word's row below, or NO_HEAD
    classes: Ints  # [source words]
    choices: Ints  # [heads, OTHER] most frequent first
    priors: Floats  # [heads, CHOICES] log-probabilities
    biases: Floats  # [heads, CHOICES]
    # [heads] the fraction of each head's loss that only distant cues remove
    distant_gain: Annotated[Floats, StorageKey("distant")]
    offsets: Longs  # [heads + 1] into the cues
    keys: Ints  # [cues] sorted within a head
    weights: Array  # [cues, CHOICES]


def create_empty_sense_model() -> SenseModel:
    """Return a model with no heads."""
    empty, rows = np.zeros(0, np.int32), np.zeros((0, CHOICES), np.float32)
    choices = np.zeros((0, OTHER), np.int32)
    return SenseModel(
        empty,
        empty,
        choices,
        rows,
        rows,
        np.zeros(0, np.float32),
        np.zeros(1, np.int64),
        empty,
        rows.astype(np.int8),
    )


def is_valid_model(model: SenseModel, source_vocabulary_size: int, target_vocabulary_size: int) -> bool:
    """Return whether the arrays of `model` are consistent with each other and the vocabulary sizes."""
    head_count = len(model.choices)
    return (
        have_same_layout(model, create_empty_sense_model())
        and len(model.head) == len(model.classes) == (source_vocabulary_size if head_count else 0)
        and len(model.priors)
        == len(model.biases)
        == len(model.distant_gain)
        == len(model.offsets) - 1
        == head_count
        and are_in_range(model.head + 1, head_count + 1)
        and are_in_range(model.choices + 1, target_vocabulary_size + 1)
        and len(model.keys) == len(model.weights)
        and are_offsets(model.offsets, len(model.keys))
    )


def predict_senses(model: SenseModel, text: Sentences) -> Records:
    """Return a SENSE for each token of `text`, or an empty array if `model` is empty."""
    if not len(model.choices):
        return NO_SENSES
    senses = np.empty(len(text.words), SENSE)
    _predict_senses(model, text, np.empty(MAX_CUES, CUE), senses)
    return senses


def compute_cue_contributions(model: SenseModel, words: Ints, position: int) -> Floats:
    """Return [words, CHOICES]: the contribution of each of `words` to the logits of the one at `position`."""
    contributions = np.zeros((len(words), CHOICES), np.float32)
    _compute_cue_contributions(model, words, position, np.empty(MAX_CUES, CUE), contributions)
    return contributions


@inlined
def _add_cue(model: SenseModel, head: int, key: int, logits: Floats) -> None:
    first, count = model.offsets[head], model.offsets[head + 1] - model.offsets[head]
    while count > 1:
        half = count >> 1
        first += half * (model.keys[first + half] <= key)
        count -= half
    if count and model.keys[first] == key:
        store(logits, 0, multiply_add(splat(UNIT), load(model.weights[first], 0), load(logits, 0)))


@inlined
def apply_log_softmax(logits: Floats) -> None:
    """Convert `logits` to log-probabilities in place."""
    max_logit, mass = logits[0], f32(0)
    for choice in range(CHOICES):
        max_logit = max(max_logit, logits[choice])
    for choice in range(CHOICES):
        mass += np.exp(logits[choice] - max_logit)
    shift = max_logit + np.log(mass)
    for choice in range(CHOICES):
        logits[choice] -= shift


@inlined
def _score_choices(model: SenseModel, head: int, sense: Record) -> None:
    """Finalise `sense`, whose `log_ratios` hold the near cues' logits and `penalties` the distant ones'."""
    store(sense.log_ratios, 0, add(load(sense.log_ratios, 0), load(sense.penalties, 0)))
    apply_log_softmax(sense.log_ratios)
    best = f32(-np.inf)
    for choice in range(CHOICES):
        is_boosted = choice != OTHER and model.priors[head, choice] > _MIN_BOOSTED_PRIOR
        sense.penalties[choice] = (
            sense.log_ratios[choice] + is_boosted * _DISTANT_BOOST * sense.penalties[choice]
        )
        sense.log_ratios[choice] -= model.priors[head, choice]
        if choice != OTHER:
            best = max(best, sense.penalties[choice])
    confidence = min(
        max((model.distant_gain[head] - _MIN_DISTANT_GAIN) / (_FULL_DISTANT_GAIN - _MIN_DISTANT_GAIN), 0), 1
    )
    for choice in range(CHOICES):
        sense.penalties[choice] = confidence * max(-_MAX_PENALTY, min(0, sense.penalties[choice] - best))


@kernel
def _predict_senses(model: SenseModel, text: Sentences, cues: Records, senses: Records) -> None:
    for sentence in range(len(text.offsets) - 1):
        words = text.words[text.offsets[sentence] : text.offsets[sentence + 1]]
        for position, word in enumerate(words):
            head, sense = i64(model.head[word]), senses[text.offsets[sentence] + position]
            for choice in range(OTHER):
                sense.choices[choice] = NO_CHOICE if head == NO_HEAD else model.choices[head, choice]
            if head != NO_HEAD:
                store(sense.log_ratios, 0, load(model.biases[head], 0))
                store(sense.penalties, 0, splat(0))
                for cue in cues[: find_cues(words, model.classes, position, cues)]:
                    _add_cue(model, head, cue.key, sense.penalties if cue.key & 1 else sense.log_ratios)
                _score_choices(model, head, sense)


@kernel
def _compute_cue_contributions(
    model: SenseModel, words: Ints, position: int, cues: Records, contributions: Floats
) -> None:
    for cue in cues[: find_cues(words, model.classes, position, cues)]:
        cue_position = cue.position if 0 <= cue.position < len(words) else position
        _add_cue(model, i64(model.head[words[position]]), cue.key, contributions[cue_position])
