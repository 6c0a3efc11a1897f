"""Per-pair metadata from a file that affects how the pair is checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from phrasewright.checks.findings import Finding
from phrasewright.formats.pair_file import PairFile
from phrasewright.formats.plural_forms import add_count, find_count
from phrasewright.text.plurals import is_count_implied


class OptionalCount(NamedTuple):
    """A count that a plural form may omit or write as a literal, because the form implies its value."""

    placeholder: str
    numbers: Sequence[float]


class PairOptions(NamedTuple):
    """The metadata of one pair."""

    key: str | None = None  # of a JSON string, or a plural form's `msgstr[N]`
    is_confirmed: bool = False  # by a person, who has therefore chosen to keep any copied word
    is_icu: bool = False  # even if it has no selection
    is_java: bool = False  # Java's MessageFormat, in which every single apostrophe quotes
    optional_count: OptionalCount | None = None
    findings: Sequence[Finding] = ()  # about the entry rather than its texts
    is_paired: bool = True  # False for a key that only one file has


DEFAULT_OPTIONS = PairOptions()


@dataclass(frozen=True)
class AnnotatedPairFile(PairFile):
    """A `PairFile` with the `PairOptions` of each pair."""

    options: Sequence[PairOptions] = ()  # one for each pair


def select_plural_source(
    source: str, plural: str, target: str, numbers: Sequence[float], is_removable: bool = True
) -> tuple[str, OptionalCount | None]:
    """Return the text to compare with `target`, the form for `numbers`, and its count if that is optional."""
    count = find_count(source, plural)
    if count is None:
        return source, None
    if count not in target and is_removable and numbers and is_count_implied(numbers):
        return source, OptionalCount(count, numbers)
    return add_count(source, plural), None
