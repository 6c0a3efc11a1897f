"""The unordered surface tree, and the order hints that the shared task adds to it."""

from collections.abc import Container

from phrasewright.deep.tree import canonicalise_tree, copy_with_origins, list_dependents, strip_subtype
from phrasewright.formats.conllu import Tree

SHALLOW_HINTS = frozenset({"punct", "compound", "flat", "fixed"})


def derive_surface_tree(sentence: Tree) -> Tree:
    """Return the canonical tree of `sentence`, without forms or order. Each origin is a word index."""
    return canonicalise_tree(copy_with_origins(sentence))


def add_order_hints(sentence: Tree, relations: Container[str] = SHALLOW_HINTS) -> Tree:
    """Return formless copies of `sentence` with the shared task's hints on `relations` and multiple
    conjuncts.
    """
    tree = copy_with_origins(sentence)
    for head, children in enumerate(list_dependents(tree)[:-1]):
        hinted = [
            index
            for index in children
            if strip_subtype(tree[index].relation) in relations or tree[index].relation == "conj"
        ]
        before = sum(index < head for index in hinted)
        for position, index in enumerate(hinted):
            if tree[index].relation != "conj" or len(hinted) > before + 1:
                tree[index].hint = position - before + (index > head)
    return tree
