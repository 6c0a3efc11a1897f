from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.analogy.building import build_analogies
from phrasewright.analogy.equations import solve
from phrasewright.analogy.guesser import Guesser
from phrasewright.analogy.model import create_empty_analogies, is_valid_model
from phrasewright.runtime.records import collect_arrays

PAIRS = (
    "faillite=bankruptcy, faillites=bankruptcies, armée=army, armées=armies, folies=follies, "
    "chien=dog, chiens=dogs, maison=house, maisons=houses, voiture=car, jardin=garden, fenêtre=window, "
    "heureux=happy, malheureux=unhappy, honnête=honest, sain=healthy, malsain=unhealthy, chanceux=lucky, "
    "activité=activity, qualité=quality, réalité=reality, parler=speak, parlera=will speak, "
    "manger=eat, mangera=will eat, chanter=sing, le chien=the dog, le chienlit=the mess, août=August, "
    "Martin=Martin"
)
SEEDS = [(*pair.split("="), 3) for pair in PAIRS.split(", ")]
COUNTS = dict.fromkeys(["folly", "cars", "unlucky", "futility", "Martins"], 2)


@pytest.fixture(scope="module")
def guesser():
    return Guesser(build_analogies(SEEDS, COUNTS))


@pytest.mark.parametrize(
    ("word", "text", "kind"),
    [
        ("folie", "folly", "analogy"),
        ("voitures", "cars", "analogy"),
        ("malchanceux", "unlucky", "analogy"),
        ("chantera", "will sing", "analogy"),
        (" le  jardin ", "the garden", "analogy"),
        ("futilite\u0301", "futility", "spelling"),
        ("aout", "August", "relative"),
        ("jardinfenêtre", "garden window", "compound"),
        ("maison", "house", "known"),
    ],
)
def test_each_kind_of_evidence(guesser, word, text, kind):
    best = guesser.guess(word)[0]
    assert (best.text, best.kind) == (text, kind)


@pytest.mark.parametrize("word", ["folie", "voitures", "malchanceux", "chantera", "le jardin"])
def test_both_triples_are_formal_analogies_between_seeds(guesser, word):
    best = guesser.guess(word)[0]
    assert word in [text for text, _ in solve(*best.source)]
    assert best.text in [text for text, _ in solve(*best.target)]
    assert {(*pair, 3) for pair in zip(best.source, best.target, strict=True)} <= set(SEEDS)
    assert best.reason(word).endswith(f"= {best.target[2]} : {best.text}")


def test_a_word_list_lets_more_solutions_through(guesser):
    assert "gardens" not in [candidate.text for candidate in guesser.guess("jardins")]
    assert Guesser(build_analogies(SEEDS, COUNTS, ["gardens \r", ""])).guess("jardins")[0].text == "gardens"


@pytest.mark.parametrize(
    "word", ["Voitures", "VOITURES", "voiTures", "voitures2", "voitures_", "a.voitures", ""]
)
def test_names_acronyms_and_code_get_no_candidates(guesser, word):
    assert not guesser.is_translatable(word)
    assert guesser.guess(word) == []


def test_a_capital_that_opens_a_sentence_needs_good_evidence(guesser):
    assert guesser.guess("Voitures", opens_sentence=True)[0].text == "cars"
    assert guesser.guess("jardinier")
    assert guesser.guess("Jardinier", opens_sentence=True) == []
    assert guesser.guess("Martins", opens_sentence=True) == []


@pytest.mark.parametrize("expected", [True, False])
def test_the_lexicon_tells_whether_capitals_mark_nouns(expected):
    words = [f"Wort{first}{second}" for first in "abcdef" for second in "abcdef"]
    seeds = [(word, "thing" if expected else word, 1) for word in words]
    assert Guesser(build_analogies(seeds, {})).is_translatable("Hunde") is expected


@given(
    st.text(st.characters(), max_size=60)
    | st.from_regex(r"(le |mal)?(chien|parl|jardin)[a-zé]{0,3}", fullmatch=True)
)
def test_any_text_gives_ranked_probabilities(guesser, word):
    probabilities = [candidate.probability for candidate in guesser.guess(word)]
    assert probabilities == sorted(probabilities, reverse=True)
    assert len(probabilities) <= 10
    assert 0 <= sum(probabilities) <= 1
    assert Guesser(create_empty_analogies()).guess(word) == []


def test_threads_get_the_same_answers(guesser):
    words = [source + ending for source, _, _ in SEEDS for ending in ("s", "a", "es", "ra")]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Guesser(guesser.model).guess, words)) == list(map(guesser.guess, words))


@given(st.lists(st.tuples(st.text("abÉ 𐐨\n", max_size=6), st.text("xyж '", max_size=6), st.integers(0, 3))))
def test_any_seeds_give_a_valid_model_and_always_the_same(seeds):
    model = build_analogies(seeds, {})
    assert is_valid_model(model)
    rebuilt = collect_arrays(build_analogies(seeds, {}))
    assert all(np.array_equal(array, rebuilt[name]) for name, array in collect_arrays(model).items())


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("lexicon.sources.offsets", None),
        ("lexicon.targets.offsets", None),
        ("lexicon.backwards", None),
        ("lexicon.first_phrase", None),
        ("lexicon.starts", None),
        ("lexicon.entries", "target"),
        *(("rules.rules", field) for field in ("a", "b", "before", "after", "new_head", "new_tail")),
    ],
)
def test_a_corrupt_index_is_detected(name, field):
    model = build_analogies(SEEDS, COUNTS)
    array = collect_arrays(model)[name]
    (array[field] if field else array)[0] = 200
    assert not is_valid_model(model)
