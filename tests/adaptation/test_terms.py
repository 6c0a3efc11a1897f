"""Finding terms in a source, applying them, and checking translations for them."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from phrasewright import demo, export_terms, import_terms
from phrasewright.errors import InputError
from phrasewright.formats.concept import Concept
from phrasewright.formats.lines import read_lines

SOURCES = [line.split("\t")[0] for line in read_lines(demo.MEMORY)[1:]]


def test_a_term_is_used_at_every_occurrence_even_against_the_memory(writable_engine):
    writable_engine.terms.add("water tank", "aljibe", forbidden="depósito de agua")
    writable_engine.terms.add("grinder", "triturador fino")
    for term, expected in (("water tank", "aljibe"), ("grinder", "triturador fino")):
        sources = [source for source in SOURCES if term in source.lower()]
        counts = [len(re.findall(rf"\b{term}\b", source.lower())) for source in sources]
        assert sum(counts) > 20
        assert [
            translation.text.lower().count(expected) for translation in writable_engine.translate_all(sources)
        ] == counts


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["water", "the", "tank", "fill", "<b>", "</b>", "3", ",", "milk", "zzz"]), max_size=25
    )
)
def test_any_sequence_of_words_keeps_its_terms(writable_engine, words):
    writable_engine.terms.add("milk", "Lacto-Mix 2.5")
    assert writable_engine.translate(" ".join(words)).text.count("Lacto-Mix 2.5") == words.count("milk")


@pytest.mark.parametrize(
    ("term", "source", "expected"),
    [
        (("boiler", "marmita"), "Boiler temperature is high.", "marmita"),
        (("boiler", "marmita"), "Boiler", "Marmita"),
        (("boiler", "marmita"), "Open the Boiler menu.", "Marmita"),
        (("boiler", "marmita"), "DO NOT TOUCH THE BOILER", "MARMITA"),
        (("boiler", "marmita"), "Press the BOILER button.", "MARMITA"),
        (("Boiler", "Marmita"), "Empty the boiler now.", " marmita"),
        (("Flux valve", "Válvula de fluzo"), "Empty the flux valve now.", " válvula de fluzo"),
        (("London", "Londres"), "Send the machine to London now.", "Londres"),
        (("USB port", "toma USB"), "Clean the USB port.", "toma USB"),
    ],
)
def test_a_term_follows_the_casing_of_the_sentence(writable_engine, term, source, expected):
    writable_engine.terms.add(*term)
    text = writable_engine.translate(source).text
    assert expected in text[0].lower() + text[1:] or text == expected


def test_a_name_is_copied_and_the_common_word_is_translated(writable_engine):
    writable_engine.terms.add("Milk Jug", do_not_translate=True)
    translation = writable_engine.translate("Fill the milk jug from Milk Jug.")
    assert (translation.text.count("Milk Jug"), "jarra" in translation.text) == (1, True)
    assert "Milk" not in translation.unknown_words


def test_an_attested_form_is_allowed_and_another_word_is_not(train_on):
    engine = train_on(
        [
            *[("the file", "el archivo"), ("the files", "los archivos"), ("the port", "el muelle")] * 2,
            *[("the cards", "los ficheros"), ("the door", "la puerta"), ("the card", "el fichero")],
            ("open the door", "abra la puerta"),
        ]
    )
    engine.terms.add("file", "fichero")
    engine.terms.add("port", "puerto")
    texts = [engine.translate(text).text for text in ("open the file", "open the files", "open the port")]
    assert [text.split()[-1] for text in texts] == ["fichero", "ficheros", "puerto"]


def test_the_longer_and_then_the_newer_term_takes_precedence(writable_engine):
    for term in (("water", "líquido"), ("water tank", "aljibe"), ("water", "linfa")):
        writable_engine.terms.add(*term)
    text = writable_engine.translate("Fill the water tank with water.").text
    assert [text.count(word) for word in ("aljibe", "linfa", "líquido")] == [1, 1, 0]
    writable_engine.terms.delete("water")
    assert "agua" in writable_engine.translate("Fill the water tank with water.").text


def test_a_concept_may_only_forbid(writable_engine):
    writable_engine.terms.add("boiler", forbidden="caldera")
    assert "caldera" not in writable_engine.translate("The boiler is hot.").text


def test_an_exact_match_is_repaired_only_for_a_newer_term(writable_engine):
    source, target = (
        "Never touch the boiler with wet hands.",
        "Jamás toque usted la caldera con las manos mojadas.",
    )
    writable_engine.learn(source, target)
    writable_engine.terms.add("boiler", "marmita")
    assert writable_engine.translate(source).text == target.replace("caldera", "marmita")
    writable_engine.learn(source, target)
    assert writable_engine.translate(source).text == target


def test_breaches_accept_synonyms_and_forms(writable_engine):
    writable_engine.terms.add("boiler", ["marmita", "calentador"], forbidden="caldera")

    def list_breach_types(target):
        return [item.kind for item in writable_engine.terms.breaches("The boilers", target)]

    assert [
        list_breach_types(item) for item in ("Las Marmitas", "Los calentadores", "Las calderas", "Los hornos")
    ] == [
        [],
        [],
        ["forbidden"],
        ["missing"],
    ]


@pytest.mark.parametrize(
    ("term", "source", "expected"),
    [
        (("water tank", "aljibe"), "Open the water-tank lid.", "aljibe"),
        (("drip-tray", "batea"), "Empty the drip tray now.", "batea"),
        (("drip-tray", "batea"), "Empty the drip\u2011tray now.", "batea"),
        (("boiler", "marmita"), "Empty the boi\u00adler now.", "marmita"),
        (("owner's card", "ficha"), "Show the owner’s card now.", "ficha"),
        (("boiler", "marmita"), "Empty &Boiler", "&Marmita"),
        (("boiler", "marmita"), "Empty Bo_iler", "Marm_ita"),
        (("boiler", "p.v.p"), "Empty the _boiler", " p.v.p"),
        (("ID", "cédula"), "Show the IDs now.", "cédula"),
        (("C++", "Cpp"), "Use the C++ tool.", "Cpp"),
        (("Water Tank", "Depósito Principal"), "Fill the water tank now.", " depósito "),
        (("Water Tank", "Depósito De Agua"), "Fill the water tank now.", " depósito de agua"),
        (("Water Tank", "Depósito De Agua"), "Fill the Water Tank now.", " Depósito De Agua"),
    ],
)
def test_a_term_is_found_however_it_is_written(writable_engine, term, source, expected):
    writable_engine.terms.add(*term)
    text = writable_engine.translate(source).text
    assert expected in text
    assert writable_engine.terms.breaches(source, text) == []


def test_text_that_only_resembles_a_term_is_not_matched(writable_engine):
    for term in (("IT", "TI"), ("filename", "rótulo"), ("water tank", "aljibe")):
        writable_engine.terms.add(*term)
    for source in ("IT IS NOT HOT", "Set file_name now.", "Add water - tank is empty."):
        assert writable_engine.terms.find(source) == []


def test_an_uppercase_name_is_copied(writable_engine):
    writable_engine.terms.add("Milk Jug", do_not_translate=True)
    assert "MILK JUG" in writable_engine.translate("Fill the MILK JUG now.").text


@pytest.mark.parametrize(
    ("language", "term", "source"),
    [
        ("ru", "учётная запись", "нет учетной записи"),
        ("tr", "dosya", "dosyalardan biri"),
        ("ar", "ملف", "فتح الملف"),
    ],
)
def test_a_term_is_found_in_the_forms_of_its_language(train_on, language, term, source):
    engine = train_on([("a b", "c d"), ("a", "c")], source=language, target="en")
    engine.terms.add(term, "dossier")
    assert "dossier" in engine.translate(source).text


def test_an_exact_match_must_have_a_newer_term_each_time(writable_engine):
    source = "Empty the boiler and dry the boiler."
    writable_engine.learn(source, "Vacíe la marmita y seque la caldera.")
    writable_engine.terms.add("boiler", "marmita")
    assert writable_engine.translate(source).text.count("marmita") == 2


def test_terms_follow_additions_repetitions_and_deletions(writable_engine):
    def find_targets():
        return [
            occurrence.concepts[0].targets[0] for occurrence in writable_engine.terms.find("boiler and milk")
        ]

    for term, expected in [
        (("boiler", "a"), ["a"]),
        (("boiler", "b"), ["b"]),
        (("boiler", "a"), ["a"]),
        (("milk", "c"), ["a", "c"]),
    ]:
        writable_engine.terms.add(*term)
        assert find_targets() == expected
    writable_engine.terms.delete("boiler")
    writable_engine.terms.add("and", "d")
    assert find_targets() == ["d", "c"]


def test_an_import_counts_the_rows_that_have_one_cell(writable_directory, tmp_path):
    (tmp_path / "g.csv").write_text("My glossary\nen,es\nboiler,marmita\nlid,\n")
    result = import_terms(writable_directory, tmp_path / "g.csv")
    assert (result.count, [(dropped.count, dropped.examples[0][-6:]) for dropped in result.dropped]) == (
        1,
        [(1, "line 4")],
    )


def test_a_prohibition_keeps_the_existing_term(writable_engine):
    def translate_word():
        return writable_engine.translate("boiler").text

    writable_engine.terms.add("boiler", ["marmita", "calentador"])
    writable_engine.terms.add("boiler", forbidden="horno")
    assert translate_word() == "marmita"
    breaches = [
        writable_engine.terms.breaches("boiler", target) for target in ("horno", "caldera", "marmita")
    ]
    assert [[breach.kind for breach in target_breaches] for target_breaches in breaches] == [
        ["forbidden"],
        ["missing"],
        [],
    ]
    writable_engine.terms.add("boiler", forbidden="Marmita")
    assert translate_word() == "calentador"
    writable_engine.terms.add("boiler", "marmita")
    assert translate_word() == "marmita"
    assert writable_engine.terms.breaches("boiler", "marmita") == []


def test_prohibitions_accumulate(writable_engine):
    writable_engine.terms.add("boiler", forbidden="caldera")
    writable_engine.terms.add("boiler", forbidden="horno")
    assert "caldera" not in writable_engine.translate("The boiler is hot.").text


def test_a_row_that_is_not_recommended_keeps_the_preferred_row(writable_directory, writable_engine, tmp_path):
    rows = "en,es,status\nboiler,marmita,preferred\nboiler,horno,notRecommended\n"
    (tmp_path / "g.csv").write_text(rows)
    import_terms(writable_directory, tmp_path / "g.csv")
    assert "marmita" in writable_engine.translate("The boiler is hot.").text


@pytest.mark.parametrize("suffix", [".tbx", ".csv", ".tsv", ".xlsx"])
def test_importing_an_export_adds_nothing(writable_directory, writable_engine, tmp_path, suffix):
    metadata = {"note": "n", "id": "c1", "subjectField": "s", "languages": {"fr": {"terms": {"eau": {}}}}}
    reordered = dict(reversed(metadata.items()))
    writable_engine.terms.add_concepts(
        [Concept(("water",), ("agua",), metadata=metadata), Concept(("tea",), ("té",), metadata=reordered)]
    )
    writable_engine.terms.add("boiler", ["a;b", "c"], forbidden="d", definition=" Two\nlines ")
    export_terms(writable_directory, tmp_path / f"g{suffix}")
    assert import_terms(writable_directory, tmp_path / f"g{suffix}").count == 0


@pytest.mark.parametrize(
    ("term", "source", "expected"),
    [
        ("plug-in", "Clean the plug-ins/extensions.", ["plug-ins"]),
        ("add-on", "Clean the filters/add-ons and the add-on/lid.", ["add-ons", "add-on"]),
        ("pop-up", "Close the pop ups.", ["pop ups"]),
        ("boiler", "The boiler-specific lid/boilers", ["boiler", "boilers"]),
        ("plug-in", "Put the plug into the socket, with the plug inside.", []),
    ],
)
def test_a_term_is_found_inside_a_compound(writable_engine, term, source, expected):
    writable_engine.terms.add(term, "añadido")
    assert [source[slice(*occurrence.span)] for occurrence in writable_engine.terms.find(source)] == expected
    assert writable_engine.translate(source).text.count("añadido") == len(expected)


def test_a_term_is_used_up_to_the_length_limit_and_rejected_beyond_it(
    writable_directory, writable_engine, tmp_path
):
    source, target = " ".join(["water"] * 31), " ".join(["linfa"] * 200)
    writable_engine.terms.add(source, target)
    assert writable_engine.translate(source).text == target
    with pytest.raises(InputError, match=r"has 32 tokens.*1 to 31"):
        writable_engine.terms.add(f"{source}!", "linfa")
    (tmp_path / "g.csv").write_text(f"lid,tapa\n{source} tank,aljibe\n")
    with pytest.raises(InputError, match="has 32 tokens"):
        import_terms(writable_directory, tmp_path / "g.csv")
    assert len(writable_engine.terms) == 1


def test_an_exact_match_that_a_term_changes_is_below_100_percent(writable_engine):
    source = "Never touch the boiler with wet hands."
    writable_engine.learn(source, "Jamás toque usted la caldera con las manos mojadas.")
    writable_engine.terms.add("hands", "manos")
    assert writable_engine.translate(source).match.percent == 100
    writable_engine.terms.add("boiler", "marmita")
    translation = writable_engine.translate(source)
    assert (translation.match.percent, translation.as_dict()["match"]["percent"]) == (99, 99)
    assert writable_engine.matches(source)[0].percent == 100
