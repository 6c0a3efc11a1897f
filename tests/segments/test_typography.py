"""Typographic and plain punctuation translate alike."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phrasewright
from phrasewright.text.tokens import Tokenizer
from phrasewright.text.typography import fold_punctuation, fold_tokens

VERBS = {"open": "abrir", "save": "guardar", "close": "cerrar", "copy": "copiar"}
NOUNS = {"window": "ventana", "folder": "carpeta", "page": "página", "table": "tabla"}
UNSEEN_PAIR = "copy", "table"
TOKENIZERS = Tokenizer("en"), Tokenizer("fr")
FOLDING_MODULES = "backends.phrase.training.preparation", "adaptation.matching"


def build_pairs(apostrophe, opening, closing):
    return [
        pair
        for verb, infinitive in VERBS.items()
        for noun, translation in NOUNS.items()
        if (verb, noun) != UNSEEN_PAIR
        for pair in (
            (f"You can {verb} the {noun}.", f"Puede {infinitive} la {translation}."),
            (f"You can{apostrophe}t {verb} the {noun}.", f"No puede {infinitive} la {translation}."),
            (f"{verb} the {opening}{noun}{closing}", f"{infinitive} la «{translation}»"),
        )
    ]


@pytest.fixture(
    scope="module",
    params=[('\'""', True), ("’“”", True), ('\'""', False), ("’“”", False)],
    ids=["plain", "typographic", "plain-unfolded", "typographic-unfolded"],
)
def trained_engine(request, tmp_path_factory):
    """Return an engine. An unfolded one has both spellings in its vocabulary and index, as format 1 has."""
    marks, is_folded = request.param
    pairs = [*build_pairs(*marks), ("Let’s go…", "Vamos…"), ("Let's stop...", "Paremos..."), ("“A”", "B")]
    directory = tmp_path_factory.mktemp("typography")
    memory = directory / "memory.tsv"
    memory.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        for module in () if is_folded else FOLDING_MODULES:
            patch.setattr(f"phrasewright.{module}.fold_form", lambda text, _kind: text)
        return phrasewright.train(directory / "engine", memory, source="en", target="es", threads=1)


@pytest.mark.parametrize("apostrophe", "'’‘ʼ´")
def test_apostrophes_translate_alike(trained_engine, apostrophe):
    translation = trained_engine.translate(f"You can{apostrophe}t copy the table.")
    assert translation.text == "No puede copiar la tabla."


@pytest.mark.parametrize("quoted", ['"table"', "“table”", "„table“", "«table»", "«\u00a0table\u00a0»"])
def test_quotes_translate_alike(trained_engine, quoted):
    assert trained_engine.translate(f"copy the {quoted}").text == "copiar la «tabla»"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Let's go...", "Vamos…"),
        ("Let’s go…", "Vamos…"),
        ("Let’s\u00a0stop…", "Paremos..."),
        ("You can’t open the win\u00addow.", "No puede abrir la ventana."),
    ],
)
def test_exact_match_ignores_typography(trained_engine, source, expected):
    translation = trained_engine.translate(source)
    assert (translation.text, translation.match.percent) == (expected, 100)


def test_fuzzy_match_ignores_typography(trained_engine):
    plain, typographic = (trained_engine.translate(f"You can{mark}t copy the table.").match for mark in "'’")
    assert (plain.segment.id, plain.percent) == (typographic.segment.id, typographic.percent)
    assert len(plain.differences) == len(typographic.differences) == 1


def test_copied_tokens_keep_their_typography(trained_engine):
    text = trained_engine.translate("open the window – O’Zorq‑Blick ‘zzyx’ » Qwop").text
    assert text == "abrir la ventana – O’Zorq‑Blick ‘zzyx’ » Qwop"


def test_dashes_and_ellipses_of_the_memory_do_not_replace_the_sources(train_on):
    engine = train_on(
        [(f"{noun} – {verb}…", f"{NOUNS[noun]} – {VERBS[verb]}…") for noun in NOUNS for verb in VERBS]
    )
    assert engine.translate("page-save...").text == "página-guardar..."
    assert engine.translate("page – save…").text == "página – guardar…"


def test_newest_correction_applies_in_any_typography(writable_engine):
    writable_engine.learn("Don't fill the tank...", "No llene el depósito...")
    writable_engine.learn("Don’t fill the tank…", "No rellene el tanque…")
    for source in ("Don't fill the tank...", "Don’t fill the tank...", "Don’t fill the tank…"):
        assert writable_engine.translate(source).text == "No rellene el tanque…"


def test_memory_with_both_spellings_gives_each_its_own_translation(train_on):
    engine = train_on([("Open…", "Abrir…"), ("Open...", "Abrir...")]).with_search(memory=True)
    assert [engine.translate(source).text for source in ("Open…", "Open...")] == ["Abrir…", "Abrir..."]


@given(st.lists(st.sampled_from(["l’eau", "it’s", "“a”", "‘b’", "c…", "d‑e", "f — g", "h\u00a0i", "%s"])))
def test_folded_tokens_equal_tokens_of_folded_text(words):
    text = " ".join(words)
    for tokenizer in TOKENIZERS:
        folded, _ = fold_tokens(text, tokenizer.tokenize(text))
        expected = tokenizer.tokenize(fold_punctuation(text))
        assert [token.text for token in folded] == [token.text for token in expected]


@pytest.mark.parametrize("step", [1, -1])
def test_full_width_marks_match_plain_marks(train_on, step):
    rows = [
        ("保存？", "保存?", "Save it?"),
        ("停止！", "停止!", "Stop it!"),
        ("「開く」", '"開く"', "“Open”"),
    ]
    rows = [(*row[:2][::step], row[2]) for row in rows]
    engine = train_on([(stored, target) for stored, _, target in rows], source="ja", target="en")
    for _, query, expected in rows:
        translation = engine.with_search(memory=True).translate(query)
        assert (translation.text, translation.match.percent) == (expected, 100)
