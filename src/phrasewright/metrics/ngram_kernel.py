"""Clipped n-gram matches between sentences of ids, for BLEU, chrF, tuning and system combination."""

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Doubles, Ints, Longs
from phrasewright.kernels.hashing import (
    HashTable,
    claim_slot,
    clear_table,
    create_hash_table,
    get_value,
    mix_hash,
)
from phrasewright.kernels.jit import inlined, kernel

EMPTY_NGRAM_KEY = -1  # the hash seed; a valid word id as seed would hash that word to zero


def match_ngrams(
    hypotheses: Sentences, hypothesis_offsets: Longs, references: Sentences, max_order: int
) -> Doubles:
    """Return the clipped n-gram matches of `hypotheses`, with shape [hypotheses, max_order].

    The hypotheses of sentence `i` run from `hypothesis_offsets[i]` to `hypothesis_offsets[i + 1]`. Each
    sentence has the same number of consecutive `references`.
    """
    matches = np.zeros((hypotheses.size, max_order))
    if hypotheses.size:
        references_per_sentence = references.size // (len(hypothesis_offsets) - 1)
        capacity = max_order * int(np.diff(references.offsets[::references_per_sentence]).max(initial=1))
        _match_sentences(
            hypotheses,
            hypothesis_offsets,
            references,
            (create_hash_table(capacity), create_hash_table(capacity)),
            matches,
        )
    return matches


@kernel
def _match_sentences(
    hypotheses: Sentences,
    hypothesis_offsets: Longs,
    references: Sentences,
    tables: tuple[HashTable, HashTable],
    matches: Doubles,
) -> None:
    max_counts, counts = tables
    references_per_sentence = (len(references.offsets) - 1) // (len(hypothesis_offsets) - 1)
    for sentence in range(len(hypothesis_offsets) - 1):
        clear_table(max_counts)
        for index in range(sentence * references_per_sentence, (sentence + 1) * references_per_sentence):
            words = references.words[references.offsets[index] : references.offsets[index + 1]]
            _update_max_counts(words, max_counts, counts, matches.shape[1])
        for index in range(hypothesis_offsets[sentence], hypothesis_offsets[sentence + 1]):
            words = hypotheses.words[hypotheses.offsets[index] : hypotheses.offsets[index + 1]]
            _count_clipped_matches(words, max_counts, counts, matches[index])


@inlined
def increment_count(counts: HashTable, key: int) -> int:
    """Increment the count of `key` in `counts`, and return the new count."""
    slot = claim_slot(counts, key)
    slot.value = max(slot.value, 0) + 1
    return slot.value


@inlined
def _update_max_counts(words: Ints, max_counts: HashTable, counts: HashTable, max_order: int) -> None:
    """Raise `max_counts` to the n-gram counts of the reference `words`; these are the clipping limits."""
    clear_table(counts)
    for start in range(len(words)):
        key = EMPTY_NGRAM_KEY
        for word in words[start : start + max_order]:
            key = mix_hash(key, word)
            slot = claim_slot(max_counts, key)
            slot.value = max(slot.value, increment_count(counts, key))


@inlined
def _count_clipped_matches(words: Ints, max_counts: HashTable, counts: HashTable, matches: Doubles) -> None:
    """Add the clipped n-gram matches of the hypothesis `words` to `matches` [max_order]."""
    clear_table(counts)
    for start in range(len(words)):
        key = EMPTY_NGRAM_KEY
        for order, word in enumerate(words[start : start + len(matches)]):
            key = mix_hash(key, word)
            limit = get_value(max_counts, key)
            if limit <= 0:
                break
            matches[order] += increment_count(counts, key) <= limit
