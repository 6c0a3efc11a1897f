"""Index the termbase's source terms by their first two words, and find them in a segment."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from phrasewright.adaptation.word_forms import (
    MIN_SHARED_PREFIX,
    WordForms,
    differ_only_in_ending,
    join_short_word,
)
from phrasewright.formats.concept import Concept
from phrasewright.segments.language import Language
from phrasewright.segments.options import MAX_OPTION_LENGTH
from phrasewright.segments.source import SourceSegment
from phrasewright.text.casing import to_upper
from phrasewright.text.tokens import TokenKind
from phrasewright.text.variants import list_non_hyphen_indices, normalise_word, strip_decorations

Span = tuple[int, int]
_Rank = tuple[int, bool, bool, float]  # minus the inflection count, equal hyphens, is_cased, date


class TermEntry(NamedTuple):
    """One source term of a concept."""

    concept: Concept
    date: float
    texts: tuple[str, ...]  # its tokens, excluding the hyphens between them
    hyphen_count: int
    is_cased: bool  # a name or an acronym, which is matched case-sensitively


@dataclass(frozen=True)
class TermOccurrence:
    """A source term that was found in a segment."""

    word_indices: tuple[int, ...]  # the indices of its tokens, excluding the hyphens between them
    span: Span  # in characters
    entries: tuple[TermEntry, ...]  # the newest that match; several if a glossary has several meanings
    is_inflected: bool
    prohibitions: tuple[TermEntry, ...] = ()  # of other concepts for this term that only forbid translations

    @property
    def forbidden(self) -> list[str]:
        """Return the target terms that any concept forbids for this occurrence."""
        return [term for entry in (*self.entries, *self.prohibitions) for term in entry.concept.forbidden]

    @property
    def token_indices(self) -> range:
        """Return the indices of all tokens of the occurrence, including hyphens."""
        return range(self.word_indices[0], self.word_indices[-1] + 1)

    @property
    def concepts(self) -> list[Concept]:
        """Return the concept of each of `entries`."""
        return [entry.concept for entry in self.entries]


class TermIndex:
    """An append-only index, which other threads may search while one thread adds to it."""

    def __init__(self, language: Language, forms: WordForms) -> None:
        self._language, self._forms = language, forms
        self._entries: dict[tuple[str, ...], list[TermEntry]] = {}
        self._words_by_prefix: dict[str, list[str]] = {}  # the words of the keys of `_entries`
        self._list_related_words = lru_cache(1 << 16)(self._find_related_words)

    def add_concepts(self, concepts: Iterable[tuple[Concept, float]]) -> None:
        """Index the source terms of `concepts`, each of which is paired with its date."""
        for concept, date in concepts:
            for entry in self._build_entries(concept, date):
                key = tuple(normalise_word(text, self._language.base) for text in entry.texts[:2])
                self._entries.setdefault(key, []).append(entry)
                for word in key:
                    if word not in (bucket := self._words_by_prefix.setdefault(word[:MIN_SHARED_PREFIX], [])):
                        bucket.append(word)
        self._list_related_words = lru_cache(1 << 16)(self._find_related_words)

    def find_occurrences(self, segment: SourceSegment) -> list[TermOccurrence]:
        """Return the terms in `segment` in source order. Of two that overlap, the longer is kept."""
        if not self._entries:
            return []
        indices, occurrences = list_non_hyphen_indices(segment.tokens), list[TermOccurrence]()
        for first, end in pairwise(segment.piece_offsets):
            piece = indices[bisect_left(indices, first) : bisect_left(indices, end)]
            for start, token_index in enumerate(piece):
                if self._list_related_words(segment.tokens[token_index].text):
                    occurrences += self._match_at_start(segment, piece[start : start + MAX_OPTION_LENGTH])
        covered_indices, selected = set[int](), []
        for occurrence in sorted(occurrences, key=lambda occurrence: -len(occurrence.word_indices)):
            if covered_indices.isdisjoint(occurrence.token_indices):
                covered_indices.update(occurrence.token_indices)
                selected.append(occurrence)
        return sorted(selected, key=lambda occurrence: occurrence.span)

    def _build_entries(self, concept: Concept, date: float) -> Iterator[TermEntry]:
        for term in (
            concept.sources if concept.targets or concept.forbidden or concept.do_not_translate else ()
        ):
            tokens = self._language.tokenize_words(term)
            texts = tuple(strip_decorations(tokens[index].text) for index in list_non_hyphen_indices(tokens))
            has_inner_capitals = any(text[1:] != text[1:].lower() for text in texts)
            is_cased = has_inner_capitals or (concept.do_not_translate and term != term.lower())
            if 0 < len(tokens) <= MAX_OPTION_LENGTH:
                yield TermEntry(concept, date, texts, len(tokens) - len(texts), is_cased)

    def _find_related_words(self, text: str) -> list[str]:
        """Return the indexed words of which `text` may be an inflected form."""
        language = self._language.base
        word = normalise_word(_strip_acronym_plural(text), language)
        return [
            other
            for other in self._words_by_prefix.get(word[:MIN_SHARED_PREFIX], ())
            if differ_only_in_ending(word, other, language)
        ]

    def _match_at_start(self, segment: SourceSegment, indices: Sequence[int]) -> Iterator[TermOccurrence]:
        """Yield the terms that begin at the first of the token `indices`, one for each length."""
        related_words = [self._list_related_words(segment.tokens[index].text) for index in indices[:2]]
        matches: defaultdict[tuple[int, ...], list[tuple[_Rank, TermEntry]]] = defaultdict(list)
        if len(indices) > 1:  # The second word may be a short word with an ending: see `join_short_word`.
            second = normalise_word(segment.tokens[indices[1]].text, self._language.base)
            related_words[1] = [
                *related_words[1],
                *(second[:length] for length in range(1, MIN_SHARED_PREFIX)),
            ]
        for key in dict.fromkeys([*product(related_words[0]), *product(*related_words)]):
            for entry in self._entries.get(key, ()):
                words = tuple(indices[: len(entry.texts)])
                token_count = words[-1] + 1 - words[0]
                if len(words) < len(entry.texts) or token_count > MAX_OPTION_LENGTH:
                    continue
                if (inflection_count := self._count_inflections(entry, segment, words)) is not None:
                    rank = (
                        -inflection_count,
                        token_count == len(words) + entry.hyphen_count,
                        entry.is_cased,
                        entry.date,
                    )
                    matches[words].append((rank, entry))
        for words, candidates in matches.items():
            ranked, prohibitions = _apply_prohibitions(candidates)
            best = max(rank for rank, _ in ranked)
            span = segment.tokens[words[0]].start, segment.tokens[words[-1]].end
            entries = tuple(entry for rank, entry in ranked if rank == best)
            yield TermOccurrence(words, span, entries, best[0] < 0, prohibitions)

    def _count_inflections(
        self, entry: TermEntry, segment: SourceSegment, indices: Sequence[int]
    ) -> int | None:
        """Return how many words of `entry` are inflected at `indices`, or None if it does not match."""
        inflection_count, language = 0, self._language.base
        words = [normalise_word(segment.tokens[token_index].text, language) for token_index in indices]
        terms = [normalise_word(text, language) for text in entry.texts]
        for index, expected in enumerate(entry.texts):
            token = segment.tokens[indices[index]]
            term, word = join_short_word(terms, words, index)
            if word != term:
                if token.kind is not TokenKind.WORD or entry.concept.do_not_translate:
                    return None
                if _strip_acronym_plural(token.text) != expected and not self._forms.is_form_of(
                    word, term, is_in_phrase=len(indices) > 1
                ):
                    return None
                inflection_count += 1
            if entry.is_cased and not self._has_matching_case(strip_decorations(token.text), expected):
                return None
        is_uppercase = segment.recasings.get(indices[0]) is to_upper
        if entry.is_cased and is_uppercase and not any(map(self._is_distinctive_word, entry.texts)):
            return None  # the IT of IT IS HOT
        return inflection_count

    def _has_matching_case(self, actual: str, expected: str) -> bool:
        is_in_capitals = actual.isupper() and len(actual) > 1
        return is_in_capitals or actual.startswith(expected) or expected == expected.lower()

    def _is_distinctive_word(self, word: str) -> bool:
        return not word.isalpha() or self._language.is_content_word(word)


def _apply_prohibitions(
    candidates: list[tuple[_Rank, TermEntry]],
) -> tuple[list[tuple[_Rank, TermEntry]], tuple[TermEntry, ...]]:
    """Return the candidates that may supply the translation, and the entries that only forbid some.

    A prohibition removes a target from the concepts that are not newer than it, and leaves the others.
    """
    prohibitions = tuple(
        entry for _, entry in candidates if not (entry.concept.targets or entry.concept.do_not_translate)
    )
    if not prohibitions:
        return candidates, ()
    remaining = []
    for rank, entry in candidates:
        forbidden = {
            term.casefold()
            for other in prohibitions
            if other.date >= entry.date
            for term in other.concept.forbidden
        }
        targets = tuple(term for term in entry.concept.targets if term.casefold() not in forbidden)
        if targets or entry.concept.do_not_translate:
            remaining.append((rank, entry._replace(concept=replace(entry.concept, targets=targets))))
    return remaining or [pair for pair in candidates if pair[1] in prohibitions], prohibitions


def _strip_acronym_plural(word: str) -> str:
    """Return `word` without the plural `s` of an acronym such as `IDs`, which is too short for a stemmer."""
    return word[:-1] if len(word) > 2 and word.endswith("s") and word[:-1].isupper() else word
