"""The constraint that excludes options which only deleted or replaced segments support."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from phrasewright.backends.phrase.fidelity.constraint import PhrasePair
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.table.table import count_occurrences, get_target_words
from phrasewright.backends.phrase.trained_segments import compute_checksum
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.kernels.arrays import Flags, Ints
from phrasewright.segments.postprocessing import TargetWords
from phrasewright.segments.source import SourceSegment
from phrasewright.storage.memory import StoredSegment

_CACHED_ENTRIES = 1 << 16


class _DeletedText:
    """The target text of a phrase table, with its deleted segments masked."""

    def __init__(self, model: Model, is_deleted: Flags) -> None:
        self._table, offsets = model.arrays.table, model.extras.segments.offsets
        self._is_deleted = np.repeat(is_deleted, np.diff(offsets))  # [target tokens]
        words: Ints = self._table.words[: offsets[-1]]
        self._remaining = np.where(self._is_deleted, -1, words).astype(np.int32)
        self.deleted_words = frozenset(words[self._is_deleted].tolist())
        is_remaining = np.bincount(words[~self._is_deleted], minlength=len(model.target.vocabulary)) > 0
        self.erased_words = frozenset(
            word for word in self.deleted_words if word >= FIRST_WORD and not is_remaining[word]
        )
        self.is_erased = lru_cache(_CACHED_ENTRIES)(self._is_erased_uncached)

    def _is_erased_uncached(self, entry: int) -> bool:
        """Return whether no remaining segment can have given this table entry."""
        record = self._table.entries[entry]
        if not self._is_deleted[record["target"]]:
            return False
        if count_occurrences(self._table, record) == 1:
            return True
        words = get_target_words(self._table, record)
        rarest = words.index(max(words))  # ids are frequency ranks
        starts = np.flatnonzero(self._remaining == words[rarest]) - rarest
        for offset, word in enumerate(words):
            starts = starts[self._remaining.take(starts + offset, mode="clip") == word]
        return not len(starts)


class DeletionConstraint:
    """Rejects table entries and guesses that occur only in deleted text."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._is_deleted = np.zeros(len(model.extras.segments.segment_ids), np.bool_)
        self._text: _DeletedText | None = None

    def update_segments(self, changed: Mapping[int, StoredSegment | None]) -> None:
        """Record the `changed` segments, by id; None means a deleted segment."""
        segments, is_deleted = self._model.extras.segments, self._is_deleted.copy()
        rows = np.searchsorted(segments.segment_ids, list(changed)).tolist()
        for row, (segment_id, segment) in zip(rows, changed.items(), strict=True):
            if row < len(is_deleted) and segments.segment_ids[row] == segment_id:
                is_deleted[row] = not segment or compute_checksum(segment.target) != segments.checksums[row]
        if not np.array_equal(is_deleted, self._is_deleted):
            self._is_deleted = is_deleted
            self._text = _DeletedText(self._model, is_deleted) if is_deleted.any() else None

    def may_be_violated(self, segment: SourceSegment, output: TargetWords) -> bool:
        """Return whether `output` has a word that occurs in deleted text."""
        return (text := self._text) is not None and not text.deleted_words.isdisjoint(output.word_ids)

    def is_satisfied(self, segment: SourceSegment, pairs: Sequence[PhrasePair]) -> bool:
        """Return whether none of `pairs` depends only on deleted text."""
        if (text := self._text) is None:
            return True
        return not any(
            text.is_erased(pair.entry)
            if pair.entry >= 0
            else pair.option
            and pair.option.is_guess
            and not text.erased_words.isdisjoint(word.id for word in pair.option.words)
            for pair in pairs
        )
