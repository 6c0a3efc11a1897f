import pytest
from document_samples import concatenations
from hypothesis import given

from phrasewright.text.sentences import split_sentences


def list_sentences(text, language="en"):
    return [text[start:end] for start, end in split_sentences(text, language)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Smith came.", "He left!", "Why?"],
        ["1. Open <b>it.</b>", "<i>Then</i> close it."],
        ["<i>Dr.</i> Smith came."],
        ['See <a title="One. Two">this</a> page.', "Go."],
        ["See https://example.org/a?B=c!D now.", "Use {user.Name}.", "Stop."],
        ["😀 A line\nruns on.", "\ud800 Odd."],
    ],
)
def test_text_is_split_at_sentence_boundaries(expected):
    assert list_sentences(" ".join(expected)) == expected


def test_splitting_follows_the_language():
    assert list_sentences("这是。那是。", "zh-Hans") == ["这是。", "那是。"]
    assert list_sentences("Es ist z.B. Ein Haus. Gut.", "de_DE") == ["Es ist z.B. Ein Haus.", "Gut."]
    assert list_sentences("One two. Three four.", "qqq") == ["One two.", "Three four."]


def test_window_boundaries_do_not_affect_splitting():
    expected = ["Mr. Smith came home.", "It " + "went on and " * 900 + "ended."] + ["Dr. Jones left."] * 900
    assert list_sentences(" ".join(expected)) == expected


@given(
    concatenations(
        "Go", ". ", " ", "\n\n", "<b>", "</b>", "<x1/>", "1. ", "?", '"', "。", "{a.B}", "é", max_size=30
    )
)
def test_spans_are_in_order_and_lose_only_white_space(text):
    spans = split_sentences(text, "en")
    offsets = [offset for span in spans for offset in span]
    assert offsets == sorted(offsets)
    assert all(
        sentence and sentence == sentence.strip() and sentence.count("<") == sentence.count(">")
        for sentence in list_sentences(text)
    )
    assert "".join("".join(list_sentences(text)).split()) == "".join(text.split())
