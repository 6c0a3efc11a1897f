"""Convert between the packed language model and ARPA files."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from phrasewright.corpus.vocabulary import UNKNOWN
from phrasewright.errors import InputError
from phrasewright.formats.arpa import Section, write_arpa
from phrasewright.kernels.arrays import Longs, Records
from phrasewright.kernels.trie import iter_level_strings, iter_trie_levels
from phrasewright.lm.model import NgramOrder, pack_orders

_LN_10 = math.log(10)
_MISSING_UNKNOWN = -100.0  # KenLM's log10 probability for unknown words if the file does not list <unk>


def pack_sections(path: Path, sections: Sequence[Section], vocabulary_size: int) -> Records:
    """Return the packed model for the ARPA `sections` that were read from `path`.

    Word ids below `vocabulary_size` that the file lacks get the scores of <unk>.
    """
    listed_words = np.array(sections[0].words)
    values = np.full((2, vocabulary_size), [[_MISSING_UNKNOWN], [0.0]])
    values[:, listed_words] = sections[0].probabilities, sections[0].backoffs
    values[:, np.setdiff1d(np.arange(vocabulary_size), listed_words)] = values[:, [UNKNOWN]]
    all_words = np.arange(vocabulary_size, dtype=np.int32)
    orders = [NgramOrder(np.zeros_like(all_words), all_words, *(values * _LN_10).astype(np.float32))]
    keys: list[Longs] = []  # of each order above the first: context * vocabulary_size + word, sorted
    for length, section in enumerate(sections[1:], start=2):
        words = np.array(section.words, np.int64).reshape(-1, length)
        context = words[:, 0]
        for position, order_keys in enumerate(keys, start=1):
            query_keys = context * vocabulary_size + words[:, position]
            context = np.searchsorted(order_keys, query_keys)
            if (np.append(order_keys, -1)[context] != query_keys).any():
                raise InputError(
                    f"{path} has a {length}-gram without its first words as an n-gram. Give a whole model."
                )
        unique, first = np.unique(context * vocabulary_size + words[:, -1], return_index=True)
        keys.append(unique)
        log_values = (np.array([section.probabilities, section.backoffs])[:, first] * _LN_10).astype(
            np.float32
        )
        orders.append(
            NgramOrder(context[first].astype(np.int32), words[first, -1].astype(np.int32), *log_values)
        )
    return pack_orders(orders)


def write_model(stream: TextIO, nodes: Records, words: Sequence[str]) -> None:
    """Write the packed model `nodes` to `stream` in ARPA format; `words` maps ids to strings."""

    def iter_orders() -> Iterator[Iterator[tuple[str, float, float]]]:
        for spellings, node_indices in iter_level_strings(nodes, words):
            values = (
                (nodes[field][node_indices].astype(np.float64) / _LN_10).tolist()
                for field in ("probability", "backoff")
            )
            yield zip(spellings, *values, strict=True)

    write_arpa(stream, [len(parents) for parents, _ in iter_trie_levels(nodes)], iter_orders())
