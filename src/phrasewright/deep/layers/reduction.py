"""Remove a surface tree's function words, keeping track of which content word each belonged to."""

from collections.abc import Sequence

from phrasewright.deep.tree import list_dependents, order_top_down
from phrasewright.formats.conllu import NO_HEAD, Node, Tree

REMOVED = "-"


def remove_function_words(sentence: Tree, labels: Sequence[str]) -> Tree:
    """Return the words of `sentence` not labelled REMOVED, with `labels` as relations and no features.

    A removed word joins the origin of its nearest kept ancestor, which also takes over its dependents.
    """
    kept = [index for index, label in enumerate(labels) if label != REMOVED]
    kept_ancestors = dict(zip(kept, range(len(kept)), strict=True)) | {NO_HEAD: NO_HEAD}
    tree = [
        Node(sentence[index].lemma, sentence[index].upos, relation=labels[index], origin=(index,))
        for index in kept
    ]
    for index in order_top_down(list_dependents(sentence)):
        ancestor = kept_ancestors[sentence[index].head]
        if labels[index] == REMOVED:
            kept_ancestors[index] = ancestor
            tree[ancestor].origin += (index,)
        else:
            tree[kept_ancestors[index]].head = ancestor
    return tree
