"""The part of the alignment lattice that is searched. Node (i, j) follows i source and j target sentences."""

from typing import NamedTuple

import numpy as np

from phrasewright.kernels.arrays import Longs, compute_offsets
from phrasewright.kernels.jit import inlined

MAX_BEAD_SIZE = 4  # sentences on one side
OUTSIDE = -1


class Band(NamedTuple):
    """A range of columns in each of some consecutive rows. `starts` and `stops` are non-decreasing."""

    first_row: int
    starts: Longs  # [rows]
    stops: Longs  # [rows]
    offsets: Longs  # [rows + 1] the index of each row's first node

    @classmethod
    def from_edges(cls, first_row: int, starts: Longs, stops: Longs) -> Band:
        """Return the band with the columns from `starts[i]` up to `stops[i]` in row `first_row + i`."""
        return cls(int(first_row), starts, stops, compute_offsets(stops - starts))

    @property
    def size(self) -> int:
        return int(self.offsets[-1])

    def transpose(self) -> Band:
        """Return the band with rows and columns exchanged."""
        columns = np.arange(self.starts[0], self.stops[-1])
        starts, stops = (np.searchsorted(edge, columns, "right") for edge in (self.stops, self.starts))
        return Band.from_edges(self.starts[0], self.first_row + starts, self.first_row + stops)

    def extend_left(self) -> Band:
        """Return the band widened on the left to include the sentences of every bead that ends in it."""
        return Band.from_edges(self.first_row, np.maximum(self.starts - MAX_BEAD_SIZE, 0), self.stops)


def build_band(waypoints: Longs, margin: int) -> Band:
    """Return the band of all paths through `waypoints`, widened by `margin`.

    `waypoints` is monotonic (row, column) nodes, starting at (0, 0).
    """
    rows, columns = waypoints.T
    all_rows = np.arange(rows[-1] + 1)
    previous_waypoints = np.maximum(np.searchsorted(rows, all_rows - margin, "left") - 1, 0)
    next_waypoints = np.minimum(np.searchsorted(rows, all_rows + margin, "right"), len(rows) - 1)
    return Band.from_edges(
        0,
        np.maximum(columns[previous_waypoints] - margin, 0),
        np.minimum(columns[next_waypoints] + margin, columns[-1]) + 1,
    )


@inlined
def get_node_index(band: Band, row: int, column: int) -> int:
    """Return the index of node (`row`, `column`) in `band`, or `OUTSIDE`."""
    row -= band.first_row
    if 0 <= row < len(band.starts) and band.starts[row] <= column < band.stops[row]:
        return band.offsets[row] + column - band.starts[row]
    return OUTSIDE
