"""The PO and POT format. Only the lines of new translations and of the header change."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, starmap
from pathlib import Path

from phrasewright.documents.document import Document, Filled, Unit, is_modified, resolve_state
from phrasewright.errors import InputError
from phrasewright.formats.catalogue import Catalogue, Entry, format_comment, format_field, read_catalogue
from phrasewright.formats.compression import iter_file_chunks
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.direction import is_compatible_language, parse_language_label
from phrasewright.formats.plural_forms import (
    Plurals,
    create_form_context,
    is_count_removable,
    list_form_sources,
    parse_plurals,
)
from phrasewright.formats.po import RECORD_PREFIX, build_header_fields, get_newline_edges, read_form_state
from phrasewright.formats.segment_state import PERSON_DRAFT, SegmentText, format_records


def read_po_document(path: Path, languages: tuple[str, str], encoding: str | None) -> Document:
    """Return the catalogue at `path` as a document, or raise `InputError` if it is not for `languages`."""
    catalogue = read_catalogue(path, languages, encoding)
    source, target = (
        parse_language_label(catalogue.get_header_field(name)) for name in ("X-Source-Language", "Language")
    )
    # Some projects keep their template as a catalogue in the source language, with nothing translated.
    is_blank = not any(any(entry.forms) for entry in catalogue.entries)
    is_template = target is None or (
        is_blank and is_compatible_language(languages[0], target) and target != languages[1]
    )
    if not is_compatible_language(languages[0], source) or not (
        is_template or is_compatible_language(languages[1], target)
    ):
        raise InputError(
            f"{path} is to be translated {f'from {source} ' if source else ''}to {target or 'any language'}, "
            f"but the engine translates from {languages[0]} to {languages[1]}. "
            "Use an engine for the file's languages, or translate the .pot template."
        )
    settings = build_header_fields(languages[1])
    if not is_template:
        del settings["Language"]
    if parse_plurals(catalogue.get_header_field("Plural-Forms")) and not (is_template and is_blank):
        del settings["Plural-Forms"]
    return _PoDocument(catalogue, settings, "\r\n" if b"\r\n" in next(iter_file_chunks(path), b"") else "\n")


class _PoDocument:
    def __init__(self, catalogue: Catalogue, settings: dict[str, str], newline: str) -> None:
        self._catalogue, self._settings, self._newline = catalogue, settings, newline
        rule = settings.get("Plural-Forms") or catalogue.get_header_field("Plural-Forms")
        plurals = parse_plurals(rule) or Plurals(2)
        self._sources = [list_form_sources(entry, plurals) for entry in catalogue.entries]
        self.units = [
            Unit(
                source,
                text or None,
                _build_context(entry, form, plurals),
                read_form_state(entry, form, source),
            )
            for entry, sources in zip(catalogue.entries, self._sources, strict=True)
            for form, (source, text) in enumerate(
                zip(sources, _pad_forms(entry.forms, len(sources)), strict=False)
            )
        ]

    def render(self, translations: Sequence[Filled | None]) -> bytes:
        """Return the catalogue as UTF-8, with one of `translations` for each unit."""
        if len(translations) != len(self.units):
            raise ValueError(f"{len(translations)} translations were given for {len(self.units)} units")
        original_lines, header = self._catalogue.lines, self._catalogue.header or Entry()
        changes = [(header, self._format_header())]
        remaining = zip(self.units, translations, strict=True)
        for entry, sources in zip(self._catalogue.entries, self._sources, strict=True):
            forms = [
                (unit, filled and filled._replace(text=_match_edge_newlines(filled.text, unit.source)))
                for unit, filled in islice(remaining, len(sources))
            ]
            if any(starmap(is_modified, forms)):
                changes.append((entry, _format_entry(entry, original_lines, forms)))
        lines: list[str] = []
        position = 0
        for entry, new_lines in sorted(changes, key=lambda change: change[0].end):
            lines += [*original_lines[position : entry.start], *new_lines]
            position = entry.end
        return self._newline.join([*lines, *original_lines[position:], ""]).encode()

    def _format_header(self) -> list[str]:
        header, original_lines = self._catalogue.header, self._catalogue.lines
        text = original_text = header.forms[0] if header else ""
        for name, value in self._settings.items():
            if self._catalogue.get_header_field(name).lower() != value.lower():
                text, replacement_count = re.subn(rf"(?im)^{name}:.*", f"{name}: {value}", text)
                text = text if replacement_count else f"{text.rstrip()}\n{name}: {value}\n".lstrip()
        if header is None:
            return ['msgid ""', *format_field("msgstr", text), ""]
        if text == original_text:
            return list(original_lines[header.start : header.end])
        comments = _set_fuzzy_flag(header, original_lines, fuzzy=False)
        return [
            *comments,
            *original_lines[header.keyword_start : header.translation_start],
            *format_field("msgstr", text),
        ]


def _build_context(entry: Entry, form: int, plurals: Plurals) -> Context:
    context = NO_CONTEXT
    if (plural := entry.fields.get("msgid_plural")) is not None:
        context = create_form_context(form, plurals.list_numbers(form), plural)
        if context.implied_numbers and not is_count_removable(entry):
            context = Context(None, form)
    return replace(context, name=entry.fields.get("msgctxt"), is_java="java-format" in entry.flags)


def _format_entry(
    entry: Entry, original_lines: Sequence[str], updates: list[tuple[Unit, Filled | None]]
) -> list[str]:
    forms, states = _pad_forms(entry.forms, len(updates)), list(starmap(resolve_state, updates))
    notes = []
    for index, (unit, filled) in enumerate(updates):
        if filled is not None:
            # A fuzzy translation may be a person's draft, so a comment preserves it when it is replaced.
            is_generated = not filled.confirmed and filled.draft_state != PERSON_DRAFT
            if is_generated and not unit.needs_draft() and unit.translation != filled.text:
                notes += format_comment(" ", f"Was: {unit.translation}")
            forms[index] = filled.text
    # Where several forms translate the same plural, a memory gives one text for all, whatever their endings.
    plural = entry.fields.get("msgid_plural")
    plural_translations = {
        index: filled for index, (unit, filled) in enumerate(updates) if unit.source == plural
    }
    if len(plural_translations) > 1 and len(set(plural_translations.values())) == 1:
        for index, filled in plural_translations.items():
            if filled and filled.confirmed and filled.text != updates[index][0].translation:
                states[index] = PERSON_DRAFT
    # The flag is for the whole entry, and msgfmt would treat an empty form as a translation.
    is_fuzzy = not all(forms) or not all(state.is_confirmed for state in states)
    texts = (SegmentText(str(index), unit.source, forms[index]) for index, (unit, _) in enumerate(updates))
    if is_fuzzy and (records := format_records(zip(texts, states, strict=True), PERSON_DRAFT)):
        notes.append(RECORD_PREFIX + records)
    comments = [
        line
        for line in _set_fuzzy_flag(entry, original_lines, is_fuzzy)
        if not line.lstrip().startswith(RECORD_PREFIX)
    ]
    keywords = (
        [f"msgstr[{index}]" for index in range(len(forms))] if "msgid_plural" in entry.fields else ["msgstr"]
    )
    fields = [line for pair in zip(keywords, forms, strict=True) for line in format_field(*pair)]
    return [*notes, *comments, *original_lines[entry.keyword_start : entry.translation_start], *fields]


def _set_fuzzy_flag(entry: Entry, original_lines: Sequence[str], fuzzy: bool) -> list[str]:
    """Return the comments of `entry` with the flag set to `fuzzy`. A change drops the previous source."""
    comments = list(original_lines[entry.start : entry.keyword_start])
    if fuzzy == ("fuzzy" in entry.flags):
        return comments
    flags = ["fuzzy"] * fuzzy + [flag for flag in entry.flags if flag != "fuzzy"]
    other_comments = [line for line in comments if not line.lstrip().startswith(("#,", "#|"))]
    return other_comments + format_comment(",", ", ".join(flags))


def _match_edge_newlines(text: str, source: str) -> str:
    """Return `text` with a leading and a trailing newline where `source` has one, as msgfmt requires."""
    if not text or get_newline_edges(text) == get_newline_edges(source):
        return text
    has_leading_newline, has_trailing_newline = get_newline_edges(source)
    return "\n" * has_leading_newline + text.strip("\n") + "\n" * has_trailing_newline


def _pad_forms(forms: list[str], count: int) -> list[str]:
    """Return `forms` padded to `count`. Additional forms are kept only if one of them is not empty."""
    return [*forms, *[""] * count][: len(forms) if any(forms[count:]) else count]
