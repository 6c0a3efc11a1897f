"""Errors marked in a translation."""

from dataclasses import dataclass

from phrasewright.errors import InputError

AUTOMATIC = "automatic"  # the rater of proposed errors


@dataclass(frozen=True)
class Annotation:
    """One error, at character offsets. An empty span marks a position, as for an omission."""

    type: str  # a path in the hierarchy
    start: int = 0
    end: int = 0
    severity: str = "minor"
    in_source: bool = False  # the span is the source's, and not the translation's
    comment: str = ""
    automatic: bool = False


@dataclass(frozen=True)
class AnnotatedSegment:
    """One rater's errors, possibly none, in one system's translation of one segment."""

    system: str
    line: int  # from 1
    text: str
    errors: tuple[Annotation, ...] = ()
    source: str = ""
    rater: str = ""
    document: str = ""
    line_in_document: str = ""

    def __post_init__(self) -> None:
        for error in self.errors:
            size = len(self.source if error.in_source else self.text)
            if not 0 <= error.start <= error.end <= size:
                raise InputError(
                    f"Segment {self.line}: the span from {error.start} to {error.end} does not lie within "
                    f"its {size} characters. Count characters from 0."
                )

    def get_span_text(self, error: Annotation) -> str:
        """Return the source or target text that `error` covers."""
        return (self.source if error.in_source else self.text)[error.start : error.end]
