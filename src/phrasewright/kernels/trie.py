"""A trie in one array of records, each with a `word` and the index of its first child, `children`.

Nodes are sorted by depth, then parent, then word, so a node's children end where the next node's begin.
Node 0 is the root and node `1 + w` is word `w`. A final sentinel record ends the last node's children.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from phrasewright.errors import InputError
from phrasewright.kernels.arrays import Flags, Ints, Records, are_offsets, compute_offsets
from phrasewright.kernels.jit import i64, inlined

ROOT = 0
NO_NODE = -1

_CHUNK_SIZE = 1 << 20


def build_branch(levels: Sequence[tuple[Ints, Ints]], dtype: np.dtype[Any]) -> list[Records]:
    """Return the nodes of type `dtype` under a range of first words, as one array for each level.

    Each of `levels` is its nodes' (parents, words), with parents indexed from the start of the previous
    level. The field `children` holds child counts until `join_branches` converts them to offsets.
    """
    branch = [np.zeros(len(words), dtype) for _, words in levels]
    for depth, (parents, words) in enumerate(levels):
        branch[depth]["word"] = words
        if depth:
            branch[depth - 1]["children"] = np.bincount(parents, minlength=len(branch[depth - 1]))
    return branch


def prune_levels(levels: Sequence[tuple[Ints, Ints]], masks: Sequence[Flags]) -> list[tuple[Ints, Ints]]:
    """Return `levels` with only the nodes that `masks` select. A selected node's parent must be selected."""
    pruned, new_indices = [], np.zeros(1, np.int32)
    for (parents, words), mask in zip(levels, masks, strict=True):
        pruned.append((new_indices[parents[mask]], words[mask]))
        new_indices = np.cumsum(mask, dtype=np.int32) - 1
    return pruned


def order_by_level[Part](branches: Sequence[Sequence[Part]]) -> list[Part]:
    """Return the levels of all `branches` in trie order: by depth, then by branch."""
    return [part for level in zip(*branches, strict=True) for part in level]


def join_branches(branches: Sequence[Sequence[Records]]) -> Records:
    """Return the trie made of `branches`, whose first words together are the vocabulary, in order."""
    sentinel = np.zeros(1, branches[0][0].dtype)
    nodes = np.concatenate([sentinel, *order_by_level(branches), sentinel], dtype=sentinel.dtype)
    nodes["children"][ROOT] = sum(len(branch[0]) for branch in branches)
    convert_sizes_to_offsets(nodes["children"], ROOT + 1)
    return nodes


def convert_sizes_to_offsets(sizes: Ints, first: int) -> None:
    """Replace the run lengths in `sizes` by the runs' start offsets, beginning at `first`."""
    for start in range(0, len(sizes), _CHUNK_SIZE):
        offsets = first + compute_offsets(sizes[start : start + _CHUNK_SIZE])
        if offsets[-1] > np.iinfo(np.int32).max:
            raise InputError("The model would have over two billion entries. Train on less, or with pruning.")
        sizes[start : start + _CHUNK_SIZE], first = offsets[:-1], offsets[-1]


def iter_trie_levels(nodes: Records) -> Iterator[tuple[Ints, slice]]:
    """Yield each level's parent indices, as `build_branch` takes them, and its slice of `nodes`."""
    first, end = ROOT, ROOT + 1
    while nodes["children"][first] < nodes["children"][end]:
        children = nodes["children"][first : end + 1]
        parents = np.repeat(np.arange(end - first, dtype=np.int32), np.diff(children))
        first, end = children[0], children[-1]
        yield parents, slice(first, end)


def iter_level_strings(nodes: Records, words: Sequence[str]) -> Iterator[tuple[list[str], slice]]:
    """Yield each level's paths from the root as space-separated `words`, and its slice of `nodes`."""
    prefixes = [""]
    for parents, node_slice in iter_trie_levels(nodes):
        pairs = zip(parents.tolist(), nodes["word"][node_slice].tolist(), strict=True)
        strings = [prefixes[parent] + words[word] for parent, word in pairs]
        yield strings, node_slice
        prefixes = [string + " " for string in strings]


def get_trie_depth(nodes: Records) -> int:
    """Return the number of levels below the root of `nodes`, at least 1."""
    depth, first = 0, nodes["children"][ROOT]
    while first < len(nodes) - 1 and first < nodes["children"][first]:
        depth, first = depth + 1, nodes["children"][first]
    return max(depth, 1)


def is_trie(nodes: Records, dtype: np.dtype[Any], vocabulary_size: int) -> bool:
    """Return whether `nodes` has `dtype` and `find_child` stays in bounds for ids below `vocabulary_size`."""
    has_valid_layout = nodes.dtype == dtype and nodes.ndim == 1 and vocabulary_size + 2 <= len(nodes)
    return bool(has_valid_layout and are_offsets(nodes["children"], len(nodes) - 1))


@inlined
def find_child(nodes: Records, node: int, word: int) -> int:
    """Return the child of `node` for `word`, or NO_NODE."""
    if node == ROOT:
        return 1 + word
    first = i64(nodes[node].children)
    count = nodes[node + 1].children - first
    if count == 0:
        return NO_NODE
    while count > 1:
        half = count >> 1
        first += half * (nodes[first + half].word <= word)
        count -= half
    return first if nodes[first].word == word else NO_NODE


def find_node(nodes: Records, words: Sequence[int]) -> int:
    """Return the node at the end of the path `words`, or NO_NODE. Unlike `find_child`, it runs in Python."""
    node = ROOT
    for word in words:
        first, end = nodes["children"][node : node + 2].tolist()
        node = bisect_left(nodes["word"], word, first, end)
        if node == end or nodes["word"][node] != word:
            return NO_NODE
    return node
