"""Training of the order model on the jumps in aligned text."""

from collections.abc import Callable

import numpy as np

from phrasewright.backends.phrase.feedforward import learner as steps
from phrasewright.backends.phrase.feedforward.encoder import UNIT
from phrasewright.backends.phrase.feedforward.learner import Learner, Rows, StepSettings
from phrasewright.backends.phrase.feedforward.order import (
    JUMPS,
    OUTCOMES,
    SKIPPED,
    OrderModel,
    classify_jump,
    compute_log_probabilities,
)
from phrasewright.corpus.sentences import AlignedText, Sentences
from phrasewright.kernels.arrays import Floats, Ints, Longs
from phrasewright.kernels.jit import kernel

_STEP_SETTINGS = StepSettings(learning_rate=0.04, dropout=0.3)
_EPOCHS = 2.0
_MAX_WORDS = 3000
_MIN_ERROR = 0.02


def train_order_model(
    text: AlignedText, classes: Ints, seed: int, report: Callable[[float], None]
) -> OrderModel:
    """Return a model trained on `text` with the source word `classes`. `report` receives the progress."""
    rows, random = steps.assign_rows(text.source, classes, _MAX_WORDS), np.random.default_rng(seed)
    jumps = np.full((len(text.source.words), 2), SKIPPED, np.int32)
    _find_jumps(text.source, text.target, text.find_first_links(), jumps)
    learner, log_probabilities = (
        steps.create_learner(rows, np.zeros(OUTCOMES, np.bool_), random),
        np.zeros(OUTCOMES, np.float32),
    )
    steps.run_epochs(
        text.source,
        _EPOCHS,
        _STEP_SETTINGS,
        random,
        lambda part, settings: _train_sentences(
            text.source, rows, jumps, part, settings, learner, log_probabilities
        ),
        report,
    )
    output_vectors = slice(learner.first_model_vector, None)
    return OrderModel(
        steps.export_encoder(learner, rows),
        learner.weights[output_vectors] * UNIT,
        learner.bias[output_vectors],
    )


@kernel
def _find_jumps(source: Sentences, target: Sentences, first_links: Ints, jumps: Ints) -> None:
    """Set `jumps[token]` to the classes of the jumps onto and off each anchor."""
    for sentence in range(len(source.offsets) - 1):
        sentence_start = last = source.offsets[sentence] - 1
        for anchor in first_links[target.offsets[sentence] : target.offsets[sentence + 1]]:
            if anchor >= 0 and anchor != last:
                jumps[anchor, 0] = classify_jump(last, anchor)
                if last != sentence_start:
                    jumps[last, 1] = classify_jump(last, anchor)
                last = anchor
        if last != sentence_start:
            jumps[last, 1] = classify_jump(last, source.offsets[sentence + 1])


@kernel
def _train_sentences(
    source: Sentences,
    rows: Rows,
    jumps: Ints,
    sentences: Longs,
    settings: StepSettings,
    learner: Learner,
    log_probabilities: Floats,
) -> None:
    first = learner.first_model_vector
    for sentence in sentences:
        start = source.offsets[sentence]
        words = source.words[start : source.offsets[sentence + 1]]
        steps.begin_sentence(learner, rows, words)
        for position in range(len(words)):
            steps.begin_example(learner, rows, words, position, settings.dropout)
            mean_square = steps.compute_hidden_layer(learner)
            compute_log_probabilities(
                learner.weights[first:], learner.bias[first:], learner.hidden, log_probabilities
            )
            for outcome in range(OUTCOMES):
                error = (outcome % JUMPS == jumps[start + position, outcome // JUMPS]) - np.exp(
                    log_probabilities[outcome]
                )
                if abs(error) > _MIN_ERROR:
                    steps.update_output(learner, first + outcome, error, mean_square, settings.learning_rate)
            steps.end_example(learner, settings.learning_rate)
        steps.end_sentence(learner, rows, words, settings.learning_rate)
