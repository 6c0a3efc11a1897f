"""The search graph, and the buffers that one thread reuses for every sentence."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.decoder.context import Context
from phrasewright.backends.phrase.decoder.features import ORDER_MODEL
from phrasewright.backends.phrase.decoder.model import SearchParameters
from phrasewright.backends.phrase.feedforward.order import OUTCOMES
from phrasewright.backends.phrase.table.table import DISCONTINUOUS, MONOTONE, SWAP
from phrasewright.kernels.arrays import Floats, Ints, Longs, Record, Records
from phrasewright.kernels.hashing import HashTable, create_hash_table
from phrasewright.kernels.jit import i64, inlined

NONE = -1

HYPOTHESIS = np.dtype(
    [
        ("covered", np.int64),  # bit i: the source word at gap + i is translated
        ("gap", np.int32),  # the first untranslated word
        ("score", np.float32),
        ("estimated_total", np.float32),  # score plus the estimate for the remaining words
        ("previous", np.int32),
        ("option", np.int32),
        ("next_alternative", np.int32),  # the next best hypothesis with the same state
        ("next_in_group", np.int32),  # the next best hypothesis with the same possible extensions
        ("length", np.int32),  # target words
        ("language_model", np.int32),
        ("class_model", np.int32),
        ("history", np.int32, (3,)),
    ],
    align=True,
)

# A corner of a cube: a hypothesis and an option that have not been scored together yet.
CANDIDATE = np.dtype(
    [
        ("hypothesis", np.int32),
        ("start", np.int16),
        ("extra_length", np.int16),  # the span's length minus one
        ("rank", np.int16),  # of the option within its span
        ("orientation", np.int8),  # of this step
        ("next_orientation", np.int8),  # predicted for the next step
        ("next_start", np.int16),  # the predicted start of the next step
        ("jump", np.float32),  # weighted distortion
        ("future", np.float32),  # future cost of the untranslated words
        ("step", np.float32),  # the score of the transition
        ("remaining_estimate", np.float32),  # the estimated score after this step
        ("estimated_total", np.float32),
    ],
    align=True,
)


class Graph(NamedTuple):
    """The hypotheses of one sentence, and the scratch buffers of its search."""

    hypotheses: Records
    used: Longs  # [1]
    stack: Ints  # the current stack's hypotheses, one for each state
    states: HashTable
    order: Longs  # a heap
    # One queue for each stack that a phrase can reach from the current one, used as a ring buffer.
    candidates: Records  # [queues, capacity]
    queues: Longs  # [queues, capacity] heaps of candidates
    queued: Longs  # [queues] candidates in use
    future: Floats  # [source words + 1, source words + 1]
    jump_scores: Floats  # [1 + source words, OUTCOMES] weighted order model scores; empty if unused


def create_graph(sentence_length: int, max_source_length: int, parameters: SearchParameters) -> Graph:
    """Return a graph for sentences of `sentence_length` words and phrases of `max_source_length` words."""
    queue_count = 1 << max_source_length.bit_length()
    capacity = (
        parameters.stack_size * (parameters.distortion_limit + 1) * max_source_length
        + parameters.pop_limit
        + 2
    )
    return Graph(
        np.zeros(sentence_length * parameters.pop_limit + 2, HYPOTHESIS),
        np.zeros(1, np.int64),
        np.zeros(parameters.pop_limit, np.int32),
        create_hash_table(parameters.pop_limit),
        np.zeros(parameters.pop_limit + 2, np.int64),
        np.zeros((queue_count, capacity), CANDIDATE),
        np.zeros((queue_count, capacity), np.int64),
        np.zeros(queue_count, np.int64),
        np.zeros((sentence_length + 1, sentence_length + 1), np.float32),
        np.zeros((sentence_length + 1 if parameters.weights[ORDER_MODEL] else 0, OUTCOMES), np.float32),
    )


@inlined
def get_context(hypothesis: Record) -> Context:
    """Return the context stored in `hypothesis`."""
    history = (
        i64(hypothesis.history[0]),
        i64(hypothesis.history[1]),
        i64(hypothesis.history[2]),
    )
    return Context(i64(hypothesis.language_model), i64(hypothesis.class_model), history)


@inlined
def set_context(hypothesis: Record, context: Context) -> None:
    """Store `context` in `hypothesis`."""
    hypothesis.language_model, hypothesis.class_model = context.language_model, context.class_model
    hypothesis.history[0], hypothesis.history[1], hypothesis.history[2] = context.history


@inlined
def get_orientation(last: Record, start: int, end: int) -> int:
    """Return the orientation of the source span from `start` to `end` relative to the option `last`."""
    if start == last.end:
        return MONOTONE
    return SWAP if end == last.start else DISCONTINUOUS
