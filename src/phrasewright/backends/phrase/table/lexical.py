"""Lexical weights (Koehn, Och and Marcu 2003).

A phrase pair holds all the links of its words, so a token's factor is the same in every pair that holds it.
"""

import numpy as np

from phrasewright.corpus.ngrams import WordIndex
from phrasewright.corpus.sentences import AlignedText, count_values
from phrasewright.kernels.arrays import Array, Doubles, Floats, Ints, Longs
from phrasewright.kernels.jit import kernel


def compute_token_weights(text: AlignedText, link_offsets: Ints, index: WordIndex) -> tuple[Floats, Floats]:
    """Return each token's log w(token

    its linked tokens), for the source and the target of `text`.
    """
    source, target, links = text.source.words, text.target.words, text.links
    pair_counts = target[links.target]
    sizes = len(index.runs) - 1, int(target.max(initial=0)) + 1
    _count_word_pairs(index.runs, index.positions, link_offsets, np.zeros(sizes[1], np.int32), pair_counts)
    sides = (source, links.source), (target, links.target)
    (source_links, source_unaligned), (target_links, target_unaligned) = map(
        _count_links, sides, sizes, strict=True
    )
    # A token with no link counts as linked once to the empty word.
    return (
        _compute_side_weights(
            sides[0], sides[1], pair_counts, target_links + target_unaligned, source_unaligned
        ),
        _compute_side_weights(
            sides[1], sides[0], pair_counts, source_links + source_unaligned, target_unaligned
        ),
    )


@kernel
def _count_word_pairs(runs: Longs, positions: Ints, link_offsets: Ints, counts: Ints, values: Ints) -> None:
    """Replace each link's target word in `values` by the number of links that join the same two words."""
    for word in range(len(runs) - 1):
        tokens = positions[runs[word] : runs[word + 1]]
        for token in tokens:
            for link in range(link_offsets[token], link_offsets[token + 1]):
                # Counts from earlier source words are negative.
                counts[values[link]] = max(counts[values[link]], 0) + 1
        for token in tokens:
            for link in range(link_offsets[token], link_offsets[token + 1]):
                counts[values[link]] = -abs(counts[values[link]])
                values[link] = -counts[values[link]]


def _count_links(side: tuple[Ints, Ints], size: int) -> tuple[Longs, Longs]:
    """Return each word's link count and unaligned token count. `side` is (words, link endpoints)."""
    words, ends = side
    is_unaligned = np.ones(len(words), np.bool_)
    is_unaligned[ends] = False
    return count_values(words[ends], size), count_values(words[is_unaligned], size)


def _compute_side_weights(
    emitted: tuple[Ints, Ints],
    given: tuple[Ints, Ints],
    pair_counts: Ints,
    given_totals: Longs,
    unaligned_counts: Longs,
) -> Floats:
    weights, degrees = np.zeros(len(emitted[0]), np.float32), np.zeros(len(emitted[0]), np.uint8)
    _average_link_probabilities(
        emitted,
        given,
        pair_counts,
        given_totals,
        unaligned_counts / max(int(unaligned_counts.sum()), 1),
        degrees,
        weights,
    )
    return weights


@kernel
def _average_link_probabilities(
    emitted: tuple[Ints, Ints],
    given: tuple[Ints, Ints],
    pair_counts: Ints,
    given_totals: Longs,
    null_probabilities: Doubles,
    degrees: Array,
    weights: Floats,
) -> None:
    for link, token in enumerate(emitted[1]):
        weights[token] += pair_counts[link] / given_totals[given[0][given[1][link]]]
        degrees[token] += 1
    for token, word in enumerate(emitted[0]):
        weights[token] = np.log(
            weights[token] / degrees[token] if degrees[token] else null_probabilities[word]
        )
