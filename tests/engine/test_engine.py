"""Translation of segments through the public `Engine`."""

import re
import unicodedata
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FOUR_PAIRS

from phrasewright import InputError

PROTECTED = [
    "%1$s",
    "%d",
    "%s",
    "{name}",
    "[X4X]",
    "https://example.com/a?b=1",
    "👩🏽‍🚀",
    "2042",
    "7",
    "&amp;",
    "<x/>",
]
PLAIN = ["Press", "the", "button", "water", "tank", "of", "for", "seconds", "empty", "Zorblat", ",", "."]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Fill the water tank.", "Llene el depósito de agua."),
        ("FILL THE WATER TANK.", "LLENE EL DEPÓSITO DE AGUA."),
        ("fill the water tank", "llene el depósito de agua"),
        ("Fill the <b>water</b> tank.", "Llene el depósito de <b>agua</b>."),
        ('  <p class="a b">Fill the water tank.</p> ', '  <p class="a b">Llene el depósito de agua.</p> '),
        (
            "Water tank\tDrip tray\nFill the water tank.",
            "Depósito de agua\tBandeja de goteo\nLlene el depósito de agua.",
        ),
        ("Wait 2042 seconds.", "Espere 2042 segundos."),
        ("", ""),
        ("  ", "  "),
        ("<br/>", "<br/>"),
    ],
)
def test_translations(engine, source, expected):
    assert engine.translate(source).text == expected


@pytest.mark.parametrize(
    "code", ["|", "|||", "[]", "(((", "&amp;", "<s>", "</s>", "<unk>", "@num@", "x<=y", "*args"]
)
def test_reserved_tokens_of_other_tools_are_ordinary_text(engine, code):
    assert code in engine.translate(f"Press the {code} button.").text


@pytest.mark.parametrize("space", ["\r", "\u2028", "\x85", "\f"])
def test_unusual_line_breaks_are_spaces(engine, space):
    assert engine.translate(f"Fill the{space}water tank.").text == "Llene el depósito de agua."


@given(st.lists(st.sampled_from(PROTECTED + PLAIN), min_size=1, max_size=15))
def test_protected_tokens_occur_once_and_bare_placeholders_keep_their_order(engine, tokens):
    text = engine.translate(" ".join(tokens)).text
    pattern = "|".join(map(re.escape, PROTECTED))
    assert Counter(re.findall(pattern, text)) == Counter(token for token in tokens if token in PROTECTED)
    assert re.findall("%[sd]", text) == [token for token in tokens if token in ("%s", "%d")]


@given(st.lists(st.sampled_from(PLAIN), min_size=3, max_size=12), st.data())
def test_tags_stay_well_nested(engine, words, data):
    a, b, c, d = sorted(data.draw(st.lists(st.integers(0, len(words)), min_size=4, max_size=4)))
    source = " ".join(
        [*words[:a], "<b>", *words[a:b], "<i>", *words[b:c], "</i>", *words[c:d], "</b>", *words[d:]]
    )
    root = ElementTree.fromstring(f"<x>{engine.translate(source).text}</x>")
    assert [(parent.tag, child.tag) for parent in root.iter() for child in parent] == [("x", "b"), ("b", "i")]


@given(st.text())
def test_any_text_translates_and_its_phrases_point_into_both_sides(engine, text):
    translation = engine.translate(text)
    assert translation.text.count("\n") == text.count("\n")
    assert sum(phrase.score for phrase in translation.phrases) == pytest.approx(
        translation.score, abs=0.01, rel=1e-4
    )
    for phrase in translation.phrases:
        assert text[slice(*phrase.source_span)] == phrase.source
        assert translation.text[slice(*phrase.target_span)].startswith(phrase.target_tokens[0])


def test_thousands_of_tokens_in_one_line_lose_nothing(engine):
    text = engine.translate(" ".join(f"Wait {number} seconds." for number in range(2, 1500))).text
    assert re.findall(r"\d+", text) == [str(number) for number in range(2, 1500)]
    assert engine.translate("zorblat " * 700).text == "zorblat " * 700


def test_unknown_words_are_copied_and_listed(engine):
    translation = engine.translate("Fill the Zorblat tank.")
    assert translation.unknown_words == ("Zorblat",)
    assert [phrase.target for phrase in translation.phrases if phrase.origin == "copied"] == ["Zorblat"]


def test_n_best_lists_are_distinct_and_sorted(engine):
    best = engine.translate("Clean the tray with a cloth every week.", n_best=8)
    scores = [other.score for other in best.alternatives]
    assert best.text == engine.translate(best.source).text
    assert len({best.text, *(other.text for other in best.alternatives)}) == 1 + len(scores) > 4
    assert [best.score, *scores] == sorted([best.score, *scores], reverse=True)


def test_batch_results_equal_single_results_on_any_number_of_threads(engine):
    lines = ["Fill the water tank.", "", "Empty the drip tray, then wait 5 minutes."] * 100
    expected = [engine.translate(line) for line in lines[:3]] * 100
    assert (
        list(engine.translate_all(lines, threads=1))
        == list(engine.translate_all(iter(lines), threads=3))
        == expected
    )


def test_a_weight_changes_one_run_only(engine):
    source = "Clean the tray with a cloth."
    default_text = engine.translate(source).text
    assert len(engine.with_weights(words=5).translate(source).text) > len(default_text)
    assert engine.translate(source).text == default_text
    with pytest.raises(InputError, match="no feature 'lm'"):
        engine.with_weights(lm=1)
    with pytest.raises(InputError, match="nan"):
        engine.with_weights(words=float("nan"))
    with pytest.raises(InputError, match="distortion_limit must be a whole number from 0 to 30"):
        engine.with_search(distortion_limit=99)


def test_four_pairs_give_a_working_engine(train_on):
    engine = train_on(FOUR_PAIRS)
    assert [engine.translate(source).text for source, _ in FOUR_PAIRS] == [target for _, target in FOUR_PAIRS]
    assert engine.translate("Close the red box.").text == "Cierre el cajón rojo."


def test_decomposed_accents_translate_as_composed_ones(train_on):
    engine = train_on([(target, source) for source, target in FOUR_PAIRS], "es", "en")
    assert (
        engine.translate(unicodedata.normalize("NFD", "Pulse el botón rojo.")).text == "Press the red button."
    )


@pytest.mark.parametrize(
    ("language", "targets", "expected"),
    [
        (
            "fr",
            [
                "Note\u00a0: «\u00a0l'eau\u00a0»",
                "Note\u00a0: «\u00a0l'air\u00a0»",
                "Avis\u00a0: «\u00a0l'air\u00a0»",
            ],
            "Avis\u00a0: «\u00a0l'eau\u00a0»",
        ),
        ("de", ["Notiz: „Wasser“", "Notiz: „Luft“", "Tipp: „Luft“"], "Tipp: „Wasser“"),
        ("es", ['¿Nota: "agua"?', '¿Nota: "aire"?', '¿Aviso: "aire"?'], '¿Aviso: "agua"?'),
        ("zh", ["注意：「水」", "注意：「空气」", "提示：「空气」"], "提示：「水」"),
    ],
)
def test_spacing_is_that_of_the_users_translations(train_on, language, targets, expected):
    engine = train_on(
        zip(['Note: "water"', 'Note: "air"', 'Tip: "air"'], targets, strict=True), "en", language
    )
    assert engine.translate('Tip: "water"').text == expected


def test_casing_is_that_of_the_users_translations(train_on):
    engine = train_on([(source.lower(), target) for source, target in FOUR_PAIRS])
    assert engine.translate("close the red box.").text == "Cierre el cajón rojo."


def test_a_source_without_spaces_is_segmented(train_on):
    engine = train_on(
        [
            ("我们喜欢音乐。", "We like music."),
            ("他们喜欢电影。", "They like films."),
            ("我们学习。", "We study."),
        ],
        "zh",
        "en",
    )
    assert engine.translate("我们喜欢电影。").text == "We like films."


def test_a_mismatched_number_in_the_memory_is_not_learnt(train_on):
    engine = train_on(
        [("in 2016", "en 2006"), ("in 3.5 days", "en 3,5 días"), ("in 2.5 days", "en 4,5 días")]
    )
    assert [engine.translate(text).text for text in ("in 2016", "in 3.5 days", "in 2.5 days")] == [
        "en 2016",
        "en 3,5 días",
        "en 2,5 días",
    ]


@pytest.mark.parametrize("frame", ["The {} filter is empty.", "The default is {}.", "{} value is too large"])
@pytest.mark.parametrize(
    "unit", ["1000000", ".5", "15-25", "1/2", "−5", "$2", "{0}:{1}", "--dry-run", "/home/user/new"]
)
def test_numbers_and_code_stay_contiguous(engine, frame, unit):
    assert f" {unit} " in f" {engine.translate(frame.format(unit)).text.rstrip('.')} "


def test_no_word_leaves_its_cell_or_its_sentence(engine):
    row = engine.translate("<tr><td>Water</td><td>tank</td></tr>").text
    assert row == "<tr><td>Agua</td><td>depósito</td></tr>"
    first, second = (
        engine.with_weights(distortion=-1).translate("Wait 5 seconds. Press 7 buttons.").text.split(".")[:2]
    )
    assert ("5" in first, "7" in second) == (True, True)


def test_a_pair_of_quotes_has_one_style(train_on):
    pairs = [
        ('open "a"', "abra «a»"),
        ('"b" now', "“b” ahora"),
        ('open "c"', "abra «c»"),
        ('"d" now', "“d” ahora"),
    ]
    assert train_on(pairs).translate('open "zz" now').text in ("abra «zz» ahora", "abra “zz” ahora")


def test_thai_keeps_the_spaces_of_the_memory(train_on):
    pairs = [
        ("Wait 5 minutes.", "รอ 5 นาที"),
        ("Open the door.", "เปิดประตู"),
        ("Close the door.", "ปิดประตู"),
        ("Wait.", "รอ"),
    ]
    engine = train_on(pairs, "en", "th")
    assert engine.translate("Wait 7 minutes.").text == "รอ 7 นาที"
    assert engine.translate("Open the door. Close the door.").text == "เปิดประตู ปิดประตู"


def test_digits_of_another_script_are_the_same_number(train_on):
    engine = train_on([("５分待ちます。", "Wait 5 minutes."), ("待ちます。", "Wait.")], "ja", "en")
    assert engine.translate("7分待ちます。").text == "Wait 7 minutes."
