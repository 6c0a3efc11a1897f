"""Tree traversal, and a canonical node order that is independent of the sentence's word order."""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

from phrasewright.formats.conllu import NO_HEAD, Node, Tree, split_feats

DROPPED = "_"
"""The lemma of a dropped subject."""


@lru_cache(1 << 17)
def hash_text(text: str) -> int:
    """Return a 31-bit hash of `text` that is the same in every process."""
    return zlib.crc32(text.encode(errors="replace")) >> 1


@lru_cache(1 << 10)
def strip_subtype(relation: str) -> str:
    """Return `relation` without its subtype."""
    return relation.partition(":")[0]


def get_feature(node: Node, name: str) -> str:
    """Return the value of the feature `name` of `node`, or an empty string."""
    return split_feats(node.feats).get(name, "")


def is_dropped(node: Node) -> bool:
    """Return whether `node` is a restored dropped subject."""
    return node.lemma == DROPPED and node.upos == "PRON"


def list_children(heads: Sequence[int]) -> list[list[int]]:
    """Return each node's dependents, given `heads`. An extra list, at index NO_HEAD, holds the roots."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for index, head in enumerate(heads):
        children[head].append(index)
    return children


def list_dependents(tree: Tree) -> list[list[int]]:
    """Return `list_children` of the heads of `tree`."""
    return list_children([node.head for node in tree])


def order_top_down(children: Sequence[Sequence[int]]) -> list[int]:
    """Return the node indices of `children` in breadth-first order, heads before dependents."""
    order = list(children[NO_HEAD])
    for index in order:
        order += children[index]
    return order


def copy_without_form(node: Node, head: int, origin: tuple[int, ...]) -> Node:
    """Return a copy of `node` with `head` and `origin`, and without form, spacing, token or arcs."""
    return Node(
        node.lemma, node.upos, node.xpos, node.feats, head, node.relation, node.hint, origin,
        node.deep_relation, node.deep_feats,
    )  # fmt: skip


def select_nodes(tree: Tree, kept: Iterable[int]) -> Tree:
    """Return formless copies of the nodes of `tree` at the indices `kept`, which must include their heads."""
    new_indices = {old: new for new, old in enumerate(kept)}
    return [
        copy_without_form(tree[old], new_indices.get(tree[old].head, NO_HEAD), tree[old].origin)
        for old in new_indices
    ]


def hash_subtrees(tree: Tree, children: Sequence[Sequence[int]]) -> list[int]:
    """Return a hash of the content of each subtree of `tree`, independent of node order."""
    hashes = [0] * len(tree)
    for index in reversed(order_top_down(children)):
        node = tree[index]
        node_hash = hash_text(
            f"{node.lemma}\t{node.upos}\t{node.xpos}\t{node.feats}\t{node.relation}\t{node.deep_feats}"
        )
        child_hashes = sorted([hashes[child] for child in children[index]])
        hashes[index] = hash(
            (node_hash, 2 * node.hint, hash_text(node.deep_relation), *child_hashes)
        )  # Python hashes -1 as it does -2
    return hashes


def canonicalise_tree(tree: Tree) -> Tree:
    """Return formless copies of the nodes of `tree`, heads first, in an order determined by content.

    Every learned stage of the generator starts from this, so none depends on the input's order, forms or ids.
    """
    children = list_dependents(tree)
    key = hash_subtrees(tree, children).__getitem__
    for siblings in children:
        siblings.sort(key=key)
    return select_nodes(tree, order_top_down(children))


def copy_with_origins(tree: Tree) -> Tree:
    """Return formless copies of the nodes of `tree`, each with its current index as its origin."""
    return [copy_without_form(node, node.head, (index,)) for index, node in enumerate(tree)]


def compute_spans(tree: Tree, is_included: Sequence[bool] | None = None) -> tuple[list[int], list[int]]:
    """Return the first and last index of each subtree of the ordered `tree`, over the `is_included` nodes."""
    first, last = list(range(len(tree))), list(range(len(tree)))
    for index in reversed(order_top_down(list_dependents(tree))):
        if (head := tree[index].head) != NO_HEAD and (is_included is None or is_included[index]):
            first[head], last[head] = min(first[head], first[index]), max(last[head], last[index])
    return first, last


def list_tokens(tree: Tree) -> list[tuple[str, bool]]:
    """Return each token of the ordered `tree`, multiword tokens unsplit, and whether a space follows it."""
    tokens, index = [], 0
    while index < len(tree):
        node = tree[index]
        index += node.token_word_count
        tokens.append((node.token or node.form, tree[index - 1].space_after))
    return tokens


def format_text(tree: Tree, tokenized: bool = False) -> str:
    """Return the text of the ordered `tree`; if `tokenized`, with a space between all tokens."""
    return "".join(token + " " * (spaced or tokenized) for token, spaced in list_tokens(tree)).rstrip(" ")
