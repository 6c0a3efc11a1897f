"""Hashed counts of source and target suffix pairs, and of the letter n-grams of copied words."""

import numpy as np

from phrasewright.analogy.lexicon import Lexicon
from phrasewright.analogy.spellings import SPACE, Letters, are_equal, get_letters, hash_letters
from phrasewright.kernels.arrays import Flags, Floats
from phrasewright.kernels.jit import inlined, kernel, subroutine

_PAIR, _SOURCE, _TARGET, _COPIED, _TRANSLATED = range(1, 6)  # what a hash counts
_SUFFIX_LENGTHS = (1, 2, 4)  # lengths of source endings, each smoothed towards the one before
_PRIOR_WORDS = 8.0
_NGRAM_LENGTH = 3
_MAX_BUCKETS = 1 << 16


def count_affixes(lexicon: Lexicon, usable: Flags) -> Floats:
    """Return the hashed count table for the sources of `lexicon` that the mask `usable` selects."""
    counts = np.zeros(min(1 << (64 * len(usable)).bit_length(), _MAX_BUCKETS), np.float32)
    _fill_counts(lexicon, usable, counts)
    return counts


@inlined
def _get_bucket(counts: Floats, key: int) -> int:
    return key & (len(counts) - 1)


@inlined
def _hash_suffix(key_type: int, word: Letters, length: int) -> int:
    return hash_letters(key_type, word, max(len(word) - length, 0), len(word))


@inlined
def _hash_target_form(target: Letters) -> int:
    """Return a hash of the last two letters of `target` and its number of spaces."""
    key = _hash_suffix(_TARGET, target, 2)
    for letter in target:
        key += letter == SPACE
    return key


@inlined
def _hash_ngram(key_type: int, word: Letters, end: int) -> int:
    return hash_letters(
        key_type + 8 * (end > len(word)), word, max(end - _NGRAM_LENGTH, 0), min(end, len(word))
    )


@kernel
def _fill_counts(lexicon: Lexicon, usable: Flags, counts: Floats) -> None:
    for source in range(len(usable)):
        if not usable[source]:
            continue
        word = get_letters(lexicon.sources, source)
        for entry in lexicon.entries[lexicon.starts[source] : lexicon.starts[source + 1]]:
            target = get_letters(lexicon.targets, entry.target)
            target_form, key_type = (
                _hash_target_form(target),
                _COPIED if are_equal(word, target) else _TRANSLATED,
            )
            for key in (target_form, _TARGET):
                counts[_get_bucket(counts, key)] += entry.share
            for length in _SUFFIX_LENGTHS:
                counts[_get_bucket(counts, _hash_suffix(_SOURCE, word, length))] += entry.share
                counts[_get_bucket(counts, _hash_suffix(target_form + _PAIR, word, length))] += entry.share
            if source < lexicon.first_phrase[0]:
                counts[_get_bucket(counts, key_type)] += entry.share
                for end in range(2, len(word) + 2):
                    counts[_get_bucket(counts, _hash_ngram(key_type, word, end))] += entry.share


@subroutine
def score_ending(counts: Floats, word: Letters, target: Letters) -> float:
    """Return the pointwise mutual information of the suffixes of `word` and `target`."""
    target_form = _hash_target_form(target)
    marginal = probability = (counts[_get_bucket(counts, target_form)] + 1.0) / (
        counts[_get_bucket(counts, _TARGET)] + 100.0
    )
    for length in _SUFFIX_LENGTHS:
        total = counts[_get_bucket(counts, _hash_suffix(_SOURCE, word, length))]
        joint_count = min(counts[_get_bucket(counts, _hash_suffix(target_form + _PAIR, word, length))], total)
        probability = (joint_count + _PRIOR_WORDS * probability) / (total + _PRIOR_WORDS)
    return np.log(probability / marginal)


@subroutine
def compute_copy_log_odds(counts: Floats, word: Letters) -> float:
    """Return the log odds that `word` is copied, averaged over its letter n-grams."""
    copied, translated = (
        counts[_get_bucket(counts, _COPIED)] + 1.0,
        counts[_get_bucket(counts, _TRANSLATED)] + 10.0,
    )
    copy_rate, total = copied / (copied + translated), 0.0
    for end in range(2, len(word) + 2):
        copied = counts[_get_bucket(counts, _hash_ngram(_COPIED, word, end))] + copy_rate
        total += np.log(
            copied / (counts[_get_bucket(counts, _hash_ngram(_TRANSLATED, word, end))] + 1 - copy_rate)
        )
    return total / len(word)
