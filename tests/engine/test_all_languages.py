"""Training and translating work for every language code, whatever the CLDR knows of it."""

import gc

import pytest

from phrasewright.text.numbers import extract_ascii_digits
from phrasewright.text.numbers_conventions import learn_conventions
from phrasewright.text.numbers_localiser import Localiser
from phrasewright.text.tokens import Tokenizer

ISO_639_1 = """
aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en
eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja
jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb
nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq
sr ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
""".split()  # noqa: SIM905
OTHER_CODES = ["ast", "ceb", "fil", "haw", "hmn", "kab", "nah", "tet", "tpi", "yue", "qaa", "und", "sr-Latn"]
CODES = [*ISO_639_1, *OTHER_CODES]
PAIRS = [
    ("The 2nd tank holds 1,250.5 kg.", "Le tane 2. e uu 1.250,5 kg."),
    ("The 3rd tank costs $20 or 2.5% at 10:30.", "Le tane 3a e tau 20 $ po 2,5 % i 10.30."),
    ("Fill the 4th tank on 12/25/2020?", "Utu le tane 4th i 25.12.2020?"),
]


@pytest.fixture(autouse=True)
def _freeze_heap():
    """Training collects garbage, which would scan the whole test session's objects for each language."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.mark.parametrize(("source", "target"), list(zip(CODES, [*CODES[1:], CODES[0]], strict=True)))
def test_language_trains_and_translates_as_source_and_as_target(train_on, source, target):
    engine = train_on(PAIRS, source=source, target=target, threads=1)
    text = engine.translate("The 21st tank holds 7,500.25 kg.").text
    assert "tane" in text
    assert extract_ascii_digits(text) == "21750025"


def test_english_ordinals_are_learnt_for_every_target():
    tokens = Tokenizer("en").tokenize("the 21st tank")
    for code in CODES:
        localiser = Localiser(learn_conventions(PAIRS, ("en", code)))
        assert extract_ascii_digits(localiser.localise(tokens, 1).text) == "21", code
