"""The type of a preprocessed source segment."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from phrasewright.corpus.vocabulary import PLACEHOLDER
from phrasewright.segments.options import TranslationOption
from phrasewright.text.markup import Element
from phrasewright.text.signatures import Movement
from phrasewright.text.tokens import Token

Recasing = Callable[[str, str], str]  # takes a word and a language code


class SourceSegment(NamedTuple):
    """A preprocessed source segment. `gaps`, the id lists and `movement_rules` are parallel to `tokens`."""

    text: str
    tokens: list[Token]
    gaps: list[str]  # the white space before each token
    word_ids: list[int]
    copy_ids: list[int]  # the target word id that the language model scores if the token is copied
    movement_rules: list[Movement]
    recasings: dict[int, Recasing]  # by index, restores the case of a token looked up in another case
    line_offsets: list[int]  # the first token of each line, cell or paragraph, then the token count
    piece_offsets: list[int]  # likewise for separately decoded pieces: lines, split further if long
    markup: Element
    options: Sequence[TranslationOption] = ()  # sorted by span, each within one piece
    excluded_entries: frozenset[int] = frozenset()  # of the phrase table
    access_key_index: int | None = None  # the token that has a label's access key
    original_spellings: Mapping[int, str] = {}  # of the tokens whose punctuation was folded, by index
    verbatim_indices: Container[
        int
    ] = ()  # the indices of names and identifiers, which are read as unknown words
    has_leading_count: bool = False  # the segment is a count and its noun, and keeps that order

    def attach_options(self, options: Iterable[TranslationOption]) -> SourceSegment:
        """Return a copy with those `options` that lie within one piece, sorted by span."""
        offsets = self.piece_offsets
        if self.has_leading_count:
            options = (option for option in options if not _is_noun_before_placeholder(option))
        contained = (
            option
            for option in options
            if len(offsets) == 2 or option.end <= offsets[bisect_right(offsets, option.start)]
        )
        return self._replace(options=sorted(contained, key=itemgetter(0, 1)))

    def mark_leading_count(self) -> SourceSegment:
        """Return a copy whose first token is a count that stays before its noun."""
        return self._replace(movement_rules=[Movement.WALL, *self.movement_rules[1:]], has_leading_count=True)

    def get_piece_options(self, piece_index: int) -> Sequence[TranslationOption]:
        """Return the options that lie within the piece at `piece_index`."""
        start, end = (
            bisect_left(self.options, offset, key=itemgetter(0))
            for offset in self.piece_offsets[piece_index : piece_index + 2]
        )
        return self.options[start:end]


def _is_noun_before_placeholder(option: TranslationOption) -> bool:
    """Return whether `option` is one word and then a placeholder, as a match with `%s files` gives."""
    return len(option.words) == 2 and option.words[1].id == PLACEHOLDER
