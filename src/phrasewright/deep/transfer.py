"""Transfer of deep trees between languages, by classifiers trained on aligned tree pairs.

Trees have content words as heads. Each content node gets a lemma, then a relation, its meaningful
prepositions or conjunctions, and its features. The shape of the tree is kept.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np

from phrasewright.deep.layers.content_heads import convert_to_content_heads
from phrasewright.deep.layers.grammemes import NOMINALS
from phrasewright.deep.layers.syntax import APPEND, ATTR, LINK, ROOT
from phrasewright.deep.learning.classifier import (
    CandidateMap,
    Candidates,
    Classifier,
    Instances,
    group_candidates,
)
from phrasewright.deep.learning.forest import Forest
from phrasewright.deep.tree import (
    DROPPED,
    canonicalise_tree,
    get_feature,
    is_dropped,
    list_dependents,
    select_nodes,
    strip_subtype,
)
from phrasewright.formats.conllu import NO_HEAD, Node, Tree, join_feats, split_feats
from phrasewright.runtime.records import StorageKey

_LEMMA_TEMPLATES = """
    lemma, lemma upos, lemma rel, lemma h.lemma, lemma rel h.upos, lemma o.lemma, lemma s.lemma, lemma feats,
    lemma words, lemma kinds, lemma word, lemma det, lemma adverbs
"""
_STRUCTURE_TEMPLATES = """
    rel, rel upos class, rel class h.class, rel words class h.class, rel words h.to, rel words to, rel h.to,
    rel to, rel words, rel words class, rel upos h.upos class h.class, rel words h.lemma, rel words tense,
    rel words h.verbal, rel words to h.to, rel words kind class, rel words definite
"""
_FEATURE_TEMPLATES = """
    class, class feats, class tense, class number, class definite, class verbal modal,
    class tense verbal modal, class clause, class enclosed, class kind, class gap, to, to number, to feats,
    to_end class, word to, class rel h.class, class definite det rel, class definite words number,
    class tense rel words, class tense core rel, class tense h.to, class definite h.to, to definite,
    class rel words h.tense, class agree, to agree, lemma to, class s.agree tense
"""
_MAX_LEMMA_CANDIDATES = 8
_DELETED = ""
_LINK_REQUIRED = "needs a link"
_COPIED_FEATURES = ("ClauseType", "Enclosed")


class AlignedTrees(NamedTuple):
    """A source tree, its target tree and their node alignment."""

    source: Tree  # each node has its form, and its function words in `deep_relation`
    target: Tree
    alignment: Mapping[int, int]  # from source to target nodes, and from NO_HEAD to itself


@dataclass(frozen=True)
class Mappings:
    """The transfer classifiers and their candidate labels."""

    lemmas: Classifier
    lemma_candidates: Annotated[CandidateMap, StorageKey("lemma_menus")]
    relations: Classifier
    relation_candidates: Annotated[CandidateMap, StorageKey("relation_menus")]
    links: Classifier
    link_candidates: Annotated[CandidateMap, StorageKey("link_menus")]
    features: Classifier
    feature_candidates: Annotated[CandidateMap, StorageKey("feature_menus")]

    @classmethod
    def train(cls, pairs: Sequence[AlignedTrees], epochs: int) -> Self:
        """Return mappings trained on `pairs` for `epochs` passes."""
        forest = _build_forest([pair.source for pair in pairs])
        target_indices = [pair.alignment.get(index) for pair in pairs for index in range(len(pair.source))]
        node_pairs = [pair for pair in pairs for _ in pair.source]
        nodes = [
            None if index is None else pair.target[index]
            for index, pair in zip(target_indices, node_pairs, strict=True)
        ]
        lexemes = [f"{node.lemma}\t{node.upos}" if node else _DELETED for node in nodes]
        # Only function-like words may be deleted; other unaligned nodes are alignment failures.
        training_rows = [
            index
            for index, node in enumerate(forest.nodes)
            if node.relation != LINK and (nodes[index] or _is_deletable(node))
        ]
        lemma_candidates = group_candidates(
            (_get_lemma_key(forest.nodes[index]) for index in training_rows),
            (lexemes[index] for index in training_rows),
        )
        lemma_candidates = {
            lemma: options[:_MAX_LEMMA_CANDIDATES] for lemma, options in lemma_candidates.items()
        }
        instances = Instances(
            _LEMMA_TEMPLATES,
            forest.make_view({"": np.array(training_rows, np.int64)}, {}),
            [lemma_candidates[_get_lemma_key(forest.nodes[index])] for index in training_rows],
        )
        lemmas = Classifier.train(instances, [lexemes[index] for index in training_rows], epochs)
        classes = _add_lexemes(forest, lexemes)

        def train_classifier(
            templates: str, groups: list[str], gold_labels: Mapping[int, str]
        ) -> tuple[Classifier, CandidateMap]:
            rows = list(gold_labels)
            candidates = group_candidates(
                (groups[index] for index in rows), gold_labels.values(), min_count=3
            )
            columns = forest.make_view({"": np.array(rows, np.int64)}, {})
            instances = Instances(templates, columns, [candidates[groups[index]] for index in rows])
            return Classifier.train(instances, list(gold_labels.values()), epochs), candidates

        aligned = {index: node for index, node in enumerate(nodes) if node}
        parallel = [
            index
            for index, node in aligned.items()
            if node_pairs[index].alignment.get(forest.nodes[index].head) == node.head
        ]
        relations = {index: aligned[index].relation for index in parallel}
        groups = _list_link_groups(forest, [node.relation if node else "" for node in nodes], classes)
        links = {index: _encode_links(node_pairs[index].target, target_indices[index]) for index in aligned}
        links = {
            index: encoded_links
            for index, encoded_links in links.items()
            if encoded_links or groups[index] != _LINK_REQUIRED
        }
        features = {index: node.feats.replace("|", "\t") for index, node in aligned.items()}
        return cls(
            lemmas,
            lemma_candidates,
            *train_classifier(_STRUCTURE_TEMPLATES, [node.relation for node in forest.nodes], relations),
            *train_classifier(_STRUCTURE_TEMPLATES, groups, links),
            *train_classifier(_FEATURE_TEMPLATES, classes, features),
        )

    def transfer_trees(self, trees: Sequence[Tree], fixed: Sequence[Sequence[str | None]]) -> list[Tree]:
        """Return canonical target trees for `trees`, with source origins. `fixed` overrides each node's
        lemma.
        """
        forest = _build_forest(trees)
        fixed_lemmas = (lemma for tree_lemmas in fixed for lemma in tree_lemmas)
        candidates = [
            self.lemma_candidates.get(_get_lemma_key(node), (_DELETED,))
            if lemma is None
            else (f"{' '.join(lemma.split())}\t{node.upos}",)
            for node, lemma in zip(forest.nodes, fixed_lemmas, strict=True)
        ]
        lexemes = self.lemmas.predict_labels(Instances(_LEMMA_TEMPLATES, forest, candidates))
        classes = _add_lexemes(forest, lexemes)

        def predict_labels(model: Classifier, templates: str, candidates: Iterable[Candidates]) -> list[str]:
            return model.predict_labels(Instances(templates, forest, list(candidates)))

        candidates = [self.relation_candidates.get(node.relation, (node.relation,)) for node in forest.nodes]
        relations = predict_labels(self.relations, _STRUCTURE_TEMPLATES, candidates)
        groups = _list_link_groups(forest, relations, classes)
        links = predict_labels(
            self.links, _STRUCTURE_TEMPLATES, (self.link_candidates.get(group, ("",)) for group in groups)
        )
        features = predict_labels(
            self.features,
            _FEATURE_TEMPLATES,
            (self.feature_candidates.get(word_class, ("",)) for word_class in classes),
        )
        choices = forest.split_by_tree(list(zip(lexemes, relations, links, features, strict=True)))
        return [
            _build_target_tree(tree, tree_choices) for tree, tree_choices in zip(trees, choices, strict=True)
        ]

    def has_lemma(self, node: Node) -> bool:
        """Return whether the lemma of `node` has translation candidates."""
        return _get_lemma_key(node) in self.lemma_candidates


def annotate_source_tree(deep: Tree, sentence: Tree) -> Tree:
    """Return `deep` with content heads, and the forms, prepositions and conjunctions of `sentence`.

    Governed prepositions and conjunctions are included.
    """
    tree = convert_to_content_heads(deep)
    for node, child_indices in zip(tree, list_dependents(tree), strict=False):
        words = [
            *node.origin[1:],
            *(tree[index].origin[0] for index in child_indices if tree[index].relation == LINK),
        ]
        markers = (
            sentence[index]
            for index in words
            if strip_subtype(sentence[index].relation) in ("case", "mark", "cc")
        )
        node.deep_relation = " ".join(sorted(marker.lemma.lower() for marker in markers))
        node.form = sentence[node.origin[0]].form if node.origin else ""
    return tree


def _get_lemma_key(node: Node) -> str:
    return node.lemma.lower()


def _is_deletable(node: Node) -> bool:
    return node.upos in ("Particle", "Fixed") or (
        node.upos == "PRON" and get_feature(node, "Person") in ("", "3")
    )


def _build_forest(trees: Sequence[Tree]) -> Forest:
    forest = Forest(trees)
    forest.add_column("words", (node.deep_relation for node in forest.nodes))
    forest.add_column("word", (node.form.lower() for node in forest.nodes))
    return forest


def _add_lexemes(forest: Forest, lexemes: Sequence[str]) -> list[str]:
    """Add columns for the target `lexemes` to `forest`, and return their word classes."""
    classes = [lexeme.partition("\t")[2] for lexeme in lexemes]
    forest.add_column("to", lexemes)
    forest.add_column("to_end", (lexeme.partition("\t")[0][-2:] for lexeme in lexemes))
    forest.add_column("class", classes)
    return classes


def _list_link_groups(forest: Forest, relations: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Return each node's candidate group for links.

    A nominal that had a preposition and does not become an argument requires a link, as nothing governs it.
    """
    return [
        _LINK_REQUIRED
        if node.deep_relation and relation in (ATTR, APPEND) and word_class in NOMINALS
        else f"{relation} {bool(node.deep_relation)}"
        for node, relation, word_class in zip(forest.nodes, relations, classes, strict=True)
    ]


def _encode_links(tree: Tree, head: int | None) -> str:
    return "\t".join(
        f"{node.upos} {node.lemma}" for node in tree if node.head == head and node.relation == LINK
    )


def _build_target_tree(source: Tree, choices: Sequence[tuple[str, str, str, str]]) -> Tree:
    tree, added, kept = [], [], []
    children = list_dependents(source)
    for index, (node, (lexeme, relation, links, features)) in enumerate(zip(source, choices, strict=True)):
        is_needed = node.head == NO_HEAD or bool(children[index])
        lemma, _, upos = lexeme.partition("\t")
        if not lemma or (is_needed and lemma == DROPPED):
            lemma, upos = node.lemma, node.upos
        feats = {
            **split_feats(features.replace("\t", "|")),
            **{name: get_feature(node, name) for name in _COPIED_FEATURES},
        }
        relation = ROOT if node.head == NO_HEAD else relation
        tree.append(Node(lemma, upos, "", join_feats(feats), node.head, relation, node.hint, node.origin))
        if is_needed or (lexeme and node.relation != LINK):
            kept.append(index)
            words = (link.partition(" ") for link in links.split("\t") if link)
            added += [Node(word, word_class, head=index, relation=LINK) for word_class, _, word in words]
    return canonicalise_tree(select_nodes(tree + added, [*kept, *range(len(tree), len(tree) + len(added))]))


def align_trees(source: Tree, target: Tree, linked: set[tuple[int, int]]) -> AlignedTrees:
    """Return the one-to-one node alignment of `source` and `target` implied by the word pairs `linked`.

    Pronoun subjects that one side drops are aligned through their heads.
    """
    by_word = {
        node.origin[0]: index for index, node in enumerate(target) if node.origin and node.relation != LINK
    }
    words = {
        node.origin[0]: index for index, node in enumerate(source) if node.origin and node.relation != LINK
    }
    candidates = [(words[i], by_word[j]) for i, j in linked if i in words and j in by_word]
    alignment = {NO_HEAD: NO_HEAD}
    for index, target_index in sorted(
        candidates, key=lambda pair: (source[pair[0]].upos != target[pair[1]].upos, pair)
    ):
        if index not in alignment and target_index not in alignment.values():
            alignment[index] = target_index
    for index, node in enumerate(source):
        if node.upos == "PRON" and node.relation == "I" and index not in alignment:
            for target_index, other in enumerate(target):
                is_parallel = other.relation == "I" and other.head == alignment.get(node.head)
                if is_parallel and other.upos == "PRON" and (is_dropped(node) or is_dropped(other)):
                    alignment[index] = target_index
    return AlignedTrees(source, target, alignment)
