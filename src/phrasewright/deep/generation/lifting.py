"""Non-projective orders: a phrase may be lifted, to be ordered under an ancestor (Bohnet et al. 2012)."""

from collections.abc import Sequence

from phrasewright.deep.learning.classifier import Instances, group_candidates
from phrasewright.deep.learning.forest import Forest
from phrasewright.deep.tree import list_children, order_top_down
from phrasewright.formats.conllu import NO_HEAD

_TEMPLATES = """
    rel, rel h.rel, rel lemma, rel lemma h.rel, rel wh h.rel, rel wh h.rel h.h.rel, rel wh h.upos h.h.asks,
    rel h.lemma, rel h.lemma marker, rel marker h.rel, rel size h.rel h.h.upos, rel h.rel h.h.lemma,
    rel lemma h.wh, rel h.wh h.rel, rel tag h.tag h.rel, rel h.rel h.h.kids, rel h.kids, rel h.rel h.h.core,
    rel wh h.core h.rel, rel marker h.tag h.rel, rel role h.rel h.h.rel, rel lemma h.lemma, rel wh h.marker
"""
_NO_LIFT = "0"


def compute_lifts(heads: Sequence[int], positions: Sequence[int]) -> list[int]:
    """Return how many levels to lift each node so that `heads` is projective in the order `positions`."""
    lifts = [0] * len(heads)
    children = list_children(heads)
    blocks: dict[int, list[tuple[int, int, int]]] = {index: [] for index in range(len(heads))}
    rank = {
        index: position for position, index in enumerate(sorted(range(len(heads)), key=positions.__getitem__))
    }
    for index in reversed(order_top_down(children)):
        # Each block is a complete phrase. Blocks not contiguous with the head move to its parent.
        first = last = rank[index]
        disjoint_blocks = []
        for start, end, top in sorted(blocks[index], key=lambda block: abs(block[0] - rank[index])):
            if end + 1 == first or start - 1 == last:
                first, last = min(first, start), max(last, end)
            else:
                lifts[top] += 1
                disjoint_blocks.append((start, end, top))
        if heads[index] != NO_HEAD:
            blocks[heads[index]] += [(first, last, index), *disjoint_blocks]
    return lifts


def apply_lifts(heads: Sequence[int], lifts: Sequence[int]) -> list[int]:
    """Return the head under which each node is ordered, after applying `lifts` to `heads`."""
    result = list(heads)
    for index, steps in enumerate(lifts):
        for _ in range(steps):
            if result[index] != NO_HEAD and heads[result[index]] != NO_HEAD:
                result[index] = heads[result[index]]
    return result


def group_lift_candidates(forest: Forest, lifts: Sequence[int]) -> dict[str, tuple[str, ...]]:
    """Return the values of `lifts` seen with each relation of `forest`."""
    return group_candidates((node.relation for node in forest.nodes), map(str, lifts), min_count=3)


def build_lift_instances(forest: Forest, candidates: dict[str, tuple[str, ...]]) -> Instances:
    """Return an instance for each node of `forest`, with its relation's `candidates`."""
    return Instances(
        _TEMPLATES, forest, [candidates.get(node.relation, (_NO_LIFT,)) for node in forest.nodes]
    )
