"""Block-level pairing of a document with its translation: paragraphs, cells, attributes and subtitles.

Sentences do not pair reliably, because a translation can have more or fewer of them than its source.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from phrasewright.documents.opening import open_document
from phrasewright.documents.paragraph import FORMATTING, Paragraph
from phrasewright.documents.scripts import ANY_LANGUAGE
from phrasewright.formats.inline import Code, Piece, Role, TaggedSegment, pair_codes

_LINK = "link"  # also a tracked insertion or a content control
_LINK_KEYS = ("a", "[")


class _BlockDocument(Protocol):
    """A document whose format has `has_blocks` set."""

    paragraphs: Sequence[Paragraph]


class _Block(NamedTuple):
    paragraph: Paragraph
    pieces: list[Piece]

    @property
    def code_count(self) -> int:
        """Return the number of standalone codes."""
        return sum(isinstance(piece, Code) and piece.role is Role.STANDALONE for piece in self.pieces)


def pair_blocks(
    paths: Sequence[Path], languages: Sequence[str], encoding: str | None = None
) -> list[tuple[str, str]] | None:
    """Return the translatable blocks of `paths[0]` with their counterparts in `paths[1]`.

    Return None if the block counts differ, both with and without the empty blocks.
    """
    # Text in either language is extracted from both files, so that the same text is skipped in both.
    sides = _read_blocks(paths, languages, encoding, languages)
    indices = _pair_indices(*sides)
    if indices is None:
        return None
    pairs = [(sides[0][source], sides[1][target]) for source, target in indices]
    if any(source.code_count != target.code_count for source, target in pairs):
        # An unreliable language tag can make text a code in one file only. Such blocks are compared as text.
        unfiltered = _read_blocks(paths, languages, encoding, [ANY_LANGUAGE])
        if list(map(len, unfiltered)) == list(map(len, sides)):
            pairs = [
                pair
                if pair[0].code_count == pair[1].code_count
                else (unfiltered[0][source], unfiltered[1][target])
                for pair, (source, target) in zip(pairs, indices, strict=True)
            ]
    texts = [
        (source.paragraph, _tag_blocks(source, target))
        for source, target in pairs
        if source.paragraph.sources
    ]
    if any(source == target for _, (source, target) in texts):
        # A source block that is tagged with the target language is expected to be unchanged.
        units = {unit.source for unit in open_document(paths[0], languages, encoding).units}
        texts = [
            (paragraph, pair)
            for paragraph, pair in texts
            if pair[0] != pair[1] or units & set(paragraph.sources)
        ]
    return [pair for _, pair in texts]


def _read_blocks(
    paths: Sequence[Path], languages: Sequence[str], encoding: str | None, other_languages: Sequence[str]
) -> list[list[_Block]]:
    """Return the blocks of each file, with the text that is tagged with `other_languages`."""
    documents = (
        cast(_BlockDocument, open_document(path, (language, language, *other_languages), encoding))
        for path, language in zip(paths, languages, strict=True)
    )
    return [
        [_Block(paragraph, paragraph.get_pieces()) for paragraph in document.paragraphs]
        for document in documents
    ]


def _pair_indices(sources: list[_Block], targets: list[_Block]) -> list[tuple[int, int]] | None:
    """Return the indices of corresponding blocks: by key if both files have the same keys, else in order."""
    source_indices, target_indices = (
        [index for index, block in enumerate(side) if _has_text(block.pieces)] for side in (sources, targets)
    )
    if len(source_indices) != len(target_indices):
        source_indices, target_indices = list(range(len(sources))), list(range(len(targets)))
    if len(source_indices) != len(target_indices):
        return None
    indices_by_key: defaultdict[str, deque[int]] = defaultdict(deque)
    for index in target_indices:
        indices_by_key[targets[index].paragraph.key].append(index)
    keys = [sources[index].paragraph.key for index in source_indices]
    if all(len(indices_by_key[key]) == count for key, count in Counter(keys).items()):
        target_indices = [indices_by_key[key].popleft() for key in keys]
    return list(zip(source_indices, target_indices, strict=True))


def _has_text(pieces: Sequence[Piece]) -> bool:
    return any(isinstance(piece, str) and piece.strip() for piece in pieces)


def _tag_blocks(source_block: _Block, target_block: _Block) -> tuple[str, str]:
    """Return both blocks as segments in which corresponding codes have the same number.

    Reordering words can split or merge the spans of one style, and can split a link. Such spans cannot be
    matched one to one, so they are omitted if both sides have some.
    """
    source, target = _normalize_codes(source_block.pieces), _normalize_codes(target_block.pieces)
    source_counts, target_counts = (
        Counter(piece.key for piece in side if isinstance(piece, Code) and piece.role is Role.OPEN)
        for side in (source, target)
    )
    # A pair whose words have no translation is written without content. Its tags are not missing.
    emptied_counts = _count_empty_pairs(target_block) - _count_empty_pairs(source_block)
    for key in (emptied_counts & (source_counts - target_counts)).elements():
        target += [Code(Role.OPEN, None, key), Code(Role.CLOSE, None, key)]
        target_counts[key] += 1
    ignored_keys = {
        key
        for key in source_counts & target_counts
        if source_counts[key] < target_counts[key]
        or (source_counts[key] > target_counts[key] and key != _LINK)
    }
    if (
        FORMATTING not in source_counts
    ):  # Right-to-left runs differ from the untranslated numbers beside them.
        ignored_keys.add(FORMATTING)
    source, target = (
        [piece for piece in side if isinstance(piece, str) or piece.key not in ignored_keys]
        for side in (source, target)
    )
    tagged = TaggedSegment(source)
    return tagged.text.strip(), tagged.tag_translation(target).strip()


def _count_empty_pairs(block: _Block) -> Counter[Hashable]:
    return Counter(map(_get_code_type, block.paragraph.list_empty_pairs()))


def _normalize_codes(pieces: Sequence[Piece]) -> list[Piece]:
    """Return `pieces` with keys that are comparable between files, and no formatting of all or no text."""
    text_counts = list(accumulate(_has_text([piece]) for piece in pieces))
    redundant = {
        index
        for index, partner in pair_codes(pieces).items()
        if abs(text_counts[index] - text_counts[partner]) in (0, text_counts[-1])
    }
    return [
        piece if isinstance(piece, str) else Code(piece.role, None, _get_code_type(piece))
        for index, piece in enumerate(pieces)
        if index not in redundant or not isinstance(piece, Code) or piece.key != FORMATTING
    ]


def _get_code_type(code: Code) -> Hashable:
    key = code.key[0] if isinstance(code.key, tuple) else code.key
    if code.role is Role.STANDALONE:
        return None
    return key if isinstance(key, str) and key not in _LINK_KEYS else _LINK
