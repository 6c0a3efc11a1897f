"""Translation options from option providers: terms, corrections, memory matches and guesses."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.decoder.context import TARGET_WORD
from phrasewright.backends.phrase.table.table import REORDERING
from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Longs, Records

PROVIDED_OPTION = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("word_offset", np.int32),  # into ProvidedOptions.words
        ("length", np.int32),
        ("feature", np.int32),  # the index of its provider's feature
        ("score_bonus", np.float32),  # the value of that feature
        ("unknown_count", np.int32),  # words that still count as unknown, because the option is only a guess
        ("is_constraint", np.int32),  # whether its span must use this or another constraint's words
        ("reordering", np.float32, (len(REORDERING),)),
    ],
    align=True,
)


class ProvidedOptions(NamedTuple):
    """The provided options of a batch, sorted by sentence and span.

    Constraint spans are equal or disjoint.
    """

    offsets: Longs  # [sentences + 1]
    options: Records  # PROVIDED_OPTION
    words: Records  # TARGET_WORD, whose anchors are not used
    excluded: Sentences  # for each sentence, the table entries that it may not use


def create_empty_provided_options(sentence_count: int) -> ProvidedOptions:
    """Return an instance with no options for `sentence_count` sentences."""
    offsets = np.zeros(sentence_count + 1, np.int64)
    excluded = Sentences(np.zeros(0, np.int32), offsets)
    return ProvidedOptions(offsets, np.zeros(0, PROVIDED_OPTION), np.zeros(0, TARGET_WORD), excluded)
