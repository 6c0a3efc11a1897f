import random
from itertools import product

import numpy as np
import pytest

from phrasewright.analogy.building import build_analogies
from phrasewright.analogy.guesser import Guesser
from phrasewright.analogy.mining import mine_transliterations
from phrasewright.analogy.model import is_valid_model
from phrasewright.analogy.spellings import get_text
from phrasewright.analogy.transliteration import Example, find_transliterations, learn_transliterator
from phrasewright.corpus.vocabulary import END, FIRST_WORD
from phrasewright.lm.query import score_words

LATIN = dict(zip("бвдклмнрстшжаеиоуя", [*"bvdklmnrst", "sh", "zh", *"aeiou", "ya"], strict=True))


def romanise_word(word):
    return "".join(LATIN[letter] for letter in word)


@pytest.fixture(scope="module")
def pairs():
    """300 transliterations, then 600 unrelated pairs."""
    rng = random.Random(0)
    words = [
        "".join(rng.choice(letters) for letters in ["бвдклмнрстшж", "аеиоуя"] * rng.randint(3, 4))
        for _ in range(1500)
    ]
    unrelated = zip(words[300:900], map(romanise_word, words[900:]), strict=True)
    return [(word, romanise_word(word)) for word in words[:300]] + list(unrelated)


def test_mining_tells_transliterations_from_translations(pairs):
    mined = mine_transliterations(pairs)
    assert sum(pair < 300 for pair in mined) >= 285
    assert sum(pair >= 300 for pair in mined) <= 6
    assert mined[0] == [letter + LATIN[letter] for letter in pairs[0][0]]


def test_names_are_transliterated_and_the_rest_is_copied(pairs):
    seeds = [(source.title(), target.title(), 1) for source, target in pairs[:300]]
    model = build_analogies(seeds + [(*pair, 1) for pair in pairs[300:]], {})
    guesser = Guesser(model)
    best = guesser.guess("Шуваля")[0]
    assert (best.text, best.kind) == ("Shuvalya", "transliteration")
    assert best.probability > 0.5
    assert best.reason("Шуваля") == "ш→sh у→u в→v а→a л→l я→ya"
    assert [guesser.guess(word) for word in ("Linux", "ШУМ", "Шум2", "Щука")] == [[]] * 4
    assert is_valid_model(model)


def test_one_script_needs_no_model(pairs):
    model = build_analogies([(romanise_word(source), target, 1) for source, target in pairs], {})
    assert not len(model.transliterator.units.letters)


def test_the_search_scores_every_spelling_as_the_language_model_does():
    unit_sequences = (["аa", "бb"], ["аo", "бp", "аa"], ["бb", "аo"], ["бbh", "аa"])
    model = learn_transliterator([Example("", "", 1, units) for units in unit_sequences], {})
    units = [get_text(model.units, unit) for unit in range(len(model.letters))]
    scores = {}
    for path in product(*([unit for unit in units if unit[0] == letter] for letter in "аба")):
        words = np.array([*(FIRST_WORD + units.index(unit) for unit in path), END], np.int32)
        scores["".join(unit[1:] for unit in path)] = score_words(model.language_model, words, True).sum()
    total = np.logaddexp.reduce(list(scores.values()))
    spellings, features = find_transliterations(model, "аба", lambda _: False)
    expected = {text: score - total for text, score in scores.items()}
    assert dict(zip(spellings, features[:, 1], strict=True)) == pytest.approx(expected, abs=1e-4)
