"""The script, direction and region of a language, which a translated document declares."""

from collections.abc import Sequence
from functools import cache

from babel.core import get_global, parse_locale

from phrasewright.text.languages import get_base_language

ANY_LANGUAGE = "mul"

_RIGHT_TO_LEFT_SCRIPTS = frozenset({"Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"})
_EAST_ASIAN_SCRIPTS = frozenset({"Hans", "Hant", "Jpan", "Kore"})
_COMPLEX_SCRIPTS = _RIGHT_TO_LEFT_SCRIPTS | frozenset(
    {"Beng", "Deva", "Gujr", "Guru", "Khmr", "Knda", "Laoo", "Mlym", "Mymr", "Orya", "Sinh", "Taml", "Telu"}
    | {"Thai", "Tibt"}
)


def get_translatable_languages(languages: Sequence[str]) -> set[str]:
    """Return the base languages whose text a reader extracts: all of `languages` but the target."""
    return {get_base_language(language) for language in (languages[0], *languages[2:])}


def is_right_to_left(language: str) -> bool:
    """Return whether the script of `language` is written from right to left."""
    return _get_script_and_region(language)[0] in _RIGHT_TO_LEFT_SCRIPTS


def is_east_asian(language: str) -> bool:
    """Return whether `language` uses a Chinese, Japanese or Korean script."""
    return _get_script_and_region(language)[0] in _EAST_ASIAN_SCRIPTS


def is_complex_script(language: str) -> bool:
    """Return whether Word formats `language` with its complex-script properties, such as `bCs`."""
    return _get_script_and_region(language)[0] in _COMPLEX_SCRIPTS


def add_likely_region(language: str) -> str:
    """Return `language` with its most likely region if it has none, as Word requires: `es-ES` for `es`."""
    region = _get_script_and_region(language)[1]
    return f"{language}-{region}" if region and not _parse_subtags(language)[1] else language


@cache
def _get_script_and_region(language: str) -> tuple[str | None, str | None]:
    script, region = _parse_subtags(language)
    likely_subtags = get_global("likely_subtags")
    full_locale = likely_subtags.get(language.replace("-", "_")) or likely_subtags.get(
        get_base_language(language), "und"
    )
    return script or _parse_subtags(full_locale)[0], region or _parse_subtags(full_locale)[1]


def _parse_subtags(language: str) -> tuple[str | None, str | None]:
    try:
        _, region, script, *_ = parse_locale(language.replace("-", "_"))
    except ValueError:  # a private or unusual subtag
        return None, None
    return script, region
