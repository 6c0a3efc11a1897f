"""The seed lexicon and the target vocabulary, sorted so that a word's relatives are its neighbours."""

from collections.abc import Mapping
from itertools import pairwise
from operator import itemgetter
from typing import Annotated, NamedTuple

import numpy as np

from phrasewright.analogy.spellings import (
    SPACE,
    Letters,
    Spellings,
    are_equal,
    are_valid_spellings,
    build_fold_table,
    count_common_prefix,
    count_common_suffix,
    fold_letter,
    get_letters,
    hash_folded,
    pack_spellings,
)
from phrasewright.kernels.arrays import (
    Floats,
    Ints,
    Longs,
    Records,
    are_in_range,
    are_offsets,
    compute_offsets,
)
from phrasewright.kernels.jit import i64, inlined, kernel, subroutine
from phrasewright.runtime.records import StorageKey

ENTRY = np.dtype([("target", np.int32), ("share", np.float32)], align=True)
MAX_PHRASE_WORDS = 3  # in a phrase
_SMOOTHING_COUNT = 0.5  # added to the count of a source, because a link seen once is often wrong
MAX_ENTRIES = 7  # of one source
_MIN_RELATIVE_WEIGHT = 0.01


class Lexicon(NamedTuple):
    """Source words and phrases with their translations, and the target vocabulary."""

    sources: Spellings  # in lower case: the words, then the phrases, each sorted ignoring accents
    suffix_order: Annotated[Ints, StorageKey("backwards")]  # the same two ranges, each sorted by suffix
    first_phrase: Longs  # [1]
    starts: Ints  # [sources + 1] of each source's entries, which come best first
    entries: Records  # ENTRY
    targets: Spellings  # the vocabulary in the order of `keys`, then the phrases among the translations
    keys: Longs  # [vocabulary] `hash_folded` of each word, ascending
    counts: Floats  # [vocabulary]
    fold_table: Annotated[Letters, StorageKey("plain")]  # see `build_fold_table`


def build_lexicon(
    translations: Mapping[str, Mapping[str, float]], vocabulary: Mapping[str, float]
) -> tuple[Lexicon, list[str]]:
    """Return the lexicon of `translations` and its sorted sources.

    Every word of a translation must be in `vocabulary`, which maps words to counts.
    """
    words, table = list(vocabulary), build_fold_table()
    packed = pack_spellings(list(translations))
    folded = np.concatenate([table, np.arange(len(table), 1 << 16, dtype=np.uint16)])[packed.letters]
    # Big-endian bytes sort as the kernels compare, and reversed little-endian ones do so from the end.
    starts, ends = (folded.astype(order).tobytes() for order in (">u2", "<u2"))
    spans = pairwise((2 * packed.offsets).tolist())
    rows = sorted(
        (" " in source, starts[first:end], source, ends[first:end][::-1])
        for source, (first, end) in zip(translations, spans, strict=True)
    )
    sources, endings = [row[2] for row in rows], [(row[0], row[3]) for row in rows]
    keys = np.empty(len(words), np.int64)
    _fill_folded_hashes(table, pack_spellings(words), keys)
    order = np.argsort(keys, kind="stable")
    targets = {words[word]: index for index, word in enumerate(order.tolist())}
    best = [_select_top_entries(translations[source]) for source in sources]
    entries = [
        (targets.setdefault(target, len(targets)), share)
        for translations_of_source in best
        for target, share in translations_of_source
    ]
    lexicon = Lexicon(
        pack_spellings(sources),
        np.array(sorted(range(len(sources)), key=endings.__getitem__), np.int32),
        np.array([sum(not row[0] for row in rows)], np.int64),
        compute_offsets(np.fromiter(map(len, best), np.int64)).astype(np.int32),
        np.array(entries, ENTRY),
        pack_spellings(list(targets)),
        keys[order],
        np.fromiter(vocabulary.values(), np.float32)[order],
        table,
    )
    return lexicon, sources


def _select_top_entries(weights: Mapping[str, float]) -> list[tuple[str, float]]:
    total = sum(weights.values()) + _SMOOTHING_COUNT
    ranked = sorted(weights.items(), key=itemgetter(1), reverse=True)[:MAX_ENTRIES]
    return [
        (target, weight / total) for target, weight in ranked if weight >= _MIN_RELATIVE_WEIGHT * ranked[0][1]
    ]


def is_valid_lexicon(lexicon: Lexicon) -> bool:
    """Return whether the lengths, offsets and indices of `lexicon` are consistent."""
    sources, targets = len(lexicon.sources.offsets) - 1, len(lexicon.targets.offsets) - 1
    return (
        are_valid_spellings(lexicon.sources)
        and are_valid_spellings(lexicon.targets)
        and len(lexicon.suffix_order) == len(lexicon.starts) - 1 == sources
        and are_in_range(lexicon.suffix_order, sources)
        and len(lexicon.first_phrase) == 1
        and are_in_range(lexicon.first_phrase, sources + 1)
        and are_offsets(lexicon.starts, len(lexicon.entries))
        and are_in_range(lexicon.entries["target"], targets)
        and len(lexicon.keys) == len(lexicon.counts) <= targets
    )


@kernel
def _fill_folded_hashes(table: Letters, words: Spellings, keys: Longs) -> None:
    for word in range(len(keys)):
        keys[word] = hash_folded(table, get_letters(words, word))


@inlined
def find_lower_bound(keys: Longs, key: int) -> int:
    """Return the index of the first of the sorted `keys` that is at least `key`."""
    first, count = 0, len(keys)
    while count > 1:
        half = count >> 1
        first += half * (keys[first + half - 1] < key)
        count -= half
    return first + 1 if count and keys[first] < key else first


@inlined
def get_source_range(lexicon: Lexicon, word: Letters) -> tuple[int, int]:
    """Return the index range of all phrases if `word` has a space, and otherwise of all words."""
    for letter in word:
        if letter == SPACE:
            return lexicon.first_phrase[0], len(lexicon.suffix_order)
    return i64(0), lexicon.first_phrase[0]


@subroutine
def find_insertion_index(lexicon: Lexicon, word: Letters, by_suffix: bool) -> int:
    """Return the lower bound of `word` among the sources, in prefix order or `by_suffix`."""
    (first, end), table = get_source_range(lexicon, word), lexicon.fold_table
    while first < end:
        middle = (first + end) >> 1
        other = get_letters(lexicon.sources, i64(lexicon.suffix_order[middle]) if by_suffix else middle)
        common_length = (
            count_common_suffix(table, other, word) if by_suffix else count_common_prefix(table, other, word)
        )
        position = -1 - common_length if by_suffix else common_length
        if common_length < len(word) and (
            common_length == len(other)
            or fold_letter(table, other[position]) < fold_letter(table, word[position])
        ):
            first = middle + 1
        else:
            end = middle
    return first


@subroutine
def find_source(lexicon: Lexicon, word: Letters) -> int:
    """Return the index of `word` among the sources of `lexicon`, or -1."""
    for index in range(find_insertion_index(lexicon, word, False), len(lexicon.suffix_order)):
        other = get_letters(lexicon.sources, index)
        if are_equal(other, word):
            return index
        if len(other) != len(word) or count_common_prefix(lexicon.fold_table, other, word) < len(word):
            break
    return -1


@kernel
def get_min_word_count(lexicon: Lexicon, text: Letters) -> float:
    """Return the count of the rarest word of `text`; 0 if one is unknown or there are too many."""
    rarest, start, words = np.inf, 0, 0
    for end in range(len(text) + 1):
        if end == len(text) or text[end] == SPACE:
            word, count = text[start:end], 0.0
            key = hash_folded(lexicon.fold_table, word)
            for target in range(find_lower_bound(lexicon.keys, key), len(lexicon.keys)):
                if lexicon.keys[target] != key:
                    break
                if are_equal(get_letters(lexicon.targets, target), word):
                    count = lexicon.counts[target]
            rarest, start, words = min(rarest, count), end + 1, words + 1
    return rarest if words <= MAX_PHRASE_WORDS else 0.0
