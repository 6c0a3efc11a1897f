"""Corrections apply immediately, persist, and can be undone."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import phrasewright
from phrasewright import Engine

NEW_WORD = "Clean the sprocket with warm water.", "Limpie el piñón con agua tibia."
OTHER = "Do not remove the sprocket during descaling."


def test_a_correction_is_used_at_once_and_its_new_word_elsewhere(writable_engine):
    assert "sprocket" in writable_engine.translate(OTHER).text
    segment = writable_engine.learn(*NEW_WORD)
    assert writable_engine.translate(NEW_WORD[0]).text == NEW_WORD[1]
    translation = writable_engine.translate(OTHER)
    assert " piñón " in translation.text
    assert translation.unknown_words == ()
    assert [(item.origin, item.segment) for item in translation.phrases if "piñón" in item.target] == [
        ("correction", segment.id)
    ]


def test_a_correction_overrides_the_most_probable_translation_of_a_word(writable_engine):
    other = "The boiler is too hot to descale the machine."
    assert "caldera" in writable_engine.translate(other).text
    writable_engine.learn("Wait until the boiler is cold.", "Espere hasta que la marmita esté fría.")
    assert "marmita" in writable_engine.translate(other).text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Sprocket", "Piñón"),
        ("REMOVE THE SPROCKET", "PIÑÓN"),
        ("Clean the <b>sprocket</b> and 2 cups.", "<b>piñón</b>"),
    ],
)
def test_a_learnt_word_follows_casing_and_tags(writable_engine, source, expected):
    writable_engine.learn(*NEW_WORD)
    assert expected in writable_engine.translate(source).text


def test_the_numbers_of_a_correction_never_appear_in_other_segments(writable_engine):
    writable_engine.learn("Wait 5 minutes for %s.", "Aguarde 7 minutos a %d.")
    text = writable_engine.translate("Wait 9 minutes for %s to heat.").text
    assert ("9" in text, "%s" in text, "7" in text, "%d" in text) == (True, True, False, False)


def test_the_newest_correction_is_used_and_undo_reverts_one_at_a_time(writable_engine):
    before = writable_engine.translate(OTHER).text
    writable_engine.learn(*NEW_WORD)
    writable_engine.learn(NEW_WORD[0], "Limpie el engranaje con agua tibia.")
    assert "engranaje" in writable_engine.translate(OTHER).text
    writable_engine.undo()
    assert "piñón" in writable_engine.translate(OTHER).text
    writable_engine.undo()
    assert writable_engine.translate(OTHER).text == before


def test_an_acknowledged_correction_survives_a_kill_and_reaches_an_open_engine(
    writable_directory, writable_engine
):
    writable_engine.translate(OTHER)
    script = "import os, sys, phrasewright as p; p.Engine.open(sys.argv[1]).learn(*sys.argv[2:]); os._exit(9)"
    assert (
        subprocess.run([sys.executable, "-c", script, writable_directory, *NEW_WORD], check=False).returncode
        == 9
    )
    assert "piñón" in writable_engine.translate(OTHER).text
    assert writable_engine.translate(OTHER).text == Engine.open(writable_directory).translate(OTHER).text


def test_corrections_survive_a_retraining_and_can_still_be_undone(writable_directory, writable_engine):
    old = writable_engine.memory.get(200)
    writable_engine.learn(*NEW_WORD)
    writable_engine.learn("Wait until the boiler is cold.", "Espere hasta que la marmita esté fría.")
    writable_engine.learn(old.source, "Otra cosa.")
    retrained = phrasewright.train(writable_directory)
    assert [(item.reason, item.count) for item in retrained.summary.dropped] == [
        ("replaced by a correction", 1)
    ]
    assert "piñón" in retrained.translate(OTHER).text
    assert "marmita" in retrained.translate("The boiler is too hot to descale the machine.").text
    assert retrained.translate(old.source).text == "Otra cosa."
    retrained.undo()
    assert retrained.translate(old.source).text == old.target


def test_threads_may_learn_and_translate_together(writable_engine):
    def learn_and_translate(number):
        source, target = f"Check valve {number} of the sprocket.", f"Revise la válvula {number} del piñón."
        writable_engine.learn(source, target)
        writable_engine.translate(OTHER)
        return writable_engine.translate(source).text == target

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(learn_and_translate, range(40)))


def test_a_correction_too_long_to_link_still_matches_exactly(writable_engine):
    source, target = "sprocket water " * 400, "piñón agua " * 400
    writable_engine.learn(source, target)
    assert writable_engine.translate(source).text == target
    assert "sprocket" in writable_engine.translate(OTHER).text


def test_a_phrase_that_was_looked_up_before_follows_learning_and_undoing(writable_engine):
    def is_correction_used():
        return "chisme" in writable_engine.translate("Never leave the zork quux in hot water overnight.").text

    writable_engine.learn("The zork is hot.", "El trasto está caliente.")
    assert not is_correction_used()
    writable_engine.learn("Clean the zork quux.", "Limpie el chisme.")
    assert is_correction_used()
    writable_engine.undo()
    assert not is_correction_used()
