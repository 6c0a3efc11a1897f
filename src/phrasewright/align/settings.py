"""Word alignment settings. This module loads no kernel, so that the command line can import it quickly."""

from dataclasses import dataclass
from typing import Literal

type Aligner = Literal["ibm1", "ibm2", "hmm"]
type Symmetrisation = Literal[
    "posterior",
    "grow-diag-final-and",
    "grow-diag-final",
    "grow-diag",
    "intersection",
    "union",
    "forward",
    "reverse",
]


@dataclass(frozen=True)
class AlignmentSettings:
    """The alignment model, and the heuristic that merges its two directions."""

    model: Aligner = "hmm"
    symmetrisation: Symmetrisation = "grow-diag-final-and"
