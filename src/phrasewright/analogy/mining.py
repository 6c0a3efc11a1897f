"""Find the transliterations among word pairs without supervision (Sajjad, Fraser and Schmid 2012).

A pair's target either spells out its source, each letter giving a chunk of a few letters or none, or it is
unrelated to it. Expectation maximisation learns the chunks and the mixture weights together.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phrasewright.analogy.spellings import MAX_LENGTH, Letters, Spellings, get_letters, pack_spellings
from phrasewright.kernels.arrays import Doubles, Floats, Ints
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.jit import kernel, subroutine

_ITERATIONS = 12
_BUCKET_COUNT = 1 << 19  # hashed counts of a letter with a chunk
_CODE_UNITS = 1 << 16
_CHUNK_LENGTHS = (0.1, 0.72, 0.14, 0.025, 0.01, 0.003, 0.002)  # before anything is learnt
_PRIOR_LETTERS = 3.0
_DISCOUNT = 0.9  # so that a pair cannot explain itself with chunks that no other pair has
_MIN_CHUNK_FRACTION = 0.008  # of a letter's chunks; rarer ones are pieces of translations that recur
_MIN_POSTERIOR = 0.7
_LENGTH_TOLERANCE = 0.25  # how far a pair's lengths may be from the usual ratio, beyond one letter


class _Counts(NamedTuple):
    chunks: Floats  # [_BUCKET_COUNT]
    letters: Floats  # [_CODE_UNITS]


class _Lattice(NamedTuple):
    """Indexed by the source letters read, the target letters written and, last, a chunk's length."""

    forward: Doubles
    backward: Doubles
    ratios: Doubles  # the chunk's probability over the unigram probability of its letters
    cells: Ints


class _Pairs(NamedTuple):
    sources: Spellings
    targets: Spellings
    unigrams: Doubles  # [_CODE_UNITS] of the target letters
    unrelated: Doubles  # [pairs] the probability of an unrelated target of this length
    posteriors: Doubles  # [pairs]
    chunk_lengths: Ints  # one per source letter


def mine_transliterations(pairs: Sequence[tuple[str, str]]) -> dict[int, list[str]]:
    """Return the units of each transliteration among `pairs`, by index.

    A unit is a source letter followed by the target chunk that it produces.
    """
    sources, targets = (
        pack_spellings([source for source, _ in pairs]),
        pack_spellings([target for _, target in pairs]),
    )
    lengths = np.diff(targets.offsets)
    length_probabilities = (np.bincount(lengths) / len(pairs))[lengths]
    unigrams = np.bincount(targets.letters, minlength=_CODE_UNITS) / len(targets.letters)
    data = _Pairs(
        sources,
        targets,
        unigrams,
        length_probabilities.copy(),
        np.zeros(len(pairs)),
        np.zeros(len(sources.letters), np.int32),
    )
    nodes, edges = (MAX_LENGTH + 1, MAX_LENGTH + 1), (MAX_LENGTH + 1, MAX_LENGTH + 1, len(_CHUNK_LENGTHS))
    lattice = _Lattice(np.zeros(nodes), np.zeros(nodes), np.zeros(edges), np.zeros(edges, np.int32))
    counts = _create_counts()
    for _ in range(_ITERATIONS):
        counts, previous_counts = _create_counts(), counts
        _run_e_step(data, previous_counts, counts, lattice)
        transliteration_rate = np.clip(data.posteriors.mean(), 0.05, 0.95)
        data.unrelated[:] = length_probabilities * (1 - transliteration_rate) / transliteration_rate
    is_mined, source_lengths = data.posteriors >= _MIN_POSTERIOR, np.diff(sources.offsets)
    expected = source_lengths * lengths[is_mined].sum() / max(source_lengths[is_mined].sum(), 1)
    mined = {}
    for pair in np.flatnonzero(
        is_mined & (abs(lengths - expected) <= 1 + _LENGTH_TOLERANCE * expected)
    ).tolist():
        source, target = pairs[pair]
        ends = np.cumsum(data.chunk_lengths[sources.offsets[pair] : sources.offsets[pair + 1]]).tolist()
        mined[pair] = [
            letter + target[start:end] for letter, start, end in zip(source, [0, *ends], ends, strict=False)
        ]
    return mined


def _create_counts() -> _Counts:
    return _Counts(np.zeros(_BUCKET_COUNT, np.float32), np.zeros(_CODE_UNITS, np.float32))


@kernel
def _run_e_step(pairs: _Pairs, model: _Counts, counts: _Counts, lattice: _Lattice) -> None:
    forward, backward, ratios, cells = lattice
    for pair in range(len(pairs.posteriors)):
        source, target = get_letters(pairs.sources, pair), get_letters(pairs.targets, pair)
        total = _run_forward(source, target, pairs.unigrams, model, lattice)
        pairs.posteriors[pair] = total / (total + pairs.unrelated[pair])
        if pairs.posteriors[pair] < 1e-3:
            continue
        for j in range(len(target) + 1):
            backward[len(source), j] = (j == len(target)) * pairs.posteriors[pair] / total
        for i in range(len(source) - 1, -1, -1):
            counts.letters[source[i]] += pairs.posteriors[pair]
            for j in range(len(target) + 1):
                backward[i, j] = 0
                for k in range(min(len(_CHUNK_LENGTHS), len(target) - j + 1) if forward[i, j] else 0):
                    onward = ratios[i, j, k] * backward[i + 1, j + k]
                    backward[i, j] += onward
                    counts.chunks[cells[i, j, k]] += forward[i, j] * onward
        j = 0
        for i in range(len(source)):
            best = 0
            for k in range(min(len(_CHUNK_LENGTHS), len(target) - j + 1)):
                if ratios[i, j, k] * backward[i + 1, j + k] > ratios[i, j, best] * backward[i + 1, j + best]:
                    best = k
            pairs.chunk_lengths[pairs.sources.offsets[pair] + i] = best
            j += best


@subroutine
def _run_forward(
    source: Letters, target: Letters, unigrams: Doubles, model: _Counts, lattice: _Lattice
) -> float:
    """Return the likelihood ratio of `target` as a transliteration of `source` against `unigrams`."""
    forward = lattice.forward
    for i in range(len(source) + 1):
        for j in range(len(target) + 1):
            forward[i, j] = i == 0 and j == 0
    for i in range(len(source)):
        total = model.letters[source[i]] + _PRIOR_LETTERS
        for j in range(len(target) + 1):
            key, unigram_probability = mix_hash(1, source[i]), 1.0
            for k in range(min(len(_CHUNK_LENGTHS), len(target) - j + 1) if forward[i, j] else 0):
                if k:
                    key, unigram_probability = (
                        mix_hash(key + 1, target[j + k - 1]),
                        unigram_probability * unigrams[target[j + k - 1]],
                    )
                cell = lattice.cells[i, j, k] = key & (_BUCKET_COUNT - 1)
                discounted = (
                    max(model.chunks[cell] - _DISCOUNT - _MIN_CHUNK_FRACTION * total, 0) / unigram_probability
                )
                lattice.ratios[i, j, k] = (discounted + _PRIOR_LETTERS * _CHUNK_LENGTHS[k]) / total
                forward[i + 1, j + k] += forward[i, j] * lattice.ratios[i, j, k]
    return forward[len(source), len(target)]
