"""Conversion between nested records of arrays and JSON trees, shared by all array file formats.

A record is a named tuple or a dataclass. In a plain tree, a record is an object with one member for each
field's storage key, and annotations supply the types on loading. In a tagged tree, each node is a
`[type tag, content]` pair, so it loads without annotations; it supports no dataclasses.
The file format decides where the arrays go: the tree holds only a reference to each.
"""

import sys
from annotationlib import Format
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, NamedTuple, TypeAliasType, get_args, get_origin, get_type_hints

import numpy as np

from phrasewright.kernels.arrays import Array, Records

type ArrayWriter = Callable[[str, Array], object]
"""Takes an array's dotted key path and the array, and returns the reference to put in the tree."""
type ArrayReader = Callable[[str, Any], Array]
"""Takes an array's dotted key path and its reference in the tree, and returns the array."""


@dataclass(frozen=True)
class StorageKey:
    """The stored name of a field, if that is not its own: `priors: Annotated[Floats, StorageKey("old")]`."""

    key: str


class _Field(NamedTuple):
    name: str
    key: str
    annotation: Any


def flatten_record(value: Any, write_array: ArrayWriter, *, tagged: bool = False) -> Any:
    """Return the JSON tree of `value`, calling `write_array` for each array in field order."""

    def flatten(node: Any, path: str) -> Any:
        tag, content = "json", node
        if isinstance(node, np.ndarray):
            tag, content = "array", write_array(path[1:], node)
        elif isinstance(node, dict):
            tag, content = "dict", {key: flatten(item, f"{path}.{key}") for key, item in node.items()}
        elif not tagged and _is_record_type(type(node)):
            content = {key: flatten(item, f"{path}.{key}") for key, item in get_stored_fields(node).items()}
        elif isinstance(node, tuple | list) and not (
            type(node) is list and node and isinstance(node[0], str)
        ):
            tag = f"{type(node).__module__}:{type(node).__name__}"
            content = [flatten(item, f"{path}.{index}") for index, item in enumerate(node)]
        return [tag, content] if tagged else content

    return flatten(value, "")


def rebuild_record(tree: Any, annotation: Any, read_array: ArrayReader) -> Any:
    """Return the value of type `annotation` that the plain `tree` describes, with arrays from `read_array`.

    A named tuple's field may be absent if it has a default. Any other mismatch raises KeyError, TypeError,
    ValueError or AttributeError.
    """

    def rebuild(node: Any, hint: Any, path: str) -> Any:
        while isinstance(hint, TypeAliasType) and hint is not Records:
            hint = hint.__value__
        origin, arguments = get_origin(hint), get_args(hint)
        if hint is Records or origin is get_origin(Array.__value__):
            return read_array(path[1:], node)
        if origin is UnionType:
            return None if node is None else rebuild(node, arguments[0], path)
        if _is_record_type(hint):
            defaults = getattr(hint, "_field_defaults", ())
            stored = [
                field for field in _list_fields(hint) if field.name not in defaults or field.key in node
            ]
            return hint(**{name: rebuild(node[key], child, f"{path}.{key}") for name, key, child in stored})
        if origin is dict:
            return {key: rebuild(item, arguments[1], f"{path}.{key}") for key, item in node.items()}
        if origin in (list, tuple) and arguments[0] is str:
            return origin(map(str, node))
        if origin in (list, tuple):
            return origin(rebuild(item, arguments[0], f"{path}.{index}") for index, item in enumerate(node))
        return hint(node)

    return rebuild(tree, annotation, "")


def rebuild_tagged_record(tree: Any, read_array: Callable[[Any], Array]) -> Any:
    """Return the value that the tagged `tree` describes. `read_array` resolves each array reference."""
    tag, content = tree
    if tag == "json":
        return content
    if tag == "array":
        return read_array(content)
    if tag == "dict":
        return {key: rebuild_tagged_record(item, read_array) for key, item in content.items()}
    items = [rebuild_tagged_record(item, read_array) for item in content]
    if tag == "builtins:list":
        return items
    module, _, name = tag.partition(":")
    # This bypasses the class's constructor, so a file cannot cause a call to arbitrary code.
    return tuple.__new__(vars(sys.modules[module])[name], items)


def collect_arrays(record: Any) -> dict[str, Array]:
    """Return the arrays in `record` and its nested records, by dotted key path, in field order."""
    arrays: dict[str, Array] = {}
    flatten_record(record, arrays.__setitem__)
    return arrays


def get_stored_fields(record: Any) -> dict[str, Any]:
    """Return the values of the fields of `record` by storage key, without converting them."""
    record_type: type = type(record)
    return {field.key: getattr(record, field.name) for field in _list_fields(record_type)}


def build_from_stored_fields[Result](record_type: type[Result], stored: Mapping[str, Any]) -> Result:
    """Return a `record_type` made of the values in `stored`, the inverse of `get_stored_fields`."""
    cache_key: type = record_type
    names = {field.key: field.name for field in _list_fields(cache_key)}
    return record_type(**{names.get(key, key): value for key, value in stored.items()})


def _is_record_type(hint: Any) -> bool:
    return isinstance(hint, type) and (is_dataclass(hint) or hasattr(hint, "_fields"))


@cache
def _list_fields(record_type: Any) -> list[_Field]:
    """Return each field's name, storage key, and annotation without its metadata."""
    hints = get_type_hints(record_type, include_extras=True, format=Format.FORWARDREF)
    names = getattr(record_type, "_fields", None) or [field.name for field in fields(record_type)]
    result = []
    for name in names:
        annotation, *metadata = (
            get_args(hints[name]) if get_origin(hints[name]) is Annotated else [hints[name]]
        )
        key = next((item.key for item in metadata if isinstance(item, StorageKey)), name)
        result.append(_Field(name, key, annotation))
    return result
