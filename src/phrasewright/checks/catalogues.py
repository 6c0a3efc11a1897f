"""Read the pairs of PO, XLIFF and JSON files for checking: drafts included, and by key and plural form."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from phrasewright.checks.findings import Finding
from phrasewright.checks.pairs import AnnotatedPairFile, OptionalCount, PairOptions, select_plural_source
from phrasewright.documents.catalogue import read_strings, select_messages
from phrasewright.documents.plural_keys import KeyPath, find_plural_groups, find_v3_forms
from phrasewright.documents.spliced import decode_text_file, read_bytes
from phrasewright.formats.catalogue import Entry, read_catalogue
from phrasewright.formats.direction import is_reversed
from phrasewright.formats.pair_collector import UNTRANSLATED
from phrasewright.formats.pair_file import PairFile
from phrasewright.formats.plural_forms import (
    Plurals,
    get_plurals,
    is_count_removable,
    parse_plurals,
)
from phrasewright.formats.po import count_obsolete, get_catalogue_languages, get_newline_edges, read_po
from phrasewright.formats.xliff import read_xliff
from phrasewright.text.message_format import has_selection
from phrasewright.text.plurals import get_samples, list_required_categories


class _Row(NamedTuple):
    source: str
    target: str
    line: int
    options: PairOptions


class _Value(NamedTuple):
    text: str
    line: int


def read_xliff_pairs(path: Path, source: str, target: str, encoding: str | None) -> PairFile:
    """Return a pair for each segment that has a target, including machine drafts."""
    file = read_xliff(path, source, target, encoding, include_drafts=True)
    options = [PairOptions(**(details.metadata or {})) for details in file.details]
    return AnnotatedPairFile(**vars(file), options=options)


def read_po_pairs(path: Path, source: str, target: str, encoding: str | None) -> PairFile:
    """Return a pair for each form of each entry that has a translation, fuzzy or not."""
    catalogue = read_catalogue(path, (source, target), encoding)
    if is_reversed(get_catalogue_languages(catalogue, path), (source, target)) is not False:
        return read_po(path, source, target, encoding)  # swaps the sides, or raises a language mismatch
    plurals = parse_plurals(catalogue.get_header_field("Plural-Forms"))
    translated = [entry for entry in catalogue.entries if any(entry.forms)]
    rows = [row for entry in translated for row in _iter_forms(entry, plurals, target)]
    skipped = {UNTRANSLATED: len(catalogue.entries) - len(translated), "obsolete": count_obsolete(catalogue)}
    return _build_file(path.name, rows, skipped)


def _iter_forms(entry: Entry, declared_plurals: Plurals | None, language: str) -> Iterator[_Row]:
    singular, plural, forms = entry.fields["msgid"], entry.fields.get("msgid_plural"), entry.forms
    plurals = declared_plurals or get_plurals(language)
    for form, target in enumerate(forms):
        source, findings = singular, []
        options = PairOptions(is_confirmed="fuzzy" not in entry.flags, is_java="java-format" in entry.flags)
        if plural is not None:
            numbers = plurals.list_numbers(form)
            source = singular if 1 in numbers and len(forms) > 1 else plural
            source, count = select_plural_source(source, plural, target, numbers, is_count_removable(entry))
            options = options._replace(key=f"msgstr[{form}]", optional_count=count)
            if form == 0 and declared_plurals and len(forms) != declared_plurals.form_count:
                form_count = declared_plurals.form_count
                message = f"The entry has {len(forms)} forms, but Plural-Forms declares {form_count}."
                findings.append(Finding("plural", message, ((0, len(source)),)))
        if target and get_newline_edges(singular) != get_newline_edges(target):
            message = "Only one side starts or ends with a line break, which msgfmt refuses."
            findings.append(Finding("syntax", message, (), ((0, len(target)),)))
        yield _Row(source, target, entry.keyword_start + 1, options._replace(findings=findings))


def read_json_pairs(paths: Sequence[Path], languages: Sequence[str], encoding: str | None) -> PairFile:
    """Return the strings of two catalogues paired by key, with a finding for each key that only one has."""
    sources, targets = (_read_values(*side, encoding) for side in zip(paths, languages, strict=True))
    is_icu = any(has_selection(value.text) for value in sources.values())
    expected = _list_expected_sources(sources, targets, languages)
    rows = []
    for path in expected | targets:
        options = PairOptions(_format_key(path), is_icu=is_icu)
        source, count = expected.get(path, ("", None))
        target, line = targets.get(path, ("", 0))
        if path not in targets:
            finding = Finding("key", f"The key “{options.key}” is missing from the translation.")
        elif path not in expected:
            finding = Finding("key", f"The key “{options.key}” is not in the source.")
        else:
            rows.append(_Row(source, target, line, options._replace(optional_count=count)))
            continue
        rows.append(_Row(source, target, line, options._replace(findings=[finding], is_paired=False)))
    return _build_file(str(paths[1]), rows, {})


def _read_values(path: Path, language: str, encoding: str | None) -> dict[KeyPath, _Value]:
    file = decode_text_file(path, read_bytes(path), language, encoding)
    values, line, position = {}, 1, 0
    for string in select_messages(read_strings(file)):
        line, position = line + file.text.count("\n", position, string.span.start), string.span.start
        values[string.path] = _Value(string.value, line)
    return values


def _list_expected_sources(
    sources: Mapping[KeyPath, _Value], targets: Mapping[KeyPath, _Value], languages: Sequence[str]
) -> dict[KeyPath, tuple[str, OptionalCount | None]]:
    """Return the source of each key that the translation must have, or may have and does."""
    texts = {path: value.text for path, value in sources.items()}
    expected: dict[KeyPath, tuple[str, OptionalCount | None]] = {path: (texts[path], None) for path in texts}
    for group in find_plural_groups(texts, languages[0]):
        samples = {"zero": (0,), **get_samples(languages[1], group.is_ordinal)}
        required = {"other", *list_required_categories(languages[1], group.is_ordinal)}
        required |= group.values.keys() & {"zero"}
        for category in {"zero": None, **group.values, **samples}:
            path = group.get_path(category)
            if path in targets or category in required:
                text, plural = group.select_value(category, languages), group.values["other"]
                target = targets[path].text if path in targets else ""
                numbers = samples.get(category, (1,))
                expected[path] = select_plural_source(text, plural, target, numbers)
            else:
                expected.pop(path, None)
    for plural_path, forms in find_v3_forms(texts, languages[1]).items():
        if forms and forms[-1].path != plural_path:  # numbered keys make the source's two keys optional
            for path in (plural_path, (*plural_path[:-1], str(plural_path[-1]).removesuffix("_plural"))):
                if path not in targets:
                    expected.pop(path, None)
        for form in forms:
            target = targets[form.path].text if form.path in targets else ""
            expected[form.path] = select_plural_source(form.source, form.plural_source, target, form.numbers)
    return expected


def _format_key(path: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")


def _build_file(origin: str, rows: Sequence[_Row], skipped: Mapping[str, int]) -> AnnotatedPairFile:
    return AnnotatedPairFile(
        origin,
        [row.source for row in rows],
        [row.target for row in rows],
        [row.line for row in rows],
        skipped=+Counter(skipped),
        options=[row.options for row in rows],
    )
