"""The parts of a concept that a glossary format cannot represent. See `remainder`."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from phrasewright.formats.concept import Concept
from phrasewright.formats.remainder import (
    compute_metadata_remainder,
    get_typed_value,
    restore_metadata,
    to_json,
)

_TERM_LISTS = ("sources", "targets", "forbidden")
_EDITABLE_FIELDS = (*_TERM_LISTS, "definition", "do_not_translate")


def compute_concept_remainder(expected: Concept, parsed: Concept) -> dict[str, Any]:
    """Return the data that converts `parsed`, the concept as read back, to `expected`."""
    overrides = {
        key: getattr(expected, key)
        for key in _EDITABLE_FIELDS
        if getattr(expected, key) != getattr(parsed, key)
    }
    remainder = compute_metadata_remainder(expected.metadata, parsed.metadata)
    return remainder | overrides | {"check": _compute_checksum(parsed)} if overrides else remainder


def restore_concept(parsed: Concept, remainder: Mapping[str, Any]) -> Concept:
    """Return `parsed` with `remainder` applied. Edits made after the export override the stored terms."""
    overrides: dict[str, Any] = {"metadata": restore_metadata(parsed.metadata, remainder)}
    if "check" in remainder and remainder["check"] == _compute_checksum(parsed):
        for key in _TERM_LISTS:
            if (terms := get_typed_value(remainder, key, list)) is not None:
                overrides[key] = tuple(map(str, terms))
        for key, value_type in (("definition", str), ("do_not_translate", bool)):
            if (value := get_typed_value(remainder, key, value_type)) is not None:
                overrides[key] = value
    return replace(parsed, **overrides)


def _compute_checksum(concept: Concept) -> int:
    return zlib.crc32(to_json([getattr(concept, key) for key in _EDITABLE_FIELDS]).encode())
