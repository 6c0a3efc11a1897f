"""The context of a segment: what distinguishes two messages that have the same source text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# Excludes generated ids: numbers, hashes and UUIDs have no letter after `f`, and `tu12` ends in a digit.
_RESOURCE_ID = re.compile(r"(?=.*[^\W\d_a-f]).*\D", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class Context:
    name: str | None = None  # a msgctxt, resname or resource key
    plural_form: int | None = None  # the index in msgstr[N]
    # Every message of a resource file has a key, whereas only an ambiguous message has a msgctxt.
    is_resource_key: bool = field(default=False, compare=False)
    ordinal: int | None = None  # a number that selects this branch of an ICU selectordinal
    is_java: bool = field(default=False, compare=False)  # the text is a pattern of Java's MessageFormat
    # If a plural form may omit its count: the numbers that select it, and the source text for other numbers.
    implied_numbers: tuple[float, ...] = field(default=(), compare=False)
    plural_source: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        parts = [f"context {self.name!r}"] if self.name is not None else []
        return ", ".join(parts + [f"plural form {self.plural_form}"] * (self.plural_form is not None))

    def to_metadata(self) -> dict[str, Any]:
        """Return the segment metadata from which `read_context` recovers this context."""
        metadata: dict[str, Any] = {}
        if self.name is not None:
            metadata["resname" if self.is_resource_key else "context"] = self.name
        if self.plural_form is not None:
            metadata["plural"] = {"form": self.plural_form}
        return metadata


NO_CONTEXT = Context()

type SourceText = str | tuple[str, Context | str | None]


def split_source(source: SourceText) -> tuple[str, Context]:
    """Return the text and the context of `source`."""
    return (source, NO_CONTEXT) if isinstance(source, str) else (source[0], to_context(source[1]))


def to_context(context: Context | str | None) -> Context:
    """Return `context`, where a string is a context's name."""
    return context if isinstance(context, Context) else Context(context)


def read_context(metadata: Mapping[str, Any] | None) -> Context:
    """Return the context in a segment's `metadata`. Values of unexpected types are ignored."""
    if not metadata:
        return NO_CONTEXT
    plural = metadata.get("plural")
    form = plural["form"] if isinstance(plural, dict) and isinstance(plural.get("form"), int) else None
    if isinstance(name := metadata.get("context"), str):
        return Context(name, form)
    for key in ("resname", "name", "tuid"):
        name = metadata.get(key)
        if name and isinstance(name, str) and (key != "tuid" or _RESOURCE_ID.fullmatch(name)):
            return Context(name, form, is_resource_key=True)
    return Context(None, form)
