import json
import re
import subprocess
import sys
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.text.numbers import numbers_differ
from phrasewright.text.numbers_conventions import learn_conventions
from phrasewright.text.numbers_localiser import Conventions, Localiser
from phrasewright.text.spacing import Draft
from phrasewright.text.tokens import Token, Tokenizer, TokenKind

get_tokenizer = cache(Tokenizer)


@cache
def build_localiser(source, target, *pairs):
    stored = json.dumps(learn_conventions(pairs, (source, target))._asdict())
    return Localiser(Conventions(**json.loads(stored)))


def localise_text(text, source, target, *pairs):
    """Return `text` with its numbers localised and its words left in the source language."""
    tokens = get_tokenizer(source).tokenize(text)
    draft = Draft(
        [token.text for token in tokens], [token.kind for token in tokens], list(range(len(tokens)))
    )
    gaps = [
        text[end : token.start]
        for end, token in zip([0, *(token.end for token in tokens)], tokens, strict=False)
    ]
    build_localiser(source, target, *pairs).localise_draft(draft, gaps, tokens)
    return re.sub(r"\s", " ", "".join(map(str.__add__, gaps, draft.texts, strict=True)))


@pytest.mark.parametrize(
    ("source", "target", "text", "expected"),
    [
        ("en", "de", "10,750 men, 1,234.5 and 3.5 kg", "10.750 men, 1.234,5 and 3,5 kg"),
        ("en", "fr", "up 2.5% in 1.5-2.5 metres", "up 2,5 % in 1,5-2,5 metres"),
        ("en", "de", "-$1,299.99, $5.5 million, US$7.25", "-1.299,99 $, $5,5 million, US$7,25"),
        ("en", "hi", "12,345,678", "1,23,45,678"),
        ("hi", "en", "1,23,45,678", "12,345,678"),
        ("fr", "en", "de 1 234,5 à 3,5 et 20€ à 15h30", "de 1,234.5 à 3.5 et €20 à 15:30"),
        ("de", "en", "1.500 oder 1,500 am 01.02.2024", "1,500 oder 1.500 am 02/01/2024"),
        ("en", "fr", "1st, 2nd, 7634th, March 3rd", "1er, 2e, 7634e, March 3"),
        ("en", "de", "March 3rd is the 21st.", "March 3. is the 21."),
        ("es", "en", "1º, 12ª, 22º, 113º", "1st, 12th, 22nd, 113th"),
        ("en", "fi", "at 09:05", "at 09.05"),
        ("en", "de", "12/25/2020 to 01/02/2021", "25.12.2020 to 02.01.2021"),
        ("en-GB", "ja", "01/02/2024", "2024/02/01"),
    ],
)
def test_locale_conventions_apply_without_a_memory(source, target, text, expected):
    assert localise_text(text, source, target) == expected


@pytest.mark.parametrize("target", ["es", "de", "fi"])
@pytest.mark.parametrize(
    "text",
    [
        "resolutions 2042 (2012), 2178 (2014) and 10000",
        "Python 3.11 adds GPT-3.5, 1.2.3 and v1.5",
        "see section 4.1 in versions 3.10 and 3.11",
        "4.1 Scope",
        "0.30 pm, 0.15 a.m.",
        "in section 4.1 a rule",
        "192.168.100.200 1,2,3 255,255,255 f(1,000) $1",
        "01/02/2024 or 2024-01-02",
        "John 3:16, 10 % 3, 40.000 million, 3.000 people",
        "closed at 12.45",
        "upgrade to 3.11",
        "new in 3.11",
        "Migrate from 1.2 to 1.3.",
        "Added support for 3.12.",
        "This file was created with 1.10.",
        "Go to 4.2.",
        "The API level is 2.1.",
        "Select 5.1 surround sound.",
        "built with gcc 4.8 and 4.9",
        "the Python 3.11 C API, or 3.12",
    ],
)
def test_labels_code_and_ambiguous_numbers_are_copied(text, target):
    assert localise_text(text, "en", target) == text


@pytest.mark.parametrize("target", ["es", "de", "fr", "ru"])
@pytest.mark.parametrize(
    "text",
    [
        "Set the line spacing to 1.5",
        "It rose from 1.5 to 2.5",
        "Mix it with 1.5 spoons",
        "The API value is 1.5",
    ],
)
def test_a_number_with_evidence_of_measurement_is_localised(text, target):
    assert localise_text(text, "en", target) == text.replace(".", ",")


# Most measurements have a decimal comma, but many quantities were copied from the source.
INCONSISTENT_MEMORY = (
    *[(f"it takes {n}.25 kg", f"toma {n},25 kg") for n in range(1, 13)],
    *[(f"it takes {n}.5 seconds", f"toma {n}.5 segundos") for n in range(1, 9)],
    *[(f"the value is {n}.5, with {n},250 lines", f"vale {n}.5, con {n},250 líneas") for n in range(1, 9)],
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("it has 1,250 lines and takes 1.250 seconds", "it has 1.250 lines and takes 1,250 seconds"),
        ("use 1.125 mg and then 2.5 mg", "use 1,125 mg and then 2,5 mg"),
        ("the value is 2.5, not 0.75", "the value is 2,5, not 0,75"),
        ("take Aspirin 2.5 mg or 1.000 mg", "take Aspirin 2,5 mg or 1,000 mg"),
        ("Multiply 2.5 by 4.75", "Multiply 2,5 by 4,75"),
        ("Ratio: 1.5", "Ratio: 1,5"),
        ("19.99", "19,99"),
    ],
)
def test_inconsistent_memory_gives_one_convention(text, expected):
    assert localise_text(text, "en", "es", *INCONSISTENT_MEMORY) == expected


def test_memory_that_keeps_the_decimal_point_keeps_it_for_every_quantity():
    pairs = [(f"the value is {n}.5", f"el valor es {n}.5") for n in range(1, 4)]
    assert localise_text("2.5 kg is 0.75 of 1,250.5", "en", "es", *pairs) == "2.5 kg is 0.75 of 1,250.5"


def test_unknown_locale_copies_numbers_unless_the_memory_has_examples():
    assert localise_text("2nd: 1,000.5 kg", "en", "qaa") == "2nd: 1,000.5 kg"
    assert localise_text("2nd: 1,000.5 kg", "en", "qaa", *[("2.5 kg", "2,5 kg")] * 2) == "2nd: 1.000,5 kg"


def test_english_suffixes_are_dropped_if_target_suffixes_are_unknown():
    assert localise_text("the 21st", "en", "eu") == "the 21"


def test_the_memory_overrides_the_locale():
    pairs = [
        ("12,500 pay $20.50, or 5%", "12 500 pagan $20.50, o 5%"),
        ("1,500 at 10:30 on 12/25/2020", "1500 a las 10.30 del 2020-12-25"),
    ] * 2
    text = "31,000 and 2,080 pay $30 and 1.5 kg, 7% at 11:15 on 01/02/2024"
    assert (
        localise_text(text, "en", "es", *pairs)
        == "31 000 and 2080 pay $30 and 1.5 kg, 7% at 11.15 on 2024-01-02"
    )
    tokens = get_tokenizer("en").tokenize("31,000")
    assert (
        build_localiser("en", "es", *pairs).localise(tokens, 0).rule == "thousands separator as in the memory"
    )
    assert build_localiser("en", "es").localise(tokens, 0).rule == "thousands separator as in the locale"


def test_conflicting_date_orders_in_the_memory_are_ignored():
    pairs = [("12/25/2020", "25/12/2020")] * 3 + [("25/12/2020", "25/12/2020")] * 2
    assert localise_text("01/02/2024", "en", "es", *pairs) == "01/02/2024"


def test_words_that_precede_quantities_are_learned():
    pairs = [
        (f"gamma {n}.5 suits release {n}.1", f"gamma {n},5 va con la edición {n}.1") for n in range(1, 9)
    ]
    text = "use gamma 2.2 in release 2.2 or chapter 2.2"
    assert localise_text(text, "en", "es", *pairs) == "use gamma 2,2 in release 2.2 or chapter 2.2"


def test_ordinals_use_learned_suffixes_that_agree_with_the_target():
    pairs = [(f"the {n}th week", f"la {n}ª semana") for n in range(4, 12)]
    pairs += [(f"the {n}th floor", f"el {n}º piso") for n in range(4, 12)]
    trained_localiser, tokens = (
        build_localiser("en", "es", *pairs),
        get_tokenizer("en").tokenize("the 43rd one"),
    )
    assert trained_localiser.localise(tokens, 1, ("la", "sesión")).text == "43ª"
    assert trained_localiser.localise(tokens, 1, ("el", "año")).text == "43º"


def test_an_unlisted_source_suffix_is_learned():
    assert localise_text("23ème", "fr", "en") == "23ème"
    assert localise_text("23ème", "fr", "en", ("2ème", "2nd"), ("5ème", "5th")) == "23rd"


@pytest.mark.parametrize("text", ["months - 25", "7 , 25"])
def test_spacing_never_changes_a_number_value(text):
    tokens = get_tokenizer("en").tokenize(text)
    gaps = ["", " " * ("-" in text), ""]
    draft = Draft([token.text for token in tokens], [token.kind for token in tokens], [0, 1, 2])
    Localiser(Conventions()).localise_draft(draft, gaps, tokens)
    assert gaps[2] == " "


LANGUAGES = st.sampled_from(["en", "de", "fr", "hi", "de-CH", "fi"])


@given(LANGUAGES, LANGUAGES, st.decimals(0, 10**9, places=2))
def test_an_amount_keeps_its_value(source, target, amount):
    from babel.numbers import format_decimal, parse_decimal

    source_text = format_decimal(amount, locale=source.replace("-", "_"))
    tokens = [
        Token(source_text, 0, len(source_text), TokenKind.NUMBER),
        Token("%", len(source_text), len(source_text) + 1, TokenKind.MARK),
    ]
    target_text = build_localiser(source, target).localise(tokens, 0).text
    assert parse_decimal(target_text, locale=target.replace("-", "_")) == amount


@given(
    LANGUAGES,
    LANGUAGES,
    st.lists(st.sampled_from([*"012.,:/-$% ", "000", "25", "2024", "th", " kg"])).map("".join),
)
def test_no_number_is_lost_in_any_text(source, target, text):
    assert not numbers_differ(text, localise_text(text, source, target, (text, text)), (source, target))
    tokens = get_tokenizer(source).tokenize(text)
    assert all(
        Localiser(Conventions()).localise(tokens, index).text == token.text
        for index, token in enumerate(tokens)
    )


def test_localising_needs_no_locale_data():
    program = "import sys, phrasewright.text.numbers_localiser; sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
