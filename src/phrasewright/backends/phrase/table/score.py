"""Scoring of counted phrase pairs into table entries: probabilities, reordering and pair features.

Smoothing is Kneser-Ney, as Foster, Kuhn and Johnson (2006) apply it to phrase tables.
"""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.table.counts import Candidates, TargetCounts
from phrasewright.backends.phrase.table.extract import MAX_PHRASE_LENGTH
from phrasewright.backends.phrase.table.table import ENTRY, ORIENTATIONS, REORDERING, sort_by_score
from phrasewright.kernels.arrays import Doubles, Floats, Ints, Longs, Records
from phrasewright.kernels.rows import index_unique_rows

_ORIENTATION_PRIOR = 0.5
_SMOOTHED_ORIENTATION_PRIOR = 2.0
_PRUNING_WEIGHTS = np.array([0.25, 0.1, 0.5, 0.15], np.float32)  # on SCORES; typical of tuned engines


class Totals(NamedTuple):
    """Statistics of the whole corpus."""

    targets: TargetCounts
    discounts: Doubles
    pair_count: int


class ScoredEntries(NamedTuple):
    """Table entries whose shape and profile ids are still local to this object."""

    entries: Records
    shapes: Ints
    profile_counts: Ints  # [profiles, REORDERING + 2] orientation, insertion and deletion counts
    orientations: Longs  # [REORDERING] summed over the entries


def score_branch(totals: Totals, limit: int | None, levels: list[Candidates]) -> list[ScoredEntries]:
    """Return the entries for each of `levels`, keeping at most `limit` for each source phrase."""
    return [_score_level(totals, limit, length, level) for length, level in enumerate(levels, start=1)]


def _score_level(totals: Totals, limit: int | None, length: int, candidates: Candidates) -> ScoredEntries:
    pairs = candidates.pairs
    source, target = candidates.sources[pairs["source"]], totals.targets.get_statistics(pairs["key"])
    discounted_counts = pairs["count"] - totals.discounts[np.minimum(pairs["count"], 3)]

    def compute_log_conditional(given: Ints, other: Ints) -> Floats:
        discounted_mass = np.einsum("ij,j", given[:, 1:], totals.discounts[1:])
        continuation_counts = np.einsum("ij->i", other[:, 1:])
        return np.log(
            (discounted_counts + discounted_mass * continuation_counts / totals.pair_count) / given[:, 0]
        ).astype(np.float32)

    inverse, direct = compute_log_conditional(target, source), compute_log_conditional(source, target)
    scores = np.column_stack([inverse, pairs["inverse_lexical"], direct, pairs["direct_lexical"]])
    kept = sort_by_score(pairs["source"], np.einsum("ij,j", scores, _PRUNING_WEIGHTS), limit)

    entries = np.empty(len(kept), ENTRY)
    entries["scores"], entries["target"] = scores[kept], pairs["target"][kept]
    entries["shape"], shapes = _index_shapes(pairs["links"][kept], pairs["length"][kept])
    inserted = shapes[:, 0] - np.count_nonzero(shapes[:, 1:], axis=1)
    deleted = length - np.bitwise_count(np.bitwise_or.reduce(shapes[:, 1:], axis=1))
    unlinked = np.column_stack([inserted, deleted]).astype(np.int32)[entries["shape"]]
    profile_counts = np.column_stack([pairs["orientations"][kept], unlinked])
    entries["profile"], first_indices = index_unique_rows(profile_counts)
    return ScoredEntries(
        entries,
        shapes,
        profile_counts[first_indices],
        profile_counts[:, : len(REORDERING)].sum(axis=0, dtype=np.int64),
    )


def _index_shapes(links: Longs, lengths: Ints) -> tuple[Ints, Ints]:
    """Return each pair's shape id, and the distinct shapes."""
    shape_ids, first_indices = index_unique_rows((links << 3 | lengths)[:, None])
    masks = links[first_indices, None] >> 8 * np.arange(MAX_PHRASE_LENGTH) & 0xFF
    return shape_ids, np.column_stack([lengths[first_indices], masks]).astype(np.int32)


def compute_profiles(profile_counts: Ints, total_counts: Longs | None) -> Floats:
    """Return [profiles, PROFILE] feature values for `profile_counts`.

    Orientations are smoothed towards `total_counts` if it is given, and otherwise as in Moses.
    """
    counts = profile_counts[:, : len(REORDERING)].reshape(-1, 2, len(ORIENTATIONS))
    prior = np.full(counts.shape[1:], _ORIENTATION_PRIOR)
    if total_counts is not None:
        prior += total_counts.reshape(prior.shape)
        prior *= _SMOOTHED_ORIENTATION_PRIOR / prior.sum(axis=1, keepdims=True)
    reordering = np.log((counts + prior) / (counts + prior).sum(axis=2, keepdims=True))
    count_indicators = counts[:, 0].sum(axis=1, keepdims=True) == np.arange(1, 4)
    columns = [
        reordering.reshape(-1, len(REORDERING)),
        count_indicators,
        profile_counts[:, len(REORDERING) :],
    ]
    return np.column_stack(columns).astype(np.float32)
