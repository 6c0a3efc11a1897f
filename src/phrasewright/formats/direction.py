"""Parse the languages that a file declares, and match them with the requested languages."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.text.languages import (
    check_language,
    find_closest_variants,
    find_language_code,
    get_base_language,
)

OTHER_LANGUAGES = "in other languages"

_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}  # gettext's `sr@latin`
_LOCALE = re.compile(
    r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8})*)(?:-x-.*|\.[\w-]+)?(?:@([a-z]{2,8})\w*)?", re.I | re.A
)


class OtherLanguagesError(InputError):
    """A valid file for another language pair. It is skipped when a directory is read."""


class DeclaredLanguages(NamedTuple):
    """All source codes and all target codes that one or more files declare."""

    sources: set[str]
    targets: set[str]

    @classmethod
    def from_codes(cls, source: str | None, target: str | None) -> DeclaredLanguages:
        """Return the declaration of one `source` and one `target`, either of which may be None."""
        return cls({source} if source else set(), {target} if target else set())

    @classmethod
    def union(cls, parts: Iterable[DeclaredLanguages]) -> DeclaredLanguages:
        """Return the union of the declarations in `parts`."""
        merged = cls(set(), set())
        for part in parts:
            merged.sources.update(part.sources)
            merged.targets.update(part.targets)
        return merged

    def resolve_pair(self) -> tuple[str | None, str | None]:
        """Return the language of each side, or None unless it is unique: `es` for `es-ES` and `es-MX`."""
        sides = (codes if len(codes) < 2 else set(map(get_base_language, codes)) for codes in self)
        source, target = (min(codes) if len(codes) == 1 else None for codes in sides)
        return source, None if target == source else target


@lru_cache(maxsize=4096)
def parse_language_label(label: str | None) -> str | None:
    """Return the standard code for a `label` such as `EN-us`, `es_ES.UTF-8`, `sr@latin` or `Spanish`."""
    if not (locale := _LOCALE.fullmatch((label or "").strip())):
        return find_language_code(label) if label else None
    base, subtags, modifier = locale.groups("")
    if modifier in _MODIFIERS:
        return check_language(f"{base}-{_MODIFIERS[modifier]}{subtags}")
    return check_language(f"{base}{subtags}-{modifier}".rstrip("-"))


@lru_cache(maxsize=4096)
def is_compatible_language(requested: str, code: str | None) -> bool:
    """Return whether `code` can substitute for `requested`: `es-MX` for `es-ES`, not `zh-TW` for `zh-CN`."""
    if code is None:
        return True
    base = get_base_language(requested)
    return get_base_language(code) == base and (
        base in (requested, code) or requested == code or _get_script(requested) == _get_script(code)
    )


@lru_cache(maxsize=1024)
def choose_variants(codes: tuple[str | None, ...], languages: tuple[str, str]) -> tuple[list[int], list[int]]:
    """Return the indices in `codes` of the closest variant of each of `languages`. The first wins a tie."""
    chosen = []
    chosen_indices: list[int] = []
    for requested, other in (languages, languages[::-1]):
        candidates = {
            index: code
            for index, code in enumerate(codes)
            if code
            and is_compatible_language(requested, code)
            and index not in chosen_indices
            and (code != other or other == requested)
        }
        closest = find_closest_variants(requested, candidates)
        chosen_indices = [index for index in closest if codes[index] == codes[closest[0]]]
        chosen.append(chosen_indices)
    return chosen[0], chosen[1]


def is_reversed(declared: tuple[str | None, str | None], requested: tuple[str, str]) -> bool | None:
    """Return whether the `declared` pair is the reverse of `requested`, or None if neither order matches."""
    if declared != requested[::-1] and all(map(is_compatible_language, requested, declared, strict=True)):
        return False
    return (
        True
        if all(declared) and all(map(is_compatible_language, requested[::-1], declared, strict=True))
        else None
    )


def create_other_languages_error(
    name: object, declared: Iterable[str | None], requested: tuple[str, str]
) -> InputError:
    """Return the error for the file `name`, which has the `declared` languages and not `requested`."""
    codes = list(dict.fromkeys(filter(None, declared)))
    listed = ", ".join(codes[:12]) + (" and others" if codes[12:] else "")
    return OtherLanguagesError(
        f"{name} has no {'-'.join(requested)} translations: its languages are {listed or 'not stated'}. "
        "Check the source and target languages."
    )


def _get_script(code: str) -> str:
    from babel.core import get_global

    base, *subtags = code.split("-")
    likely = get_global("likely_subtags")
    likely_locale = likely.get("_".join([base, *subtags[:1]])) or likely.get(base, "")
    return next((tag for tag in [*subtags, *likely_locale.split("_")] if len(tag) == 4 and tag.istitle()), "")
