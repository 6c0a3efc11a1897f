"""Termbases in TBX (ISO 30042). Those of 2008 and 2019 and TBX-Min are read; the first is written.

A concept's metadata has the entry's fields by their data category, such as `subjectField`. Under `languages`
are those of each language (`source`, `target` or another's code), and under its `terms` those of each term.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from phrasewright.formats.compression import iter_file_chunks
from phrasewright.formats.concept import Concept
from phrasewright.formats.concept_remainder import compute_concept_remainder, restore_concept
from phrasewright.formats.direction import (
    choose_variants,
    create_other_languages_error,
    is_compatible_language,
    parse_language_label,
)
from phrasewright.formats.glossary_status import Status, get_term_status
from phrasewright.formats.remainder import from_json, get_typed_value, to_json
from phrasewright.formats.xml import (
    ILLEGAL_CHARACTER,
    XML_LANG,
    Element,
    escape_xml,
    format_element,
    get_element_text,
    get_local_name,
    iter_xml,
    parse_xml,
)

_LANGUAGE_TAGS = ("langSet", "langSec")
_TERM_TAGS = ("tig", "ntig", "termSec")
_STATUS = "administrativeStatus"
_PREFERRED, _ADMITTED, _DEPRECATED = (
    f"{word}Term-admn-sts" for word in ("preferred", "admitted", "deprecated")
)
_REMAINDER_NOTE_PREFIX = "Phrasewright: "
_DO_NOT_TRANSLATE_NOTE = "Do not translate."  # TBX has no data category for it.
_TERM_NOTES = (_STATUS, "partOfSpeech", "grammaticalGender", "termType", "geographicalUsage", "termLocation")
_TAG_BY_CATEGORY = {
    **dict.fromkeys(["subjectField", "definition", "context", "explanation"], "descrip"),
    **dict.fromkeys(["source", "customerSubset", "projectSubset", "productSubset"], "admin"),
}
_DOCUMENT_START = """<?xml version="1.0" encoding="UTF-8"?>
<martif type="TBX" xml:lang="{}">
<martifHeader><fileDesc><sourceDesc><p>Phrasewright</p></sourceDesc></fileDesc></martifHeader>
<text><body>
"""


def read_tbx(path: Path, languages: tuple[str, str], encoding: str | None) -> list[Concept]:
    """Return the concepts in the TBX file at `path` that have a term in the first of `languages`."""
    concepts, seen_codes = [], set[str | None]()
    tags, roots = ["termEntry", "conceptEntry"], ["tbx", "martif", "TBX"]
    for entry in iter_xml(iter_file_chunks(path), str(path), tags, encoding, roots):
        seen_codes.update(
            _get_language(section) for section in entry if get_local_name(section) in _LANGUAGE_TAGS
        )
        concepts.append(_parse_concept(entry, languages))
    codes = sorted(filter(None, seen_codes))
    source, target = (any(is_compatible_language(language, code) for code in codes) for language in languages)
    # A list of names and definitions may well be in the source language alone.
    if concepts and not (
        source and (target or all(is_compatible_language(languages[0], code) for code in codes))
    ):
        raise create_other_languages_error(path, codes, languages)
    return [concept for concept in concepts if concept.sources]


def write_tbx(file: BinaryIO, concepts: Iterable[Concept], languages: tuple[str, str]) -> list[str]:
    """Write `concepts` to `file` as TBX 2008. Return notes for the user."""
    file.write(_DOCUMENT_START.format(languages[0]).encode())
    replaced_count = 0
    for concept in concepts:
        content = _format_entry_content(concept, languages)
        parsed = _parse_concept(
            parse_xml(format_element("termEntry", {}, content).encode(), "the export").getroot(), languages
        )
        if remainder := compute_concept_remainder(concept, parsed):
            content = (
                "\n  "
                + format_element("note", {}, escape_xml(_REMAINDER_NOTE_PREFIX + to_json(remainder)))
                + content
            )
        texts = (*concept.sources, *concept.targets, *concept.forbidden, concept.definition)
        replaced_count += any(map(ILLEGAL_CHARACTER.search, texts))
        file.write(f"{format_element('termEntry', {}, content)}\n".encode())
    file.write(b"</body></text>\n</martif>\n")
    note = f"Entries in which control characters were replaced, as XML cannot hold them: {replaced_count:,}."
    return [f"{note} Importing the file into Phrasewright restores them."] if replaced_count else []


def _get_language(section: Element) -> str | None:
    return parse_language_label(section.get(XML_LANG) or section.get("lang"))


def _parse_concept(entry: Element, languages: tuple[str, str]) -> Concept:
    notes = {get_element_text(note): note for note in entry.iterchildren("{*}note")}
    remainders = {
        text: from_json(text.removeprefix(_REMAINDER_NOTE_PREFIX))
        for text in notes
        if text.startswith(_REMAINDER_NOTE_PREFIX)
    }
    flag_notes = [text for text in notes if text.lower().rstrip(". ").split() == ["do", "not", "translate"]]
    for text in [*flag_notes, *remainders]:
        entry.remove(notes[text])
    metadata: dict[str, Any] = _read_fields(entry) | ({"id": entry.get("id")} if entry.get("id") else {})
    sections = [section for section in entry if get_local_name(section) in _LANGUAGE_TAGS]
    codes = tuple(map(_get_language, sections))
    chosen = choose_variants(codes, languages)
    details: dict[str, dict[str, Any]] = {"source": {"terms": {}}, "target": {"terms": {}}}
    for index, section in enumerate(sections):
        key = "source" if index in chosen[0] else "target" if index in chosen[1] else codes[index] or "und"
        fields = details.setdefault(key, {"terms": {}})
        fields["terms"].update(_iter_terms(section))
        fields.update(_read_fields(section) | {"terms": fields["terms"]})
    source, target = details["source"], details["target"]
    field_sets = [metadata, source, *source["terms"].values(), target, *target["terms"].values()]
    definition = next((fields.pop("definition") for fields in field_sets if "definition" in fields), "")
    do_not_translate = bool(flag_notes) or any(map(_has_do_not_translate_flag, field_sets))
    # A deprecated source term still needs translating wherever it occurs.
    sources, deprecated = _rank_terms(source, "")
    targets, forbidden = _rank_terms(target, _DEPRECATED)
    if details := {key: fields for key, fields in details.items() if fields}:
        metadata["languages"] = details
    concept = Concept(sources + deprecated, targets, forbidden, definition, do_not_translate, metadata)
    return restore_concept(concept, next(filter(None, remainders.values()), {}))


def _has_do_not_translate_flag(fields: Mapping[str, Any]) -> bool:
    normalised_fields = {
        (re.sub(r"^x-|[\W_]", "", key.lower()), str(value).lower()) for key, value in fields.items()
    }
    return bool(
        normalised_fields & {("donottranslate", "true"), ("donottranslate", "yes")}
        or normalised_fields & {("translatable", "false"), ("translatable", "no")}
    )


def _iter_terms(section: Element) -> Iterator[tuple[str, dict[str, str]]]:
    for parent in section:
        term = next(parent.iter("{*}term"), None) if get_local_name(parent) in _TERM_TAGS else None
        if term is not None and (text := re.sub(r"[ \t\r\n]+", " ", get_element_text(term)).strip()):
            yield unicodedata.normalize("NFC", text), _read_fields(parent)


def _rank_terms(language: dict[str, Any], forbidden_status: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the allowed terms of `language`, the preferred one first, and the forbidden terms.

    Statuses that this order implies are removed from `language`.
    """
    terms = language.pop("terms")
    status = {term: get_term_status(fields) for term, fields in terms.items()}
    forbidden = [term for term in terms if status[term] is Status.FORBIDDEN]
    allowed = sorted((term for term in terms if term not in forbidden), key=status.__getitem__)
    for term, implied in _get_implied_statuses(allowed, forbidden, forbidden_status).items():
        if terms[term].get(_STATUS) == implied:
            del terms[term][_STATUS]
    if details := {term: fields for term, fields in terms.items() if fields}:
        language["terms"] = details
    return tuple(allowed), tuple(forbidden)


def _get_implied_statuses(
    allowed: Iterable[str], forbidden: Iterable[str], forbidden_status: str
) -> dict[str, str]:
    statuses = {term: _ADMITTED if index else _PREFERRED for index, term in enumerate(dict.fromkeys(allowed))}
    return statuses | dict.fromkeys(forbidden, forbidden_status)


def _read_fields(parent: Element) -> dict[str, str]:
    """Return the fields of `parent` by data category. Values of one category are joined by line breaks."""
    values: dict[str, list[str]] = {}
    for key, value in _iter_leaf_fields(parent):
        if value:
            values.setdefault(key, []).append(value)
    return {key: "\n".join(dict.fromkeys(texts)) for key, texts in values.items()}


def _iter_leaf_fields(parent: Element) -> Iterator[tuple[str, str]]:
    for element in parent:
        name = get_local_name(element)
        if name == "transacGrp":
            action, *details = [_unwrap_text(part) for part in element if get_local_name(part)] or [""]
            yield action, " ".join(details)
        elif name.endswith("Grp"):
            yield from _iter_leaf_fields(element)
        elif name not in ("", "term", *_LANGUAGE_TAGS, *_TERM_TAGS):
            link = element.get("target", "") if name == "xref" else ""
            yield element.get("type", name), f"{_unwrap_text(element)} {link}".strip()


def _unwrap_text(element: Element) -> str:
    """Return the text of `element` without the line breaks and indentation that an XML editor adds."""
    return re.sub(r"\n[ \t]+", " ", get_element_text(element)).strip()


def _format_entry_content(concept: Concept, languages: tuple[str, str]) -> str:
    details = get_typed_value(concept.metadata, "languages", dict) or {}
    fields = {**concept.metadata, "definition": concept.definition}
    parts = (
        _format_fields(fields)
        + [format_element("note", {}, _DO_NOT_TRANSLATE_NOTE)] * concept.do_not_translate
    )
    statuses = {
        "source": _get_implied_statuses(concept.sources, (), ""),
        "target": _get_implied_statuses(concept.targets, concept.forbidden, _DEPRECATED),
    }
    codes = dict(zip(statuses, languages, strict=True))
    for key in dict.fromkeys([*statuses, *details]):
        language = get_typed_value(details, key, dict) or {}
        terms = get_typed_value(language, "terms", dict) or {}
        groups = [
            _format_term_group(term, {_STATUS: status} | (get_typed_value(terms, term, dict) or {}))
            for term, status in statuses.get(key, dict.fromkeys(terms, "")).items()
        ]
        if groups and (code := codes.get(key) or parse_language_label(key)):
            content = "".join(f"\n    {part}" for part in _format_fields(language) + groups)
            parts.append(format_element("langSet", {"xml:lang": code}, content + "\n  "))
    return "".join(f"\n  {part}" for part in parts) + "\n"


def _format_term_group(term: str, fields: Mapping[str, Any]) -> str:
    notes = [
        format_element("termNote", {"type": key}, escape_xml(value))
        for key in _TERM_NOTES
        if (value := get_typed_value(fields, key, str))
    ]
    return format_element(
        "tig", {}, "".join([format_element("term", {}, escape_xml(term)), *notes, *_format_fields(fields)])
    )


def _format_fields(fields: Mapping[str, Any]) -> list[str]:
    elements = [
        format_element(element, {"type": key}, escape_xml(value))
        for key, element in _TAG_BY_CATEGORY.items()
        if (value := get_typed_value(fields, key, str))
    ]
    return elements + [
        format_element("note", {}, escape_xml(note))
        for note in [get_typed_value(fields, "note", str)]
        if note
    ]
