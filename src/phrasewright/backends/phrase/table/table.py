"""The phrase table: a trie of source phrases, each with a run of entries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phrasewright.kernels.arrays import (
    Array,
    Floats,
    Ints,
    Longs,
    Record,
    Records,
    are_in_range,
    are_offsets,
    compute_offsets,
)
from phrasewright.kernels.trie import (
    NO_NODE,
    ROOT,
    build_branch,
    convert_sizes_to_offsets,
    find_node,
    get_trie_depth,
    is_trie,
    join_branches,
    prune_levels,
)
from phrasewright.segments.options import MAX_OPTION_LENGTH

# Natural logarithms, in the order of Moses's tables.
SCORES = ("inverse_phrase", "inverse_lexical", "direct_phrase", "direct_lexical")
MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = ("monotone", "swap", "discontinuous")
REORDERING = tuple(f"{side}_{name}" for side in ("backward", "forward") for name in ORIENTATIONS)
PAIR_FEATURES = ("seen_once", "seen_twice", "seen_thrice", "inserted_words", "deleted_words")
PROFILE = REORDERING + PAIR_FEATURES
MAX_SOURCE_LENGTH = MAX_OPTION_LENGTH

NODE = np.dtype([("word", np.int32), ("children", np.int32), ("entries", np.int32)], align=True)
ENTRY = np.dtype(
    [
        ("target", np.int32),
        ("shape", np.int32),
        ("profile", np.int32),
        ("scores", np.float32, (len(SCORES),)),
    ],
    align=True,
)


class PhraseTable(NamedTuple):
    """A phrase table. Entries point into the target text, and share a few shapes and profiles.

    A shape is a target length with word links. A profile is a row of reordering scores and pair features.
    """

    nodes: Records  # NODE; a node's entries end where the next node's begin
    entries: Records  # ENTRY
    words: Ints  # target words, padded by the width of `shapes`
    shapes: Ints  # [shapes, 1 + longest target] a length, then for each target word a mask of source words
    profiles: Floats  # [profiles, PROFILE]


def build_table_branch(levels: Sequence[tuple[Ints, Ints]], entry_counts: Sequence[Array]) -> list[Records]:
    """Return the trie branch of the source phrases that have entries, and of their prefixes.

    Each of `levels` is its phrases' (prefixes, last words). `entry_counts` has each level's counts by phrase.
    """
    masks = [counts > 0 for counts in entry_counts]
    masks[0][:] = True
    for depth in range(len(levels) - 1, 0, -1):
        masks[depth - 1][levels[depth][0][masks[depth]]] = True
    branch = build_branch(prune_levels(levels, masks), NODE)
    for nodes, counts, mask in zip(branch, entry_counts, masks, strict=True):
        nodes["entries"] = counts[mask]
    return branch


def join_table_branches(branches: Sequence[Sequence[Records]]) -> Records:
    """Return the trie of `branches`, with entry counts converted to offsets."""
    nodes = join_branches(branches)
    convert_sizes_to_offsets(nodes["entries"], 0)
    return nodes


def find_entries(table: PhraseTable, words: Sequence[int]) -> range:
    """Return the index range of the entries in `table` for the source phrase `words`."""
    node = find_node(table.nodes, words)
    return range(0) if node == NO_NODE else range(*table.nodes["entries"][node : node + 2])


def get_target_words(table: PhraseTable, entry: Record) -> list[int]:
    """Return the target word ids of `entry`."""
    return table.words[entry["target"] : entry["target"] + table.shapes[entry["shape"], 0]].tolist()


def count_occurrences(table: PhraseTable, entry: Record) -> int | None:
    """Return how often training saw the entry, or None if that is over three times or is not known."""
    is_count = table.profiles[entry["profile"], len(REORDERING) : len(REORDERING) + 3].tolist()
    return is_count.index(1) + 1 if any(is_count) else None


def estimate_rare_reordering(table: PhraseTable) -> Floats:
    """Return the mean reordering log-probabilities of the rarer half of the vocabulary, for unknown words."""
    words = table.nodes["children"][ROOT + 1] - 1
    starts = table.nodes["entries"][1 + words // 2 : 2 + words]
    best_profiles = table.entries["profile"][starts[:-1][np.diff(starts) > 0]]
    probabilities = np.exp(table.profiles[best_profiles, : len(REORDERING)]).sum(axis=0) + 1
    return np.log(probabilities / (len(best_profiles) + len(ORIENTATIONS))).astype(np.float32)


def decode_links(masks: Sequence[int]) -> tuple[tuple[int, int], ...]:
    """Return a pair's sorted (source, target) links, given each target word's source bits in `masks`."""
    return tuple(
        sorted((i, j) for j, mask in enumerate(masks) for i in range(mask.bit_length()) if mask >> i & 1)
    )


def sort_by_score(source: Ints, scores: Floats, limit: int | None = None) -> Longs:
    """Return the order that sorts each run of equal `source` by descending `scores`, up to `limit` a run."""
    bits = scores.astype(np.float32).view(np.int32)
    descending_keys = 0x7FFFFFFF - (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64)
    order = np.argsort(source.astype(np.int64) << 32 | descending_keys, kind="stable")
    if limit is None:
        return order
    return order[np.arange(len(order)) - compute_offsets(np.bincount(source))[source] < limit]


def is_valid_table(table: PhraseTable, source_vocabulary_size: int, target_vocabulary_size: int) -> bool:
    """Return whether a kernel that follows the indices in `table` stays within its arrays."""
    nodes, entries, words, shapes, profiles = table
    return bool(
        is_trie(nodes, NODE, source_vocabulary_size)
        and [array.dtype for array in table[1:]] == [ENTRY, np.int32, np.int32, np.float32]
        and (entries.ndim, words.ndim, shapes.ndim, profiles.shape[1:]) == (1, 1, 2, (len(PROFILE),))
        and get_trie_depth(nodes) <= MAX_SOURCE_LENGTH
        and are_offsets(nodes["entries"], len(entries))
        and are_in_range(entries["target"], len(words) - shapes.shape[1] + 1)
        and are_in_range(entries["shape"], len(shapes))
        and are_in_range(entries["profile"], len(profiles))
        and are_in_range(words, target_vocabulary_size)
        and shapes.shape[1] > 1
        and are_in_range(shapes[:, 0] - 1, shapes.shape[1] - 1)
    )
