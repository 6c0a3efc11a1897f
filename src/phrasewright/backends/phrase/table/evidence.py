"""Word link scores from a phrase table, for a sentence pair that need not be in the training data."""

import numpy as np

from phrasewright.backends.phrase.table.table import SCORES, PhraseTable
from phrasewright.kernels.arrays import Floats, Ints, Record
from phrasewright.kernels.jit import f32, i64, inlined, kernel
from phrasewright.kernels.trie import NO_NODE, ROOT, find_child

_INVERSE, _DIRECT = SCORES.index("inverse_phrase"), SCORES.index("direct_phrase")
_MAX_ENTRIES = 40
_STEM_MATCH_WEIGHT = f32(0.3)  # the weight of a link to another form of the word


def score_links(table: PhraseTable, source: Ints, target: Ints, stems: tuple[Ints, Ints]) -> Floats:
    """Return [source words, target words]: the summed probabilities of the matching entries with each link.

    `stems` holds the stem ids of the whole target vocabulary, and those of `target`.
    """
    evidence = np.zeros((len(source), len(target)), np.float32)
    _score_links(table, source, target, stems, evidence)
    return evidence


@inlined
def _add_entry(
    table: PhraseTable, entry: Record, target: Ints, rows: Floats, stems: tuple[Ints, Ints]
) -> None:
    """Add the probability of `entry` to `rows`, the evidence for its source phrase, wherever it matches."""
    shape = table.shapes[entry.shape]
    words = table.words[entry.target : entry.target + shape[0]]
    probability = np.exp((entry.scores[_DIRECT] + entry.scores[_INVERSE]) / 2)
    for first in range(len(target) - len(words) + 1):
        is_match = True
        for offset, word in enumerate(words):
            is_match = is_match and target[first + offset] == word
        if is_match:
            for offset in range(len(words)):
                for i in range(len(rows)):
                    rows[i, first + offset] += probability * (shape[1 + offset] >> i & 1)
    if len(rows) == len(words) == 1:
        for j, stem in enumerate(stems[1]):
            if stem == stems[0][words[0]] and target[j] != words[0]:
                rows[0, j] += probability * _STEM_MATCH_WEIGHT


@kernel
def _score_links(
    table: PhraseTable, source: Ints, target: Ints, stems: tuple[Ints, Ints], evidence: Floats
) -> None:
    for start in range(len(source)):
        node = i64(ROOT)
        for end in range(start + 1, len(source) + 1):
            node = find_child(table.nodes, node, source[end - 1])
            if node == NO_NODE:
                break
            for entry in table.entries[table.nodes[node].entries : table.nodes[node + 1].entries][
                :_MAX_ENTRIES
            ]:
                _add_entry(table, entry, target, evidence[start:end], stems)
