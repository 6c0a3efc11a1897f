"""The scoring API: score one system, or compare several, with any of the metrics."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from phrasewright.errors import InputError
from phrasewright.kernels.arrays import Doubles
from phrasewright.metrics import significance
from phrasewright.metrics.base import Metric, ScoreSettings, Texts
from phrasewright.runtime.threads import Cores

METRICS = ("bleu", "chrf", "ter", "meteor", "nist", "wer", "per", "effort")
DEFAULT_METRICS = METRICS[:3]


@dataclass(frozen=True)
class Score:
    """A corpus score (a percentage, except for NIST) and the signature of its settings."""

    name: str
    value: float
    signature: str
    metric: Metric = field(repr=False, compare=False)
    statistics: Doubles = field(repr=False, compare=False)  # [segments, columns]
    resampled: Doubles | None = field(default=None, repr=False, compare=False)

    @cached_property
    def segments(self) -> list[float]:
        """Return the segment-level scores."""
        return self.metric.compute_segment_scores(self.statistics).tolist()

    @property
    def interval(self) -> tuple[float, float] | None:
        """Return the 95% confidence interval, or None if the segments were not resampled."""
        return None if self.resampled is None else significance.compute_interval(self.resampled)

    def p_value(self, other: Score) -> float | None:
        """Return the paired bootstrap p-value against `other`, or None without resampling.

        Both scores must come from the same metric in the same call of `compare`.
        """
        if self.metric is not other.metric:
            raise InputError("Only scores under one metric, from one call of compare(), can be paired.")
        if self.resampled is None or other.resampled is None:
            return None
        differing_count = int((self.statistics != other.statistics).any(axis=1).sum())
        return significance.compute_p_value(
            self.value - other.value, self.resampled - other.resampled, differing_count
        )

    def score_subset(self, indices: Sequence[int]) -> float:
        """Return the corpus score of the segments at `indices`."""
        return float(self.metric.compute_scores(self.statistics[list(indices)].sum(axis=0, keepdims=True))[0])


def score(
    hypotheses: Sequence[str],
    references: Texts,
    metrics: Sequence[str] = DEFAULT_METRICS,
    language: str | None = None,
) -> list[Score]:
    """Return one score of `hypotheses` per name in `metrics`.

    Each of `references` is a complete translation, with one line per hypothesis. `language` selects the
    tokenizer and the stemmer.
    """
    return compare([hypotheses], references, metrics, ScoreSettings(language), resamples=0, threads=1)[0]


def compare(
    systems: Texts,
    references: Texts,
    metrics: Sequence[str] = DEFAULT_METRICS,
    settings: ScoreSettings | None = None,
    *,
    resamples: int = significance.DEFAULT_RESAMPLES,
    seed: int = significance.DEFAULT_SEED,
    threads: int | None = None,
) -> list[list[Score]]:
    """Return one score per name in `metrics` for each of `systems`, against `references`.

    `resamples` bootstrap samples, drawn with `seed`, provide the intervals and paired tests; 0 disables both.
    """
    check_lengths(systems, references)
    if not metrics:
        raise InputError(f"No metric was named. Choose from {', '.join(METRICS)}.")
    scorers = [_get_metric_class(name)(references, settings or ScoreSettings()) for name in metrics]
    statistics = Cores(threads).map(lambda scorer: scorer.compute_statistics(systems), scorers)
    tables = [table for metric_tables in statistics for table in metric_tables]
    sums = significance.resample_sums(tables, resamples, seed) if resamples else []
    scores = []
    for index, table in enumerate(tables):
        scorer = scorers[index // len(systems)]
        value = float(scorer.compute_scores(np.sum(table, axis=0, keepdims=True))[0])
        resampled = scorer.compute_scores(sums[index]) if sums else None
        scores.append(Score(scorer.name, value, scorer.signature, scorer, table, resampled))
    return [scores[system_index :: len(systems)] for system_index in range(len(systems))]


def find_empty_references(references: Texts) -> list[int]:
    """Return the 1-based numbers of the lines that are blank in any of `references`."""
    return sorted(
        {line_number for lines in references for line_number, line in enumerate(lines, 1) if not line.strip()}
    )


def _get_metric_class(name: str) -> type[Metric]:
    from phrasewright.metrics import aer, bleu, chrf, error_rates, meteor, nist

    for metric in (
        bleu.Bleu,
        chrf.Chrf,
        error_rates.Ter,
        meteor.Meteor,
        nist.Nist,
        error_rates.Wer,
        error_rates.Per,
        error_rates.Effort,
        aer.Aer,
    ):
        if metric.name.lower() == name.lower():
            return metric
    raise InputError(f"There is no metric called {name!r}. Choose from {', '.join(METRICS)}.")


def check_lengths(systems: Texts, references: Texts) -> None:
    """Raise InputError unless `systems` and `references` are non-empty lists of lines, all of one length."""
    for noun, texts in (("references", references), ("translations", systems)):
        if not texts or any(isinstance(lines, str) for lines in texts):
            raise InputError(f"Give one or more {noun}, each as a list of lines.")
    for noun, texts in (("translation", systems), ("reference", references)):
        for number, lines in enumerate(texts, 1):
            if len(lines) != len(systems[0]):
                first_label = "Translation 1" if len(systems) > 1 else "The translation"
                other_label = f"{noun} {number}" if len(texts) > 1 else f"the {noun}"
                raise InputError(
                    f"{first_label} has {len(systems[0])} lines but {other_label} has {len(lines)}. "
                    "Give each one line per source line."
                )
    if not len(references[0]):
        raise InputError("There are no lines to score. Give a translation and a reference that hold text.")
