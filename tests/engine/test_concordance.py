"""Concordance search, through the API and the command."""

import json
import re
import shutil
from itertools import pairwise

import pytest

import phrasewright
from phrasewright.cli import main
from phrasewright.engine.concordance import Concordancer, count_translations, project_span
from phrasewright.errors import InputError


def get_span_texts(hit):
    sides = (hit.segment.source, hit.source_spans), (hit.segment.target, hit.target_spans)
    return [[text[start:end] for start, end in spans] for text, spans in sides]


@pytest.mark.parametrize(
    ("phrase", "side", "translation"), [("BUTTON", "source", "botón"), ("botón", "target", "button")]
)
def test_a_phrase_and_its_translation_are_marked_from_either_side(engine, phrase, side, translation):
    concordance = Concordancer(engine).search(phrase, limit=3)
    matching_segments = [
        segment
        for segment in engine.memory.segments()
        if re.search(rf"(?i)\b{phrase}\b", getattr(segment, side))
    ]
    assert (concordance.side, concordance.total, concordance.translations[0].text) == (
        side,
        len(matching_segments),
        translation,
    )
    assert [hit.segment.id for hit in concordance.hits] == [
        segment.id for segment in matching_segments[::-1][:3]
    ]
    assert get_span_texts(concordance.hits[0]) == [["button"], ["botón"]]


def test_every_occurrence_in_the_sample_is_counted_once(engine):
    concordance = Concordancer(engine).search("water", limit=1000, sample=1000)
    occurrence_count = (
        sum(translation.count for translation in concordance.translations) + concordance.unlinked
    )
    assert occurrence_count == sum(len(hit.source_spans) for hit in concordance.hits)
    assert all(
        end <= start for hit in concordance.hits for (_, end), (start, _) in pairwise(hit.target_spans)
    )
    assert Concordancer(engine).search("the", sample=7).examined == 7


def test_hits_can_be_filtered_by_translation(engine):
    concordance = Concordancer(engine).search("the", translated_as="las", limit=1000)
    assert 0 < concordance.total < Concordancer(engine).search("the", sample=0).total
    assert all("las" in hit.segment.target.lower().split() for hit in concordance.hits)


def test_a_correction_is_found_at_once_and_comes_first(demo_directory, tmp_path):
    engine = phrasewright.Engine.open(shutil.copytree(demo_directory, tmp_path / "engine"))
    search = Concordancer(engine).search
    before = search("button").total
    engine.learn("Press the <b>red</b> button twice.", "Pulse el botón <b>rojo</b> dos veces.")
    assert search("button").total == before + 1
    assert get_span_texts(search("red button").hits[0]) == [["red</b> button"], ["botón <b>rojo"]]
    engine.undo()
    assert search("button").total == before


def test_a_translation_bridges_unlinked_words_but_not_the_translations_of_others():
    other = "turn it all off"
    verb, rest = (0, 6), (7, 9)
    links = [(verb, (0, 4)), (verb, (12, 15))]
    assert project_span(verb, links, other) == [(0, 15)]
    assert project_span(verb, [*links, (rest, (5, 7))], other) == [(0, 4), (12, 15)]
    assert project_span(rest, links, other) == []


def test_translations_that_differ_in_case_are_merged():
    counts = [
        (translation.text, translation.count)
        for translation in count_translations([("fichero", 3), ("Archivo", 1), ("archivo", 3)])
    ]
    assert counts == [("archivo", 4), ("fichero", 3)]


@pytest.mark.parametrize("options", [{"side": "left"}, {"limit": -1}, {"sample": -1}, {"translated_as": "*"}])
def test_bad_options_are_refused(engine, options):
    with pytest.raises(InputError):
        Concordancer(engine).search("button", **options)


def test_the_command_marks_with_brackets_and_reports_spans(demo_directory, capsys):
    main(["concordance", str(demo_directory), "butt*", "--limit", "1"])
    assert re.search(r"\[\[buttons?\]\].*\n.*\[\[bot", capsys.readouterr().out)
    main(["concordance", str(demo_directory), "button", "--json"])
    hit = json.loads(capsys.readouterr().out)["hits"][0]
    assert hit["segment"]["target"][slice(*hit["target_spans"][0])] == "botón"
    main(["concordance", str(demo_directory), "xylophone"])
    assert capsys.readouterr().out == "No segment holds 'xylophone'.\n"
