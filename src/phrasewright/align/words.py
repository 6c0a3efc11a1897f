"""Word alignment by expectation maximisation, both directions at once."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from threading import Lock

import numpy as np

from phrasewright.align.cooccurrence import Grid, build_grid
from phrasewright.align.expectation import (
    DirectionParameters,
    ExpectedCounts,
    WordAlignmentModel,
    count_shard,
    link_shard,
)
from phrasewright.align.lexicon import Lexicon, compute_vocabulary_features
from phrasewright.align.posteriors import COUNT_UNIT, JUMP_COUNT, MAX_JUMP, Trellis, create_trellis
from phrasewright.align.settings import Aligner, AlignmentSettings
from phrasewright.align.symmetrise import HEURISTICS, Heuristic
from phrasewright.corpus.packed_strings import PackedStrings
from phrasewright.corpus.sentences import Links, Sentences, intern_strings
from phrasewright.kernels.arrays import Array, Floats, Ints, Longs, compute_offsets
from phrasewright.runtime.threads import Cores, split_into_shards
from phrasewright.runtime.workers import Workers

_SCHEDULES: dict[Aligner, Sequence[Aligner]] = {
    "ibm1": ("ibm1",) * 5,
    "ibm2": ("ibm1", "ibm2", "ibm2", "ibm2", "ibm2"),
    "hmm": ("ibm2", "ibm2", "hmm", "hmm", "hmm"),
}
# With few pairs, the diagonal prior would outweigh the sparse co-occurrence evidence.
_SMALL_CORPUS_PAIRS = 3000
_SMALL_SCHEDULE: Sequence[Aligner] = ("ibm1",) * 15 + ("hmm",) * 3
_TENSION = 4.0
_NULL_PROBABILITY = 0.15
_NULL_SMOOTHING_COUNT = 200.0  # without it, the null word of a tiny corpus would generate any word
_JUMP_ROWS = 500
_JUMP_PRIOR = 100.0  # the weight, in observations, of the overall jump distribution in that of one word
_CELLS_PER_SHARD = 500_000
_CELLS_PER_BLOCK = 80_000_000  # a cell is a source token and a target token of one pair
_BYTES_PER_CELL = 10


def align_words(
    source: tuple[Sentences, Sequence[str]],
    target: tuple[Sentences, Sequence[str]],
    settings: AlignmentSettings,
    workers: Workers,
    report_progress: Callable[[float], None] = lambda _fraction: None,
) -> Links:
    """Return the word links between `source` and `target`, by the model and heuristic of `settings`.

    Each side is its non-empty sentences and its vocabulary. A large corpus is split into blocks of equal
    size, which `workers` aligns independently. `report_progress` receives the completed fraction.
    """
    cells = compute_offsets(source[0].get_lengths() * target[0].get_lengths())
    blocks = split_into_shards(cells, max(math.ceil(cells[-1] / (cells[-1] // _CELLS_PER_BLOCK + 1)), 1))
    sides = workers.spill_if_large(
        [(text, PackedStrings.from_strings(words)) for text, words in (source, target)]
    )
    reports_iterations = len(blocks) == 1 and not workers.cluster
    parts = workers.map(
        partial(
            _align_block, sides, settings, workers.cores, report_progress if reports_iterations else None
        ),
        blocks,
        lambda block: _BYTES_PER_CELL * (cells[block[1]] - cells[block[0]]),
        report_progress,
    )
    return Links(*workers.concatenate_columns(parts))


def _align_block(
    corpus_sides: list[tuple[Sentences, PackedStrings]],
    settings: AlignmentSettings,
    cores: Cores,
    report_progress: Callable[[float], None] | None,
    block: tuple[int, int],
) -> Links:
    (source_text, source_words), (target_text, target_words) = (
        _fold_case(text.get_slice(*block), words) for text, words in corpus_sides
    )
    grid, pairs = build_grid(source_text, target_text, (len(source_words), len(target_words)))
    sides = (
        compute_vocabulary_features(source_text, source_words),
        compute_vocabulary_features(target_text, target_words),
    )
    lexicon = Lexicon(pairs, sides, cores)
    shards = split_into_shards(grid.offsets, _CELLS_PER_SHARD)
    zero_jumps = np.zeros((_JUMP_ROWS, JUMP_COUNT), np.int64)
    directions = (
        _estimate_direction(
            np.bincount(target_text.words, minlength=len(target_words)) * COUNT_UNIT, zero_jumps
        ),
        _estimate_direction(
            np.bincount(source_text.words, minlength=len(source_words)) * COUNT_UNIT, zero_jumps
        ),
    )
    is_small = settings.model == "hmm" and source_text.size < _SMALL_CORPUS_PAIRS
    schedule = _SMALL_SCHEDULE if is_small else _SCHEDULES[settings.model]
    for step, aligner in enumerate(schedule):
        counts = _compute_expected_counts(grid, shards, _build_model(aligner, lexicon, directions), cores)
        lexicon.update_probabilities(counts.pairs)
        directions = (
            _estimate_direction(counts.unlinked[0], counts.jumps[0]),
            _estimate_direction(counts.unlinked[1], counts.jumps[1]),
        )
        if report_progress:
            report_progress((step + 1) / (len(schedule) + 1))
    decode_shard = partial(
        _decode_links,
        grid,
        _build_model(settings.model, lexicon, directions),
        HEURISTICS[settings.symmetrisation],
    )
    links = np.concatenate([np.zeros((0, 2), np.int32), *cores.map(decode_shard, shards)])
    return Links(*(links[:, side] + int(corpus_sides[side][0].offsets[block[0]]) for side in (0, 1)))


def _fold_case(text: Sentences, words: PackedStrings) -> tuple[Sentences, list[str]]:
    """Return `text` in lower case and its vocabulary, with ids by descending frequency."""
    counts = text.count_words(words.size)
    lowercase_ids, lowercase_words = intern_strings(
        [[word.lower() for word in words.select_strings(counts > 0).iter_strings()]]
    )
    by_frequency = np.argsort(-np.bincount(lowercase_ids.words, counts[counts > 0]), kind="stable")
    ids = np.zeros(words.size, np.int32)
    ids[counts > 0] = np.argsort(by_frequency)[lowercase_ids.words]
    return text.map_words(ids), [lowercase_words[word] for word in by_frequency.tolist()]


def _build_model(
    aligner: Aligner, lexicon: Lexicon, directions: tuple[DirectionParameters, DirectionParameters]
) -> WordAlignmentModel:
    return WordAlignmentModel(
        lexicon.probabilities,
        directions,
        aligner == "hmm",
        0.0 if aligner == "ibm1" else _TENSION,
        _NULL_PROBABILITY,
    )


def _normalise_rows(counts: Array) -> Floats:
    return (counts / counts.sum(axis=-1, keepdims=True)).astype(np.float32)


def _estimate_direction(unlinked: Longs, jumps: Longs) -> DirectionParameters:
    monotonic_prior = 0.5 ** np.abs(np.arange(JUMP_COUNT) - MAX_JUMP - 1) + 0.02
    overall = _normalise_rows(jumps.sum(axis=0) / COUNT_UNIT + _JUMP_PRIOR * monotonic_prior)
    by_word = _normalise_rows(jumps / COUNT_UNIT + _JUMP_PRIOR * overall)
    counts = unlinked / COUNT_UNIT + 0.01
    return DirectionParameters((counts / (counts.sum() + _NULL_SMOOTHING_COUNT)).astype(np.float32), by_word)


def _create_trellises(grid: Grid, shard: tuple[int, int]) -> tuple[Trellis, Trellis]:
    max_length = max(
        np.diff(side.offsets[shard[0] : shard[1] + 1]).max() for side in (grid.source, grid.target)
    )
    return create_trellis(max_length), create_trellis(max_length)


def _compute_expected_counts(
    grid: Grid, shards: Sequence[tuple[int, int]], model: WordAlignmentModel, cores: Cores
) -> ExpectedCounts:
    pairs = np.zeros(len(model.lexicon), np.int64)
    forward, reverse = model.directions

    def create_counts() -> ExpectedCounts:
        unlinked = (
            np.zeros(len(forward.null_emissions), np.int64),
            np.zeros(len(reverse.null_emissions), np.int64),
        )
        return ExpectedCounts(
            pairs,
            unlinked,
            (np.zeros(forward.jumps.shape, np.int64), np.zeros(reverse.jumps.shape, np.int64)),
        )

    sums, lock = create_counts(), Lock()

    def accumulate_shard(shard: tuple[int, int]) -> None:
        counts = create_counts()
        count_shard(grid, shard, model, _create_trellises(grid, shard), counts)
        with lock:
            for total, part in zip(sums.unlinked + sums.jumps, counts.unlinked + counts.jumps, strict=True):
                total += part

    cores.map(accumulate_shard, shards)
    return sums


def _decode_links(
    grid: Grid, model: WordAlignmentModel, heuristic: Heuristic, shard: tuple[int, int]
) -> Ints:
    trellises = _create_trellises(grid, shard)
    links = np.empty((grid.offsets[shard[1]] - grid.offsets[shard[0]], 2), np.int32)
    cells = np.zeros(trellises[0].links.shape, np.uint8)
    return links[: link_shard(grid, shard, model, trellises, heuristic, cells, links)].copy()
