"""Completion of a partly typed translation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

SOURCE = "Rinse the milk jug with hot water for 15 seconds."


def test_a_prefix_of_the_draft_is_completed_to_the_draft(engine):
    draft = engine.translate(SOURCE).text
    assert [draft[:end] + engine.complete(SOURCE, draft[:end]) for end in (0, 3, 12, len(draft))] == [
        draft
    ] * 4


@pytest.mark.parametrize(
    ("typed", "included", "excluded"),
    [
        ("Zambulla la jarra de leche ", ["agua caliente", "15 segundos."], ["jarra"]),
        ("Durante 15 segundos, enjuague ", ["jarra", "agua"], ["15", "segundos"]),
        ("Lave la jar", ["ra ", "agua"], ["jarra"]),
    ],
)
def test_the_continuation_omits_the_typed_words(engine, typed, included, excluded):
    continuation = engine.complete(SOURCE, typed)
    assert [part for part in included + excluded if part in continuation] == included
    assert not continuation.startswith(" ")


@pytest.mark.parametrize(
    "typed", ["Apriete ", "Apriete <b>", "Apriete <b>Continuar", "Apriete <b>Continuar</b> "]
)
def test_each_tag_occurs_once(engine, typed):
    text = typed + engine.complete("Press <b>Continue</b> to start the cleaning cycle.", typed)
    assert (text.count("<b>"), text.count("</b>"), text.index("<b>") < text.index("</b>")) == (1, 1, True)


PARTS = st.lists(
    st.sampled_from(["la ", "agua", "water ", " ", "<b>", "</b>", "15", ".", "\n", "漢", "%s"]), max_size=8
)


@given(PARTS, PARTS)
def test_any_text_can_be_continued_without_a_new_number(engine, source, typed):
    assert engine.complete("".join(source), "".join(typed)).count("15") <= source.count("15")


@pytest.mark.parametrize(
    ("source", "typed", "code"),
    [
        ("Press <x1/> to open the lid.", "Apriete <x1/> ", "<x1/>"),
        ("Press <g1>Continue</g1> to start.", "Apriete <g", "<g1>Continuar</g1>"),
        ("Wait 15 seconds.", "Aguarde 1", " 15 "),
        ("Do not open %s now.", "Jamás abra %", "%"),
        ("Wait 15 seconds.", " ", "15"),
    ],
)
def test_a_partly_or_fully_typed_code_occurs_once(engine, source, typed, code):
    assert (typed + engine.complete(source, typed)).count(code) == 1
