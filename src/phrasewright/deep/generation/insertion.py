"""Two ways to choose the function words of each content word (Mille 2014, sections 4.1 and 4.3).

A function word is encoded as its tab-separated relation, word class and lemma.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np

from phrasewright.deep.learning.classifier import CandidateMap, Classifier, Instances, group_candidates
from phrasewright.deep.learning.forest import Forest, hash_strings
from phrasewright.runtime.records import StorageKey

type FunctionWords = list[list[str]]
"""Each node's function words, sorted."""

_CONTEXT_TEMPLATES = """
    rel, rel role, rel upos, rel feats, rel lemma, rel h.lemma, rel role h.lemma, rel lemma h.lemma,
    rel h.upos, rel role h.upos upos, rel marker, rel marker h.lemma, rel kids, rel kinds, rel tense,
    rel verbal, rel core, modal, modal tense, definite, definite lemma, definite number, definite det, verbal,
    verbal tense, verbal lemma, tense verbal modal rel, adverbs tense verbal modal, adverbs rel,
    asks core verbal modal, asks wh tense core, rel tense h.lemma, rel tense core marker,
    rel tense core verbal, rel shape h.upos, rel kind upos, rel lemma h.upos, rel lemma definite,
    rel h.lemma upos definite, rel h.lemma h.core, rel h.verbal role, rel h.lemma h.marker,
    rel h.lemma h.o.lemma, rel end3, rel h.end3, rel det lemma, rel size, rel h.rel h.upos, rel h.kids, lemma,
    lemma kinds, rel s.lemma, rel role core h.kind h.upos, rel role h.lemma tense, rel h.lemma h.h.lemma,
    rel h.definite definite h.upos, lemma core, rel h.shape shape, upos tense core modal,
    rel h.adverbs h.kind, rel o.lemma lemma, rel h.det, gap, gap role, gap h.lemma, gap h.upos role,
    gap verbal, gap lemma, gap rel h.kind
"""
_MAX_INSERTED_WORDS = 5
_NO_WORD = ""


class Alternative(NamedTuple):
    """A second choice of function words for one node."""

    loss: float
    node: int
    words: list[str]


def _get_word_type(word: str) -> str:
    return word.rpartition("\t")[0].replace("\t", " ")


@dataclass(frozen=True)
class HypernodeInserter:
    """One classifier for each word class picks the hypernode's shape, and one for each member its lemma."""

    shapes: Classifier
    shape_candidates: Annotated[CandidateMap, StorageKey("shape_menus")]
    lemmas: Classifier
    lemma_candidates: Annotated[CandidateMap, StorageKey("lemma_menus")]

    @classmethod
    def train(cls, forest: Forest, words: FunctionWords, epochs: int) -> Self:
        """Return an inserter trained on the gold function `words` of the nodes of `forest`."""
        word_types = [list(map(_get_word_type, node_words)) for node_words in words]
        shapes = ["\t".join(node_words) for node_words in word_types]
        shape_candidates = group_candidates((node.upos for node in forest.nodes), shapes, min_count=2)
        flat_words = [word for node_words in words for word in node_words]
        lemma_candidates = group_candidates(map(_get_word_type, flat_words), flat_words, min_count=2)
        return cls(
            Classifier.train(_build_shape_instances(forest, shape_candidates), shapes, epochs),
            shape_candidates,
            Classifier.train(
                _build_lemma_instances(forest, word_types, lemma_candidates), flat_words, epochs
            ),
            lemma_candidates,
        )

    def predict_words(self, forest: Forest) -> FunctionWords:
        """Return the function words of each node of `forest`."""
        return self._fill_shapes(
            forest, self.shapes.predict_labels(_build_shape_instances(forest, self.shape_candidates))
        )

    def predict_alternatives(self, forest: Forest, predictions: FunctionWords) -> list[Alternative]:
        """Return each node's second-best shape, and the second-best lemma of each word in `predictions`."""
        shapes = self.shapes.predict_second_labels(_build_shape_instances(forest, self.shape_candidates))
        filled = self._fill_shapes(forest, [shape for shape, _ in shapes])
        instances = _build_lemma_instances(
            forest,
            [list(map(_get_word_type, node_words)) for node_words in predictions],
            self.lemma_candidates,
        )
        members = [(index, word) for index, node_words in enumerate(predictions) for word in node_words]
        return [Alternative(loss, index, filled[index]) for index, (_, loss) in enumerate(shapes)] + [
            Alternative(loss, index, [new if word == old else word for word in predictions[index]])
            for (index, old), (new, loss) in zip(
                members, self.lemmas.predict_second_labels(instances), strict=True
            )
        ]

    def _fill_shapes(self, forest: Forest, shapes: Sequence[str]) -> FunctionWords:
        word_types = [shape.split("\t") if shape else [] for shape in shapes]
        words = iter(
            self.lemmas.predict_labels(_build_lemma_instances(forest, word_types, self.lemma_candidates))
        )
        return [list(dict.fromkeys(next(words) for _ in node_words)) for node_words in word_types]


def _build_shape_instances(forest: Forest, candidates: CandidateMap) -> Instances:
    candidate_lists = [candidates.get(node.upos, (_NO_WORD,)) for node in forest.nodes]
    return Instances(
        _CONTEXT_TEMPLATES + ", rel before, rel before marker", forest, candidate_lists, forest.heads
    )


def _build_lemma_instances(
    forest: Forest, word_types: Sequence[list[str]], candidates: CandidateMap
) -> Instances:
    rows = np.repeat(np.arange(len(word_types)), [len(node_words) for node_words in word_types])
    members = [word_type for node_words in word_types for word_type in node_words]
    extra = {"member": hash_strings(members), "members": hash_strings(map("\t".join, word_types))[rows]}
    predecessors = np.where(np.diff(rows, prepend=-1) == 0, np.arange(len(rows)) - 1, -1).astype(np.int32)
    templates = _CONTEXT_TEMPLATES + ", members, members before, member before verbal, member before modal"
    return Instances(
        templates,
        forest.make_view({"": rows}, extra),
        [candidates[word_type] for word_type in members],
        predecessors,
    )


@dataclass(frozen=True)
class RuleInserter:
    """Each rule inserts one word. A classifier picks the next rule for a node, or stops."""

    rules: Classifier
    # by the type of the word inserted last; at the start, by the node's word class
    candidates: Annotated[CandidateMap, StorageKey("menus")]

    @classmethod
    def train(cls, forest: Forest, words: FunctionWords, epochs: int) -> Self:
        """Return an inserter trained on the gold function `words` of the nodes of `forest`."""
        rows = [index for index, node_words in enumerate(words) for _ in range(len(node_words) + 1)]
        prefixes = [node_words[:count] for node_words in words for count in range(len(node_words) + 1)]
        gold_labels = [word for node_words in words for word in (*node_words, _NO_WORD)]
        candidates = group_candidates(_list_rule_groups(forest, rows, prefixes), gold_labels, min_count=2)
        return cls(
            Classifier.train(_build_rule_instances(forest, rows, prefixes, candidates), gold_labels, epochs),
            candidates,
        )

    def predict_words(self, forest: Forest) -> FunctionWords:
        """Return the function words of each node of `forest`."""
        return self._apply_rules(forest, [[] for _ in forest.nodes], list(range(len(forest.nodes))))

    def predict_alternatives(self, forest: Forest, predictions: FunctionWords) -> list[Alternative]:
        """Return each node's words when the second-best rule replaces its last one in `predictions`."""
        rows, kept = list(range(len(predictions))), [node_words[:-1] for node_words in predictions]
        second_choices = self.rules.predict_second_labels(
            _build_rule_instances(forest, rows, kept, self.candidates)
        )
        new_prefixes = [
            [*node_words, word] if word else node_words
            for node_words, (word, _) in zip(kept, second_choices, strict=True)
        ]
        words = self._apply_rules(forest, new_prefixes, [index for index in rows if second_choices[index][0]])
        return [Alternative(loss, index, words[index]) for index, (_, loss) in enumerate(second_choices)]

    def _apply_rules(self, forest: Forest, words: FunctionWords, rows: list[int]) -> FunctionWords:
        for _ in range(_MAX_INSERTED_WORDS):
            predictions = self.rules.predict_labels(
                _build_rule_instances(forest, rows, [words[index] for index in rows], self.candidates)
            )
            applied = [
                (index, word)
                for index, word in zip(rows, predictions, strict=True)
                if word and word not in words[index]
            ]
            for index, word in applied:
                words[index].append(word)
            rows = [index for index, _ in applied]
        return words


def _list_rule_groups(forest: Forest, rows: list[int], prefixes: FunctionWords) -> list[str]:
    return [
        _get_word_type(node_words[-1]) if node_words else forest.nodes[index].upos
        for index, node_words in zip(rows, prefixes, strict=True)
    ]


def _build_rule_instances(
    forest: Forest, rows: list[int], prefixes: FunctionWords, candidates: CandidateMap
) -> Instances:
    candidate_lists = [
        candidates.get(group, (_NO_WORD,)) for group in _list_rule_groups(forest, rows, prefixes)
    ]
    extra = {
        "done": hash_strings(_get_word_type(node_words[-1]) if node_words else "" for node_words in prefixes),
        "all": hash_strings(map("\t".join, prefixes)),
    }
    templates = (
        ", ".join(f"done {template}" for template in _CONTEXT_TEMPLATES.split(","))
        + ", all, all verbal modal"
    )
    return Instances(templates, forest.make_view({"": np.array(rows, np.int64)}, extra), candidate_lists)
