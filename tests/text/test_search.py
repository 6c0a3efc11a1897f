import unicodedata
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.errors import InputError
from phrasewright.text.search import Query, fold_text


def find_matches(phrase, text):
    query = Query(phrase)
    spans = query.find_spans(text)
    assert query.find_matching_indices([fold_text(text)]) == [0] * bool(spans)
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("file", "File, profile, files, FILE.", ["File", "FILE"]),
        ("translat*", "A translator's translation", ["translator", "translation"]),
        ("*nut", "A nut, a coconut and nutmeg", ["nut", "coconut"]),
        ("turn * off", "Turn it off, turn off, turn the lamp off", ["Turn it off"]),
        ("red  button", "The <g1>red</g1>\u00a0button", ["red</g1>\u00a0button"]),
        ("line two", "one line<x1/>two", ["line<x1/>two"]),
        ("b", "<b>a</b>", []),
        ("STRASSE", "Große Straße hier", ["Straße"]),
        ("café", "un cafe\u0301 noir", ["cafe\u0301"]),
        ("cafe", "un cafe\u0301, un café", []),
        ("l'eau", "L’eau", ["L’eau"]),
        ("istanbul", "İstanbul'da", ["İstanbul"]),
        ("Trennung", "Tren\u00adnung", ["Tren\u00adnung"]),
        ("文件", "请打开文件夹中的PDF文件。", ["文件", "文件"]),
        ("pdf", "打开PDF文件", ["PDF"]),
        ("打*件", "请打开文件和附件", ["打开文件"]),
        ("कम", "कमी कम", ["कम"]),
        ("c++", "C++ and C", ["C++"]),
        ("%s", "Open %s or %some", ["%s"]),
        (r"\*args", "f(*args, kwargs)", ["*args"]),
        ("*a" * 40 + "b", "b " + "a" * 300, []),
    ],
)
def test_search_matches_whole_words_ignoring_case_spacing_and_tags(phrase, text, expected):
    assert find_matches(phrase, text) == expected


@given(
    st.text("ab*", min_size=1, max_size=6).filter(lambda word: word.strip("*")), st.text("abA ", max_size=30)
)
def test_wildcards_agree_with_fnmatch(phrase, text):
    assert find_matches(phrase, text) == [word for word in text.split() if fnmatchcase(word.lower(), phrase)]


@given(st.lists(st.text("éßİñ한a", min_size=1, max_size=4), min_size=1, max_size=5))
def test_decomposed_text_gives_the_same_words(words):
    text = " ".join(words)
    decomposed = find_matches(words[-1], unicodedata.normalize("NFD", text))
    assert [unicodedata.normalize("NFC", word) for word in decomposed] == find_matches(words[-1], text) != []


@pytest.mark.parametrize("phrase", ["", " ", "*", "* **", "<b>", "a" * 1001])
def test_an_empty_or_oversized_phrase_is_rejected(phrase):
    with pytest.raises(InputError):
        Query(phrase)
