"""Pruning thresholds and sampling for large corpora."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.table.extract import MAX_PHRASE_LENGTH
from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Flags

MAX_SAMPLE_TOKENS = 8_000_000  # for every model but the phrase table and the language model


class Pruning(NamedTuple):
    """Thresholds for long singleton phrases and n-grams, which add much to size and little to quality."""

    max_singleton_length: int  # source tokens of a phrase that occurs once
    min_pruned_lm_order: int | None  # singleton n-grams of this order and above are pruned


_PRUNING_BY_TOKEN_COUNT = {50_000_000: Pruning(1, 3), 10_000_000: Pruning(2, 4), 1_500_000: Pruning(3, 5)}


def select_pruning(token_count: int) -> Pruning:
    """Return the pruning thresholds for a corpus of `token_count` target tokens."""
    return next(
        (pruning for size, pruning in _PRUNING_BY_TOKEN_COUNT.items() if token_count > size),
        Pruning(MAX_PHRASE_LENGTH, None),
    )


def sample_evenly(selected: Flags, share: float) -> Flags:
    """Return a mask of about `share` of the `selected` pairs, evenly spaced; `selected` if `share` >= 1."""
    if share >= 1:
        return selected
    indices, sample = np.flatnonzero(selected), np.zeros_like(selected)
    sample[indices[np.arange(0, len(indices) - 0.5, 1 / share).astype(np.int64)]] = True
    return sample


def sample_sentences(text: Sentences, selected: Flags, max_tokens: int = MAX_SAMPLE_TOKENS) -> Flags:
    """Return a mask of evenly spaced `selected` sentences of `text`, with up to about `max_tokens` tokens."""
    return sample_evenly(selected, max_tokens / max(int(text.get_lengths()[selected].sum()), 1))
