"""A word and bigram index over the sources of all corrections, and voting on the translations of a phrase."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.option_providers.compiled_correction import (
    BACKWARD,
    END,
    FIRST,
    FORWARD,
    LEFT,
    MAX_PHRASE_LENGTH,
    RIGHT,
    SOURCE_TOKEN,
)
from phrasewright.backends.phrase.table.table import ORIENTATIONS, REORDERING
from phrasewright.kernels.arrays import Floats, Ints, Record, Records
from phrasewright.kernels.hashing import ABSENT, HashTable, claim_slot, create_hash_table, get_value, mix_hash
from phrasewright.kernels.jit import i64, inlined, kernel, subroutine

_MAX_OCCURRENCES = 10  # the latest occurrences of a phrase
_MAX_VISITED = 4000  # occurrences of its first two words
MAX_OPTIONS_PER_PHRASE = 3  # translations of one source phrase
_VOTE_DECAY = 0.8  # an occurrence's vote, relative to that of the next later one
_WIDENED_VOTE = 0.3  # for a translation that includes unlinked words
_VOTE_SMOOTHING = 0.5  # added to the total of the votes
_MIN_SHARE = 0.1  # of the votes; a translation with less would lose to the phrase table
_PHRASE_BONUS, _LOG_SHARE_WEIGHT = -0.3, 0.3
_REJECTION_WEIGHT = 2.0  # enough to outweigh the table and the language model together
_ORIENTATION_COUNT = len(ORIENTATIONS)

CORRECTION_ROW = np.dtype(
    [(name, np.int32) for name in ("start", "end", "target_start", "is_active")], align=True
)
# One translation of a source phrase, from its latest occurrence.
CANDIDATE = np.dtype(
    [
        *((name, np.int32) for name in ("start", "end", "correction", "source_start", "first", "last")),
        ("is_paraphrase", np.int32),
        ("score", np.float32),
        ("rejection", np.float32),
        ("votes", np.float32),
        ("support", np.float32),  # the votes, with none reduced for unlinked words
        ("target_hash", np.int64),
        ("reordering", np.float32, (len(REORDERING),)),  # counts, and in the end log-probabilities
    ],
    align=True,
)


class CorrectionIndex(NamedTuple):
    """The arrays of the index. Corrections are in precedence order, and each array has spare capacity."""

    corrections: Records  # CORRECTION_ROW
    tokens: Records  # SOURCE_TOKEN
    correction_of_token: Ints
    target_words: Ints
    latest: HashTable  # from the hash of a word or bigram to its last token
    previous: Ints  # [tokens, 2] the token before this one that begins the same word, and the same bigram


def allocate_index(correction_count: int, token_count: int, word_count: int) -> CorrectionIndex:
    """Return an empty index with capacity for the given numbers of corrections, source tokens and words."""
    return CorrectionIndex(
        np.zeros(correction_count, CORRECTION_ROW),
        np.zeros(token_count, SOURCE_TOKEN),
        np.zeros(token_count, np.int32),
        np.zeros(word_count, np.int32),
        create_hash_table(token_count + token_count // 2),
        np.zeros((token_count, 2), np.int32),
    )


@inlined
def _hash_word(key: int) -> int:
    return mix_hash(1, key)


@kernel
def index_corrections(index: CorrectionIndex, first: int, end: int) -> None:
    """Add the tokens of the corrections from `first` to `end` to the hash table."""
    for row in range(first, end):
        correction = index.corrections[row]
        for token in range(correction.start, correction.end):
            index.correction_of_token[token], key = row, _hash_word(index.tokens[token].key)
            for order in range(min(2, correction.end - token)):
                slot = claim_slot(index.latest, mix_hash(key, index.tokens[token + 1].key) if order else key)
                index.previous[token, order], slot.value = slot.value, token


@inlined
def _is_occurrence(index: CorrectionIndex, token: int, phrase: Ints) -> bool:
    correction = index.corrections[index.correction_of_token[token]]
    if not correction.is_active or token + len(phrase) > correction.end:
        return False
    is_same = True
    for offset, key in enumerate(phrase):
        is_same &= index.tokens[token + offset].key == key
    return is_same


@inlined
def _initialise_candidate(
    index: CorrectionIndex, token: int, length: int, prior: Floats, candidate: Record
) -> None:
    candidate.correction, candidate.votes, candidate.rejection, candidate.is_paraphrase = (
        index.correction_of_token[token],
        0,
        0,
        False,
    )
    candidate.support = 0
    candidate.source_start = token - index.corrections[candidate.correction].start
    for source in index.tokens[token : token + length]:
        candidate.rejection += source.rejection
        candidate.is_paraphrase |= source.is_paraphrased
    for column, count in enumerate(prior):
        candidate.reordering[column] = count


@subroutine
def _add_votes(
    index: CorrectionIndex,
    token: int,
    length: int,
    vote: float,
    prior: Floats,
    candidates: Records,
    size: int,
) -> int:
    """Vote for the tightest target span of one occurrence and for its widenings. Return the new `size`."""
    span, base = (
        index.tokens[token].spans[length - 1],
        index.corrections[index.correction_of_token[token]].target_start,
    )
    for widening in range(4 if span[END] else 0):
        left, right = i64(span[LEFT]) * (widening >> 1), i64(span[RIGHT]) * (widening & 1)
        if (left > 0) * 2 + (right > 0) != widening:
            continue
        first, last, target_hash = span[FIRST] - left, span[END] + right, i64(0)
        for word in index.target_words[base + first : base + last]:
            target_hash = mix_hash(target_hash + 1, word)
        row = 0
        while row < size and candidates[row].target_hash != target_hash:
            row += 1
        candidate = candidates[row]
        if row == size:
            _initialise_candidate(index, token, length, prior, candidate)
            candidate.first, candidate.last, candidate.target_hash = first, last, target_hash
            size += 1
        candidate.votes += vote * (_WIDENED_VOTE if widening else 1.0)
        candidate.support += vote
        candidate.reordering[span[BACKWARD] % _ORIENTATION_COUNT] += 1
        candidate.reordering[_ORIENTATION_COUNT + span[FORWARD] % _ORIENTATION_COUNT] += 1
    return size


@subroutine
def _count_votes(index: CorrectionIndex, phrase: Ints, prior: Floats, candidates: Records) -> int:
    """Score the translations of `phrase` in `candidates`. Return their count, or -1 if it is not indexed."""
    order, key = min(len(phrase) - 1, 1), _hash_word(phrase[0])
    token = i64(get_value(index.latest, mix_hash(key, phrase[1]) if order else key))
    size, occurrence_count, total = i64(0), 0, 0.0
    for _ in range(_MAX_VISITED):
        if token == ABSENT or occurrence_count == _MAX_OCCURRENCES:
            break
        if _is_occurrence(index, token, phrase):
            size = _add_votes(
                index, token, len(phrase), _VOTE_DECAY**occurrence_count, prior, candidates, size
            )
            total += _VOTE_DECAY**occurrence_count
            occurrence_count += 1
        token = i64(index.previous[token, order])
    for candidate in candidates[:size]:
        candidate.rejection *= (candidate.support / total) ** 3
        candidate.votes /= total + _VOTE_SMOOTHING
        candidate.score = _PHRASE_BONUS + _LOG_SHARE_WEIGHT * np.log(candidate.votes)
        candidate.score += _REJECTION_WEIGHT * candidate.rejection
        orientation_count = candidate.reordering[0] + candidate.reordering[1] + candidate.reordering[2]
        for column in range(len(prior)):
            candidate.reordering[column] = np.log(candidate.reordering[column] / orientation_count)
    return size if occurrence_count else -1


@kernel
def _find_candidates(
    index: CorrectionIndex, keys: Ints, prior: Floats, candidates: Records, results: Records
) -> int:
    count = 0
    for start in range(len(keys)):
        for end in range(start + 1, min(start + MAX_PHRASE_LENGTH, len(keys)) + 1):
            size = _count_votes(index, keys[start:end], prior, candidates)
            if size < 0:
                break
            for _ in range(min(size, MAX_OPTIONS_PER_PHRASE)):
                best = 0
                for row in range(size):
                    best = row if candidates[row].score > candidates[best].score else best
                if candidates[best].votes >= _MIN_SHARE or candidates[best].score > _PHRASE_BONUS:
                    results[count] = candidates[best]
                    results[count].start, results[count].end = start, end
                    count += 1
                candidates[best].score = -np.inf
    return count


def find_candidates(index: CorrectionIndex, keys: Ints, prior: Floats) -> Records:
    """Return the CANDIDATE translations of each phrase of a sentence, sorted by span.

    `prior` has the orientation counts to start from.
    """
    results = np.empty(len(keys) * MAX_PHRASE_LENGTH * MAX_OPTIONS_PER_PHRASE, CANDIDATE)
    return results[: _find_candidates(index, keys, prior, np.empty(4 * _MAX_OCCURRENCES, CANDIDATE), results)]
