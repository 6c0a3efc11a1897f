"""Translate batches in worker processes or on a cluster, with the same results as in this process."""

import io
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import Any

from phrasewright.adaptation.linking import Linker
from phrasewright.backends.protocol import BackendSettings
from phrasewright.backends.registry import create_backend
from phrasewright.engine.pipeline import Pipeline
from phrasewright.engine.resources import open_resources
from phrasewright.engine.translation import Phrase, Translation
from phrasewright.errors import EngineError
from phrasewright.formats.context import SourceText
from phrasewright.runtime.processes import ProcessPool
from phrasewright.segments.source import SourceSegment
from phrasewright.settings.search import SearchSettings

type TranslateFunction = Callable[[Iterable[SourceText]], Iterator[Translation]]

_BATCHES_PER_CLUSTER_TASK = 4  # the scheduler spends milliseconds on each
_OPEN_LOCK = Lock()


@dataclass(frozen=True)
class PipelineSpec:
    """The parameters from which another process creates the same pipeline."""

    directory: Path
    model_version: str
    method: str
    weights: tuple[tuple[str, float], ...]
    search: SearchSettings
    tokenized: bool
    n_best: int
    job_id: str = field(default_factory=token_hex)  # a cluster's workers outlive jobs and engine directories

    @classmethod
    def from_pipeline(cls, pipeline: Pipeline[Any], directory: Path, method: str) -> PipelineSpec:
        """Return the specification of `pipeline`, whose backend is registered as `method`."""
        weights, search, tokenized = pipeline.settings
        return cls(
            directory, pipeline.model.version, method, (*weights.items(),), search, tokenized, pipeline.n_best
        )


@contextmanager
def start_process_job(
    pipeline: Pipeline[Any], spec: PipelineSpec, threads: int | None
) -> Iterator[TranslateFunction]:
    """Yield a function that translates on `threads` cores, with worker processes once the job is long."""
    remote, attach = partial(translate_remotely, spec), partial(_attach_pipeline, pipeline)
    with closing(ProcessPool(threads, pipeline.translate, remote, attach)) as workers:
        yield lambda texts: chain.from_iterable(workers.iter_results(pipeline.split_batches(texts)))


@contextmanager
def start_cluster_job(
    pipeline: Pipeline[Any], spec: PipelineSpec, address: str
) -> Iterator[TranslateFunction]:
    """Yield a function that translates on the Dask cluster at `address`."""
    from phrasewright.runtime.cluster import Cluster

    remote = partial(translate_remotely, spec)
    with Cluster(address, spec.directory) as cluster:
        yield lambda texts: (
            translation
            for results in cluster.stream(remote, pipeline.split_batches(texts, _BATCHES_PER_CLUSTER_TASK))
            for translation in _attach_pipeline(pipeline, results)
        )


def translate_remotely(spec: PipelineSpec, texts: Sequence[SourceText]) -> list[Translation]:
    """Return the translations of `texts` in a worker, each with its phrase builder in pickled form."""
    with _OPEN_LOCK:
        pipeline = _open_pipeline(spec)
    return _map_builders(pipeline.translate(texts), _PickledBuilder.from_builder)


@lru_cache(2)
def _open_pipeline(spec: PipelineSpec) -> Pipeline[Any]:
    resources = open_resources(spec.directory)
    if resources.model.version != spec.model_version:
        raise EngineError(f"{spec.directory} has been trained since it was opened. Translate again.")
    settings = BackendSettings(dict(spec.weights), spec.search, spec.tokenized)
    return Pipeline(resources, create_backend(spec.method, resources, settings), settings, spec.n_best)


def _attach_pipeline(pipeline: Pipeline[Any], results: Iterable[Translation]) -> list[Translation]:
    """Return a worker's `results`, able to build their phrases with this process's `pipeline`."""
    return _map_builders(results, lambda builder: partial(builder, pipeline))


def _map_builders(translations: Iterable[Translation], convert: Callable[[Any], Any]) -> list[Translation]:
    """Return `translations` and their alternatives, with `convert` applied to each phrase builder."""
    return [
        replace(
            translation,
            _build_phrases=convert(translation._build_phrases),
            alternatives=tuple(_map_builders(translation.alternatives, convert)),
        )
        for translation in translations
    ]


@dataclass(frozen=True)
class _PickledBuilder:
    """A phrase builder, which is unpickled only if the phrases are needed.

    The linker and the source segment are left out, as the receiving process can supply them.
    """

    data: bytes

    @classmethod
    def from_builder(cls, builder: Callable[[], tuple[Phrase, ...]]) -> _PickledBuilder:
        """Return `builder` in pickled form."""
        pickler = pickle.Pickler(file := io.BytesIO())
        pickler.dispatch_table = _REDUCERS
        pickler.dump(builder)
        return cls(file.getvalue())

    def __call__(self, pipeline: Pipeline[Any]) -> tuple[Phrase, ...]:
        return _BuilderUnpickler(self.data, pipeline).load()()


def _restore_object(pipeline: Pipeline[Any], text: str | None) -> Linker | SourceSegment:
    """Return the preprocessed `text`, or the pipeline's linker if that is None."""
    return pipeline.adaptation.linker if text is None else pipeline.preprocess(text)


_REDUCERS: dict[type, Callable[[Any], Any]] = {
    Linker: lambda _: (_restore_object, (None,)),
    SourceSegment: lambda segment: (_restore_object, (segment.text,)),
}


class _BuilderUnpickler(pickle.Unpickler):
    """Binds `_restore_object` to the pipeline of this process."""

    def __init__(self, data: bytes, pipeline: Pipeline[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._pipeline = pipeline

    def find_class(self, module: str, name: str) -> Any:
        """Return the global `name` of `module`, with the pipeline bound if it is `_restore_object`."""
        value = super().find_class(module, name)
        return partial(value, self._pipeline) if value is _restore_object else value
