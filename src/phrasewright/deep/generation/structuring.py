"""From a semantic graph to a deep tree: a spanning tree first, then word classes, voice and verb forms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from phrasewright.deep.generation import tree_search
from phrasewright.deep.generation.tree_search import Graphs
from phrasewright.deep.layers.semantics import GRAMMATICAL_FEATURES, Concepts
from phrasewright.deep.layers.syntax import ATTR, RELATIONS, ROOT
from phrasewright.deep.learning.classifier import CandidateMap, Classifier, Instances, group_candidates
from phrasewright.deep.learning.forest import Forest, hash_strings
from phrasewright.deep.learning.templates import compile_templates, parse_templates
from phrasewright.deep.learning.weights import Weights, compute_table_bits
from phrasewright.deep.tree import canonicalise_tree, get_feature
from phrasewright.formats.conllu import NO_HEAD, Node, Tree, join_feats, split_feats
from phrasewright.kernels.arrays import compute_offsets
from phrasewright.kernels.linear import compute_average_weights, create_learner
from phrasewright.runtime.records import StorageKey

# g is the governor that the arc proposes. `way` is how much nearer to the root that is.
_ARC_TEMPLATES = """
    path, path way, path way lemma, path way g.lemma, path lemma g.lemma, path way feats, path way g.feats,
    path way paths, path way g.paths, path way tense g.tense, path way tense paths, path way end2,
    path way g.tense g.paths, path way rel, path way g.rel g.tense, path way number g.number g.tense
"""
_GRAMMAR_TEMPLATES = """
    rel role, rel role lemma, lemma, lemma tense, lemma number, lemma kids, end1, end2, end3, end4,
    end2 number, end3 tense, end3 rel role, shape, shape rel role, shape number definite, feats, feats rel,
    kids, kids tense, kids rel role, rel role before, rel role h.lemma, rel h.lemma kids, theme tense,
    theme lemma, theme kids, theme verbal modal, rel before kids, lemma before rel, h.shape shape role, paths,
    paths rel before, lemma paths, paths h.lemma
"""
_LABELS = sorted(RELATIONS)
_COMMUNICATIVE_FEATURES = ("Theme", "Rheme", "Background")


@dataclass(frozen=True)
class Structurer:
    """The spanning tree model and the classifier for grammatical features."""

    arcs: Weights
    relations: CandidateMap  # by path
    grammar: Classifier
    grammar_candidates: Annotated[CandidateMap, StorageKey("grammar_menus")]

    def __post_init__(self) -> None:
        if not all(options and RELATIONS.issuperset(options) for options in self.relations.values()):
            raise ValueError("the structurer has an unknown relation")

    @classmethod
    def train(cls, graphs: Sequence[Concepts], deep: Sequence[Tree], epochs: int) -> Self:
        """Return a structurer trained on `graphs`, whose origins index the nodes of the `deep` trees."""
        expected = [_list_gold_arcs(graph, tree) for graph, tree in zip(graphs, deep, strict=True)]
        gold_triples = [arc for arcs in expected for arc in arcs[1:]]
        relations = group_candidates(
            (path for _, path, _ in gold_triples), (relation for _, _, relation in gold_triples)
        )
        encoded, arcs = _encode_graphs(graphs, relations)
        flat_arcs = [arc for graph_arcs in expected for arc in graph_arcs]
        bounds = encoded.arc_offsets.tolist()
        gold_arcs = np.array(
            [
                arcs.index(arc, bounds[index], bounds[index + 1]) if arc[0] != NO_HEAD else 0
                for index, arc in enumerate(flat_arcs)
            ],
            np.int32,
        )
        learner, random = create_learner(compute_table_bits(4 * len(flat_arcs))), np.random.default_rng(0)
        for _ in range(epochs):
            tree_search.train_epoch(
                learner, encoded, tree_search.create_beam(encoded), gold_arcs, random.permutation(len(graphs))
            )
        forest = _build_forest(graphs, flat_arcs)
        gold_labels = [
            _encode_grammar(tree[node.origin[0]])
            for built_tree, tree in zip(forest.trees, deep, strict=True)
            for node in built_tree
        ]
        candidates = group_candidates(map(_get_grammar_group, forest.nodes), gold_labels, min_count=3)
        return cls(
            Weights.from_dense(compute_average_weights(learner)),
            relations,
            Classifier.train(_build_instances(forest, candidates), gold_labels, epochs),
            candidates,
        )

    def build_trees(self, graphs: Sequence[Concepts]) -> list[Tree]:
        """Return a canonical deep tree for each of `graphs`."""
        encoded, arcs = _encode_graphs(graphs, self.relations)
        predictions = np.full(encoded.offsets[-1], len(arcs), np.int32)
        tree_search.find_spanning_trees(
            self.arcs.table, encoded, tree_search.create_beam(encoded), predictions
        )
        arcs.append(_ROOT_ARC)
        forest = _build_forest(graphs, [arcs[arc] for arc in predictions.tolist()])
        for node, grammar in zip(
            forest.nodes,
            self.grammar.predict_labels(_build_instances(forest, self.grammar_candidates)),
            strict=True,
        ):
            node.upos, *feature_pairs = grammar.split("\t")
            feats = {
                **split_feats("|".join(feature_pairs)),
                **split_feats(node.feats),
                **dict.fromkeys(_COMMUNICATIVE_FEATURES, ""),
            }
            node.feats, node.deep_relation = join_feats(feats), ""
        return [canonicalise_tree(tree) for tree in forest.trees]


_Arc = tuple[int, str, str]
"""A head, the path from it, and a relation."""
_ROOT_ARC = (NO_HEAD, "", ROOT)


def _list_gold_arcs(graph: Concepts, deep: Tree) -> list[_Arc]:
    indices = {node.origin[0]: index for index, node in enumerate(graph.nodes)}
    arcs = [_ROOT_ARC]
    for node, links in zip(graph.nodes[1:], graph.links[1:], strict=True):
        deep_node = deep[node.origin[0]]
        head = indices[deep_node.head]
        arcs.append((head, next(path for other, path in links if other == head), deep_node.relation))
    return arcs


def _encode_graphs(graphs: Sequence[Concepts], relations: CandidateMap) -> tuple[Graphs, list[_Arc]]:
    forest = Forest([graph.nodes for graph in graphs])
    neighbours = [links if index else [] for graph in graphs for index, links in enumerate(graph.links)]
    dependents = np.repeat(np.arange(len(neighbours)), [len(links) for links in neighbours])
    links = [link for node_links in neighbours for link in node_links]
    candidates = [relations.get(path, (ATTR,)) for _, path in links]
    arcs = [
        (head, path, relation)
        for (head, path), options in zip(links, candidates, strict=True)
        for relation in options
    ]
    link_indices = np.repeat(np.arange(len(links), dtype=np.int32), [len(options) for options in candidates])
    governors = forest.starts[dependents] + np.array([head for head, _ in links], np.int64)
    direction = (governors == forest.heads[dependents]) + 2 * (dependents == forest.heads[governors])
    _add_paths(forest, graphs)
    column = forest.make_view(
        {"": dependents, "g": governors}, {"path": hash_strings(path for _, path in links), "way": direction}
    )
    names = list(dict.fromkeys(name for names in parse_templates(_ARC_TEMPLATES) for name in names))
    encoded = Graphs(
        forest.offsets,
        compute_offsets(np.bincount(dependents[link_indices], minlength=len(neighbours))),
        np.array([head for head, _, _ in arcs], np.int32),
        np.array([_LABELS.index(relation) for _, _, relation in arcs], np.int32),
        link_indices,
        np.stack([column(name) for name in names], axis=1).astype(np.int32),
        compile_templates(_ARC_TEMPLATES, names),
    )
    return encoded, arcs


def _add_paths(forest: Forest, graphs: Sequence[Concepts]) -> None:
    forest.add_column(
        "paths", (" ".join(sorted({path for _, path in links})) for graph in graphs for links in graph.links)
    )


def _build_forest(graphs: Sequence[Concepts], arcs: Sequence[_Arc]) -> Forest:
    """Return the trees that `arcs` select from `graphs`, in graph order, with paths as deep relations."""
    remaining = iter(arcs)
    forest = Forest(
        [
            [
                Node(
                    node.lemma,
                    feats=node.feats,
                    head=head,
                    relation=relation,
                    origin=node.origin,
                    deep_relation=path,
                )
                for node, (head, path, relation) in zip(graph.nodes, remaining, strict=False)
            ]
            for graph in graphs
        ]
    )
    _add_paths(forest, graphs)
    return forest


def _encode_grammar(node: Node) -> str:
    return "\t".join(
        [
            node.upos,
            *(
                f"{name}={get_feature(node, name)}"
                for name in GRAMMATICAL_FEATURES
                if get_feature(node, name)
            ),
        ]
    )


def _get_grammar_group(node: Node) -> str:
    return " ".join(name for name in ("Tense", "Number", "PronType", "Rheme") if get_feature(node, name))


def _build_instances(forest: Forest, candidates: CandidateMap) -> Instances:
    themes = hash_strings(node.relation if get_feature(node, "Theme") else "" for node in forest.nodes)
    columns = forest.make_view(
        {"": np.arange(len(forest.nodes))}, {"theme": forest.hash_bags(forest.heads, themes)}
    )
    fallback = candidates.get("", ("X",))
    return Instances(
        _GRAMMAR_TEMPLATES,
        columns,
        [candidates.get(_get_grammar_group(node), fallback) for node in forest.nodes],
        forest.heads,
    )
