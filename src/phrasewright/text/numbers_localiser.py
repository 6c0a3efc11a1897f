"""Conversion of source numbers to the target's conventions: separators, suffixes and field order."""

import re
import unicodedata
from collections.abc import Container, Sequence
from typing import NamedTuple

import regex

from phrasewright.text.numbers import ParsedNumber, parse_number
from phrasewright.text.numbers_classifier import FeatureExtractor, Weights, predict_option
from phrasewright.text.numbers_labels import is_quantity
from phrasewright.text.numbers_locale import ORDINAL_CYCLE
from phrasewright.text.spacing import Draft
from phrasewright.text.tokens import Token, TokenKind, is_unspaced

COPY, ORDINAL_EXPECTED = "copy", "expected by the decoder"
DEFAULT_SUFFIX, NO_SUFFIX = "usual ending", "no ending"
# Number categories: `3.5` may be a label, and `section 3.5` probably is; `3,5` and `1,000` rarely are.
# The values of these constants, and all feature strings, are part of the keys of the stored weights.
DOTTED, NAMED, SEPARATED, CLOCK = "pointed", "named", "separated", "clock"

_QUANTITY = regex.compile(
    r"(?P<sign>[\-−+±]?)(?P<before>\p{Sc}?)(?P<digits>\d(?:[\d.,\s'’٫٬\-–]*\d)?)"
    r"(?:(?P<after>\s?\p{Sc})|(?P<unit>\p{L}+))?"
)
ORDINAL = regex.compile(r"(\d{1,9})(\.?[\p{L}\p{M}]{1,4})")
TIME = re.compile(r"([01]?\d|2[0-4])(:|\s?h\s?)([0-5]\d)")
DATE = re.compile(r"(\d\d?)([/.\-])(\d\d?)\2([12]\d\d\d)")
_DASH = re.compile("([-–])")
_DIGIT = re.compile(r"\d")
_DOTTED_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[-–]\d+(?:\.\d+)?)?")
_IP_ADDRESS = re.compile(r"(?:(?:1?\d?\d|2[0-4]\d|25[0-5])(?:\.|$)){4}")
_RGB_COLOUR = re.compile(r"(?:(?:1\d\d|2[0-4]\d|25[0-5])(?:,|$)){3,4}")
_OPENING_MARKS = frozenset("(\"'“‘„«»¿¡~≈<>≤≥—–")
_MEASUREMENT_FEATURES = frozenset(["before unit", "money", "signed", "grouped"])
_NAME_FEATURES = frozenset(["after name", "after rare word"])
_CODE_FEATURES = frozenset(["a parameter", "a colour", "ends in a word"])
_VETO_WEIGHT = -6  # only a word such as `pm` after the number has a weight below this
_MONTH_COUNT = 12
_MAX_DATE_SEARCH_TOKENS = 200


class Conventions(NamedTuple):
    """The number conventions of a language pair. The field names are stored JSON keys.

    All values are JSON types, so `Conventions(**json.loads(json.dumps(conventions._asdict())))` is equal. An
    empty value means unknown and keeps the source's format, so `Conventions()` copies every number.
    """

    source_decimal: str = "."
    source_date: str = ""  # such as `m/d/y`; empty without evidence
    source_endings: Sequence[str] = ()  # of ordinals
    common_words: Sequence[str] = ()  # of the source language, as are `units` and `scales`
    units: Sequence[str] = ()
    scales: Sequence[str] = ()
    decimal: str = ""
    group: str = ""
    group_size: int = 3
    groups_four_digits: bool = True
    percent: str = ""  # such as `# %`
    currency: str = ""  # such as `¤#`
    date: str = ""
    time: str = ""
    endings: Sequence[str] = ()  # the locale's, for each ordinal
    other_endings: dict[str, list[str]] = {}  # noqa: RUF012 - the memory's, with the last digits that take each
    weights: Weights = {}  # noqa: RUF012
    learned: Sequence[str] = ()  # the names of the fields that were learned from the memory


class LocalisedNumber(NamedTuple):
    """The target form of a number, and a description of the rule that produced it."""

    text: str
    rule: str


class Conversion(NamedTuple):
    """A candidate target form of a number, which applies if the number is in `category`."""

    form: LocalisedNumber
    category: str
    features: list[str]  # the classifier's input for `category`
    is_certain: bool  # the source alone shows a quantity, so the classifier is skipped


class Localiser:
    """A converter of numbers to the target's `Conventions`.

    In every method, `tokens` are those of a source segment without its tags, and `index` is the number's
    index in them.
    """

    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions
        units = frozenset([*conventions.units, *conventions.scales])
        self._feature_extractor = FeatureExtractor(frozenset(conventions.common_words), units)
        self.has_ordinal_suffixes = bool(conventions.endings)

    def localise_draft(
        self, draft: Draft, gaps: list[str], tokens: Sequence[Token], ordinal_indices: Container[int] = ()
    ) -> dict[int, str]:
        """Localise the numbers of `draft` and adjacent `gaps` in place; return the rules by target index.

        `ordinal_indices` are the target indices at which the decoder expects an ordinal and not a cardinal.
        """
        rules, padded_texts = {}, ["", *draft.texts, ""]
        for target_index, (text, origin) in enumerate(zip(draft.texts, draft.origins, strict=True)):
            if text.isalpha() or origin < 0 or text != tokens[origin].text or not _DIGIT.search(text):
                continue
            before, after = padded_texts[target_index], padded_texts[target_index + 2]
            draft.texts[target_index], rules[target_index] = self.localise(
                tokens, origin, (before, after), target_index in ordinal_indices
            )
            if after == "%" and (gap := self.get_percent_gap(tokens, origin)) is not None:
                gaps[target_index + 1] = gap
            if (
                target_index
                and not gaps[target_index]
                and _would_change_value(draft, gaps, target_index, tokens)
            ):
                gaps[target_index] = " "
        return rules

    def localise(
        self,
        tokens: Sequence[Token],
        index: int,
        target_context: tuple[str, str] = ("", ""),
        expects_ordinal: bool = False,
    ) -> LocalisedNumber:
        """Return the target form of `tokens[index]` and the rule that produced it.

        `target_context` has the target words before and after the number, which determine an ordinal's
        gender. Any token is accepted: a word such as `21st` or `2.5GB` is also localised, and others are
        copied.
        """
        text = tokens[index].text
        if (
            text.isdecimal()
            or text[0].isalpha()
            or tokens[index].kind not in (TokenKind.NUMBER, TokenKind.WORD)
        ):
            return LocalisedNumber(text, "copied")
        if _is_embedded(tokens, index):
            return LocalisedNumber(text, "copied: part of a name or of code")
        if date := DATE.fullmatch(text):
            return self._localise_date(date, tokens)
        if ordinal := self.parse_ordinal(text):
            features = (
                self.extract_ordinal_features(tokens, index, target_context)
                + [ORDINAL_EXPECTED] * expects_ordinal
            )
            return self._localise_ordinal(*ordinal, features, target_context[1])
        conversion = self.propose_conversion(tokens, index)
        if (
            conversion
            and not conversion.is_certain
            and predict_option(self._conventions.weights, (COPY, conversion.category), conversion.features)
            == COPY
        ):
            return LocalisedNumber(text, "copied: the words around it do not show a quantity")
        return conversion.form if conversion else LocalisedNumber(text, "copied")

    def get_percent_gap(self, tokens: Sequence[Token], index: int) -> str | None:
        """Return the gap between `tokens[index]` and the next `%`; None if unknown or not a percentage."""
        sign, *rest = tokens[index + 1 : index + 3] or [tokens[index]]
        is_modulo = any(token.kind is TokenKind.NUMBER for token in rest) and sign.start > tokens[index].end
        if sign.text != "%" or is_modulo or not self._conventions.percent or _is_embedded(tokens, index):
            return None
        return self._conventions.percent[1:-1]

    def propose_conversion(self, tokens: Sequence[Token], index: int) -> Conversion | None:
        """Return the form of `tokens[index]` as a time or a quantity, or None if it would be unchanged."""
        text, unit = tokens[index].text, ""
        if time := TIME.fullmatch(text):
            category = CLOCK
            form = LocalisedNumber(
                time[1] + (self._conventions.time or time[2]) + time[3], self._describe_rule("time")
            )
            feature_flags = {"plainly a time": time[2] != ":" or text[0] == "0" or int(time[3]) % 15 == 0}
        elif (match := _QUANTITY.fullmatch(text)) and (
            quantity := self._localise_quantity(match, tokens, index)
        ):
            digits, unit, form = match["digits"], match["unit"] or "", quantity
            category = DOTTED if "." in digits and _DOTTED_NUMBER.fullmatch(digits) else SEPARATED
            feature_flags = {
                "money": bool(match["before"] or match["after"]),
                "signed": bool(match["sign"]),
                "below one": digits.startswith("0."),
                "grouped": self._conventions.source_decimal != ".",
                "a parameter": text[:-1] == "$",
                "a colour": bool(_RGB_COLOUR.fullmatch(digits)),
                "ends in a word": bool(unit) and not self._feature_extractor.is_unit(unit),
            }
        else:
            return None
        features = [name for name, is_present in feature_flags.items() if is_present]
        features += (
            f"is {text}",
            f"is like {_DIGIT.sub('9', text)}",
            *self._feature_extractor.extract_features(tokens, index, unit),
        )
        is_certain = category != CLOCK and self._is_certain_quantity(tokens, index, category, set(features))
        if (
            category == DOTTED
            and _MEASUREMENT_FEATURES.isdisjoint(features)
            and not _NAME_FEATURES.isdisjoint(features)
        ):
            # Keep only the preceding word, so that the memory's other quantities do not override a label.
            category, features = (
                NAMED,
                [
                    feature
                    for feature in features
                    if feature.startswith("follows") and not feature.endswith("_")
                ],
            )
        return Conversion(form, category, features, is_certain) if form.text != text else None

    def _is_certain_quantity(
        self, tokens: Sequence[Token], index: int, category: str, features: set[str]
    ) -> bool:
        """Return whether the number at `index` is a quantity, by its `category` and `features`."""
        if not features.isdisjoint(_CODE_FEATURES):
            return False
        if category == SEPARATED:
            return True
        is_time = any(
            self._conventions.weights.get(f"{DOTTED}: {feature}", 0) < _VETO_WEIGHT for feature in features
        )
        first_index = self._feature_extractor.find_list_end(tokens, index, -1)
        return not is_time and is_quantity(tokens, index, first_index, features)

    def _localise_quantity(
        self, match: regex.Match[str], tokens: Sequence[Token], index: int
    ) -> LocalisedNumber | None:
        parts, fields = _DASH.split(match["digits"]), set()
        if len(parts) > 3 or _IP_ADDRESS.fullmatch(parts[0]):
            return None
        unit = match["unit"] or "".join(token.text for token in tokens[index + 1 : index + 2])
        has_unit = self._feature_extractor.is_unit(unit) and unit.lower() not in self._conventions.scales
        for part_index in range(0, len(parts), 2):
            number = parse_number(parts[part_index], self._conventions.source_decimal)
            if not number or self._is_ambiguous(number, has_unit):
                return None
            parts[part_index] = self._format_number(number)
            fields |= {field for field in ("decimal", "group") if getattr(number, field)}
        digits, symbol = "".join(parts), match["before"] + (match["after"] or "").strip()
        if (
            len(symbol) == 1
            and self._conventions.currency
            and not match["unit"]
            and self._is_currency_movable(tokens, index)
        ):
            text = self._conventions.currency.replace("#", digits).replace("¤", symbol)
            fields.add("currency")
        else:
            text = match["before"] + digits + (match["after"] or match["unit"] or "")
        return LocalisedNumber(match["sign"] + text, "; ".join(map(self._describe_rule, sorted(fields))))

    def _is_ambiguous(self, number: ParsedNumber, has_unit: bool) -> bool:
        """Return whether `number` is a label such as `01.5`, or may follow other conventions.

        The evidence of other conventions is a foreign separator, or a form such as `40.000` without a unit.
        """
        is_foreign = number.decimal not in ("", "٫", self._conventions.source_decimal)
        is_foreign |= number.fraction == "000" and not has_unit
        return (number.integer[0] == "0" and len(number.integer) > 1) or (is_foreign and not number.group)

    def _is_currency_movable(self, tokens: Sequence[Token], index: int) -> bool:
        """Return whether the currency symbol may be moved, which it may not in `US$5` or `$5 million`."""
        if index and tokens[index - 1].end == tokens[index].start and tokens[index - 1].text.isupper():
            return False
        return not any(
            word.text.lower() in self._conventions.scales for word in tokens[index + 1 : index + 2]
        )

    def _format_number(self, number: ParsedNumber) -> str:
        integer, conventions = number.integer, self._conventions
        if number.group and (len(integer) > 4 or conventions.groups_four_digits):
            ends = range(len(integer) - 3, 0, -conventions.group_size)
            groups = [integer[max(end - conventions.group_size, 0) : end] for end in reversed(ends)]
            integer = (conventions.group or number.group).join([*groups, integer[-3:]])
        return integer + (
            (conventions.decimal or number.decimal) + number.fraction if number.fraction else ""
        )

    def _localise_date(self, date: re.Match[str], tokens: Sequence[Token]) -> LocalisedNumber:
        first, separator, second, year = date.groups()
        order = detect_date_order(date[0])
        if not order:
            # The segment's other dates take precedence over the memory's.
            orders = {detect_date_order(token.text) for token in tokens[:_MAX_DATE_SEARCH_TOKENS]} - {""}
            orders = orders or {self._conventions.source_date}
            order = orders.pop() if len(orders) == 1 else ""
        is_version = separator == "." and (
            order != "d.m.y" or not self._conventions.source_date.startswith("d")
        )
        is_valid = (
            all(1 <= int(part) <= 31 for part in (first, second))
            and min(int(first), int(second)) <= _MONTH_COUNT
        )
        if order[:1] not in ("d", "m") or is_version or not is_valid or not self._conventions.date:
            return LocalisedNumber(date[0], "copied: the order of day and month is not known")
        fields = {order[0]: first, order[2]: second, "y": year}
        width = 2 if self._conventions.date == "y-m-d" else 1
        text = "".join(
            fields[part].zfill(width) if part in fields else part for part in self._conventions.date
        )
        return LocalisedNumber(text, self._describe_rule("date"))

    def parse_ordinal(self, text: str) -> tuple[str, str] | None:
        """Return the digits and the suffix of `text`, or None if it is not a source ordinal."""
        match = ORDINAL.fullmatch(text)
        return (match[1], match[2]) if match and match[2] in self._conventions.source_endings else None

    def list_ordinal_options(self, digits: str) -> list[str]:
        """Return the suffix options of the ordinal with these `digits`, the default first."""
        other_suffixes = [
            suffix
            for suffix, last_digits in self._conventions.other_endings.items()
            if digits[-1] in last_digits
        ]
        return [DEFAULT_SUFFIX, NO_SUFFIX, *other_suffixes]

    def extract_ordinal_features(
        self, tokens: Sequence[Token], index: int, target_context: tuple[str, str]
    ) -> list[str]:
        """Return the features of the ordinal `tokens[index]`, from the source and from `target_context`."""
        before, after = (word.lower() for word in target_context)
        return [
            *self._feature_extractor.extract_features(tokens, index),
            f"has {len(tokens[index].text)} characters",
            f"written after {before}",
            f"written before {after}",
            f"written after …{before[-1:]}",
            f"written before …{after[-1:]}",
        ]

    def get_default_suffix(self, digits: str) -> str:
        """Return the target locale's suffix for the ordinal with these `digits`."""
        number = int(digits)
        return self._conventions.endings[min(number, ORDINAL_CYCLE + number % ORDINAL_CYCLE)]

    def _localise_ordinal(self, digits: str, suffix: str, features: list[str], after: str) -> LocalisedNumber:
        if not self.has_ordinal_suffixes:
            return LocalisedNumber(digits + suffix, "copied")
        option = predict_option(self._conventions.weights, self.list_ordinal_options(digits), features)
        suffix = {DEFAULT_SUFFIX: self.get_default_suffix(digits), NO_SUFFIX: ""}.get(option, option)
        rules = {
            DEFAULT_SUFFIX: "ordinal as in the locale",
            NO_SUFFIX: "ordinal left bare beside these words",
        }
        return LocalisedNumber(
            digits + ("" if suffix == after == "." else suffix), rules.get(option, "ordinal as in the memory")
        )

    def _describe_rule(self, field: str) -> str:
        name = {"decimal": "decimal separator", "group": "thousands separator"}.get(field, field)
        return f"{name} as in the {'memory' if field in self._conventions.learned else 'locale'}"


def detect_date_order(text: str) -> str:
    """Return the field order of the date `text`, such as `d/m/y`, if its day is over 12; otherwise ""."""
    date = DATE.fullmatch(text)
    if (
        not date
        or not 1 <= min(int(date[1]), int(date[3])) <= _MONTH_COUNT < max(int(date[1]), int(date[3])) <= 31
    ):
        return ""
    return date[2].join("dmy" if int(date[1]) > _MONTH_COUNT else "mdy")


def _would_change_value(draft: Draft, gaps: list[str], index: int, tokens: Sequence[Token]) -> bool:
    """Return whether attaching the preceding mark would change the value of the number at `index` of `draft`.

    The mark, which is detached in the source, would be read as a sign or would join two numbers.
    """
    mark, origin = draft.texts[index - 1], draft.origins[index]
    is_sign = mark in ("-", "−", "+", ".") and (index == 1 or bool(gaps[index - 1]))
    joins_numbers = (
        mark in (".", ",") and index > 1 and not gaps[index - 1] and draft.texts[index - 2][-1].isdecimal()
    )
    was_attached = (
        origin and tokens[origin - 1].text == mark and tokens[origin - 1].end == tokens[origin].start
    )
    return draft.texts[index][0].isdecimal() and (joins_numbers or (is_sign and not was_attached))


def _is_embedded(tokens: Sequence[Token], index: int) -> bool:
    """Return whether `tokens[index]` is part of a larger expression, as in `GPT-3.5`, `f(1.5)` and `1e-5`."""
    token, previous_index = tokens[index], index
    rest = tokens[index + 1 : index + 3]
    if token.text[-1] == "e" and len(rest) == 2 and rest[0].text in "-+" and rest[1].start == token.end + 1:
        return True
    if unicodedata.category(token.text[0]) == "Sc" and len(token.text) > 2:
        return False  # US$5.50
    while previous_index and tokens[previous_index - 1].end == tokens[previous_index].start:
        previous_index -= 1
        if (
            is_unspaced(tokens[previous_index].text)
            or unicodedata.east_asian_width(tokens[previous_index].text[0]) in "WF"
        ):
            break
        if index - previous_index > 3 or not (
            tokens[previous_index].text in _OPENING_MARKS or tokens[previous_index].text[-1] in "'’"
        ):
            return True
    return False
