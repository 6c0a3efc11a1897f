"""How likely each link of one sentence pair is, in one direction.

IBM model 1 (Brown et al. 1993), the diagonal model 2 (Dyer et al. 2013) and the HMM (Vogel et al. 1996)
with empty words (Och and Ney 2003) and jumps that depend on the word jumped from (He 2007). Each of the
`emitted` words of one side is explained by one of the `given` words of the other, or by none.
"""

from typing import NamedTuple

import numpy as np

from phrasewright.kernels.arrays import Floats, Ints, Longs
from phrasewright.kernels.intrinsics import atomic_add
from phrasewright.kernels.jit import f32, i64, inlined
from phrasewright.kernels.lanes import LANES, add, load, multiply, multiply_add, splat, store, sum_lanes

MAX_JUMP = 7  # longer jumps share one parameter on each side
JUMP_COUNT = 2 * MAX_JUMP + 1
COUNT_UNIT = 1 << 20  # counts are integers, so that their sum does not depend on the order of threads
_TINY = f32(1e-12)  # keeps every path possible, and the arithmetic clear of slow subnormal numbers


class Trellis(NamedTuple):
    """Scratch space. Column 0 is the start of the sentence and column `1 + i` is given word `i`."""

    links: Floats  # [emitted, columns] emission probabilities on entry, link posteriors on return
    unlinked: Floats  # [emitted] the same for the empty word
    forward: Floats  # [emitted + 1, columns] where the path stands before each word
    linked_forward: Floats  # [emitted, columns] the part of `forward` that arrives by a link
    scale: Floats  # [emitted]
    transition: Floats  # [columns, columns] from, to
    transition_counts: Floats  # [columns, columns] expected use of each transition, over its probability
    backward: Floats  # [columns]
    emitted_backward: Floats  # [columns]


def create_trellis(longest: int) -> Trellis:
    side = (longest + 1) // LANES * LANES + LANES
    shapes = [(side, side), side, (side, side), (side, side), side, (side, side), (side, side), side, side]
    return Trellis(*(np.zeros(shape, np.float32) for shape in shapes))


@inlined
def get_padded_width(given: int) -> int:
    return given // LANES * LANES + LANES


@inlined
def compute_diagonal_posteriors(
    trellis: Trellis, given: int, emitted: int, tension: float, empty: float
) -> None:
    """Model 2 with a pull towards the diagonal. With no tension it is model 1."""
    # exp(-t|x - y|) is the smaller of exp(tx) / exp(ty) and its inverse: no exponential for each cell.
    rising, falling = trellis.emitted_backward, trellis.backward
    for i in range(1, given + 1):
        rising[i] = np.exp(tension * (i - 0.5) / given)
        falling[i] = 1 / rising[i]
    for j in range(emitted):
        row = trellis.links[j]
        up = f32(np.exp(tension * (j + 0.5) / emitted))
        down = f32(1) / up
        priors = linked = f32(0)
        for i in range(1, given + 1):
            prior = min(rising[i] * down, falling[i] * up)
            priors += prior
            row[i] *= prior
            linked += row[i]
        unlinked = trellis.unlinked[j] * priors * empty / (1 - empty)
        trellis.unlinked[j] = unlinked / (linked + unlinked)
        share = splat(1 / (linked + unlinked))
        for i in range(0, get_padded_width(given), LANES):
            store(row, i, multiply(load(row, i), share))


@inlined
def _jump_row(words: Ints, column: int, rows: int) -> int:
    """Row 0 is for the start, the last for all rare words, and those between for one common word each."""
    return 0 if column == 0 else min(1 + words[column - 1], rows - 1)


@inlined
def _jump_index(distance: int) -> int:
    return MAX_JUMP + max(-MAX_JUMP, min(MAX_JUMP, distance))


@inlined
def _fill_transitions(trellis: Trellis, words: Ints, jumps: Floats, empty: float) -> None:
    given = len(words)
    for origin in range(given + 1):
        row, odds = trellis.transition[origin], jumps[_jump_row(words, origin, len(jumps))]
        far_back = odds[0] / max(1, origin - MAX_JUMP)
        far_ahead = odds[JUMP_COUNT - 1] / max(1, given - origin - MAX_JUMP + 1)
        for i in range(0, get_padded_width(given), LANES):
            store(row, i, splat(0))
            store(trellis.transition_counts[origin], i, splat(0))
        mass = f32(0)
        for i in range(1, given + 1):
            index = _jump_index(i - origin)
            row[i] = far_back if index == 0 else far_ahead if index == JUMP_COUNT - 1 else odds[index]
            mass += row[i]
        for i in range(0, get_padded_width(given), LANES):
            store(row, i, multiply(load(row, i), splat((1 - empty) / mass)))


@inlined
def _forward(trellis: Trellis, given: int, emitted: int, empty: float) -> None:
    columns = get_padded_width(given)
    for i in range(columns):
        trellis.forward[0, i] = i == 0
    for j in range(emitted):
        before, after, arrival = trellis.forward[j], trellis.forward[j + 1], trellis.linked_forward[j]
        stay, mass = splat(empty * trellis.unlinked[j]), splat(0)
        for i in range(0, columns, LANES):
            reach = splat(0)
            for origin in range(given + 1):
                reach = multiply_add(splat(before[origin]), load(trellis.transition[origin], i), reach)
            store(arrival, i, multiply(reach, load(trellis.links[j], i)))
            store(after, i, multiply_add(stay, load(before, i), load(arrival, i)))
            mass = add(mass, load(after, i))
        trellis.scale[j] = 1 / sum_lanes(mass)
        for i in range(0, columns, LANES):
            store(after, i, multiply_add(load(after, i), splat(trellis.scale[j]), splat(_TINY)))


@inlined
def _backward(trellis: Trellis, words: Ints, emitted: int, jumps: Floats, empty: float) -> None:
    given, columns = len(words), get_padded_width(len(words))
    backward, ahead = trellis.backward, trellis.emitted_backward
    # The path ends with a jump to just past the last word.
    ending = f32(0)
    for i in range(columns):
        backward[i] = jumps[-1, _jump_index(given + 1 - i)] if i <= given else 0
        ending += backward[i] * trellis.forward[emitted, i]
    for i in range(columns):
        backward[i] /= ending
    for j in range(emitted - 1, -1, -1):
        row, before = trellis.links[j], trellis.forward[j]
        linked = splat(0)
        for i in range(0, columns, LANES):
            rest = multiply(load(backward, i), splat(trellis.scale[j]))
            store(ahead, i, multiply(rest, load(row, i)))
            store(row, i, multiply(rest, load(trellis.linked_forward[j], i)))
            linked = add(linked, load(row, i))
        stay = f32(empty) * trellis.unlinked[j] * trellis.scale[j]
        trellis.unlinked[j] = max(0, 1 - sum_lanes(linked))
        for origin in range(given + 1):
            onward, weight, traffic = splat(0), splat(before[origin]), trellis.transition_counts[origin]
            for i in range(0, columns, LANES):
                onward = multiply_add(load(trellis.transition[origin], i), load(ahead, i), onward)
                store(traffic, i, multiply_add(weight, load(ahead, i), load(traffic, i)))
            backward[origin] = sum_lanes(onward) + stay * backward[origin] + _TINY


@inlined
def compute_hmm_posteriors(trellis: Trellis, words: Ints, emitted: int, jumps: Floats, empty: float) -> None:
    """The forward-backward algorithm. `words` are the given words, `jumps` is [rows, JUMPS]."""
    _fill_transitions(trellis, words, jumps, empty)
    _forward(trellis, len(words), emitted, empty)
    _backward(trellis, words, emitted, jumps, empty)


@inlined
def count_jumps(trellis: Trellis, words: Ints, counts: Longs) -> None:
    """Add the jumps that `hmm_posteriors` expects to `counts`, which is [rows, JUMPS]."""
    for origin in range(len(words) + 1):
        row = counts[_jump_row(words, origin, len(counts))]
        for i in range(1, len(words) + 1):
            expected = trellis.transition_counts[origin, i] * trellis.transition[origin, i]
            row[_jump_index(i - origin)] += i64(expected * f32(COUNT_UNIT))


@inlined
def add_count(counts: Longs, index: int, amount: float) -> None:
    """Add to counts that threads share. Most cells have next to nothing to add."""
    if amount > 1e-4:
        atomic_add(counts, index, i64(amount * COUNT_UNIT))
