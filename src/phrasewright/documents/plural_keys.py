"""Plural forms that are separate keys of a catalogue: i18next's `files_one`, or Rails's `files.one`."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from phrasewright.formats.plural_forms import add_count, get_plurals
from phrasewright.text.languages import get_base_language
from phrasewright.text.plurals import (
    CATEGORIES,
    get_samples,
    list_required_categories,
    select_source_category,
)

type KeyPath = tuple[str | int, ...]  # keys and list indices, from the outermost value inwards

_PLURAL_KEY = re.compile(rf"(.*_|)({'|'.join(CATEGORIES)})", re.DOTALL)
_COUNT = re.compile(r"\{[ \-]*count\b")
# The languages whose numbered suffixes in i18next's JSON v3 equal the indices of `get_plurals`.
_NUMBERED_LANGUAGE = re.compile(
    "ar|be|bo|bs|cs|gd|hr|ht|id|ja|jbo|km|ko|lo|lt|ms|pl|ro|ru|sah|sk|sr|su|th|tt|uk|vi|wo|zh"
)


class PluralGroup(NamedTuple):
    """The keys under `parent` that consist of `prefix` and a plural category."""

    parent: KeyPath
    prefix: str
    values: dict[str, str]  # by category

    @property
    def is_ordinal(self) -> bool:
        """Return whether `prefix` has i18next's marker for ordinal forms."""
        return self.prefix.endswith("_ordinal_")

    def get_path(self, category: str) -> KeyPath:
        """Return the path of the key for `category`."""
        return *self.parent, self.prefix + category

    def select_value(self, category: str, languages: Sequence[str]) -> str:
        """Return the source text that the target's `category` is translated from."""
        if category == "zero" and "zero" in self.values:
            return self.values["zero"]
        return self.values[select_source_category(category, self.values, languages, self.is_ordinal)]

    def adapt_values(self, languages: Sequence[str]) -> dict[str, str]:
        """Return the source text for each category of the target language.

        `zero` is kept, because i18next and Rails select it for 0 in every language.
        """
        samples = get_samples(languages[1], self.is_ordinal)
        if not samples or languages[0] == languages[1]:
            return self.values
        result = {"zero": self.values["zero"]} if "zero" in self.values else {}
        for category, numbers in samples.items():
            text = self.select_value(category, languages)
            result[category] = add_count(text, self.values["other"]) if len(numbers) > 1 else text
        return result


class V3Form(NamedTuple):
    """A plural form of the target language in i18next's JSON v3: `files`, `files_plural` or `files_2`."""

    path: KeyPath
    form: int
    numbers: list[int]
    source: str
    plural_source: str


def find_v3_forms(values: Mapping[KeyPath, str], language: str) -> dict[KeyPath, list[V3Form]]:
    """Return the forms that `language` needs, by the path of each `_plural` key that displays the count."""
    forms_by_path = {}
    for path, plural in values.items():
        if not (path and isinstance(path[-1], str) and path[-1].endswith("_plural")):
            continue
        parent, key = path[:-1], path[-1].removesuffix("_plural")
        if (singular := values.get((*parent, key))) is None or not _COUNT.search(plural):
            continue
        plurals = get_plurals(language)
        if _NUMBERED_LANGUAGE.fullmatch(get_base_language(language)):
            suffixes = [f"_{form}" for form in range(plurals.form_count)]
        else:
            suffixes = ["", "_plural"] if plurals.form_count == 2 else []
        forms = forms_by_path[path] = list[V3Form]()
        for form, suffix in enumerate(suffixes):
            numbers = plurals.list_numbers(form)
            source = singular if 1 in numbers and len(suffixes) > 1 else plural
            source = add_count(source, plural) if len(numbers) > 1 else source
            forms.append(V3Form((*parent, key + suffix), form, numbers, source, plural))
    return forms_by_path


def find_plural_groups(values: Mapping[KeyPath, str], language: str) -> list[PluralGroup]:
    """Return the groups of keys that have exactly the plural categories of `language`.

    So `step_one`, `step_two` and `step_other` are no group in English, and neither is `gender_other`.
    """
    candidates = defaultdict[tuple[KeyPath, str], dict[str, str]](dict)
    for path, value in values.items():
        if path and isinstance(path[-1], str) and (match := _PLURAL_KEY.fullmatch(path[-1])):
            candidates[path[:-1], match[1]][match[2]] = value
    groups = [PluralGroup(*key, members) for key, members in candidates.items() if "other" in members]
    return [
        group
        for group in groups
        if group.values.keys() >= set(list_required_categories(language, group.is_ordinal))
        and group.values.keys() <= {"zero", *get_samples(language, group.is_ordinal)}
        and (len(group.values) > 1 or _COUNT.search(group.values["other"]))
    ]
