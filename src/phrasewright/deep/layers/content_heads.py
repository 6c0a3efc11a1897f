"""A deep tree in UD's shape, as the generator and transfer work on it: content words are the heads."""

from collections.abc import Sequence
from dataclasses import replace

from phrasewright.deep.layers.syntax import CONNECTIVES, COORD, LINK
from phrasewright.deep.tree import canonicalise_tree, get_feature, list_dependents, order_top_down
from phrasewright.formats.conllu import Node, Tree

_MAX_LEXEME_SPLITS = 8


def convert_to_content_heads(deep: Tree) -> Tree:
    """Return `deep` with links as dependents, joined lexemes split, and chain order encoded as hints."""
    tree = [replace(node, hint=0) for node in deep]
    children = list_dependents(deep)
    for link in reversed(order_top_down(children)):
        if tree[link].upos in CONNECTIVES:
            objects = [index for index in children[link] if tree[index].relation == "II"]
            if len(objects) == 1 and not get_feature(tree[link], "Copula"):
                phrase, parent = objects[0], tree[link].head
                tree[phrase].head, tree[phrase].relation = parent, tree[link].relation
                tree[link].head, tree[link].relation = phrase, LINK
                children[parent][children[parent].index(link)] = phrase
    _split_lexemes(tree)
    tree = canonicalise_tree(tree)
    _flatten_chains(tree, [bool(get_feature(node, "Part")) for node in tree])
    _flatten_chains(tree, [node.relation == COORD and not node.hint for node in tree])
    return canonicalise_tree(tree)


def _flatten_chains(tree: Tree, is_member: Sequence[bool]) -> None:
    """Attach the `is_member` nodes to their chain's head, with hints. `tree` must list heads first."""
    last_hint = [
        max((tree[index].hint for index in child_indices), default=0)
        for child_indices in list_dependents(tree)
    ]
    for index, node in enumerate(tree[1:], 1):
        if is_member[index]:
            if node.head and is_member[node.head]:
                node.head = tree[node.head].head
            last_hint[node.head] += 1
            node.hint = last_hint[node.head]


def _split_lexemes(tree: Tree) -> None:
    for index, node in enumerate(list(tree)):
        if join_type := get_feature(node, "Joined"):
            first, *parts = [part for part in node.lemma.split("_", _MAX_LEXEME_SPLITS) if part] or [
                node.lemma
            ]
            for position, lemma in enumerate(parts, 1):
                origin = node.origin[position : position + 1]
                hint = position if join_type == "Fixed" else 0
                tree.append(Node(lemma, join_type, head=index, relation=join_type, hint=hint, origin=origin))
            node.lemma, node.origin = first, node.origin[:1] + node.origin[1 + len(parts) :]
