"""The search settings. This module imports no kernel, so that a manifest can be validated without Numba."""

from dataclasses import dataclass

from phrasewright.errors import check_range

MAX_OPTIONS = 1000
MIN_MATCH_PERCENT = 30  # below this, any two sentences match
MAX_SENTENCE_LENGTH = 200  # tokens; callers cut longer ones
MAX_N_BEST = 10_000
_RANGES = {
    "pop_limit": (1, 100_000),
    "stack_size": (1, 10_000),
    "beam": (0, float("inf")),
    "distortion_limit": (0, 30),  # coverage is one 64-bit window, which also holds the next phrase
    "table_limit": (1, MAX_OPTIONS),
    "least_match": (MIN_MATCH_PERCENT, 100),
}


@dataclass(frozen=True)
class SearchSettings:
    """The decoder's pruning limits and option sources. Decoding time is about linear in `pop_limit`."""

    pop_limit: int = 100  # hypotheses scored for each number of covered words (cube pruning)
    stack_size: int = 30  # how many of them are extended (histogram pruning)
    beam: float = 1.0  # maximum model score difference from the best (threshold pruning)
    distortion_limit: int = 6  # maximum jump, in source words
    table_limit: int = 20  # options for each source phrase
    memory: bool = True  # whether exact and fuzzy matches are used
    least_match: int = 70  # minimum similarity, in per cent, for a fuzzy match to guide the search
    guess: bool = True  # whether unknown words are translated by analogy, or only copied

    def __post_init__(self) -> None:
        for name, bounds in _RANGES.items():
            check_range(name, getattr(self, name), *bounds)
