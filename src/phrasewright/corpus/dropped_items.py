"""The report of rows or pairs that were excluded from an import or a training."""

from dataclasses import dataclass

MAX_EXAMPLES = 3


@dataclass(frozen=True)
class DroppedItems:
    """The number of rows or pairs that were excluded for one reason, with examples."""

    reason: str
    count: int
    examples: list[str]  # the first few: a file and line, or the start of the source text

    def __str__(self) -> str:
        examples = f" ({'; '.join(map(repr, self.examples))})" if self.examples else ""
        return f"{self.count:,}: {self.reason}{examples}"
