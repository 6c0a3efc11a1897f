from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.metrics.editing import PostEditing, differences, post_editing
from phrasewright.metrics.linking import WordLinker
from phrasewright.metrics.scores import score
from phrasewright.text.tokens import Tokenizer

TOKENIZER = Tokenizer("es")
TEXTS = st.text("ab ,<ñ", max_size=20)


def test_post_editing_counts_character_and_word_edits():
    assert post_editing("la casa roja", "las casas rojo.", TOKENIZER) == PostEditing(3, 0, 1, 15, 4, 4)


@given(TEXTS, TEXTS)
def test_effort_matches_the_effort_metric(output, post_edit):
    expected = score([output], [[post_edit]], ["effort"])[0].value
    assert post_editing(output, post_edit, TOKENIZER).effort == pytest.approx(expected)


@given(TEXTS, TEXTS)
def test_differences_preserve_both_texts_and_share_unchanged_words(first, second):
    sides = differences(first, second, TOKENIZER)
    assert ["".join(span.text for span in side) for side in sides] == [first, second]
    unchanged = ["".join(span.text for span in side if not span.changed).replace(" ", "") for side in sides]
    assert unchanged[0] == unchanged[1]


def test_differences_are_whole_words():
    assert differences("la casa roja.", "la casa muy rojo.", TOKENIZER)[1] == [
        ("la casa ", False),
        ("muy rojo", True),
        (".", False),
    ]


@given(st.text("abc", max_size=25), st.text("abc", max_size=25))
def test_every_word_that_can_be_linked_is_linked_once(first, second):
    linker = WordLinker()
    linker.link_equal(first, second)
    assert all(first[i] == second[j] for i, j in linker.links.items())
    assert len(set(linker.links.values())) == len(linker.links) == (Counter(first) & Counter(second)).total()
    assert first != second or linker.count_chunks() == bool(first)
