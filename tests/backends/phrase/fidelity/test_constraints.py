"""Corrections, matches and deletions do not damage other sentences."""

import pytest

import phrasewright
from phrasewright.backends.phrase.option_providers import correction_cache

CONVERSIONS = [
    (
        ("Heat the water to 350 °F.", "Caliente el agua a 175 °C."),
        "Heat the water to 400 °F.",
        "400 °F",
        "°C",
    ),
    (("Heat the water to 350 °F.", "Caliente el agua a 175 °C."), "The milk is at 100 °F.", "100 °F", "°C"),
    (("Add 2 oz of milk.", "Añada 60 ml de leche."), "Add 5 oz of water.", "5 oz", "ml"),
    (("Add 2 lb of coffee.", "Añada 2 kg de café."), "Add 5 lb of coffee.", "5 lb", "kg"),
    (("Use 3 furlongs of cord.", "Use 600 varas de cable."), "Use 7 furlongs of cord.", "7", "varas"),
    (
        ("Take 2 tablets every 8 hours.", "Tome 2 comprimidos cada ocho horas."),
        "Take 2 tablets every 4 hours.",
        "cada 4",
        "ocho",
    ),
    (("Rinse it every 24 hours.", "Enjuáguelo cada día."), "Rinse it every 12 hours.", "12", "día"),
    (("Wait 48 hours.", "Espere dos días."), "Wait 5 hours.", "5", "día"),
    (("It is 18 months old.", "Tiene un año y medio."), "It is 6 months old.", "6", "año"),
    (("Keep it under 180 mg/dL.", "Manténgalo bajo 10 mmol/L."), "Keep it under 90 mg/dL.", "90 mg/dL", "/L"),
]


@pytest.mark.parametrize("method", ["learn", "import", "train"])
@pytest.mark.parametrize(("pair", "source", "expected", "forbidden"), CONVERSIONS)
def test_a_number_keeps_its_unit(request, train_on, method, pair, source, expected, forbidden):
    if method == "train":
        engine = train_on([pair, ("every day", "cada día"), ("the water", "el agua")]).with_search(
            memory=True
        )
    else:
        engine = request.getfixturevalue("writable_engine")
        engine.learn(*pair) if method == "learn" else engine.memory.add_pairs([pair[0]], [pair[1]], "import")
    text = engine.translate(source).text
    assert expected in text
    assert forbidden not in text


@pytest.mark.parametrize(
    ("pair", "languages", "source", "forbidden"),
    [
        (("Attendez 15 jours.", "Wait two weeks."), ("fr", "en"), "Attendez 3 jours.", "weeks"),
        (("Ждите 48 часов.", "Warten Sie zwei Tage."), ("ru", "de"), "Ждите 5 часов.", "Tage"),
        (("Wait 48 hours.", "等待两天。"), ("en", "zh"), "Wait 5 hours.", "天"),
    ],
)
def test_unit_names_are_compared_in_both_languages(train_on, pair, languages, source, forbidden):
    assert forbidden not in train_on([pair], *languages).translate(source).text


def test_a_reworded_quantity_is_not_reused_in_part(writable_engine):
    writable_engine.learn("Rinse the tank thrice per fortnight.", "Enjuague el depósito cada 5 jornadas.")
    text = writable_engine.translate("Rinse the tank thrice per season.").text
    assert "thrice" in text
    assert "jornadas" not in writable_engine.translate("Rinse the tank per fortnight.").text


def test_a_free_rewording_drops_no_content_word(writable_engine):
    source = "The rinse failed because the tank is full."
    writable_engine.learn(
        "The backup failed because the tank is full.",
        "El respaldo falló porque no queda sitio en el depósito.",
    )
    text = writable_engine.translate(source).text
    assert "no queda sitio" in text or "llen" in text
    assert "sitio" not in writable_engine.translate("The cup is full.").text


def test_a_word_that_a_correction_omits_is_kept_elsewhere(writable_engine):
    writable_engine.learn("Clean the old filter.", "Limpie el filtro.")
    translation = writable_engine.translate("Clean the old filter today.")
    [phrase] = [item for item in translation.phrases if "old" in item.source_tokens]
    assert phrase.source_tokens.index("old") in dict(phrase.links)


def test_a_correction_applies_to_a_match_that_differs_in_a_name(writable_engine):
    sources = [f"Press {name} to keep all your settings." for name in ("Menu", "Start")]
    targets = [f"Pulse en {name} para guardar todos sus ajustes." for name in ("Menú", "Inicio")]
    writable_engine.memory.add_pairs(sources, targets, "import")
    writable_engine.learn(sources[0], "Haga clic en Menú para guardar todos sus ajustes.")
    assert writable_engine.translate("Press Steam to keep all your settings.").text.startswith(
        "Haga clic en "
    )


@pytest.mark.parametrize("change", ["delete", "correct"])
def test_deleted_text_is_excluded_from_drafts_immediately(train_on, tmp_path, change):
    pairs = [
        ("Log capture stopped.", "Captura de registro detenidda."),
        ("Log capture", "Captura de registro"),
    ]
    engine = train_on([*pairs, ("The pump started.", "La bomba arrancó.")]).with_search(memory=True)
    assert "detenidda" in engine.translate("The pump stopped.").text
    segment_id = engine.memory.exact(pairs[0][0]).id
    if change == "delete":
        engine.memory.delete_segments([segment_id])
    else:
        engine.memory.correct(segment_id, "Captura de registro parada.")
    for opened in engine, phrasewright.Engine.open(tmp_path / "engine"):
        texts = [opened.translate(source).text for source in (pairs[0][0], "The pump stopped.")]
        assert "detenidda" not in " ".join(texts)
        assert texts[0].startswith("Captura de registro ")
    if change == "correct":
        engine.undo()
        assert "detenidda" in engine.translate("The pump stopped.").text


def test_corrections_are_compiled_once_and_survive_a_damaged_cache(
    writable_directory, writable_engine, monkeypatch
):
    source = "Do not remove the sprocket during descaling."
    writable_engine.learn("Clean the sprocket with warm water.", "Limpie el piñón con agua tibia.")
    expected = writable_engine.translate(source).text
    assert "piñón" in expected
    with monkeypatch.context() as patch:
        patch.setattr(correction_cache, "compile_correction", None)
        assert phrasewright.Engine.open(writable_directory).translate(source).text == expected
    [path] = writable_directory.glob("model-*/lessons.sqlite")
    for content in path.read_bytes().replace(b"pi\\u00f1", b"xx\\u00f1"), b"not a database":
        path.write_bytes(content)
        assert phrasewright.Engine.open(writable_directory).translate(source).text == expected


def test_an_open_engine_follows_many_corrections_as_a_new_one_does(writable_directory, writable_engine):
    segments = writable_engine.memory.segments()[:300]
    for segment in segments[:200]:
        writable_engine.learn(f"{segment.source} Really.", f"{segment.target} De veras.")
        writable_engine.translate("Really.")
    writable_engine.undo(writable_engine.memory.exact(f"{segments[7].source} Really.").id)
    sources = [f"Really, {segment.source}" for segment in segments[150:]]
    drafts = [
        [item.text for item in compared_engine.translate_all(sources)]
        for compared_engine in (writable_engine, phrasewright.Engine.open(writable_directory))
    ]
    assert drafts[0] == drafts[1]
    assert "veras" in drafts[0][0].lower()
