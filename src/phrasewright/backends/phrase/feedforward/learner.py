"""Training code that both models share: word and class rows, and Adagrad steps on one hidden layer.

During training, a frequent word's vector is the sum of a word vector and a class vector.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.feedforward.encoder import (
    HIDDEN,
    RADIUS,
    SLOTS,
    TOPIC,
    WINDOW,
    Encoder,
    add_scaled,
    compute_topic_weight,
    get_padded_word,
    quantize_vectors,
)
from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Flags, Floats, Ints, Longs
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.jit import f32, inlined
from phrasewright.kernels.lanes import (
    LANES,
    add,
    load,
    multiply_add,
    select_positive,
    splat,
    store,
    sum_lanes,
)

_MIN_COUNT = 5  # for a word to have vectors of its own
_INITIAL_RANGE = 0.1
_INITIAL_ACCUMULATOR = 0.01
_INITIAL_WORD_ACCUMULATOR = 1.0
_TOPIC_RATE_FACTOR = 0.5  # the rate of the topic vectors, relative to the others
_TOKENS_PER_CALL = 100_000
_MAX_INPUTS = 64


class Rows(NamedTuple):
    """The embedding rows of each word of one language. Class rows come first."""

    class_row: Ints
    word_row: Ints  # the class's row again for a rare word

    @property
    def size(self) -> int:
        return int(self.word_row.max()) + 1

    def get_word_mask(self) -> Flags:
        """Return a mask of the rows that belong to words rather than classes."""
        return np.arange(self.size) > self.class_row.max()

    def add_class_values(self, values: Floats) -> None:
        """Add each class's row of `values` to the rows of its frequent words, in place."""
        frequent = self.word_row != self.class_row
        values[self.word_row[frequent]] += values[self.class_row[frequent]]


class Learner(NamedTuple):
    """The parameters and scratch buffers of a network in training."""

    weights: Floats  # [vectors, HIDDEN]: the source rows by slot, then the model's own vectors
    bias: Floats  # [vectors]
    squared_gradients: Floats  # [vectors] Adagrad's sums of squares
    first_model_vector: int
    inputs: Longs  # the number of input vectors in the current example, then their indices
    hidden: Floats
    gradient: Floats
    topic: Floats  # the current sentence's contribution to the hidden layer
    topic_gradient: Floats
    random: Longs  # [1]


class StepSettings(NamedTuple):
    """The hyperparameters of a gradient step."""

    learning_rate: float
    dropout: float  # the probability that an input uses only its class vector


def assign_rows(text: Sentences, classes: Ints, max_words: int) -> Rows:
    """Return rows for `classes`, and for at most `max_words` words that are frequent in `text`."""
    frequent = np.flatnonzero(np.bincount(text.words, minlength=len(classes)) >= _MIN_COUNT)[:max_words]
    word_row = classes.copy()
    word_row[frequent] = classes.max() + 1 + np.arange(len(frequent))
    return Rows(classes, word_row)


def create_learner(source: Rows, is_word: Flags, random: np.random.Generator) -> Learner:
    """Return a learner with vectors for the `source` rows, and one model vector for each of `is_word`.

    Vectors where `is_word` is true belong to one word. They start at zero, with a smaller step size.
    """
    is_word = np.concatenate([np.repeat(source.get_word_mask(), SLOTS), is_word])
    weights, bias = np.zeros((len(is_word), HIDDEN), np.float32), np.zeros(len(is_word), np.float32)
    weights[~is_word] = random.uniform(-_INITIAL_RANGE, _INITIAL_RANGE, (np.count_nonzero(~is_word), HIDDEN))
    weights[TOPIC : source.size * SLOTS : SLOTS] = 0
    squared_gradients = np.where(is_word, _INITIAL_WORD_ACCUMULATOR, _INITIAL_ACCUMULATOR).astype(np.float32)
    hidden, gradient, topic, topic_gradient = np.zeros((4, HIDDEN), np.float32)
    return Learner(
        weights,
        bias,
        squared_gradients,
        source.size * SLOTS,
        np.zeros(_MAX_INPUTS, np.int64),
        hidden,
        gradient,
        topic,
        topic_gradient,
        random.integers(1 << 62, size=1),
    )


def run_epochs(
    text: Sentences,
    epochs: float,
    settings: StepSettings,
    random: np.random.Generator,
    train_batch: Callable[[Longs, StepSettings], None],
    report: Callable[[float], None],
) -> None:
    """Call `train_batch` on the shuffled sentences of `text`, `epochs` times over.

    The learning rate decays to zero over the second half. `report` receives the completed fraction.
    """
    order = np.concatenate([random.permutation(text.size) for _ in range(int(epochs) + 1)])[
        : int(epochs * text.size) + 1
    ]
    batches = np.array_split(order, max(20, int(epochs * len(text.words)) // _TOKENS_PER_CALL))
    for batch_index, sentences in enumerate(batches):
        train_batch(
            sentences,
            settings._replace(
                learning_rate=settings.learning_rate * min(1.0, 2 * (1 - batch_index / len(batches)))
            ),
        )
        report((batch_index + 1) / len(batches))


def export_encoder(learner: Learner, source: Rows) -> Encoder:
    """Return the quantized encoder that `learner` has trained for the `source` rows."""
    vectors = learner.weights[: learner.first_model_vector].reshape(-1, SLOTS, HIDDEN)
    source.add_class_values(vectors[:, :WINDOW])
    return Encoder(source.word_row, quantize_vectors(vectors))


@inlined
def draw_uniform(learner: Learner) -> float:
    """Return a uniform random number in [0, 1), advancing the state in `learner`."""
    learner.random[0] = mix_hash(learner.random[0], 1)
    return (learner.random[0] >> 16 & 0xFFFFFFFF) / 0x100000000


@inlined
def add_input(learner: Learner, vectors: tuple[int, int], dropout: float) -> None:
    """Add a word's (class, word) `vectors` to the inputs, omitting the second with probability `dropout`."""
    count = learner.inputs[0]
    learner.inputs[count + 1], learner.inputs[count + 2] = vectors
    learner.inputs[0] += 1 + ((draw_uniform(learner) >= dropout) & (vectors[0] != vectors[1]))


@inlined
def begin_example(learner: Learner, rows: Rows, words: Ints, position: int, dropout: float) -> None:
    """Set the inputs of `learner` to the window of `words` around `position`."""
    learner.inputs[0] = 0
    for slot in range(WINDOW):
        word = get_padded_word(words, position + slot - RADIUS)
        add_input(
            learner,
            (rows.class_row[word] * SLOTS + slot, rows.word_row[word] * SLOTS + slot),
            dropout * (slot != RADIUS),
        )


@inlined
def begin_sentence(learner: Learner, rows: Rows, words: Ints) -> None:
    """Compute the topic vector of `words`, and reset its gradient."""
    learner.topic[:] = 0
    learner.topic_gradient[:] = 0
    for word in words:
        add_scaled(
            learner.topic,
            learner.weights[rows.word_row[word] * SLOTS + TOPIC],
            compute_topic_weight(len(words)),
        )


@inlined
def compute_hidden_layer(learner: Learner) -> float:
    """Fill `learner.hidden` from the example's inputs, and return its mean square."""
    for i in range(0, HIDDEN, 4 * LANES):
        a, b = load(learner.topic, i), load(learner.topic, i + LANES)
        c, d = load(learner.topic, i + 2 * LANES), load(learner.topic, i + 3 * LANES)
        for vector in learner.inputs[1 : 1 + learner.inputs[0]]:
            offset = vector * HIDDEN + i
            a, b = add(a, load(learner.weights, offset)), add(b, load(learner.weights, offset + LANES))
            c, d = (
                add(c, load(learner.weights, offset + 2 * LANES)),
                add(d, load(learner.weights, offset + 3 * LANES)),
            )
        for part, lanes in enumerate((a, b, c, d)):
            store(learner.hidden, i + part * LANES, select_positive(lanes, lanes))
            store(learner.gradient, i + part * LANES, splat(0))
    return _compute_mean_square(learner.hidden)


@inlined
def _compute_mean_square(vector: Floats) -> float:
    squares = splat(0)
    for i in range(0, HIDDEN, LANES):
        squares = multiply_add(load(vector, i), load(vector, i), squares)
    return sum_lanes(squares) / f32(HIDDEN)


@inlined
def update_output(
    learner: Learner, vector: int, error: float, mean_square: float, learning_rate: float
) -> None:
    """Backpropagate `error` and update the output `vector`. `mean_square` is that of the hidden layer."""
    add_scaled(learner.gradient, learner.weights[vector], error)
    learner.squared_gradients[vector] += error * error * (mean_square + 1 / HIDDEN)
    step = f32(learning_rate * error) / np.sqrt(learner.squared_gradients[vector])
    add_scaled(learner.weights[vector], learner.hidden, step)
    learner.bias[vector] += step * 0.3


@inlined
def _update_input(
    learner: Learner, vector: int, gradient: Floats, mean_square: float, learning_rate: float
) -> None:
    learner.squared_gradients[vector] += mean_square
    add_scaled(
        learner.weights[vector], gradient, f32(learning_rate) / np.sqrt(learner.squared_gradients[vector])
    )


@inlined
def end_example(learner: Learner, learning_rate: float) -> None:
    """Update the example's input vectors, and accumulate the topic gradient."""
    for i in range(0, HIDDEN, LANES):
        store(learner.gradient, i, select_positive(load(learner.hidden, i), load(learner.gradient, i)))
    add_scaled(learner.topic_gradient, learner.gradient, 1)
    mean_square = _compute_mean_square(learner.gradient)
    for vector in learner.inputs[1 : 1 + learner.inputs[0]]:
        _update_input(learner, vector, learner.gradient, mean_square, learning_rate)


@inlined
def end_sentence(learner: Learner, rows: Rows, words: Ints, learning_rate: float) -> None:
    """Update the topic vectors of `words` from the accumulated gradient."""
    mean_square = _compute_mean_square(learner.topic_gradient)
    for word in words:
        _update_input(
            learner,
            rows.word_row[word] * SLOTS + TOPIC,
            learner.topic_gradient,
            mean_square,
            learning_rate * _TOPIC_RATE_FACTOR,
        )
