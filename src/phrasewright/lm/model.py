"""A back-off n-gram model packed as a trie with suffix links, so that a decoder's state is one integer.

A node's `suffix` is its longest proper suffix that has children or a back-off weight.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phrasewright.kernels.arrays import Floats, Ints, Records
from phrasewright.kernels.trie import ROOT, build_branch, is_trie, join_branches
from phrasewright.lm.query import link_suffixes

NODE = np.dtype(
    [
        ("word", np.int32),
        ("children", np.int32),
        ("suffix", np.int32),
        ("probability", np.float32),
        ("backoff", np.float32),
    ],
    align=True,
)


class NgramOrder(NamedTuple):
    """The n-grams of one length, sorted by context and then word. Values are natural logarithms."""

    context: Ints  # index in the order below; 0 for single words
    word: Ints
    probability: Floats
    backoff: Floats


def pack_orders(orders: Sequence[NgramOrder]) -> Records:
    """Return the trie of `orders`, the first of which must list the whole vocabulary."""
    nodes = join_branches([build_branch([(order.context, order.word) for order in orders], NODE)])
    nodes["probability"][1:-1] = np.concatenate([order.probability for order in orders])
    nodes["backoff"][1:-1] = np.concatenate([order.backoff for order in orders])
    link_suffixes(nodes)
    return nodes


def is_valid_model(nodes: Records, vocabulary_size: int) -> bool:
    """Return whether queries of `nodes` with ids below `vocabulary_size` stay in bounds and terminate."""
    if not is_trie(nodes, NODE, vocabulary_size) or nodes["suffix"][ROOT] != ROOT:
        return False
    return bool((nodes["suffix"][1:].view(np.uint32) < np.arange(1, len(nodes), dtype=np.uint32)).all())
