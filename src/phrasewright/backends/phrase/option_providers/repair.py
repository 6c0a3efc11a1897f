"""Provide options from the spans that a fuzzy match shares with the segment (Koehn and Senellart 2010)."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise, product
from typing import NamedTuple

from phrasewright.adaptation.linking import Linker
from phrasewright.adaptation.matching import Match
from phrasewright.backends.phrase.decoder.context import NO_FLOOR
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.option_providers.example import (
    AlignedExample,
    compute_pair_keys,
    estimate_reordering,
)
from phrasewright.backends.phrase.table.table import MAX_SOURCE_LENGTH, MONOTONE
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.segments.options import OptionWord, TranslationOption
from phrasewright.segments.preprocessing import preprocess
from phrasewright.segments.source import SourceSegment

_MAX_TRIMMED_WORDS = 2  # edge words that may be retranslated to agree with their new neighbours
_OPTION_BONUS, _UNLINKED_WORD_BONUS = -0.4, -0.15
_FLOORS, _TRUSTED_FLOORS = (-9.0, -4.0), (-4.0, -1.0)
_MAX_GAPS, _MAX_REPLACEMENTS = 2, 3
_FULL_MATCH_WEIGHT = 0.03  # per percent: a closer match has a more reliable word order
_REPLACEMENT_BONUS, _LOG_PROBABILITY_WEIGHT = -0.2, 0.2
# A word of the match gets no bonus at this similarity and this information content of the shared words.
_NEUTRAL_PERCENT, _PERCENT_WEIGHT = 70, 0.008
_NEUTRAL_INFORMATION, _LOG_INFORMATION_WEIGHT = 40, 0.4
_CORRECTION_PERCENT_WEIGHT, _TRUSTED_CORRECTION_PERCENT = 0.035, 80
_RANK_OF_UNKNOWN = 50_000
_MIN_WORD_BONUS = -0.05  # below it, the search would never choose the options
_NEARLY_EXACT_PERCENT, _TRUSTED_WORD_BONUS = 96, 1.0


class MatchRepairProvider:
    """The options that one fuzzy match provides for one segment."""

    def __init__(self, segment: SourceSegment, match: Match, model: Model, linker: Linker) -> None:
        from rapidfuzz.distance import Indel

        self._segment, self._match, self._model = segment, match, model
        self._stored = preprocess(match.segment.source, model.source, model.target)
        self._linker = linker
        blocks = Indel.opcodes(*compute_pair_keys(segment, self._stored)).as_matching_blocks()
        # The index in the match of each token that it shares.
        self._match_indices = {
            start + index: match_index + index for start, match_index, size in blocks for index in range(size)
        }
        self._word_bonus = _compute_word_bonus(
            match, [segment.word_ids[index] for index in self._match_indices]
        )
        trusted_percent = (
            _TRUSTED_CORRECTION_PERCENT if match.segment.is_correction else _NEARLY_EXACT_PERCENT
        )
        self._floors = _TRUSTED_FLOORS if match.percent >= trusted_percent else _FLOORS

    @cached_property
    def _example(self) -> AlignedExample:
        segment = self._match.segment
        return AlignedExample(
            self._stored, segment.target, self._linker, allows_omissions=not segment.is_correction
        )

    def iter_options(self, terms: Sequence[TranslationOption]) -> Iterator[TranslationOption]:
        """Yield the options of the match. It may lack the `terms`, so spans without them are included too."""
        if self._word_bonus < _MIN_WORD_BONUS:
            return
        term_indices = {index for term in terms for index in range(term.start, term.end)}
        shared = (
            self._match_indices,
            {
                index: match_index
                for index, match_index in self._match_indices.items()
                if index not in term_indices
            },
        )
        spans = {
            (*span, run.shift)
            for run in {*_iter_runs(shared[0]), *_iter_runs(shared[1])}
            for span in _iter_maximal_spans(self._example, run.start - run.shift, run.end - run.shift)
        }
        for start, end, shift in sorted(spans):
            for span_pair in self._example.iter_span_pairs(start, end):
                score_bonus = (
                    self._word_bonus * (end - start) + _UNLINKED_WORD_BONUS * span_pair.unlinked_count
                )
                words = self._example.build_option_words(span_pair, self._floors)
                option = self._build_option(
                    start + shift,
                    end + shift,
                    words,
                    score_bonus,
                    self._example.compute_orientations(span_pair),
                )
                yield option._replace(
                    is_paraphrase=not self._example.paraphrased.isdisjoint(range(start, end))
                )
        yield from self._iter_full_options(shared[1], terms)

    def _iter_full_options(
        self, match_indices: dict[int, int], terms: Sequence[TranslationOption]
    ) -> Iterator[TranslationOption]:
        """Yield options for the whole segment: the match's target, with the differing spans replaced."""
        size, stored_size = len(self._segment.tokens), len(self._stored.tokens)
        edges = [(-1, -1), *match_indices.items(), (size, stored_size)]
        gaps = [(a + 1, b, c + 1, d) for (a, c), (b, d) in pairwise(edges) if (b - a, d - c) != (1, 1)]
        if len(gaps) > _MAX_GAPS or max(size, stored_size) > MAX_SOURCE_LENGTH:
            return
        if not gaps and self._match.percent < _NEARLY_EXACT_PERCENT:
            return
        full_spans = self._example.iter_span_pairs(0, stored_size)
        gap_spans = [
            next(self._example.iter_span_pairs(first, last), None) if first < last else None
            for _, _, first, last in gaps
        ]
        if None in gap_spans or not (
            full_span := max(full_spans, key=lambda span_pair: span_pair.unlinked_count, default=None)
        ):
            return
        segment_indices = {match_index: index for index, match_index in match_indices.items()}
        template = [
            word._replace(
                link_mask=sum(
                    1 << index
                    for match_index, index in segment_indices.items()
                    if word.link_mask >> match_index & 1
                )
            )
            for word in self._example.build_option_words(full_span, self._floors)
        ]
        for replacements in product(
            *(self._list_replacements(start, end, terms) for start, end, _, _ in gaps)
        ):
            words = template.copy()
            for span_pair, (replacement, _) in sorted(
                zip(filter(None, gap_spans), replacements, strict=True), key=lambda row: -row[0].target_start
            ):
                first, last = (
                    span_pair.target_start - full_span.target_start,
                    span_pair.target_end - full_span.target_start,
                )
                words[first : last + 1] = [
                    *replacement,
                    *(word._replace(gap=None) for word in words[last : last + 1]),
                ]
            score_bonus = self._word_bonus * len(match_indices) + sum(bonus for _, bonus in replacements)
            score_bonus += _FULL_MATCH_WEIGHT * max(self._match.percent - _NEUTRAL_PERCENT, 0)
            option = self._build_option(0, size, tuple(words), score_bonus, (MONOTONE, MONOTONE))
            yield option._replace(is_paraphrase=bool(self._example.paraphrased) and not gaps)

    def _list_replacements(
        self, start: int, end: int, terms: Sequence[TranslationOption]
    ) -> list[tuple[list[OptionWord], float]]:
        """Return translations of `start` to `end` with their score bonuses. Link masks count from token 0."""
        if matching_terms := [term for term in terms if (term.start, term.end) == (start, end)]:
            return [
                ([word._replace(link_mask=word.link_mask << start) for word in term.words], term.score_bonus)
                for term in matching_terms[:_MAX_REPLACEMENTS]
            ]
        source, target_ids = self._segment.word_ids[start:end], self._model.target.vocabulary.ids
        if not source or min(source) < FIRST_WORD:
            return []
        return [
            (
                [OptionWord(target_ids[text], (1 << end) - (1 << start), NO_FLOOR, text) for text in texts],
                _REPLACEMENT_BONUS + _LOG_PROBABILITY_WEIGHT * math.log(probability),
            )
            for probability, texts in self._model.list_translations(source)[:_MAX_REPLACEMENTS]
        ]

    def _build_option(
        self,
        start: int,
        end: int,
        words: tuple[OptionWord, ...],
        score_bonus: float,
        orientations: tuple[int, int],
    ) -> TranslationOption:
        segment_id, reordering = self._match.segment.id, estimate_reordering([orientations], self._model)
        evidence = f"segment {segment_id}, a {int(self._match.percent)}% match"
        return TranslationOption(
            start, end, words, "match", score_bonus + _OPTION_BONUS, reordering, evidence, segment_id
        )


class _Run(NamedTuple):
    """A span of the segment whose tokens are also consecutive in the match."""

    start: int
    end: int
    shift: int  # from indices in the match to indices in the segment


def _iter_runs(match_indices: dict[int, int]) -> Iterator[_Run]:
    """Yield the maximal runs of `match_indices` that are consecutive in both sentences."""
    for (_, shift), run in groupby(
        enumerate(match_indices), lambda row: (row[1] - row[0], row[1] - match_indices[row[1]])
    ):
        indices = [index for _, index in run]
        yield _Run(indices[0], indices[-1] + 1, shift)


def _compute_word_bonus(match: Match, shared: Sequence[int]) -> float:
    """Return the score bonus for each word taken from `match`, given the ids of the `shared` words.

    Short sentences of frequent words are similar by chance, and get less. A match that differs only in
    numbers, tags, letter case or a term is trusted whatever its length.
    """
    if match.percent >= _NEARLY_EXACT_PERCENT:
        return _TRUSTED_WORD_BONUS
    information = sum(math.log(word or _RANK_OF_UNKNOWN) - 2 for word in shared)  # ids are ranks
    log_information_ratio = math.log(max(information, 1) / _NEUTRAL_INFORMATION)
    bonus = (
        _PERCENT_WEIGHT * (match.percent - _NEUTRAL_PERCENT) + _LOG_INFORMATION_WEIGHT * log_information_ratio
    )
    if match.segment.is_correction:  # the user chose these words, whatever their frequency
        return max(bonus, _CORRECTION_PERCENT_WEIGHT * (match.percent - _NEUTRAL_PERCENT))
    return bonus


def _iter_maximal_spans(example: AlignedExample, first: int, limit: int) -> Iterator[tuple[int, int]]:
    """Yield the maximal extractable spans from `first` to `limit`, and those trimmed at either edge."""
    max_end, maximal_start = first, first
    for start in range(first, limit):
        ends = example.list_span_ends(start, limit)
        if ends and ends[-1] > max_end:
            max_end, maximal_start = ends[-1], start
        if start - maximal_start <= _MAX_TRIMMED_WORDS:
            yield from ((start, end) for end in ends if end >= max_end - _MAX_TRIMMED_WORDS)
