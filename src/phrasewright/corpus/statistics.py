"""Frequency lists, keywords, collocations and the type-token ratio of a text.

Keyness is Dunning's (1993) log-likelihood. Collocations are scored by it too, by mutual information (Church
and Hanks 1990), by the t-score and by log-Dice (Rychlý 2008).
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from phrasewright.corpus.ngrams import iter_ngram_levels
from phrasewright.corpus.sentences import Sentences, intern_strings
from phrasewright.corpus.tokenised import tokenise_corpus
from phrasewright.errors import InputError, check_range
from phrasewright.kernels.arrays import Array, Doubles, Ints, Longs
from phrasewright.text.casing import to_lower
from phrasewright.text.tokens import Token, Tokenizer, TokenKind

MAX_NGRAM_LENGTH = 12
MAX_SPAN = 20
SIGNIFICANCE_THRESHOLD = 3.84  # the log-likelihood at p = 0.05

Measure = Literal["log_dice", "mutual_information", "t_score", "log_likelihood"]


class Frequency(NamedTuple):
    """A row of a frequency list."""

    text: str
    frequency: int
    per_million: float  # occurrences per million words
    segments: int  # the number of segments that contain it


class Keyword(NamedTuple):
    """A row of a keyword list."""

    text: str
    frequency: int
    reference_frequency: int
    log_likelihood: float
    log_ratio: float  # log2 of its relative frequency over that in the reference


class Collocation(NamedTuple):
    """A row of a collocation list."""

    text: str
    frequency: int
    log_dice: float
    mutual_information: float
    t_score: float
    log_likelihood: float


class Profile(NamedTuple):
    """Token and type statistics of a corpus."""

    segments: int
    tokens: int
    types: int
    seen_once: int
    type_token_ratio: float
    standardised_ratio: float | None  # None if the text is shorter than one window
    words_per_segment: float
    letters_per_word: float


class Ngrams(NamedTuple):
    """The distinct n-grams of one length."""

    words: Ints  # [n-grams, length]
    counts: Longs  # [n-grams]
    segments: Longs  # [n-grams] the number of segments that contain each


class _WholeWordTokenizer(Tokenizer):
    """A tokenizer that keeps hyphenated words and contractions (`built-in`, `don't`) as one token."""

    def tokenize_chunk(self, chunk: str) -> tuple[Token, ...]:
        """Return the tokens of `chunk`, with the parts of each such word merged."""
        tokens = super().tokenize_chunk(chunk)
        if len(tokens) < 2:
            return tokens
        groups: list[list[Token]] = []
        for index, token in enumerate(tokens):
            hyphenated = index > 1 and tokens[index - 1].text == "-"
            first = index - 2 if hyphenated else index - 1 if token.text[0] in "'’" else -1
            joins = first >= 0 and token.kind is tokens[first].kind is TokenKind.WORD
            if joins and token.start - tokens[first].end == hyphenated:
                parts = [*groups.pop(), token] if hyphenated else [token]
                groups[-1] += parts
            else:
                groups.append([token])
        return tuple(
            Token("".join(part.text for part in group), group[0].start, group[-1].end, group[0].kind)
            for group in groups
        )


class Corpus:
    """Word statistics of segments. Punctuation, numbers and code are not words, and no n-gram spans them."""

    def __init__(self, segments: Iterable[str], language: str, keep_case: bool = False) -> None:
        self._tokenizer, self._keep_case = _WholeWordTokenizer(language), keep_case
        text, forms, kinds = tokenise_corpus(segments, self._tokenizer)
        is_word = kinds == TokenKind.WORD
        interned, self.forms = intern_strings(
            [[self._normalise_word(forms[form]) for form in np.flatnonzero(is_word)]]
        )
        ids = np.zeros(len(forms), np.int32)
        ids[is_word] = interned.words
        positions = np.flatnonzero(is_word[text.words])
        words = ids[text.words[positions]]
        self.segment_indices = text.get_sentence_indices()[positions]
        breaks = (np.diff(positions, prepend=-2) > 1) | (np.diff(self.segment_indices, prepend=-1) > 0)
        self.runs = Sentences(words, np.append(np.flatnonzero(breaks), len(words)))
        self.counts = np.bincount(words, minlength=len(self.forms))
        self.size = len(words)

    def _normalise_word(self, word: str) -> str:
        word = word.replace("’", "'")
        return word if self._keep_case else to_lower(word, self._tokenizer.language)

    def join_words(self, words: Array) -> str:
        """Return the forms of the word ids `words`, joined by spaces."""
        return " ".join(self.forms[word] for word in words.tolist())

    def count_ngrams(self, length: int, min_frequency: int = 1) -> Ngrams:
        """Return the n-grams of `length` words that occur at least `min_frequency` times."""
        check_range("The length of an n-gram", length, 1, MAX_NGRAM_LENGTH)
        for level in iter_ngram_levels(self.runs, len(self.forms), length):  # noqa: B007
            pass
        counts = np.diff(level.runs)
        is_new = np.diff(self.segment_indices[level.occurrences], prepend=-1) != 0
        is_new[level.runs[:-1]] = True
        segments = np.bincount(level.get_ngram_ids()[is_new], minlength=len(counts))
        mask = counts >= min_frequency
        words = self.runs.words[level.get_first_positions()[mask, None] + np.arange(length)]
        return Ngrams(words, counts[mask], segments[mask])

    def frequencies(
        self, length: int = 1, min_frequency: int = 1, limit: int | None = None
    ) -> list[Frequency]:
        """Return the `limit` most frequent n-grams of `length` words with at least `min_frequency`."""
        words, counts, segments = self.count_ngrams(length, min_frequency)
        return [
            Frequency(
                self.join_words(words[index]),
                int(counts[index]),
                1e6 * int(counts[index]) / self.size,
                int(segments[index]),
            )
            for index in _rank_indices(counts, limit)
        ]

    def find_keywords(
        self,
        reference: Corpus,
        length: int = 1,
        min_frequency: int = 3,
        limit: int | None = None,
        rarer: bool = False,
    ) -> list[Keyword]:
        """Return the n-grams of `length` words that are significantly more frequent than in `reference`.

        With `rarer`, return those that are less frequent. Each occurs at least `min_frequency` times in the
        corpus that favours it. At most `limit` are returned, by descending log-likelihood.
        """
        if not self.size or not reference.size:
            raise InputError(f"The {'reference' if self.size else 'text'} has no words. Give one that has.")
        primary, other = (reference, self) if rarer else (self, reference)
        words, counts, _ = primary.count_ngrams(length, min_frequency)
        other_counts = other.count_occurrences(words, primary.forms)
        scores = compute_log_likelihood(
            counts, primary.size, counts + other_counts, primary.size + other.size
        )
        scores[counts * other.size <= other_counts * primary.size] = 0
        ratios = np.log2(counts / primary.size * other.size / np.maximum(other_counts, 0.5))
        text_counts, reference_counts, sign = (
            (other_counts, counts, -1) if rarer else (counts, other_counts, 1)
        )
        return [
            Keyword(
                primary.join_words(words[index]),
                int(text_counts[index]),
                int(reference_counts[index]),
                float(scores[index]),
                sign * float(ratios[index]),
            )
            for index in _rank_indices(scores, limit)
            if scores[index] >= SIGNIFICANCE_THRESHOLD
        ]

    def count_occurrences(self, ngrams: Ints, forms: Sequence[str]) -> Longs:
        """Return the frequency in this corpus of each row of `ngrams`, whose ids index `forms`."""
        size = len(self.forms)
        ids = {form: word for word, form in enumerate(self.forms)}
        columns = np.array([ids.get(form, -1) for form in forms], np.int64)[ngrams].T
        ngram_ids, is_present = np.zeros(len(ngrams), np.int64), np.ones(len(ngrams), np.bool_)
        for level, column in zip(iter_ngram_levels(self.runs, size, len(columns)), columns, strict=True):
            keys = np.append(level.prefix.astype(np.int64) * size + level.word, np.iinfo(np.int64).max)
            query_keys = ngram_ids * size + column
            ngram_ids = np.searchsorted(keys, query_keys)
            is_present &= (column >= 0) & (keys[ngram_ids] == query_keys)
        return np.append(np.diff(level.runs), 0)[ngram_ids] * is_present

    def find_collocations(
        self, measure: Measure = "log_dice", min_frequency: int = 5, limit: int | None = None
    ) -> list[Collocation]:
        """Return the `limit` bigrams with the highest `measure` that occur at least `min_frequency` times."""
        words, counts, _ = self.count_ngrams(2, min_frequency)
        return self._rank_collocations(
            words, counts, self.counts[words[:, 0]], self.counts[words[:, 0]], measure, limit
        )

    def collocates(
        self,
        node: str,
        span: int = 4,
        measure: Measure = "log_dice",
        min_frequency: int = 3,
        limit: int | None = None,
    ) -> list[Collocation]:
        """Return the `limit` collocates of the word or phrase `node` with the highest `measure`.

        A collocate occurs at least `min_frequency` times within `span` words of `node` in the same segment.
        """
        check_range("The span", span, 1, MAX_SPAN)
        starts, length = self._find_phrase(node)
        is_in_window = np.zeros(self.size, np.bool_)  # a word between two nodes counts once
        for distance in (*range(-span, 0), *range(length, length + span)):
            valid_starts = starts[(starts + distance >= 0) & (starts + distance < self.size)]
            is_in_window[
                valid_starts[
                    self.segment_indices[valid_starts + distance] == self.segment_indices[valid_starts]
                ]
                + distance
            ] = True
        is_in_window[starts[:, None] + np.arange(length)] = False
        counts = np.bincount(self.runs.words[is_in_window], minlength=len(self.forms))
        words = np.flatnonzero(counts >= max(min_frequency, 1))
        return self._rank_collocations(
            words[:, None], counts[words], len(starts), int(is_in_window.sum()), measure, limit
        )

    def _find_phrase(self, phrase: str) -> tuple[Longs, int]:
        """Return the start positions of `phrase`, and its length in words."""
        tokens = self._tokenizer.tokenize(phrase)
        if not tokens or any(token.kind is not TokenKind.WORD for token in tokens):
            raise InputError(f"{phrase!r} is not a word or a run of words. Leave out marks and numbers.")
        forms = [self._normalise_word(token.text) for token in tokens]
        remaining_lengths = np.repeat(self.runs.offsets[1:], self.runs.get_lengths()) - np.arange(self.size)
        starts = np.flatnonzero(remaining_lengths >= len(forms))
        for offset, form in enumerate(forms):
            word = self.forms.index(form) if form in self.forms else -1
            starts = starts[self.runs.words[starts + offset] == word]
        return starts, len(forms)

    def _rank_collocations(
        self,
        words: Array,
        joint_counts: Longs,
        node_counts: Longs | int,
        window_counts: Longs | int,
        measure: Measure,
        limit: int | None,
    ) -> list[Collocation]:
        """Return the `limit` rows of `words` with the highest `measure`.

        The last word of a row fills `joint_counts` of the `window_counts` positions around a node that occurs
        `node_counts` times.
        """
        totals = self.counts[words[:, -1]]
        expected = window_counts * totals / max(self.size, 1)
        scores = {
            "log_dice": 14 + np.log2(2 * joint_counts / (node_counts + totals)),
            "mutual_information": np.log2(joint_counts / expected),
            "t_score": (joint_counts - expected) / np.sqrt(joint_counts),
            "log_likelihood": np.sign(joint_counts - expected)
            * compute_log_likelihood(joint_counts, window_counts, totals, self.size),
        }
        return [
            Collocation(
                self.join_words(words[index]),
                int(joint_counts[index]),
                *(float(score[index]) for score in scores.values()),
            )
            for index in _rank_indices(scores[measure], limit)
        ]

    def profile(self, window: int = 1000) -> Profile:
        """Return the token and type statistics.

        The standardised ratio is the mean type-token ratio of complete windows of `window` words, which makes
        texts of different lengths comparable.
        """
        check_range("The window", window, 2, 10**9)
        windows = np.sort(self.runs.words[: self.size // window * window].reshape(-1, window))
        segments, size = len(np.unique(self.segment_indices)), max(self.size, 1)
        return Profile(
            segments,
            self.size,
            len(self.forms),
            int((self.counts == 1).sum()),
            len(self.forms) / size,
            float((1 + np.count_nonzero(np.diff(windows), axis=1)).mean() / window) if len(windows) else None,
            self.size / max(segments, 1),
            int(np.fromiter(map(len, self.forms), np.int64) @ self.counts) / size,
        )


def compute_log_likelihood(
    joint_counts: Array, first: Array | int, second: Array | int, total: int
) -> Doubles:
    """Return G² for two events with counts `first` and `second` in `total` trials.

    `joint_counts` is the number of trials in which both occur.
    """
    cells = joint_counts, first - joint_counts, second - joint_counts, total - first - second + joint_counts
    margins = first, total - first, second, total - second
    return np.maximum(2 * (sum(map(_x_log_x, cells)) - sum(map(_x_log_x, margins)) + _x_log_x(total)), 0)


def _x_log_x(counts: Array | int) -> Doubles:
    return counts * np.log(np.maximum(counts, 1))


def _rank_indices(scores: Array, limit: int | None) -> list[int]:
    return np.argsort(-scores, kind="stable")[:limit].tolist()
