import pytest

from phrasewright.errors import InputError
from phrasewright.workbench.languages import (
    Language,
    describe_language,
    list_common_languages,
    parse_language,
    score_language_match,
)


@pytest.mark.parametrize(
    ("requested", "available", "expected"),
    [
        ("pt_br", "pt-BR", 3),
        ("spa", "es", 3),
        ("pt-PT", "pt", 2),
        ("pt", "pt-BR", 1),
        ("zh_Hans", "zh-Hant", 0),
        ("", "es", 0),
        ("es", "et", 0),
    ],
)
def test_language_match_scores(requested, available, expected):
    assert score_language_match(requested, available) == expected


def test_languages_are_named_and_have_a_direction():
    assert describe_language("ar-EG") == Language("ar-EG", "Arabic (EG)", "rtl")
    assert describe_language("qaa") == Language("qaa", "qaa", "ltr")
    assert all(
        score_language_match(parse_language(language.name), language.code)
        for language in list_common_languages()
    )
    assert (parse_language(" "), parse_language("pt_br")) == (None, "pt-BR")
    with pytest.raises(InputError):
        parse_language("Elvish tongue")
