"""Length filters that exclude sentence pairs from phrase extraction."""

import numpy as np

from phrasewright.kernels.arrays import Flags, Longs

MAX_PAIR_LENGTH = 150  # tokens on either side; alignment time is cubic in the length
_MAX_LENGTH_RATIO = 4
_RATIO_ALLOWANCE = 3  # tokens, so that one word may become a short phrase

EMPTY_SIDE = "one side is empty"
NO_WORDS = "one side has no words"
TOO_LONG = f"longer than {MAX_PAIR_LENGTH} tokens"
BAD_LENGTH_RATIO = f"one side is over {_MAX_LENGTH_RATIO} times as long as the other"


def find_unusable_pairs(source_lengths: Longs, target_lengths: Longs) -> dict[str, Flags]:
    """Return, for each exclusion reason, a mask of the pairs that it excludes.

    `source_lengths` and `target_lengths` are [pairs]. The masks are disjoint.
    """
    shorter, longer = np.sort([source_lengths, target_lengths], axis=0)
    no_words = shorter == 0
    too_long = ~no_words & (longer > MAX_PAIR_LENGTH)
    bad_ratio = ~no_words & ~too_long & (longer > _MAX_LENGTH_RATIO * (shorter + _RATIO_ALLOWANCE))
    return {NO_WORDS: no_words, TOO_LONG: too_long, BAD_LENGTH_RATIO: bad_ratio}
