"""Explanations, phrase lookup and sentence scores."""

import json
import math

import pytest

SOURCE = "Clean the tray with a cloth."


def test_feature_contributions_sum_to_the_score_and_links_are_correct(engine):
    explanation = engine.explain("Fill the water tank.")
    translation = explanation.translation
    assert sum(explanation.shares.values()) == pytest.approx(translation.score)
    links = {
        (phrase.source_tokens[i], phrase.target_tokens[j])
        for phrase in translation.phrases
        for i, j in phrase.links
    }
    assert {("water", "agua"), ("tank", "depósito")} <= links
    assert len(explanation.rivals) == len(translation.phrases)


def test_an_outscored_translation_reports_its_feature_differences(engine):
    best = engine.translate(SOURCE, n_best=5)
    alternative = best.alternatives[-1]
    explanation = engine.explain(SOURCE, alternative.text)
    expected = explanation.wanted
    assert (expected.verdict, expected.translation.text) == ("outscored", alternative.text)
    assert alternative.score - best.score - 1e-3 <= sum(expected.differences.values()) < 0
    assert list(expected.differences.values()) == sorted(expected.differences.values())
    assert json.loads(json.dumps(explanation.as_dict()))["wanted"]["translation"]["text"] == alternative.text


def test_a_search_error_is_reported_as_pruned(engine):
    source = "Fill the <b>clean</b> steam tray."
    narrow = engine.with_search(pop_limit=1, table_limit=1)
    assert narrow.explain(source, engine.translate(source).text).wanted.verdict == "pruned"


@pytest.mark.parametrize(
    ("source", "expected", "verdict", "missing"),
    [
        ("Fill the water tank.", "Llene el depósito de agua.", "chosen", ()),
        ("Fill the water tank.", "Llene el aljibe.", "unreachable", ("aljibe",)),
        ("Fill the water tank.", "Llene", "unreachable", ()),
        ("Fill the water tank.", "", "unreachable", ()),
        ("Wait 5 seconds.", "Espere 6 segundos.", "unreachable", ("6",)),
    ],
)
def test_verdicts(engine, source, expected, verdict, missing):
    comparison = engine.explain(source, expected).wanted
    assert (comparison.verdict, comparison.missing_words) == (verdict, missing)


def test_lookup_lists_options_best_first(engine):
    options = engine.lookup("water tank")
    assert max(options, key=lambda option: option.probability).target == "depósito de agua"
    assert [option.estimate for option in options] == sorted(
        (option.estimate for option in options), reverse=True
    )
    assert engine.lookup("Water tank") == options
    assert engine.lookup("zorblat") == engine.lookup("") == []


def test_a_sentence_scores_as_it_does_in_the_search(engine):
    translation = engine.translate(SOURCE)
    scored = engine.score_sentence(translation.text)
    assert scored.log_probability == pytest.approx(translation.features["language_model"], abs=1e-3)
    assert scored.perplexity == pytest.approx(math.exp(-scored.log_probability / len(scored.words)))
    fluent, garbled = (
        engine.score_sentence(text, fragment=True) for text in ("el depósito de agua", "agua el de depósito")
    )
    assert fluent.log_probability > garbled.log_probability + 5
