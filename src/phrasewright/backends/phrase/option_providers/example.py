"""A word-aligned memory segment from which phrase pairs can be extracted."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from phrasewright.adaptation.linking import Linker, can_link
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.option_providers.relinking import Relinker
from phrasewright.backends.phrase.table.spans import find_all_spans, index_links
from phrasewright.backends.phrase.table.table import (
    DISCONTINUOUS,
    MAX_SOURCE_LENGTH,
    MONOTONE,
    ORIENTATIONS,
    SWAP,
)
from phrasewright.corpus.vocabulary import NUMBER, PLACEHOLDER, UNKNOWN, get_class_id
from phrasewright.kernels.arrays import Records
from phrasewright.segments.language import Language
from phrasewright.segments.options import OptionWord, compute_unknown_id, get_word_id
from phrasewright.segments.preprocessing import preprocess
from phrasewright.segments.source import SourceSegment
from phrasewright.text.casing import is_capitalised, to_lower, to_upper
from phrasewright.text.counts import is_positional_placeholder
from phrasewright.text.spacing import normalise_gap
from phrasewright.text.tokens import TokenKind

type TargetToken = tuple[int, int, str, str]  # its word id, its mask of source tokens, its text, its gap
_MAX_TARGET_LENGTH = 2 * MAX_SOURCE_LENGTH


def compute_token_keys(segment: SourceSegment) -> list[int]:
    """Return a key for each token of `segment`. Interchangeable tokens, such as numbers, share a key."""
    tokens = segment.tokens
    keys = [
        word or compute_unknown_id(token.text.lower())
        for word, token in zip(segment.word_ids, tokens, strict=True)
    ]
    for index in range(len(keys)) if NUMBER in keys else ():
        # `%d` differs from `%s` only before a word that it may count.
        is_before_word = index + 1 < len(tokens) and tokens[index + 1].kind is TokenKind.WORD
        if tokens[index].kind is TokenKind.PLACEHOLDER and not is_before_word:
            keys[index] = PLACEHOLDER
    return keys


def compute_pair_keys(query: SourceSegment, stored: SourceSegment) -> tuple[list[int], list[int]]:
    """Return the keys of both segments, in which a placeholder may match a count before the same word.

    In `stored` only an untyped one does: "%d files" must not follow the translation of "%s files".
    """
    keys = compute_token_keys(query), compute_token_keys(stored)
    for segment, segment_keys, other_keys in ((query, *keys), (stored, *keys[::-1])):
        if PLACEHOLDER in segment_keys and NUMBER in other_keys:
            bigrams = set(pairwise(other_keys))
            for index, bigram in enumerate(pairwise(segment_keys.copy())):
                is_counted = (
                    bigram[0] == PLACEHOLDER and bigram not in bigrams and (NUMBER, bigram[1]) in bigrams
                )
                if is_counted and (segment is query or is_positional_placeholder(segment.tokens[index])):
                    segment_keys[index] = NUMBER
    return keys


def estimate_reordering(orientations: Sequence[tuple[int, int]], model: Model) -> list[float]:
    """Return orientation log-probabilities from `orientations`, smoothed by one count of the prior."""
    counts = list(map(math.exp, model.arrays.rare_reordering.tolist()))
    for backward, forward in orientations:
        counts[backward] += 1
        counts[len(ORIENTATIONS) + forward] += 1
    total = sum(counts[: len(ORIENTATIONS)])
    return [math.log(count / total) for count in counts]


class SpanPair(NamedTuple):
    """A source span and a target span that is consistent with the word alignment."""

    start: int
    end: int
    target_start: int
    target_end: int  # exclusive
    unlinked_count: int = 0  # target words included at the edges


def build_words(
    tokens: Sequence[TargetToken], source_start: int, floors: tuple[float, float]
) -> tuple[OptionWord, ...]:
    """Return `tokens` as the words of an option whose span begins at `source_start` of their source.

    `floors` are the language model floors of the first word and of the others, whose context the example
    attests.
    """
    return tuple(
        [
            tuple.__new__(
                OptionWord, (word, mask >> source_start, floors[index > 0], text, gap if index else None)
            )
            for index, (word, mask, text, gap) in enumerate(tokens)
        ]
    )


class AlignedExample:
    """A source segment and its translation, with their links and extractable spans."""

    def __init__(
        self, source: SourceSegment, target_text: str, linker: Linker, allows_omissions: bool
    ) -> None:
        """Align `source` with `target_text`. Unless `allows_omissions`, no span omits a content word."""
        language = linker.lexicon.target
        target = preprocess(target_text, language, language)
        self._spans = None
        self._masks: list[int] = []
        self.tokens: list[TargetToken] = []  # empty if the pair is too long to link
        self.paraphrased: frozenset[int] = frozenset()  # the source tokens of a reworded negation
        if not can_link(source, target):
            return
        relinker = Relinker(
            linker.lexicon, linker.content_words, (source, target), linker.link_segments(source, target)
        )
        text, pins, self.paraphrased, idiomatic = relinker.relink(allows_omissions)
        self._spans = find_all_spans(index_links(text, pins), MAX_SOURCE_LENGTH, _MAX_TARGET_LENGTH)
        if idiomatic:
            _require_context(self._spans, idiomatic, linker.content_words.flag_source_words(source))
        self._size, self._masks = len(source.tokens), [0] * len(target.tokens)
        for i, j in zip(text.links.source.tolist(), text.links.target.tolist(), strict=True):
            self._masks[j] |= 1 << i
        texts = _remove_positional_casing(source, target, self._masks, language)
        ids = [
            get_word_id(text, language.vocabulary)
            if token.kind < TokenKind.NUMBER
            else get_class_id(token.text, token.kind)
            for text, token in zip(texts, target.tokens, strict=True)
        ]
        self.tokens = list(zip(ids, self._masks, texts, map(normalise_gap, target.gaps), strict=True))

    def list_span_ends(self, start: int, limit: int) -> list[int]:
        """Return the ends, up to `limit`, of the extractable source spans that begin at `start`."""
        if self._spans is None:
            return []
        return (self._spans["pairs"][: limit - start, start].nonzero()[0] + start + 1).tolist()

    def iter_span_pairs(self, start: int, end: int) -> Iterator[SpanPair]:
        """Yield the minimal target span of `start` to `end`, and its extensions by unlinked words."""
        if self._spans is not None:
            first, last, _, left, right, pairs = self._spans.item(end - start - 1, start)
            for before in sorted({0, left}) if pairs else ():
                for after in sorted({0, right}):
                    yield SpanPair(start, end, first - before, last + after, before + after)

    def list_linked_words(self, source_index: int) -> list[str]:
        """Return the target words that are linked to the token at `source_index`."""
        return [text for _, mask, text, _ in self.tokens if mask >> source_index & 1]

    def build_option_words(self, span: SpanPair, floors: tuple[float, float]) -> tuple[OptionWord, ...]:
        """Return the target words of `span`, with `floors` as for `build_words`."""
        return build_words(self.tokens[span.target_start : span.target_end], span.start, floors)

    def compute_orientations(self, span: SpanPair) -> tuple[int, int]:
        """Return the backward and forward orientation of `span`, from the nearest linked target words."""
        before = next((mask << 1 for mask in reversed(self._masks[: span.target_start]) if mask), 1)
        after = next((mask << 1 for mask in self._masks[span.target_end :] if mask), 2 << self._size)
        left, right = 1 << span.start, 2 << span.end
        backward = (
            MONOTONE if before < right and before >= left >> 1 else SWAP if before & right else DISCONTINUOUS
        )
        forward = MONOTONE if after & 3 * right else SWAP if after & left else DISCONTINUOUS
        return backward, forward


def _require_context(spans: Records, idiomatic: frozenset[int], is_content: Sequence[bool]) -> None:
    """Remove the `spans` that have an `idiomatic` token but none of the sentence's other content words.

    "No queda espacio" translates "is full" for a disk, and not for a list.
    """
    context = {index for index, flag in enumerate(is_content) if flag} - idiomatic
    for length, start in zip(*spans["pairs"].nonzero(), strict=True):
        indices = range(start, start + length + 1)
        if context and context.isdisjoint(indices) and not idiomatic.isdisjoint(indices):
            spans["pairs"][length, start] = 0


def _remove_positional_casing(
    source: SourceSegment, target: SourceSegment, masks: list[int], language: Language
) -> list[str]:
    """Return the token texts of `target` without the capitals that postprocessing restores."""
    texts, spellings = [token.text for token in target.tokens], language.vocabulary.words
    source_texts = {token.text for token in source.tokens}
    sentence_starts = set(language.find_sentence_starts(target.tokens))
    is_upper_case = to_upper in source.recasings.values()
    recased = 0 if language.capitalises_nouns else sum(1 << source_index for source_index in source.recasings)
    for j, (token, word) in enumerate(zip(target.tokens, target.word_ids, strict=True)):
        if token.kind is not TokenKind.WORD:
            continue
        if word != UNKNOWN and (is_upper_case or j in sentence_starts):
            texts[j] = spellings[word]
        elif is_upper_case or (
            is_capitalised(token.text)
            and (masks[j] & recased or (j in sentence_starts and token.text not in source_texts))
        ):
            texts[j] = to_lower(token.text, language.base)
        recased &= ~masks[j]
    return texts
