"""Metrics for generated sentences and derived trees."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from phrasewright.formats.conllu import NO_HEAD, Tree

_MAX_NGRAM_ORDER = 4


def compute_task_bleu(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    """Return the Surface Realisation Shared Task's BLEU, 0 to 100, of `hypotheses` against `references`.

    That is NLTK's BLEU on lower-cased tokens. It counts at least one n-gram of each order in every sentence,
    and adds one to the counts above unigrams.
    """
    matches, totals = [0] * _MAX_NGRAM_ORDER, [0] * _MAX_NGRAM_ORDER
    length = reference_length = 0
    for hypothesis, reference in zip(hypotheses, references, strict=True):
        predicted, expected = hypothesis.lower().split(), reference.lower().split()
        length, reference_length = length + len(predicted), reference_length + len(expected)
        for n in range(_MAX_NGRAM_ORDER):
            predicted_counts, reference_counts = (
                Counter(zip(*(words[skip:] for skip in range(n + 1)), strict=False))
                for words in (predicted, expected)
            )
            matches[n] += (predicted_counts & reference_counts).total()
            totals[n] += max(1, predicted_counts.total())
    if not matches[0]:
        return 0.0
    logs = [math.log((matches[n] + (n > 0)) / (totals[n] + (n > 0))) for n in range(_MAX_NGRAM_ORDER)]
    return 100 * math.exp(sum(logs) / _MAX_NGRAM_ORDER + min(0, 1 - reference_length / length))


class TreeScores(NamedTuple):
    """F1, from 0 to 100, of the nodes, of the nodes with their heads, and with their relations too."""

    nodes: float
    attachment: float
    labelled_attachment: float


def compute_tree_scores(trees: Sequence[Tree], references: Sequence[Tree]) -> TreeScores:
    """Return the F1 scores of `trees` against `references`.

    Nodes match if their origin is the same word. Restored subjects match if their heads do.
    """

    def count_items(forest: Sequence[Tree], depth: int) -> Counter[object]:
        return Counter(
            (number, *(node.origin[:1] or head, head, node.relation)[:depth], not node.origin)
            for number, tree in enumerate(forest)
            for node in tree
            for head in [() if node.head == NO_HEAD else tree[node.head].origin[:1]]
        )

    def compute_f1(depth: int) -> float:
        predicted_counts, reference_counts = count_items(trees, depth), count_items(references, depth)
        return (
            200
            * (predicted_counts & reference_counts).total()
            / max(1, predicted_counts.total() + reference_counts.total())
        )

    return TreeScores(compute_f1(1), compute_f1(2), compute_f1(3))
