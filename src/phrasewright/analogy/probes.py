"""The first step: the ways in which a source word D can be the last term of an analogy `A : B = C : D`.

C is a neighbour of D in the lexicon, and shares its start or its end. What is left of the two is a change of
affixes, such as -e to -ité, whose hash leads to every pair A : B that shows the same change.

D's affixes alone lead to pairs across the languages, as in `activité : activity = futilité : ?`.
"""

import numpy as np

from phrasewright.analogy.lexicon import Lexicon, find_insertion_index, find_source, get_source_range
from phrasewright.analogy.spellings import (
    SPACE,
    Letters,
    count_common_prefix,
    count_common_suffix,
    get_letters,
    hash_letters,
)
from phrasewright.kernels.arrays import Records
from phrasewright.kernels.jit import i64, inlined, subroutine

PROBE = np.dtype(
    [("key", np.int64), ("neighbour", np.int32), ("stem", np.int16), ("by_end", np.bool_)], align=True
)
CROSS_LINGUAL = -1  # in place of a neighbour, for an analogy across the languages
MIN_STEM_LENGTH = 3
MAX_HEAD_LENGTH, MAX_TAIL_LENGTH = 3, 7  # that change across the languages
_MAX_AFFIX_LENGTH = 9
_PREFIX_WINDOW, _SUFFIX_WINDOW = 14, 5  # neighbours examined on either side
MAX_PROBES = 2 * (_PREFIX_WINDOW + _SUFFIX_WINDOW + 2) + (MAX_HEAD_LENGTH + 1) * (MAX_TAIL_LENGTH + 1)


@subroutine
def fill_probes(lexicon: Lexicon, word: Letters, probes: Records) -> int:
    """Write the probes of `word` to `probes`, and return their count."""
    first, end = get_source_range(lexicon, word)
    count = i64(0)
    for by_suffix in (False, True):
        source_index, window = (
            find_insertion_index(lexicon, word, by_suffix),
            _SUFFIX_WINDOW if by_suffix else _PREFIX_WINDOW,
        )
        for index in range(max(first, source_index - window), min(end, source_index + window + 1)):
            neighbour = i64(lexicon.suffix_order[index]) if by_suffix else index
            count = _add_neighbour(lexicon, word, neighbour, by_suffix, probes, count)
    if first or end > lexicon.first_phrase[0]:
        return _add_shorter_phrases(lexicon, word, probes, count)
    for head in range(MAX_HEAD_LENGTH + 1):
        for tail in range(min(MAX_TAIL_LENGTH, len(word) - head - MIN_STEM_LENGTH + 1) + 1):
            probe = probes[count]
            probe.key = hash_affixes(0, word, head, len(word) - tail)
            probe.neighbour, probe.stem = CROSS_LINGUAL, len(word) - head - tail
            count += 1
    return count


@inlined
def hash_affixes(key: int, word: Letters, start: int, end: int) -> int:
    """Return `key` mixed with the letters of `word` outside the stem from `start` to `end`."""
    return hash_letters(hash_letters(key, word, 0, start), word, end, len(word))


@subroutine
def _add_neighbour(
    lexicon: Lexicon, word: Letters, neighbour: int, by_suffix: bool, probes: Records, count: int
) -> int:
    other, empty_table = get_letters(lexicon.sources, neighbour), lexicon.fold_table[:0]
    stem = (
        count_common_suffix(empty_table, other, word)
        if by_suffix
        else count_common_prefix(empty_table, other, word)
    )
    shared = stem if by_suffix else count_common_prefix(lexicon.fold_table, other, word)
    longer = max(len(other), len(word))
    # Endings are shared by chance far more often than beginnings are.
    max_affix_length = min(_MAX_AFFIX_LENGTH, shared if by_suffix else 2 * shared)
    if stem == longer or shared < MIN_STEM_LENGTH + by_suffix or longer - shared > max_affix_length:
        return count
    head, other_head = (len(word) - stem, len(other) - stem) if by_suffix else (0, 0)
    probe = probes[count]
    probe.key = hash_affixes(hash_affixes(1, other, other_head, other_head + stem), word, head, head + stem)
    probe.neighbour, probe.by_end, probe.stem = neighbour, by_suffix, shared
    return count + 1


@inlined
def _add_shorter_phrases(lexicon: Lexicon, phrase: Letters, probes: Records, count: int) -> int:
    """Add probes for `phrase` without its first and without its last word; return the new `count`."""
    first_space, last_space = len(phrase), 0
    for index in range(len(phrase)):
        if phrase[index] == SPACE:
            first_space, last_space = min(first_space, index), index
    for by_suffix in (False, True):
        part = phrase[first_space + 1 :] if by_suffix else phrase[:last_space]
        source_index = find_source(lexicon, part)
        is_new = source_index >= 0
        for earlier in probes[:count]:
            is_new = is_new and earlier.neighbour != source_index
        if is_new:
            count = _add_neighbour(lexicon, phrase, source_index, by_suffix, probes, count)
    return count
