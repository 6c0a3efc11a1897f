"""Learning of number conventions from a translation memory, with the locale as the fallback.

A source number is aligned with the target number that has the same digits. Separators are selected by
majority vote among the aligned numbers. The model of `numbers_classifier` predicts which numbers are
converted, and the suffix of an ordinal.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import regex

from phrasewright.text import numbers_locale as locales
from phrasewright.text.languages import check_language
from phrasewright.text.numbers import GROUP_SEPARATORS, parse_number
from phrasewright.text.numbers_classifier import TrainingExample, Weights, fit_weights
from phrasewright.text.numbers_localiser import (
    CLOCK,
    COPY,
    DATE,
    DEFAULT_SUFFIX,
    DOTTED,
    NO_SUFFIX,
    ORDINAL,
    ORDINAL_EXPECTED,
    SEPARATED,
    TIME,
    Conventions,
    Localiser,
    detect_date_order,
)
from phrasewright.text.tokens import Token, Tokenizer, TokenKind

_MAX_PAIRS = 2500  # with numbers, sampled evenly
_WORD_SAMPLE_SIZE = 3000  # source segments
_MIN_COMMON_FREQUENCY = 0.002  # of running words
_MIN_LABEL_RATIO = 0.2  # a word that precedes a number this often is a label, like `page`
_MAX_SEGMENT_LENGTH = 2000  # characters
_MIN_OBSERVATIONS = 2

_FORMATTED_NUMBER = re.compile(
    r"[0-9](?:[.,:/'’\-][0-9]|\s?[%$€£¥]|\s[0-9]{3}|\sh\s[0-9]|\.?[^\W\d]|(?<=[$€£¥].))"
)
_TARGET_NUMBER = regex.compile(
    rf"(?P<before>\p{{Sc}}\s?)?(?P<digits>\d++(?:(?:[.,:/\-–]|\s?h\s?(?=\d\d))\d++|[{GROUP_SEPARATORS}]\d{{3}}(?!\d))*+)"
    r"(?:(?P<percent>\s?%)|(?P<after>\s?\p{Sc}(?!\d))|(?P<suffix>\.?[ºª]|[\p{L}\p{M}°]++|\.(?= \w)))?"
)
_CURRENCY = regex.compile(r"\p{Sc}")
_UNAMBIGUOUS_DECIMAL = re.compile(r"\d+([.,])\d\d?")
_DIGITS = re.compile(r"\d+")
_WORD_BEFORE_NUMBER = re.compile(
    r"[0-9] ([^\W\d_]+)"
)  # for reversed text, where a leading digit is fast to find
_ORDINAL_SIGNS = ("º", "ª", ".º", ".ª")

# The classifier's initial weights, in log odds of a quantity or a time against a label.
_PRIOR_WEIGHTS: dict[str, dict[str, float]] = {
    DOTTED: {
        "always": -0.5,
        "money": 8,
        "before unit": 5.5,
        "grouped": 4.5,
        "signed": 3,
        "below one": 2,
        "after common word": 1,
        "before rare word": 0.5,
        "after rare word": -3,
        "after name": -4.5,
        "between edge and name": -3,
        "ends in a word": -4,
    },
    SEPARATED: {"always": 3, "before unit": 3, "a parameter": -4, "a colour": -3, "ends in a word": -3},
    NO_SUFFIX: {ORDINAL_EXPECTED: -3},
    CLOCK: {"always": -0.5, "plainly a time": 4, "after common word": 1.5, "after name": -4},
}


class AlignedNumber(NamedTuple):
    """A source number and the target number that has the same digits."""

    tokens: list[Token]
    token_index: int
    target_match: regex.Match[str]  # of `_TARGET_NUMBER`, in the target

    @property
    def text(self) -> str:
        """Return the text of the source number."""
        return self.tokens[self.token_index].text

    @property
    def next_text(self) -> str:
        """Return the text of the next source token, or "" if there is none."""
        return self.tokens[self.token_index + 1].text if self.token_index + 1 < len(self.tokens) else ""

    @property
    def target_context(self) -> tuple[str, str]:
        """Return the target words before and after the number."""
        target, (start, end) = self.target_match.string, self.target_match.span()
        before, after = target[:start].rsplit(None, 1)[-1:], target[end:].split(None, 1)[:1]
        return "".join(before), "".join(after).rstrip(".,") or "".join(after)


def learn_conventions(pairs: Iterable[tuple[str, str]], languages: tuple[str, str]) -> Conventions:
    """Return the number conventions that `pairs`, the source and target texts of a whole memory, follow.

    If `pairs` is empty, the result has only the conventions of the locales of `languages`.
    """
    pairs = list(pairs)
    number_pairs = [
        pair for pair in pairs if len(pair[0]) < _MAX_SEGMENT_LENGTH and _FORMATTED_NUMBER.search(pair[0])
    ]
    tokenizer = Tokenizer(languages[0])
    aligned_numbers = [
        number
        for pair in _sample_evenly(number_pairs, _MAX_PAIRS)
        for number in align_numbers(*pair, tokenizer)
    ]
    conventions = _learn_source_conventions(
        aligned_numbers, [source for source, _ in _sample_evenly(pairs, _WORD_SAMPLE_SIZE)], languages[0]
    )
    conventions = conventions._replace(weights=_build_prior(conventions, languages[0]))
    conventions = _learn_ordinal_suffixes(
        _learn_target_conventions(conventions, aligned_numbers, languages[1]), aligned_numbers, languages
    )
    examples = list(_iter_training_examples(Localiser(conventions), aligned_numbers))
    return conventions._replace(weights=fit_weights(_build_prior(conventions, languages[0]), examples))


def _build_prior(conventions: Conventions, source_language: str) -> Weights:
    prior = {
        f"{category}: {feature}": weight
        for category, features in _PRIOR_WEIGHTS.items()
        for feature, weight in features.items()
    }
    # A number before a day period is a time, as in "3.30 pm".
    prior |= {f"{DOTTED}: precedes {period}": -8 for period in locales.get_day_periods(source_language)}
    if "." not in conventions.endings:  # a day of the month has no suffix, unless that is a period
        for month in locales.get_month_names(source_language):
            prior |= {
                f"{NO_SUFFIX}: {feature} {month}": 4 for feature in ("follows", "precedes", "precedes _")
            }
    return prior


def _sample_evenly(pairs: list[tuple[str, str]], max_count: int) -> list[tuple[str, str]]:
    return (
        pairs
        if len(pairs) <= max_count
        else [pairs[index * len(pairs) // max_count] for index in range(max_count)]
    )


def _get_digit_key(text: str) -> str:
    runs = _DIGITS.findall(text)
    if len(runs) == 3 and 4 in (len(runs[0]), len(runs[2])) and len(runs[1]) < 3:
        return " ".join(sorted(run.lstrip("0") for run in runs))  # date fields may be reordered
    return "".join(runs)


def align_numbers(source: str, target: str, tokenizer: Tokenizer) -> Iterator[AlignedNumber]:
    """Yield each number of `source` that has a number with the same digits in `target`, with that number."""
    matches_by_key = defaultdict(list)
    for match in _TARGET_NUMBER.finditer(target[: 2 * _MAX_SEGMENT_LENGTH], concurrent=False):
        matches_by_key[_get_digit_key(match["digits"])].append(match)
    tokens = [token for token in tokenizer.tokenize(source) if token.kind is not TokenKind.TAG]
    for index, token in enumerate(tokens):
        is_number = token.kind is TokenKind.NUMBER or (
            token.kind is TokenKind.WORD and token.text[0].isdecimal()
        )
        if is_number and (candidates := matches_by_key.get(_get_digit_key(token.text))):
            yield AlignedNumber(tokens, index, candidates.pop(0))


def _select_majority(votes: Counter[str], default: str) -> str | None:
    """Return the choice with the most `votes`, or None if it has too few. A tie selects `default`."""
    best = max(votes, key=lambda choice: (votes[choice], choice == default), default=default)
    return best if votes[best] >= _MIN_OBSERVATIONS else None


def _learn_source_conventions(
    aligned_numbers: Sequence[AlignedNumber], sources: Sequence[str], language: str
) -> Conventions:
    notation = locales.get_notation(language)
    text = "\n".join(sources).lower()
    words, before_number_counts = (
        Counter(locales.WORD_PATTERN.findall(text)),
        Counter(_WORD_BEFORE_NUMBER.findall(text[::-1])),
    )
    min_count = max(_MIN_COMMON_FREQUENCY * words.total(), 5)
    common_words = sorted(
        word
        for word, count in words.items()
        if count >= min_count and before_number_counts[word[::-1]] < _MIN_LABEL_RATIO * count
    )
    units, scales = locales.get_unit_words(language), locales.get_scale_words(language)
    decimal_votes = Counter(
        match[1]
        for number in aligned_numbers
        if (number.next_text == "%" or number.next_text in scales or number.next_text in units)
        and (match := _UNAMBIGUOUS_DECIMAL.fullmatch(number.text))
    )
    decimal = notation.decimal if notation else "."
    # Speakers of one language order dates differently, so only a locale with a region is evidence.
    has_region = re.search("-[A-Z]{2}$", check_language(language))
    date_votes = Counter(filter(None, (detect_date_order(number.text) for number in aligned_numbers)))
    regional_date = notation.date if notation and has_region else ""
    date = _select_majority(date_votes, regional_date) or regional_date
    if 10 * sum(count for order, count in date_votes.items() if order[0] != date[:1]) > date_votes.total():
        date = ""
    if notation and notation.date == "d.m.y" and not date_votes:
        date = notation.date  # no locale writes m.d.y
    return Conventions(
        _select_majority(decimal_votes, decimal) or decimal,
        date,
        (),
        common_words,
        sorted(units),
        sorted(scales),
    )


def _learn_target_conventions(
    conventions: Conventions, aligned_numbers: Sequence[AlignedNumber], language: str
) -> Conventions:
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    measures = {*conventions.units, *conventions.scales, "%"}
    for number in aligned_numbers:
        for field, choice in _iter_votes(number, conventions.source_decimal, number.next_text in measures):
            votes[field][choice] += 1
    if votes["decimal"].total() < _MIN_OBSERVATIONS:
        # Without units, the other quantities show whether the memory keeps the source's separator.
        votes["decimal"] = Counter(
            choice
            for number in _select_quantities(conventions, aligned_numbers)
            for field, choice in _iter_votes(number, conventions.source_decimal, True)
            if field == "decimal"
        )
    notation = locales.get_notation(language)
    fields: dict[str, Any] = notation._asdict() | {"percent": f"#{notation.percent}%"} if notation else {}
    learned = {
        field: majority
        for field in ("decimal", "group", "percent", "currency", "date", "time")
        if (majority := _select_majority(votes[field], fields.get(field, "")))
    }
    fields |= learned
    decimal, group = fields.get("decimal", ""), fields.get("group", "")
    if decimal or group:
        # The two separators must differ, whichever of them the memory has shown.
        complements = {".": ",", ",": "."}
        if not decimal or (decimal == group and "decimal" not in learned):
            fields["decimal"] = complements.get(group, conventions.source_decimal)
        elif not group or decimal == group:
            fields["group"] = complements.get(decimal, " ")
    four_digits = _select_majority(votes["four digits"], "grouped") != "bare"
    return conventions._replace(**fields, groups_four_digits=four_digits, learned=sorted(learned))


def _select_quantities(
    conventions: Conventions, aligned_numbers: Sequence[AlignedNumber]
) -> list[AlignedNumber]:
    """Return the `aligned_numbers` that a different decimal separator in the target would change."""
    localiser = Localiser(conventions._replace(decimal="," if conventions.source_decimal == "." else "."))
    return [
        number
        for number in aligned_numbers
        if localiser.localise(number.tokens, number.token_index).text != number.text
    ]


def _iter_votes(number: AlignedNumber, source_decimal: str, is_measured: bool) -> Iterator[tuple[str, str]]:
    """Yield the (field, value) pairs for which the target form of `number` is evidence."""
    text, target_match, digits = number.text, number.target_match, number.target_match["digits"]
    if number.next_text == "%" and target_match["percent"]:
        yield "percent", f"#{target_match['percent']}"
    symbol = _CURRENCY.search(text)
    has_one_symbol = bool(target_match["before"]) != bool(target_match["after"])
    if symbol and len(text) > 2 and has_one_symbol:  # `$1` may be a parameter
        yield (
            "currency",
            _CURRENCY.sub("¤", f"{target_match['before'] or ''}#{target_match['after'] or ''}", 1),
        )
    if DATE.fullmatch(text):
        iso = re.fullmatch(r"\d{4}([/.\-])\d\d?\1\d\d?", digits)
        if order := iso[1].join("ymd") if iso else detect_date_order(digits):
            yield "date", order
    elif TIME.fullmatch(text):
        if time := re.fullmatch(r"\d+([:.]|\s?h\s?)\d\d", digits):
            yield "time", time[1]
    elif parsed := parse_number(_CURRENCY.sub("", text).strip().lstrip("-−+±"), source_decimal):
        # The parsed source number identifies the decimal and group separators of the target number.
        integer = digits[: -len(parsed.fraction) - 1] if parsed.fraction else digits
        separator = digits[len(integer) : len(integer) + 1]
        if separator in (".", ",") and (is_measured or symbol or parsed.group or separator != parsed.decimal):
            yield "decimal", separator
        if parsed.group and len(parsed.integer) == 4:
            yield "four digits", "bare" if integer.isdecimal() else "grouped"
        if parsed.group and len(integer) > 4 and integer[-4] in f".,{GROUP_SEPARATORS}":
            yield "group", integer[-4]


def _learn_ordinal_suffixes(
    conventions: Conventions, aligned_numbers: Sequence[AlignedNumber], languages: tuple[str, str]
) -> Conventions:
    """Return `conventions` with the ordinal suffixes of both `languages`.

    A source suffix that no locale lists, as in French `3ème`, is accepted if it is aligned with ordinals.
    """
    source_suffixes, target_suffixes = map(_get_locale_suffixes, languages)
    suffixes = [
        (match[1], match[2], number.target_match["suffix"])
        for number in aligned_numbers
        if (match := ORDINAL.fullmatch(number.text))
    ]
    total_counts = Counter(source_suffix for _, source_suffix, _ in suffixes)
    changed_counts = Counter(
        source_suffix
        for _, source_suffix, target_suffix in suffixes
        if target_suffix in target_suffixes and target_suffix != source_suffix
    )
    source_suffixes |= {
        source_suffix
        for source_suffix, count in changed_counts.items()
        if count >= max(_MIN_OBSERVATIONS, total_counts[source_suffix] / 4)
    }
    last_digits = defaultdict(list)
    default_suffixes = locales.get_ordinal_suffixes(languages[1])
    for digits, source_suffix, target_suffix in suffixes:
        if source_suffix in source_suffixes and target_suffix not in (None, ".", *default_suffixes):
            last_digits[target_suffix].append(digits[-1])
    other_suffixes = {
        suffix: sorted(
            set(final_digits) if len(set(final_digits)) < 3 and suffix not in _ORDINAL_SIGNS else "0123456789"
        )
        for suffix, final_digits in last_digits.items()
        if len(final_digits) >= _MIN_OBSERVATIONS
    }
    is_known = any(default_suffixes) or bool(other_suffixes) or locales.get_notation(languages[1])
    return conventions._replace(
        source_endings=sorted(source_suffixes),
        endings=default_suffixes if is_known else [],
        other_endings=other_suffixes,
    )


def _get_locale_suffixes(language: str) -> set[str]:
    suffixes = {
        *locales.get_ordinal_suffixes(language),
        *locales.get_ordinal_suffixes(language, feminine=True),
    } - {""}
    # In a language that does not use these signs for ordinals, they are typed as degree signs.
    return suffixes if suffixes.isdisjoint(_ORDINAL_SIGNS) else suffixes.union(_ORDINAL_SIGNS)


def _iter_training_examples(
    localiser: Localiser, aligned_numbers: Sequence[AlignedNumber]
) -> Iterator[TrainingExample]:
    for number in aligned_numbers:
        if number.text.isdecimal():
            continue
        if ordinal := localiser.parse_ordinal(number.text):
            if not localiser.has_ordinal_suffixes:
                continue
            options, suffix = localiser.list_ordinal_options(ordinal[0]), number.target_match["suffix"] or ""
            label = (
                DEFAULT_SUFFIX
                if suffix == localiser.get_default_suffix(ordinal[0])
                else suffix.rstrip(".") or NO_SUFFIX
            )
            if label in options:
                yield TrainingExample(
                    options,
                    localiser.extract_ordinal_features(
                        number.tokens, number.token_index, number.target_context
                    ),
                    label,
                )
        elif conversion := localiser.propose_conversion(number.tokens, number.token_index):
            form, category, features, _ = conversion
            # Any other separator shows a quantity, but a symbol translated as a word is no evidence.
            if number.target_match["digits"] not in number.text or form.text in number.target_match[0]:
                yield TrainingExample((COPY, category), features, category)
            elif number.text.lstrip("-−+±") in number.target_match[0]:
                yield TrainingExample((COPY, category), features, COPY)
