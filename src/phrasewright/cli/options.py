"""Options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import phrasewright
from phrasewright.errors import InputError

if TYPE_CHECKING:
    from phrasewright import Engine

type EngineDirectory = Annotated[Path, Parameter(help="The engine's directory.")]
type Text = Annotated[str, Parameter(allow_leading_hyphen=True)]
type Json = Annotated[bool, Parameter(name="--json", help="Write the result as JSON, unrounded.")]
type Threads = Annotated[int | None, Parameter(help="How many cores to use. Default: all.")]
type Overwrite = Annotated[bool, Parameter(help="Replace the file if it exists.")]
type Encoding = Annotated[str | None, Parameter(help="The input's encoding, if it cannot be detected.")]


@Parameter(name="*", group="For this run only")
@dataclass(frozen=True, kw_only=True)
class Overrides:
    """Weights and search settings that replace the engine's for one command."""

    weight: tuple[str, ...] = ()
    """NAME=VALUE, such as language_model=0.05. May be repeated; `phrasewright weights` lists the names."""
    pop_limit: int | None = None
    """Hypotheses scored for each number of translated words. Decoding time is proportional to it."""
    stack_size: int | None = None
    """How many of those hypotheses are extended."""
    beam: float | None = None
    """The maximum score difference from the best hypothesis; inf disables this pruning."""
    distortion_limit: int | None = None
    """The maximum jump, in source words; 0 keeps the source's order."""
    table_limit: int | None = None
    """Options tried for each source phrase."""
    memory: Annotated[bool | None, Parameter(negative="--no-memory")] = None
    """Whether exact and fuzzy matches are used. Terms and the phrases of corrections always are."""
    least_match: int | None = None
    """The minimum fuzzy match that guides the search, in per cent."""
    guess: Annotated[bool | None, Parameter(negative="--no-guess")] = None
    """Whether unknown words are translated by analogy, or only copied."""


def open_engine(directory: Path, overrides: Overrides | None = None) -> Engine:
    """Return the engine in `directory`, with any `overrides` applied."""
    engine = phrasewright.Engine.open(directory)
    if overrides is None:
        return engine
    search = {
        name: value for name, value in vars(overrides).items() if name != "weight" and value is not None
    }
    return engine.with_weights(**dict(map(_parse_weight, overrides.weight))).with_search(**search)


def _parse_weight(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip().replace("-", "_"), float(value)
    except ValueError:
        raise InputError(f"--weight {text} is not NAME=NUMBER. Write it as in language_model=0.05.") from None
