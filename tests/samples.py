"""Small inputs and Hypothesis strategies that several test modules share."""

import numpy as np
from hypothesis import strategies as st

from phrasewright.corpus.sentences import AlignedText, Links, Sentences
from phrasewright.corpus.vocabulary import FIRST_WORD

WORD_COUNT = 4
VOCABULARY_SIZE = FIRST_WORD + WORD_COUNT
FOUR_PAIRS = [
    ("Press the red button.", "Pulse el botón rojo."),
    ("Press the green button.", "Pulse el botón verde."),
    ("Open the red box.", "Abra el cajón rojo."),
    ("Close the box.", "Cierre el cajón."),
]

words = st.integers(FIRST_WORD, VOCABULARY_SIZE - 1)
sentences = st.lists(words, min_size=1, max_size=6)


@st.composite
def linked_pairs(draw):
    """Draw a (source ids, target ids, links) triple."""
    source, target = draw(sentences), draw(sentences)
    cell = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(target) - 1))
    return source, target, draw(st.sets(cell, min_size=1, max_size=6))


def build_aligned_text(pairs):
    """Return the AlignedText of `pairs`, which are (source ids, target ids, links) triples."""
    source, target = (Sentences.from_lists([pair[side] for pair in pairs]) for side in (0, 1))
    links = sorted(
        (source.offsets[pair_index] + i, target.offsets[pair_index] + j)
        for pair_index, pair in enumerate(pairs)
        for i, j in pair[2]
    )
    return AlignedText(source, target, Links(*np.array(links, np.int32).reshape(-1, 2).T.copy()))
