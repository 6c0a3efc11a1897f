"""Score words under a packed language model."""

import numpy as np

from phrasewright.corpus.vocabulary import BEGIN
from phrasewright.kernels.arrays import Floats, Ints, Records
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.jit import f32, i64, inlined, kernel
from phrasewright.kernels.trie import NO_NODE, ROOT, find_child

_CACHE_ENTRY = np.dtype([("query", np.int64), ("score", np.float32), ("state", np.int32)], align=True)
_CACHE_SIZE = 1 << 14  # 256 KB, to fit in a per-core CPU cache


def create_cache() -> Records:
    """Return an empty cache for `score_word_cached`. Competing hypotheses repeat the same queries."""
    cache = np.zeros(_CACHE_SIZE, _CACHE_ENTRY)
    cache["query"] = -1
    return cache


@inlined
def _get_state(nodes: Records, node: int) -> int:
    """Return `node` if it has children or a back-off weight, and otherwise its suffix.

    Shorter states let more hypotheses recombine.
    """
    is_context = nodes[node + 1].children > nodes[node].children or nodes[node].backoff != 0
    return node if is_context else nodes[node].suffix


@inlined
def get_start_state(nodes: Records) -> int:
    """Return the state of the model `nodes` at the start of a sentence."""
    return _get_state(nodes, 1 + BEGIN)


@inlined
def score_word(nodes: Records, state: int, word: int) -> tuple[float, int]:
    """Return the log-probability of `word` in `state`, and the next state."""
    score = f32(0)
    node = find_child(nodes, state, word)
    while node == NO_NODE:
        score += nodes[state].backoff
        state = nodes[state].suffix
        node = find_child(nodes, state, word)
    return score + nodes[node].probability, _get_state(nodes, node)


@inlined
def score_word_cached(nodes: Records, cache: Records, state: int, word: int) -> tuple[float, int]:
    """Return `score_word(nodes, state, word)`, memoised in `cache`."""
    query = state << 32 | word
    entry = cache[mix_hash(0, query) & (_CACHE_SIZE - 1)]
    if entry.query != query:
        entry.query = query
        entry.score, entry.state = score_word(nodes, state, word)
    return entry.score, i64(entry.state)


def score_words(nodes: Records, words: Ints, from_sentence_start: bool) -> Floats:
    """Return the log-probability of each of `words` given the preceding ones.

    The initial context is the sentence start if `from_sentence_start`, and otherwise empty.
    """
    scores = np.empty(len(words), np.float32)
    _fill_word_scores(nodes, words, from_sentence_start, scores)
    return scores


@kernel
def _fill_word_scores(nodes: Records, words: Ints, from_sentence_start: bool, scores: Floats) -> None:
    state = get_start_state(nodes) if from_sentence_start else ROOT
    for index, word in enumerate(words):
        scores[index], state = score_word(nodes, state, word)


@kernel
def link_suffixes(nodes: Records) -> None:
    """Set the `suffix` of all `nodes`, computed as the failure links of Aho and Corasick (1975)."""
    for parent in range(ROOT + 1, len(nodes) - 1):
        for node in range(nodes[parent].children, nodes[parent + 1].children):
            nodes[node].suffix = score_word(nodes, i64(nodes[parent].suffix), nodes[node].word)[1]
