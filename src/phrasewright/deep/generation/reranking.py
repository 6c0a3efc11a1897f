"""The n-gram model that reranks a sentence's best word orders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from phrasewright.corpus.sentences import Sentences
from phrasewright.corpus.vocabulary import END, Vocabulary
from phrasewright.formats.conllu import Node, Tree
from phrasewright.kernels.arrays import Array
from phrasewright.lm.estimate import estimate_language_model
from phrasewright.lm.model import is_valid_model
from phrasewright.lm.query import score_words

_ORDER = 4
_MIN_COUNT = 2


def _encode_word(node: Node) -> str:
    """Return the lemma and tag of `node`, which substitute for its form before inflection."""
    return f"{node.lemma.lower()} {node.xpos or node.feats}"


def _encode_word_class(node: Node) -> str:
    return f"\t{node.upos} {node.xpos}"


@dataclass(frozen=True)
class LanguageModel:
    """An n-gram model over tagged lemmas, with rare words replaced by their word class."""

    words: list[str]
    nodes: Array

    def __post_init__(self) -> None:
        if not is_valid_model(self.nodes, len(self._vocabulary)):
            raise ValueError("its language model is corrupt")

    @classmethod
    def train(cls, sentences: Sequence[Tree]) -> Self:
        """Return a model estimated from the ordered `sentences`."""
        counts = Counter(_encode_word(node) for sentence in sentences for node in sentence)
        text = [
            [
                word if counts[word := _encode_word(node)] >= _MIN_COUNT else _encode_word_class(node)
                for node in sentence
            ]
            for sentence in sentences
        ]
        words = list(dict.fromkeys(word for sentence in text for word in sentence))
        vocabulary = Vocabulary(words)
        encoded = Sentences.from_lists([vocabulary.encode(sentence) for sentence in text])
        return cls(words, estimate_language_model(encoded, len(vocabulary), _ORDER))

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words)

    def score_orders(self, tree: Tree, orders: Sequence[list[int]]) -> list[float]:
        """Return the log-probability of the words of `tree` in each of `orders`."""
        ids = self._vocabulary.ids
        words = np.array(
            [*(ids.get(_encode_word(node)) or ids.get(_encode_word_class(node), 0) for node in tree), END],
            np.int32,
        )
        return [float(score_words(self.nodes, words[[*order, -1]], True).sum()) for order in orders]
