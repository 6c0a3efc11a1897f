"""The decoder's input sentence, and the buffers that hold its translation options."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.decoder.context import (
    TARGET_WORD,
)
from phrasewright.backends.phrase.decoder.model import SearchParameters
from phrasewright.backends.phrase.table.table import ORIENTATIONS
from phrasewright.corpus.vocabulary import UNKNOWN
from phrasewright.kernels.arrays import Ints, Longs, Record, Records
from phrasewright.kernels.jit import inlined

# Special entry values: a copy of the source word, or provided option number `FIRST_PROVIDED - entry`.
COPY, FIRST_PROVIDED = -1, -2

OPTION = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("entry", np.int32),
        ("word_offset", np.int32),  # into Options.words
        ("length", np.int32),
        ("first_anchor", np.int32),  # in target order
        ("last_anchor", np.int32),
        ("jumps", np.float32),  # the order model's score between those two
        ("skip_score", np.float32),  # its score for the source words that anchor no target word
        ("sense", np.float32),  # the sense model's score for its words
        ("unlikely_sense", np.float32),
        ("score", np.float32),  # weighted, without context
        ("estimate", np.float32),  # `score` plus an estimate of the context features
        ("monotone_estimate", np.float32),  # `estimate` plus monotone transitions in and out
        ("backward", np.float32, (len(ORIENTATIONS),)),  # weighted
        ("forward", np.float32, (len(ORIENTATIONS),)),
    ],
    align=True,
)
START = 0  # the empty option that every translation begins with


class Sentence(NamedTuple):
    """One source sentence with its constraints and provided options."""

    words: Ints
    copies: Ints  # each word's id in the target vocabulary, used if it is copied
    rules: Ints  # each word's Movement
    senses: Records  # each word's SENSE; empty if there is no such model
    provided: Records  # PROVIDED_OPTION
    provided_words: Records
    excluded_entries: Ints
    forced_target: Ints  # if not empty, the only translation allowed


class Options(NamedTuple):
    """The translation options of one sentence."""

    options: Records  # OPTION; the last is scratch
    words: Records  # TARGET_WORD
    ranked: Ints  # [source words, longest phrase, table limit] the options of each span, best first
    counts: Ints  # [source words, longest phrase]
    max_lengths: Ints  # [source words] the length of the longest span with options at each start
    constraints: Ints  # [source words] the first constraint that covers each word
    used: Longs  # [2] of options and of words
    heap: Longs


class BufferSizes(NamedTuple):
    """The maximum sizes that a workspace supports."""

    words: int
    max_source_length: int  # of its options
    provided: int
    provided_words: int


def create_options(
    sizes: BufferSizes, max_entry_lengths: tuple[int, int], parameters: SearchParameters
) -> Options:
    """Return option buffers for `sizes`. `max_entry_lengths` is the table's (source, target) maximum."""
    spans = sizes.words, sizes.max_source_length
    entry_count = sizes.words * max_entry_lengths[0] * parameters.table_limit + 2
    options = np.zeros(entry_count + sizes.provided, OPTION)
    options["last_anchor"][START] = -1
    return Options(
        options,
        np.zeros(entry_count * max_entry_lengths[1] + sizes.provided_words, TARGET_WORD),
        np.zeros((*spans, parameters.table_limit), np.int32),
        np.zeros(spans, np.int32),
        np.zeros(sizes.words, np.int32),
        np.zeros(sizes.words, np.int32),
        np.zeros(2, np.int64),
        np.zeros(max(parameters.entries_read, parameters.table_limit) + sizes.provided + 2, np.int64),
    )


@inlined
def get_word_span(option: Record) -> slice:
    """Return the slice of `Options.words` that holds the words of `option`."""
    return slice(option.word_offset, option.word_offset + option.length)


@inlined
def has_words_at(words: Records, forced_target: Ints, position: int) -> bool:
    """Return whether `forced_target` contains the TARGET_WORD records `words` at `position`."""
    if position + len(words) > len(forced_target):
        return False
    matches = True
    for offset, target in enumerate(words):
        matches &= max(target.word, UNKNOWN) == forced_target[position + offset]
    return matches
