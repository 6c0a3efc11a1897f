"""The links of a pair in which only one side has a negator."""

import numpy as np
import pytest

from phrasewright.align.pins import BARRED, FREE, Pins
from phrasewright.backends.phrase.table.negations import classify_words, join_negations
from phrasewright.corpus.sentences import AlignedText, Links, Sentences
from phrasewright.text.negation import NegationLexicon


@pytest.mark.parametrize(
    ("source", "target", "links", "expected_added", "expected_barred"),
    [
        ("is not normal .", "es raro .", [(0, 0), (2, 1), (3, 2)], [(1, 1)], []),
        ("keep dry .", "no moje .", [(0, 1), (2, 2)], [(0, 0)], [1]),
        ("works not .", "duerme .", [(0, 0), (2, 1)], [(1, 0)], []),
        ("is not valid", "no es válido", [(0, 1), (2, 2)], [], []),
        ("is invalid", "no es válido", [(0, 1), (1, 2)], [], []),
    ],
)
def test_a_reworded_negator_is_linked(source, target, links, expected_added, expected_barred):
    sides = source.split(), target.split()
    text = AlignedText(
        *(Sentences.from_lists([[0] * len(side)]) for side in sides), Links(*np.array(links, np.int32).T)
    )
    roles = [
        classify_words(side, NegationLexicon(code)) for side, code in zip(sides, ("en", "es"), strict=True)
    ]
    text, pins = join_negations(text, Pins(*(np.full(len(side), FREE, np.int32) for side in sides)), roles)
    assert list(zip(*text.links, strict=True)) == sorted(links + expected_added)
    assert np.flatnonzero(pins.source == BARRED).tolist() == expected_barred
