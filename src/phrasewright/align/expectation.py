"""The E-step, by agreement (Liang et al. 2006), and link decoding, for one shard of sentence pairs."""

from typing import NamedTuple

import numpy as np

from phrasewright.align.cooccurrence import Grid
from phrasewright.align.posteriors import (
    Trellis,
    add_count,
    compute_diagonal_posteriors,
    compute_hmm_posteriors,
    count_jumps,
    get_padded_width,
)
from phrasewright.align.symmetrise import FORWARD, LIKELY, LINKED, REVERSE, Heuristic, symmetrise_links
from phrasewright.kernels.arrays import Array, Floats, Ints, Longs
from phrasewright.kernels.jit import inlined, kernel, subroutine

_LIKELY_POSTERIOR = 0.4  # the mean of the two directions


class DirectionParameters(NamedTuple):
    """The parameters of one alignment direction, apart from the lexicon."""

    null_emissions: Floats  # [emitted words] p(word | the null word)
    jumps: Floats  # [rows, JUMP_COUNT]


class WordAlignmentModel(NamedTuple):
    """The parameters of both alignment directions."""

    lexicon: Floats  # [pairs, 2]
    directions: tuple[
        DirectionParameters, DirectionParameters
    ]  # source generates target; target generates source
    is_hmm: bool
    tension: float
    null_probability: float  # the prior probability that a word has no link


class ExpectedCounts(NamedTuple):
    """The fixed-point counts that the E-step accumulates."""

    pairs: Longs  # shared between threads
    unlinked: tuple[Longs, Longs]  # per shard, by direction
    jumps: tuple[Longs, Longs]  # per shard, by direction


@inlined
def _get_sentence_pair(grid: Grid, sentence: int) -> tuple[Ints, Ints]:
    source, target = grid.source, grid.target
    return (
        source.words[source.offsets[sentence] : source.offsets[sentence + 1]],
        target.words[target.offsets[sentence] : target.offsets[sentence + 1]],
    )


@subroutine
def _compute_posteriors(
    grid: Grid, sentence: int, model: WordAlignmentModel, trellises: tuple[Trellis, Trellis]
) -> None:
    sides = _get_sentence_pair(grid, sentence)
    cell = grid.offsets[sentence]
    for i in range(len(sides[0])):
        for j in range(len(sides[1])):
            trellises[0].links[j, 1 + i] = model.lexicon[grid.cells[cell], 0]
            trellises[1].links[i, 1 + j] = model.lexicon[grid.cells[cell], 1]
            cell += 1
    for direction_index in range(2):
        trellis, direction, given, emitted = (
            trellises[direction_index],
            model.directions[direction_index],
            sides[direction_index],
            sides[1 - direction_index],
        )
        for j, word in enumerate(emitted):
            trellis.unlinked[j] = direction.null_emissions[word]
            for padding in range(1 + len(given), get_padded_width(len(given))):
                trellis.links[j, padding] = 0
        if model.is_hmm:
            compute_hmm_posteriors(trellis, given, len(emitted), direction.jumps, model.null_probability)
        else:
            compute_diagonal_posteriors(
                trellis, len(given), len(emitted), model.tension, model.null_probability
            )


@kernel
def count_shard(
    grid: Grid,
    shard: tuple[int, int],
    model: WordAlignmentModel,
    trellises: tuple[Trellis, Trellis],
    counts: ExpectedCounts,
) -> None:
    """Add the expected counts under `model` of the sentence range `shard` of `grid` to `counts`.

    `trellises` is scratch space.
    """
    for sentence in range(shard[0], shard[1]):
        _compute_posteriors(grid, sentence, model, trellises)
        sides = _get_sentence_pair(grid, sentence)
        cell = grid.offsets[sentence]
        for i in range(len(sides[0])):
            for j in range(len(sides[1])):
                agreement = trellises[0].links[j, 1 + i] * trellises[1].links[i, 1 + j]
                if not model.is_hmm:
                    # Early posteriors are flat, and their product would undercount rare words.
                    agreement = np.sqrt(agreement)
                add_count(counts.pairs, grid.cells[cell], agreement)
                cell += 1
        for direction_index in range(2):
            for j, word in enumerate(sides[1 - direction_index]):
                add_count(counts.unlinked[direction_index], word, trellises[direction_index].unlinked[j])
            if model.is_hmm:
                count_jumps(trellises[direction_index], sides[direction_index], counts.jumps[direction_index])


@inlined
def _find_best_link(trellis: Trellis, emitted: int, given: int) -> int:
    """Return which of the `given` words has the highest posterior for word `emitted`; -1 for null."""
    best, posterior = -1, trellis.unlinked[emitted]
    for i in range(given):
        if trellis.links[emitted, 1 + i] > posterior:
            best, posterior = i, trellis.links[emitted, 1 + i]
    return best


@inlined
def _set_cell_flags(trellises: tuple[Trellis, Trellis], rows: int, columns: int, cells: Array) -> None:
    for i in range(rows):
        for j in range(columns):
            cells[i, j] = LIKELY * (
                trellises[0].links[j, 1 + i] + trellises[1].links[i, 1 + j] > 2 * _LIKELY_POSTERIOR
            )
    for j in range(columns):
        cells[rows, j] = 0
        row = _find_best_link(trellises[0], j, rows)
        if row >= 0:
            cells[row, j] |= FORWARD
    for i in range(rows):
        cells[i, columns] = 0
        column = _find_best_link(trellises[1], i, columns)
        if column >= 0:
            cells[i, column] |= REVERSE


@kernel
def link_shard(
    grid: Grid,
    shard: tuple[int, int],
    model: WordAlignmentModel,
    trellises: tuple[Trellis, Trellis],
    heuristic: Heuristic,
    cells: Array,
    links: Ints,
) -> int:
    """Write the (source token, target token) links of `shard` to `links`, and return their count.

    `heuristic` merges the two directions of `model`. `trellises` and `cells` are scratch space.
    """
    count = 0
    for sentence in range(shard[0], shard[1]):
        _compute_posteriors(grid, sentence, model, trellises)
        source, target = _get_sentence_pair(grid, sentence)
        _set_cell_flags(trellises, len(source), len(target), cells)
        symmetrise_links(cells, len(source), len(target), heuristic)
        for i in range(len(source)):
            for j in range(len(target)):
                if cells[i, j] & LINKED:
                    links[count, 0] = grid.source.offsets[sentence] + i
                    links[count, 1] = grid.target.offsets[sentence] + j
                    count += 1
    return count
