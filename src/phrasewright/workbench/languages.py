"""Display names of languages, and matching of the language codes that clients send."""

from dataclasses import dataclass
from functools import cache

from babel import Locale
from babel.core import get_global
from babel.localedata import locale_identifiers

from phrasewright.documents.scripts import is_right_to_left
from phrasewright.text.languages import check_language, find_language_code, get_base_language


@dataclass(frozen=True)
class Language:
    """A language code with its display name and text direction."""

    code: str
    name: str  # in English
    direction: str  # ltr or rtl


def describe_language(code: str) -> Language:
    """Return the English name and text direction for `code`."""
    base, _, variant = code.partition("-")
    name = Locale("en").languages.get(base, base) + f" ({variant})" * bool(variant)
    return Language(code, name, "rtl" if is_right_to_left(code) else "ltr")


@cache
def list_common_languages() -> list[Language]:
    """Return the base languages that have a CLDR locale, sorted by English name."""
    codes = {get_base_language(code) for code in locale_identifiers()} & set(Locale("en").languages)
    return sorted(map(describe_language, codes), key=lambda language: language.name)


def parse_language(label: str | None) -> str | None:
    """Return the code for `label`, which is a code or an English name, or None if it is blank."""
    if not (label and label.strip()):
        return None
    code_by_name = {
        language.name: language.code for language in list_common_languages()
    }  # "Ga" is a name, not ga
    return check_language(code_by_name.get(label) or find_language_code(label) or label)


def score_language_match(requested: str, available: str) -> int:
    """Return how well the language code `available` matches `requested`, from 0 to 3.

    The score is 3 for the same code, 2 for the base language, 1 for another variant, and 0 for another
    language or script. Apertium's three-letter codes, such as `spa`, equal their two-letter codes.
    """
    (base, *tags), (available_base, *available_tags) = _split_subtags(requested), _split_subtags(available)
    scripts = {tag for tag in tags + available_tags if len(tag) == 4}
    if base != available_base or len(scripts) > 1:
        return 0
    return 3 if tags == available_tags else 1 if available_tags else 2


def _split_subtags(code: str) -> list[str]:
    base, *tags = code.strip().lower().replace("_", "-").split("-")
    return [get_base_language(get_global("language_aliases").get(base, base)), *tags]
