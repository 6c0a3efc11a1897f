"""The semantic graph (Mille 2014, sections 3.2.4 and 3.5): predicates and their numbered arguments.

Modifiers are predicates of what they modify. Meta-nodes carry tense, number and aspect, and connect whatever
is no predicate. Word classes, voice and verb forms are removed; theme, rheme and givenness replace them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phrasewright.deep.layers.government import ARGUMENTS
from phrasewright.deep.layers.syntax import APPEND, CONNECTIVES, COORD
from phrasewright.deep.tree import get_feature, hash_text, list_dependents
from phrasewright.errors import InputError
from phrasewright.formats.conllu import MAX_WORDS, NO_HEAD, Node, Sentence, Tree, join_feats, split_feats

META, ROOT = "META", "ROOT"
GRAMMATICAL_FEATURES = ("Voice", "Copula", "VerbForm", "Gender", "Part", "Gap", "Poss")
"""The features of a deep node that the graph leaves to the generator."""
_FEATURE_BY_META_NODE = {"TENSE": "Tense", "NUMBER": "Number", "TEM_CONSTITUENCY": "Aspect"}
_GIVENNESS = {"Def": "Yes", "Ind": "No"}
_PREDICATIVE = ("ADJ", "ADV", "NUM", "DET", *CONNECTIVES)
_ARGUMENT_NUMBERS = {relation: str(number) for number, relation in enumerate(ARGUMENTS, 1)}


def derive_semantic_graph(deep: Tree) -> Tree:
    """Return the graph of `deep`: its nodes in order, with their indices as origins, then the meta-nodes."""
    children = list_dependents(deep)
    subjects = [
        _find_dependent(deep, child_indices, _get_subject_relation(node))
        for node, child_indices in zip(deep, children, strict=False)
    ]
    graph = [
        Node(node.lemma, feats=_derive_features(deep, index, subjects), origin=(index,))
        for index, node in enumerate(deep)
    ]

    def add_arc(predicate: int, label: str, argument: int) -> None:
        graph[argument].arcs += ((predicate, label),)

    def add_meta_node(name: str, *arguments: int) -> int:
        graph.append(Node(name, META))
        for number, argument in enumerate(arguments, 1):
            add_arc(len(graph) - 1, str(number), argument)
        return len(graph) - 1

    for index, node in enumerate(deep):
        for name, feature in _FEATURE_BY_META_NODE.items():
            if value := get_feature(node, feature):
                add_meta_node(name, index, add_meta_node(value))
        if node.head == NO_HEAD:
            add_meta_node(ROOT, index)
        elif node.relation in _ARGUMENT_NUMBERS:
            add_arc(node.head, _ARGUMENT_NUMBERS[node.relation], index)
        elif get_feature(node, "Poss"):
            add_meta_node("POSSESS", index, node.head)
        elif get_feature(node, "Part"):
            add_meta_node("NAME", node.head, index)
        elif gap := get_feature(node, "Gap"):
            add_arc(index, _ARGUMENT_NUMBERS[gap], node.head)
        elif node.upos in _PREDICATIVE and subjects[index] == NO_HEAD:
            add_arc(index, "1", node.head)
        else:
            add_meta_node("COORDINATION" if node.relation == COORD else "ELABORATION", node.head, index)
        if (shared := _find_shared_subject(deep, index, subjects, children)) != NO_HEAD:
            add_arc(index, _ARGUMENT_NUMBERS[_get_subject_relation(node)], shared)
    return graph


def _get_subject_relation(node: Node) -> str:
    return "II" if get_feature(node, "Voice") == "Pass" else "I"


def _find_dependent(deep: Tree, children: Sequence[int], relation: str) -> int:
    return next((index for index in children if deep[index].relation == relation), NO_HEAD)


def _derive_features(deep: Tree, index: int, subjects: Sequence[int]) -> str:
    node = deep[index]
    excluded = (*GRAMMATICAL_FEATURES, *_FEATURE_BY_META_NODE.values(), "Definite")
    feats = {name: value for name, value in split_feats(node.feats).items() if name not in excluded}
    is_theme = node.head != NO_HEAD and subjects[node.head] == index
    return join_feats(
        feats
        | {
            "Gender": get_feature(node, "Gender") if node.upos == "PRON" else "",
            "Given": _GIVENNESS.get(get_feature(node, "Definite"), ""),
            "Theme": "Yes" if is_theme else "",
            "Rheme": "Yes" if subjects[index] != NO_HEAD else "",
            "Background": "Yes" if node.relation == APPEND else "",
        }
    )


def _find_shared_subject(
    deep: Tree, index: int, subjects: Sequence[int], children: Sequence[Sequence[int]]
) -> int:
    """Return the argument that the infinitive or conjunct at `index` shares with its governor, or NO_HEAD."""
    node, head = deep[index], deep[index].head
    if node.upos != "VERB" or head == NO_HEAD or subjects[index] != NO_HEAD:
        return NO_HEAD
    if deep[head].relation == COORD and deep[head].upos in CONNECTIVES:
        return subjects[deep[head].head]
    if get_feature(node, "VerbForm") == "Inf" and node.relation in ("II", "III"):
        controller = _find_dependent(deep, children[head], "II") if node.relation == "III" else subjects[head]
        return NO_HEAD if controller == index else controller
    return NO_HEAD


class Concepts(NamedTuple):
    """A graph with its meta-nodes folded into features and paths, in an order that its content alone fixes.

    The nodes form the breadth-first tree from the root, with paths as relations.
    """

    nodes: Tree
    links: list[list[tuple[int, str]]]  # for each node: a neighbour, and the path from that to the node


def extract_concepts(graph: Sentence) -> Concepts:
    """Return `graph` with meta-nodes folded into features and paths. Raise an InputError if it is invalid."""
    nodes = graph.nodes
    feats = {index: dict(split_feats(node.feats)) for index, node in enumerate(nodes) if node.upos != META}
    links: dict[int, list[tuple[int, str]]] = {index: [] for index in feats}
    if len(feats) > MAX_WORDS:
        raise InputError(f"{graph.location}: it has over {MAX_WORDS:,} words. Split it into sentences.")
    roots = []
    for predicate, arguments in _iter_predicates(nodes):
        name = nodes[predicate].lemma.upper()
        words = [(index, label) for label, index in arguments if index in feats]
        if predicate in feats:
            pairs = [(predicate, index, label) for index, label in words]
        else:
            pairs = [(words[0][0], index, name) for index, _ in words[1:]]
            roots += [index for index, _ in words if name == ROOT]
            if name in _FEATURE_BY_META_NODE and words and arguments[-1][1] not in feats:
                feats[words[0][0]][_FEATURE_BY_META_NODE[name]] = nodes[arguments[-1][1]].lemma
        for source, target, label in pairs:
            links[target].append((source, f"{label}>"))
            links[source].append((target, f"{label}<"))
    if len(roots) != 1:
        raise InputError(f"{graph.location}: it has {len(roots)} ROOT meta-nodes over a word. Give it one.")
    for node_features in feats.values():
        node_features["Definite"] = {"Yes": "Def", "No": "Ind"}.get(node_features.pop("Given", ""), "")
    words_by_index = {
        index: Node(nodes[index].lemma, feats=join_feats(node_features), origin=nodes[index].origin)
        for index, node_features in feats.items()
    }
    return _canonicalise_concepts(words_by_index, links, roots[0], graph.location)


def _iter_predicates(nodes: Tree) -> Iterator[tuple[int, list[tuple[str, int]]]]:
    arguments: dict[int, list[tuple[str, int]]] = {}
    for index, node in enumerate(nodes):
        for predicate, label in node.arcs:
            arguments.setdefault(predicate, []).append((label, index))
    return ((predicate, sorted(labelled_arguments)) for predicate, labelled_arguments in arguments.items())


def _canonicalise_concepts(
    nodes: dict[int, Node], links: dict[int, list[tuple[int, str]]], root: int, location: str
) -> Concepts:
    colours = {
        index: hash_text(f"{node.lemma}\t{node.feats}\t{index == root}") for index, node in nodes.items()
    }
    # Colour refinement: distinguish equal nodes by their neighbours until the partition is stable.
    colour_count = 0
    while colour_count < (colour_count := len(set(colours.values()))) < len(nodes):
        colours = {
            index: hash(
                (colour, *sorted(hash((colours[other], hash_text(path))) for other, path in links[index]))
            )
            for index, colour in colours.items()
        }
    order, new = [root], {root: 0}
    for index in order:
        for other, path in sorted(links[index], key=lambda link: (colours[link[0]], link[1])):
            if other not in new:
                nodes[other].head, nodes[other].relation = new[index], path[:-1] + "<>"[path[-1] == "<"]
                new[other] = len(order)
                order.append(other)
    if len(order) < len(nodes):
        raise InputError(f"{location}: some words are joined only through a value. Add an arc between them.")
    return Concepts(
        [nodes[index] for index in order],
        [sorted((new[other], path) for other, path in links[index]) for index in order],
    )
