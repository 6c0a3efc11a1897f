"""Counts, shares and weighted scores of errors, for each system."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from phrasewright.evaluate.mqm.annotation import AUTOMATIC, AnnotatedSegment
from phrasewright.evaluate.mqm.hierarchy import MQM, Hierarchy, list_ancestors
from phrasewright.metrics.significance import compute_mean_interval


@dataclass(frozen=True)
class TypeCount:
    """The errors of one type in one system's output."""

    type: str
    count: int  # of exactly this type
    total: int  # including subtypes
    share: float  # of the total, in percent of all errors
    penalty: float  # the total's part of the score


@dataclass(frozen=True)
class Tally:
    """One system's error counts and weighted score."""

    system: str
    automatic: bool  # the errors were proposed, and no person has marked them
    segments: int
    errors: int
    score: float  # the mean penalty of a segment; lower is better
    interval: tuple[float, float]
    severities: dict[str, int]
    types: list[TypeCount]

    @property
    def label(self) -> str:
        """Return the system's name, with a suffix if its errors are automatic."""
        return f"{self.system} ({AUTOMATIC})" if self.automatic else self.system


def compute_penalty(segment: AnnotatedSegment, hierarchy: Hierarchy = MQM) -> float:
    """Return the total weight of the errors of `segment` under `hierarchy`."""
    return sum(hierarchy.weight(error.type, error.severity) for error in segment.errors)


def tally(segments: Iterable[AnnotatedSegment], hierarchy: Hierarchy = MQM) -> list[Tally]:
    """Return a tally per system, best first. Raters are averaged per segment; proposals stay separate."""
    groups: defaultdict[tuple[str, bool], dict[tuple[str, int], list[AnnotatedSegment]]] = defaultdict(dict)
    for item in segments:
        groups[item.system, item.rater == AUTOMATIC].setdefault((item.document, item.line), []).append(item)
    tallies = [_tally_system(*key, list(ratings.values()), hierarchy) for key, ratings in groups.items()]
    return sorted(tallies, key=lambda item: item.score)


def _tally_system(
    system: str, automatic: bool, segments: list[list[AnnotatedSegment]], hierarchy: Hierarchy
) -> Tally:
    counts, totals, severities = Counter[str](), Counter[str](), Counter[str]()
    penalties: defaultdict[str, float] = defaultdict(float)
    for ratings in segments:
        for error in (error for rating in ratings for error in rating.errors):
            counts[error.type] += 1
            severities[error.severity] += 1
            for path in list_ancestors(error.type):
                totals[path] += 1
                penalties[path] += hierarchy.weight(error.type, error.severity) / len(ratings) / len(segments)
    scores = [fmean(compute_penalty(rating, hierarchy) for rating in ratings) for ratings in segments]
    types = [
        TypeCount(path, counts[path], totals[path], 100 * totals[path] / counts.total(), penalties[path])
        for path in sort_in_tree_order(totals)
    ]
    return Tally(
        system,
        automatic,
        len(segments),
        counts.total(),
        fmean(scores),
        compute_mean_interval(scores),
        dict(severities),
        types,
    )


def sort_in_tree_order(totals: Counter[str]) -> Sequence[str]:
    """Return the types of `totals` in preorder, with siblings by descending count."""
    return sorted(totals, key=lambda path: [(-totals[item], item) for item in reversed(list_ancestors(path))])
