"""Where systems differ: by sentence length, by word frequency and by n-gram (Neubig et al. 2019)."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from phrasewright.metrics.ngrams import Ngram, count_clipped_ngrams
from phrasewright.metrics.scores import Score

type Tokenised = Sequence[Sequence[str]]

_LENGTH_BOUNDS = (0, 10, 20, 30, 40, 60)
_FREQUENCY_BOUNDS = (0, 1, 2, 5, 10, 100, 1000)
_MAX_ORDER = 4
_MAX_LISTED_NGRAMS = 8


class Bucket(NamedTuple):
    """One length or frequency range, with each system's score."""

    label: str
    size: int  # its segments, or its words in the reference
    values: list[float]  # for each system


class NgramComparison(NamedTuple):
    """A system's match count for one n-gram, and the other systems' mean."""

    ngram: str
    matches: int
    others: float  # the other systems' mean


def _format_range_labels(bounds: Sequence[int]) -> list[str]:
    ranges = [f"{low}" if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(bounds)]
    return [*ranges, f"{bounds[-1]}+"]


def score_by_length(scores: Sequence[Score], reference: Tokenised) -> list[Bucket]:
    """Return each system's corpus score per bucket of `reference` length."""
    groups: list[list[int]] = [[] for _ in _LENGTH_BOUNDS]
    for index, words in enumerate(reference):
        groups[bisect_right(_LENGTH_BOUNDS, len(words)) - 1].append(index)
    return [
        Bucket(label, len(group), [score.score_subset(group) for score in scores])
        for label, group in zip(_format_range_labels(_LENGTH_BOUNDS), groups, strict=True)
        if group
    ]


def score_by_frequency(
    systems: Sequence[Tokenised], reference: Tokenised, frequencies: Counter[str]
) -> list[Bucket]:
    """Return the word F-score of each of `systems` per bucket of `frequencies`."""

    def count_by_bucket(words: Counter[str]) -> Counter[int]:
        buckets = Counter[int]()
        for word, occurrences in words.items():
            buckets[bisect_right(_FREQUENCY_BOUNDS, frequencies[word]) - 1] += occurrences
        return buckets

    reference_counts, scores = count_by_bucket(Counter(chain(*reference))), []
    for lines in systems:
        matched_words = (
            (Counter(line) & Counter(reference_line)).elements()
            for line, reference_line in zip(lines, reference, strict=True)
        )
        match_counts, output_counts = (
            count_by_bucket(Counter(chain.from_iterable(matched_words))),
            count_by_bucket(Counter(chain(*lines))),
        )
        scores.append(
            {
                bucket: 200 * match_counts[bucket] / (output_counts[bucket] + size)
                for bucket, size in reference_counts.items()
            }
        )
    labels = _format_range_labels(_FREQUENCY_BOUNDS)
    return [
        Bucket(labels[bucket], reference_counts[bucket], [system_scores[bucket] for system_scores in scores])
        for bucket in sorted(reference_counts)
    ]


def compare_ngram_matches(
    systems: Sequence[Tokenised], references: Sequence[Tokenised]
) -> list[tuple[list[NgramComparison], list[NgramComparison]]]:
    """Return, for each of two or more `systems`, the n-grams it matches more and less often than the rest."""
    matches, total_matches = [Counter[Ngram]() for _ in systems], Counter[Ngram]()
    for system_matches, lines in zip(matches, systems, strict=True):
        for line, *reference_lines in zip(lines, *references, strict=True):
            for order in range(1, _MAX_ORDER + 1):
                system_matches.update(count_clipped_ngrams(line, reference_lines, order))
        total_matches.update(system_matches)
    comparisons = []
    for system_matches in matches:
        other_means = {
            ngram: (count - system_matches[ngram]) / (len(systems) - 1)
            for ngram, count in total_matches.items()
        }
        # Normalize by the standard deviation, or the most frequent words would always rank first.
        z_scores = {
            ngram: (system_matches[ngram] - mean) / (system_matches[ngram] + mean + 2) ** 0.5
            for ngram, mean in other_means.items()
        }
        overmatched, undermatched = (
            [
                NgramComparison(" ".join(ngram), system_matches[ngram], other_means[ngram])
                for ngram in _select_top_ngrams(z_scores, sign)
            ]
            for sign in (1, -1)
        )
        comparisons.append((overmatched, undermatched))
    return comparisons


def _select_top_ngrams(z_scores: dict[Ngram, float], sign: int) -> list[Ngram]:
    """Return the non-overlapping n-grams with the largest `z_scores` of the given `sign`."""
    top_ngrams: list[Ngram] = []
    for _, _, ngram in sorted(
        (-sign * z_score, -len(ngram), ngram) for ngram, z_score in z_scores.items() if sign * z_score > 0
    ):
        if all(set(ngram).isdisjoint(other) for other in top_ngrams):
            top_ngrams.append(ngram)
            if len(top_ngrams) == _MAX_LISTED_NGRAMS:
                break
    return top_ngrams
