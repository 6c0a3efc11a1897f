"""The phrase backend: collect options, search, and search again if a draft violates a constraint."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from phrasewright.adaptation.context import TranslationRequest
from phrasewright.adaptation.term_options import fix_slash_positions
from phrasewright.backends.phrase.adaptive_state import AdaptiveState
from phrasewright.backends.phrase.batch_packing import pack_segment_options, pack_segments
from phrasewright.backends.phrase.decoded_batch import Candidate, DecodedBatch, FeatureNamer
from phrasewright.backends.phrase.decoder.decoder import Decoder
from phrasewright.backends.phrase.fidelity.constraint import Constraint, PhrasePair
from phrasewright.backends.protocol import BackendSettings, EngineResources, Hypothesis
from phrasewright.errors import EngineError
from phrasewright.segments.source import SourceSegment
from phrasewright.storage.memory import StoredSegment


class PhraseBackend:
    """The phrase model with the weights and settings of one run. Any number of threads may share it."""

    def __init__(
        self, resources: EngineResources, settings: BackendSettings, is_exhaustive: bool = False
    ) -> None:
        """Create the decoder. If `is_exhaustive`, it scores every table entry, not only the first ones."""
        self.model, self.settings, self.state = resources.model, settings, resources.get_shared(AdaptiveState)
        self._is_table_sorted = settings.weights == self.model.sorted_for and not is_exhaustive
        self._default_reordering = self.model.arrays.rare_reordering.tolist()
        self.get_decoder = cache(self._create_decoder)
        self.get_decoder(1)  # validates the weights
        self._namer = FeatureNamer.from_weights(settings.weights)

    def translate_batch(self, requests: Sequence[TranslationRequest], n_best: int) -> list[list[Hypothesis]]:
        """Return up to `n_best` hypotheses for each request, in the search's order."""
        return self.decode_segments(self.add_options(requests), n_best)

    def close(self) -> None:
        """Release the decoders' buffers."""
        self.get_decoder.cache_clear()

    def prepare_corrections(self, corrections: Sequence[StoredSegment]) -> None:
        """Link new `corrections` and cache the result, so that no later translation has to."""
        self.state.corrections.cache.load_or_compile(corrections)

    def add_options(self, requests: Sequence[TranslationRequest]) -> list[SourceSegment]:
        """Return the segment of each request with all its options from outside the phrase table."""
        if self.settings.tokenized:
            return [request.segment for request in requests]
        self.state.refresh()
        return [self.state.add_options(request, self.settings.search.guess) for request in requests]

    def decode_segments(self, segments: Sequence[SourceSegment], n_best: int = 1) -> list[list[Hypothesis]]:
        """Return up to `n_best` hypotheses for each of `segments` that satisfy the guard's constraints."""
        hypotheses: dict[int, list[Hypothesis]] = {}
        pending = dict(enumerate(segments))
        while pending:
            batch, piece, retried = self._search([*pending.values()], n_best), 0, {}
            if not np.diff(batch.arrays.sentence_offsets).all():
                raise EngineError(
                    "The model's scores are damaged. Rebuild it with `phrasewright train ENGINE`."
                )
            for index, segment in pending.items():
                pieces = range(piece, piece := piece + len(segment.piece_offsets) - 1)
                best, *alternatives = batch.list_candidates(segment, pieces)
                pairs, violated = self._find_violations(segment, batch, best)
                if violated and (restricted := self.state.guard.exclude_options(segment, pairs, violated)):
                    retried[index] = restricted
                    continue
                alternatives = [
                    alternative
                    for alternative in alternatives
                    if not self._find_violations(segment, batch, alternative)[1]
                ]
                hypotheses[index] = [
                    batch.build_hypothesis(segment, candidate, self._namer)
                    for candidate in (best, *alternatives)
                ]
            pending = retried
        return [hypotheses[index] for index in range(len(segments))]

    def force_decode(self, segment: SourceSegment, target_ids: Sequence[int]) -> Hypothesis | None:
        """Return the best hypothesis with exactly `target_ids` for a `segment` of one piece, if any."""
        batch = self._search([segment], 1, target_ids)
        if not len(batch.arrays.features):
            return None
        return batch.build_hypothesis(segment, batch.list_candidates(segment, range(1))[0], self._namer)

    def _create_decoder(self, n_best: int) -> Decoder:
        weights, search, _ = self.settings
        return Decoder(self.model.arrays, weights, search, n_best, self._is_table_sorted)

    def _search(
        self, segments: Sequence[SourceSegment], n_best: int, target_ids: Sequence[int] = ()
    ) -> DecodedBatch:
        batch = pack_segments(list(map(fix_slash_positions, segments)), self.model.extras.senses)
        options = pack_segment_options(segments, self._default_reordering)
        forced = np.array(target_ids, np.int32)
        return DecodedBatch(
            self.get_decoder(n_best).decode(batch, forced, with_step_features=True, provided=options)
        )

    def _find_violations(
        self, segment: SourceSegment, batch: DecodedBatch, candidate: Candidate
    ) -> tuple[list[PhrasePair], list[Constraint]]:
        """Return the phrase pairs of `candidate`, if needed, and the constraints that it violates."""
        guard = self.state.guard
        if self.settings.tokenized or not (
            constraints := guard.select_constraints(segment, candidate.output)
        ):
            return [], []
        pairs = [
            guard.build_pair(segment, *option)
            for option in batch.iter_options(segment, candidate.derivations)
        ]
        return pairs, [
            constraint for constraint in constraints if not constraint.is_satisfied(segment, pairs)
        ]
