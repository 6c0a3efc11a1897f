import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.checks.source import check_source


def list_findings(text, language="en", *arguments, **options):
    findings = check_source(text, language, *arguments, **options)
    return [(finding.kind, *(text[start:end] for start, end in finding.source_spans)) for finding in findings]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fill it <b>prior to</b> use.", ("redundant", "prior to")),
        ("Open the the valve.", ("redundant", "the the")),
        ("Fill it prior\u00a0to use.", ("redundant", "prior\u00a0to")),
        ("Save and/or print.", ("and-or", "and/or")),
        ("Remove the nut and washer or clip.", ("and-or", "and", "or")),
        ("Make sure the lid is shut.", ("omitted-that", "Make sure")),
        ("This means you can stop.", ("omitted-that", "means")),
        ("Stop it before opening the lid.", ("ing-form", "before opening")),
    ],
)
def test_each_english_rule_applies_only_to_english(text, expected):
    assert list_findings(text) == [expected]
    assert list_findings(text, "de") == []


@pytest.mark.parametrize(
    "text",
    [
        "Make sure that the lid is shut, and ensure the safety of all.",
        "She had had one or two and two or more.",
        "If nothing moves before morning, choose plan A a second time.",
        "Type `the the` at https://a.example/and/or.",
    ],
)
def test_valid_english_passes(text):
    assert list_findings(text) == []


def test_each_sentence_is_measured_in_words():
    text = "Das ist kurz. Dieser <b>Satz</b> ist - mit E-Mail - zu lang."
    assert list_findings(text, "de", max_sentence_length=7) == []
    assert list_findings(text, "de", max_sentence_length=6) == [("long-sentence", text[14:])]
    assert list_findings("我们今天下午一起去学校看书。", "zh", max_sentence_length=4)[0][0] == "long-sentence"


def test_unknown_words_are_reported_except_code(engine):
    text = "Open the zqxwv file, the zqxwv and QZX_2."
    assert list_findings(text, "en", engine) == [("unknown-word", "zqxwv", "zqxwv")]


@given(st.text(max_size=60))
def test_spans_are_within_any_text(text):
    for finding in check_source(text, "en", max_sentence_length=2):
        assert all(0 <= start < end <= len(text) for start, end in finding.source_spans)
