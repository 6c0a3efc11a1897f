"""The learned step from a surface tree to a deep one (Mille 2014, section 5.3).

One classifier decides whether each word is kept or joins another's hypernode, and a second labels those
that are kept. The tree is then rebuilt, and its features set, as in the derivation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from phrasewright.deep.layers.government import Government
from phrasewright.deep.layers.reduction import REMOVED
from phrasewright.deep.layers.syntax import ATTR, ROOT, build_deep_tree, flag_detached_phrases
from phrasewright.deep.learning.classifier import CandidateMap, Classifier, Instances, group_candidates
from phrasewright.deep.learning.forest import Forest, hash_strings
from phrasewright.formats.conllu import NO_HEAD, Tree
from phrasewright.runtime.records import StorageKey

_HYPERNODE_TEMPLATES = """
    rel, rel lemma kids, rel feats, rel kind h.rel kids, rel lemma h.rel, rel lemma h.tense upos,
    lemma h.h.lemma h.h.upos, lemma h.lemma h.upos, lemma h.rel h.h.passive, rel h.rel kids
"""
_RELATION_TEMPLATES = """
    rel, rel upos, rel apart, rel apart gone, rel gone h.lemma h.upos, rel gone h.passive, rel h.kids,
    rel h.core, rel lemma, rel gone h.upos, gone h.lemma h.upos, rel h.passive h.core, rel apart marker
"""
_KEPT = "kept"
_MAX_STEP = 1.0  # derived labels have no noise to guard against


@dataclass(frozen=True)
class Transducer:
    """The classifiers that convert surface trees to deep trees."""

    hypernodes: Classifier
    hypernode_candidates: Annotated[CandidateMap, StorageKey("hypernode_menus")]
    relations: Classifier
    relation_candidates: Annotated[CandidateMap, StorageKey("relation_menus")]

    @classmethod
    def train(cls, sentences: Sequence[Tree], labels: Sequence[list[str]], epochs: int) -> Self:
        """Return a transducer trained on `sentences` and their words' rule-derived `labels`."""
        forest = _build_forest(sentences)
        flat_labels = [label for tree_labels in labels for label in tree_labels]
        actions = [REMOVED if label == REMOVED else _KEPT for label in flat_labels]
        action_candidates = group_candidates((node.relation for node in forest.nodes), actions)
        kept = [index for index, action in enumerate(actions) if action == _KEPT]
        gold_labels = [flat_labels[index] for index in kept]
        candidates = group_candidates((forest.nodes[index].relation for index in kept), gold_labels)
        return cls(
            Classifier.train(
                _build_action_instances(forest, action_candidates), actions, 3 * epochs, _MAX_STEP
            ),
            action_candidates,
            Classifier.train(
                _build_relation_instances(forest, actions, candidates), gold_labels, 2 * epochs, _MAX_STEP
            ),
            candidates,
        )

    def transduce_trees(self, sentences: Sequence[Tree], government: Government) -> list[Tree]:
        """Return the deep tree of each ordered surface tree in `sentences`."""
        forest = _build_forest(sentences)
        actions = self.hypernodes.predict_labels(_build_action_instances(forest, self.hypernode_candidates))
        relations = iter(
            self.relations.predict_labels(
                _build_relation_instances(forest, actions, self.relation_candidates)
            )
        )
        labels = [next(relations) if action == _KEPT else REMOVED for action in actions]
        for index, node in enumerate(forest.nodes):
            if node.head == NO_HEAD or labels[index] == ROOT:
                labels[index] = ROOT if node.head == NO_HEAD else ATTR
        return [
            build_deep_tree(tree, tree_labels, government)
            for tree, tree_labels in zip(sentences, forest.split_by_tree(labels), strict=True)
        ]


def _build_forest(sentences: Sequence[Tree]) -> Forest:
    forest = Forest(sentences)
    forest.add_column(
        "apart",
        ("yes" if is_detached else "" for tree in sentences for is_detached in flag_detached_phrases(tree)),
    )
    passive = {
        head
        for node, head in zip(forest.nodes, forest.heads.tolist(), strict=True)
        if ":pass" in node.relation
    }
    forest.add_column(
        "passive",
        (
            "yes" if index in passive or "=Pass" in node.feats else ""
            for index, node in enumerate(forest.nodes)
        ),
    )
    return forest


def _build_action_instances(forest: Forest, candidates: CandidateMap) -> Instances:
    return Instances(
        _HYPERNODE_TEMPLATES, forest, [candidates.get(node.relation, (_KEPT,)) for node in forest.nodes]
    )


def _build_relation_instances(forest: Forest, actions: Sequence[str], candidates: CandidateMap) -> Instances:
    kept = np.flatnonzero([action == _KEPT for action in actions])
    markers = hash_strings(
        node.lemma.lower() if action == REMOVED and node.relation in ("case", "mark") else ""
        for node, action in zip(forest.nodes, actions, strict=True)
    )
    columns = forest.make_view({"": kept}, {"gone": forest.hash_bags(forest.heads, markers)[kept]})
    return Instances(
        _RELATION_TEMPLATES,
        columns,
        [candidates.get(forest.nodes[index].relation, (ATTR,)) for index in kept.tolist()],
    )
