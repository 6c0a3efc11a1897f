"""Compact storage of many strings in flat arrays, which needs far less memory than a list of `str`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from phrasewright.kernels.arrays import Array, Longs, compute_offsets

_BATCH_SIZE = 50_000


class PackedStrings(NamedTuple):
    """A sequence of strings, stored as byte ranges of one buffer."""

    data: Array  # UTF-8
    starts: Longs
    ends: Longs

    @classmethod
    def from_strings(cls, strings: Iterable[str]) -> PackedStrings:
        """Return a packed copy of `strings`."""
        data, lengths = encode_strings(strings)
        return cls.from_offsets(data, compute_offsets(lengths))

    @classmethod
    def from_offsets(cls, data: Array, offsets: Longs) -> PackedStrings:
        """Return the strings that `offsets` ([strings + 1]) delimits in the UTF-8 buffer `data`."""
        return cls(data, offsets[:-1], offsets[1:])

    @property
    def size(self) -> int:
        return len(self.starts)

    def select_strings(self, selection: Array | slice) -> PackedStrings:
        """Return the strings in `selection` (a mask, indices or a slice), sharing this buffer."""
        return PackedStrings(self.data, self.starts[selection], self.ends[selection])

    def get_string(self, index: int) -> str:
        """Return the decoded string at `index`."""
        return str(self.data.data[self.starts[index] : self.ends[index]], "utf-8", "surrogatepass")

    def iter_strings(self) -> Iterator[str]:
        """Yield the decoded strings in order."""
        data = self.data.data
        for first in range(0, self.size, _BATCH_SIZE):
            _, starts, ends = self.select_strings(slice(first, first + _BATCH_SIZE))
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
                yield str(data[start:end], "utf-8", "surrogatepass")


def encode_strings(strings: Iterable[str]) -> tuple[Array, Longs]:
    """Return the concatenated UTF-8 bytes of `strings`, and the byte length of each."""
    encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
    return np.frombuffer(b"".join(encoded), np.uint8), np.fromiter(map(len, encoded), np.int64, len(encoded))
