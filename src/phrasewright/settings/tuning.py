"""Tuning settings. This module loads no kernel, so that the command line can import it quickly."""

from dataclasses import dataclass
from typing import Literal

type Tuner = Literal["mira", "mert", "none"]


@dataclass(frozen=True)
class TuningSettings:
    """The optimizer, the number of decode-and-optimize rounds, and the n-best list size."""

    tuner: Tuner = "mira"
    rounds: int = 5
    n_best: int = 60
