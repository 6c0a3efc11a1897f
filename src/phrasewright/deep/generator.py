"""The public interface of a trained generator."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

from phrasewright.deep import storage
from phrasewright.deep.generation.inflection import Inflector
from phrasewright.deep.generation.joining import Joiner
from phrasewright.deep.generation.lineariser import Lineariser, OrderedTree
from phrasewright.deep.generation.realiser import Realiser
from phrasewright.deep.generation.structuring import Structurer
from phrasewright.deep.layers import syntax, task
from phrasewright.deep.layers.checks import check_layer, is_task_tree
from phrasewright.deep.layers.content_heads import convert_to_content_heads
from phrasewright.deep.layers.government import Government
from phrasewright.deep.layers.semantics import derive_semantic_graph, extract_concepts
from phrasewright.deep.layers.surface import derive_surface_tree
from phrasewright.deep.parsing.transducer import Transducer
from phrasewright.deep.settings import LANGUAGE_MODEL_WEIGHT, MAX_N_BEST, Layer, check_choice
from phrasewright.deep.tree import canonicalise_tree, format_text
from phrasewright.errors import check_range
from phrasewright.formats.conllu import Sentence, Tree

_BATCH_SIZE = 4000  # nodes times alternatives


@dataclass(frozen=True)
class Realisation:
    """One generated sentence."""

    words: Tree
    """The ordered, inflected surface tree."""
    score: float
    """0 for the best, and lower for the others."""

    @property
    def text(self) -> str:
        return format_text(self.words)

    @property
    def tokenized(self) -> str:
        """Return the UD tokens separated by spaces, with multiword tokens unsplit."""
        return format_text(self.words, tokenized=True)


@dataclass(frozen=True, repr=False, eq=False)
class Generator:
    """The trained stages that derive layers from UD trees and generate sentences from layers."""

    government: Government
    transducer: Transducer
    structurer: Structurer
    from_deep: Realiser
    from_task: Realiser
    from_surface: Lineariser
    inflector: Inflector
    joiner: Joiner
    features: list[str]  # those of the treebank's deep trees and graphs, as in `Tense=Past`

    @classmethod
    def open(cls, directory: str | PathLike[str]) -> Self:
        """Return the generator stored in `directory`."""
        return storage.load_model(Path(directory) / storage.GENERATOR, cls)

    def derive(self, sentences: Sequence[Sentence], layer: Layer, *, learned: bool = False) -> list[Sentence]:
        """Return `layer` of each ordered UD tree in `sentences`, by the transducer if `learned`, else by
        rules.
        """
        check_choice("The layer", layer, Layer)
        for sentence in sentences:
            check_layer(sentence, "surface")
        trees = [sentence.nodes for sentence in sentences]
        if layer == "surface":
            trees = [derive_surface_tree(tree) for tree in trees]
        elif learned:
            trees = self.transducer.transduce_trees(trees, self.government)
        else:
            trees = [syntax.derive_deep_tree(tree, self.government) for tree in trees]
        if layer == "semantic":
            trees = [derive_semantic_graph(tree) for tree in trees]
        return [
            Sentence(
                tree, [line for line in source.comments if line.startswith("# sent_id")], source.location
            )
            for tree, source in zip(trees, sentences, strict=True)
        ]

    def generate(
        self,
        inputs: Iterable[Sentence],
        layer: Layer,
        *,
        n_best: int = 1,
        lm_weight: float = LANGUAGE_MODEL_WEIGHT,
    ) -> list[list[Realisation]]:
        """Return up to `n_best` distinct sentences, best first, for each of `inputs`, which are in `layer`.

        `lm_weight` is the language model's weight in reranking.
        """
        check_choice("The layer", layer, Layer)
        check_range("n_best", n_best, 1, MAX_N_BEST)
        check_range("lm_weight", lm_weight, 0.0, 100.0)
        inputs = list(inputs)
        for sentence in inputs:
            check_layer(sentence, layer)
        return [
            sentences
            for batch in _split_batches(inputs, _BATCH_SIZE // n_best)
            for sentences in self._inflect_and_join(self._order_words(batch, layer, n_best, lm_weight))
        ]

    def find_unknown_features(self, inputs: Iterable[Sentence], layer: Layer) -> list[str]:
        """Return the features of the native deep trees or graphs in `inputs` that the training treebank
        lacks.
        """
        trees = [
            extract_concepts(sentence).nodes if layer == "semantic" else sentence.nodes for sentence in inputs
        ]
        if layer != "semantic":
            trees = [tree for tree in trees if layer == "deep" and not is_task_tree(tree)]
        return sorted(set(list_features(trees)).difference(self.features))

    def realise_trees(self, trees: Sequence[Tree]) -> list[Tree]:
        """Return the best surface tree for each of `trees`: canonical deep trees with content heads."""
        orders = self.from_deep.realise_trees(trees, 1, LANGUAGE_MODEL_WEIGHT) if trees else []
        return [sentences[0].words for sentences in self._inflect_and_join(orders)]

    def _order_words(
        self, inputs: list[Sentence], layer: Layer, n_best: int, lm_weight: float
    ) -> list[list[OrderedTree]]:
        trees = [sentence.nodes for sentence in inputs]
        if layer == "surface":
            return self.from_surface.linearise_trees(
                [canonicalise_tree(tree) for tree in trees], n_best, lm_weight
            )
        if layer == "semantic":
            trees = self.structurer.build_trees([extract_concepts(graph) for graph in inputs])
        native_trees = [convert_to_content_heads(tree) for tree in trees if not is_task_tree(tree)]
        task_trees = [task.normalise_tree(tree) for tree in trees if is_task_tree(tree)]
        results = [
            iter(realiser.realise_trees(realiser_trees, n_best, lm_weight) if realiser_trees else ())
            for realiser, realiser_trees in ((self.from_deep, native_trees), (self.from_task, task_trees))
        ]
        return [next(results[is_task_tree(tree)]) for tree in trees]

    def _inflect_and_join(self, n_best_lists: list[list[OrderedTree]]) -> Iterator[list[Realisation]]:
        trees = [order.tree for orders in n_best_lists for order in orders]
        for tree, forms in zip(trees, self.inflector.predict_forms(trees), strict=True):
            for node, form in zip(tree, forms, strict=True):
                node.form, node.hint = form, 0
        self.joiner.join_words(trees)
        for orders in n_best_lists:
            distinct: dict[str, Realisation] = {}
            for order in orders:
                distinct.setdefault(format_text(order.tree), Realisation(*order))
            yield list(distinct.values())


def list_features(trees: Iterable[Tree]) -> list[str]:
    """Return the distinct features of `trees`, except modals, which are generated even if unseen."""
    pairs = {pair for tree in trees for node in tree for pair in node.feats.split("|")}
    return sorted(pair for pair in pairs if pair and not pair.startswith("Modal="))


def _split_batches(sentences: list[Sentence], nodes: int) -> Iterator[list[Sentence]]:
    start = size = 0
    for end, sentence in enumerate(sentences, 1):
        size += len(sentence.nodes)
        if size >= nodes or end == len(sentences):
            yield sentences[start:end]
            start, size = end, 0
