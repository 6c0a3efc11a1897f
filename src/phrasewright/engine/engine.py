"""The public `Engine` class."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack

from phrasewright.adaptation.matching import Match
from phrasewright.adaptation.term_index import Span
from phrasewright.adaptation.terms import Terms
from phrasewright.analogy.candidate import Candidate
from phrasewright.backends.phrase.backend import PhraseBackend
from phrasewright.backends.phrase.inspection import Option, SentenceScore, list_options, score_sentence
from phrasewright.backends.protocol import Backend, BackendSettings, CorrectionLearner, EngineResources
from phrasewright.backends.registry import PHRASE_METHOD, create_backend
from phrasewright.engine.completion import complete_translation
from phrasewright.engine.explanation import Explanation, explain_translation
from phrasewright.engine.jobs import PipelineSpec, TranslateFunction, start_cluster_job, start_process_job
from phrasewright.engine.pipeline import Pipeline
from phrasewright.engine.resources import open_resources
from phrasewright.engine.summary import Summary
from phrasewright.engine.translation import Translation
from phrasewright.errors import InputError, check_range
from phrasewright.formats.context import Context, SourceText, to_context
from phrasewright.formats.pair_file import Segment
from phrasewright.runtime.threads import Cores
from phrasewright.settings.search import MIN_MATCH_PERCENT, SearchSettings
from phrasewright.storage.memory import Memory
from phrasewright.text.typography import fold_tokens

_MAX_MATCHES = 1000


class JobOptions(TypedDict, total=False):
    """The keyword options of `Engine.translate_all` and `Engine.job`."""

    n_best: int  # the maximum number of translations per segment; 1 by default
    tokenized: bool  # whether text and results are tokens in the style of Moses
    threads: int | None  # all cores by default
    processes: bool  # whether a long job may start worker processes, as it does by default
    cluster: str | None  # the address of a Dask scheduler


class Engine:
    """A trained model with its memory and terms. It is thread-safe."""

    method = PHRASE_METHOD
    """The name of the backend that translates."""
    summary: Summary | None = None
    """The summary of the training or import that returned this object, if any."""

    def __init__(
        self, resources: EngineResources, settings: BackendSettings | None = None, method: str | None = None
    ) -> None:
        """Use the model's own weights and search unless `settings` is given."""
        self.resources, self._model, self._adaptation = resources, resources.model, resources.adaptation
        self.method = method or self.method
        self._settings = settings or BackendSettings(self._model.weights, self._model.search)
        self._backends: dict[tuple[str, bool], Backend] = {}
        self._pipelines: dict[tuple[str, int, bool], Pipeline[Any]] = {}
        self._get_pipeline(self.method)

    @classmethod
    def open(cls, folder: str | PathLike[str], *, method: str | None = None) -> Self:
        """Return the engine in `folder`, which translates with the registered `method`, if given."""
        return cls(open_resources(Path(folder)), method=method)

    def close(self) -> None:
        """Release the backends' resources. The engine creates them again if it is used afterwards."""
        backends, self._backends, self._pipelines = self._backends, {}, {}
        for backend in backends.values():
            backend.close()

    @property
    def memory(self) -> Memory:
        """The translation memory."""
        return self._adaptation.memory

    @property
    def terms(self) -> Terms:
        """The termbase."""
        return self._adaptation.terms

    @property
    def directory(self) -> Path | None:
        """The directory that the engine was opened from, if any."""
        return self.resources.directory

    @property
    def source(self) -> str:
        """The source language code."""
        return self._model.source.code

    @property
    def target(self) -> str:
        """The target language code."""
        return self._model.target.code

    @property
    def weights(self) -> dict[str, float]:
        """A copy of the feature weights, by feature name."""
        return dict(self._settings.weights)

    @property
    def search(self) -> SearchSettings:
        """The search settings."""
        return self._settings.search

    def with_weights(self, **weights: float) -> Self:
        """Return an engine with the same model and the given `weights` overridden. Nothing is saved."""
        for name in weights.keys() - self.weights.keys():
            raise InputError(f"This engine has no feature {name!r}. It has {', '.join(self.weights)}.")
        return type(self)(self.resources, BackendSettings(self.weights | weights, self.search), self.method)

    def with_search(self, **settings: Any) -> Self:
        """Return an engine with the same model and the given search `settings`. Nothing is saved."""
        for name in settings.keys() - vars(self.search).keys():
            raise InputError(
                f"There is no search setting {name!r}. There are {', '.join(vars(self.search))}."
            )
        search = replace(self.search, **settings)
        return type(self)(self.resources, BackendSettings(self.weights, search), self.method)

    def translate(
        self, text: str, *, n_best: int = 1, tokenized: bool = False, context: Context | str | None = None
    ) -> Translation:
        """Return the translation of the segment `text`, with up to `n_best` - 1 alternatives.

        With `tokenized`, the text and the result are Moses-style tokens. An exact match in the same `context`
        is preferred.
        """
        return self._get_pipeline(self.method, n_best, tokenized).translate([(text, context)])[0]

    def translate_all(
        self, texts: Iterable[SourceText], **options: Unpack[JobOptions]
    ) -> Iterator[Translation]:
        """Return an iterator over the translations of `texts`, in order, computed on all cores.

        An item of `texts` is a string, or a tuple of a string and its context. Only a few hundred segments
        per core are in memory at a time. A long job starts worker `processes`. If `cluster` is the address of
        a Dask scheduler, its workers translate instead.
        """
        if isinstance(texts, str):
            raise InputError("translate_all takes a list of segments. For one segment, use translate.")
        return _run_job(self.job(**options), texts)

    def job(self, **options: Unpack[JobOptions]) -> AbstractContextManager[TranslateFunction]:
        """Return a context with a `translate_all` that keeps its workers from one call to the next."""
        for name in options.keys() - JobOptions.__optional_keys__:
            raise TypeError(f"There is no job option {name!r}.")
        pipeline = self._get_pipeline(self.method, options.get("n_best", 1), options.get("tokenized", False))
        threads, cluster = options.get("threads"), options.get("cluster")
        cores, spec = (
            Cores(threads),
            self.directory and PipelineSpec.from_pipeline(pipeline, self.directory, self.method),
        )
        if cluster is not None:
            if threads is not None:
                raise InputError("A cluster's workers have their own threads. Give no number of threads.")
            if not spec:
                raise InputError(
                    "A cluster needs an engine that was opened from a directory. Use Engine.open."
                )
            return start_cluster_job(pipeline, spec, cluster)
        if options.get("processes", True) and spec:
            return start_process_job(pipeline, spec, threads)
        return nullcontext(partial(pipeline.translate_all, cores=cores))

    def complete(self, source: str, typed: str) -> str:
        """Return the continuation of a translation of `source` that starts with any `typed` text."""
        return complete_translation(self._phrase_pipeline, source, typed)

    def learn(self, source: str, target: str, *, context: Context | str | None = None) -> Segment:
        """Store `target` as the correction of `source`, and return the stored segment.

        It is on disk when this returns, and the next translation uses it.
        """
        learned = self.memory.learn_pairs([(source, target)], to_context(context))
        if isinstance(backend := self._get_pipeline(self.method).backend, CorrectionLearner):
            backend.prepare_corrections(learned)
        return learned[0]

    def undo(self, segment: int | None = None) -> list[Segment]:
        """Revert the last correction of `segment`, or by default the latest; return the affected segments."""
        return list(self.memory.undo_correction(segment))

    def matches(
        self, text: str, *, least: int = 50, limit: int = 5, context: Context | str | None = None
    ) -> list[Match]:
        """Return up to `limit` memory segments that match `text` by `least` per cent or more, best first."""
        check_range("least", least, MIN_MATCH_PERCENT, 100)
        check_range("limit", limit, 1, _MAX_MATCHES)
        return self._adaptation.find_matches(text, least, limit, to_context(context))

    def link(self, source: str, target: str) -> list[tuple[Span, Span]]:
        """Return the word alignment of `source` and `target`, as pairs of character spans."""
        segment = self._phrase_pipeline.preprocess(source)
        tokens, links = self._adaptation.linker.link_text(segment, target)
        return [(segment.tokens[i][1:3], tokens[j][1:3]) for i, j in links]

    def guess(self, word: str) -> list[Candidate]:
        """Return translations of `word` or a short phrase by analogy or transliteration, best first."""
        return self._phrase_pipeline.backend.state.guesses.guess_word(word)

    def explain(
        self, text: str, wanted: str | None = None, *, context: Context | str | None = None
    ) -> Explanation:
        """Return the explanation of the translation of `text`, compared with `wanted` if given."""
        return explain_translation(self._phrase_pipeline, text, wanted, to_context(context))

    def lookup(self, phrase: str) -> list[Option]:
        """Return the phrase table's translations of the source `phrase`, best first."""
        source, pipeline = self._model.source, self._phrase_pipeline
        tokens, _ = fold_tokens(phrase, source.tokenize_words(phrase))
        surface_ids = source.encode(source.respell_tokens(phrase, tokens), opens_sentence=False)
        return list_options(pipeline.backend, surface_ids) or list_options(
            pipeline.backend, pipeline.preprocess(phrase).word_ids
        )

    def score_sentence(self, text: str, *, fragment: bool = False) -> SentenceScore:
        """Return the language model scores of `text`. A `fragment` has no sentence boundaries scored."""
        return score_sentence(self._model.arrays.language_model, self._model.target, text, not fragment)

    def tokenize(self, text: str) -> list[str]:
        """Return the model's tokens for the source `text`: truecased, with classes for protected tokens."""
        segment, spellings = self._phrase_pipeline.preprocess(text), self._model.source.vocabulary.words
        return [
            spellings[word_id] if word_id else token.text
            for word_id, token in zip(segment.word_ids, segment.tokens, strict=True)
        ]

    @property
    def _phrase_pipeline(self) -> Pipeline[PhraseBackend]:
        """The phrase method's pipeline, which explanation, completion and lookup always use."""
        return self._get_pipeline(PHRASE_METHOD)

    def _get_pipeline(self, method: str, n_best: int = 1, tokenized: bool = False) -> Pipeline[Any]:
        """Return the pipeline for these settings, creating it on first use."""
        if (method, n_best, tokenized) not in self._pipelines:
            settings = self._settings._replace(tokenized=tokenized)
            if (method, tokenized) not in self._backends:
                self._backends[method, tokenized] = create_backend(method, self.resources, settings)
            backend = self._backends[method, tokenized]
            self._pipelines[method, n_best, tokenized] = Pipeline(self.resources, backend, settings, n_best)
        return self._pipelines[method, n_best, tokenized]


def _run_job(
    job: AbstractContextManager[TranslateFunction], texts: Iterable[SourceText]
) -> Iterator[Translation]:
    """Yield the translations of `texts`, and end `job` afterwards."""
    with job as translate:
        yield from translate(texts)


def compile_queries(engine: Engine) -> None:
    """Compile the query kernels by calling them on `engine`, so that no later command has to."""
    engine.explain("a b")
    engine.matches("a b")
    engine.resources.adaptation.compile_kernels()
    engine._phrase_pipeline.backend.state.compile_kernels()
    engine.lookup("")
    engine.score_sentence("")
