import pytest

from phrasewright.errors import InputError
from phrasewright.text.languages import (
    check_language,
    find_closest_variants,
    find_language_code,
    get_base_language,
    get_windows_code_page,
)


@pytest.mark.parametrize(
    ("code", "base", "canonical"),
    [
        ("en-US", "en", "en-US"),
        ("es_ES", "es", "es-ES"),
        ("EN-GB", "en", "en-GB"),
        (" zh_hant_tw ", "zh", "zh-Hant-TW"),
        ("es-419", "es", "es-419"),
        ("QUZ", "quz", "quz"),
    ],
)
def test_codes_are_normalised(code, base, canonical):
    assert (get_base_language(code), check_language(code)) == (base, canonical)


@pytest.mark.parametrize("code", ["", "e", "en-", "../en", "en es", "12"])
def test_malformed_codes_are_rejected(code):
    with pytest.raises(InputError, match="not a language code"):
        check_language(code)


def test_error_for_a_language_name_suggests_its_code():
    with pytest.raises(InputError, match="such as de"):
        check_language("German")


@pytest.mark.parametrize(
    ("requested", "codes", "expected"),
    [
        ("en-GB", ["en", "EN_gb", "en-US"], ["EN_gb"]),
        ("en-GB", ["en", "en-US"], ["en"]),
        ("en", ["en-GB", "en-US", "es"], ["en-GB", "en-US"]),
        ("en", ["es", "origin", "en-"], []),
    ],
)
def test_the_exact_variant_is_preferred(requested, codes, expected):
    assert find_closest_variants(requested, {code: code for code in codes}) == expected


@pytest.mark.parametrize(
    ("label", "code"),
    [("Spanish", "es"), ("ESPAÑOL", "es"), ("inglés", "en"), ("pt_br", "pt-BR"), ("car", None), ("", None)],
)
def test_labels_resolve_to_codes(label, code):
    assert find_language_code(label, ["es"]) == code


@pytest.mark.parametrize(
    ("languages", "code_page"),
    [
        (["es-MX"], "cp1252"),
        (["en", "ru"], "cp1251"),
        (["zh-Hant-TW"], "cp950"),
        (["zh-CN"], "gbk"),
        (["pl", "ru"], None),
        (["en", "hi"], None),
        ([], None),
    ],
)
def test_languages_select_a_common_code_page(languages, code_page):
    assert get_windows_code_page(languages) == code_page
