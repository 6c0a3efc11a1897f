"""TER's greedy search for shifts (Snover et al. 2006), with the limits and tie-breaks of sacreBLEU.

The edit distance is computed in a band around the diagonal, so time and memory are linear in a segment.
"""

import math
from typing import NamedTuple

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Doubles, Ints, compute_offsets
from phrasewright.kernels.jit import i64, inlined, kernel, subroutine

_MAX_SHIFT_LENGTH, _MAX_SHIFT_DISTANCE, _MAX_TRIALS = 10, 50, 1000
_HALF_BAND = 25
_INFINITE_COST = 1 << 30


class _Buffers(NamedTuple):
    """Buffers for one segment. Row `i` of a cost table covers `i` words, in columns `low[i]` to `high[i]`."""

    words: Ints  # the hypothesis, as shifted so far
    costs: Ints  # its cost table
    trial: Ints  # the hypothesis after one more shift
    trial_costs: Ints
    low: Ints
    high: Ints
    row_offset: Ints  # the offset of each row's column 0 in a cost table
    prefix_length: Ints  # [reference + 1] the hypothesis prefix length aligned to each reference prefix
    hypothesis_errors: Ints  # [hypothesis]
    reference_errors: Ints  # [reference]


class TerAlignments(NamedTuple):
    """The TER alignment of each hypothesis to its reference."""

    edits: Doubles  # [hypotheses]
    shifted: Sentences  # each hypothesis after its shifts
    prefix_lengths: Sentences  # per hypothesis, its prefix length aligned to each reference prefix


def align_with_shifts(hypotheses: Sentences, references: Sentences) -> TerAlignments:
    """Return the TER alignments of `hypotheses`. Each of `references` has the same number, consecutive."""
    capacity = int(max(hypotheses.get_lengths().max(), references.get_lengths().max())) + 1
    cell_count = (2 * _HALF_BAND + 6) * capacity
    buffers = _Buffers(
        *(np.zeros(cell_count if "costs" in name else capacity, np.int32) for name in _Buffers._fields)
    )
    offsets = compute_offsets(np.repeat(references.get_lengths() + 1, hypotheses.size // references.size))
    alignments = TerAlignments(
        np.zeros(hypotheses.size),
        hypotheses._replace(words=hypotheses.words.copy()),
        Sentences(np.zeros(offsets[-1], np.int32), offsets),
    )
    _align_all(references, buffers, alignments)
    return alignments


@kernel
def _align_all(references: Sentences, buffers: _Buffers, alignments: TerAlignments) -> None:
    edits, shifted, prefix_lengths = alignments
    hypotheses_per_reference = len(edits) // (len(references.offsets) - 1)
    for index in range(len(edits)):
        start, end = (
            references.offsets[index // hypotheses_per_reference],
            references.offsets[index // hypotheses_per_reference + 1],
        )
        reference = references.words[start:end]
        words = shifted.words[shifted.offsets[index] : shifted.offsets[index + 1]]
        edits[index] = len(words) + len(reference)
        if len(words) and len(reference):
            _copy_words(words, buffers.words)
            edits[index] = _count_edits(len(words), reference, buffers)
            _copy_words(buffers.words[: len(words)], words)
            _copy_words(
                buffers.prefix_length[: len(reference) + 1],
                prefix_lengths.words[prefix_lengths.offsets[index] :],
            )


@subroutine
def _copy_words(source: Ints, target: Ints) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@subroutine
def _count_edits(word_count: int, reference: Ints, buffers: _Buffers) -> int:
    """Apply the best shifts to `buffers.words`, and return the shift count plus the edit distance."""
    _initialize_band(word_count, len(reference), buffers)
    shift_count = trial_count = 0
    while True:
        distance = _fill_costs(buffers.words[:word_count], reference, buffers.costs, 1, buffers)
        _backtrace(word_count, reference, buffers)
        gain, start, length, target, trial_count = _find_best_shift(
            word_count, reference, distance, trial_count, buffers
        )
        if gain <= 0 or trial_count >= _MAX_TRIALS:
            return shift_count + distance
        _apply_shift(word_count, start, length, target, buffers)
        _copy_words(buffers.trial[:word_count], buffers.words)
        shift_count += 1


@inlined
def _initialize_band(word_count: int, reference_length: int, buffers: _Buffers) -> None:
    slope = reference_length / word_count
    half_width = math.ceil(slope / 2 + _HALF_BAND) if slope / 2 > _HALF_BAND else _HALF_BAND
    buffers.low[0], buffers.high[0], buffers.row_offset[0] = 0, reference_length + 1, 0
    for j in range(reference_length + 1):
        buffers.costs[j] = j
    for i in range(1, word_count + 1):
        buffers.low[i] = max(0, int(i * slope) - half_width)
        buffers.high[i] = min(reference_length + 1, int(i * slope) + half_width)
        buffers.row_offset[i] = buffers.row_offset[i - 1] + buffers.high[i - 1] - buffers.low[i]


@inlined
def _get_cost(costs: Ints, i: int, j: int, buffers: _Buffers) -> int:
    return costs[buffers.row_offset[i] + j] if buffers.low[i] <= j < buffers.high[i] else _INFINITE_COST


@subroutine
def _fill_costs(words: Ints, reference: Ints, costs: Ints, first_row: int, buffers: _Buffers) -> int:
    """Fill `costs` from `first_row` on, and return the edit distance from `words` to `reference`."""
    left = 0
    for i in range(first_row, len(words) + 1):
        word, row, above = words[i - 1], buffers.row_offset[i], buffers.row_offset[i - 1]
        low, end_above = buffers.low[i], buffers.high[i - 1]
        left, diagonal = _INFINITE_COST, _get_cost(costs, i - 1, low - 1, buffers)
        for j in range(low, buffers.high[i]):
            # An unsigned index skips Numba's negative-index check.
            up = costs[np.uint32(above + j)] if j < end_above else _INFINITE_COST
            differs = word != reference[np.uint32(max(j - 1, 0))]
            left = min(min(diagonal + differs, up + 1), left + 1)
            costs[np.uint32(row + j)], diagonal = left, up
    return left


@inlined
def _backtrace(word_count: int, reference: Ints, buffers: _Buffers) -> None:
    """Record the minimum-cost path in `buffers`, preferring a match or substitution, then a deletion."""
    i, j = word_count, len(reference)
    while i or j:
        cost = _get_cost(buffers.costs, i, j, buffers)
        differs = i > 0 and j > 0 and buffers.words[i - 1] != reference[j - 1]
        if i and j and cost == _get_cost(buffers.costs, i - 1, j - 1, buffers) + differs:
            buffers.prefix_length[j], buffers.hypothesis_errors[i - 1], buffers.reference_errors[j - 1] = (
                i,
                differs,
                differs,
            )
            i, j = i - 1, j - 1
        elif i and cost == _get_cost(buffers.costs, i - 1, j, buffers) + 1:
            buffers.hypothesis_errors[i - 1] = True
            i -= 1
        else:
            buffers.prefix_length[j], buffers.reference_errors[j - 1] = i, True
            j -= 1


@inlined
def _find_best_shift(
    word_count: int, reference: Ints, distance: int, trial_count: int, buffers: _Buffers
) -> tuple[int, int, int, int, int]:
    """Return the gain, start, length and target of the best shift, and the updated `trial_count`.

    A phrase is tried at each occurrence in `reference`, if both its current span and that span have errors.
    """
    best = (0, 0, 0, 0)  # the gain, then the longest phrase, the earliest start and the earliest target
    for start in range(word_count):
        for match in range(
            max(0, start - _MAX_SHIFT_DISTANCE), min(len(reference), start + _MAX_SHIFT_DISTANCE + 1)
        ):
            hypothesis_errors = reference_errors = 0
            for length in range(1, min(_MAX_SHIFT_LENGTH, word_count - start, len(reference) - match) + 1):
                if buffers.words[start + length - 1] != reference[match + length - 1]:
                    break
                hypothesis_errors += buffers.hypothesis_errors[start + length - 1]
                reference_errors += buffers.reference_errors[match + length - 1]
                if (
                    not (hypothesis_errors and reference_errors)
                    or start < buffers.prefix_length[match + 1] <= start + length
                ):
                    continue
                for j in range(match, match + length + 1):
                    target = i64(buffers.prefix_length[j])
                    if j == match or target != buffers.prefix_length[j - 1]:
                        gain = distance - _try_shift(word_count, reference, start, length, target, buffers)
                        if (gain, length, -start, -target) > best:
                            best = (gain, length, -start, -target)
                        trial_count += 1
                if trial_count >= _MAX_TRIALS:
                    return 0, 0, 0, 0, trial_count
    return best[0], -best[2], best[1], -best[3], trial_count


@inlined
def _try_shift(
    word_count: int, reference: Ints, start: int, length: int, target: int, buffers: _Buffers
) -> int:
    """Return the edit distance after a shift, reusing the rows before its first changed word."""
    unchanged_count = _apply_shift(word_count, start, length, target, buffers)
    for cell in range(
        buffers.row_offset[unchanged_count] + buffers.low[unchanged_count],
        buffers.row_offset[unchanged_count] + buffers.high[unchanged_count],
    ):
        buffers.trial_costs[cell] = buffers.costs[cell]
    return _fill_costs(
        buffers.trial[:word_count], reference, buffers.trial_costs, unchanged_count + 1, buffers
    )


@subroutine
def _apply_shift(word_count: int, start: int, length: int, target: int, buffers: _Buffers) -> int:
    """Write the shifted words to `buffers.trial`, and return the length of the unchanged prefix."""
    new_start = target - length if target > start + length else min(target, word_count - length)
    for i in range(word_count):
        remainder_index = i if i < new_start else i - length  # the index among the words outside the phrase
        if new_start <= i < new_start + length:
            buffers.trial[i] = buffers.words[start + i - new_start]
        else:
            buffers.trial[i] = buffers.words[
                remainder_index if remainder_index < start else remainder_index + length
            ]
    return min(start, new_start)
