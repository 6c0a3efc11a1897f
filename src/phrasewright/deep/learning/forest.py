"""A table of node attributes over many trees, whose columns are computed on demand.

A column name is a path: `lemma` is the node's lemma, `h.lemma` its head's, `h.s.agree` the agreement features
of its head's subject. `p` and `x` step to the previous and next node, and are valid only in ordered trees.
Column names are hashed into feature ids, so renaming one invalidates stored models.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from phrasewright.deep.layers.marks import get_clause_type
from phrasewright.deep.learning.classifier import Columns
from phrasewright.deep.tree import hash_text, list_children, order_top_down, strip_subtype
from phrasewright.formats.conllu import NO_HEAD, Node, Tree, split_feats
from phrasewright.kernels.arrays import Array, Ints, compute_offsets

_SIZE_BUCKETS = np.array([1, 2, 3, 4, 6, 9, 14, 22])
_MARKERS, _MARKER_TAGS = {"case", "mark", "cc"}, {"ADP", "SCONJ", "CCONJ", "PART"}
_SUBJECTS = {"nsubj", "csubj", "I", "A1"}
_OBJECTS = {"obj", "ccomp", "xcomp", "II", "A2"}
_SUBJECT_SHARING_RELATIONS = {"aux", "cop", "conj", "xcomp", "COORD", "LIST"}


def hash_strings(values: Iterable[str]) -> Ints:
    """Return the `hash_text` of each of `values`."""
    return np.fromiter(map(hash_text, values), np.int32)


@lru_cache(1 << 16)
def compute_word_shape(word: str) -> str:
    """Return the character-class pattern of `word`: `Xx` for `Paris`, `9.9` for `3.14`."""
    character_classes = (
        "9" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in word[:24]
    )
    return re.sub(r"(.)\1+", r"\1", "".join(character_classes))[:5]


@lru_cache(1 << 14)
def _compute_vowel_pattern(letters: str) -> str:
    """Return `v` for each Latin vowel in `letters` and `c` for every other character."""
    return "".join("v" if unicodedata.normalize("NFD", letter)[0] in "aeiou" else "c" for letter in letters)


def _make_feature_getter(*names: str) -> Callable[[Node], str]:
    @lru_cache(1 << 14)
    def select_features(feats: str) -> str:
        return "|".join(split_feats(feats).get(name, "") for name in names)

    return lambda node: select_features(node.deep_feats) + select_features(node.feats)


def _is_marker(node: Node) -> bool:
    return node.upos in _MARKER_TAGS or strip_subtype(node.relation) in _MARKERS


_NODE_ATTRIBUTES: dict[str, Callable[[Node], str]] = {
    "lemma": lambda node: node.lemma.lower(),
    "cased": lambda node: node.lemma,
    "form": lambda node: node.form.lower(),
    "upos": lambda node: node.upos,
    "tag": lambda node: node.upos + node.xpos,
    "feats": lambda node: node.feats,
    "rel": lambda node: node.relation,
    "role": lambda node: node.deep_relation,
    "meaning": lambda node: node.deep_feats,
    "shape": lambda node: compute_word_shape(node.lemma),
    "look": lambda node: compute_word_shape(node.form),
    "sounds": lambda node: _compute_vowel_pattern(node.lemma[-4:].lower()),
    "length": lambda node: str(min(len(node.lemma), 12)),
    "start1": lambda node: node.lemma[:1].lower(),
    "start3": lambda node: node.lemma[:3].lower(),
    "end1": lambda node: node.lemma[-1:].lower(),
    "end2": lambda node: node.lemma[-2:].lower(),
    "end3": lambda node: node.lemma[-3:].lower(),
    "end4": lambda node: node.lemma[-4:].lower(),
    "agree": _make_feature_getter("Person", "Number", "Gender"),
    "number": _make_feature_getter("Number"),
    "tense": _make_feature_getter("Tense", "VerbForm", "Mood"),
    "verbal": _make_feature_getter("Aspect", "Voice", "Copula"),
    "gap": _make_feature_getter("Gap", "Reflex"),
    "modal": _make_feature_getter("Modal", "Mood"),
    "definite": _make_feature_getter("Definite", "Poss"),
    "clause": _make_feature_getter("ClauseType"),
    "enclosed": _make_feature_getter("Enclosed"),
    "kind": _make_feature_getter("PronType", "NumType", "Degree", "Part", "Poss", "Reflex"),
}

_DEPENDENT_ATTRIBUTES: dict[str, Callable[[Node], str]] = {
    "kids": lambda node: node.relation,
    "kinds": lambda node: node.relation + node.upos,
    "core": lambda node: (
        node.relation if strip_subtype(node.relation) in _SUBJECTS | _OBJECTS | {"cop", "expl"} else ""
    ),
    "marker": lambda node: node.lemma.lower() if _is_marker(node) else "",
    "det": lambda node: node.lemma.lower() if node.upos == "DET" else "",
    "helpers": lambda node: node.lemma.lower() + node.relation if node.upos == "AUX" else "",
    "adverbs": lambda node: node.lemma.lower() if node.upos in ("ADV", "PART") else "",
    "marks": lambda node: node.lemma if node.upos == "PUNCT" else "",
}


class Forest:
    """The concatenated nodes of several trees, with cached attribute columns."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.trees = trees
        self.nodes = [node for tree in trees for node in tree]
        self.offsets = compute_offsets(np.array([len(tree) for tree in trees], np.int64))
        self.starts = np.repeat(self.offsets[:-1], np.diff(self.offsets))
        local = np.array([node.head for node in self.nodes], np.int64)
        self.heads: Ints = np.where(local == NO_HEAD, NO_HEAD, local + self.starts).astype(np.int32)
        self._columns: dict[str, Ints] = {}

    def __call__(self, name: str) -> Ints:
        """Return each node's hashed value in the column `name`."""
        if name not in self._columns:
            step, _, rest = name.partition(".")
            self._columns[name] = (
                self.get_values(self._get_step_rows(step), rest) if rest else self._compute_attribute(name)
            )
        return self._columns[name]

    def get_values(self, rows: Array, name: str) -> Ints:
        """Return the values of the column `name` at `rows`; 0 for NO_HEAD."""
        return np.append(self(name), np.int32(0))[rows]

    def make_view(self, rows: Mapping[str, Array], extra: Mapping[str, Ints]) -> Columns:
        """Return columns for instances other than the nodes, including the precomputed `extra` columns.

        A path starts at `rows[step]`, or else at `rows[""]`.
        """

        def get_column(name: str) -> Ints:
            step, _, rest = name.partition(".")
            if name in extra:
                return extra[name]
            return (
                self.get_values(rows[step], rest)
                if rest and step in rows
                else self.get_values(rows[""], name)
            )

        return get_column

    def add_column(self, name: str, values: Iterable[str]) -> None:
        """Store the hashes of `values`, one for each node, as the column `name`."""
        self._columns[name] = hash_strings(values)

    def split_by_tree[Item](self, values: list[Item]) -> list[list[Item]]:
        """Return `values`, one for each node, grouped by tree."""
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]

    @cached_property
    def children(self) -> list[list[int]]:
        return list_children(self.heads.tolist())

    @cached_property
    def previous(self) -> Ints:
        rows = np.arange(len(self.nodes), dtype=np.int32)
        return np.where(rows > self.starts, rows - 1, NO_HEAD)

    @cached_property
    def following(self) -> Ints:
        rows = np.arange(1, len(self.nodes) + 1, dtype=np.int32)
        return np.where(np.roll(self.previous, -1) == NO_HEAD, NO_HEAD, rows)

    def _get_step_rows(self, name: str) -> Ints:
        match name:
            case "h":
                return self.heads
            case "p":
                return self.previous
            case "x":
                return self.following
            case "s":
                return self._subjects
            case _:
                return {"o": self._objects}[name]

    def _find_dependents(self, relations: set[str]) -> list[int]:
        indices = [NO_HEAD] * (len(self.nodes) + 1)
        for index, (node, head) in enumerate(zip(self.nodes, self.heads.tolist(), strict=True)):
            if strip_subtype(node.relation) in relations:
                indices[head] = index
        return indices

    @cached_property
    def _objects(self) -> Ints:
        return np.array(self._find_dependents(_OBJECTS)[:-1], np.int32)

    @cached_property
    def _subjects(self) -> Ints:
        """Return each node's agreement controller: its subject, a shared one, or a relative's antecedent."""
        indices, heads = self._find_dependents(_SUBJECTS), self.heads.tolist()
        for index in self._top_down_order:
            relation, subject_index = strip_subtype(self.nodes[index].relation), indices[index]
            if relation == "acl" and (subject_index == NO_HEAD or "Rel" in self.nodes[subject_index].feats):
                indices[index] = heads[index]
            elif subject_index == NO_HEAD and relation in _SUBJECT_SHARING_RELATIONS:
                indices[index] = indices[heads[index]]
        return np.array(indices[:-1], np.int32)

    @cached_property
    def _top_down_order(self) -> list[int]:
        return order_top_down(self.children)

    def _compute_attribute(self, name: str) -> Ints:
        if name in _NODE_ATTRIBUTES:
            return hash_strings(map(_NODE_ATTRIBUTES[name], self.nodes))
        if name in _DEPENDENT_ATTRIBUTES:
            return self.hash_bags(self.heads, hash_strings(map(_DEPENDENT_ATTRIBUTES[name], self.nodes)))
        return {
            "size": self._compute_size_buckets,
            "wh": self._compute_wh_depths,
            "asks": self._compute_question_levels,
        }[name]()

    def hash_bags(self, owners: Array, values: Ints) -> Ints:
        """Return for each node a hash of the set of `values` that `owners` assigns to it, except empty
        strings.
        """
        pairs = np.unique((owners.astype(np.int64) << 32 | values)[owners != NO_HEAD])
        sums = np.bincount(pairs >> 32, pairs & 0xFFFFFFFF, len(self.nodes))
        return (sums.astype(np.int64) & 0x7FFFFFFF).astype(np.int32)

    def _compute_size_buckets(self) -> Ints:
        sizes, heads = [1] * (len(self.nodes) + 1), self.heads.tolist()
        for index in reversed(self._top_down_order):
            sizes[heads[index]] += sizes[index]
        return np.searchsorted(_SIZE_BUCKETS, sizes[:-1]).astype(np.int32) + 1

    def _compute_wh_depths(self) -> Ints:
        """Return 1 for an interrogative or relative word, 2 for its head, 3 for that node's head, else 0."""
        is_wh_word = np.array(
            ["Type=Int" in node.feats or "Type=Rel" in node.feats for node in self.nodes], np.bool_
        )
        is_wh_word &= np.array([node.upos not in ("VERB", "NOUN", "ADJ") for node in self.nodes], np.bool_)
        depth = np.append(is_wh_word, False).astype(np.int32)
        for level in (1, 2):
            parents = self.heads[depth[:-1] == level]
            depth[parents[depth[parents] == 0]] = level + 1
        return depth[:-1]

    def _compute_question_levels(self) -> Ints:
        """Return 2 for a node that heads a question, 1 for other nodes of its sentence, else 0."""
        levels = np.zeros(len(self.nodes) + 1, np.int32)
        for index, node in enumerate(self.nodes):
            if "ClauseType=Int" in node.deep_feats:
                levels[index] = 1
            elif node.upos == "PUNCT" and get_clause_type(node.lemma) == "Int":
                levels[self.heads[index]] = 1
        return levels[:-1] + (np.bincount(self.starts, levels[:-1], len(levels)) > 0)[self.starts].astype(
            np.int32
        )
