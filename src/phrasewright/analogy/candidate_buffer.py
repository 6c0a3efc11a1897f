"""A fixed-size buffer that accumulates the votes for one word's candidates and computes their features."""

from typing import NamedTuple

import numpy as np

from phrasewright.analogy.affix_counts import compute_copy_log_odds, score_ending
from phrasewright.analogy.lexicon import Lexicon
from phrasewright.analogy.probes import MAX_PROBES, PROBE
from phrasewright.analogy.spellings import (
    MAX_LENGTH,
    SPACE,
    Letters,
    compute_similarity,
    fold_letter,
    hash_letters,
)
from phrasewright.kernels.arrays import Floats, Ints, Record, Records
from phrasewright.kernels.jit import inlined, subroutine

# The features of a candidate, with their prior weights before fitting to an engine's words.
FEATURES = {
    "translation": -3.5,  # 1 for every candidate but the copy
    "votes": 0.8,  # of the analogies within the source language
    "share_of_votes": 1.0,
    "changed": 1.0,  # of those votes that change the neighbour's translation
    "rewritten": -0.5,  # the votes to change this translation into another
    "relative_score": 0.2,  # of the neighbours that have exactly this translation
    "accents": 1.5,  # whether one of those differs from the word only in accents
    "spelling": 0.8,  # the votes of the analogies across the languages
    "spelling_by_length": 0.0,
    "both": -0.6,
    "compound": 0.1,  # the votes for it as the translations of the word's two parts
    "compound_swapped": 0.0,  # the same, with the parts in the other order
    "stem": 0.0,  # the largest fraction of the word that a neighbour shares
    "similarity": 0.3,
    "close_similarity": 0.5,
    "ending": 0.1,
    "count": 0.1,
    "unseen": 0.0,  # only in a word list
    "more_words": -1.0,
    "capital": -0.5,
    "copy": -0.5,
    "copy_log_odds": 1.0,
    "copy_is_known": 2.0,
}
(
    _TRANSLATION,
    _VOTES,
    _SHARE_OF_VOTES,
    _CHANGED,
    _REWRITTEN,
    _RELATIVE_SCORE,
    _ACCENTS,
    _SPELLING,
    _SPELLING_BY_LENGTH,
    _BOTH,
    _COMPOUND,
    _COMPOUND_SWAPPED,
    _STEM,
    _SIMILARITY,
    _CLOSE_SIMILARITY,
    _ENDING,
    _COUNT,
    _UNSEEN,
    _MORE_WORDS,
    _CAPITAL,
    _COPY,
    _COPY_LOG_ODDS,
    _COPY_IS_KNOWN,
) = range(len(FEATURES))
COPY = 0  # the candidate that is the word itself
_CAPACITY = 64
VOTE_UNIT = 0.003
_CANDIDATE = np.dtype(
    [
        ("key", np.int64),
        *((name, np.float32) for name in ("votes", "changed", "rewritten", "relative_score", "spelling")),
        *((name, np.float32) for name in ("compound", "compound_swapped", "stem", "best", "count")),
        *((name, np.int32) for name in ("length", "rule", "neighbour", "translation")),
    ],
    align=True,
)


class CandidateBuffer(NamedTuple):
    """Preallocated arrays for one word's candidates."""

    # `rule`, `neighbour` and `translation` gave the `best` vote; the last row is the pending one
    candidates: Records
    texts: Letters  # [candidates, MAX_LENGTH]
    features: Floats  # [candidates, FEATURES]
    probes: Records
    lcs_row: Ints


def create_candidate_buffer() -> CandidateBuffer:
    """Return an empty buffer for `_CAPACITY` candidates and one pending row."""
    rows = _CAPACITY + 1
    return CandidateBuffer(
        np.zeros(rows, _CANDIDATE),
        np.zeros((rows, MAX_LENGTH), np.uint16),
        np.zeros((rows, len(FEATURES)), np.float32),
        np.zeros(MAX_PROBES, PROBE),
        np.zeros(MAX_LENGTH + 1, np.int32),
    )


def get_candidate_text(buffer: CandidateBuffer, index: int) -> str:
    """Return the text of the candidate at `index` in `buffer`."""
    return str(buffer.texts[index, : buffer.candidates["length"][index]].data, "utf-16-le", "replace")


@inlined
def copy_letters(text: Letters, output: Letters) -> None:
    """Copy `text` to the start of `output`."""
    for index in range(len(text)):
        output[index] = text[index]


@inlined
def reset_votes(candidate: Record) -> None:
    """Zero the votes and scores of `candidate`."""
    candidate.votes = candidate.changed = candidate.rewritten = candidate.relative_score = (
        candidate.spelling
    ) = 0
    candidate.compound = candidate.compound_swapped = candidate.stem = candidate.best = 0


@subroutine
def add_candidate(buffer: CandidateBuffer, count: int) -> int:
    """Merge the pending row into the `count` candidates of `buffer`, and return the new count.

    If the buffer is full, the candidate with the lowest best vote is evicted.
    """
    new = buffer.candidates[-1]
    new.key = hash_letters(0, buffer.texts[-1], 0, new.length)
    for old in buffer.candidates[:count]:
        if old.key == new.key:
            old.votes += new.votes
            old.changed += new.changed
            old.rewritten += new.rewritten
            old.relative_score += new.relative_score
            old.spelling += new.spelling
            old.compound += new.compound
            old.compound_swapped += new.compound_swapped
            old.stem = max(old.stem, new.stem)
            if new.best > old.best:
                old.best, old.rule = new.best, new.rule
                old.neighbour, old.translation = new.neighbour, new.translation
            return count
    slot = count
    if count == _CAPACITY:
        for other in range(COPY + 1, count):
            if buffer.candidates[other].best < buffer.candidates[slot].best:
                slot = other
    buffer.candidates[slot] = new
    copy_letters(buffer.texts[-1, : new.length], buffer.texts[slot])
    return min(count + 1, _CAPACITY)


@subroutine
def compute_features(
    lexicon: Lexicon, affix_counts: Floats, word: Letters, buffer: CandidateBuffer, count: int
) -> None:
    """Fill in `buffer.features` for the `count` candidates of `word`."""
    total_votes = VOTE_UNIT
    for candidate in buffer.candidates[:count]:
        total_votes += candidate.votes
    for index in range(count):
        candidate, values = buffer.candidates[index], buffer.features[index]
        text = buffer.texts[index, : candidate.length]
        for feature in range(len(values)):
            values[feature] = 0
        if index == COPY:
            values[_COPY], values[_COPY_LOG_ODDS] = 1, compute_copy_log_odds(affix_counts, word)
            values[_COPY_IS_KNOWN] = candidate.count > 0
            continue
        values[_TRANSLATION] = 1
        values[_VOTES] = np.log1p(candidate.votes / VOTE_UNIT)
        values[_SHARE_OF_VOTES] = np.sqrt(candidate.votes / total_votes)
        values[_CHANGED] = np.sqrt(candidate.changed / (candidate.votes + VOTE_UNIT))
        values[_REWRITTEN] = np.sqrt(
            candidate.rewritten / (candidate.rewritten + candidate.votes + VOTE_UNIT)
        )
        values[_RELATIVE_SCORE] = np.log1p(10 * candidate.relative_score)
        values[_SPELLING] = np.log1p(candidate.spelling / VOTE_UNIT)
        values[_SPELLING_BY_LENGTH] = (candidate.spelling > 0) * (min(len(word), 12) - 7) / 4
        values[_BOTH] = values[_VOTES] * values[_SPELLING] / 4
        values[_STEM], values[_ACCENTS] = candidate.stem, candidate.stem == 1
        values[_COMPOUND] = np.log1p(candidate.compound / VOTE_UNIT)
        values[_COMPOUND_SWAPPED] = np.log1p(candidate.compound_swapped / VOTE_UNIT)
        values[_SIMILARITY] = compute_similarity(lexicon.fold_table, word, text, buffer.lcs_row)
        values[_CLOSE_SIMILARITY] = max(4 * values[_SIMILARITY] - 3, 0)
        values[_ENDING] = score_ending(affix_counts, word, text)
        values[_COUNT] = np.log1p(candidate.count) / 2
        values[_UNSEEN] = candidate.count < 1
        values[_MORE_WORDS] = max(abs(count_spaces(text) - count_spaces(word)) - (candidate.compound > 0), 0)
        values[_CAPITAL] = text[0] < fold_letter(
            lexicon.fold_table, text[0]
        )  # most capitals have lower code points than their lower-case forms


@inlined
def count_spaces(text: Letters) -> int:
    """Return the number of spaces in `text`."""
    space_count = 0
    for letter in text:
        space_count += letter == SPACE
    return space_count
