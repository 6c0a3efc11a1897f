"""Balancing of quotes and brackets around the phrases that have the feature `Enclosed`."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from phrasewright.deep.layers.marks import get_enclosure_type
from phrasewright.deep.tree import compute_spans, list_dependents
from phrasewright.formats.conllu import Tree, split_feats

type MarkPairs = dict[str, dict[str, str]]
"""For quotes and for brackets: each opening mark, most frequent first, and the mark that closes it."""
_OPENING, _CLOSING = "opens", "closes"


@dataclass
class _Mark:
    text: str
    side: str = ""  # set when the mark is assigned to a phrase


def count_pairs(sentences: Iterable[Tree]) -> MarkPairs:
    """Return the mark pairs of the phrases in `sentences` that have one mark of a type on each side."""
    pair_counts: Counter[tuple[str, str, str]] = Counter()
    for tree in sentences:
        for head, child_indices in enumerate(list_dependents(tree)[:-1]):
            marks = [
                index
                for index in child_indices
                if tree[index].relation == "punct" and get_enclosure_type(tree[index].lemma)
            ]
            if len(marks) == 2 and marks[0] < head < marks[1]:
                opening, closing = (tree[index].lemma for index in marks)
                if get_enclosure_type(opening) == get_enclosure_type(closing):
                    pair_counts[get_enclosure_type(opening), opening, closing] += 1
    pairs: MarkPairs = {}
    for (enclosure_type, opening, closing), _ in pair_counts.most_common():
        pairs.setdefault(enclosure_type, {}).setdefault(opening, closing)
    return pairs


def balance_marks(tree: Tree, gaps: Sequence[list[str]], pairs: MarkPairs) -> list[list[str]]:
    """Return `gaps`, the marks before each word of `tree` and after the last, with no mark unpaired.

    Each enclosed phrase, narrowest first, is assigned a mark on each side of its head, or gets one at its
    edge.
    """
    marks = [[_Mark(text) for text in gap] for gap in gaps]
    enclosed_phrases = [
        (index, pairs[enclosure_type])
        for index, node in enumerate(tree)
        for enclosure_type in split_feats(node.deep_feats).get("Enclosed", "").split(",")
        if enclosure_type in pairs
    ]
    first, last = compute_spans(tree) if enclosed_phrases else ([], [])
    for index, closers in sorted(enclosed_phrases, key=lambda phrase: last[phrase[0]] - first[phrase[0]]):
        before, after = marks[first[index] : index + 1], marks[last[index] + 1 : index : -1]
        opening = _assign_mark(before, closers, _OPENING)
        opening.text = opening.text or next(iter(closers))
        _assign_mark(after, closers.values(), _CLOSING).text = closers[opening.text]
    return [[mark.text for mark in gap if mark.side or not get_enclosure_type(mark.text)] for gap in marks]


def _assign_mark(gaps: Sequence[list[_Mark]], texts: Container[str], side: str) -> _Mark:
    """Assign to `side` and return the outermost unassigned mark in `gaps` that is among `texts`.

    If there is none, insert a blank mark outside those of narrower phrases.
    """
    mark = next((mark for gap in gaps for mark in gap if mark.text in texts and not mark.side), None)
    if mark is None:
        mark, edge = _Mark(""), gaps[0]
        inner = [position for position, other in enumerate(edge) if other.side == side]
        edge.insert(min(inner, default=len(edge)) if side == _OPENING else max(inner, default=-1) + 1, mark)
    mark.side = side
    return mark
