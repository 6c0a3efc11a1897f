"""N-best paths with distinct words from a search graph, as detours from better paths (Eppstein 1998)."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.decoder.hypotheses import NONE, Graph
from phrasewright.backends.phrase.decoder.options import Options, get_word_span
from phrasewright.kernels import heap
from phrasewright.kernels.arrays import Ints, Longs, Records
from phrasewright.kernels.hashing import (
    ABSENT,
    HashTable,
    claim_slot,
    clear_table,
    create_hash_table,
    mix_hash,
)
from phrasewright.kernels.jit import inlined, subroutine

_ATTEMPTS_PER_RESULT = 10  # many paths yield the same words with a different segmentation
_EXTRA_RESULTS = 20  # duplicates are most frequent among the best paths

# A path follows `parent` for its last `depth` phrases, then the best back-pointers from `hypothesis`.
_DETOUR = np.dtype(
    [("parent", np.int32), ("depth", np.int32), ("hypothesis", np.int32), ("score", np.float32)], align=True
)


class Paths(NamedTuple):
    """The buffers of the n-best extraction."""

    steps: Ints  # [attempts, source words] each path's hypotheses, last first
    lengths: Ints  # [attempts]
    distinct: Ints  # [n] the paths that were kept
    detours: Records
    heap: Longs
    seen: HashTable


def create_paths(sentence_length: int, n_best: int) -> Paths:
    """Return buffers for `n_best` paths through a sentence of `sentence_length` words."""
    attempt_count = 1 if n_best == 1 else (n_best + _EXTRA_RESULTS) * _ATTEMPTS_PER_RESULT
    capacity = attempt_count * (sentence_length + 1) + 2
    return Paths(
        np.zeros((attempt_count, sentence_length), np.int32),
        np.zeros(attempt_count, np.int32),
        np.zeros(n_best, np.int32),
        np.zeros(capacity, _DETOUR),
        np.zeros(capacity, np.int64),
        create_hash_table(n_best),
    )


@inlined
def _push_detour(paths: Paths, count: int, parent: int, depth: int, hypothesis: int, score: float) -> int:
    detour = paths.detours[count]
    detour.parent, detour.depth, detour.hypothesis, detour.score = parent, depth, hypothesis, score
    heap.push(paths.heap, detour.score, count)
    return count + 1


@inlined
def _register_path(options: Options, graph: Graph, paths: Paths, path: int) -> bool:
    """Record the words of `path` and return whether no earlier path had the same ones."""
    key = 0
    for depth in range(paths.lengths[path] - 1, -1, -1):
        option = options.options[graph.hypotheses[paths.steps[path, depth]].option]
        for target in options.words[get_word_span(option)]:
            key = mix_hash(key + 1, target.word)
    slot = claim_slot(paths.seen, key)
    is_new = slot.value == ABSENT
    slot.value = path
    return bool(is_new)


@subroutine
def find_paths(options: Options, graph: Graph, best: int, paths: Paths) -> int:
    """Fill `paths.distinct`, starting from the complete hypothesis `best`, and return the path count."""
    hypotheses = graph.hypotheses
    clear_table(paths.seen)
    paths.heap[0] = distinct_count = 0
    count = _push_detour(paths, 0, NONE, 0, best, hypotheses[best].score)
    for path in range(len(paths.steps)):
        if paths.heap[0] == 0 or distinct_count == len(paths.distinct):
            break
        detour = paths.detours[heap.pop(paths.heap)]
        for depth in range(detour.depth):
            paths.steps[path, depth] = paths.steps[detour.parent, depth]
        depth, index = detour.depth, detour.hypothesis
        while hypotheses[index].previous != NONE:
            paths.steps[path, depth] = index
            alternative = hypotheses[index].next_alternative
            if alternative != NONE:
                loss = hypotheses[index].score - hypotheses[alternative].score
                count = _push_detour(paths, count, path, depth, alternative, detour.score - loss)
            depth, index = depth + 1, hypotheses[index].previous
        paths.lengths[path] = depth
        if _register_path(options, graph, paths, path):
            paths.distinct[distinct_count] = path
            distinct_count += 1
    return distinct_count
