"""Store the data that a format cannot represent as JSON, which a writer adds and its reader applies.

A writer reads back what it wrote and stores only the difference, so the rest can be edited in other tools.
"""

import json
from collections.abc import Mapping
from typing import Any

from phrasewright.formats.xml import ILLEGAL_CHARACTER


def to_json(value: Any) -> str:
    """Return `value` as compact JSON with only characters that are legal in XML."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return ILLEGAL_CHARACTER.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def from_json(text: str) -> dict[str, Any] | None:
    """Return the JSON object in `text`, or None if it is not a valid object, as after another tool's edit."""
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()  # Rejects unpaired surrogates, which JSON allows.
    except ValueError, RecursionError:
        return None
    return value if isinstance(value, dict) else None


def compute_metadata_remainder(expected: Mapping[str, Any], parsed: Mapping[str, Any]) -> dict[str, Any]:
    """Return the changed values and removed keys that convert the metadata `parsed` to `expected`."""
    changed = {key: value for key, value in expected.items() if key not in parsed or parsed[key] != value}
    parts = {"metadata": changed, "without": [key for key in parsed if key not in expected]}
    return {name: part for name, part in parts.items() if part}


def restore_metadata(parsed: Mapping[str, Any], remainder: Mapping[str, Any]) -> dict[str, Any]:
    """Return the metadata `parsed` with `remainder` applied."""
    removed_keys = get_typed_value(remainder, "without", list) or []
    kept = {key: value for key, value in parsed.items() if key not in removed_keys}
    return kept | (get_typed_value(remainder, "metadata", dict) or {})


def get_typed_value(values: Mapping[str, Any], key: str, value_type: type) -> Any:
    """Return `values[key]` if it is a `value_type`, which JSON from a file need not be; otherwise None."""
    value = values.get(key)
    return value if isinstance(value, value_type) else None
