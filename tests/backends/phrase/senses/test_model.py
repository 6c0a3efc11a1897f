"""An invented language pair in which `kai` is `ale` after a distant `ne`, and `ito` otherwise."""

import random

import numpy as np
import pytest

import phrasewright
from phrasewright.backends.phrase.batch_packing import pack_segments
from phrasewright.backends.phrase.model_files import load_model
from phrasewright.backends.phrase.senses.model import compute_cue_contributions, is_valid_model
from phrasewright.segments.preprocessing import preprocess

NOUNS = [first + second for first in "bcdfgh" for second in ("ara", "emi", "oru", "usa")]


def generate_pair(generator, is_negated):
    first, *middle, last = generator.sample(NOUNS, generator.randint(11, 14))
    source = [first, "ne" if is_negated else "da", *middle, "kai", last]
    return " ".join(source), " ".join(
        ("ale" if is_negated else "ito") if word == "kai" else f"x{word[::-1]}" for word in source
    )


@pytest.fixture(scope="module")
def engine_directory(tmp_path_factory):
    directory, generator = tmp_path_factory.mktemp("senses"), random.Random(0)
    pairs = [generate_pair(generator, generator.random() < 0.15) for _ in range(1500)]
    (directory / "pairs.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in pairs))
    phrasewright.train(directory / "engine", directory / "pairs.tsv", source="fi", target="hr")
    return directory / "engine"


@pytest.mark.parametrize("is_negated", [True, False])
def test_a_distant_word_decides_the_translation(engine_directory, is_negated):
    engine, generator = phrasewright.Engine.open(engine_directory), random.Random(1)
    pairs = [generate_pair(generator, is_negated) for _ in range(20)]
    assert [engine.translate(source).text.split()[-2] for source, _ in pairs] == [
        "ale" if is_negated else "ito"
    ] * 20


def test_explain_names_the_cue(engine_directory):
    [sense] = (
        phrasewright.Engine.open(engine_directory).explain(generate_pair(random.Random(2), True)[0]).senses
    )
    assert (sense.word, sense.usual, next(iter(sense.probabilities)), sense.cues[0]) == (
        "kai",
        "ito",
        "ale",
        "ne",
    )


def test_the_prediction_is_the_softmax_of_the_cues(engine_directory):
    model = load_model(engine_directory)
    senses, reading = (
        model.extras.senses,
        preprocess(generate_pair(random.Random(3), True)[0], model.source, model.target),
    )
    batch, position = pack_segments([reading], senses), len(reading.word_ids) - 2
    head = senses.head[reading.word_ids[position]]
    scores = np.exp(
        senses.biases[head] + compute_cue_contributions(senses, batch.source.words, position).sum(axis=0)
    )
    assert np.exp(batch.senses["log_ratios"][position] + senses.priors[head]) == pytest.approx(
        scores / scores.sum(), abs=1e-4
    )


def test_a_model_with_out_of_range_indices_is_invalid(engine_directory):
    model = load_model(engine_directory)
    sizes, senses = (len(model.source.vocabulary), len(model.target.vocabulary)), model.extras.senses
    assert is_valid_model(senses, *sizes)
    assert not is_valid_model(senses._replace(head=senses.head + 1), *sizes)
    assert not is_valid_model(senses._replace(offsets=senses.offsets + 1), *sizes)
