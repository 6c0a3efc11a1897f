"""One-to-one links between matching protected tokens, so that no phrase drops or alters one."""

from typing import NamedTuple

import numpy as np

from phrasewright.corpus.sentences import AlignedText, Links
from phrasewright.kernels.arrays import Ints, rank_keys, sort_into_runs

FREE, BARRED = -1, -2


class Pins(NamedTuple):
    """For each token: `FREE`, `BARRED` from every phrase, or the position of its matching token."""

    source: Ints
    target: Ints


def pin_matching_tokens(text: AlignedText, signatures: tuple[Ints, Ints]) -> tuple[AlignedText, Pins]:
    """Return `text` with each protected token linked only to its match, and the pins.

    A token is protected if its value in `signatures` is above 0. Tokens with the same signature in one
    sentence pair are matched in order. If the two sides have different counts of them, all are barred from
    phrases.
    """
    sides = text.source, text.target
    protected = [np.flatnonzero(signature) for signature in signatures]
    keys = [
        side.get_sentence_indices()[tokens].astype(np.int64) << 31 | signature[tokens]
        for side, tokens, signature in zip(sides, protected, signatures, strict=True)
    ]
    group, first_indices = rank_keys(np.concatenate(keys))
    groups = np.split(group, [len(protected[0])])
    is_balanced = np.bincount(groups[0], minlength=len(first_indices)) == np.bincount(
        groups[1], minlength=len(first_indices)
    )
    source_matches, target_matches = (
        tokens[is_balanced[side_groups]][sort_into_runs(side_groups[is_balanced[side_groups]])[0]]
        for tokens, side_groups in zip(protected, groups, strict=True)
    )
    pins = Pins(*(np.where(signature > 0, BARRED, FREE).astype(np.int32) for signature in signatures))
    pins.source[source_matches], pins.target[target_matches] = target_matches, source_matches

    is_free = (pins.source[text.links.source] == FREE) & (pins.target[text.links.target] == FREE)
    source = np.concatenate([text.links.source[is_free], source_matches]).astype(np.int32)
    target = np.concatenate([text.links.target[is_free], target_matches]).astype(np.int32)
    order = np.argsort(source, kind="stable")
    return AlignedText(*sides, Links(source[order], target[order])), pins
