"""The part of the phrase method that follows the memory, and does not depend on weights or settings."""

from dataclasses import replace
from functools import cached_property
from threading import Lock

from phrasewright.adaptation.context import TranslationRequest
from phrasewright.backends.phrase.fidelity.deletions import DeletionConstraint
from phrasewright.backends.phrase.fidelity.guard import Guard
from phrasewright.backends.phrase.fidelity.negation import NegationConstraint
from phrasewright.backends.phrase.fidelity.omissions import OmissionConstraint
from phrasewright.backends.phrase.fidelity.units import UnitConstraint, iter_quantity_options
from phrasewright.backends.phrase.option_providers.corrections import CorrectionProvider
from phrasewright.backends.phrase.option_providers.guesses import GuessProvider
from phrasewright.backends.phrase.option_providers.repair import MatchRepairProvider
from phrasewright.backends.protocol import EngineResources
from phrasewright.segments.preprocessing import preprocess
from phrasewright.segments.source import SourceSegment
from phrasewright.storage.memory import StoredSegment


class AdaptiveState:
    """The option providers and the guard of one open engine. Any number of threads may share it."""

    def __init__(self, resources: EngineResources) -> None:
        model, adaptation = resources.model, resources.adaptation
        self._model, self._linker, self._polarity = model, adaptation.linker, adaptation.polarity
        self._feed, self._lock = adaptation.create_memory_feed(), Lock()
        self.corrections, self._deletions = CorrectionProvider(model, self._linker), DeletionConstraint(model)
        constraints = (
            NegationConstraint(model, self._polarity),
            UnitConstraint(model),
            self._deletions,
            OmissionConstraint(model, self._linker.content_words),
        )
        self.guard = Guard(model, constraints)

    @cached_property
    def guesses(self) -> GuessProvider:
        """The provider of options for unknown words."""
        return GuessProvider(self._model, self._polarity)

    def compile_kernels(self) -> None:
        """Compile the kernels that only some segments need."""
        self.guesses.guesser.compile_kernels()
        corrections = CorrectionProvider(replace(self._model, directory=None), self._linker)
        corrections.update_sources({"a": StoredSegment(0, "a", "a", "", 0, True, {})})
        corrections.list_options(preprocess("a", self._model.source, self._model.target))

    def refresh(self) -> None:
        """Apply the corrections and deletions that any program has made since the last call."""
        with self._lock:
            if changes := self._feed.poll_changes():
                self._deletions.update_segments(changes.segments)
                self.corrections.update_sources(changes.newest)

    def add_options(self, request: TranslationRequest, allows_guesses: bool) -> SourceSegment:
        """Return the request's segment with the options of its terms, corrections, match and guesses."""
        segment = request.segment
        with self._lock:
            options = [*request.term_options, *self.corrections.list_options(segment)]
        options += iter_quantity_options(segment, self._model)
        if request.match:
            options += MatchRepairProvider(segment, request.match, self._model, self._linker).iter_options(
                request.term_options
            )
        if allows_guesses:
            options += self.guesses.iter_options(segment)
        return segment.attach_options(options) if options else segment
