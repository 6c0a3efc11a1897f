"""Order a surface tree's words, by the order model and the language model together."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple, Self

from phrasewright.deep.generation.order import Orderer
from phrasewright.deep.generation.reranking import LanguageModel
from phrasewright.deep.tree import select_nodes
from phrasewright.formats.conllu import Tree

_RERANK_COUNT = 8
_MAX_SCORE_GAP = 3.0  # in order model score; the language model rarely offsets more


class OrderedTree(NamedTuple):
    """A tree in word order and its score."""

    tree: Tree
    score: float


def sort_by_origin(tree: Tree) -> Tree:
    """Return the training `tree`, whose origins are word positions, in sentence order."""
    return select_nodes(tree, sorted(range(len(tree)), key=lambda index: tree[index].origin))


@dataclass(frozen=True)
class Lineariser:
    """An order model and the language model that reranks its output."""

    orderer: Orderer
    language_model: LanguageModel

    @classmethod
    def train(cls, trees: Sequence[Tree], epochs: int, hint_probability: float = 1.0) -> Self:
        """Return a lineariser trained on canonical `trees` whose origins are word positions."""
        language_model = LanguageModel.train([sorted(tree, key=lambda node: node.origin) for tree in trees])
        return cls(Orderer.train(trees, epochs, hint_probability), language_model)

    def linearise_trees(
        self, trees: Sequence[Tree], n_best: int, lm_weight: float
    ) -> list[list[OrderedTree]]:
        """Return up to `n_best` orders of each of `trees`. The first scores 0 for any `n_best`."""
        results = []
        for tree, ranked_orders in zip(
            trees, self.orderer.order_trees(trees, max(n_best, _RERANK_COUNT)), strict=True
        ):
            if n_best == 1:
                ranked_orders = takewhile(lambda order: order.score > -_MAX_SCORE_GAP, ranked_orders)
            orders = list(islice(ranked_orders, max(n_best, _RERANK_COUNT)))
            scores = [order.score for order in orders]
            if len(orders) > 1:
                lm_scores = self.language_model.score_orders(tree, [order.nodes for order in orders])
                scores = [
                    score + lm_weight * lm_score for score, lm_score in zip(scores, lm_scores, strict=True)
                ]
            reranked_count = sum(order.score > -_MAX_SCORE_GAP for order in orders[:_RERANK_COUNT])
            best = max(scores[:reranked_count])
            ranked = sorted(
                range(len(orders)),
                key=lambda index: -min(scores[index], best) + (index >= reranked_count) * 1e-6,
            )
            results.append(
                [
                    OrderedTree(select_nodes(tree, orders[index].nodes), min(scores[index] - best, 0.0))
                    for index in ranked[:n_best]
                ]
            )
        return results
