"""Validation that a sentence is in the expected layer."""

from phrasewright.deep.layers import syntax, task
from phrasewright.deep.settings import Layer
from phrasewright.errors import InputError
from phrasewright.formats.conllu import NO_HEAD, Sentence, Tree

_DEEP_RELATIONS = (syntax.RELATIONS | task.RELATIONS) - {"root", "ROOT", "DEP"}
_LAYER_NAMES = {"surface": "a surface tree", "deep": "a deep tree", "semantic": "a semantic graph"}


def is_task_tree(tree: Tree) -> bool:
    """Return whether `tree` uses only the shared task's deep relations."""
    return all(node.relation in task.RELATIONS or (node.head == NO_HEAD and len(tree) > 1) for node in tree)


def check_layer(sentence: Sentence, expected: Layer) -> None:
    """Raise an InputError unless `sentence` is a valid tree or graph of the layer `expected`."""
    relations = {node.relation for node in sentence.nodes if node.head != NO_HEAD}
    if sentence.is_graph:
        actual = "semantic"
    elif relations or expected == "semantic":
        actual = "deep" if relations & _DEEP_RELATIONS or relations == {"DEP"} else "surface"
    else:
        actual = expected
    if actual != expected:
        raise InputError(
            f"{sentence.location}: this is {_LAYER_NAMES[actual]}, "
            f"where {_LAYER_NAMES[expected]} is expected. "
            "Name the layer that the file holds, or make another with `phrasewright deep derive`."
        )
    if expected == "deep" and not is_task_tree(sentence.nodes) and (invalid := relations - syntax.RELATIONS):
        raise InputError(
            f"{sentence.location}: {min(invalid)!r} does not belong among these relations. "
            "Use I to VI, ATTR, APPEND and COORD, or only the shared task's."
        )
