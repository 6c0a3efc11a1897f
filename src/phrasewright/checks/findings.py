"""The result type of all checks."""

from dataclasses import dataclass
from typing import Literal

Span = tuple[int, int]  # character offsets

FindingKind = Literal[
    "long-sentence",
    "redundant",
    "and-or",
    "omitted-that",
    "ing-form",
    "unknown-word",
    "empty",
    "untranslated",
    "number",
    "negation",
    "tag",
    "placeholder",
    "url",
    "term",
    "syntax",
    "plural",
    "key",
    "invalid-source",
]


@dataclass(frozen=True)
class Finding:
    """A problem in one segment, with its character spans in the source and the target."""

    kind: FindingKind
    message: str
    source_spans: tuple[Span, ...] = ()
    target_spans: tuple[Span, ...] = ()
    segment: int = 1  # counted from 1
