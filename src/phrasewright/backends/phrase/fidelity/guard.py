"""Check each draft against the constraints, and exclude the options that make it fail."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from phrasewright.backends.phrase.fidelity.constraint import Constraint, PhrasePair
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.table.table import find_entries, get_target_words
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.kernels.trie import get_trie_depth
from phrasewright.segments.options import TranslationOption
from phrasewright.segments.postprocessing import TargetWords
from phrasewright.segments.source import SourceSegment

_CACHED_ENTRIES = 1 << 15


class Guard:
    """Checks drafts after an unconstrained search. Few fail, and only those are searched again."""

    def __init__(self, model: Model, constraints: Sequence[Constraint]) -> None:
        self._table, self._spellings = model.arrays.table, model.target.vocabulary.words
        self._constraints, self._max_source_length = constraints, get_trie_depth(self._table.nodes)
        self._read_entry = lru_cache(_CACHED_ENTRIES)(self._read_entry_uncached)

    def select_constraints(self, segment: SourceSegment, output: TargetWords) -> list[Constraint]:
        """Return the constraints that `output` may violate."""
        return [constraint for constraint in self._constraints if constraint.may_be_violated(segment, output)]

    def exclude_options(
        self, segment: SourceSegment, pairs: Sequence[PhrasePair], violated: Sequence[Constraint]
    ) -> SourceSegment | None:
        """Return `segment` without the failing `pairs` and the failing options that overlap them.

        Return None if no option can be excluded. A token that is left with no option is copied.
        """

        def is_excluded(pair: PhrasePair) -> bool:
            is_optional = pair.entry >= 0 or (pair.option is not None and not pair.option.is_binding)
            return is_optional and not all(
                constraint.is_satisfied(segment, [pair]) for constraint in violated
            )

        failing = list(filter(is_excluded, pairs))
        indices = {index for pair in failing for index in range(pair.start, pair.end)}
        if not indices:
            return None
        entries = {pair.entry for pair in failing if pair.entry >= 0}
        entries.update(pair.entry for pair in self._iter_entries(segment, indices) if is_excluded(pair))
        options = [
            option
            for option in segment.options
            if indices.isdisjoint(range(option.start, option.end))
            or not is_excluded(build_option_pair(segment, option))
        ]
        if entries <= segment.excluded_entries and len(options) == len(segment.options):
            return None
        return segment._replace(options=options, excluded_entries=segment.excluded_entries | entries)

    def _iter_entries(self, segment: SourceSegment, indices: set[int]) -> Iterator[PhrasePair]:
        """Yield the table entries of each span that has one of the tokens at `indices`."""
        max_length = self._max_source_length
        for start in sorted(
            {start for index in indices for start in range(max(index + 1 - max_length, 0), index + 1)}
        ):
            for end in range(start + 1, min(start + max_length, len(segment.word_ids)) + 1):
                if indices.isdisjoint(range(start, end)):
                    continue
                for entry in find_entries(self._table, segment.word_ids[start:end]):
                    yield self.build_pair(segment, (start, end), entry, None)

    def _read_entry_uncached(self, entry: int) -> tuple[list[int], list[int]]:
        """Return the target word ids and link masks of a table entry."""
        record = self._table.entries[entry]
        words = get_target_words(self._table, record)
        return words, self._table.shapes[record["shape"], 1 : 1 + len(words)].tolist()

    def build_pair(
        self, segment: SourceSegment, span: tuple[int, int], entry: int, option: TranslationOption | None
    ) -> PhrasePair:
        """Return the pair for one step of a derivation."""
        if option:
            return build_option_pair(segment, option)
        if entry < 0:
            return PhrasePair(*span, [segment.tokens[span[0]].text], [1], entry)
        words, masks = self._read_entry(entry)
        texts = [self._spellings[word] for word in words]
        return PhrasePair(*span, _fill_copies(segment, span[0], texts, words, masks), masks, entry)


def build_option_pair(segment: SourceSegment, option: TranslationOption) -> PhrasePair:
    """Return `option` as a phrase pair."""
    words, masks, _, texts, _ = zip(*option.words, strict=True)
    filled = _fill_copies(segment, option.start, list(texts), words, masks)
    return PhrasePair(option.start, option.end, filled, masks, -1, option)


def _fill_copies(
    segment: SourceSegment, start: int, texts: list[str], words: Sequence[int], masks: Sequence[int]
) -> list[str]:
    """Return `texts`, with the linked source token in place of each reserved word id."""
    for index, word in enumerate(words):
        if 0 <= word < FIRST_WORD and masks[index]:
            texts[index] = segment.tokens[start + (masks[index] & -masks[index]).bit_length() - 1].text
    return texts
