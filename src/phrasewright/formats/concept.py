"""The termbase entry that all glossary readers return and all glossary writers take."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Concept:
    """A termbase entry. In each language, the first term is preferred and the others are synonyms."""

    sources: tuple[str, ...]
    targets: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()  # target terms that must not be used for it
    definition: str = ""
    do_not_translate: bool = False  # a name, which is copied from the source
    metadata: Mapping[str, Any] = field(default_factory=dict)  # the file's other fields, as JSON values
    id: int = 0  # in a termbase; 0 outside one
