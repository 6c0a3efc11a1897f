"""No draft loses, gains or reverses a negation."""

import gzip
import random

import pytest

import phrasewright
from phrasewright.text.negation import NegationLexicon, Polarity

THREE_PAIRS = [
    ("It is reliable.", "Es fiable."),
    ("It is unreliable.", "No es fiable."),
    ("It is encrypted.", "Está cifrado."),
]
REWORDINGS = [
    (("Do not leave the door open.", "Cierre la puerta."), "Leave the door open.", "dejar", "cierre"),
    (("The result is not normal.", "El resultado es anómalo."), "The result is normal.", "normal", "anómalo"),
    (("Keep the device dry.", "No moje el dispositivo."), "Keep the file.", "archivo", "moje"),
    (
        ("The test was negative.", "La prueba no dio positivo."),
        "The value was negative.",
        "negativ",
        "positivo",
    ),
    (("The child is 18 months old.", "El niño tiene un año y medio."), "It is 6 months old.", "6", "año"),
    (
        (
            "The backup failed because the disk is full.",
            "El respaldo falló porque no queda espacio en el disco.",
        ),
        "The download failed because the disk is full.",
        "disco",
        "porque el disco.",
    ),
]
NOUNS = {"file": "faila", "disk": "tisiki", "door": "faitotoa", "cable": "uaea", "lamp": "moli", "key": "ki"}
VERBS = {"opens": "tatal", "works": "galu", "moves": "sii", "starts": "amat", "turns": "liu", "fits": "of"}


def count_negators(text, language):
    negations = NegationLexicon(language).find_negations([word.strip(".,¿?") for word in text.split()])
    return sum(negation.is_required for negation in negations)


@pytest.mark.parametrize(
    ("pairs", "languages", "source", "unknown_word"),
    [
        (THREE_PAIRS, ("en", "es"), "It is unencrypted.", "unencrypted"),
        (THREE_PAIRS, ("en", "es"), "It is not encrypted.", "not"),
        (
            [
                ("Es ist sicher.", "It is safe."),
                ("Es ist unsicher.", "It is not safe."),
                ("Es ist verschlüsselt.", "It is encrypted."),
            ],
            ("de", "en"),
            "Es ist unverschlüsselt.",
            "unverschlüsselt",
        ),
        (
            [
                ("It is useful.", "C'est utile."),
                ("It is useless.", "Ce n'est pas utile."),
                ("harm", "danger"),
            ],
            ("en", "fr"),
            "It is harmless.",
            "harmless",
        ),
    ],
)
def test_a_negation_that_cannot_be_translated_is_copied(train_on, pairs, languages, source, unknown_word):
    translation = train_on(pairs, *languages).translate(source)
    assert unknown_word in translation.unknown_words
    assert unknown_word in translation.text
    assert count_negators(translation.text, languages[1]) == 0


def test_a_guess_never_ignores_a_prefix(train_on):
    engine = train_on(THREE_PAIRS, "qaa", "qab")
    assert engine.guess("unencrypted") == []


def test_each_alternative_keeps_the_polarity(train_on):
    engine = train_on(THREE_PAIRS)
    for source, expected in ("It is unreliable", 1), ("It is reliable", 0):
        best = engine.translate(source, n_best=10)
        assert {count_negators(candidate.text, "es") for candidate in (best, *best.alternatives)} == {
            expected
        }


@pytest.mark.parametrize(
    ("correction", "source", "forbidden"),
    [
        (("The service is not available.", "El servicio está caído."), "The service is available.", "caído"),
        (("The service is not available.", "El servicio está caído."), "An update is available.", "caído"),
        (("Do not leave the door open.", "Cierre la puerta."), "Leave the door open.", "cierre"),
        (("The pump is not working.", "La bomba está averiada."), "The pump is working.", "averiada"),
        (("Rinsing is not allowed.", "Enjuagar está prohibido."), "Rinsing is allowed.", "prohibido"),
        (("Keep the lid shut.", "No destape la cafetera."), "Keep the tank shut.", "destape"),
        (("The water is not normal.", "El agua es anormal."), "The water is normal.", "anormal"),
        (("The water is not nominal.", "El agua es anómala."), "The water is nominal.", "anómala"),
    ],
)
def test_a_reworded_negation_is_not_reused_in_part(writable_engine, correction, source, forbidden):
    writable_engine.learn(*correction)
    text = writable_engine.translate(source).text
    assert forbidden not in text.lower()
    assert count_negators(text, "es") == 0


def test_a_reworded_negation_is_reused_whole(writable_engine):
    writable_engine.learn("Pump 2 is not available.", "La bomba 2 está caída.")
    assert writable_engine.translate("Pump 3 is not available.").text == "La bomba 3 está caída."


def test_completion_keeps_a_negation_that_is_not_typed_yet(train_on):
    engine = train_on(
        [
            ("The printer is ready.", "La impresora está lista."),
            ("The printer is not ready.", "La impresora no está lista."),
            ("The service is ready.", "El servicio está listo."),
        ]
    )
    for typed in "Ese servicio ", "Dicho servicio está listo ", "El servicio no ":
        assert count_negators(typed + engine.complete("The service is not ready.", typed), "es") == 1


def test_a_negated_verb_needs_the_context_of_its_correction(writable_engine):
    writable_engine.learn("Avoid alcohol today.", "No ingiera alcohol hoy.")
    assert "ingiera" not in writable_engine.translate("Avoid the steam.").text
    assert writable_engine.translate("Avoid alcohol.").text == "No ingiera alcohol."


def test_a_term_may_translate_a_negation(writable_engine):
    writable_engine.terms.add("not ready", "pendiente")
    text = writable_engine.translate("The machine is not ready.").text
    assert ("pendiente" in text, count_negators(text, "es")) == (True, 0)


def test_random_sentences_keep_their_negation(engine):
    generator = random.Random(0)
    verbs, nouns = (
        ["open", "remove", "clean", "fill", "press", "touch", "use"],
        ["tank", "lid", "filter", "button", "machine", "tray"],
    )
    for _ in range(150):
        opening = generator.choice(["", "Do not ", "Never ", "You must not ", "You can ", "Always "])
        source = f"{opening}{generator.choice(verbs)} the {generator.choice(nouns)}.".capitalize()
        translation = engine.translate(source)
        copied = {word.lower() for word in translation.unknown_words} & {"not", "never"}
        assert count_negators(translation.text, "es") + len(copied) == count_negators(source, "en"), source


@pytest.mark.parametrize(
    ("template", "word", "expected"),
    [("{noun} lē {verb}e", "lē", Polarity.CONCORD), ("{noun} {verb}mazu", "tuumazu", Polarity.CONCORD)],
)
def test_negators_and_affixes_are_learned_and_stored(train_on, tmp_path, template, word, expected):
    pairs = []
    for noun, noun_target in NOUNS.items():
        for verb, verb_target in VERBS.items():
            pairs.append((f"the {noun} {verb}", f"{noun_target} {verb_target}e"))
            pairs.append((f"the {noun} never {verb}", template.format(noun=noun_target, verb=verb_target)))
    train_on(pairs, "en", "qaa")
    lexicon = phrasewright.Engine.open(tmp_path / "engine")._model.target.negation_lexicon
    assert (lexicon.classify(word), lexicon.classify("faila"), lexicon.is_complete) == (expected, 0, True)


@pytest.mark.parametrize(
    "source", ["It hasn't been saved.", "You shouldn’t keep the backup here.", "The file wasn't found."]
)
def test_contractions_keep_their_negation_on_a_real_memory(software_engine, source):
    assert count_negators(software_engine.translate(source).text, "es") == 1


def test_negative_adjectives_are_not_reversed_on_a_real_memory(software_engine):
    opposites = {
        "insecure": "segur",
        "unavailable": "disponible",
        "incompatible": "compatible",
        "unused": "us",
        "unchanged": "cambi",
        "unsupported": "soport",
        "invalid": "válid",
        "unselected": "selecci",
        "undefined": "defini",
    }
    for word, stem in opposites.items():
        text = software_engine.translate(f"The file is {word}.").text
        assert f" {stem}" not in text or count_negators(text, "es"), text


@pytest.fixture(scope="module")
def software_engine(shared_data, tmp_path_factory):
    """Return an engine of 3,000 pairs."""
    return train_on_software(shared_data, tmp_path_factory.mktemp("software"), [])


def train_on_software(shared_data, directory, pairs):
    """Return an engine trained on a sample of the software corpus and `pairs`."""
    for side, language in enumerate(("en", "es")):
        text = gzip.decompress((shared_data / f"software.en-es/train.{language}.gz").read_bytes())
        lines = [*text.split(b"\n")[::59], *(pair[side].encode() for pair in pairs)]
        (directory / f"train.{language}").write_bytes(b"\n".join(lines) + b"\n")
    return phrasewright.train(directory / "engine", directory / "train", source="en", target="es")


@pytest.fixture(scope="module")
def retrained_engine(shared_data, tmp_path_factory):
    """Return an engine of 3,000 pairs and the `REWORDINGS`."""
    return train_on_software(
        shared_data, tmp_path_factory.mktemp("rewordings"), [row[0] for row in REWORDINGS]
    )


@pytest.mark.parametrize(("source", "expected", "forbidden"), [row[1:] for row in REWORDINGS])
def test_training_does_not_learn_part_of_a_rewording(retrained_engine, source, expected, forbidden):
    text = retrained_engine.translate(source).text.lower()
    assert expected in text
    assert forbidden not in text
