"""Conversion of a native or T2 deep tree to ordered lemmas with features and punctuation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from phrasewright.deep.generation.expansion import Expander
from phrasewright.deep.generation.lineariser import Lineariser, OrderedTree, sort_by_origin
from phrasewright.deep.generation.punctuation import Punctuator
from phrasewright.deep.settings import DeepSettings
from phrasewright.formats.conllu import Tree

_MAX_EXPANSIONS = 8


@dataclass(frozen=True)
class Realiser:
    """The expansion, linearisation and punctuation stages for one type of deep tree."""

    expander: Expander
    lineariser: Lineariser
    punctuator: Punctuator

    @classmethod
    def train(cls, deep: Sequence[Tree], sentences: Sequence[Tree], settings: DeepSettings) -> Self:
        """Return a realiser trained on the `deep` trees derived from `sentences`."""
        expander, surface = Expander.train(deep, sentences, settings.insertion, settings.classifier_epochs)
        ordered = [sort_by_origin(tree) for tree in surface]
        return cls(
            expander,
            Lineariser.train(surface, settings.epochs),
            Punctuator.train(ordered, sentences, settings.classifier_epochs),
        )

    def realise_trees(self, deep: Sequence[Tree], n_best: int, lm_weight: float) -> list[list[OrderedTree]]:
        """Return up to `n_best` ordered, punctuated trees for each `deep` tree, best first."""
        expansions = self.expander.expand_trees(deep, min(n_best, _MAX_EXPANSIONS))
        trees = [expansion.tree for variants in expansions for expansion in variants]
        ordered = iter(self.lineariser.linearise_trees(trees, n_best, lm_weight))
        n_best_lists = []
        for variants in expansions:
            candidates = [
                OrderedTree(order.tree, order.score - loss) for _, loss in variants for order in next(ordered)
            ]
            n_best_lists.append(sorted(candidates, key=lambda order: -order.score)[:n_best])
        punctuated = iter(
            self.punctuator.punctuate_trees([order.tree for orders in n_best_lists for order in orders])
        )
        return [[OrderedTree(next(punctuated), order.score) for order in orders] for orders in n_best_lists]
