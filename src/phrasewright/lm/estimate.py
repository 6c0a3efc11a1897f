"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), with the values that KenLM gives."""

from functools import partial

import numpy as np

from phrasewright.corpus.discounts import compute_discounts
from phrasewright.corpus.ngrams import index_words
from phrasewright.corpus.sentences import Sentences
from phrasewright.corpus.vocabulary import BEGIN, END, UNKNOWN
from phrasewright.kernels.arrays import Doubles, Ints, Records, compute_offsets
from phrasewright.kernels.jit import kernel
from phrasewright.kernels.trie import ROOT, find_child, join_branches, order_by_level
from phrasewright.lm.counts import count_branch
from phrasewright.lm.model import NODE
from phrasewright.lm.query import link_suffixes
from phrasewright.runtime.workers import Workers, split_into_bounded_shards

_TOKENS_PER_SHARD = 150_000
_INDEX_BYTES = 16  # for each token
_BYTES_PER_TOKEN_AND_ORDER = 50


def estimate_language_model(
    text: Sentences,
    vocabulary_size: int,
    order: int,
    prune_from: int | None = None,
    workers: Workers | None = None,
) -> Records:
    """Return the packed n-gram model of `order` for `text`, whose ids are below `vocabulary_size`.

    Singletons of length `prune_from` or more are pruned, and scored by back-off. `workers` counts the
    branches.
    """
    workers = workers or Workers()
    with workers.reserve_memory(_INDEX_BYTES * len(text.words)):
        text = workers.spill_if_large(add_boundaries(text))
        index = workers.spill_if_large(index_words(text, vocabulary_size))
    parts = workers.map(
        partial(count_branch, text, order, prune_from),
        [index.get_slice(*shard) for shard in split_into_bounded_shards(index.runs, _TOKENS_PER_SHARD)],
        lambda part: _BYTES_PER_TOKEN_AND_ORDER * order * len(part.positions),
    )
    branches, counts, totals, counts_of_counts = zip(*parts, strict=True)
    word_counts = np.concatenate([part[0] for part in counts])
    root_count = np.array([word_counts.sum()], np.int32)
    columns = workers.concatenate_columns(
        [(root_count, root_count), *zip(order_by_level(counts), order_by_level(totals), strict=True)]
    )
    discounts = np.array([compute_discounts(row) for row in np.sum(counts_of_counts, axis=0)])
    used_word_count = np.count_nonzero(word_counts) + (word_counts[UNKNOWN] == 0)
    with workers.reserve_memory(NODE.itemsize * len(columns[0])):
        nodes = join_branches(branches)
        nodes["probability"][ROOT] = -np.log(used_word_count)
        _interpolate_probabilities(nodes, columns[0], columns[1], discounts)
        nodes["probability"][[ROOT, 1 + BEGIN]] = nodes["backoff"][ROOT] = 0
        link_suffixes(nodes)
        return workers.spill_if_large(nodes)


def add_boundaries(text: Sentences) -> Sentences:
    """Return `text` with `BEGIN` and `END` around each sentence."""
    offsets = compute_offsets(text.get_lengths() + 2)
    words = np.zeros(offsets[-1], np.int32)
    words[offsets[:-1]], words[offsets[1:] - 1] = BEGIN, END
    words[words == 0] = text.words
    return Sentences(words, offsets)


@kernel
def _interpolate_probabilities(nodes: Records, counts: Ints, totals: Ints, discounts: Doubles) -> None:
    """Set the probabilities and back-off weights of `nodes`, shortest n-grams first.

    Until `link_suffixes` runs, a node's `suffix` is its n-gram without the first word.
    """
    first, end = ROOT, ROOT + 1
    for discount in discounts:
        for context in range(first, end):
            children = range(nodes[context].children, nodes[context + 1].children)
            total, backoff_mass = max(totals[context], 1), 1.0
            for node in children:
                backoff_mass -= (counts[node] - discount[min(counts[node], 3)]) / total
            nodes[context].backoff = np.log(backoff_mass)
            for node in children:
                discounted = (counts[node] - discount[min(counts[node], 3)]) / total
                if context != ROOT:
                    nodes[node].suffix = find_child(nodes, nodes[context].suffix, nodes[node].word)
                nodes[node].probability = np.log(
                    discounted + backoff_mass * np.exp(nodes[nodes[node].suffix].probability)
                )
        first, end = nodes[first].children, nodes[end].children
