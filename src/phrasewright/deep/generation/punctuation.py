"""Put punctuation into the gaps of an ordered tree, from the phrases that end and begin at each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Self

import numpy as np

from phrasewright.deep.generation.pairing import MarkPairs, balance_marks, count_pairs
from phrasewright.deep.learning.classifier import CandidateMap, Classifier, Instances, group_candidates
from phrasewright.deep.learning.forest import Forest, hash_strings
from phrasewright.deep.tree import compute_spans, copy_without_form, hash_text
from phrasewright.formats.conllu import NO_HEAD, Node, Tree, split_feats
from phrasewright.kernels.arrays import Array, Ints
from phrasewright.runtime.records import StorageKey

# a and b are the words on either side. l is the largest phrase that ends with a, and r that begins with b.
_TEMPLATES = """
    gap, gap root.clause, gap root.upos root.size, gap root.rel root.tense root.clause, gap root.clause ends,
    gap root.lemma, gap root.clause a.lemma, ends, begins, ends begins, ends l.rel, begins r.rel, gap closes,
    gap opens, closes root.clause gap, opens r.rel, l.rel l.role l.side, r.rel r.role r.side,
    l.rel l.role l.side r.rel r.role r.side, l.rel l.side l.size l.role, r.rel r.side r.size r.role,
    l.rel l.side l.role a.lemma, r.rel r.side r.role b.lemma, l.rel l.side l.marker,
    r.rel r.side r.marker r.role, a.lemma, b.lemma, a.lemma b.lemma, a.tag b.tag, a.tag a.rel b.tag b.rel,
    a.lemma b.tag, a.tag b.lemma, a.shape b.shape r.rel r.side, a.shape b.shape l.rel l.side,
    a.lemma l.rel l.side, b.lemma l.rel l.side, a.lemma r.rel r.side, r.rel r.side r.role r.upos r.h.upos,
    l.rel l.side l.role l.upos l.h.upos, r.rel r.marker r.core r.upos, r.rel r.marker r.later,
    r.rel r.marker r.h.size, r.rel r.side r.h.lemma r.role, l.rel l.side l.h.lemma l.role,
    l.rel l.side l.h.rel l.upos l.h.tag, a.rel a.tag b.rel b.tag b.h.rel,
    r.rel r.side r.role r.shape r.h.shape, r.rel r.side r.h.rel b.tag, l.rel l.side l.role r.rel b.tag,
    r.rel r.side r.role l.size r.size, r.rel r.side r.role root.clause, a.length b.length a.shape b.shape,
    r.rel r.side r.h.kids, l.rel l.side l.role l.marker b.tag, gap b.lemma, gap root.asks
"""
_BETWEEN, _START, _END = "between", "start", "end"
_NO_MARK = ""


@dataclass(frozen=True)
class Punctuator:
    """A classifier for the marks in each gap, and the treebank's mark pairs."""

    marks: Classifier
    candidates: Annotated[CandidateMap, StorageKey("menus")]
    pairs: MarkPairs

    @classmethod
    def train(cls, trees: Sequence[Tree], sentences: Sequence[Tree], epochs: int) -> Self:
        """Return a punctuator trained on ordered, unpunctuated `trees` whose origins index `sentences`."""
        gold_labels = []
        for tree, sentence in zip(trees, sentences, strict=True):
            positions = [-1, *(node.origin[0] for node in tree), len(sentence)]
            gold_labels += [
                "\t".join(word.lemma for word in sentence[start + 1 : end])
                for start, end in pairwise(positions)
            ]
        candidates = group_candidates(_list_gap_types(trees), gold_labels, min_count=3)
        return cls(
            Classifier.train(_build_instances(trees, candidates), gold_labels, epochs),
            candidates,
            count_pairs(sentences),
        )

    def punctuate_trees(self, trees: Sequence[Tree]) -> list[Tree]:
        """Return copies of the ordered `trees` with punctuation inserted as dependents of the root."""
        marks = iter(self.marks.predict_labels(_build_instances(trees, self.candidates)))
        results = []
        for tree in trees:
            root = next(index for index, node in enumerate(tree) if node.head == NO_HEAD)
            result: Tree = []
            positions = []
            gaps = [list(filter(None, next(marks).split("\t"))) for _ in range(len(tree) + 1)]
            for index, gap in enumerate(balance_marks(tree, gaps, self.pairs)):
                result += (Node(mark, "PUNCT", head=root, relation="punct") for mark in gap)
                positions.append(len(result))
                result += (
                    copy_without_form(node, node.head, node.origin) for node in tree[index : index + 1]
                )
            for node in result:
                node.head = NO_HEAD if node.head == NO_HEAD else positions[node.head]
            results.append(result)
        return results


def _list_gap_types(trees: Sequence[Tree]) -> list[str]:
    return [gap_type for tree in trees for gap_type in (_START, *[_BETWEEN] * (len(tree) - 1), _END)]


def _build_instances(trees: Sequence[Tree], candidates: CandidateMap) -> Instances:
    forest, gap_types = Forest(trees), _list_gap_types(trees)
    nodes, size = forest.nodes, len(forest.nodes)
    forest.add_column(
        "side", ("left" if index < node.head else "" for tree in trees for index, node in enumerate(tree))
    )
    last_conjunct = {
        head: index for index, head in enumerate(forest.heads.tolist()) if nodes[index].relation == "conj"
    }
    forest.add_column(
        "later",
        (
            "yes" if last_conjunct.get(head, 0) > index else ""
            for index, head in enumerate(forest.heads.tolist())
        ),
    )
    edges = [compute_spans(tree) for tree in trees]
    first, last = (
        forest.starts + np.array([index for edge in edges for index in edge[side]], np.int64)
        for side in (0, 1)
    )
    before = np.insert(np.arange(size), forest.offsets[:-1], NO_HEAD)
    after = np.insert(np.arange(size), forest.offsets[1:], NO_HEAD)
    rows = {
        "a": before,
        "b": after,
        "l": _find_widest_phrases(last, last - first)[before],
        "r": _find_widest_phrases(first, last - first)[after],
        "root": np.repeat(np.flatnonzero(forest.heads == NO_HEAD), np.diff(forest.offsets) + 1),
    }
    enclosed = hash_strings(split_feats(node.deep_feats).get("Enclosed", "") for node in nodes)
    background = hash_strings(node.relation if node.deep_relation == "APPEND" else "" for node in nodes)
    is_left = forest("side") == hash_text("left")
    extra: dict[str, Ints] = {"gap": hash_strings(gap_types)}
    for name, edge_indices, label_hashes, gaps in (
        ("closes", last, enclosed, before),
        ("opens", first, enclosed, after),
        ("ends", last, np.where(is_left & (background != 0), background // 2, background), before),
        ("begins", first, np.where(is_left & (background != 0), background // 2, background), after),
    ):
        extra[name] = np.append(forest.hash_bags(edge_indices, label_hashes), np.int32(0))[gaps]
    return Instances(
        _TEMPLATES,
        forest.make_view(rows, extra),
        [candidates.get(gap_type, (_NO_MARK,)) for gap_type in gap_types],
    )


def _find_widest_phrases(edges: Array, widths: Array) -> Array:
    """Return for each word the head of the widest phrase whose entry in `edges` is that word, or NO_HEAD."""
    heads = np.full(len(edges) + 1, NO_HEAD)
    order = np.lexsort((-widths, edges))
    positions, firsts = np.unique(edges[order], return_index=True)
    heads[positions] = order[firsts]
    return heads
