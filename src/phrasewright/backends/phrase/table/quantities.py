"""Exclusion from phrases of the words that spell a number, or that were converted together with one."""

import numpy as np

from phrasewright.align.pins import BARRED, FREE, Pins
from phrasewright.corpus.sentences import AlignedText, Links, Sentences
from phrasewright.corpus.vocabulary import NUMBER, ORDINAL
from phrasewright.kernels.arrays import Array, Flags

_UNIT_LENGTH = 2  # tokens, as in "° F" and "square feet"


def bar_quantities(
    text: AlignedText, pins: Pins, is_numeral: tuple[Flags, Flags]
) -> tuple[AlignedText, Pins]:
    """Return `text` and `pins` with more tokens barred and unlinked, in the pairs that have a barred number.

    If both sides have one, the quantity was converted, so its units do not translate each other. Where a
    side spells the other's number, that word must not join a neighbour's phrase. `is_numeral` marks the
    tokens of each side that spell a number.
    """
    sides = text.source, text.target
    numbers = [
        np.flatnonzero((side_pins == BARRED) & np.isin(side.words, (NUMBER, ORDINAL)))
        for side, side_pins in zip(sides, pins, strict=True)
    ]
    if not any(map(len, numbers)):
        return text, pins
    sentences = [
        _find_sentences(side, side_numbers) for side, side_numbers in zip(sides, numbers, strict=True)
    ]
    barred = Pins(pins.source.copy(), pins.target.copy())
    for index, (side, side_pins) in enumerate(zip(sides, barred, strict=True)):
        is_converted = np.isin(sentences[index], sentences[1 - index])
        units = numbers[index][is_converted, None] + np.arange(1, _UNIT_LENGTH + 1)
        units = units[units < side.offsets[sentences[index][is_converted] + 1, None]]
        numerals = np.flatnonzero(is_numeral[index])
        numerals = numerals[np.isin(_find_sentences(side, numerals), sentences[1 - index])]
        tokens = np.concatenate([units, numerals])
        side_pins[tokens[side_pins[tokens] == FREE]] = BARRED
    return _unlink_barred(text, barred), barred


def bar_reworded_units(
    text: AlignedText, pins: Pins, is_unit: tuple[Flags, Flags], is_numeral: tuple[Flags, Flags]
) -> tuple[AlignedText, Pins]:
    """Return `text` and `pins` with each unit barred whose number the other side neither has nor spells.

    Its linked tokens and the other side's unlinked ones are barred too: "18 months" / "un año y medio"
    has no part that translates a part. `is_unit` marks the tokens of each side that name a unit.
    """
    sides, barred = (text.source, text.target), Pins(pins.source.copy(), pins.target.copy())
    for index, other in (0, 1), (1, 0):
        side = sides[index]
        numbers = np.flatnonzero(
            (pins[index][:-1] == BARRED) & (side.words[:-1] == NUMBER) & is_unit[index][1:]
        )
        spelled = _find_sentences(sides[other], np.flatnonzero(is_numeral[other]))
        units = numbers[~np.isin(_find_sentences(side, numbers), spelled)] + 1
        units = units[(pins[index][units] == FREE) & ~np.isin(units, side.offsets)]
        is_reworded = np.zeros(len(side.offsets) - 1, np.bool_)
        is_reworded[_find_sentences(side, units)] = True
        is_barred = np.repeat(is_reworded, sides[other].get_lengths())
        is_barred[text.links[other]] = False
        is_barred[text.links[other][np.isin(text.links[index], units)]] = True
        barred[index][units] = barred[other][is_barred & (pins[other] == FREE)] = BARRED
    return _unlink_barred(text, barred), barred


def _unlink_barred(text: AlignedText, pins: Pins) -> AlignedText:
    is_kept = (pins.source[text.links.source] != BARRED) & (pins.target[text.links.target] != BARRED)
    return text._replace(links=Links(text.links.source[is_kept], text.links.target[is_kept]))


def _find_sentences(side: Sentences, tokens: Array) -> Array:
    """Return the index of the sentence of each of `tokens`."""
    return np.searchsorted(side.offsets, tokens, side="right") - 1
