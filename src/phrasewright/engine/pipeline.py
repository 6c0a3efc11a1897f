"""The translation pipeline: preprocess, look up the memory and terms, translate, postprocess."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress
from operator import not_

from phrasewright.adaptation.agreement.rewriting import write_with_agreement
from phrasewright.adaptation.context import TranslationRequest
from phrasewright.adaptation.matching import Match
from phrasewright.backends.phrase.positional_counts import is_positional_count
from phrasewright.backends.protocol import Backend, BackendSettings, EngineResources, Hypothesis
from phrasewright.engine.messages import finish_message, needs_template, translate_template
from phrasewright.engine.phrases import build_step_phrases, build_whole_phrase
from phrasewright.engine.translation import Translation
from phrasewright.errors import check_range
from phrasewright.formats.context import SourceText, split_source
from phrasewright.runtime.threads import Cores
from phrasewright.segments.postprocessing import Postprocessor, list_unknown_words
from phrasewright.segments.preprocessing import preprocess, preprocess_tokenized
from phrasewright.segments.source import SourceSegment
from phrasewright.settings.search import MAX_N_BEST

_MIN_BATCH_SIZE, _MAX_BATCH_SIZE = 1500, 8000  # characters
_BATCH_GROWTH_DIVISOR = 16  # the batch size grows by one character per this many processed


class Pipeline[BackendType: Backend]:
    """A backend with the settings of one run. Any number of threads may share it."""

    def __init__(
        self, resources: EngineResources, backend: BackendType, settings: BackendSettings, n_best: int = 1
    ) -> None:
        check_range("n_best", n_best, 1, MAX_N_BEST)
        self.resources, self.backend, self.settings, self.n_best = resources, backend, settings, n_best
        self.model, self.adaptation = resources.model, resources.adaptation
        postprocessor = Postprocessor(self.model.target, self.model.style)
        self._preprocess = preprocess_tokenized if settings.tokenized else preprocess
        self._render = postprocessor.render_tokenized if settings.tokenized else postprocessor.render

    def preprocess(self, text: str) -> SourceSegment:
        """Return `text` as tokens and word ids."""
        segment = self._preprocess(text, self.model.source, self.model.target)
        if not self.settings.tokenized and is_positional_count(segment, self.model):
            return segment.mark_leading_count()
        return segment

    def build_requests(self, texts: Sequence[SourceText]) -> list[TranslationRequest]:
        """Return the request for each of `texts`. Tokenized text gets no matches and no terms."""
        sources = list(map(split_source, texts))
        segments = [self.preprocess(text) for text, _ in sources]
        if self.settings.tokenized:
            return list(map(TranslationRequest, segments))
        return self.adaptation.build_requests(
            segments, [context for _, context in sources], self.settings.search
        )

    def translate(self, texts: Sequence[SourceText]) -> list[Translation]:
        """Return the translation of each of `texts`. One with message syntax is translated in parts."""
        requests = self.build_requests(texts)
        if self.settings.tokenized:
            return self._translate_requests(requests)
        is_template = list(map(needs_template, requests))
        plain = iter(self._translate_requests(list(compress(requests, map(not_, is_template)))))
        languages = self.model.source.code, self.model.target.code
        return [
            translate_template(request, self.translate, self.adaptation, languages)
            if has_parts
            else finish_message(next(plain), request, self.adaptation)
            for request, has_parts in zip(requests, is_template, strict=True)
        ]

    def translate_all(self, texts: Iterable[SourceText], cores: Cores) -> Iterator[Translation]:
        """Yield the translation of each of `texts` in order, using the threads of `cores`."""
        return chain.from_iterable(cores.stream(self.translate, self.split_batches(texts)))

    def split_batches(self, texts: Iterable[SourceText], scale: int = 1) -> Iterator[list[SourceText]]:
        """Yield `texts` in batches of `scale` times the default size.

        Large batches cost less, but leave cores idle at the end. So they grow with the text already seen.
        """
        batch, size, processed_size = [], 0, 0
        for text in texts:
            batch.append(text)
            size += (len(split_source(text)[0]) + 1) * self.n_best
            if (
                size
                >= min(_MIN_BATCH_SIZE + processed_size // _BATCH_GROWTH_DIVISOR, _MAX_BATCH_SIZE) * scale
            ):
                yield batch
                batch, size, processed_size = [], 0, processed_size + size
        if batch:
            yield batch

    def postprocess(
        self, segment: SourceSegment, hypothesis: Hypothesis, match: Match | None = None
    ) -> Translation:
        """Return `hypothesis` as text, with agreement, numbers, casing and tags applied."""
        words, score, features, list_steps = hypothesis
        rendered = write_with_agreement(self._render, self.adaptation.terms.grammar, segment, words)
        terms = [option for option in segment.options if option.is_binding]
        phrases = partial(build_step_phrases, segment, terms, rendered, list_steps)
        unknown_words = list_unknown_words(segment, words)
        return Translation(
            segment.text, rendered.text, score, {**features}, unknown_words, phrases, (), match
        )

    def _translate_requests(self, requests: Sequence[TranslationRequest]) -> list[Translation]:
        """Return the translation of each request. A stored one needs the backend only for alternatives."""
        needs_backend = [self.n_best > 1 or request.stored_translation is None for request in requests]
        n_best_lists = iter(
            self.backend.translate_batch(list(compress(requests, needs_backend)), self.n_best)
        )
        return [
            self._build_translation(request, next(n_best_lists) if is_needed else ())
            for request, is_needed in zip(requests, needs_backend, strict=True)
        ]

    def _build_translation(
        self, request: TranslationRequest, hypotheses: Sequence[Hypothesis]
    ) -> Translation:
        segment, _, match, stored, _ = request
        drafts = [
            self.postprocess(segment, hypothesis, match if stored is None and not rank else None)
            for rank, hypothesis in enumerate(hypotheses)
        ]
        if len(drafts) > 1:
            by_text = {draft.text: draft for draft in sorted(drafts[1:], key=lambda draft: draft.score)}
            by_text.pop(drafts[0].text, None)
            drafts[1:] = sorted(by_text.values(), key=lambda draft: -draft.score)
        if match and stored is not None:
            alternatives = [draft for draft in drafts if draft.text != stored][: self.n_best - 1]
            drafts = [self._build_stored_translation(segment, match, stored), *alternatives]
        return replace(drafts[0], alternatives=tuple(drafts[1:])) if len(drafts) > 1 else drafts[0]

    def _build_stored_translation(self, segment: SourceSegment, match: Match, text: str) -> Translation:
        features, stored = dict.fromkeys(self.settings.weights, 0.0), match.segment
        fields = {"features": features, "score": 0.0, "segment": stored.id}
        evidence = (f"segment {stored.id}, from {stored.origin}",)
        phrases = partial(
            build_whole_phrase, self.adaptation.linker, segment, text, "memory", evidence=evidence, **fields
        )
        return Translation(segment.text, text, 0.0, features, (), phrases, match=match, is_from_memory=True)
