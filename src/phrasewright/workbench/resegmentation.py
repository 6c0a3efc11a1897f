"""Map a job's stored rows to its file's units, if an earlier version segmented the file differently.

The stored rows never change. Rows and units with equal text are matched first. Each remaining unit is then
located in the text of the remaining rows, which shows how rows were split, merged, trimmed or retagged.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from phrasewright.documents.document import Unit
from phrasewright.formats.inline import Role, read_tags
from phrasewright.text.sentences import split_sentences
from phrasewright.workbench.job_store import Row, create_row

_TAG = re.compile(r"(</?g|<x)(\d+)(>| ?/>)")
_UNIT_STRIDE = 10_000  # While rows are merged, a tag's number is unit index * stride + its local number.


class RowMapping(NamedTuple):
    """The rows for a file's current units, and the stored rows that did not map exactly."""

    rows: list[Row]  # one for each unit, numbered from 1
    adapted: list[int]  # numbers of the stored rows whose translation was fitted to other source text
    omitted: list[int]  # numbers of the stored rows whose translation has no unit

    @property
    def inexact_count(self) -> int:
        return len(self.adapted) + len(self.omitted)


class _Tag(NamedTuple):
    number: int
    is_pair: bool
    start: int  # offsets in the plain text of the rows
    end: int


class _Location(NamedTuple):
    """The span of a unit in the plain text of the rows."""

    start: int
    end: int
    unit_index: int
    tags: list[_Tag]


def map_rows(
    rows: Sequence[Row], units: Sequence[Unit], language: str, translate: Callable[[str], str]
) -> RowMapping:
    """Return a row for each of `units`. `translate` drafts, in `language`, a row that must join another."""
    mapped: dict[int, Row] = {}
    adapted: list[int] = []
    omitted: list[int] = []
    keys = ([_TAG.sub("", item.source) for item in side] for side in (rows, units))
    for row_range, unit_range in _align_keys(*keys):
        old, new = [rows[index] for index in row_range], {index: units[index].source for index in unit_range}
        if [row.source for row in old] == list(new.values()):
            mapped.update(zip(new, old, strict=True))
        elif any(map(_has_translation, old)):
            unmatched = {row.number for row in old if _has_translation(row)}
            for group, texts in _transfer_translations(old, new, language, translate):
                is_confirmed = all(row.is_confirmed for row in group)
                for index, text in texts.items():
                    mapped[index] = replace(group[0], text=text, draft=None, is_confirmed=is_confirmed)
                adapted += [row.number for row in group if row.number in unmatched]
                unmatched -= {row.number for row in group}
            omitted += sorted(unmatched)
    omitted = _resolve_duplicates(rows, omitted, mapped, units)
    result = [
        replace(mapped.get(index) or create_row(0, unit), number=index + 1, source=unit.source)
        for index, unit in enumerate(units)
    ]
    return RowMapping(result, adapted, omitted)


def _has_translation(row: Row) -> bool:
    return bool(row.text and row.text.strip())


def _align_keys(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    """Yield the indices of each matched row and unit, and of the unmatched rows and units between them."""
    row_index = unit_index = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():  # The last block is empty.
        yield range(row_index, block.a), range(unit_index, block.b)
        for row, unit in enumerate(range(block.b, block.b + block.size), block.a):
            yield range(row, row + 1), range(unit, unit + 1)
        row_index, unit_index = block.a + block.size, block.b + block.size


def _resolve_duplicates(
    rows: Sequence[Row], omitted: list[int], mapped: dict[int, Row], units: Sequence[Unit]
) -> list[int]:
    """Fill the units that a repeated source left without a translation, and return the rows still omitted.

    An icon named `search` beside the label `search` is such a case: either row can match the label's unit.
    """
    edited = {row.number: row for row in rows if _has_translation(row) and row.text != row.source}
    translations = {row.source: row for row in edited.values()}
    unused = {edited[number].source: edited[number] for number in omitted if number in edited}
    for index, unit in enumerate(units):
        current, row = mapped.get(index), translations.get(unit.source)
        if row and current is None and unit.needs_draft():
            mapped[index] = row
        elif row and current and unit.source in unused and current.text in (None, current.source):
            mapped[index] = unused.pop(unit.source)
    used = {row.number for row in mapped.values()}
    return [number for number in omitted if number in edited and number not in used]


def _transfer_translations(
    rows: Sequence[Row], sources: dict[int, str], language: str, translate: Callable[[str], str]
) -> Iterator[tuple[Sequence[Row], dict[int, str]]]:
    """Yield each group of `rows` that overlaps units, with those units' translations by index."""
    texts = [_TAG.sub("", row.source) for row in rows]
    plain, starts = " ".join(texts), list(accumulate((len(text) + 1 for text in texts), initial=0))
    groups: list[tuple[int, int, list[_Location]]] = []  # first row, last row, locations
    for location in _locate_units(plain, sources):
        first, last = (bisect_right(starts, offset) - 1 for offset in (location.start, location.end - 1))
        first, _, locations = groups.pop() if groups and groups[-1][1] == first else (first, last, [])
        groups.append((first, last, [*locations, location]))
    for first, last, locations in groups:
        group = rows[first : last + 1]
        if not any(map(_has_translation, group)):
            continue
        tags = [tag for location in locations for tag in location.tags]
        translation = " ".join(
            _renumber_tags(
                row.text or row.draft or row.file_translation or translate(row.source),
                row,
                start,
                tags,
                plain,
            )
            for row, start in zip(group, starts[first:], strict=False)
        )
        # Text around the units is now syntax, such as the `=== "` before the title of a tab.
        translation = translation.removeprefix(plain[starts[first] : locations[0].start])
        translation = translation.removesuffix(plain[locations[-1].end : starts[last + 1] - 1])
        yield group, dict(_split_translation(translation, locations, plain, language))


def _locate_units(plain: str, sources: dict[int, str]) -> list[_Location]:
    """Return the disjoint locations in `plain` of those `sources` that it contains, in order."""
    locations = []
    for index, source in sorted(sources.items(), key=lambda item: -len(item[1])):
        # A standalone tag can replace text, such as a quotation in another language.
        pieces = read_tags(source)
        pattern = "".join(
            re.escape(piece)
            if isinstance(piece, str)
            else "([^\0]*?)"
            if piece.role is Role.STANDALONE
            else "()"
            for piece in pieces
        )
        match = re.search(rf"(?<!\w){pattern}(?!\w)", plain)
        if match and match[0]:
            codes = (piece for piece in pieces if not isinstance(piece, str))
            spans = (
                (int(str(code.key)), code.role, *match.span(group)) for group, code in enumerate(codes, 1)
            )
            tags = [tag._replace(number=index * _UNIT_STRIDE + tag.number) for tag in _collect_tags(spans)]
            locations.append(_Location(*match.span(), index, tags))
            plain = plain[: match.start()] + "\0" * len(match[0]) + plain[match.end() :]
    return sorted(locations)


def _collect_tags(spans: Iterator[tuple[int, Role, int, int]]) -> list[_Tag]:
    """Return a tag for each standalone code and each pair, given each code's number, role and offsets."""
    tags: dict[int, _Tag] = {}
    for number, role, start, end in spans:
        tags[number] = _Tag(
            number, role is not Role.STANDALONE, tags[number].start if number in tags else start, end
        )
    return list(tags.values())


def _iter_code_offsets(source: str, offset: int) -> Iterator[tuple[int, Role, int, int]]:
    for piece in read_tags(source):
        if isinstance(piece, str):
            offset += len(piece)
        else:
            yield int(str(piece.key)), piece.role, offset, offset


def _renumber_tags(translation: str, row: Row, offset: int, new_tags: list[_Tag], plain: str) -> str:
    """Return `translation` with the tags of `row`, which starts at `offset`, mapped to the nearest new tags.

    The tags that are used are removed from `new_tags`.
    """
    candidates = sorted(
        (abs(old.start - new.start) + abs(old.end - new.end), old.number, new)
        for old in _collect_tags(_iter_code_offsets(row.source, offset))
        for new in new_tags
        if old.is_pair == new.is_pair and (not old.is_pair or (old.start < new.end and new.start < old.end))
    )
    numbers: dict[int, int] = {}
    for _, number, new in candidates:
        if number not in numbers and new in new_tags and (new.is_pair or new.start == new.end):
            numbers[number] = new.number
            new_tags.remove(new)
    translation = _replace_numbers(translation, numbers.get)
    for new in [tag for tag in new_tags if not tag.is_pair and tag.start < tag.end]:
        if (replaced := plain[new.start : new.end]) in translation:
            translation = translation.replace(replaced, Role.STANDALONE.value.format(new.number), 1)
            new_tags.remove(new)
    return translation


def _replace_numbers(text: str, get_number: Callable[[int], int | None]) -> str:
    """Return `text` with each tag renumbered, or removed if `get_number` returns None."""
    return _TAG.sub(lambda tag: f"{tag[1]}{new}{tag[3]}" if (new := get_number(int(tag[2]))) else "", text)


def _split_translation(
    translation: str, locations: list[_Location], plain: str, language: str
) -> Iterator[tuple[int, str]]:
    """Yield the index and the translation of each unit. What cannot be split stays with the earlier unit."""
    for location, following in pairwise([*locations, None]):
        assert location
        separator = plain[location.end : following.start].strip() if following else ""
        if separator:
            text, _, translation = translation.partition(separator)
        else:
            sentences = split_sentences(translation, language) if following else []
            end = sentences[0][1] if sentences else len(translation)
            text, translation = translation[:end], translation[end:]
        first = location.unit_index * _UNIT_STRIDE
        numbers = {tag.number: tag.number - first for tag in location.tags}
        yield location.unit_index, _replace_numbers(text, numbers.get).strip()
