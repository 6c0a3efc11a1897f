"""Convert between a file's native inline codes and a segment's tags, `<g1>…</g1>` and `<x2/>`.

    tagged = TaggedSegment(["Press ", Code(Role.OPEN, "<b>"), "Stop", Code(Role.CLOSE, "</b>")])
    tagged.text                            # "Press <g1>Stop</g1>"
    tagged.parse_translation("<g1>Parar")  # [the opening code, "Parar", the closing code]

Text is never escaped. If it holds something that looks like one of these tags, no code takes that number.
"""

import re
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import count, groupby
from typing import Any

from phrasewright.text.message_format import has_selection

_TAG = re.compile(r"</?g([1-9][0-9]{0,8})>|<x([1-9][0-9]{0,8}) ?/>")


class Role(Enum):
    """The role of an inline code. Each value is the template of its tag."""

    OPEN = "<g{}>"
    CLOSE = "</g{}>"
    STANDALONE = "<x{}/>"


@dataclass(frozen=True, eq=False, slots=True)
class Code:
    """An inline code of a file, such as a formatting tag or a placeholder."""

    role: Role
    native: Any = None  # whatever the format needs to write it again
    key: Hashable = None  # shared by the two halves of a pair, and by matching source and target codes


type Piece = str | Code


def pair_codes(pieces: Sequence[object]) -> dict[int, int]:
    """Return the index of each code's partner in `pieces`. Unpaired and crossing codes are omitted."""
    partners: dict[int, int] = {}
    unclosed: list[tuple[Hashable, int]] = []
    depths: defaultdict[Hashable, list[int]] = defaultdict(list)  # of each key in `unclosed`
    for index, piece in enumerate(pieces):
        if not isinstance(piece, Code):
            continue
        if piece.role is Role.OPEN:
            depths[piece.key].append(len(unclosed))
            unclosed.append((piece.key, index))
        elif piece.role is Role.CLOSE and depths[piece.key]:
            depth = depths[piece.key][-1]
            partners[index], partners[unclosed[depth][1]] = unclosed[depth][1], index
            while len(unclosed) > depth:
                depths[unclosed.pop()[0]].pop()
    return partners


class TaggedSegment:
    """A source segment with its codes. An unpaired opening or closing code gets a standalone tag."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = _merge_text(pieces)
        self._partners = pair_codes(self.pieces)
        self._reserved_numbers = _find_literal_numbers(self.pieces)
        self._tag_indices: dict[str, int] = {}  # of each tag in `pieces`
        self._numbers: dict[int, int] = {}  # of each pair or single code, by its first index
        numbers = (number for number in count(1) if number not in self._reserved_numbers)
        parts = []
        first_indices: dict[Code, int] = {}  # a standalone code that recurs keeps its number
        for index, piece in enumerate(self.pieces):
            if isinstance(piece, Code):
                start_index, role = _get_start_and_role(index, self._partners)
                if piece.role is Role.STANDALONE:
                    start_index = first_indices.setdefault(piece, index)
                if start_index == index:
                    self._numbers[index] = next(numbers)
                piece = role.value.format(self._numbers[start_index])
                self._tag_indices.setdefault(piece, index)
            parts.append(piece)
        self.text = "".join(parts)
        self._allows_repeats = has_selection(self.text)  # the target's plural may have more branches

    def tag_translation(self, pieces: Iterable[Piece]) -> str:
        """Return the translation `pieces` as text in which each tag has its matching source code's number.

        Codes with the same key are matched in order. An unmatched code gets a new number.
        """
        target = _merge_text(pieces)
        partners = pair_codes(target)
        source_numbers: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index, number in self._numbers.items():
            source_numbers[_get_match_key(self.pieces, index, self._partners)].append(number)
        used_numbers = {*self._numbers.values(), *self._reserved_numbers, *_find_literal_numbers(target)}
        unused_numbers = (number for number in count(1) if number not in used_numbers)
        numbers, parts = {}, []
        for index, piece in enumerate(target):
            if isinstance(piece, Code):
                start_index, role = _get_start_and_role(index, partners)
                if start_index == index:
                    candidates = source_numbers[_get_match_key(target, index, partners)]
                    numbers[index] = candidates.popleft() if candidates else next(unused_numbers)
                    if self._allows_repeats and not candidates:
                        candidates.append(numbers[index])
                piece = role.value.format(numbers[start_index])
            parts.append(piece)
        return "".join(parts)

    def parse_translation(self, translation: str) -> list[Piece]:
        """Return `translation` as text and the source's codes, each exactly once and well nested.

        Unknown and repeated tags are dropped. A pair that is left open, or that runs into a pair which it
        did not overlap in the source, is closed there. Codes that are missing come at the end.
        In an ICU selection, a repeated tag repeats its code.
        """
        result: list[Piece] = []
        unclosed: list[int] = []
        unused = dict.fromkeys(self._numbers)

        def close_pairs_from(depth: int) -> None:
            while len(unclosed) > depth:
                result.append(self.pieces[self._partners[unclosed.pop()]])

        for part, number in _scan_tags(translation):
            index = self._tag_indices.get(part.replace(" ", ""), -1) if number else -1
            if not number or number in self._reserved_numbers:
                result.append(part)
            elif index in (self._numbers if self._allows_repeats else unused) and index not in unclosed:
                unused.pop(index, None)
                if index in self._partners:
                    disjoint_depths = (
                        depth for depth, other in enumerate(unclosed) if not self._has_overlap(index, other)
                    )
                    close_pairs_from(next(disjoint_depths, len(unclosed)))
                    unclosed.append(index)
                result.append(self.pieces[index])
            elif self._partners.get(index) in unclosed and self._partners[index] < index:
                close_pairs_from(unclosed.index(self._partners[index]))
        close_pairs_from(0)
        missing = sorted({*unused, *(self._partners.get(index, index) for index in unused)})
        return _merge_text([*result, *(self.pieces[index] for index in missing)])

    def _has_overlap(self, first_index: int, second_index: int) -> bool:
        return first_index < self._partners[second_index] and second_index < self._partners[first_index]


def read_tags(segment: str) -> list[Piece]:
    """Return `segment`, whose native codes are unknown, as text and codes keyed by their tag numbers.

    The codes are well nested: half a pair, without its partner, stays text.
    """
    pieces: list[Piece] = [
        Code(_get_tag_role(part), part, number) if number else part for part, number in _scan_tags(segment)
    ]
    partners = pair_codes(pieces)
    return _merge_text(
        piece
        if isinstance(piece, str) or piece.role is Role.STANDALONE or index in partners
        else piece.native
        for index, piece in enumerate(pieces)
    )


def _get_tag_role(tag: str) -> Role:
    return {"g": Role.OPEN, "/": Role.CLOSE, "x": Role.STANDALONE}[tag[1]]


def _scan_tags(segment: str) -> Iterator[tuple[str, int]]:
    """Yield each tag of `segment` with its number, and each text between tags with 0."""
    position = 0
    for tag in _TAG.finditer(segment):
        yield segment[position : tag.start()], 0
        yield tag[0], int(tag[1] or tag[2])
        position = tag.end()
    yield segment[position:], 0


def _merge_text(pieces: Iterable[Piece]) -> list[Piece]:
    """Return `pieces` without empty strings, and with adjacent strings concatenated."""
    result: list[Piece] = []
    for is_text, group in groupby(filter(None, pieces), lambda piece: isinstance(piece, str)):
        run = list(group)
        result += ["".join(map(str, run))] if is_text else run
    return result


def _find_literal_numbers(pieces: Iterable[Piece]) -> set[int]:
    return {number for piece in pieces if isinstance(piece, str) for _, number in _scan_tags(piece) if number}


def _get_start_and_role(index: int, partners: dict[int, int]) -> tuple[int, Role]:
    """Return the index at which the code at `index`, or its pair, starts, and the role of its tag."""
    if index not in partners:
        return index, Role.STANDALONE
    return (index, Role.OPEN) if index < partners[index] else (partners[index], Role.CLOSE)


def _get_match_key(pieces: Sequence[Piece], index: int, partners: dict[int, int]) -> Hashable:
    code = pieces[index]
    assert isinstance(code, Code)
    return code.key, code.role, index in partners
