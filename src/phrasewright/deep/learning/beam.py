"""The bounded, sorted list of moves that the beam searches share."""

from phrasewright.kernels.arrays import Floats, Ints
from phrasewright.kernels.jit import inlined


@inlined
def insert_move(
    scores: Floats, moves: Ints, count: int, width: int, score: float, move: tuple[int, int]
) -> int:
    """Insert `move` by `score` into the `count` sorted `moves`, keep `width`, and return the count."""
    if count == width and score <= scores[count - 1]:
        return count
    position = min(count, width - 1)
    while position and scores[position - 1] < score:
        scores[position] = scores[position - 1]
        moves[position, 0], moves[position, 1] = moves[position - 1, 0], moves[position - 1, 1]
        position -= 1
    scores[position] = score
    moves[position, 0], moves[position, 1] = move
    return min(count + 1, width)
