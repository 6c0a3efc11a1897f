"""Training of the sense model from word links, one ambiguous word at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from phrasewright.backends.phrase.senses.cues import CUE, MAX_CUES, find_cues
from phrasewright.backends.phrase.senses.model import (
    CHOICES,
    NO_CHOICE,
    NO_HEAD,
    OTHER,
    UNIT,
    SenseModel,
    apply_log_softmax,
    create_empty_sense_model,
)
from phrasewright.corpus.sentences import AlignedText, Sentences
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.kernels.arrays import (
    Array,
    Floats,
    Ints,
    Longs,
    Records,
    compute_offsets,
    rank_keys,
    sort_into_runs,
)
from phrasewright.kernels.hashing import ABSENT, HashTable, claim_slot, clear_table, create_hash_table
from phrasewright.kernels.jit import f32, i64, kernel
from phrasewright.kernels.lanes import add, load, multiply, multiply_add, splat, store, sum_lanes

_MIN_COUNT, _MIN_FRACTION = 15, 0.02  # of a translation, to be a choice
_MAX_EXAMPLES = 6000  # of one word
_CUES_PER_EXAMPLE = 0.25  # the number of cues kept, relative to the example count
_LEARNING_RATE, _INITIAL_ACCUMULATOR = 0.1, 1.0
_EPOCHS = 3
_LOSS_SMOOTHING = 200.0  # added to a loss, so that a rare word shows no distant gain by chance


class _Examples(NamedTuple):
    """The occurrences of one word, each as a row of cue ids."""

    rows: Sentences
    labels: Ints
    keys: Ints  # [cues]


def train_sense_model(
    text: AlignedText, classes: Ints, seed: int, report: Callable[[float], None]
) -> SenseModel:
    """Return a model trained on `text` with the source word `classes`. `report` receives the progress."""
    random, translations = np.random.default_rng(seed), _find_translations(text)
    tokens, runs = sort_into_runs(text.source.words)
    sentence_indices, table = text.source.get_sentence_indices(), create_hash_table(_MAX_EXAMPLES * MAX_CUES)
    head, parts = np.full(len(classes), NO_HEAD, np.int32), list[tuple[Any, ...]]()
    for run in np.flatnonzero(np.diff(runs) >= 2 * _MIN_COUNT).tolist():
        sample = random.permutation(tokens[runs[run] : runs[run + 1]])[:_MAX_EXAMPLES]
        word, (choices, labels) = text.source.words[sample[0]], _select_choices(translations[sample])
        if word >= FIRST_WORD and choices[1] != NO_CHOICE:
            head[word] = len(parts)
            rows, keys = _index_cues(text.source, classes, sample, sentence_indices[sample], table)
            parts.append((choices, *_fit_classifier(_Examples(rows, labels, keys))))
            report(runs[run] / runs[-1])
    if not parts:
        return create_empty_sense_model()
    all_choices, priors, biases, distant_gains, all_keys, weights = zip(*parts, strict=True)
    offsets = compute_offsets(np.array([len(keys) for keys in all_keys]))
    tables = np.array(all_choices), np.array(priors), np.array(biases), np.array(distant_gains, np.float32)
    return SenseModel(head, classes, *tables, offsets, np.concatenate(all_keys), np.concatenate(weights))


def _find_translations(text: AlignedText) -> Ints:
    """Return, for each source token, the linked target word with the strongest association, or NO_CHOICE."""
    source, target = text.source.words[text.links.source], text.target.words[text.links.target]
    pair, _ = rank_keys(source.astype(np.int64) << 31 | target)
    pair_counts = np.bincount(pair)[pair]
    # The strength is packed into the high bits, so that the largest value is that of the strongest link.
    strength = (np.log(pair_counts * pair_counts / np.bincount(target)[target]) * 100).astype(
        np.int64
    ) + 10_000
    best = np.full(len(text.source.words), NO_CHOICE, np.int64)
    np.maximum.at(best, text.links.source, strength << 32 | target)
    return best.astype(np.int32)


def _select_choices(translations: Ints) -> tuple[Ints, Ints]:
    """Return a word's choices, and the choice index of each of its `translations`."""
    words, word_indices, counts = np.unique(translations, return_inverse=True, return_counts=True)
    counts[words < FIRST_WORD] = 0
    common = np.argsort(-counts, kind="stable")[:OTHER]
    common = common[counts[common] >= max(_MIN_COUNT, _MIN_FRACTION * len(translations))]
    choices, labels = np.full(OTHER, NO_CHOICE, np.int32), np.full(len(words), OTHER, np.int32)
    choices[: len(common)], labels[common] = words[common], np.arange(len(common))
    return choices, labels[word_indices]


def _index_cues(
    text: Sentences, classes: Ints, tokens: Longs, sentences: Ints, full_table: HashTable
) -> tuple[Sentences, Ints]:
    size = len(tokens) * MAX_CUES
    rows = Sentences(np.empty(size, np.int32), np.zeros(len(tokens) + 1, np.int64))
    keys, table = (
        np.empty(size, np.int32),
        HashTable(full_table.slots[: 1 << size.bit_length()], full_table.generation),
    )
    count = _collect_cues(text, classes, tokens, sentences, np.empty(MAX_CUES, CUE), table, rows, keys)
    return rows._replace(words=rows.words[: rows.offsets[-1]]), keys[:count]


@kernel
def _collect_cues(
    text: Sentences,
    classes: Ints,
    tokens: Longs,
    sentences: Ints,
    cues: Records,
    table: HashTable,
    rows: Sentences,
    keys: Ints,
) -> int:
    clear_table(table)
    count = filled = i64(0)
    for row, sentence in enumerate(sentences):
        words = text.words[text.offsets[sentence] : text.offsets[sentence + 1]]
        for cue in cues[: find_cues(words, classes, tokens[row] - text.offsets[sentence], cues)]:
            slot = claim_slot(table, cue.key)
            if slot.value == ABSENT:
                slot.value, keys[count] = count, cue.key
                count += 1
            rows.words[filled] = slot.value
            filled += 1
        rows.offsets[row + 1] = filled
    return count


def _fit_classifier(examples: _Examples) -> tuple[Floats, Floats, float, Ints, Array]:
    """Return a word's priors, biases and distant gain, and its most important cues' keys and weights."""
    counts = np.bincount(examples.labels, minlength=CHOICES) + 0.5
    priors, cue_counts = np.log(counts / counts.sum()).astype(np.float32), np.bincount(examples.rows.words)
    weights, _, loss = _run_adagrad(examples, priors, cue_counts > 1, 1)
    near_loss = _run_adagrad(examples, priors, (cue_counts > 1) & (examples.keys & 1 == 0), 1)[2]
    importance = np.einsum("ij,ij->i", weights, weights) * np.sqrt(cue_counts)
    kept = np.argsort(-importance, kind="stable")[: int(_CUES_PER_EXAMPLE * len(examples.labels))]
    kept = kept[np.argsort(examples.keys[kept])]
    weights, biases, _ = _run_adagrad(examples, priors, np.isin(np.arange(len(cue_counts)), kept), _EPOCHS)
    stored = np.clip(np.rint(weights[kept] / UNIT), -127, 127).astype(np.int8)
    return priors, biases, (near_loss - loss) / (near_loss + _LOSS_SMOOTHING), examples.keys[kept], stored


def _run_adagrad(
    examples: _Examples, priors: Floats, is_used: Array, epochs: int
) -> tuple[Floats, Floats, float]:
    """Return the cue weights, the biases, and the first epoch's loss, which is on unseen examples."""
    weights = np.zeros((len(is_used) + 1, CHOICES), np.float32)
    weights[-1] = priors
    squared_gradients = np.append(
        np.where(is_used, _INITIAL_ACCUMULATOR, np.inf), _INITIAL_ACCUMULATOR
    ).astype(np.float32)
    losses = [
        _run_epoch(examples, weights, squared_gradients, _LEARNING_RATE, np.empty(CHOICES, np.float32))
        for _ in range(epochs)
    ]
    return weights[:-1], weights[-1].copy(), losses[0]


@kernel
def _run_epoch(
    examples: _Examples, weights: Floats, squared_gradients: Floats, learning_rate: float, logits: Floats
) -> float:
    """Run one Adagrad epoch, with one accumulator for each cue, and return the loss.

    The last row is the biases.
    """
    rows, loss = examples.rows, 0.0
    for row, label in enumerate(examples.labels):
        cues, summed = rows.words[rows.offsets[row] : rows.offsets[row + 1]], load(weights[-1], 0)
        for cue in cues:
            summed = add(summed, load(weights[cue], 0))
        store(logits, 0, summed)
        apply_log_softmax(logits)
        loss -= logits[label]
        for choice in range(CHOICES):
            logits[choice] = (choice == label) - np.exp(logits[choice])
        error = load(logits, 0)
        squared = sum_lanes(multiply(error, error))
        for index in range(len(cues) + 1):
            cue = cues[index] if index < len(cues) else len(weights) - 1
            squared_gradients[cue] += squared
            step = splat(f32(learning_rate) / np.sqrt(squared_gradients[cue]))
            store(weights[cue], 0, multiply_add(step, error, load(weights[cue], 0)))
    return loss
