import json

import pytest
from document_samples import (
    check_identity,
    concatenations,
    list_sources,
    open_sample,
    translate_sample,
    uppercase_text,
)
from hypothesis import given
from hypothesis import strategies as st
from icu4py.messageformat import MessageFormat

from phrasewright.errors import InputError

PLURAL = "{n, plural, offset:1 =0 {No files} one {# file} other {{who}''s # files}}"


def test_values_change_and_nothing_else():
    text = """{ // menu
  "open file" : "Open \\"it\\"\\u2026", "n": 1.50, "url": "https://example.org",
  "list": ["One. Two.", {"deep": "Hi {{name}}, see $t(open file)"}, null],}"""
    assert list_sources("a.json", text) == ['Open "it"…', "One. Two.", "Hi {{name}}, see <x1/>"]
    expected = text.replace('Open \\"it\\"\\u2026', 'OPEN \\"IT\\"…').replace("One. Two.", "ONE. TWO.")
    assert translate_sample("a.json", text, uppercase_text) == expected.replace("Hi ", "HI ").replace(
        "see", "SEE"
    )


def test_chrome_notes_are_not_messages():
    entry = {"message": "Hi $USER$", "description": "Note", "placeholders": {"user": {"example": "Ann"}}}
    assert list_sources("messages.json", json.dumps({"hi": entry})) == ["Hi $USER$"]
    other = {"error": {"message": "Failed", "description": "Try again"}, "title": "Home"}
    assert list_sources("en.json", json.dumps(other)) == ["Failed", "Try again", "Home"]


def test_arb_locale_is_set_and_metadata_is_copied():
    text = json.dumps({"@@locale": "en", "hi": "Hello", "@hi": {"description": "Note"}})
    result = translate_sample("app.arb", text, ["Olá"], languages=("en", "pt-BR"))
    assert json.loads(result) == {"@@locale": "pt_BR", "hi": "Olá", "@hi": {"description": "Note"}}


def test_each_branch_of_a_choice_is_a_unit():
    text = json.dumps([f"Found {PLURAL} on {{day, date, short}}."])
    assert list_sources("a.json", text) == [
        "Found <x1/> on <x2/>.",
        "No files",
        "{count} file",
        "{who}'s {count} files",
    ]
    result = translate_sample("a.json", text, ["<x2/>: <x1/>", None, "fichier #{count}", "{count} d'{who}"])
    assert json.loads(result) == [
        "{day, date, short}: {n, plural, offset:1 =0 {No files} one {fichier '#'#} other {# d''{who}}}"
    ]


def test_invalid_icu_is_not_translated():
    assert list_sources("a.json", json.dumps([PLURAL[:-1], "Fine"])) == ["Fine"]


def test_an_apostrophe_never_quotes_a_placeholder():
    assert translate_sample("a.json", '["The {x}"]', ["L'{x} d'ici"]) == '["L’{x} d\'ici"]'


@given(
    concatenations("a", " ", "'", "{", "}", "#", "{who}", "{other}", "{count}", '"', "\\", "|", max_size=8)
)
def test_icu_formats_a_translation_as_literal_text(text):
    result = translate_sample(
        "a.json", json.dumps(["{n, plural, other {# of {who}}}"]), [text], languages=("en", "ja")
    )
    formatted = MessageFormat(json.loads(result)[0], "en").format({"n": 3, "who": "Ann"})
    assert formatted == text.replace("{who}", "Ann").replace("{count}", "3")


_TEXTS = concatenations("go", " ", '"', "\\", "\n", "😀", "//", ",]", "{a}", " | ", "$1", PLURAL, max_size=5)


@given(
    st.recursive(
        _TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(_TEXTS, inner), max_leaves=6
    )
)
def test_only_the_words_change(value):
    text = json.dumps(value)
    check_identity("a.json", text)
    result = json.loads(translate_sample("a.json", text, lambda source: source.replace("go", "GO")))
    assert json.dumps(result).replace("GO", "go").replace("''", "'") == text.replace("''", "'")


@pytest.mark.parametrize(
    ("text", "message"), [('{\n"a" 1}', "line 2: this is not valid"), ("[" * 200, "nested")]
)
def test_invalid_json_is_rejected(text, message):
    with pytest.raises(InputError, match=message):
        open_sample("a.json", text)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("ja", {"other": "{{count}} DAYS"}),
        ("es", {"one": "A DAY", "many": "{{count}} DAYS", "other": "{{count}} DAYS"}),
        ("ru", {"one": "{{count}} DAY"} | dict.fromkeys(("few", "many", "other"), "{{count}} DAYS")),
    ],
)
@pytest.mark.parametrize("prefix", ["day_", ""])
def test_plural_keys_follow_the_target_in_the_same_layout(language, expected, prefix):
    def format_file(forms):
        days = {prefix + category: text for category, text in forms.items()}
        return json.dumps({"days": days, "step_one": "1", "step_two": "2", "step_other": "3"}, indent=2)

    source = format_file({"one": "A day", "other": "{{count}} days"})
    assert translate_sample("a.json", source, uppercase_text, languages=("en", language)) == format_file(
        expected
    )
    assert translate_sample("a.json", source, lambda _: None, languages=("en", language)) == source


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", {}),
        ("fr", {"a": "{{count}} FILE"}),
        ("ja", {"a_0": "{{count}} FILES"}),
        ("ru", {"a_0": "{{count}} FILE", "a_1": "{{count}} FILES", "a_2": "{{count}} FILES"}),
        ("sl", {}),
    ],
)
def test_i18next_v3_plurals_get_the_target_forms(language, expected):
    text = json.dumps({"a": "One file", "a_plural": "{{count}} files", "b": "User", "b_plural": "Users"})
    output = translate_sample("a.json", text, uppercase_text, languages=("en", language))
    unchanged = {"a": "ONE FILE", "a_plural": "{{count}} FILES", "b": "USER", "b_plural": "USERS"}
    assert json.loads(output) == unchanged | expected
