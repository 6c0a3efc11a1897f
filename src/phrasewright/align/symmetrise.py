"""Merge the two directions' links (Och and Ney 2003; Koehn, Och and Marcu 2003)."""

from typing import NamedTuple

from phrasewright.align.settings import Symmetrisation
from phrasewright.kernels.arrays import Array
from phrasewright.kernels.jit import inlined

# Cell flags: chosen by each direction, high mean posterior, and linked in the result.
FORWARD, REVERSE, LIKELY, LINKED = 1, 2, 4, 8


class Heuristic(NamedTuple):
    """A symmetrisation heuristic, as conditions on cell flags."""

    all_of: int = 0  # link the cells that have all these flags
    any_of: int = 0  # and those with any of these
    grow: bool = False  # then add either direction's links next to a link, if one of their words is unlinked
    final_unlinked_words: int = 0  # then add either direction's links with this many unlinked words


HEURISTICS: dict[Symmetrisation, Heuristic] = {
    "posterior": Heuristic(any_of=LIKELY),
    "grow-diag-final-and": Heuristic(FORWARD | REVERSE, grow=True, final_unlinked_words=2),
    "grow-diag-final": Heuristic(FORWARD | REVERSE, grow=True, final_unlinked_words=1),
    "grow-diag": Heuristic(FORWARD | REVERSE, grow=True),
    "intersection": Heuristic(FORWARD | REVERSE),
    "union": Heuristic(any_of=FORWARD | REVERSE),
    "forward": Heuristic(any_of=FORWARD),
    "reverse": Heuristic(any_of=REVERSE),
}
_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


@inlined
def symmetrise_links(cells: Array, rows: int, columns: int, heuristic: Heuristic) -> None:
    """Set `LINKED` in the `cells` that `heuristic` selects.

    Row `rows` and column `columns`, just past the sentence pair, record which words have a link.
    """
    for i in range(rows):
        for j in range(columns):
            if cells[i, j] & heuristic.any_of or (
                heuristic.all_of and cells[i, j] & heuristic.all_of == heuristic.all_of
            ):
                _try_link(cells, (rows, columns), i, j, 0)
    while heuristic.grow and _grow_links(cells, rows, columns):
        pass
    if heuristic.final_unlinked_words:
        for direction in (FORWARD, REVERSE):
            for i in range(rows):
                for j in range(columns):
                    if cells[i, j] & direction:
                        _try_link(cells, (rows, columns), i, j, heuristic.final_unlinked_words)


@inlined
def _try_link(cells: Array, size: tuple[int, int], i: int, j: int, min_unlinked_words: int) -> bool:
    """Link cell (`i`, `j`) if at least `min_unlinked_words` of its words are unlinked; return whether so."""
    if int(cells[i, size[1]] == 0) + int(cells[size[0], j] == 0) < min_unlinked_words:
        return False
    cells[i, j] |= LINKED
    cells[i, size[1]] = cells[size[0], j] = LINKED
    return True


@inlined
def _grow_links(cells: Array, rows: int, columns: int) -> bool:
    has_grown = False
    for i in range(rows):
        for j in range(columns):
            if cells[i, j] & LINKED:
                for row_step, column_step in _NEIGHBOURS:
                    row, column = i + row_step, j + column_step
                    if 0 <= row < rows and 0 <= column < columns and cells[row, column] & (FORWARD | REVERSE):
                        has_grown |= _try_link(cells, (rows, columns), row, column, 1)
    return has_grown
