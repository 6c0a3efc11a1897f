import polib
import pytest
from bilingual import build_po, read_pairs, write_file

from phrasewright.errors import InputError
from phrasewright.formats.pairs import languages_of, read_corpus

YEAR = 'msgid "Year"\nmsgstr "Año"\n'
MESSAGES = r"""
#. A verb
#: app.c:3
#, c-format
msgctxt "menu"
msgid "Open"
msgstr "Abrir"

#, fuzzy
msgid "Close"
msgstr "Cerca"

msgid "Save"
msgstr ""

#, fuzzy
#~ msgid "Old"
#~ msgstr "Viejo"

msgid ""
"Two\n"
"lines"
msgstr "Dos\n" "l\303\255neas \"\\n\""

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d archivo"
msgstr[1] "%d archivos"
"""
PAIRS = [
    ("Open", "Abrir"),
    ("Two\nlines", 'Dos\nlíneas "\\n"'),
    ("%d file", "%d archivo"),
    ("%d files", "%d archivos"),
]


def compile_catalogue(tmp_path, text):
    polib.pofile(text).save_as_mofile(str(tmp_path / "a.mo"))
    return tmp_path / "a.mo"


def test_a_catalogue_gives_pairs_metadata_and_skip_counts(tmp_path):
    [file] = read_corpus(write_file(tmp_path, "a.po", build_po(MESSAGES)), "en", "es")
    assert list(zip(file.sources, file.targets, strict=True)) == PAIRS
    assert file.skipped == {"fuzzy": 1, "obsolete": 1, "not translated": 1}
    assert file.lines[0] == 9
    assert file.details[0].metadata == {
        "comments": ["A verb"],
        "references": ["app.c:3"],
        "flags": ["c-format"],
        "context": "menu",
    }
    assert file.details[3].metadata == {"plural": {"form": 1, "of": ["%d file", "%d files"]}}


def test_a_compiled_catalogue_has_the_same_pairs(tmp_path):
    path = compile_catalogue(tmp_path, build_po(MESSAGES.replace(r"\303\255", "í").replace('" "', "")))
    assert sorted(read_pairs(path)) == sorted(PAIRS)
    for size in (0, 10, 30, len(data := path.read_bytes()) - 5):
        path.write_bytes(data[:size])
        with pytest.raises(InputError, match=r"a\.mo is truncated"):
            read_pairs(path)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("1; plural=0", ["days"]), ("3; plural=n==0 ? 0 : n==1 ? 1 : 2", ["days", "day", "days"])],
)
def test_the_plural_rule_tells_which_form_is_singular(tmp_path, rule, expected):
    forms = "".join(f'msgstr[{index}] "x"\n' for index in range(len(expected)))
    text = build_po(
        f'msgid "day"\nmsgid_plural "days"\n{forms}', extra_headers=f'"Plural-Forms: nplurals={rule};\\n"\n'
    )
    assert [source for source, _ in read_pairs(write_file(tmp_path, "a.po", text))] == expected


@pytest.mark.parametrize("charset", ["UTF-8", "ISO-8859-1", "CHARSET"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_are_read_whatever_the_declared_charset(tmp_path, charset, encoding):
    text = build_po(YEAR, extra_headers=f'"Content-Type: text/plain; charset={charset}\\n"\n').replace(
        "\n", " \r\n"
    )
    assert read_pairs(write_file(tmp_path, "a.PO", text, encoding)) == [("Year", "Año")]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('msgid "a"\nmsgstr "cut sho', 2),
        ('msgid "a"\nmsgid "b"\n', 2),
        ('msgid "a "b""\n', 1),
        ('msgid "a"', 1),
    ],
)
def test_invalid_syntax_is_rejected_with_its_line(tmp_path, text, line):
    with pytest.raises(InputError, match=rf"a\.po, line {line}:"):
        read_pairs(write_file(tmp_path, "a.po", text))


def test_the_declared_language_determines_the_direction(tmp_path):
    path = write_file(tmp_path, "a.po", build_po(YEAR, "es_MX"))
    assert languages_of(path) == (None, "es-MX")
    assert read_pairs(path, "es", "en") == [("Año", "Year")]
    for languages in (("en", "fr"), ("es", "fr")):
        with pytest.raises(InputError, match="its languages are es-MX"):
            read_pairs(path, *languages)


def test_a_multilingual_directory_gives_only_the_requested_pair(tmp_path):
    for code in ("de", "en_GB", "pt", "pt_BR", "zh_TW"):
        write_file(tmp_path, f"{code}/LC_MESSAGES/a.po", build_po(f'msgid "a"\nmsgstr "{code}"\n', "fr"))
    write_file(tmp_path, "other/pt_PT.po", 'msgid "b"\nmsgstr "pt_PT"\n')
    write_file(tmp_path, "table.tsv", "en\tit\nc\tit\n")
    assert read_pairs(tmp_path, "en", "pt") == [("b", "pt_PT"), ("a", "pt")]
    assert read_pairs(tmp_path, "de", "en") == [("de", "a")]
    assert read_corpus(tmp_path, "en", "de")[-1].skipped == {"files in other languages": 6}
    assert languages_of(tmp_path) == ("en", None)
    for languages in (("en", "zh-CN"), ("de", "pt")):
        with pytest.raises(InputError, match=r"contains no .* corpus"):
            read_pairs(tmp_path, *languages)
    write_file(tmp_path, "de/LC_MESSAGES/broken.po", "msgid")
    with pytest.raises(InputError, match=r"broken\.po, line 1"):
        read_pairs(tmp_path, "en", "de")


@pytest.mark.parametrize("name", ["django-core.ru.po", "django-humanize.es.po"])
def test_real_catalogues_agree_with_polib(shared_data, name):
    path = shared_data / "formats" / name
    expected = [
        text for entry in polib.pofile(str(path)) for text in (entry.msgstr, *entry.msgstr_plural.values())
    ]
    assert [target for _, target in read_pairs(path, "en", languages_of(path)[1])] == list(
        filter(None, expected)
    )
