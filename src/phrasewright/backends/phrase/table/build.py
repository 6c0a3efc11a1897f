"""Phrase table construction: count pairs by trie branch, total them by target phrase, score and prune."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from phrasewright.align.pins import Pins
from phrasewright.backends.phrase.table.counts import (
    BranchCounts,
    TargetCounts,
    Targets,
    count_branch,
    count_targets,
)
from phrasewright.backends.phrase.table.lexical import compute_token_weights
from phrasewright.backends.phrase.table.score import ScoredEntries, Totals, compute_profiles, score_branch
from phrasewright.backends.phrase.table.settings import PhraseSettings
from phrasewright.backends.phrase.table.spans import index_links
from phrasewright.backends.phrase.table.table import PhraseTable, join_table_branches
from phrasewright.corpus.discounts import compute_discounts
from phrasewright.corpus.ngrams import index_words
from phrasewright.corpus.sentences import AlignedText
from phrasewright.kernels.arrays import Floats, Ints, Records, compute_offsets
from phrasewright.kernels.rows import index_unique_rows
from phrasewright.kernels.trie import order_by_level
from phrasewright.runtime.workers import Workers, split_into_bounded_shards

_TOKENS_PER_SHARD = 100_000
_PAIRS_PER_SHARD = 500_000
# The peak memory of each step, in bytes for each input token or pair.
_INDEX_BYTES, _COUNTING_BYTES, _AGGREGATION_BYTES, _SCORING_BYTES = 20, 450, 110, 200


def build_table(
    text: AlignedText,
    vocabulary_size: int,
    settings: PhraseSettings,
    workers: Workers | None = None,
    pins: Pins | None = None,
    report: Callable[[float], None] = lambda _fraction: None,
) -> PhraseTable:
    """Return the phrase table of `text`, whose source ids are below `vocabulary_size`.

    `pins` restricts which tokens may be in a phrase. `report` receives the completed fraction.
    """
    workers = workers or Workers()
    parts = _count_pairs(
        text, vocabulary_size, settings, workers, pins, lambda fraction: report(0.7 * fraction)
    )
    counts_of_counts = np.sum([part.counts_of_counts for part in parts], axis=0)
    totals = Totals(
        _aggregate_target_counts([part.targets for part in parts], workers),
        compute_discounts(counts_of_counts) * settings.smoothed,
        int(counts_of_counts.sum()),
    )
    scored = workers.map(
        partial(score_branch, totals, settings.max_entries_per_source),
        [part.candidates for part in parts],
        lambda levels: _SCORING_BYTES * sum(len(level.pairs) for level in levels),
        lambda fraction: report(0.75 + 0.2 * fraction),
    )
    entries, shapes, profiles = _join_entries(order_by_level(scored), settings.smoothed, workers)
    [words] = workers.concatenate_columns([[text.target.words], [np.zeros(shapes.shape[1], np.int32)]])
    branches = [part.branch for part in parts]
    with workers.reserve_memory(sum(level.nbytes for level in order_by_level(branches))):
        return PhraseTable(
            workers.spill_if_large(join_table_branches(branches)), entries, words, shapes, profiles
        )


def _count_pairs(
    text: AlignedText,
    vocabulary_size: int,
    settings: PhraseSettings,
    workers: Workers,
    pins: Pins | None,
    report: Callable[[float], None],
) -> list[BranchCounts]:
    with workers.reserve_memory(_INDEX_BYTES * max(len(text.source.words), len(text.target.words))):
        linked = index_links(text, pins, workers.spill_if_large)
        index = workers.spill_if_large(index_words(text.source, vocabulary_size))
        weights = workers.spill_if_large(compute_token_weights(text, linked.link_offsets, index))
    return workers.map(
        partial(count_branch, linked, weights, settings),
        [index.get_slice(*shard) for shard in split_into_bounded_shards(index.runs, _TOKENS_PER_SHARD)],
        lambda part: _COUNTING_BYTES * len(part.positions),
        report,
    )


def _aggregate_target_counts(parts: Sequence[Targets], workers: Workers) -> TargetCounts:
    shards = []
    for first, end in split_into_bounded_shards(
        np.sum([part.buckets for part in parts], axis=0), _PAIRS_PER_SHARD
    ):
        ranges = [slice(part.buckets[first], part.buckets[end]) for part in parts]
        shards.append(
            [
                (part.keys[pair_range], part.counts[pair_range])
                for part, pair_range in zip(parts, ranges, strict=True)
            ]
        )
    target_counts = workers.map(
        count_targets, shards, lambda shard: _AGGREGATION_BYTES * sum(len(k) for k, _ in shard)
    )
    return TargetCounts(*workers.concatenate_columns(target_counts))


def _join_entries(
    parts: Sequence[ScoredEntries], smoothed: bool, workers: Workers
) -> tuple[Records, Ints, Floats]:
    """Return the entries of all `parts`, with their deduplicated shapes and profiles."""
    shape_ids, shapes = _merge_rows([part.shapes for part in parts])
    profile_ids, profile_counts = _merge_rows([part.profile_counts for part in parts])

    def iter_reindexed_entries() -> Iterator[list[Records]]:
        for part, shape_map, profile_map in zip(parts, shape_ids, profile_ids, strict=True):
            entries = part.entries.copy()
            entries["shape"], entries["profile"] = (
                shape_map[entries["shape"]],
                profile_map[entries["profile"]],
            )
            yield [entries]

    overall = np.sum([part.orientations for part in parts], axis=0) if smoothed else None
    return (
        workers.concatenate_columns(iter_reindexed_entries())[0],
        shapes,
        compute_profiles(profile_counts, overall),
    )


def _merge_rows(parts: Sequence[Ints]) -> tuple[list[Ints], Ints]:
    """Return, for each of `parts`, its rows' indices into the distinct rows of all parts; and those rows."""
    rows = np.concatenate(parts)
    row_ids, first_indices = index_unique_rows(rows)
    return np.split(row_ids, compute_offsets(np.array(list(map(len, parts))))[1:-1]), rows[first_indices]
