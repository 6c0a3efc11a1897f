"""Tests of the search against a reference that enumerates every segmentation, order and option."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import VOCABULARY_SIZE, build_aligned_text, linked_pairs, words

from phrasewright.backends.phrase.batch_packing import pack_options as pack_offers
from phrasewright.backends.phrase.decoder.decoder import Batch, Decoder
from phrasewright.backends.phrase.decoder.features import CLASSIC_WEIGHTS, build_weight_vector
from phrasewright.backends.phrase.decoder.model import create_classic_models
from phrasewright.backends.phrase.table.build import build_table
from phrasewright.backends.phrase.table.settings import PhraseSettings
from phrasewright.backends.phrase.table.table import REORDERING, SCORES, find_entries
from phrasewright.corpus.sentences import Sentences
from phrasewright.corpus.vocabulary import END, UNKNOWN
from phrasewright.lm.estimate import estimate_language_model
from phrasewright.lm.query import score_words
from phrasewright.segments.options import OptionWord, TranslationOption
from phrasewright.settings.search import SearchSettings
from phrasewright.text.signatures import Movement

corpora = st.lists(linked_pairs(), min_size=1, max_size=3)
inputs = st.lists(words | st.just(UNKNOWN), min_size=1, max_size=4)
all_weights = st.fixed_dictionaries(
    {name: st.integers(-2, 10).map(lambda n: n / 20) for name in CLASSIC_WEIGHTS}
)


def build_models(pairs):
    text = build_aligned_text(pairs)
    table = build_table(text, VOCABULARY_SIZE, PhraseSettings(max_length=2, max_entries_per_source=3))
    return create_classic_models(table, estimate_language_model(text.target, VOCABULARY_SIZE, 3))


def list_options(table, source):
    """Return (target words, table scores, reordering scores, is a copy) for each option of `source`."""
    entries = table.entries[list(find_entries(table, source))]
    options = [
        (table.words[first:][: table.shapes[shape, 0]].tolist(), scores, table.profiles[profile], 0)
        for first, shape, profile, scores in entries.tolist()
    ]
    return options or ([([UNKNOWN], [0] * 4, [0] * 6, 1)] if len(source) == 1 else [])


def enumerate_translations(models, weights, source, limit):
    """Return the best score of each possible translation of `source`, by its target words."""
    best = {}

    def extend_hypothesis(uncovered, last, forward, target, score):
        if not uncovered:
            score += (
                weights["language_model"]
                * score_words(models.language_model, np.array([*target, END], np.int32), True).sum()
            )
            best[tuple(target)] = max(score, best.get(tuple(target), -np.inf))
        for start, end in ((first, first + size) for first in uncovered for size in (1, 2)):
            if (
                end - 1 in uncovered
                and abs(start - last[1]) <= limit
                and (start == min(uncovered) or end - min(uncovered) <= limit)
            ):
                orientation = 0 if start == last[1] else 1 if end == last[0] else 2
                for phrase, scores, reordering, copied in list_options(models.table, source[start:end]):
                    values = dict(zip(SCORES, scores, strict=True))
                    values |= {
                        REORDERING[orientation]: reordering[orientation],
                        REORDERING[3 + orientation]: forward[3 + orientation],
                    }
                    values |= {
                        "distortion": -abs(start - last[1]),
                        "words": len(phrase),
                        "phrases": 1,
                        "unknown_words": copied,
                    }
                    gain = sum(weights[name] * value for name, value in values.items())
                    extend_hypothesis(
                        uncovered - {start, end - 1}, (start, end), reordering, target + phrase, score + gain
                    )

    extend_hypothesis(set(range(len(source))), (0, 0), [0] * 6, [], 0.0)
    return best


def decode_sentence(models, weights, source, settings, n_best=1, forced_target=(), rules=None, provided=None):
    rules = np.array(rules or [0] * len(source), np.int32)
    batch = Batch(Sentences.from_lists([source]), np.zeros(len(source), np.int32), rules)
    derivations = Decoder(models, weights, settings, n_best).decode(
        batch, np.array(forced_target, np.int32), provided=provided
    )
    targets = [
        tuple(part.tolist())
        for part in np.split(derivations.words["word"], derivations.word_offsets[1:])[:-1]
    ]
    return targets, (derivations.features @ build_weight_vector(weights)).tolist(), derivations


def create_wide_settings(limit):
    return SearchSettings(pop_limit=3000, stack_size=1000, beam=1000, distortion_limit=limit)


@given(corpora, all_weights, inputs, st.integers(0, 4))
def test_a_wide_beam_finds_the_best_distinct_translations_in_order(pairs, weights, source, limit):
    models = build_models(pairs)
    expected = enumerate_translations(models, weights, source, limit)
    targets, scores, _ = decode_sentence(models, weights, source, create_wide_settings(limit), n_best=5)
    assert len(set(targets)) == len(targets) >= min(2, len(expected))
    assert scores == pytest.approx(sorted(expected.values(), reverse=True)[: len(scores)], abs=1e-3)
    assert scores == pytest.approx([expected[target] for target in targets], abs=1e-3)


@given(corpora, all_weights, st.lists(words, min_size=1, max_size=12), st.floats(0, 1))
def test_asking_for_more_translations_does_not_change_the_best(pairs, weights, source, beam):
    models, settings = build_models(pairs), SearchSettings(pop_limit=10, stack_size=4, beam=beam)
    assert (
        decode_sentence(models, weights, source, settings, n_best=5)[0][:1]
        == decode_sentence(models, weights, source, settings)[0]
    )


@given(corpora, inputs, st.data())
def test_forced_decoding_finds_the_best_derivation_or_none(pairs, source, data):
    models = build_models(pairs)
    expected = enumerate_translations(models, CLASSIC_WEIGHTS, source, 3)
    forced_target = data.draw(st.sampled_from(sorted(expected)) | inputs.map(tuple))
    _, scores, _ = decode_sentence(
        models, CLASSIC_WEIGHTS, source, create_wide_settings(3), forced_target=forced_target
    )
    assert scores == pytest.approx([expected[forced_target]] if forced_target in expected else [], abs=1e-3)


@given(
    corpora,
    all_weights,
    st.lists(st.tuples(words, st.sampled_from(Movement)), min_size=1, max_size=80),
    st.integers(1, 5),
)
def test_the_narrowest_search_translates_each_word_once_and_obeys_the_rules(
    pairs, weights, tokens, pop_limit
):
    source, rules = map(list, zip(*tokens, strict=True))
    settings = SearchSettings(pop_limit=pop_limit, stack_size=1, beam=0.0)
    steps = decode_sentence(build_models(pairs), weights, source, settings, rules=rules)[2].steps
    visited = [position for step in steps for position in range(step["start"], step["end"])]
    assert sorted(visited) == list(range(len(source)))
    constrained = [position for position in visited if rules[position] != Movement.FREE]
    assert constrained == sorted(constrained)
    assert all(
        sorted(visited[:wall]) == list(range(wall)) for wall in visited if rules[wall] == Movement.WALL
    )


def create_option(start, end, target, origin, score_bonus=0.0):
    return TranslationOption(
        start,
        end,
        tuple(OptionWord(word, 1, -np.inf, "") for word in target),
        origin,
        score_bonus,
        [0] * 6,
        "",
    )


@given(corpora, st.lists(words, min_size=1, max_size=45), st.integers(1, 20), st.data())
def test_a_constraint_is_satisfied_with_any_search_settings(pairs, source, pop_limit, data):
    start = data.draw(st.integers(0, len(source) - 1))
    end = data.draw(st.integers(start + 1, min(len(source), start + 31)))
    term = data.draw(st.lists(words | st.just(-7), min_size=1, max_size=3))
    competitor = create_option(0, min(len(source), 31), [-9], "match", score_bonus=50.0)
    provided = pack_offers(
        [(0, sorted([competitor, create_option(start, end, term, "term", score_bonus=-50.0)]))],
        Sentences.from_lists([[]]),
    )
    settings = SearchSettings(pop_limit=pop_limit, stack_size=2)
    [target], _, derivations = decode_sentence(
        build_models(pairs), CLASSIC_WEIGHTS, source, settings, provided=provided
    )
    anchors = derivations.words["anchor"].tolist()
    assert any(
        list(target[index : index + len(term)]) == term
        and any(start <= anchor < end for anchor in anchors[index : index + len(term)])
        for index in range(len(target))
    )
    assert sum(derivations.steps["end"] - derivations.steps["start"]) == len(source)


@given(corpora, inputs, st.floats(-8, 2))
def test_a_provided_option_is_chosen_only_if_it_scores_higher(pairs, source, score_bonus):
    models, weights = build_models(pairs), CLASSIC_WEIGHTS
    language = score_words(models.language_model, np.array([UNKNOWN, END], np.int32), True).sum()
    option_score = score_bonus + weights["words"] + weights["phrases"] + weights["language_model"] * language
    provided = pack_offers(
        [(0, [create_option(0, len(source), [-9], "correction", score_bonus)])], Sentences.from_lists([[]])
    )
    [score] = decode_sentence(models, weights, source, create_wide_settings(3), provided=provided)[1]
    assert score == pytest.approx(
        max(option_score, *enumerate_translations(models, weights, source, 3).values()), abs=1e-3
    )
