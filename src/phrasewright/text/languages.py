"""BCP 47 language codes: normalisation, variants, names and Windows code pages."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from phrasewright.errors import InputError

_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*", re.IGNORECASE | re.ASCII)
_WESTERN_CODE_PAGE = "cp1252"
_CODE_PAGES = {
    language: code_page
    for code_page, languages in {
        "cp874": "th",
        "cp932": "ja",
        "cp949": "ko",
        "cp950": "zh-Hant zh-HK zh-MO zh-TW",
        "gbk": "zh",
        "cp1250": "bs cs hr hu pl ro sk sl sq sr-Latn",
        "cp1251": "be bg ky mk mn ru sr-Cyrl uk",
        _WESTERN_CODE_PAGE: (
            "af br ca da de en es eu fi fo fr fy ga gd gl id is it la lb ms nb nl nn no oc pt sv sw tl"
        ),
        "cp1253": "el",
        "cp1254": "az tr",
        "cp1255": "he",
        "cp1256": "ar fa ur",
        "cp1257": "et lt lv",
        "cp1258": "vi",
    }.items()
    for language in languages.split()
}


def get_base_language(code: str) -> str:
    """Return `code` without its script or region: `en` for `en-US`, `en_GB` or `EN`."""
    return re.split("[-_]", code.strip())[0].lower()


def check_language(code: str) -> str:
    """Return `code` in its canonical form (`pt-BR`, `zh-Hant`), or raise `InputError` if it is malformed.

    A well-formed code need not be registered.
    """
    if not _LANGUAGE_CODE.fullmatch(code.strip()):
        example = find_language_code(code) or "en, es or pt-BR"
        raise InputError(f"{code!r} is not a language code. Use a code such as {example}.")
    base, *subtags = re.split("[-_]", code.strip().lower())
    return "-".join([base, *({2: tag.upper(), 4: tag.title()}.get(len(tag), tag) for tag in subtags)])


def find_closest_variants[T](requested: str, codes: Mapping[T, str]) -> list[T]:
    """Return the keys of `codes` whose value is `requested`, else its base language, else any variant."""
    base = get_base_language(requested)
    variants = {
        key: check_language(code)
        for key, code in codes.items()
        if _LANGUAGE_CODE.fullmatch(code) and get_base_language(code) == base
    }
    for preferred in (check_language(requested), base):
        if keys := [key for key, code in variants.items() if code == preferred]:
            return keys
    return list(variants)


def find_language_code(label: str, display_languages: Iterable[str] = ()) -> str | None:
    """Return the language code for `label`, or None.

    `label` may be a known code, or a language name in English or in one of `display_languages`.
    """
    label = label.strip()
    base_languages = [get_base_language(code) for code in display_languages]
    if _LANGUAGE_CODE.fullmatch(label) and get_base_language(label) in {
        *base_languages,
        *_load_codes_by_name("en").values(),
    }:
        return check_language(label)
    code_tables = map(_load_codes_by_name, ["en", *base_languages])
    return next((codes[label.casefold()] for codes in code_tables if label.casefold() in codes), None)


def get_windows_code_page(languages: Iterable[str]) -> str | None:
    """Return the Windows code page that encodes all of `languages`, or None if there is no single one."""
    code_pages = {_get_code_page(check_language(code)) for code in languages}
    if len(code_pages) > 1:
        # Every code page includes ASCII, so an English-Russian table must use the Cyrillic one.
        code_pages.discard(_WESTERN_CODE_PAGE)
    return code_pages.pop() if len(code_pages) == 1 else None


def _get_code_page(code: str) -> str | None:
    return _CODE_PAGES.get("-".join(code.split("-")[:2])) or _CODE_PAGES.get(get_base_language(code))


@cache
def _load_codes_by_name(display_language: str) -> dict[str, str]:
    from babel import Locale, localedata

    locales = set(localedata.locale_identifiers())
    names = Locale(display_language).languages if display_language in locales else {}
    # Languages without a locale are excluded: their names and codes are often common words (Fang, car).
    return {
        name.casefold(): code.replace("_", "-")
        for code, name in names.items()
        if get_base_language(code) in locales
    }
