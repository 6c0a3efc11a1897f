"""Read and write pairs in gettext catalogues, with their languages, contexts and plural forms."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

from phrasewright.formats.catalogue import Catalogue, Entry, format_comment, format_field, read_catalogue
from phrasewright.formats.compression import strip_compression_suffix
from phrasewright.formats.direction import (
    DeclaredLanguages,
    create_other_languages_error,
    is_compatible_language,
    is_reversed,
    parse_language_label,
)
from phrasewright.formats.pair_collector import PairCollector, parse_date
from phrasewright.formats.pair_file import Details, PairFile, Segment
from phrasewright.formats.plural_forms import Plurals, get_plural_rule, list_form_sources, parse_plurals
from phrasewright.formats.remainder import get_typed_value
from phrasewright.formats.segment_state import (
    CONFIRMED,
    NO_TARGET,
    PERSON_DRAFT,
    RECORD_LABEL,
    SegmentState,
    SegmentText,
    find_recorded_state,
    parse_records,
)
from phrasewright.text.languages import find_language_code

RECORD_PREFIX = f"# {RECORD_LABEL}: "  # A translator's comment is the only type that msgmerge keeps.

_COMMENT_MARKERS = {"notes": " ", "comments": ".", "references": ":"}


def read_form_state(entry: Entry, form: int, source: str) -> SegmentState:
    """Return the state of the translation with index `form` in `entry`. It translates `source`."""
    target = "".join(entry.forms[form : form + 1])
    if not target or "fuzzy" not in entry.flags:
        return CONFIRMED if target else NO_TARGET
    records = parse_records(" ".join(line for line in entry.comments if line.startswith(RECORD_PREFIX)))
    return find_recorded_state(records, SegmentText(str(form), source, target), PERSON_DRAFT) or PERSON_DRAFT


def read_po(path: Path, source: str, target: str, encoding: str | None) -> PairFile:
    """Return a pair for each translated form in the catalogue at `path`.

    A catalogue that translates into `source` is read in reverse, with English as the default target.
    """
    requested = source, target
    if (installed := get_installed_language(path)) and not any(
        is_compatible_language(code, installed) for code in requested
    ):
        raise create_other_languages_error(
            path, [installed], requested
        )  # A system's many catalogues need not be opened.
    catalogue = read_catalogue(path, requested, encoding)
    source_code, target_code = get_catalogue_languages(catalogue, path)
    is_reverse = is_reversed((source_code, target_code), requested)
    if is_reverse is None and is_reversed((source_code or "en", target_code), requested):
        is_reverse = True
    if is_reverse is None:
        raise create_other_languages_error(path, [source_code, target_code], requested)
    pairs = PairCollector(path)
    pairs.skipped["obsolete"] = count_obsolete(catalogue)
    date = parse_date(catalogue.get_header_field("PO-Revision-Date"))
    declared_plurals = parse_plurals(catalogue.get_header_field("Plural-Forms"))
    for entry in catalogue.entries:
        forms = entry.forms
        if any(forms) and "fuzzy" in entry.flags:
            pairs.skipped["fuzzy"] += 1
            continue
        plurals = (
            declared_plurals._replace(form_count=len(forms)) if declared_plurals else Plurals(len(forms))
        )
        for form, texts in enumerate(zip(list_form_sources(entry, plurals), forms, strict=False)):
            details = Details(None, date, False, _build_metadata(entry, form) or None)
            pairs.add_pair(texts[is_reverse], texts[not is_reverse], entry.keyword_start + 1, details)
    return pairs.build_pair_file()


def count_obsolete(catalogue: Catalogue) -> int:
    """Return the number of entries that are commented out with `#~`."""
    return sum(bool(re.match(r"#~\s*msgid\s", line)) for line in catalogue.lines)


def read_po_languages(path: Path, encoding: str | None) -> DeclaredLanguages:
    """Return the languages that the catalogue at `path` declares."""
    return DeclaredLanguages.from_codes(
        *get_catalogue_languages(read_catalogue(path, ["en"], encoding), path)
    )


def get_catalogue_languages(catalogue: Catalogue, path: Path) -> tuple[str | None, str | None]:
    """Return the source and target languages of `catalogue`, each None if unknown.

    Few catalogues declare a source. The target comes from the directory of `path`, the header or the file
    name.
    """
    name_part = re.split(r"\.", strip_compression_suffix(path))[-2]
    target = (
        get_installed_language(path)
        or parse_language_label(catalogue.get_header_field("Language"))
        or find_language_code(catalogue.get_header_field("X-Poedit-Language"))
        or (
            find_language_code(name_part) if re.fullmatch(r"[a-z]{2}([-_][A-Z]\w{1,3})?", name_part) else None
        )
    )
    return parse_language_label(catalogue.get_header_field("X-Source-Language")), target


def get_installed_language(path: Path) -> str | None:
    """Return the language in a `path` such as `es/LC_MESSAGES/app.mo`, or None.

    gettext selects catalogues by this directory, and headers are often stale.
    """
    return parse_language_label(path.parent.parent.name) if path.parent.name == "LC_MESSAGES" else None


def build_header_fields(target: str) -> dict[str, str]:
    """Return the header fields of a new UTF-8 catalogue in the `target` language."""
    return {
        "Language": target.replace("-", "_"),
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": get_plural_rule(target),
    }


def write_po(file: BinaryIO, segments: Iterable[Segment], languages: tuple[str, str]) -> list[str]:
    """Write an entry for each of `segments` to `file`. Return notes for the user.

    A repeated source gets a numbered context, because gettext requires unique keys.
    """
    settings = build_header_fields(languages[1]) | {"X-Source-Language": languages[0].replace("-", "_")}
    header = "".join(f"{name}: {value}\n" for name, value in settings.items())
    file.write("\n".join(['msgid ""', *format_field("msgstr", header), ""]).encode())
    key_counts: dict[bytes, int] = {}
    numbered_count = mismatch_count = 0
    for segment in segments:
        context = original_context = get_typed_value(segment.metadata, "context", str)
        first_key = key = _hash_message_key(context, segment.source)
        while key in key_counts:
            key_counts[first_key] += 1
            context = f"{original_context or ''} ({key_counts[first_key]})".lstrip()
            key = _hash_message_key(context, segment.source)
        key_counts[key] = 1
        numbered_count += context != original_context
        mismatch_count += get_newline_edges(segment.source) != get_newline_edges(segment.target)
        lines = [
            line
            for name, marker in _COMMENT_MARKERS.items()
            for text in get_typed_value(segment.metadata, name, list) or ()
            for line in format_comment(marker, str(text))
        ]
        lines += format_field("msgctxt", context) if context is not None else []
        lines += format_field("msgid", segment.source) + format_field("msgstr", segment.target)
        file.write("\n".join(["", *lines, ""]).encode())
    notes = {
        "Entries with a numbered context, because their source comes more than once": numbered_count,
        "Entries that msgfmt will refuse, because only one side starts or ends with a line break": (
            mismatch_count
        ),
    }
    return [f"{note}: {count:,}." for note, count in notes.items() if count]


def get_newline_edges(text: str) -> tuple[bool, bool]:
    """Return whether `text` starts with a line break, and whether it ends with one."""
    return text.startswith("\n"), text.endswith("\n")


def _hash_message_key(context: str | None, source: str) -> bytes:
    return hashlib.blake2b(repr((context, source)).encode(), digest_size=12).digest()


def _build_metadata(entry: Entry, form: int) -> dict[str, Any]:
    metadata: dict[str, Any] = {}
    if entry.comments:
        lists = {name: entry.get_comments(marker) for name, marker in _COMMENT_MARKERS.items()} | {
            "flags": entry.flags
        }
        lists["notes"] = [note for note in lists["notes"] if not f"# {note}".startswith(RECORD_PREFIX)]
        metadata = {name: values for name, values in lists.items() if values}
    if "msgctxt" in entry.fields:
        metadata["context"] = entry.fields["msgctxt"]
    if "msgid_plural" in entry.fields:
        metadata["plural"] = {"form": form, "of": [entry.fields["msgid"], entry.fields["msgid_plural"]]}
    return metadata
