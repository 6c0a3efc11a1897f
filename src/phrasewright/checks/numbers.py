"""Checks of numbers. Equivalent forms such as `three`, `XXI` and `15:00` for `3 p.m.` are accepted."""

import re
from collections.abc import Iterator
from functools import cache

from phrasewright.checks.findings import Finding
from phrasewright.text import numbers_locale as locales
from phrasewright.text.numbers import NumberSpan, compute_values, extract_ascii_digits, numbers_differ
from phrasewright.text.tokens import is_unspaced

_MAX_FILTERED_NUMBERS = 50  # per segment; more differences indicate a misaligned pair
_MAX_SPELLED_DIGITS = 9  # digits
_MIN_STEM_LENGTH = 6  # letters; the stems of shorter numerals are prefixes of too many other words
_HALF_DAY_HOURS = 12
_PM_SUFFIX = re.compile(r"(?:[:.]\d\d)?\s?p\.?\s?m\b", re.IGNORECASE)
_TIME_SUFFIX = re.compile(r"[:.]\d\d|\s?h(?![^\W\d])")
_FULL_HOUR = re.compile(r"\d(?::|\s?h\s?)$")
_DECADE_SUFFIX = re.compile(r"['’]?s\b")

_get_scale_words = cache(locales.get_scale_words)


def check_numbers(source: str, target: str, languages: tuple[str, str]) -> Iterator[Finding]:
    """Yield a finding for each number that is changed, missing or added in `target`, relative to `source`."""
    missing, added = numbers_differ(source, target, languages)
    if len(missing) + len(added) <= _MAX_FILTERED_NUMBERS:
        for source_number in list(missing):
            if equivalent := next(
                (
                    target_number
                    for target_number in added
                    if _is_equivalent(source_number, target_number, (source, target), languages)
                ),
                None,
            ):
                missing.remove(source_number)
                added.remove(equivalent)
        missing = [
            source_number
            for source_number in missing
            if not _is_implied(source_number, source, target, languages[1])
        ]
        added = [
            target_number
            for target_number in added
            if not _is_implied(target_number, target, source, languages[0])
        ]
    if len(missing) == len(added) == 1:
        message = f"The number {missing[0].text} has become {added[0].text}."
        yield Finding("number", message, (missing[0][1:],), (added[0][1:],))
        return
    for source_number in missing:
        yield Finding(
            "number",
            f"The number {source_number.text} is missing from the translation.",
            (source_number[1:],),
        )
    for target_number in added:
        yield Finding(
            "number", f"The number {target_number.text} is not in the source.", (), (target_number[1:],)
        )


def _is_equivalent(
    source_number: NumberSpan, target_number: NumberSpan, texts: tuple[str, str], languages: tuple[str, str]
) -> bool:
    """Return whether two numbers differ only by a 12-hour clock, an omitted century or a scale word."""
    sides = sorted(
        zip((source_number, target_number), texts, strict=True), key=lambda side: _parse_integer(side[0])
    )
    (small, small_text), (large, large_text) = sides
    is_time = _PM_SUFFIX.match(small_text, small.end) or _TIME_SUFFIX.match(large_text, large.end)
    if is_time and 0 < _parse_integer(small) == _parse_integer(large) - _HALF_DAY_HOURS < _HALF_DAY_HOURS:
        return True
    if len(small.text) == 2 and 1900 <= _parse_integer(large) < 2100 and large.text.endswith(small.text):
        return True
    has_scale_words = [
        _has_scale_word(*side) for side in zip((source_number, target_number), texts, languages, strict=True)
    ]
    has_same_digits = extract_ascii_digits(source_number.text).strip("0") == extract_ascii_digits(
        target_number.text
    ).strip("0")
    return has_same_digits and _is_rescaled(source_number, target_number, has_scale_words)


def _is_rescaled(source_number: NumberSpan, target_number: NumberSpan, has_scale_words: list[bool]) -> bool:
    """Return whether the magnitudes differ by a power of 1,000 and either number has a scale word.

    For example, `1.5 billion` may be `1.500 millones`, but `15 million` is not `1.5`.
    """
    digit_counts = [
        {len(value.lstrip("-").partition(".")[0]) for value in compute_values(span.text)}
        for span in (source_number, target_number)
    ]
    return any(has_scale_words) and any(
        a != b and (a - b) % 3 == 0 for a in digit_counts[0] for b in digit_counts[1]
    )


def _has_scale_word(span: NumberSpan, text: str, language: str) -> bool:
    word = locales.WORD_PATTERN.search(text, span.end, span.end + 20)
    return word is not None and word[0].lower() in _get_scale_words(language)


def _parse_integer(span: NumberSpan) -> int:
    """Return the non-negative integer in `span`, or -1 if it is not one or is too long to be spelled out."""
    integers = [value[:-1] for value in compute_values(span.text) if value.endswith(".") and value[0] != "-"]
    return int(integers[0] or 0) if integers and len(integers[0]) <= _MAX_SPELLED_DIGITS else -1


def _is_implied(span: NumberSpan, text: str, other_text: str, language: str) -> bool:
    """Return whether `other_text`, in `language`, spells out the number `span` of `text` or may omit it."""
    number = _parse_integer(span)
    if span.text == "00" and _FULL_HOUR.search(text, max(span.start - 4, 0), span.start):
        return True
    if number < 0:
        return False
    if (
        0 < number < 100
        and locales.format_roman(number) in locales.WORD_PATTERN.findall(other_text)
        and locales.format_roman(number) != "I"
    ):
        return True
    words = " ".join(locales.WORD_PATTERN.findall(other_text.lower()))
    spellings = locales.spell_number(number, language)
    if number % 10 == 0 and _DECADE_SUFFIX.match(text, span.end):
        spellings |= locales.spell_number(number % 100, language)
    return any(re.search(_build_inflection_pattern(spelling), words) for spelling in spellings)


def _build_inflection_pattern(spelling: str) -> str:
    """Return a pattern for `spelling` with any inflection: `primero` also matches `primer`, `primeras`."""
    words = " ".join(locales.WORD_PATTERN.findall(spelling))
    if is_unspaced(words):
        return words
    if len(words) >= _MIN_STEM_LENGTH:
        return rf"\b{words[:-1]}\w{{0,3}}\b"
    return rf"\b{re.sub('(?<=..)[os]$', '', words)}(?:[aeo][mnrs]?|s)?\b"
