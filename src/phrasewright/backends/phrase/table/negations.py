"""Link a negator that the other side rewords to its scope's translation, so that no phrase omits it."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from phrasewright.align.pins import BARRED, FREE, Pins
from phrasewright.corpus.sentences import AlignedText, Links, Sentences
from phrasewright.kernels.arrays import Array, Ints
from phrasewright.text.negation import CLAUSE_BOUNDARIES, NegationLexicon, Polarity

OTHER, BOUNDARY, IMPLICIT, NEGATOR = range(4)  # the roles of words
_SCOPE_LENGTH = 2  # tokens
_MAX_SOURCE_LENGTH = 16  # tokens; a longer pair has many unlinked words that belong to no rewording


def classify_words(words: Sequence[str], lexicon: NegationLexicon) -> Array:
    """Return the role of each of `words`."""

    def get_role(word: str) -> int:
        if polarity := lexicon.classify(word):
            return NEGATOR if polarity >= Polarity.CONCORD else IMPLICIT
        return BOUNDARY if word in CLAUSE_BOUNDARIES else OTHER

    return np.array(list(map(get_role, words)), np.uint8)


def join_negations(text: AlignedText, pins: Pins, roles: tuple[Array, Array]) -> tuple[AlignedText, Pins]:
    """Return `text` and `pins`, changed in the pairs where only one side has a negation.

    "Not normal" / "anómalo" then gives no phrase for "normal" alone. The unlinked words of such a pair are
    barred, as they belong to the rewording. `roles` has the role of each token of each side.
    """
    sides, barred = (text.source, text.target), Pins(pins.source.copy(), pins.target.copy())
    negator_counts, implicit_counts = (
        [_count_by_sentence(side, side_roles == role) for side, side_roles in zip(sides, roles, strict=True)]
        for role in (NEGATOR, IMPLICIT)
    )
    is_reworded = np.zeros(len(text.source.offsets) - 1, np.bool_)
    added_links: list[tuple[int, int]] = []
    for side, other in (0, 1), (1, 0):
        is_unmatched = (negator_counts[side] > 0) & (negator_counts[other] == 0)
        is_unmatched &= implicit_counts[other] <= implicit_counts[side]
        is_unmatched &= text.source.get_lengths() <= _MAX_SOURCE_LENGTH
        is_reworded |= is_unmatched
        order = np.argsort(text.links[side], kind="stable")
        side_links, opposite_links = text.links[side][order], text.links[other][order]
        for sentence in np.flatnonzero(is_unmatched).tolist():
            start, end = sides[side].offsets[sentence : sentence + 2].tolist()
            for negator in (start + np.flatnonzero(roles[side][start:end] == NEGATOR)).tolist():
                for index in _find_scope(roles[side], negator, range(start, end)):
                    first, last = np.searchsorted(side_links, np.array([index, index + 1], side_links.dtype))
                    if pins[side][index] == pins[side][negator] == FREE:
                        linked = opposite_links[first:last].tolist()
                        added_links += ((k, negator) if side else (negator, k) for k in linked)
    if not is_reworded.any():
        return text, pins
    links = _add_links(text.links, added_links)
    for tokens, role, linked_tokens, side_pins in zip(sides, roles, links, barred, strict=True):
        is_barred = np.repeat(is_reworded, tokens.get_lengths()) & (role != BOUNDARY) & (side_pins == FREE)
        is_barred[linked_tokens] = False
        side_pins[is_barred] = BARRED
    return AlignedText(*sides, links), barred


def _count_by_sentence(side: Sentences, flags: Array) -> Ints:
    return np.diff(np.searchsorted(np.flatnonzero(flags), side.offsets)).astype(np.int32)


def _find_scope(roles: Array, negator: int, sentence: range) -> list[int]:
    """Return the indices just after `negator` in its clause, or those before it if it ends the clause."""
    after, before = (
        list(takewhile(lambda index: index in sentence and roles[index] != BOUNDARY, indices))
        for indices in (
            range(negator + 1, negator + _SCOPE_LENGTH + 1),
            range(negator - 1, negator - _SCOPE_LENGTH - 1, -1),
        )
    )
    return after or before


def _add_links(links: Links, added: Sequence[tuple[int, int]]) -> Links:
    """Return `links` and the `added` (source, target) pairs, sorted and without duplicates."""
    source, target = np.concatenate(
        [np.array(links, np.int64), np.array(added, np.int64).reshape(-1, 2).T], 1
    )
    keys = np.unique(source << 32 | target)
    return Links((keys >> 32).astype(links.source.dtype), (keys & 0xFFFFFFFF).astype(links.target.dtype))
