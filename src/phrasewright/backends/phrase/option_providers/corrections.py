"""Provide translation options from the phrases of the user's corrections."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from phrasewright.adaptation.linking import Linker
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.option_providers.compiled_correction import SOURCE_TOKEN
from phrasewright.backends.phrase.option_providers.correction_cache import CorrectionCache, PackedCorrection
from phrasewright.backends.phrase.option_providers.correction_index import (
    allocate_index,
    find_candidates,
    index_corrections,
)
from phrasewright.backends.phrase.option_providers.example import build_words, compute_token_keys
from phrasewright.kernels.arrays import compute_offsets
from phrasewright.segments.options import OptionWord, TranslationOption
from phrasewright.segments.source import SourceSegment
from phrasewright.storage.memory import StoredSegment, normalise_source

_FLOORS = -10.0, -2.5
_COLUMNS = (
    "start",
    "end",
    "score",
    "reordering",
    "is_paraphrase",
    "correction",
    "source_start",
    "first",
    "last",
)
_CACHED_PHRASES = 1 << 15
_SPARE_CAPACITY = 1000  # corrections, tokens and words, in addition to half of those in use


class CorrectionProvider:
    """An index of the newest correction of each source. The caller must serialise access."""

    def __init__(self, model: Model, linker: Linker) -> None:
        self.cache, self._prior = CorrectionCache(model, linker), np.exp(model.arrays.rare_reordering)
        self._rebuild_index([])

    def update_sources(self, newest: Mapping[str, StoredSegment | None]) -> None:
        """Update the index from `newest`, which maps each changed source to its segment, or to None."""
        newest = {normalise_source(source): segment for source, segment in newest.items()}
        for source in newest.keys() & self._rows.keys():
            row = self._rows.pop(source)
            self._index.corrections["is_active"][row] = False
        segments = [segment for segment in newest.values() if segment and segment.is_correction]
        segments.sort(key=lambda segment: segment.precedence)
        corrections = list(zip(segments, self.cache.load_or_compile(segments), strict=True))
        if corrections and not self._append_corrections(corrections):
            active = [self._corrections[row] for row in self._rows.values()]
            self._rebuild_index(sorted(active + corrections, key=lambda correction: correction[0].precedence))

    def list_options(self, source_segment: SourceSegment) -> list[TranslationOption]:
        """Return the options that the corrections provide for the phrases of `source_segment`."""
        if not self._rows:
            return []
        candidates = find_candidates(
            self._index, np.array(compute_token_keys(source_segment), np.int32), self._prior
        )
        starts, ends, scores, reorderings, is_paraphrase, *span_columns = (
            candidates[name].tolist() for name in _COLUMNS
        )
        return [
            tuple.__new__(
                TranslationOption,
                (start, end, words, "correction", score, reordering, evidence, segment_id, flag),
            )
            for start, end, score, reordering, flag, (words, evidence, segment_id) in zip(
                starts,
                ends,
                scores,
                reorderings,
                is_paraphrase,
                map(self._extract_phrase, *span_columns, strict=True),
                strict=True,
            )
        ]

    def _extract_phrase_uncached(
        self, row: int, source_start: int, first: int, last: int
    ) -> tuple[tuple[OptionWord, ...], str, int]:
        """Return the target words `first` to `last` of correction `row`, their evidence and segment id."""
        segment_id = self._corrections[row][0].id
        words = build_words(self._get_tokens(row)[first:last], source_start, _FLOORS)
        return words, f"segment {segment_id}", segment_id

    def _rebuild_index(self, corrections: Sequence[tuple[StoredSegment, PackedCorrection]]) -> None:
        """Replace the index by a new one that contains `corrections` and has spare capacity."""
        self._corrections: list[
            tuple[StoredSegment, PackedCorrection]
        ] = []  # by row of the index, inactive ones too
        self._rows: dict[str, int] = {}  # of the active corrections, by source
        self._token_count = self._word_count = 0
        sizes = (
            len(corrections),
            sum(len(correction.source) for _, correction in corrections) // SOURCE_TOKEN.itemsize,
            sum(len(correction.words) for _, correction in corrections) // 4,
        )
        self._index = allocate_index(*(size + size // 2 + _SPARE_CAPACITY for size in sizes))
        self._extract_phrase = lru_cache(_CACHED_PHRASES)(self._extract_phrase_uncached)
        self._get_tokens = lru_cache(_CACHED_PHRASES)(lambda row: self._corrections[row][1].unpack_tokens())
        if corrections:
            self._append_corrections(corrections)

    def _append_corrections(self, corrections: Sequence[tuple[StoredSegment, PackedCorrection]]) -> bool:
        """Add `corrections` to the index. Return False if they do not fit or do not outrank its last row."""
        sources, targets, _ = zip(*(correction for _, correction in corrections), strict=True)
        tokens, words = (
            np.frombuffer(b"".join(sources), SOURCE_TOKEN),
            np.frombuffer(b"".join(targets), np.int32),
        )
        index, first = self._index, len(self._corrections)
        token_end, word_end = self._token_count + len(tokens), self._word_count + len(words)
        if (
            first + len(corrections) > len(index.corrections)
            or token_end > len(index.tokens)
            or word_end > len(index.target_words)
            or (first and corrections[0][0].precedence < self._corrections[-1][0].precedence)
        ):
            return False
        index.tokens[self._token_count : token_end], index.target_words[self._word_count : word_end] = (
            tokens,
            words,
        )
        starts = self._token_count + compute_offsets(np.array(list(map(len, sources))) // tokens.itemsize)
        rows = index.corrections[first : first + len(corrections)]
        rows["start"], rows["end"], rows["is_active"] = starts[:-1], starts[1:], True
        rows["target_start"] = self._word_count + compute_offsets(np.array(list(map(len, targets))) // 4)[:-1]
        index_corrections(index, first, first + len(corrections))
        self._token_count, self._word_count = token_end, word_end
        self._corrections += corrections
        for row, (segment, _) in enumerate(corrections, first):
            self._rows[normalise_source(segment.source)] = row
        return True
