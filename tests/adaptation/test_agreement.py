"""Terms take their source's number and their neighbours agree, in generated corpora of several languages."""

import random
from itertools import product

import pytest

import phrasewright
from phrasewright import demo


def generate_stems(count, seed):
    """Return distinct pronounceable stems."""
    stems = [
        "".join(letters) for letters in product("bdfgkmnprtv", "aeiou", "bdgklmnprt", "aeiou", "bdkmnpt")
    ]
    return random.Random(seed).sample(stems, count)


def generate_spanish_pairs():
    pairs = []
    for index, (source, stem) in enumerate(zip(generate_stems(60, 1), generate_stems(60, 2), strict=True)):
        vowel = "oa"[index % 2]
        noun, plural = stem + vowel, stem + vowel + "s"
        the, of_the, a, the_plural = (("el", "del", "un", "los"), ("la", "de la", "una", "las"))[index % 2]
        pairs += [
            (f"open the {source}", f"abra {the} {noun}"),
            (f"name of the {source}", f"nombre {of_the} {noun}"),
            (f"create a {source}", f"cree {a} {noun}"),
            (f"open the {source}s", f"abra {the_plural} {plural}"),
            (f"close all the {source}s", f"cierre tod{vowel}s {the_plural} {plural}"),
            (f"close the selected {source}", f"cierre {the} {noun} seleccionad{vowel}"),
            (f"close the selected {source}s", f"cierre {the_plural} {plural} seleccionad{vowel}s"),
            (f"the {source} is selected", f"{the} {noun} está seleccionad{vowel}"),
        ]
    return pairs


MASCULINE, FEMININE = generate_stems(60, 1)[:2]


@pytest.fixture(scope="module")
def spanish_engine(tmp_path_factory):
    directory = tmp_path_factory.mktemp("agreement")
    rows = "".join(f"{source}\t{target}\n" for source, target in generate_spanish_pairs())
    (directory / "train.tsv").write_text(f"en\tes\n{rows}", "utf-8")
    engine = phrasewright.train(directory / "engine", directory / "train.tsv", source="en", target="es")
    engine.terms.add(MASCULINE, "ficha")
    engine.terms.add(FEMININE, "directorio")
    return engine


@pytest.mark.parametrize("uses_memory", [True, False])
@pytest.mark.parametrize(
    ("template", "feminine", "masculine"),
    [
        ("open the {}", "abra la ficha", "abra el directorio"),
        ("name of the {}", "nombre de la ficha", "nombre del directorio"),
        ("create a {}", "cree una ficha", "cree un directorio"),
        ("open the {}s", "abra las fichas", "abra los directorios"),
        ("close all the {}s", "cierre todas las fichas", "cierre todos los directorios"),
        ("the {} is selected", "la ficha está seleccionada", "el directorio está seleccionado"),
        (
            "close the selected {}s",
            "cierre las fichas seleccionadas",
            "cierre los directorios seleccionados",
        ),
    ],
)
def test_neighbours_agree_with_an_unseen_term(spanish_engine, uses_memory, template, feminine, masculine):
    engine = spanish_engine.with_search(memory=uses_memory)
    translations = [engine.translate(template.format(noun)) for noun in (MASCULINE, FEMININE)]
    assert [translation.text for translation in translations] == [feminine, masculine]
    for translation in translations:
        targets = [translation.text[slice(*phrase.target_span)] for phrase in translation.phrases]
        assert " ".join(targets).split() == translation.text.split()


def test_tags_are_preserved_around_a_contraction(spanish_engine):
    texts = [spanish_engine.translate(f"name of the <b>{noun}</b>").text for noun in (MASCULINE, FEMININE)]
    assert texts == ["nombre de la <b>ficha</b>", "nombre del <b>directorio</b>"]


def test_a_segment_without_terms_builds_no_agreement_model(writable_engine):
    writable_engine.terms.add("boiler", "calentador")
    writable_engine.translate("Fill the new water tank with cold milk.")
    assert "classes" not in vars(writable_engine.terms.grammar)
    writable_engine.translate("Fill the new boiler with cold milk.")
    assert "classes" in vars(writable_engine.terms.grammar)


def test_noun_classes_may_be_marked_by_prefixes(train_on):
    pairs = []
    for index, (source, stem) in enumerate(zip(generate_stems(40, 3), generate_stems(40, 4), strict=True)):
        prefix, article = (("ki", "cha"), ("mu", "wa"))[index % 2]
        pairs += [
            (f"{verb} the {source}", f"{target_verb} {article} {prefix}{stem}")
            for verb, target_verb in (("open", "fungua"), ("close", "funga"), ("take", "chukua"))
        ]
    engine, (first, second) = train_on(pairs, target="sw"), generate_stems(40, 3)[:2]
    engine.terms.add(first, "muzuzu")
    engine.terms.add(second, "kizuzu")
    texts = [engine.translate(f"open the {noun}").text for noun in (first, second)]
    assert texts == ["fungua wa muzuzu", "fungua cha kizuzu"]


@pytest.mark.parametrize(
    ("term", "source", "expected"),
    [
        (("boiler", "calentador"), "The boiler is empty.", "El calentador está vacío."),
        (("boiler", "calentador"), "Temperature of the boiler", "Temperatura del calentador"),
        (("filter", "malla"), "The filter is dirty.", "La malla está sucia."),
        (("filter", "malla"), "Remove the lid of the filter.", "Retire la tapa de la malla."),
        (("filter", "malla"), "Clean the filters.", "Limpie las mallas."),
    ],
)
def test_neighbours_agree_in_a_small_memory(writable_engine, term, source, expected):
    writable_engine.terms.add(*term)
    assert writable_engine.translate(source).text == expected


def test_a_slash_stays_between_a_term_and_its_neighbour(writable_engine):
    writable_engine.terms.add("plug-in", "añadido")
    assert "añadidos/filtros" in writable_engine.translate("Clean the plug-ins/filters now.").text


def test_a_plural_term_needs_no_attested_form(writable_engine):
    writable_engine.terms.add("cup", "pocillo de loza")
    assert "pocillos de loza" in writable_engine.translate("Clean the cups.").text


def test_a_head_final_language_inflects_the_last_word(tmp_path):
    engine = phrasewright.train(tmp_path / "engine", demo.MEMORY, source="es", target="en")
    engine.terms.add("filtro", "paper screen")
    assert engine.translate("Limpie los filtros.").text == "Clean the paper screens."


def test_a_predicate_agrees_with_the_subject_and_not_with_its_complement(spanish_engine):
    masculine_subject, feminine_subject = generate_stems(60, 1)[2:4]
    texts = [
        spanish_engine.translate(f"the {subject} of the {term} is selected").text
        for subject, term in ((feminine_subject, FEMININE), (masculine_subject, MASCULINE))
    ]
    assert [text.split(maxsplit=2)[2] for text in texts] == [
        "del directorio está seleccionada",
        "de la ficha está seleccionado",
    ]


def test_a_german_article_agrees_in_a_small_memory(shared_data, tmp_path):
    corpus = shared_data / "software.en-de" / "train-2k"
    engine = phrasewright.train(tmp_path / "engine", corpus, source="en", target="de", threads=1)
    engine.terms.add("file", "Dokument")
    assert "das Dokument" in engine.translate("Open the file.").text
