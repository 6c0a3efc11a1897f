"""The metric interface: additive statistics per segment, and a score computed from their sums."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from phrasewright.kernels.arrays import Doubles

type Texts = Sequence[Sequence[str]]
"""Several translations of one text, each as a list of lines."""
type TokenizerName = Literal["13a", "intl", "zh", "char", "none"]

_KERNEL_LOAD_SECONDS = 0.6  # to import Numba and read a kernel from its cache


@dataclass(frozen=True)
class ScoreSettings:
    """The options shared by all metrics."""

    language: str | None = None
    """Chooses the tokeniser and METEOR's stemmer."""
    tokenizer: TokenizerName | None = None
    """One of sacreBLEU's, for BLEU, NIST, METEOR, WER and PER."""
    lowercase: bool = False
    """TER and METEOR always ignore case."""
    synonyms: Sequence[Sequence[str]] = ()
    """The synonym sets that METEOR uses."""


class Metric(ABC):
    """A metric bound to its references, which can score any number of systems."""

    name: ClassVar[str]
    lower_is_better: ClassVar[bool] = False
    signature: str

    @abstractmethod
    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        """Preprocess `references` according to `settings`, and set `signature`."""

    @abstractmethod
    def compute_statistics(self, systems: Texts) -> Doubles:
        """Return the statistics of `systems`, with shape [systems, segments, columns]."""

    @abstractmethod
    def compute_scores(self, sums: Doubles) -> Doubles:
        """Return the corpus-level score of each row of `sums` [rows, columns]."""

    def compute_segment_scores(self, rows: Doubles) -> Doubles:
        """Return the segment-level score of each of `rows` [segments, columns]."""
        return self.compute_scores(rows)

    def select_best_reference(self, statistics: Doubles) -> Doubles:
        """Return each segment's statistics against its best-scoring reference, the first in a tie.

        `statistics` has shape [references, systems, segments, columns]; the result lacks the first axis.
        """
        scores = self.compute_scores(statistics.reshape(-1, statistics.shape[-1])).reshape(
            statistics.shape[:-1]
        )
        best = scores.argmin(axis=0) if self.lower_is_better else scores.argmax(axis=0)
        return np.take_along_axis(statistics, best[None, ..., None], axis=0)[0]


def divide_or_zero(numerator: Doubles, denominator: Doubles) -> Doubles:
    """Return `numerator / denominator` elementwise, with 0 where `denominator` is 0."""
    return np.divide(
        numerator,
        denominator,
        out=np.zeros(np.broadcast(numerator, denominator).shape),
        where=denominator != 0,
    )


def should_use_kernel(python_seconds: float) -> bool:
    """Return whether Numba is already loaded, or loads in less than the estimated `python_seconds`."""
    return python_seconds > _KERNEL_LOAD_SECONDS or "numba" in sys.modules
