import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.formats.pairs import PairFile, read_corpus

PAIRS = [("Open", "Abrir"), ("Next year", "El próximo año")]
CELL = st.text('ab ñ,;"|\u2028').map("x{}".format)


@pytest.fixture(scope="module")
def save_table(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")

    def save_table(text, suffix=".tsv", encoding="utf-8"):
        path = directory / f"memory{suffix}"
        data = text.encode(encoding)
        path.write_bytes(gzip.compress(data) if suffix.endswith(".gz") else data)
        return path

    return save_table


def read_table_pairs(path, source="en", target="es"):
    [file] = read_corpus(path, source, target)
    return list(zip(file.sources, file.targets, strict=True))


@pytest.mark.parametrize(
    ("suffix", "delimiter"), [(".TAB", "\t"), (".txt.gz", "\t"), (".csv", ","), (".CSV", ";")]
)
@pytest.mark.parametrize(
    "layout",
    [
        "Open|Abrir\nNext year|El próximo año",
        "\nOpen|Abrir||\r\n|\r\n  \r\nNext year|El próximo año|\r\n\r\n",
        "My memory\nOpen|Abrir\nNext year|El próximo año\n",
        "My memory|\n|\nOpen|Abrir\nNext year|El próximo año\n",
        "|Open|Abrir\n|Next year|El próximo año\n",
        "en|es\nOpen|Abrir\nen|es\nNext year|El próximo año\n",
        "ES_es|EN-GB\nAbrir|Open\nEl próximo año|Next year\n",
        "Español|Inglés\nAbrir|Open\nEl próximo año|Next year\n",
        "Target text|Source \nAbrir|Open\nEl próximo año|Next year\n",
        "Source (es)|Target (en)\nAbrir|Open\nEl próximo año|Next year\n",
        "Title\nid|French|Spanish (Spain)|English|note\n1|x|Abrir|Open\n2|y|El próximo año|Next year|z\n",
    ],
)
def test_common_layouts_are_read(save_table, layout, suffix, delimiter):
    assert read_table_pairs(save_table(layout.replace("|", delimiter), suffix)) == PAIRS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_common_encodings_are_read(save_table, encoding):
    assert read_table_pairs(save_table("en\tru\r\nOpen\tОткрыть\r\n", ".txt", encoding), "en", "ru") == [
        ("Open", "Открыть")
    ]


def test_empty_sides_are_kept_with_their_lines(save_table):
    assert read_corpus(save_table('Open,\nx,y\n\n"a\nb",c\n,Cerrar\n', ".csv"), "en", "es") == [
        PairFile("memory.csv", ["Open", "x", "a\nb", ""], ["", "y", "c", "Cerrar"], [1, 2, 4, 6])
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [('"Hello"', '"Hola"'), ("Bye", "Adiós")],
        [("Bye", "Adiós"), ('"Hello"', '"Hola"')],
        [('"Go," he said.', '"Ve", dijo.'), ('5" disk', 'disco de 5"')],
        [('"It starts', "Empieza"), ("and ends", 'y acaba"')],
        [("It starts", '"Empieza'), ('and ends"', "y acaba")],
        [('""', '""'), ("Bye", "Adiós"), ('"Hello"', '"Hola"')],
        [("a\rb\u2028c\x85d\x0c", " <s> ||| &amp; ")],
        [("English", "Inglés"), ("Spanish", "Español"), ("Source", "Origen"), ("no", "no")],
        [("English, Spanish, French", "Inglés, español, francés")],
    ],
)
def test_raw_tsv_is_ordinary_text(save_table, rows):
    assert read_table_pairs(save_table("".join(f"{source}\t{target}\n" for source, target in rows))) == rows


@pytest.mark.parametrize(
    ("suffix", "text", "rows"),
    [
        (".txt", '"Say ""hi"""\tSaluda\nBye\tAdiós\n', [('Say "hi"', "Saluda"), ("Bye", "Adiós")]),
        (".txt", '"Yes, go"\t"Sí, ve"\nBye\tAdiós\n', [("Yes, go", "Sí, ve"), ("Bye", "Adiós")]),
        (".txt", '"a\r\nb"\t"c\td"\r\ne\tf\r\n', [("a\nb", "c\td"), ("e", "f")]),
        (".tsv", '"en"\t"es"\n"Open"\t"Abrir"\n1\t1\n', [("Open", "Abrir"), ("1", "1")]),
        (".tsv", "en;es\nOpen;Abrir\n", [("Open", "Abrir")]),
        (".csv", "Yes, go;Sí, ve\n", [("Yes, go", "Sí, ve")]),
        (".csv", "sep=;\nOpen;Abrir\n", [("Open", "Abrir")]),
        (".csv", 'Open, Abrir\nGo, "Sí, ve"\n', [("Open", "Abrir"), ("Go", "Sí, ve")]),
        (".csv", "a\rb,c\n", [("a\rb", "c")]),
        (".csv", "", []),
    ],
)
def test_spreadsheet_exports_are_read(save_table, suffix, text, rows):
    assert read_table_pairs(save_table(text, suffix)) == rows


def test_a_segment_of_thousands_of_tokens_is_read(save_table):
    assert read_table_pairs(save_table("word " * 50000 + ",palabra\n", ".csv")) == [
        ("word " * 50000, "palabra")
    ]


@given(
    st.lists(st.tuples(CELL, CELL)),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(save_table, rows, delimiter, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([("en", "es"), *rows])
    assert read_table_pairs(save_table(text.getvalue(), ".tsv" if delimiter == "\t" else ".csv")) == rows


@given(st.lists(st.tuples(CELL, CELL)))
def test_raw_tsv_is_read_back(save_table, rows):
    assert read_table_pairs(save_table("".join(f"{source}\t{target}\n" for source, target in rows))) == rows


def test_the_exact_variant_picks_the_column(save_table):
    path = save_table("en\tes-ES\tes-MX\ncar\tcoche\tcarro\n")
    assert read_table_pairs(path, "en-US", "es_mx") == [("car", "carro")]
    assert read_table_pairs(path, "es-ES", "es-MX") == [("coche", "carro")]


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".tsv", "a\tb\nc\td\te\n", "line 2: there are 3 columns and no header.*names the en and es"),
        (".tsv", "a\tb\nc\nd\te\n", "line 2: there is no tab"),
        (".txt", "Yes, go\nNo, stay\n", "line 1: there is no tab"),
        (".csv", "one\ntwo\n", "line 1: there is no comma"),
        (".csv", "en,es\nYes, go,Ve\n", "line 2: the header has 2 columns but this row has 3"),
        (".csv", 'a,b\n"c,d\ne,f\n', "line 2: a quoted cell is not closed"),
        (".csv", "a,b;c\n", "line 1: either commas or semicolons"),
        (".tsv", "de\tfr\na\tb\n", "line 1: the header names 'de', 'fr', not en and es"),
        (".tsv", "English\tFrançais\na\tb\n", "line 1: the header names"),
        (".tsv", "Source (en)\tTarget (fr)\na\tb\n", "line 1: the header names"),
        (".tsv", "en\tes-ES\tes-MX\na\tb\tc\n", "line 1: the columns 'es-ES' and 'es-MX'"),
    ],
)
def test_ambiguity_is_rejected_by_line(save_table, suffix, text, message):
    with pytest.raises(InputError, match=f"memory{suffix}, {message}"):
        read_table_pairs(save_table(text, suffix))
