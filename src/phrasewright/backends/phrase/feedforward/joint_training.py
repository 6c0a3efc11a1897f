"""Training of the joint model by noise-contrastive estimation.

The noise for a word is sampled from the words seen with its anchor (Zhang et al. 2015), so that the network's
capacity goes to the alternatives that the decoder compares.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.feedforward import learner as steps
from phrasewright.backends.phrase.feedforward.encoder import HIDDEN, quantize_vectors
from phrasewright.backends.phrase.feedforward.joint import HISTORY, OUTPUT, JointModel
from phrasewright.backends.phrase.feedforward.learner import Learner, Rows, StepSettings
from phrasewright.corpus.sentences import AlignedText, Sentences
from phrasewright.corpus.vocabulary import BEGIN
from phrasewright.kernels.arrays import Ints, Longs, compute_offsets, sort_into_runs
from phrasewright.kernels.jit import f32, i64, inlined, kernel
from phrasewright.kernels.lanes import LANES, load, multiply_add, splat, sum_lanes

_STEP_SETTINGS = StepSettings(learning_rate=0.05, dropout=0.3)
_EPOCHS = 3.0
_MAX_WORDS = 8000
_NOISE_SAMPLES = 6  # samples for each word
_UNIGRAM_NOISE_FRACTION = 0.15  # of the samples, which ignore the anchor
_MIN_ERROR = 0.01


class _Examples(NamedTuple):
    source: Sentences
    target: Sentences
    anchors: Ints  # [target tokens] source tokens
    noise: Sentences  # for each source word, the target words anchored at it
    source_rows: Rows
    target_rows: Rows
    samples: Ints  # scratch: the current word's noise


def find_anchors(text: AlignedText) -> Ints:
    """Return the anchor of each target token in `text`: its first linked source token.

    An unlinked token takes the next linked token's anchor, or the previous one's, or the first source token.
    """
    source, target, _ = text
    first, positions = text.find_first_links(), np.arange(len(target.words))
    sentence = target.get_sentence_indices()
    following = np.minimum.accumulate(np.where(first >= 0, positions, len(positions))[::-1])[::-1]
    preceding = np.maximum.accumulate(np.where(first >= 0, positions, -1))
    linked_token = np.where(following < target.offsets[sentence + 1], following, preceding)
    return np.where(
        linked_token >= target.offsets[sentence], first[linked_token], source.offsets[sentence]
    ).astype(np.int32)


def train_joint_model(
    text: AlignedText, classes: tuple[Ints, Ints], seed: int, report: Callable[[float], None]
) -> JointModel:
    """Return a model trained on `text` with (source, target) word `classes`.

    `report` receives the progress.
    """
    source, target = (
        steps.assign_rows(text.source, classes[0], _MAX_WORDS),
        steps.assign_rows(text.target, classes[1], _MAX_WORDS),
    )
    anchors = find_anchors(text)
    anchor_words = text.source.words[anchors]
    by_anchor = text.target.words[sort_into_runs(anchor_words)[0]]
    noise = Sentences(by_anchor, compute_offsets(np.bincount(anchor_words, minlength=len(classes[0]))))
    examples = _Examples(
        text.source, text.target, anchors, noise, source, target, np.zeros(_NOISE_SAMPLES, np.int32)
    )
    random = np.random.default_rng(seed)
    learner = steps.create_learner(source, np.repeat(target.get_word_mask(), HISTORY + 1), random)
    steps.run_epochs(
        text.target,
        _EPOCHS,
        _STEP_SETTINGS,
        random,
        lambda part, settings: _train_sentences(examples, part, settings, learner),
        report,
    )

    vectors = learner.weights[learner.first_model_vector :].reshape(-1, HISTORY + 1, HIDDEN)
    bias = learner.bias[learner.first_model_vector + OUTPUT :: HISTORY + 1]
    target.add_class_values(vectors)
    target.add_class_values(bias)
    frequencies = np.bincount(target.word_row[text.target.words], minlength=len(vectors)) / len(
        text.target.words
    )
    average = (vectors * frequencies[:, None, None].astype(np.float32)).sum(axis=0, keepdims=True)
    return JointModel(
        steps.export_encoder(learner, source),
        target.word_row,
        quantize_vectors(np.concatenate([vectors, average])),
        np.append(bias, f32(0)),
    )


@inlined
def _get_vector_indices(learner: Learner, rows: Rows, word: int, slot: int) -> tuple[int, int]:
    """Return the indices of the class vector and the word vector of `word` in `slot`."""
    base = learner.first_model_vector + slot
    return base + rows.class_row[word] * (HISTORY + 1), base + rows.word_row[word] * (HISTORY + 1)


@inlined
def _draw_noise(examples: _Examples, anchor_word: int, learner: Learner) -> None:
    noise = examples.noise
    for index in range(len(examples.samples)):
        first, end = noise.offsets[anchor_word], noise.offsets[anchor_word + 1]
        if steps.draw_uniform(learner) < _UNIGRAM_NOISE_FRACTION:
            first, end = 0, len(noise.words)
        examples.samples[index] = noise.words[first + i64(steps.draw_uniform(learner) * (end - first))]


@inlined
def _train_output(
    learner: Learner,
    vectors: tuple[int, int],
    counts: tuple[int, int],
    noise_count: int,
    mean_square: float,
    learning_rate: float,
) -> None:
    """Update an output word that was the gold word `counts[0]` times and noise `counts[1]` times."""
    part_count = 1 if vectors[0] == vectors[1] else 2
    dot, bias = splat(0), f32(0)
    for part in range(part_count):
        bias += learner.bias[vectors[part]]
        for i in range(0, HIDDEN, LANES):
            dot = multiply_add(load(learner.hidden, i), load(learner.weights[vectors[part]], i), dot)
    error = counts[0] - (counts[0] + counts[1]) / (1 + noise_count * np.exp(-(bias + sum_lanes(dot))))
    if abs(error) > _MIN_ERROR:
        for part in range(part_count):
            steps.update_output(learner, vectors[part], error, mean_square, learning_rate)


@inlined
def _train_word(examples: _Examples, gold_word: int, settings: StepSettings, learner: Learner) -> None:
    rows, samples, gold_sample_count = examples.target_rows, examples.samples, 0
    mean_square = steps.compute_hidden_layer(learner)
    for word in samples:
        if rows.word_row[word] == rows.word_row[gold_word]:
            gold_sample_count += 1
        else:
            _train_output(
                learner,
                _get_vector_indices(learner, rows, word, OUTPUT),
                (0, 1),
                len(samples),
                mean_square,
                settings.learning_rate,
            )
    _train_output(
        learner,
        _get_vector_indices(learner, rows, gold_word, OUTPUT),
        (1, gold_sample_count),
        len(samples),
        mean_square,
        settings.learning_rate,
    )
    steps.end_example(learner, settings.learning_rate)


@kernel
def _train_sentences(examples: _Examples, sentences: Longs, settings: StepSettings, learner: Learner) -> None:
    for sentence in sentences:
        start, first = examples.source.offsets[sentence], examples.target.offsets[sentence]
        source = examples.source.words[start : examples.source.offsets[sentence + 1]]
        target = examples.target.words[first : examples.target.offsets[sentence + 1]]
        steps.begin_sentence(learner, examples.source_rows, source)
        for position, gold_word in enumerate(target):
            anchor = examples.anchors[first + position] - start
            _draw_noise(examples, source[anchor], learner)
            steps.begin_example(learner, examples.source_rows, source, anchor, settings.dropout)
            for slot in range(HISTORY):
                word = target[position - 1 - slot] if position > slot else BEGIN
                steps.add_input(
                    learner, _get_vector_indices(learner, examples.target_rows, word, slot), settings.dropout
                )
            _train_word(examples, gold_word, settings, learner)
        steps.end_sentence(learner, examples.source_rows, source, settings.learning_rate)
