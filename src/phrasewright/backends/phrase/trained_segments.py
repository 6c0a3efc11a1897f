"""The record of the memory segments that a phrase table was extracted from."""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from phrasewright.kernels.arrays import Ints, Longs, are_offsets, have_same_layout


class TrainedSegments(NamedTuple):
    """The ids, target offsets and checksums of the segments in a phrase table."""

    segment_ids: Ints  # ascending
    offsets: Longs  # [segments + 1] of their targets in `PhraseTable.words`
    checksums: Longs  # of their targets

    def is_valid(self, word_count: int) -> bool:
        """Return whether the arrays fit each other and a table with `word_count` words of text."""
        return (
            have_same_layout(self, NO_TRAINED_SEGMENTS)
            and len(self.segment_ids) == len(self.checksums) == len(self.offsets) - 1
            and are_offsets(self.offsets, int(self.offsets[-1]))
            and int(self.offsets[-1]) <= word_count
        )


NO_TRAINED_SEGMENTS = TrainedSegments(np.zeros(0, np.int32), np.zeros(1, np.int64), np.zeros(0, np.int64))


def compute_checksum(target: str) -> int:
    """Return the value that `TrainedSegments.checksums` has for this text."""
    return crc32(target.encode(errors="replace"))
