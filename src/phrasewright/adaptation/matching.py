"""Find the memory segments whose source is most similar to a text, and the differences between the two."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from phrasewright.adaptation.fuzzy_index import (
    EMPTY_INDEX,
    MAX_INDEXED_LENGTH,
    FuzzyIndex,
    IndexSearcher,
    build_index,
)
from phrasewright.corpus.sentences import Sentences
from phrasewright.corpus.tokenised import TokenisedCorpus, tokenise_corpus
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.pair_file import Segment
from phrasewright.segments.language import Language
from phrasewright.storage.memory import Memory, StoredSegment, normalise_source
from phrasewright.text.tokens import Token, TokenKind
from phrasewright.text.typography import fold_form, fold_segment, fold_tokens, fold_width

_EXTRA_CANDIDATE_COUNT = 2  # hash collisions inflate some scores, and minor edits are not indexed
_EXTENSION = re.compile(r"\.(?<!\w\.)\w")
_CORRECTION_BONUS = 0.5  # per cent; of two equal matches, a correction wins
_PLACEHOLDER_SYNTAX = re.compile(r"[`{$@~|]|\]_|%(?![ds]\b)")
MAX_INEXACT_PERCENT = 99  # per cent, at most, for a source that is not identical


@dataclass(frozen=True)
class Difference:
    """A span of the text, and the corresponding span of the stored source. Either may be empty."""

    text: str
    span: tuple[int, int]
    stored: str
    stored_span: tuple[int, int]


@dataclass(frozen=True)
class Match:
    """A memory segment, its similarity to a text in per cent, and the differences."""

    segment: StoredSegment
    percent: float
    differences: tuple[Difference, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """Return all fields as values that JSON can encode."""
        segment = {field.name: getattr(self.segment, field.name) for field in fields(Segment)}
        return {
            "percent": self.percent,
            "segment": segment,
            "differences": list(map(asdict, self.differences)),
        }


def _get_comparison_key(text: str, kind: int) -> str:
    return text.lower() if kind < TokenKind.NUMBER else f" {kind:d}"


@lru_cache(1 << 16)
def _hash_token(text: str, kind: int) -> int:
    return _hash_spelling(fold_width(text), kind)


def _hash_spelling(text: str, kind: int) -> int:
    return zlib.crc32(_get_comparison_key(text, kind).encode(errors="replace")) & 0xFF


def hash_corpus(sources: TokenisedCorpus) -> Sentences:
    """Return the one-byte hash of each token of `sources`, as a `FuzzyIndex` stores it."""
    forms = zip(sources.forms, sources.kinds.tolist(), strict=True)
    return sources.text.map_words(
        np.array([_hash_token(fold_form(form, kind), kind) for form, kind in forms], np.int32)
    )


def is_same_source(text: str, other: str) -> bool:
    """Return whether two sources are equal but for typography and the white space around them."""
    return fold_segment(normalise_source(text)) == fold_segment(normalise_source(other))


class Matcher:
    """Searches the index that training built, and a second index of the segments added since."""

    def __init__(self, index: FuzzyIndex, memory: Memory, language: Language) -> None:
        self._index, self._memory, self._language = index, memory, language
        self._added_sources = np.zeros(0, np.int32), Sentences.from_lists([])
        self._added_searcher = IndexSearcher(EMPTY_INDEX)

    def add_sources(self, sources: Mapping[int, str]) -> None:
        """Index `sources`, which maps segment ids to their texts."""
        if sources:
            segment_ids, text = self._added_sources
            added = hash_corpus(tokenise_corpus(sources.values(), self._language.tokenizer))
            self._added_sources = np.concatenate([segment_ids, list(sources)]), text.concatenate(added)
            self._added_searcher = IndexSearcher(build_index(*self._added_sources))

    def find_matches(
        self, text: str, tokens: Sequence[Token], min_percent: float, max_count: int
    ) -> list[Match]:
        """Return the best `max_count` matches of `text` with `min_percent` or more, given its `tokens`."""
        words = _fold_words(text, tokens)
        matches = [
            (self._compare_segment(text, words, segment), segment.precedence)
            for _, segment in self._find_candidates(
                text, words, min_percent, max_count + _EXTRA_CANDIDATE_COUNT
            )
        ]
        matches.sort(key=lambda row: (row[0].percent, row[1]), reverse=True)
        return [match for match, _ in matches[:max_count] if match.percent >= min_percent]

    def find_best_match(
        self, text: str, tokens: Sequence[Token], min_percent: float, context: Context = NO_CONTEXT
    ) -> Match | None:
        """Return the best match of `text` with `min_percent` or more, given its `tokens`, or None.

        The match has the translation that the memory prefers for its source in `context`.
        """
        words = [token for token in tokens if token.kind is not TokenKind.TAG]
        candidates = self._find_candidates(text, words, min_percent, 1 + _EXTRA_CANDIDATE_COUNT)
        is_indexed = 0 < len(words) <= MAX_INDEXED_LENGTH
        # Most sentences need no SQL query, because a stored source has similarity 1 in the index.
        # An older index has other tokens for typographic punctuation and for extensions such as `.txt`.
        is_indexed = is_indexed and fold_segment(text) == text and not _EXTENSION.search(text)
        # It also split the placeholders that were not recognised then.
        is_indexed = is_indexed and not _PLACEHOLDER_SYNTAX.search(text)
        may_be_stored = not is_indexed or (candidates and candidates[0][0] == 1)
        if may_be_stored and (
            exact := self._find_exact(text, [segment for _, segment in candidates], context)
        ):
            return Match(exact, 100.0)
        best = None
        for similarity, segment in candidates:
            if not best or 100 * similarity + _CORRECTION_BONUS * segment.is_correction > _score_match(best):
                match = self._compare_segment(text, words, segment)
                if match.percent >= min_percent and (not best or _score_match(match) > _score_match(best)):
                    best = match
        return best and replace(
            best, segment=self._memory.exact(best.segment.source, context) or best.segment
        )

    def _find_exact(
        self, text: str, candidates: Sequence[StoredSegment], context: Context
    ) -> StoredSegment | None:
        """Return the segment to use for `text` in `context`, whatever its typography."""
        variants = [candidate.source for candidate in candidates if is_same_source(text, candidate.source)]
        spellings = {fold_segment(text), *variants} - {text} if candidates else ()
        return self._memory.exact(text, context, spellings)

    @cached_property
    def _trained_searcher(self) -> IndexSearcher:
        return IndexSearcher(self._index)

    def _find_candidates(
        self, text: str, words: Sequence[Token], min_percent: float, max_count: int
    ) -> list[tuple[float, StoredSegment]]:
        """Return the `max_count` best segments for `words`, each with its index similarity, best first."""
        searchers = self._trained_searcher, self._added_searcher
        query = bytes([_hash_token(token.text, token.kind) for token in words])
        lookups = [(searcher, query) for searcher in searchers]
        if spellings := self._language.find_typographic_spellings(text, words):
            # The vocabulary was not folded, so neither was the trained index.
            hashes = [
                _hash_token(spellings.get(index, token.text), token.kind) for index, token in enumerate(words)
            ]
            lookups.append((self._trained_searcher, bytes(hashes)))
            if not any(words[index].text in self._language.vocabulary.ids for index in spellings):
                del lookups[0]  # no trained segment has the plain spelling
        if fold_width(text) != text:  # An older index has the full-width marks.
            hashes = [_hash_spelling(token.text, token.kind) for token in words]
            lookups.append((self._trained_searcher, bytes(hashes)))
        while True:
            rows = sorted(
                row
                for searcher, key in lookups
                for row in searcher.find_nearest(key, min_percent / 100, max_count)
            )
            similarities = {segment_id: similarity for similarity, segment_id in rows}
            if not (
                ranked := sorted(zip(similarities.values(), similarities, strict=True), reverse=True)[
                    :max_count
                ]
            ):
                return []
            segments = {
                segment.id: segment
                for segment in self._memory.find_by_ids(segment_id for _, segment_id in ranked)
            }
            if not (deleted_ids := [segment_id for _, segment_id in ranked if segment_id not in segments]):
                return [(similarity, segments[segment_id]) for similarity, segment_id in ranked]
            for searcher in searchers:
                searcher.exclude_segments(deleted_ids)

    def _compare_segment(self, text: str, words: Sequence[Token], segment: StoredSegment) -> Match:
        """Return the match of `segment` for `text`, scored as 100 minus the percentage of words to edit.

        A different number, placeholder or letter case costs one point.
        """
        from rapidfuzz.distance import Levenshtein

        if is_same_source(text, segment.source):
            return Match(segment, 100.0)
        stored = _fold_words(segment.source, self._language.tokenizer.tokenize(segment.source))
        if not (text.isascii() and segment.source.isascii()):
            words, stored = _fold_widths(words), _fold_widths(stored)
        keys = [[_get_comparison_key(token.text, token.kind) for token in side] for side in (words, stored)]
        edits, minor_edits, blocks = 0, 0, list[tuple[int, int, int, int]]()
        for operation, i, i_end, j, j_end in Levenshtein.opcodes(*keys).as_list():
            if operation != "equal":
                edits += max(i_end - i, j_end - j)
                if blocks and blocks[-1][1::2] == (i, j):
                    i, _, j, _ = blocks.pop()
                blocks.append((i, i_end, j, j_end))
                continue
            for text_index, stored_index in zip(range(i, i_end), range(j, j_end), strict=True):
                if words[text_index].text != stored[stored_index].text:
                    minor_edits += 1
                    blocks.append((text_index, text_index + 1, stored_index, stored_index + 1))
        differences = (
            Difference(*_slice_text(text, words, i, i_end), *_slice_text(segment.source, stored, j, j_end))
            for i, i_end, j, j_end in blocks
        )
        percent = 100 * (max(len(words), len(stored)) - edits) / max(len(words), len(stored))
        return Match(segment, min(percent - minor_edits, MAX_INEXACT_PERCENT), tuple(differences))


def _score_match(match: Match) -> float:
    """Return the percentage by which `match` competes to guide the search."""
    return match.percent + _CORRECTION_BONUS * match.segment.is_correction


def _fold_words(text: str, tokens: Sequence[Token]) -> list[Token]:
    return fold_tokens(text, [token for token in tokens if token.kind is not TokenKind.TAG])[0]


def _fold_widths(tokens: Sequence[Token]) -> list[Token]:
    return [
        token._replace(text=fold_width(token.text)) if token.kind is TokenKind.MARK else token
        for token in tokens
    ]


def _slice_text(
    text: str, tokens: Sequence[Token], start_index: int, end_index: int
) -> tuple[str, tuple[int, int]]:
    """Return the substring of `text` from token `start_index` up to `end_index`, and its character span."""
    stop = tokens[end_index - 1].end if end_index else 0
    start = tokens[start_index].start if start_index < end_index else stop
    return text[start:stop], (start, stop)
