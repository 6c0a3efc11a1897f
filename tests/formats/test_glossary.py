from dataclasses import replace

import pytest
from bilingual import write_file
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.formats.concept import Concept
from phrasewright.formats.glossary import read_glossary, write_glossary

CAR = Concept(("car",), ("coche",))
FULL = Concept(("car", "automobile"), ("coche", "auto"), ("carro",), "A vehicle")
TEXT = st.lists(st.sampled_from([*'añ ;|,=<&"\n\r\x1b', "DNT", "no"]), max_size=4).map("".join)
TERMS = st.lists(TEXT.filter(str.strip), max_size=2).map(tuple)
KEYS = st.sampled_from(["note", "client", "es", "Status", "definition", "languages", "source", "terms"])
JSON = st.recursive(
    TEXT | st.integers(), lambda inner: st.dictionaries(KEYS, inner, max_size=2), max_leaves=4
)
CONCEPTS = st.builds(
    Concept,
    st.tuples(TEXT.filter(str.strip)) | TERMS.map(lambda terms: ("a", *terms)),
    TERMS,
    TERMS,
    TEXT,
    st.booleans(),
    st.dictionaries(KEYS, JSON, max_size=2),
)


def read_concepts(path):
    return [replace(concept, metadata={}) for concept in read_glossary(path, "en", "es")]


def write_concepts(path, concepts, languages=("en", "es")):
    with path.open("wb") as file:
        write_glossary(file, path, iter(concepts), languages)
    return path


@pytest.mark.parametrize(("name", "delimiter"), [("g.tsv", "\t"), ("g.CSV", ";")])
@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("car¦coche", CAR),
        ("Our terms\n\n car ¦coche\n\n", CAR),
        ("¦car¦coche", CAR),
        ("en¦es\nVehicles¦\ncar¦coche\nTools", CAR),
        ("# Glossary -*- coding: utf-8 -*-\ncar¦coche¦A vehicle", replace(CAR, definition="A vehicle")),
        ("ID¦Español¦English (US)¦fr\n1¦coche¦car¦voiture", CAR),
        ("Source term¦Target term\ncar¦coche", CAR),
        ("Term¦Source¦Translation¦Notes\ncar¦a manual¦coche¦n", CAR),
        (
            "Term [en]¦Description [en]¦Term [es-ES]\ncar¦A vehicle¦coche",
            replace(CAR, definition="A vehicle"),
        ),
        ("en¦es¦Definition¦Forbidden\ncar|automobile¦coche | auto¦A vehicle¦carro", FULL),
        ("en¦Synonyms¦es¦Synonyms¦Do not use¦Meaning\ncar¦automobile¦coche¦auto¦carro¦A vehicle", FULL),
        (
            "en¦es¦English synonyms¦Variants¦Forbidden translations¦Def\n"
            "car¦coche¦automobile¦auto¦carro¦A vehicle",
            FULL,
        ),
        (
            "English_Def¦English¦English¦Term_Info¦Spanish¦Spanish¦Term_Info¦Spanish\n"
            "A vehicle¦car¦automobile¦¦coche¦carro¦NonTerm¦auto",
            FULL,
        ),
        ("en¦es¦Forbidden\ncar¦carro¦yes", Concept(("car",), (), ("carro",))),
        ("en¦es¦Status\ncar¦carro¦Deprecated", Concept(("car",), (), ("carro",))),
        ("en¦es¦Do-not-translate\nAcme¦¦X", Concept(("Acme",), do_not_translate=True)),
        ("Term¦DNT\nAcme¦yes", Concept(("Acme",), do_not_translate=True)),
        ("Acme¦Do not translate", Concept(("Acme",), do_not_translate=True)),
    ],
)
def test_common_table_layouts_are_read(tmp_path, name, delimiter, layout, expected):
    assert read_concepts(write_file(tmp_path, name, layout.replace("¦", delimiter), "cp1252")) == [expected]


def test_decomposed_accents_are_composed(tmp_path):
    assert read_concepts(write_file(tmp_path, "g.tsv", "year\tan\u0303o")) == [Concept(("year",), ("año",))]


def test_other_columns_are_kept(tmp_path):
    [concept] = read_glossary(
        write_file(tmp_path, "g.csv", "en,es,fr,Notes\ncar,coche,voiture,n"), "en", "es"
    )
    assert concept.metadata == {"fr": "voiture", "Notes": "n"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("en,fr\ncar,voiture", "line 1: the header names 'en', 'fr'"),
        ("English term,French term\ncar,voiture", "line 1: the header names"),
        ("Term,Definition\ncar,A vehicle", "line 1: .*no column of translations"),
        ("a,b\nc,d,e,f", "line 2: this row has 4 columns"),
        ("1,car,coche\n2,van,furgón", "line 1: the first two columns are not terms"),
        ("car\nvan", "line 1: the first two columns are not terms"),
        ("en,es,DNT\ncar,coche,maybe", "line 2: 'maybe' is not a valid value"),
    ],
)
def test_ambiguous_tables_are_rejected(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"g\.csv, {message}"):
        read_concepts(write_file(tmp_path, "g.csv", text))


@pytest.mark.parametrize(
    "names", [("martif", "termEntry", "langSet", "tig"), ("tbx", "conceptEntry", "langSec", "termSec")]
)
def test_tbx_statuses_order_the_terms(tmp_path, names):
    root, entry, language, group = names

    def format_terms(code, **statuses):
        note = '<termNote type="administrativeStatus">{}Term-admn-sts</termNote>'.format
        groups = (
            f"<{group}><term>{term}</term>{note(status)}</{group}>" for term, status in statuses.items()
        )
        return f'<{language} xml:lang="{code}">{"".join(groups)}</{language}>'

    content = format_terms("ES-es", carro="superseded", auto="admitted", coche="preferred")
    content += format_terms("en", automobile="deprecated", car="admitted") + format_terms(
        "fr", voiture="preferred"
    )
    definition = '<descripGrp><descrip type="definition">A\n\t\tvehicle</descrip></descripGrp>'
    path = write_file(
        tmp_path,
        "g.tbx",
        f"<{root}><text><body><{entry}>{definition}{content}</{entry}></body></text></{root}>",
    )
    assert read_concepts(path) == [FULL]
    with pytest.raises(InputError, match="its languages are en, es-ES, fr"):
        read_glossary(path, "en", "de")


@pytest.mark.parametrize("suffix", [".tbx", ".csv", ".tsv", ".xlsx"])
@given(st.lists(CONCEPTS, max_size=3))
def test_a_round_trip_loses_nothing(tmp_path_factory, suffix, concepts):
    path = write_concepts(tmp_path_factory.getbasetemp() / f"terms{suffix}", concepts)
    assert read_glossary(path, "en", "es") == concepts


@pytest.mark.parametrize("suffix", [".tbx", ".csv"])
def test_ordinary_concepts_need_no_remainder(tmp_path, suffix):
    concepts = [replace(FULL, metadata={"note": "n"}), Concept(("Acme",), do_not_translate=True)]
    assert (
        "Phrasewright"
        not in write_concepts(tmp_path / f"g{suffix}", concepts).read_text("utf-8").split("<body>")[-1]
    )


def test_an_edit_in_a_spreadsheet_wins_over_the_stored_terms(tmp_path):
    path = write_concepts(tmp_path / "g.csv", [Concept(("car",), ("a;b",))])
    path.write_bytes(path.read_bytes().replace(b'"a;b"', b'"coche"', 1))
    assert read_concepts(path) == [CAR]


@pytest.mark.parametrize(("name", "target", "count"), [("astronomy-v3", "es", 39), ("ibm.en-fr", "fr", 5)])
def test_real_termbases_round_trip(shared_data, tmp_path, name, target, count):
    concepts = read_glossary(shared_data / "formats" / f"{name}.tbx", "en", target)
    assert len(concepts) == count
    for suffix in (".tbx", ".xlsx"):
        assert (
            read_glossary(write_concepts(tmp_path / f"g{suffix}", concepts, ("en", target)), "en", target)
            == concepts
        )


FORBIDDING_STATUSES = [
    *["not recommended", "notRecommended", "NOT_RECOMMENDED", "Not-Recommended", "non-recommended"],
    *["deprecatedTerm-admn-sts", "supersededTerm", "obsolete", "Rejected", "Don’t use", "not to be used"],
    *["no recomendado", "déconseillé", "nicht empfohlen", "não recomendado", "not allowed"],
    *["unapproved", "niet aanbevolen", "niezalecany", "Не рекомендуется", "запрещён", "устаревший"],
    *["недопустимый", "不推荐", "禁止使用", "非推奨"],
]


@pytest.mark.parametrize("status", FORBIDDING_STATUSES)
@pytest.mark.parametrize("label", ["Status", "Usage status", "administrativeStatus", "termStatus", "Estado"])
def test_a_table_status_forbids_its_target(tmp_path, label, status):
    [concept] = read_concepts(write_file(tmp_path, "g.csv", f"en,es,{label}\ncar,carro,{status}\n"))
    assert (concept.targets, concept.forbidden) == ((), ("carro",))


def test_a_leading_status_column_applies_to_the_target(tmp_path):
    [concept] = read_concepts(write_file(tmp_path, "g.csv", "Status,en,es\nnot recommended,car,carro\n"))
    assert (concept.targets, concept.forbidden) == ((), ("carro",))


@pytest.mark.parametrize("status", ["recommended", "preferred", "not preferred", "not deprecated", "in use"])
def test_other_statuses_keep_the_target(tmp_path, status):
    [concept] = read_concepts(write_file(tmp_path, "g.csv", f"en,es,Status\ncar,coche,{status}\n"))
    assert (concept.targets, concept.forbidden) == (("coche",), ())


@pytest.mark.parametrize(
    ("root", "field"),
    [
        *(("martif", f'<termNote type="usageStatus">{text}</termNote>') for text in FORBIDDING_STATUSES),
        ("martif", '<termNote type="normativeAuthorization">deprecatedTerm</termNote>'),
        ("martif", '<descripGrp><descrip type="Usage Status">Not recommended</descrip></descripGrp>'),
        ("martif", '<termNote type="forbidden">true</termNote>'),
        ("tbx", '<m:administrativeStatus xmlns:m="urn:min">notRecommended</m:administrativeStatus>'),
        ("TBX", "<termStatus>notRecommended</termStatus>"),
    ],
)
def test_a_tbx_status_forbids_its_term(tmp_path, root, field):
    source = '<langSet xml:lang="en"><tig><term>car</term></tig></langSet>'
    target = (
        f'<langSet xml:lang="es"><tig><term>carro</term>{field}</tig><tig><term>coche</term></tig></langSet>'
    )
    text = f"<{root}><body><termEntry>{source}{target}</termEntry></body></{root}>"
    [concept] = read_concepts(write_file(tmp_path, "g.tbx", text))
    assert (concept.targets, concept.forbidden) == (("coche",), ("carro",))
