"""gettext's plural forms: the rule of a header or a language, and the text that each form translates."""

import gettext
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from phrasewright.formats.catalogue import Entry
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.text.counts import find_count_token
from phrasewright.text.numbers import get_tokenizer
from phrasewright.text.plurals import MAX_SAMPLE, get_sample, get_samples, insert_count, is_count_implied
from phrasewright.text.tokens import TokenKind

_RULE = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]*)")
_UNNAMED_DIRECTIVE = re.compile(r"%(?![%({<]|\d+(?:\$|%?$))")
# msgfmt requires every argument in every form: always, or if the arguments are unnamed.
_STRICT_FORMATS = frozenset({"lisp-format", "lua-format", "qt-format", "scheme-format"})
_TUPLE_FORMATS = frozenset({"python-format", "ruby-format"})


class Plurals(NamedTuple):
    form_count: int
    forms: tuple[int, ...] = (1, 0) + (1,) * (MAX_SAMPLE - 2)  # indexed by number; by default, English

    def get_form(self, number: int) -> int:
        """Return the index of the form that serves `number`."""
        return self.forms[number if number < MAX_SAMPLE else MAX_SAMPLE - 100 + number % 100]

    def list_numbers(self, form: int) -> list[int]:
        """Return the numbers below `MAX_SAMPLE` that `form` serves."""
        return [number for number, selected in enumerate(self.forms) if selected == form]


@lru_cache(maxsize=256)
def parse_plurals(rule: str) -> Plurals | None:
    """Return the rule of a Plural-Forms header, or None if it is missing or a template's."""
    if not (match := _RULE.search(rule)):
        return None
    try:
        return Plurals(int(match[1]), tuple(map(gettext.c2py(match[2].strip()), range(MAX_SAMPLE))))
    except ValueError, ArithmeticError, SyntaxError:
        return Plurals(int(match[1]))


@cache
def get_plurals(language: str) -> Plurals:
    """Return the standard rule of `language`."""
    return parse_plurals(get_plural_rule(language)) or Plurals(2)


def get_form_index(number: float, language: str) -> int:
    """Return the standard form for `number`. Fractions, which gettext lacks, have an index of their own."""
    plurals = get_plurals(language)
    if isinstance(number, int):
        return plurals.get_form(number)
    return plurals.form_count


def get_plural_context(
    selector: str, language: str, is_ordinal: bool = False, plural: str | None = None
) -> Context:
    """Return the context of a CLDR category of `language`, or of an ICU selector such as `=0`."""
    number = get_sample(selector, language, is_ordinal)
    if number is None:
        return NO_CONTEXT
    if is_ordinal:
        return Context(ordinal=int(number))
    numbers = get_samples(language).get(selector, (number,))
    return create_form_context(get_form_index(number, language), numbers, plural)


def create_form_context(form: int, numbers: Sequence[float], plural: str | None = None) -> Context:
    """Return the context of the plural `form` for `numbers`. `plural` is the source for other numbers."""
    if numbers and is_count_implied(numbers):
        return Context(None, form, implied_numbers=tuple(numbers), plural_source=plural)
    return Context(None, form)


def get_plural_rule(language: str) -> str:
    """Return the Plural-Forms header of `language`, or the English rule if Babel does not list it."""
    from babel.messages.plurals import DEFAULT_PLURAL, PLURALS

    code = language.replace("-", "_")
    form_count, rule = (
        PLURALS.get(code) or PLURALS.get(code.partition("_")[0]) or _get_cldr_rule(code) or DEFAULT_PLURAL
    )
    if "% 1000000" in rule and form_count == 3:
        # CLDR gives the Romance languages a form for whole millions, which gettext's own table does not.
        form_count, rule = 2, "(n > 1)" if gettext.c2py(rule)(0) == 0 else "(n != 1)"
    return f"nplurals={form_count}; plural={rule};"


def list_form_sources(entry: Entry, plurals: Plurals) -> list[str]:
    """Return the text that each form translates. A form that serves 1 and other numbers shows the count."""
    if "msgid_plural" not in entry.fields:
        return [entry.fields["msgid"]]
    singular, plural = entry.fields["msgid"], entry.fields["msgid_plural"]
    sources, form = [plural] * plurals.form_count, plurals.get_form(1)
    if form < plurals.form_count > 1:
        is_implied = plurals.forms.count(form) == 1 and is_count_removable(entry)
        sources[form] = singular if is_implied else add_count(singular, plural)
    return sources


def is_count_removable(entry: Entry) -> bool:
    """Return whether the format string of a plural entry stays valid without its count."""
    singular, plural = entry.fields["msgid"], entry.fields["msgid_plural"]
    count = find_count(singular, plural)
    if count is None or not _STRICT_FORMATS.isdisjoint(entry.flags):
        return count is None
    unnamed = [
        token.text
        for token in get_tokenizer("en").tokenize(plural)
        if token.kind is TokenKind.PLACEHOLDER and _UNNAMED_DIRECTIVE.match(token.text)
    ]
    return count not in unnamed or (count == unnamed[-1] and _TUPLE_FORMATS.isdisjoint(entry.flags))


def find_count(singular: str, plural: str) -> str | None:
    """Return the placeholder of `plural` for the number, preferably one that `singular` lacks."""
    tokens = get_tokenizer("en").tokenize(plural)
    token = find_count_token([token for token in tokens if token.text not in singular]) or find_count_token(
        tokens
    )
    return token.text if token else None


def add_count(singular: str, plural: str) -> str:
    """Return `singular` with the count of `plural`, if it lacks that."""
    count = find_count(singular, plural)
    return insert_count(singular, plural, count) if count else singular


def _get_cldr_rule(code: str) -> tuple[int, str] | None:
    from babel import Locale, localedata
    from babel.plural import to_gettext

    base = code.partition("_")[0]
    match = _RULE.search(to_gettext(Locale(base).plural_form)) if localedata.exists(base) else None
    return (int(match[1]), match[2]) if match else None
