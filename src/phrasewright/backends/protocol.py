"""The interface of a translation method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple, Protocol, runtime_checkable

from phrasewright.adaptation.context import AdaptationContext, TranslationRequest
from phrasewright.backends.phrase.model import Model
from phrasewright.segments.options import Origin, TranslationOption
from phrasewright.segments.postprocessing import TargetWords
from phrasewright.settings.search import SearchSettings
from phrasewright.storage.memory import StoredSegment


class PhraseStep(NamedTuple):
    """One phrase of a hypothesis. Its target words follow those of the step before it."""

    start: int  # of its source tokens
    end: int
    word_count: int
    links: tuple[tuple[int, int], ...]  # (source, target) indices within the phrase
    orientation: str
    origin: Origin
    features: dict[str, float]
    score: float
    option: TranslationOption | None


class Hypothesis(NamedTuple):
    """One translation of a segment, before its casing, spacing, numbers and tags are restored."""

    words: TargetWords
    score: float = 0.0
    features: Mapping[str, float] = {}
    list_steps: Callable[[], Sequence[PhraseStep]] = tuple  # must be picklable; few callers need the steps


class Backend(Protocol):
    """A translation method. Implementations are thread-safe."""

    def translate_batch(self, requests: Sequence[TranslationRequest], n_best: int) -> list[list[Hypothesis]]:
        """Return from one to `n_best` hypotheses for each request, the best first.

        Each copies every protected token once, and uses one of the segment's term options for each term.
        """

    def close(self) -> None:
        """Release what the backend holds outside Python's memory."""


@runtime_checkable
class CorrectionLearner(Protocol):
    """A backend that precomputes data for corrections."""

    def prepare_corrections(self, corrections: Sequence[StoredSegment]) -> None:
        """Do the work for new `corrections` now, so that no later translation has to."""


class BackendSettings(NamedTuple):
    """The weights and search settings of one run."""

    weights: Mapping[str, float]
    search: SearchSettings
    tokenized: bool = False  # whether the text is Moses-style tokens, to be decoded as Moses does


@dataclass(frozen=True)
class EngineResources:
    """The model and user data that all backends of one open engine share."""

    model: Model
    adaptation: AdaptationContext
    directory: Path | None = None  # the engine's, where other processes find the same resources
    _shared: dict[object, Any] = field(default_factory=dict)
    _lock: RLock = field(default_factory=RLock)

    def get_shared[Value](self, factory: Callable[[EngineResources], Value]) -> Value:
        """Return `factory(self)`, which is called once for the engine whatever its settings."""
        with self._lock:
            if factory not in self._shared:
                self._shared[factory] = factory(self)
            return self._shared[factory]
