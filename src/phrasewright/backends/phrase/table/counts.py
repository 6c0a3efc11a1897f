"""Counts of the phrase pairs in one trie branch, and their totals by target phrase."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.table.extract import Shard, extract_pairs
from phrasewright.backends.phrase.table.settings import PhraseSettings
from phrasewright.backends.phrase.table.spans import LinkedText, find_spans
from phrasewright.backends.phrase.table.table import build_table_branch
from phrasewright.corpus.discounts import count_counts
from phrasewright.corpus.ngrams import WordIndex, iter_branch_levels
from phrasewright.kernels.arrays import Floats, Ints, Longs, Records, compute_offsets
from phrasewright.runtime.threads import split_into_shards

BUCKETS = 256  # of target phrases, by the first byte of their hashes

_OCCURRENCES_PER_CHUNK = 100_000


class Candidates(NamedTuple):
    """The pairs of one source length that may enter the table."""

    pairs: Records  # PAIR, whose `source` indexes `sources`
    sources: Ints  # [source phrases, 4] count statistics


class Targets(NamedTuple):
    """The target phrase hash and the count of every pair, whether or not it is a candidate."""

    keys: Longs
    counts: Ints
    buckets: Longs  # [BUCKETS + 1] into both


class BranchCounts(NamedTuple):
    """The trie nodes and the pair counts of one branch."""

    branch: list[Records]
    candidates: list[Candidates]  # by source length
    targets: Targets
    counts_of_counts: Longs


class TargetCounts(NamedTuple):
    """The count statistics of the target phrases that occurred more than once."""

    keys: Longs  # sorted
    statistics: Ints

    def get_statistics(self, keys: Longs) -> Ints:
        """Return the statistics row for each of `keys`. An unlisted key occurred once."""
        order = np.argsort(keys)  # searching in sorted order avoids most cache misses
        rows = np.searchsorted(self.keys, keys[order])
        is_listed = rows < len(self.keys)
        is_listed[is_listed] = self.keys[rows[is_listed]] == keys[order[is_listed]]
        statistics = np.tile(
            compute_count_statistics(np.zeros(1, np.int32), np.ones(1, np.int32), 1), (len(keys), 1)
        )
        statistics[order[is_listed]] = self.statistics[rows[is_listed]]
        return statistics


def compute_count_statistics(phrases: Ints | Longs, counts: Ints, phrase_count: int) -> Ints:
    """Return [phrase_count, 4]: each phrase's sum of `counts`, and how many of those are 1, 2 and over 2."""
    statistics = np.bincount(phrases * 4 + np.minimum(counts, 3), minlength=4 * phrase_count).reshape(
        phrase_count, 4
    )
    statistics[:, 0] = np.bincount(phrases, counts, phrase_count)
    return statistics.astype(np.int32)


def count_branch(
    text: LinkedText, weights: tuple[Floats, Floats], settings: PhraseSettings, index: WordIndex
) -> BranchCounts:
    """Return the counts of the pairs in `text` whose source phrase starts with a word in `index`."""
    spans = find_spans(text, index.positions, index.sentences, settings.max_length, settings.max_length)
    levels, candidates, entry_counts, keys, counts = [], [], [], [], []
    for length, level in enumerate(iter_branch_levels(text.source, index, settings.max_length), start=1):
        kept, statistics = [], []
        for first, end in split_into_shards(level.runs, _OCCURRENCES_PER_CHUNK) or [(0, 0)]:
            runs = level.runs[first : end + 1]
            occurrence_range = slice(runs[0], runs[-1])
            chunk_spans = spans[length - 1].take(level.rows[occurrence_range])
            shard = Shard(
                length,
                settings.max_length,
                first,
                runs - runs[0],
                level.occurrences[occurrence_range],
                chunk_spans,
            )
            pairs = extract_pairs(text, weights, shard)
            keys.append(pairs["key"].copy())
            counts.append(pairs["count"].copy())
            statistics.append(compute_count_statistics(pairs["source"] - first, counts[-1], end - first))
            kept.append(pairs.compress(counts[-1] > (length > settings.max_singleton_length)))
        pairs = np.concatenate(kept, dtype=kept[0].dtype)
        pairs_per_source = np.bincount(pairs["source"], minlength=len(level.word))
        pairs["source"] = (np.cumsum(pairs_per_source > 0) - 1)[pairs["source"]]
        candidates.append(Candidates(pairs, np.concatenate(statistics)[pairs_per_source > 0]))
        levels.append((level.prefix, level.word))
        entry_counts.append(np.minimum(pairs_per_source, settings.max_entries_per_source or pairs_per_source))
    del spans
    targets = _sort_into_buckets(np.concatenate(keys), np.concatenate(counts))
    return BranchCounts(
        build_table_branch(levels, entry_counts), candidates, targets, count_counts(targets.counts)
    )


def _sort_into_buckets(keys: Longs, counts: Ints) -> Targets:
    buckets = ((keys >> 56) + BUCKETS // 2).astype(np.uint8)
    order = np.argsort(buckets, kind="stable")
    return Targets(keys[order], counts[order], compute_offsets(np.bincount(buckets, minlength=BUCKETS)))


def count_targets(parts: list[tuple[Longs, Ints]]) -> TargetCounts:
    """Return the target statistics from `parts`: every branch's (keys, counts) in one range of buckets."""
    keys, counts = map(np.concatenate, zip(*parts, strict=True))
    keys, phrases = np.unique(keys, return_inverse=True)
    statistics = compute_count_statistics(phrases, counts, len(keys))
    return TargetCounts(keys[statistics[:, 0] > 1], statistics[statistics[:, 0] > 1])
