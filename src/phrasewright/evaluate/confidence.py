"""The probability that each n-gram of the outputs is correct, given the systems that contain it.

Without a reference, it is the fraction of those systems. With one, logistic regression learns a weight per
system, and then a bias per n-gram.
"""

from typing import NamedTuple

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Array, Doubles, Flags, Ints, Longs, Records
from phrasewright.kernels.hashing import (
    ABSENT,
    HashTable,
    claim_slot,
    clear_table,
    create_hash_table,
    get_value,
    mix_hash,
)
from phrasewright.kernels.jit import inlined, kernel
from phrasewright.kernels.rows import index_unique_rows
from phrasewright.metrics.ngram_kernel import EMPTY_NGRAM_KEY, increment_count

MAX_ORDER = 4
MAX_SYSTEMS = 63  # one bit each

_NGRAM_DTYPE = np.dtype(
    [
        ("key", np.int64),  # of the n-gram
        ("voters", np.int64),  # a bit for each system that has it so many times
        ("occurrence", np.int32),  # 1 for its first use in a line, 2 for its second...
        ("order", np.int16),  # from 0
        ("is_correct", np.bool_),
    ],
    align=True,
)
_NEWTON_STEPS = 7
_NGRAM_PRIOR = 0.4  # the evidence, in p(1-p), at which an n-gram's bias is shrunk by half


class NgramVotes(NamedTuple):
    """The n-gram occurrences of each segment, with the systems that contain them."""

    rows: Records
    offsets: Longs  # [segments + 1]


class ConfidenceModel(NamedTuple):
    """The logistic regression weights, and the residual and evidence of each training n-gram."""

    weights: Doubles
    keys: Longs  # sorted; the n-grams of the lines that have a reference
    residual: Array  # each n-gram's correct count minus its predicted count
    evidence: Array


def collect_ngrams(outputs: Sentences, references: Sentences) -> NgramVotes:
    """Return the n-gram votes of `outputs` (in segment-major order), labelled by `references`."""
    max_length = max(
        np.diff(outputs.offsets[:: outputs.size // references.size]).max(), references.get_lengths().max()
    )
    ngrams = NgramVotes(
        np.zeros(MAX_ORDER * len(outputs.words), _NGRAM_DTYPE), np.zeros(references.size + 1, np.int64)
    )
    _collect_segments(
        outputs,
        references,
        (create_hash_table(MAX_ORDER * int(max_length)), create_hash_table(MAX_ORDER * int(max_length))),
        ngrams,
    )
    return ngrams._replace(rows=ngrams.rows[: ngrams.offsets[-1]].copy())


@inlined
def hash_occurrence(key: int, occurrence: int) -> int:
    """Return the hash of the given 1-based `occurrence` of the n-gram `key`."""
    return key if occurrence == 1 else mix_hash(key, -occurrence)


@kernel
def _collect_segments(
    outputs: Sentences, references: Sentences, tables: tuple[HashTable, HashTable], ngrams: NgramVotes
) -> None:
    segments = len(references.offsets) - 1
    systems, count = (len(outputs.offsets) - 1) // segments, 0
    for segment in range(segments):
        clear_table(tables[0])
        for system in range(systems + 1):
            text, index = (outputs, segment * systems + system) if system < systems else (references, segment)
            words = text.words[text.offsets[index] : text.offsets[index + 1]]
            count = _add_votes(words, 1 << system if system < systems else 0, tables, ngrams.rows, count)
        ngrams.offsets[segment + 1] = count


@inlined
def _add_votes(
    words: Ints, voter: int, tables: tuple[HashTable, HashTable], rows: Records, count: int
) -> int:
    """Set the bit `voter` on the n-grams of `words`, or mark them correct if 0; return the row count."""
    row_indices, counts = tables
    clear_table(counts)
    for start in range(len(words)):
        key = EMPTY_NGRAM_KEY
        for order, word in enumerate(words[start : start + MAX_ORDER]):
            key = mix_hash(key, word)
            occurrence = increment_count(counts, key)
            index = get_value(row_indices, hash_occurrence(key, occurrence))
            if index == ABSENT and voter:
                index = claim_slot(row_indices, hash_occurrence(key, occurrence)).value = count
                rows[index].key, rows[index].occurrence, rows[index].order = key, occurrence, order
                count += 1
            if index != ABSENT:
                rows[index].voters |= voter
                rows[index].is_correct = not voter
    return count


def _compute_pattern_features(rows: Records, systems: int) -> tuple[Doubles, Ints]:
    """Return the features of each distinct vote pattern in `rows`, and each row's pattern id."""
    pattern_ids, first = index_unique_rows(
        np.column_stack([rows["voters"], rows["order"] + MAX_ORDER * (rows["occurrence"] > 1)])
    )
    votes = rows["voters"][first, None] >> np.arange(systems) & 1
    share, orders = votes.mean(axis=1, keepdims=True), np.eye(MAX_ORDER)[rows["order"][first]]
    return np.hstack(
        [votes, orders, orders * share, share**2, np.log(share), rows["occurrence"][first, None] > 1]
    ), pattern_ids


def _logistic(scores: Array) -> Doubles:
    return 0.5 + 0.5 * np.tanh(scores / 2)


def fit_confidence_model(rows: Records, systems: int) -> ConfidenceModel:
    """Fit a model to the labelled `rows` by Newton's method, and return it."""
    features, pattern_ids = _compute_pattern_features(rows, systems)
    total_counts, correct_counts = np.bincount(pattern_ids), np.bincount(pattern_ids, rows["is_correct"])
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        probability = _logistic(features @ weights)
        curvature = (features.T * (total_counts * probability * (1 - probability))) @ features + np.eye(
            len(weights)
        )
        weights += np.linalg.solve(
            curvature, features.T @ (correct_counts - total_counts * probability) - weights
        )
    probability = _logistic(features @ weights)[pattern_ids]
    keys, key_ids = np.unique(rows["key"], return_inverse=True)
    return ConfidenceModel(
        weights,
        keys,
        np.bincount(key_ids, rows["is_correct"] - probability),
        np.bincount(key_ids, probability * (1 - probability)),
    )


def predict_confidences(
    ngrams: NgramVotes, systems: int, model: ConfidenceModel | None, is_training_segment: Flags
) -> Doubles:
    """Return a probability per row of `ngrams`, excluding each segment's own reference from the biases."""
    rows = ngrams.rows
    if model is None:
        return np.bitwise_count(rows["voters"]) / systems
    features, pattern_ids = _compute_pattern_features(rows, systems)
    scores = (features @ model.weights)[pattern_ids]
    probability = _logistic(scores)
    key_index = np.searchsorted(model.keys, rows["key"]) % len(model.keys)
    segment = np.repeat(np.arange(len(is_training_segment)), np.diff(ngrams.offsets))
    group_ids, _ = index_unique_rows(np.column_stack([segment, rows["key"]]))
    residual, evidence = (
        (total[key_index] - np.bincount(group_ids, contribution * is_training_segment[segment])[group_ids])
        * (model.keys[key_index] == rows["key"])
        for total, contribution in (
            (model.residual, rows["is_correct"] - probability),
            (model.evidence, probability * (1 - probability)),
        )
    )
    return _logistic(scores + residual / (evidence + _NGRAM_PRIOR))
