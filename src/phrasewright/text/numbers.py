"""Number parsing, and comparison of the numbers in a source and its translation."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from phrasewright.text.numbers_locale import get_notation
from phrasewright.text.tokens import Token, Tokenizer, TokenKind

GROUP_SEPARATORS = " \u00a0\u202f\u2009'’٬"  # never decimal separators

_GROUPED = re.compile(rf"(?!0)\d{{1,3}}([.,{GROUP_SEPARATORS}])(?:\d{{2}}\1)*(?:\d{{3}}\1)*\d{{3}}")
_FRACTION = re.compile(r"(.+)([.,٫])(\d+)")
_NUMBER = re.compile(
    rf"(?:(?<![^\s(\[=])[\-−][$€£¥]?)?(?:(?<![\d.,])\d{{1,3}}(?:[{GROUP_SEPARATORS}]\d{{3}}(?!\d))+|\d+)(?:[.,٫]\d+)*"
)
_DIGITS = re.compile(r"\d+")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d{4}|\d{4}\.\d\d\.\d\d")
_MAX_SPLIT_PARTS = 12  # numbers
_MAX_GAP_LENGTH = len(" h ")

get_tokenizer = lru_cache(16)(Tokenizer)


class ParsedNumber(NamedTuple):
    """The components of an unsigned number."""

    integer: str  # digits
    group: str  # the separators; empty if it has none
    decimal: str
    fraction: str


class NumberSpan(NamedTuple):
    """A number's text and its character offsets."""

    text: str
    start: int
    end: int


class NumberDifference(NamedTuple):
    """The numbers that occur on only one side of a pair. It is false if there are none."""

    missing: list[NumberSpan]  # in the source
    added: list[NumberSpan]  # in the target

    def __bool__(self) -> bool:
        return bool(self.missing or self.added)


def parse_number(text: str, decimal_separator: str) -> ParsedNumber | None:
    """Return the components of `text`, or None if it is not a number, such as `1.2.3`.

    `decimal_separator` is used only for ambiguous input such as `1,500`.
    """
    if text.isdecimal():
        return ParsedNumber(text, "", "", "")
    grouped = _GROUPED.fullmatch(text)
    if grouped and (grouped[1] != decimal_separator or text.count(decimal_separator) > 1):
        return ParsedNumber(text.replace(grouped[1], ""), grouped[1], "", "")
    parts = _FRACTION.fullmatch(text)
    if parts and parts[1].isdecimal():
        return ParsedNumber(parts[1], "", parts[2], parts[3])
    if parts and (grouped := _GROUPED.fullmatch(parts[1])) and grouped[1] != parts[2]:
        return ParsedNumber(parts[1].replace(grouped[1], ""), grouped[1], parts[2], parts[3])
    return None


def extract_ascii_digits(text: str) -> str:
    """Return all digits of `text`, converted to ASCII."""
    digits = "".join(_DIGITS.findall(text))
    return digits if digits.isascii() else "".join(str(unicodedata.decimal(digit)) for digit in digits)


def numbers_differ(source: str, target: str, languages: tuple[str, str]) -> NumberDifference:
    """Return the numbers that only `source` or only `target` has. The result is false if there are none.

    Separators, the script of the digits and the order of the numbers may differ. Digits in words and in code
    are compared; those in tags, placeholders and URLs are not.
    """
    source_numbers, target_numbers = find_numbers(source, languages[0]), find_numbers(target, languages[1])
    source_numbers, target_numbers = _remove_matching(
        source_numbers,
        target_numbers,
        [{number.text} for number in source_numbers],
        [{number.text} for number in target_numbers],
    )
    if source_numbers and target_numbers:
        notation = get_notation(languages[0])
        decimal_separators = notation.decimal if notation else ".,"
        # Translators use either decimal separator, regardless of the locale.
        keys = (
            [compute_values(number.text, decimal_separators) for number in source_numbers],
            [compute_values(number.text) for number in target_numbers],
        )
        source_numbers, target_numbers = _remove_matching(source_numbers, target_numbers, *keys)
        source_numbers, target_numbers = _remove_split_matches(source_numbers, target_numbers)
        target_numbers, source_numbers = _remove_split_matches(target_numbers, source_numbers)
    return NumberDifference(source_numbers, target_numbers)


def find_numbers(text: str, language: str) -> list[NumberSpan]:
    """Return the numbers in `text`, in order. A range, time or date gives one for each component."""
    if not _DIGITS.search(text):
        return []
    return [
        number
        for token in get_tokenizer(language).tokenize(text)
        if token.kind in (TokenKind.WORD, TokenKind.NUMBER, TokenKind.CODE) and not token.text.isalpha()
        for number in _iter_token_numbers(text, token)
    ]


def _iter_token_numbers(text: str, token: Token) -> Iterator[NumberSpan]:
    for match in _NUMBER.finditer(text, token.start, token.end):
        parts = _DIGITS.finditer(text, *match.span()) if _DOTTED_DATE.fullmatch(match[0]) else [match]
        yield from (NumberSpan(part[0], *part.span()) for part in parts)


def compute_values(text: str, decimal_separators: str = ".,") -> set[str]:
    """Return the canonical value of the number `text` for each of `decimal_separators`: `-1500.`, `1.5`."""
    sign, magnitude = ("-", text.lstrip("-−$€£¥")) if text[0] in "-−" else ("", text)
    parses = filter(None, (parse_number(magnitude, separator) for separator in decimal_separators))
    return {
        f"{sign}{extract_ascii_digits(parsed.integer).lstrip('0')}.{extract_ascii_digits(parsed.fraction).rstrip('0')}"
        for parsed in parses
    }


def _remove_matching(
    source_numbers: list[NumberSpan],
    target_numbers: list[NumberSpan],
    source_keys: list[set[str]],
    target_keys: list[set[str]],
) -> tuple[list[NumberSpan], list[NumberSpan]]:
    """Return the source and target numbers that remain after those with a common key are paired."""
    indices_by_key: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, keys in enumerate(target_keys):
        for key in keys:
            indices_by_key[key].append(index)
    missing, matched_indices = [], set()
    for number, keys in zip(source_numbers, source_keys, strict=True):
        for queue in map(indices_by_key.__getitem__, sorted(keys)):
            while queue and queue[0] in matched_indices:
                queue.popleft()
            if queue:
                matched_indices.add(queue[0])
                break
        else:
            missing.append(number)
    return missing, [number for index, number in enumerate(target_numbers) if index not in matched_indices]


def _remove_split_matches(
    joined: list[NumberSpan], split: list[NumberSpan]
) -> tuple[list[NumberSpan], list[NumberSpan]]:
    """Return `joined` and `split` without each number of `joined` that equals adjacent numbers of `split`.

    For example, `15.30` matches `15:30`, and `1,2,3` matches `1, 2, 3`.
    """
    ranges_by_key: defaultdict[tuple[str, ...], deque[range]] = defaultdict(deque)
    digit_runs = [_list_digit_runs(number) for number in split]
    for first in range(len(split)):
        key: tuple[str, ...] = ()
        for last in range(first, min(first + _MAX_SPLIT_PARTS, len(split))):
            if last > first and split[last].start - split[last - 1].end > _MAX_GAP_LENGTH:
                break
            key += digit_runs[last]
            if last > first:
                ranges_by_key[key].append(range(first, last + 1))
    unmatched, matched_indices = [], set[int]()
    for number in joined:
        queue = ranges_by_key[_list_digit_runs(number)]
        while queue:
            if matched_indices.isdisjoint(parts := queue.popleft()):
                matched_indices.update(parts)
                break
        else:
            unmatched.append(number)
    return unmatched, [number for index, number in enumerate(split) if index not in matched_indices]


def _list_digit_runs(number: NumberSpan) -> tuple[str, ...]:
    return tuple(extract_ascii_digits(run).lstrip("0") for run in _DIGITS.findall(number.text))
