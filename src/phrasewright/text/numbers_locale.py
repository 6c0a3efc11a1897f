"""Number formats of locales, from the Unicode CLDR data in Babel and ICU. Both are imported lazily."""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from phrasewright.text.languages import check_language, get_base_language

if TYPE_CHECKING:
    from babel import Locale
    from icu4py.messageformat import MessageFormat

ORDINAL_CYCLE = 100  # from this number on, ordinal suffixes repeat

WORD_PATTERN = re.compile(r"[^\W\d_]+")
_IGNORED_PATTERN_CHARACTERS = re.compile("['\u200e\u200f]")
_UNKNOWN_LANGUAGE = "xx"
_WORLD_REGION = "001"  # the region whose English has `metres`
_MAIN_CURRENCIES = ("USD", "EUR")
_AMBIGUOUS_SYMBOL_UNITS = ("length-inch", "length-picometer", "concentr-part")  # in, pm, part


class Notation(NamedTuple):
    """A locale's number formats. The field names are also those of `Conventions`."""

    decimal: str
    group: str
    group_size: int  # of the groups before the last: 2 in India
    percent: str  # the gap before the sign
    currency: str  # such as `¤#` or `# ¤`
    date: str  # such as `d/m/y`
    time: str  # between hours and minutes


@cache
def load_locale(code: str) -> Locale | None:
    """Return the Babel locale for `code` or else for its base language, or None if there is neither."""
    from babel import Locale, UnknownLocaleError

    for name in (check_language(code), get_base_language(code)):
        try:
            return Locale.parse(name, sep="-")
        except UnknownLocaleError, ValueError:
            continue
    return None


@cache
def get_notation(code: str) -> Notation | None:
    """Return the number formats of the language `code`, or None if CLDR does not describe it."""
    locale = load_locale(code)
    if locale is None:
        return None
    symbols = locale.number_symbols["latn"]
    percent, currency, date, time = (
        _IGNORED_PATTERN_CHARACTERS.sub("", formats.pattern).split(";")[0]
        for formats in (
            locale.percent_formats[None],
            locale.currency_formats["standard"],
            locale.date_formats["short"],
            locale.time_formats["short"],
        )
    )
    gap, time_separator = re.search(r"0(\s)%", percent), re.search(r"[Hh]+([:.]| h )mm", time)
    separator = re.search(r"[/.\-]", date)
    return Notation(
        symbols["decimal"],
        symbols["group"],
        locale.decimal_formats[None].grouping[1],
        gap[1] if gap else "",
        re.sub(r"[#0,.]+", "#", currency),
        (separator[0] if separator else "/").join(dict.fromkeys(re.findall("[dmy]", date.lower()))),
        time_separator[1] if time_separator else ":",
    )


def get_scale_words(code: str) -> set[str]:
    """Return the scale words of the language `code`, such as `million`, in lower case."""
    locale = load_locale(code)
    forms = locale.compact_decimal_formats["long"].values() if locale else ()
    return {
        word.lower()
        for form in forms
        for number in form.values()
        for word in WORD_PATTERN.findall(number.pattern)[:1]
    }


def get_unit_words(code: str) -> set[str]:
    """Return the unit names and symbols of the language `code`, such as `metres`, `kg` and `A`."""
    return {
        word
        for locale in {load_locale(code), load_locale(f"{get_base_language(code)}-{_WORLD_REGION}")}
        if locale
        for word in _load_unit_words(locale)
    }


@cache
def _load_unit_words(locale: Locale) -> set[str]:
    from babel.numbers import get_currency_name
    from babel.units import UnknownUnitError, format_unit

    words = {
        word
        for currency in _MAIN_CURRENCIES
        for word in WORD_PATTERN.findall(get_currency_name(currency, 2, locale))
        if word.islower()
    }
    for unit in locale.unit_display_names:
        for length in ("long", "short"):
            try:
                name_words = WORD_PATTERN.findall(format_unit(2, str(unit), length, locale=locale))
            except UnknownUnitError:
                continue
            if len(name_words) == 1 and (length == "long" or unit not in _AMBIGUOUS_SYMBOL_UNITS):
                words.add(name_words[0])
    return words


def find_unit_names(code: str, units: Collection[str]) -> dict[str, str]:
    """Return the one-word names that the language `code` has for `units`, each with its unit."""
    from babel.units import format_unit

    locale = load_locale(code)
    return {
        words[0].lower(): unit
        for key in (locale.unit_display_names if locale else ())
        if (unit := str(key).partition("-")[2]) in units
        for count in (1, 2, 5)
        if len(words := WORD_PATTERN.findall(format_unit(count, str(key), "long", locale=locale))) == 1
    }


def get_day_periods(code: str) -> list[str]:
    """Return the day period tokens of the language `code`, such as `am` and `p.m`, in lower case."""
    locale = load_locale(code)
    names = [
        "".join(WORD_PATTERN.findall(locale.periods.get(period, period))).lower()
        for period in ("am", "pm")
        if locale
    ]
    return [*names, *map(".".join, names)]


def get_month_names(code: str) -> list[str]:
    """Return the month names of the language `code`, in lower case."""
    locale = load_locale(code)
    return [name.lower() for name in locale.months["format"]["wide"].values()] if locale else []


def get_ordinal_suffixes(code: str, feminine: bool = False) -> list[str]:
    """Return the suffix of each ordinal below `2 * ORDINAL_CYCLE` in the language `code`; "" if unknown."""
    if not _has_rules(code):
        return [""] * (2 * ORDINAL_CYCLE)
    style = "ordinal,%digits-ordinal-feminine" if feminine else "ordinal"
    return [
        _format_number(number, style, code).partition(str(number))[2] for number in range(2 * ORDINAL_CYCLE)
    ]


def spell_number(number: int, code: str) -> set[str]:
    """Return the cardinal and ordinal spellings of `number` in the language `code`, in lower case."""
    styles = "spellout", "spellout,%spellout-ordinal", "spellout,%spellout-ordinal-masculine"
    return {
        _format_number(number, style, code).replace("\u00ad", "").lower()
        for style in styles
        if _has_rules(code)
    }


@cache
def list_numerals(code: str) -> frozenset[str]:
    """Return the words that spell the common numbers from two on, in lower case. "One" is also an article."""
    numbers = (*range(2, 32), *range(40, 101, 10), 1000) if _has_rules(code) else ()
    return frozenset(word for number in numbers for word in spell_number(number, code) if word.isalpha())


def format_roman(number: int) -> str:
    """Return `number` as a Roman numeral."""
    return _format_number(number, "number", "en@numbers=roman")


@cache
def _has_rules(code: str) -> bool:
    """Return whether ICU has spell-out rules for `code`. Otherwise it silently uses the system locale's."""
    has_default_spelling, has_default_unit_name = (
        _format_number(21, style, code) == _format_number(21, style, _UNKNOWN_LANGUAGE)
        for style in ("spellout", "number,::measure-unit/duration-day unit-width-full-name")
    )
    return load_locale(code) is not None and (
        has_default_unit_name or not has_default_spelling or get_base_language(code) == "en"
    )


def _format_number(number: int, style: str, code: str) -> str:
    return _get_formatter(style, code).format({"number": number})


@lru_cache(64)
def _get_formatter(style: str, code: str) -> MessageFormat:
    from icu4py.messageformat import MessageFormat

    return MessageFormat(f"{{number,{style}}}", code)
