"""Detection of governed function words, which their context determines, from treebank counts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

from phrasewright.deep.layers.marks import get_clause_type
from phrasewright.deep.tree import get_feature, list_dependents, strip_subtype
from phrasewright.formats.conllu import NO_HEAD, Node, Tree
from phrasewright.runtime.records import StorageKey

ARGUMENTS = ("I", "II", "III", "IV", "V", "VI")
SUPPORT, PERFECT, PROGRESSIVE = "Support", "Perf", "Prog"
_MARKED_RELATIONS = {"nmod", "obl", "acl", "advcl", "obj", "iobj", "ccomp", "xcomp", "csubj", "nsubj"}
_MIN_DEFAULT_RATIO = 0.35  # of a construction's markers
_MIN_DEFAULT_FREQUENCY = 0.001  # of all markers, which excludes annotation errors
_MIN_MARKER_COUNT = 2  # of a marker with a governor
_MIN_FRAME_RATIO = 0.05  # of the governor's marked dependents
_MIN_AGENT_COUNT, _MIN_SUPPORT_COUNT = 10, 20
_MIN_COLLOCATION_COUNT, _MIN_COLLOCATION_RATIO = 2, 0.5
_MIN_ASSOCIATION = 3.84  # the log-likelihood ratio at p = 0.05


class _Occurrence(NamedTuple):
    marker: str
    construction: str
    governor: str
    complement: str
    is_passive: bool


@dataclass(frozen=True)
class Government:
    """The governed markers and non-modal auxiliaries of a language."""

    # each construction's default markers, such as `of` between nouns
    default_markers: Annotated[dict[str, list[str]], StorageKey("usual")]
    frames: dict[str, dict[str, str]]  # the argument that each marker introduces, by governor
    # the marker that a word nearly always takes, as in `for example`
    collocations: Annotated[dict[str, str], StorageKey("habits")]
    agent: str  # the marker of a passive's agent
    auxiliaries: dict[str, str]  # those that are not modals

    @classmethod
    def from_treebank(cls, treebank: Sequence[Tree]) -> Self:
        """Return the government patterns estimated from `treebank`."""
        occurrences = [occurrence for tree in treebank for occurrence in _iter_occurrences(tree)]
        constructions = Counter(occurrence.construction for occurrence in occurrences)
        default_markers: dict[str, list[str]] = {}
        for (construction, marker), count in Counter(
            (occurrence.construction, occurrence.marker) for occurrence in occurrences
        ).items():
            min_count = max(
                _MIN_MARKER_COUNT,
                _MIN_DEFAULT_FREQUENCY * len(occurrences),
                _MIN_DEFAULT_RATIO * constructions[construction],
            )
            if construction and count >= min_count:
                default_markers.setdefault(construction, []).append(marker)
        non_default = [
            occurrence
            for occurrence in occurrences
            if occurrence.marker not in default_markers.get(occurrence.construction, ())
        ]
        agent = _find_agent_marker(occurrences)
        non_default = [
            occurrence
            for occurrence in non_default
            if not (occurrence.is_passive and occurrence.marker == agent)
        ]
        return cls(
            default_markers,
            _extract_frames(non_default, _find_transitive_lexemes(treebank)),
            _extract_collocations(non_default),
            agent,
            _classify_auxiliaries(treebank),
        )

    def get_argument(self, marker: Node, phrase: Node, governor: Node, is_passive: bool) -> str | None:
        """Return the argument that a governed `marker` introduces, "" if none, or None if ungoverned."""
        lemma = marker.lemma.lower()
        if strip_subtype(phrase.relation) not in _MARKED_RELATIONS:
            return None
        if phrase.relation == "obl:agent" or (
            is_passive and lemma == self.agent and phrase.relation == "obl"
        ):
            return "I"
        if lemma in self.default_markers.get(_get_construction(marker, phrase), ()):
            return ""
        if argument := self.frames.get(_get_lexeme(governor), {}).get(lemma):
            return argument
        return "" if self.collocations.get(_get_lexeme(phrase)) == lemma else None


def is_passive(tree: Tree, index: int, children: Sequence[int]) -> bool:
    """Return whether the node of `tree` at `index`, whose dependents are `children`, is passive."""
    return get_feature(tree[index], "Voice") == "Pass" or any(
        tree[child].relation.endswith(":pass") for child in children
    )


def _get_lexeme(node: Node) -> str:
    return f"{node.lemma.lower()} {node.upos}"


def _get_construction(marker: Node, phrase: Node) -> str:
    """Return the construction key of `marker` and `phrase`; "" for adverbials, which have no default."""
    if marker.upos == "PART" and get_feature(phrase, "VerbForm") == "Inf":
        return "infinitive"
    return (
        "" if phrase.relation in ("obl", "advcl") else f"{phrase.relation} {strip_subtype(marker.relation)}"
    )


def _iter_occurrences(tree: Tree) -> Iterator[_Occurrence]:
    children = list_dependents(tree)
    for index, marker in enumerate(tree):
        if (
            strip_subtype(marker.relation) in ("case", "mark")
            and marker.head != NO_HEAD
            and not children[index]
        ):
            phrase = tree[marker.head]
            if strip_subtype(phrase.relation) in _MARKED_RELATIONS and phrase.head != NO_HEAD:
                yield _Occurrence(
                    marker.lemma.lower(),
                    _get_construction(marker, phrase),
                    _get_lexeme(tree[phrase.head]),
                    _get_lexeme(phrase),
                    strip_subtype(phrase.relation) == "obl"
                    and is_passive(tree, phrase.head, children[phrase.head]),
                )


def _find_agent_marker(occurrences: Sequence[_Occurrence]) -> str:
    """Return the most frequent marker among those that occur mostly with passives."""
    overall = Counter(
        occurrence.marker for occurrence in occurrences if occurrence.governor.endswith(" VERB")
    )
    passives = Counter(occurrence.marker for occurrence in occurrences if occurrence.is_passive)
    default_markers = (
        marker
        for marker, count in passives.most_common()
        if 2 * count > max(overall[marker], _MIN_AGENT_COUNT)
    )
    return next(default_markers, "")


def _find_transitive_lexemes(treebank: Sequence[Tree]) -> set[str]:
    return {
        _get_lexeme(tree[node.head])
        for tree in treebank
        for node in tree
        if node.relation in ("obj", "ccomp", "xcomp", "nsubj:pass")
    }


def _extract_frames(occurrences: Sequence[_Occurrence], transitive: set[str]) -> dict[str, dict[str, str]]:
    """Return each governor's argument by marker, assigning free arguments to frequent markers first.

    A noun's argument II is reserved for the default marker.
    """
    governors, markers = (
        Counter(occurrence.governor for occurrence in occurrences),
        Counter(occurrence.marker for occurrence in occurrences),
    )
    frames: dict[str, dict[str, str]] = {}
    for (governor, marker), count in Counter(
        (occurrence.governor, occurrence.marker) for occurrence in occurrences
    ).most_common():
        is_frequent = count >= max(_MIN_MARKER_COUNT, _MIN_FRAME_RATIO * governors[governor])
        if (
            is_frequent
            and _compute_association(count, governors[governor], markers[marker], len(occurrences))
            > _MIN_ASSOCIATION
        ):
            frame = frames.setdefault(governor, {})
            first = 1 if governor.endswith(" VERB") and governor not in transitive else 2
            if first + len(frame) < len(ARGUMENTS):
                frame[marker] = ARGUMENTS[first + len(frame)]
    return frames


def _extract_collocations(occurrences: Sequence[_Occurrence]) -> dict[str, str]:
    nominal = [
        occurrence for occurrence in occurrences if not occurrence.complement.endswith((" VERB", " PRON"))
    ]
    complements = Counter(occurrence.complement for occurrence in nominal)
    return {
        complement: marker
        for (complement, marker), count in Counter(
            (occurrence.complement, occurrence.marker) for occurrence in nominal
        ).items()
        if count >= _MIN_COLLOCATION_COUNT and count > _MIN_COLLOCATION_RATIO * complements[complement]
    }


def _compute_association(joint_count: int, first: int, second: int, total: int) -> float:
    """Return Dunning's (1993) log-likelihood ratio, or 0 if `joint_count` does not exceed chance."""
    if joint_count * total <= first * second:
        return 0.0
    cells = (
        (joint_count, first, second),
        (first - joint_count, first, total - second),
        (second - joint_count, total - first, second),
        (total - first - second + joint_count, total - first, total - second),
    )
    return 2 * sum(
        observed * math.log(observed * total / (row * column)) for observed, row, column in cells if observed
    )


def get_verb_form(node: Node) -> str:
    """Return the `VerbForm` of `node`, treating present participles as gerunds."""
    form = get_feature(node, "VerbForm")
    return "Ger" if form == "Part" and get_feature(node, "Tense") == "Pres" else form


def _classify_auxiliaries(treebank: Sequence[Tree]) -> dict[str, str]:
    """Return each non-modal auxiliary's function, from its verb form or use in negations and questions."""
    function_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tree in treebank:
        for head, children in enumerate(list_dependents(tree)[:-1]):
            auxiliary_nodes = [
                tree[index] for index in children if strip_subtype(tree[index].relation) in ("aux", "cop")
            ]
            if len(auxiliary_nodes) == 1 and auxiliary_nodes[0].relation == "aux":
                is_support = any(_is_negation_or_question(tree[index]) for index in children)
                aspect = {"Part": PERFECT, "Ger": PROGRESSIVE}.get(get_verb_form(tree[head]), "")
                function_counts[auxiliary_nodes[0].lemma.lower()][
                    aspect or (SUPPORT if is_support else "")
                ] += 1
    top_functions = {
        lemma: (*counts.most_common(1)[0], counts.total()) for lemma, counts in function_counts.items()
    }
    # Modals are often negated too, so SUPPORT requires _MIN_SUPPORT_COUNT occurrences.
    return {
        lemma: function
        for lemma, (function, count, total) in top_functions.items()
        if function and count > 0.6 * total and (function != SUPPORT or count >= _MIN_SUPPORT_COUNT)
    }


def _is_negation_or_question(node: Node) -> bool:
    if node.upos == "PUNCT":
        return get_clause_type(node.lemma) == "Int"
    return get_feature(node, "Polarity") == "Neg" or (node.upos == "PART" and node.relation == "advmod")
