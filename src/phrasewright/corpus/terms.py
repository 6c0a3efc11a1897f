"""Language-independent term extraction, without a tagger or a stop list.

Function words are the frequent, short words that rarely end a clause. A candidate is a repeated n-gram that
neither starts nor ends with one. It is ranked as by the C-value (Frantzi, Ananiadou and Mima 2000): by its
length and by its frequency outside longer candidates. That score is multiplied by a noun phrase score, and by
the log ratio of its frequency to that in a reference text.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import regex

from phrasewright.corpus.ngrams import iter_ngram_levels
from phrasewright.corpus.sentences import intern_strings
from phrasewright.corpus.statistics import Corpus
from phrasewright.kernels.arrays import Array, Doubles, Flags, Ints, Longs, compute_offsets
from phrasewright.text.casing import to_lower
from phrasewright.text.tokens import is_unspaced

MAX_TERM_WORDS = 6  # words

_CLAUSE_END = regex.compile(r"[,.;:!?…)]++(?!\S)|[。、，；：！？।؟،]")
_FUNCTION_THRESHOLD = 0.056  # a word of average length that ends no clause reaches it at 1 in 30,000 tokens
_PRIOR_OCCURRENCES = 3.0  # the weight, in observations, of the mean over all words
_MAX_LINKING_WORDS = 2  # function words inside a term, as in "state of the art"
_MIN_COHESION, _MIN_LINKED_COHESION = 0.03, 0.3  # without function words inside, and with them
_MAX_AFTER_ARTICLE_RATIO = 0.35
_WEIGHTS = np.array([0, 0.5, 1.0, 1.1, 1.0, 0.8, 0.6])  # by the number of content words
_MIN_NOUN_SCORE = 0.2


class TermCandidate(NamedTuple):
    """An n-gram that may be a term."""

    text: str  # its most frequent surface form
    frequency: int
    score: float


class _WordFeatures(NamedTuple):
    """Distributional features of each lower-case word."""

    is_function_word: Flags
    is_linking_word: Flags  # frequent enough to occur inside a term, like "of"
    start_scores: Doubles  # from 0 to 1: evidence that the word starts a noun phrase
    end_scores: Doubles  # that it ends one
    standalone_scores: Doubles  # that it is one by itself


class TermFinder:
    """A term extractor for the segments of one language."""

    def __init__(self, segments: Iterable[str], language: str) -> None:
        clauses = [clause.strip() for segment in segments for clause in _CLAUSE_END.split(segment)]
        self._cased_corpus = cased_corpus = Corpus(clauses, language, keep_case=True)
        lowercase_ids, self._forms = intern_strings(
            [[to_lower(form, language) for form in cased_corpus.forms]]
        )
        self._text = cased_corpus.runs.map_words(lowercase_ids.words)
        self._counts = np.bincount(self._text.words, minlength=len(self._forms))
        self._is_run_start = np.zeros(cased_corpus.size + 1, np.bool_)
        self._is_run_start[self._text.offsets] = True
        # The last word of a clause is not clause-final if a number or a placeholder follows.
        last_positions = np.flatnonzero(np.diff(cased_corpus.segment_indices, append=-1))
        pairs = zip(
            cased_corpus.segment_indices[last_positions].tolist(),
            cased_corpus.runs.words[last_positions].tolist(),
            strict=True,
        )
        self._clause_ends = last_positions[
            np.array(
                [clauses[clause_index].endswith(cased_corpus.forms[word]) for clause_index, word in pairs],
                np.bool_,
            )
        ]
        self._features = self._compute_word_features()

    @cached_property
    def lower_case_words(self) -> frozenset[str]:
        """Return the words that are usually not capitalised inside a sentence."""
        capitalised, uncapitalised = self._count_cases()
        return frozenset(self._forms[word] for word in np.flatnonzero(uncapitalised > capitalised))

    @cached_property
    def function_words(self) -> frozenset[str]:
        """Return the words that are classified as function words, in lower case."""
        return frozenset(self._forms[word] for word in np.flatnonzero(self._features.is_function_word))

    def iter_candidates(self, min_frequency: int, reference: Corpus | None = None) -> Iterator[TermCandidate]:
        """Yield the candidates with at least `min_frequency` occurrences outside longer ones, best first.

        A `reference` corpus lowers the scores of n-grams that are frequent in it.
        """
        if not self._cased_corpus.size:
            return
        levels = list(iter_ngram_levels(self._text, len(self._forms), MAX_TERM_WORDS))
        # the frequency of the n-gram at each position
        ngram_counts = np.zeros((MAX_TERM_WORDS, self._cased_corpus.size), np.int32)
        for level_counts, level in zip(ngram_counts, levels, strict=True):
            level_counts[level.occurrences] = np.diff(level.runs)[level.get_ngram_ids()]
        # the end of the longer terms that contain each word
        covered = np.zeros(self._cased_corpus.size, np.int64)
        scored_ngrams = []
        for length in range(MAX_TERM_WORDS, 0, -1):
            level = levels[length - 1]
            counts = np.diff(level.runs)
            ngram_ids = np.flatnonzero(counts >= min_frequency)
            starts = level.occurrences[level.runs[ngram_ids]]
            noun_scores = self._score_noun_phrases(ngram_counts, length, starts)
            is_unnested = covered[level.occurrences] < level.occurrences + length
            unnested_counts = np.diff(compute_offsets(is_unnested)[level.runs])[ngram_ids]
            is_kept = (unnested_counts >= min_frequency) & (noun_scores >= _MIN_NOUN_SCORE)
            ngram_ids, starts = ngram_ids[is_kept], starts[is_kept]
            words = self._text.words[starts[:, None] + np.arange(length)]
            content_counts = (~self._features.is_function_word[words]).sum(axis=1)
            scores = _WEIGHTS[content_counts] * np.log2(unnested_counts[is_kept] + 0.5) * noun_scores[is_kept]
            if reference is not None:
                expected = (
                    (reference.count_occurrences(words, self._forms) + 0.5)
                    * self._cased_corpus.size
                    / max(reference.size, 1)
                )
                scores *= np.log2(np.maximum(counts[ngram_ids] / expected, 1))
            scored_ngrams += [
                (score, length, ngram_id)
                for score, ngram_id in zip(scores.tolist(), ngram_ids.tolist(), strict=True)
                if score > 0
            ]
            positions = level.occurrences[np.isin(level.get_ngram_ids(), ngram_ids)]
            for offset in range(length):
                covered[positions + offset] = np.maximum(covered[positions + offset], positions + length)
        for score, length, ngram_id in sorted(scored_ngrams, key=lambda entry: -entry[0]):
            level = levels[length - 1]
            starts = level.occurrences[level.runs[ngram_id] : level.runs[ngram_id + 1]]
            yield TermCandidate(self._get_surface_form(starts, length), len(starts), score)

    def _compute_relative_rates(self, positions: Array) -> Doubles:
        """Return each word's smoothed rate of occurrence at `positions`, divided by the mean rate."""
        average = max(len(positions), 1) / max(self._cased_corpus.size, 1)
        return (self._count_at(positions) / average + _PRIOR_OCCURRENCES) / (
            self._counts + _PRIOR_OCCURRENCES
        )

    def _count_at(self, positions: Array) -> Longs:
        return np.bincount(self._text.words[positions], minlength=len(self._forms))

    def _count_cases(self) -> tuple[Longs, Longs]:
        """Return each word's count with a capital inside a sentence, and its count without a capital."""
        is_capital = np.array([form[0].isupper() for form in self._cased_corpus.forms], np.bool_)
        has_capital = is_capital[self._cased_corpus.runs.words]
        return self._count_at(has_capital & ~self._is_run_start[:-1]), self._count_at(~has_capital)

    def _compute_word_features(self) -> _WordFeatures:
        words, counts, size = self._text.words, self._counts, max(self._cased_corpus.size, 1)
        capitalised, uncapitalised = self._count_cases()
        is_name, clause_end_rates = (
            capitalised > 1.5 * uncapitalised,
            self._compute_relative_rates(self._clause_ends),
        )
        word_lengths = np.array([len(form) for form in self._forms], np.float64)
        brevity = word_lengths @ counts / size / word_lengths
        # Discount one occurrence unless the word is very short, and smooth the size of a small text.
        relative_frequencies = np.minimum((counts - 1 + brevity**2 / 4) / (size + 2000), 0.015)
        is_function = relative_frequencies**0.5 * brevity**2 > _FUNCTION_THRESHOLD * (clause_end_rates + 0.1)
        is_function &= (clause_end_rates < 1.2) & ~is_name

        # Articles, or their equivalents, are the most frequent function words that precede no other short
        # one.
        non_initial = np.flatnonzero(~self._is_run_start[:-1])
        before_short = self._count_at(non_initial[(is_function & (brevity > 1.2))[words[non_initial]]] - 1)
        is_article = is_function & (before_short <= 0.2 * self._count_at(non_initial - 1))
        is_article &= counts * 6 >= counts[is_article].max(initial=0)
        after_article = non_initial[is_article[words[non_initial - 1]]]
        # A noun that always heads a phrase, like "cuadro" in "cuadro de diálogo", ends no clause either.
        is_function &= self._count_at(after_article) < _MAX_AFTER_ARTICLE_RATIO * (counts + 1)

        # Verbs precede articles. Adjectives follow articles, but are followed by their noun.
        before_article = self._compute_relative_rates(non_initial[is_article[words[non_initial]]] - 1)
        ends_phrase = self._is_run_start[1:] | np.roll(is_function[words], -1)
        standalone_rates = (self._count_at(after_article[ends_phrase[after_article]]) + 1) / (
            self._count_at(after_article) + 2
        )
        is_initial = np.array([len(form) == 1 and form != form.upper() for form in self._forms], np.bool_)
        return _WordFeatures(
            is_function,
            is_linking_word=is_function & (counts * 8 >= counts.max(initial=0)),
            start_scores=np.clip(self._compute_relative_rates(after_article) / 1.5, is_name, 1)
            * ~is_function,
            end_scores=np.minimum(clause_end_rates, 1) * np.minimum(0.7 / before_article, 1) * ~is_function,
            standalone_scores=np.minimum(4 * standalone_rates, 1) * ~is_initial,
        )

    def _score_noun_phrases(self, ngram_counts: Ints, length: int, starts: Ints) -> Doubles:
        """Return a noun phrase score from 0 to 1 for each n-gram of `length` words at `starts`."""
        words = self._text.words[starts[:, None] + np.arange(length)]
        noun_scores = self._features.start_scores[words[:, 0]] * self._features.end_scores[words[:, -1]]
        if length == 1:
            return noun_scores * self._features.standalone_scores[words[:, 0]]

        def get_counts(offset: int, span: int) -> Array:
            return ngram_counts[span - 1][starts + offset]

        # The minimum, over split points, of the n-gram's frequency divided by that of its rarer part.
        cohesion = get_counts(0, length) / np.max(
            [
                np.minimum(get_counts(0, split), get_counts(split, length - split))
                for split in range(1, length)
            ],
            axis=0,
        )
        linking_counts = self._features.is_function_word[words].sum(axis=1)
        min_cohesion = np.where(linking_counts, _MIN_LINKED_COHESION, _MIN_COHESION)
        is_cohesive = (cohesion >= min_cohesion) & (
            linking_counts
            <= np.minimum(self._features.is_linking_word[words].sum(axis=1), _MAX_LINKING_WORDS)
        )
        return noun_scores * is_cohesive * cohesion**0.2 * 0.85**linking_counts

    def _get_surface_form(self, starts: Ints, length: int) -> str:
        """Return the most frequent form of the n-gram at `starts`, preferring non-initial occurrences."""
        inner = starts[~self._is_run_start[starts]]
        rows = self._cased_corpus.runs.words[(inner if len(inner) else starts)[:, None] + np.arange(length)]
        [(words, _)] = Counter(map(tuple, rows.tolist())).most_common(1)
        text = ""
        for form in (self._cased_corpus.forms[word] for word in words):
            is_joined = not text or text[-1] == "'" or (is_unspaced(text[-1]) and is_unspaced(form))
            text += form if is_joined else f" {form}"
        return text
