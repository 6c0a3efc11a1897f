"""Select the gettext catalogues to read from a directory that has many languages and variants."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from phrasewright.formats.catalogue import read_catalogue
from phrasewright.formats.direction import is_compatible_language, parse_language_label
from phrasewright.formats.po import get_catalogue_languages, get_installed_language
from phrasewright.text.languages import find_closest_variants, get_base_language


def find_excluded_catalogues(
    paths: Sequence[Path], languages: tuple[str, str], encoding: str | None
) -> set[Path]:
    """Return the `paths` that match `languages` but that the other catalogues supersede or rule out."""
    variant_groups: defaultdict[tuple[str, ...], dict[Path, str]] = defaultdict(dict)
    without_source = set()  # in the target language, from a source that they do not name
    source_is_translation = False
    for path in paths:
        if not any(is_compatible_language(code, get_installed_language(path)) for code in languages):
            continue
        catalogue = read_catalogue(path, languages, encoding)
        source_code, code = get_catalogue_languages(catalogue, path)
        if code is None:
            continue
        if not (
            language := next(
                (language for language in languages[::-1] if is_compatible_language(language, code)), None
            )
        ):
            continue
        variant_groups[language, *_strip_language(path, code)][path] = code
        if source_code is None and language == languages[1]:
            without_source.add(path)
        elif source_code is None and get_base_language(language) != "en":
            is_copy = [
                entry.forms[0] == entry.fields["msgid"] for entry in catalogue.entries if entry.forms[0]
            ]
            source_is_translation |= 2 * sum(is_copy) < len(is_copy)
    distant_variants = {
        path
        for key, codes in variant_groups.items()
        for path in codes.keys() - find_closest_variants(key[0], codes)
    }
    # Where the messages have been translated into the source language, they are not written in it.
    return distant_variants | (without_source if source_is_translation else set())


def _strip_language(path: Path, code: str) -> list[str]:
    """Return the components of `path` without the language `code`.

    The result is equal for `pt/LC_MESSAGES/app.mo` and `pt_BR/LC_MESSAGES/app.mo`, or `pt.po` and `pt_BR.po`.
    """
    parts = (part for name in path.parts for part in re.split(r"\.", name))
    return [part for part in parts if parse_language_label(part) != code]
