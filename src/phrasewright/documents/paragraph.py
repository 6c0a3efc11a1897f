"""Segmentation of a paragraph with inline codes into units, and its reassembly from their translations.

A format passes a paragraph as a list of parts, and receives a list of parts to serialize:

| Part | In the input | In the output |
|---|---|---|
| `str` | Literal text of the file | Translated text, which must be escaped |
| `Verbatim` | Escaped text or, if `text` is empty, an invisible code | Unchanged content |
| `Code` | An opening or closing code, or a code that represents a word, such as an image | The same object |

Formatting that spans sentences is closed and reopened in each, and merged where the codes remain adjacent.
A pair never starts or ends inside a word of a unit, because the engine would translate each fragment.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby, pairwise
from typing import Any, Literal, NamedTuple

import regex

from phrasewright.documents.document import Filled, Unit
from phrasewright.errors import InputError
from phrasewright.formats.inline import Code, Piece, Role, TaggedSegment, pair_codes
from phrasewright.text.markup import MAX_NESTING
from phrasewright.text.message_format import has_selection
from phrasewright.text.sentences import split_sentences
from phrasewright.text.tokens import Tokenizer, TokenKind, is_unspaced, split_chunks


class Verbatim(NamedTuple):
    """Source text or an invisible code that is written back as the file encodes it."""

    text: str  # a line break or a tab ends a unit
    native: Any = None  # the format's representation, or None if that equals `text`


type Part = str | Verbatim | Code
type Scope = Literal["sentence", "line", "message"]

FORMATTING = "formatting"  # the key of a pair that only styles text, so it can be omitted when empty

_WORD_BOUNDARY_KEYS = ("label", "rt", "sub", "sup")  # pairs whose content is not part of an adjacent word
LIST_LABEL = regex.compile(
    r"(?:[-*+•·◦▪‣–—]|\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})[.)]"
    r"|\[[ xX]\])[^\S\n]+"
)
_LINE = regex.compile(r"[^\n\t]+")
_BREAKS = regex.compile(r" ?[\t\n\v\f\r\x85\u2028\u2029]\s*")
_LETTER = regex.compile(r"\p{L}")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_EDGE_LETTERS = regex.compile(r"\A([\p{L}\p{M}]*+)(.*[^\p{L}\p{M}]|)(.*)", regex.DOTALL)
_LEADING_WORD_CHARACTERS = regex.compile(r"^\w+")
_FULL_WIDTH_SENTENCE_END = regex.compile(r"(?r)[。！？．][\p{Pe}\p{Pf}]*(?:</g\d+>)*$")
_CODE_PLACEHOLDER = "Xxx"  # replaces a standalone code in the sentence splitter's input

_get_tokenizer = cache(Tokenizer)


class _Leaf(NamedTuple):
    """A part with the code pairs that enclose it."""

    part: Part  # never an opening or closing code
    pairs: tuple[tuple[Code, Code], ...]  # the outermost first


class _InvisibleCodes(list[Part]):
    """A sequence of invisible codes that one tag represents."""


class _Sentence(NamedTuple):
    """The range of leaves that forms one unit, and its tagged text."""

    start: int  # an index into the paragraph's leaves
    end: int
    outer_pairs: tuple[tuple[Code, Code], ...]
    tagged: TaggedSegment
    trailing_codes: list[Part]  # invisible codes that have no tag, and are written after the translation


class Paragraph:
    """A paragraph that is split into units, whose tagged texts are `sources`."""

    def __init__(
        self,
        parts: Sequence[Part],
        language: str,
        scope: Scope = "sentence",
        line_break: Verbatim | None = None,
        key: str = "",
    ) -> None:
        """Split `parts` into units. A newline in a translation is written as `line_break`, or as a space.

        `key` identifies a paragraph that moves with an inline code, such as the description of an image.
        """
        self.key, self._parts = key, parts
        self._scope, self._line_break = scope, line_break
        leaves = _build_leaves([part for part in parts if part != ""])
        spans = _iter_unit_spans("".join(_get_visible_text(leaf.part) for leaf in leaves), language, scope)
        self._leaves, ranges = _split_leaves(leaves, spans)
        sentences = (_build_sentence(self._leaves, start, end) for start, end in ranges)
        self._sentences = [sentence for sentence in sentences if _has_word(sentence.tagged.pieces, language)]
        self.sources = [sentence.tagged.text for sentence in self._sentences]

    def list_empty_pairs(self) -> list[Code]:
        """Return the opening code of each pair without content, which `get_pieces` omits."""
        parts = [part for part in self._parts if part != ""]
        openings = (parts[index] for index, partner in pair_codes(parts).items() if partner == index + 1)
        return [code for code in openings if isinstance(code, Code)]

    def get_pieces(self) -> list[Piece]:
        """Return the text and the visible codes of the whole paragraph, well nested."""
        parts = _flatten_leaves(_align_pairs_to_words(self._leaves))
        return [part.text if isinstance(part, Verbatim) else part for part in parts]

    def apply_translations(self, translations: Sequence[Filled | None]) -> list[Part] | None:
        """Return the parts with one of `translations` for each unit, or None if no unit changes."""
        parts: list[Part] = []
        leaf_index = 0
        for sentence, translation in zip(self._sentences, translations, strict=True):
            if translation is None or translation.text == sentence.tagged.text:
                continue
            text = self._normalize_breaks(translation.text)
            parts += _iter_verbatim_parts(self._leaves[leaf_index : sentence.start])
            parts += [opening for opening, _ in sentence.outer_pairs]
            parts += chain.from_iterable(map(self._expand_piece, sentence.tagged.parse_translation(text)))
            parts += [*sentence.trailing_codes, *(closing for _, closing in reversed(sentence.outer_pairs))]
            leaf_index = sentence.end
            if self._needs_space(sentence, text):
                parts.append(Verbatim(" "))
        if not leaf_index:
            return None
        parts += _iter_verbatim_parts(self._leaves[leaf_index:])
        return _merge_adjacent_pairs(parts, dict(pair for leaf in self._leaves for pair in leaf.pairs))

    def _normalize_breaks(self, text: str) -> str:
        """Return `text` without the line breaks and tabs that the format cannot write."""
        if self._scope == "message":
            return text
        lines = text.split("\n") if self._line_break else [text]
        return "\n".join(_BREAKS.sub(" ", line).strip() for line in lines).strip()

    def _expand_piece(self, piece: Piece) -> Sequence[Part]:
        """Return the parts that `piece`, a piece of a translation, represents."""
        if isinstance(piece, Code):
            return piece.native if isinstance(piece.native, _InvisibleCodes) else [piece]
        if self._line_break is None:
            return [piece]
        return [part for line in piece.split("\n") for part in (self._line_break, line) if part][1:]

    def _needs_space(self, sentence: _Sentence, translation: str) -> bool:
        """Return whether a space must follow `translation`, as none follows a Chinese or Japanese source."""
        if not _FULL_WIDTH_SENTENCE_END.search(sentence.tagged.text) or _FULL_WIDTH_SENTENCE_END.search(
            translation
        ):
            return False
        following_texts = (
            _get_visible_text(self._leaves[index].part) for index in range(sentence.end, len(self._leaves))
        )
        return not next(filter(None, following_texts), " ")[0].isspace()


def list_units(paragraphs: Iterable[Paragraph]) -> list[Unit]:
    """Return the units of `paragraphs` in order."""
    return [Unit(source) for paragraph in paragraphs for source in paragraph.sources]


def rewrite_paragraphs(
    paragraphs: Sequence[Paragraph], translations: Sequence[Filled | None]
) -> list[list[Part] | None]:
    """Return the translated parts of each of `paragraphs`, or None for a paragraph that does not change.

    Raise `InputError` unless `translations` has one item for each unit.
    """
    unit_count = sum(len(paragraph.sources) for paragraph in paragraphs)
    if len(translations) != unit_count:
        raise InputError(
            f"The document has {unit_count:,} units, but {len(translations):,} translations were given. "
            "Give None for each unit that is to stay as it is."
        )
    remaining = iter(translations)
    return [
        paragraph.apply_translations([next(remaining) for _ in paragraph.sources]) for paragraph in paragraphs
    ]


def get_line_separator(before: str, after: str) -> str:
    """Return the text that replaces a line break between the characters `before` and `after`."""
    return "" if (is_unspaced(before) or before in "，、。") and is_unspaced(after) else " "


def _build_leaves(parts: Sequence[Part]) -> list[_Leaf]:
    """Return the leaves of `parts`. Unmatched, empty and too deeply nested pairs become invisible codes."""
    partners = pair_codes(parts)
    leaves: list[_Leaf] = []
    pairs: tuple[tuple[Code, Code], ...] = ()
    for index, part in enumerate(parts):
        partner = parts[partners[index]] if index in partners else None
        if not isinstance(part, Code) or part.role is Role.STANDALONE:
            leaves.append(_Leaf(part, pairs))
        elif pairs and pairs[-1][1] is part:
            pairs = pairs[:-1]
        elif isinstance(partner, Code) and partners[index] > index + 1 and len(pairs) < MAX_NESTING:
            pairs = (*pairs, (part, partner))
        else:
            leaves.append(_Leaf(Verbatim("", part.native), pairs))
    return leaves


def _get_visible_text(part: Part) -> str:
    return part if isinstance(part, str) else part.text if isinstance(part, Verbatim) else _CODE_PLACEHOLDER


def _iter_unit_spans(text: str, language: str, scope: Scope) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets in `text` of each unit that `scope` selects."""
    for start, end in [(0, len(text))] if scope == "message" else map(regex.Match.span, _LINE.finditer(text)):
        line = text[start:end]
        start, end = end - len(line.lstrip()), start + len(line.rstrip())
        if start >= end:
            continue
        if scope != "sentence" or has_selection(line):
            yield start, end
            continue
        if label := LIST_LABEL.match(text, start, end):
            start = label.end()
        yield from (
            (start + sentence_start, start + sentence_end)
            for sentence_start, sentence_end in split_sentences(text[start:end], language)
        )


def _split_leaves(
    leaves: list[_Leaf], spans: Iterable[tuple[int, int]]
) -> tuple[list[_Leaf], list[tuple[int, int]]]:
    """Return `leaves` split at the boundaries of `spans`, and the range of leaf indices in each span.

    A range starts and ends with a visible leaf, so it excludes the invisible codes at its boundaries.
    """
    boundaries = [boundary for span in spans for boundary in span]
    result: list[_Leaf] = []
    ranges: dict[int, tuple[int, int]] = {}
    position = 0
    for part, pairs in leaves:
        end = position + len(_get_visible_text(part))
        inner_boundaries = boundaries[bisect_right(boundaries, position) : bisect_right(boundaries, end - 1)]
        for start, stop in pairwise(
            [position, *inner_boundaries, end] if isinstance(part, str) else [position, end]
        ):
            boundary_count = bisect_right(boundaries, start)
            if boundary_count % 2 and start < stop:
                ranges[boundary_count] = ranges.get(boundary_count, (len(result),))[0], len(result) + 1
            if isinstance(part, str):
                result += [_Leaf(part[start - position : stop - position], pairs)] if start < stop else []
            else:
                result.append(_Leaf(part, pairs))
        position = end
    return result, list(ranges.values())


def _build_sentence(leaves: Sequence[_Leaf], start: int, end: int) -> _Sentence:
    """Return the sentence of `leaves[start:end]`.

    Consecutive invisible codes become one tag, which moves to the end of a word that it would split. If all
    of them are inside words, their positions are irrelevant, so they follow the sentence with no tag.
    """
    leaves = _align_pairs_to_words(leaves[start:end])
    outer_pairs = leaves[0].pairs[: _count_shared_pairs(leaves[0], leaves[-1])]
    pieces: list[Piece] = [""]
    invisible_codes = _InvisibleCodes()
    splits_only_words = True
    parts = list(_flatten_leaves(leaves, len(outer_pairs)))
    for index, part in enumerate(parts):
        piece = part.text if isinstance(part, Verbatim) else part
        if not piece:
            splits_only_words &= bool(invisible_codes) or _is_inside_word(parts, index)
            invisible_codes += (
                part.native
                if isinstance(part, Verbatim) and isinstance(part.native, _InvisibleCodes)
                else [part]
            )
            continue
        if (
            invisible_codes
            and isinstance(piece, str)
            and isinstance(pieces[-1], str)
            and pieces[-1][-1:].isalpha()
        ):
            remainder = _LEADING_WORD_CHARACTERS.sub("", piece)
            pieces.append(piece.removesuffix(remainder))
            piece = remainder
        if piece:
            pieces += [Code(Role.STANDALONE, invisible_codes), piece] if invisible_codes else [piece]
            invisible_codes = _InvisibleCodes()
    pieces += [Code(Role.STANDALONE, invisible_codes)] if invisible_codes else []
    codes = [
        piece
        for piece in pieces
        if splits_only_words and isinstance(piece, Code) and isinstance(piece.native, _InvisibleCodes)
    ]
    omitted = set(codes)
    tagged = TaggedSegment(piece for piece in pieces if piece not in omitted)
    return _Sentence(start, end, outer_pairs, tagged, [part for code in codes for part in code.native])


def _is_inside_word(parts: Sequence[Part], index: int) -> bool:
    """Return whether the invisible codes that start at `index` are between two letters of a spaced script."""
    after = next(
        (
            parts[next_index]
            for next_index in range(index, len(parts))
            if _get_visible_text(parts[next_index])
        ),
        "",
    )
    neighbors = [
        part for part in (parts[index - 1], after) if not isinstance(part, Code) and _get_visible_text(part)
    ]
    if len(neighbors) < 2:
        return False
    letters = _get_visible_text(neighbors[0])[-1] + _get_visible_text(neighbors[1])[0]
    return _LETTERS.fullmatch(letters) is not None and not is_unspaced(letters[0])


def _align_pairs_to_words(leaves: Sequence[_Leaf]) -> Sequence[_Leaf]:
    """Return `leaves` with the same pairs around all fragments of each word.

    A word takes the pairs of its longest fragment, or of a fragment that is the only content of a pair:
    `<b>O</b>pen` becomes `<b>Open</b>`. A pair that is left without content becomes an invisible code.
    """
    boundaries = (
        _get_visible_text(left.part)[-1:] + _get_visible_text(right.part)[:1]
        for left, right in pairwise(leaves)
        if left.pairs != right.pairs
    )
    if not any(not boundary or _LETTERS.fullmatch(boundary) for boundary in boundaries):
        return leaves
    fragments = [fragment for leaf in leaves for fragment in _split_edge_letters(leaf)]
    counts = Counter(pair for fragment in fragments for pair in fragment.pairs)
    result: list[_Leaf] = []
    for word in _group_by_word(fragments):
        counts_in_word = Counter(pair for fragment in word for pair in fragment.pairs)
        enclosed = dict.fromkeys(pair for pair, count in counts_in_word.items() if count == counts[pair])
        pairs = max(
            word,
            key=lambda leaf: (
                any(pair in enclosed for pair in leaf.pairs),
                len(_get_visible_text(leaf.part)),
            ),
        ).pairs
        counts.subtract({pair: count for pair, count in counts_in_word.items() if pair not in pairs})
        result += [_Leaf(fragment.part, pairs) for fragment in word]
        emptied = [code for pair in enclosed if pair not in pairs for code in pair if code.key != FORMATTING]
        if emptied:
            result.append(_Leaf(Verbatim("", _InvisibleCodes(emptied)), pairs))
    return result


def _split_edge_letters(leaf: _Leaf) -> list[_Leaf]:
    """Return `leaf` split into its leading letters, its middle and its trailing letters."""
    match = _EDGE_LETTERS.match(leaf.part) if isinstance(leaf.part, str) else None
    return [_Leaf(text, leaf.pairs) for text in match.groups() if text] if match else [leaf]


def _group_by_word(fragments: Sequence[_Leaf]) -> Iterator[list[_Leaf]]:
    """Yield the fragments of each word with the invisible codes among them, and any other fragment alone."""
    word: list[_Leaf] = []
    invisible_codes: list[_Leaf] = []
    for fragment in fragments:
        if not _get_visible_text(fragment.part):
            invisible_codes.append(fragment)
            continue
        if word and _is_same_word(word[-1], fragment):
            word += [*invisible_codes, fragment]
        else:
            yield from filter(None, [word, *([leaf] for leaf in invisible_codes)])
            word = [fragment]
        invisible_codes = []
    yield from filter(None, [word, *([leaf] for leaf in invisible_codes)])


def _is_same_word(left: _Leaf, right: _Leaf) -> bool:
    """Return whether two adjacent fragments are letters of one word. `<a>Home</a><a>About</a>` is two."""
    if isinstance(left.part, Code) or isinstance(right.part, Code):
        return False
    before, after = _get_visible_text(left.part), _get_visible_text(right.part)
    return (
        _LETTERS.fullmatch(before + after) is not None
        and not (is_unspaced(before[-1]) or is_unspaced(after[0]))
        and not (before[-1].islower() and after[0].isupper())
        and not any(opening.key in _WORD_BOUNDARY_KEYS for opening, _ in set(left.pairs) ^ set(right.pairs))
    )


def _has_word(pieces: Sequence[Piece], language: str) -> bool:
    return any(
        token.kind is TokenKind.WORD and _LETTER.search(token.text)
        for piece in pieces
        if isinstance(piece, str)
        for chunk in split_chunks(piece)
        for token in _get_tokenizer(language).tokenize_chunk(chunk)
    )


def _count_shared_pairs(left: _Leaf, right: _Leaf) -> int:
    """Return the number of pairs that enclose both `left` and `right`."""
    return sum(
        left_pair is right_pair for left_pair, right_pair in zip(left.pairs, right.pairs, strict=False)
    )


def _flatten_leaves(leaves: Sequence[_Leaf], outer_pair_count: int = 0) -> Iterator[Part]:
    """Yield the parts of `leaves` with the codes of their pairs, except the `outer_pair_count` outermost."""
    sentinel = _Leaf("", leaves[0].pairs[:outer_pair_count] if leaves else ())
    for previous, leaf in pairwise([sentinel, *leaves, sentinel]):
        shared_count = _count_shared_pairs(previous, leaf)
        yield from (closing for _, closing in reversed(previous.pairs[shared_count:]))
        yield from (opening for opening, _ in leaf.pairs[shared_count:])
        if leaf is not sentinel:
            yield leaf.part


def _iter_verbatim_parts(leaves: Sequence[_Leaf]) -> Iterator[Part]:
    """Yield the parts of `leaves`, with consecutive strings joined as one `Verbatim`."""
    for is_text, group in groupby(_flatten_leaves(leaves), lambda part: isinstance(part, str)):
        parts = list(group)
        yield from [Verbatim("".join(map(str, parts)))] if is_text else parts


def _merge_adjacent_pairs(parts: Iterable[Part], closings: dict[Code, Code]) -> list[Part]:
    """Return `parts` without each closing code that its own opening code immediately follows."""
    result: list[Part] = []
    for part in parts:
        if isinstance(part, Code) and result and closings.get(part) is result[-1]:
            result.pop()
        else:
            result.append(part)
    return result
