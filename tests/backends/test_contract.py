"""The contract that every registered backend satisfies."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import phrasewright
from phrasewright import Engine, InputError
from phrasewright.backends.protocol import Hypothesis
from phrasewright.backends.registry import BACKENDS
from phrasewright.segments.target_builder import TargetBuilder

SOURCES = ["The old cat helps the girl.", "The dog calls the <b>cows</b>.", "", "The okapi sees 12 dogs."]


@pytest.fixture(params=BACKENDS)
def backend_engine(request, tmp_path):
    """Return a copy of the small engine, opened with each method."""
    directory = request.getfixturevalue(
        "transfer_directory" if request.param == "transfer" else "gloss_directory"
    )
    return Engine.open(shutil.copytree(directory, tmp_path / "engine"), method=request.param)


def test_known_words_are_translated_and_unknown_ones_reported(backend_engine):
    translation = backend_engine.translate("The cat calls the okapi.")
    assert ("gato" in translation.text, "okapi" in translation.text) == (True, True)
    assert (translation.unknown_words, translation.is_from_memory) == (("okapi",), False)


def test_an_exact_match_takes_precedence(backend_engine):
    backend_engine.learn("The cow helps a cat.", "Una frase cualquiera.")
    translation = backend_engine.translate("The cow helps a cat.")
    assert (translation.text, translation.is_from_memory) == ("Una frase cualquiera.", True)
    assert backend_engine.with_search(memory=False).translate("The cow helps a cat.").match is None


@pytest.mark.parametrize("term", ["dog", "old dog", "okapi"])
def test_a_term_is_used_once(backend_engine, term):
    backend_engine.terms.add(term, "zorblax")
    assert backend_engine.translate(f"Now the {term} helps the girl.").text.count("zorblax") == 1


def test_a_name_is_kept(backend_engine):
    backend_engine.terms.add("Old Cow", do_not_translate=True)
    assert "Old Cow" in backend_engine.translate("The girl calls Old Cow.").text


def test_numbers_follow_the_target_convention(backend_engine):
    assert "10.234,5" in backend_engine.translate("The cat sees 10,234.5 dogs.").text


def test_tags_enclose_the_translation_of_their_words(backend_engine):
    assert "<b>gato</b>" in backend_engine.translate("Now the <b>cat</b> helps the girl.").text


def test_protected_text_and_layout_are_preserved(backend_engine):
    source = " The cat calls %1$s of {name} 350 https://example.org/a_b.\n<i>The dog</i> 7 7\t<br/>"
    text = backend_engine.translate(source).text
    for part in ("%1$s", "{name}", "350", "https://example.org/a_b", "\n", "<i>", "</i>"):
        assert text.count(part) == 1
    assert text.count("7") == 2 and text.startswith(" ") and text.endswith("\t<br/>")
    assert [backend_engine.translate(text).text for text in ("", "  ", "<br/>")] == ["", "  ", "<br/>"]
    assert "\x00" in backend_engine.translate("\x00").text


def test_message_syntax_is_kept(backend_engine):
    text = backend_engine.translate("{role, select, owner {The cat.} other {The dog.}}").text
    assert text.startswith("{role, select, owner {") and "gato" in text and "} other {" in text


def test_batch_and_threaded_results_equal_single_results(backend_engine):
    expected = [backend_engine.translate(source).text for source in SOURCES]
    assert [translation.text for translation in backend_engine.translate_all(SOURCES)] == expected
    with ThreadPoolExecutor(4) as pool:
        assert [result.text for result in pool.map(backend_engine.translate, SOURCES * 5)] == expected * 5


def test_hypotheses_are_bounded_by_n_best_and_picklable(backend_engine):
    pipeline = backend_engine._get_pipeline(backend_engine.method)
    for hypotheses in pipeline.backend.translate_batch(pipeline.build_requests(SOURCES), 3):
        assert 1 <= len(hypotheses) <= 3
        assert pickle.loads(pickle.dumps(hypotheses[0])).list_steps() == hypotheses[0].list_steps()


def test_other_settings_keep_the_method_and_closing_loses_nothing(backend_engine):
    expected = backend_engine.translate(SOURCES[0]).text
    changed = backend_engine.with_search(least_match=100).with_weights()
    assert changed.method == backend_engine.method
    backend_engine.close()
    assert backend_engine.translate(SOURCES[0]).text == expected


class UpperCaseBackend:
    def __init__(self, resources, settings):
        self._target = resources.model.target

    def translate_batch(self, requests, n_best):
        builders = [TargetBuilder(request.segment, self._target) for request in requests]
        for request, builder in zip(requests, builders, strict=True):
            for index, token in enumerate(request.segment.tokens):
                builder.add_text(token.text.upper(), index) if token.text.isalpha() else builder.add_copy(
                    index
                )
        return [[Hypothesis(builder.build_words())] for builder in builders]


def test_a_new_backend_needs_only_a_registry_entry(gloss_directory, monkeypatch):
    with pytest.raises(InputError, match="no method 'shouting'"):
        Engine.open(gloss_directory, method="shouting")
    monkeypatch.setattr(phrasewright, "ShoutingBackend", UpperCaseBackend, raising=False)
    monkeypatch.setitem(BACKENDS, "shouting", "phrasewright:ShoutingBackend")
    translation = Engine.open(gloss_directory, method="shouting").translate("An <b>odd</b> cat.")
    assert translation.text == "AN <b>ODD</b> CAT."


def test_an_engine_with_a_memory_and_no_model_opens(gloss_directory, tmp_path, caplog):
    directory = shutil.copytree(
        gloss_directory, tmp_path / "engine", ignore=shutil.ignore_patterns("model-*")
    )
    manifest = directory / "engine.json"
    manifest.write_text(manifest.read_text("utf-8").replace('"model": 1', '"model": 0'), "utf-8")
    engine = Engine.open(directory)
    assert "phrasewright train" in caplog.text
    engine.terms.add("okapi", "ocapi")
    assert engine.translate("The cat calls the zebrafish.").text == "El gato llama al pezcebra."
    translation = engine.translate("Feed 2 okapi")
    assert (translation.text, translation.unknown_words) == ("Feed 2 ocapi", ("Feed",))
