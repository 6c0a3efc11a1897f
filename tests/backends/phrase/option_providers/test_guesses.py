"""Unknown words in the search."""

VERBS = ["cant", "bail", "salt", "mir", "nad", "pint", "toc", "compr", "llam", "lav", "grit"]


def test_an_unknown_form_is_translated_by_analogy_and_a_name_is_copied(train_on, tmp_path):
    (tmp_path / "words.txt").write_text("gritando\n")
    pairs = [
        (f"{verb[::-1]}u{ending}", f"{verb}{target}")
        for verb in VERBS
        for ending, target in (("", "ar"), ("ing", "ando"))
    ]
    engine = train_on([*pairs[:-1], ("with", "con")], word_list=tmp_path / "words.txt")
    translation = engine.translate("tirguing with Tirguing")
    assert (translation.text, translation.unknown_words) == (
        "gritando con Tirguing",
        ("tirguing", "Tirguing"),
    )
    assert [phrase.origin for phrase in translation.phrases] == ["analogy", "table", "copied"]
    assert translation.phrases[0].evidence[0].endswith("= gritar : gritando")
    assert engine.with_search(guess=False).translate("tirguing").text == "tirguing"


def test_unknown_words_keep_their_neighbours_in_order(engine):
    text = engine.translate("Clean the jug, Zorblat, Quixel, the tray, Fnord and the filter.").text
    positions = [text.index(word) for word in ("jarra", "Zorblat", "Quixel", "bandeja", "Fnord", "filtro")]
    assert positions == sorted(positions)
