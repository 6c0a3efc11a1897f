"""A handle on one engine directory, which reloads the model after any process retrains it."""

import gc
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock

from phrasewright.engine.concordance import Concordancer
from phrasewright.engine.engine import Engine, compile_queries
from phrasewright.errors import EngineError, PhrasewrightError
from phrasewright.storage.manifest import Quality, read_manifest
from phrasewright.storage.memory import LogPosition
from phrasewright.storage.paths import MANIFEST_NAME, is_engine
from phrasewright.workbench.job_store import JobStore
from phrasewright.workbench.job_upgrade import upgrade_jobs
from phrasewright.workbench.languages import Language, describe_language
from phrasewright.workbench.training import TrainingProgress, TrainingTask


@dataclass(frozen=True)
class EngineStatus:
    """The languages, model and training state of an engine."""

    name: str
    folder: str  # the engine's directory
    can_be_deleted: bool
    source: Language | None = None
    target: Language | None = None
    model: int = 0  # incremented by each training; 0 if none has finished
    quality: Quality | None = None
    training: TrainingProgress | None = None  # of this server's latest training task
    problem: str | None = None


class EngineHandle:
    """An engine that opens on first use, with its job store and its latest training task."""

    def __init__(self, name: str, directory: Path, threads: int | None, is_in_home_directory: bool) -> None:
        self.name, self.directory, self.threads, self.is_in_home_directory = (
            name,
            directory,
            threads,
            is_in_home_directory,
        )
        self.training: TrainingTask | None = None
        self._engine: Engine | None = None
        self._model_version: tuple[int, int] | None = None
        self._open_lock = Lock()
        self._languages: tuple[object, tuple[str, str] | None] = None, None
        self._concordancer: tuple[LogPosition, Concordancer] | None = None

    @property
    def engine(self) -> Engine:
        """Return the engine with the newest model. During a reload, other threads get the previous one."""
        if self._engine and self._model_version == self._read_model_version():
            return self._engine
        if self._engine and self._open_lock.locked():
            return self._engine
        with self._open_lock:
            model_version = self._read_model_version()
            if not self._engine or model_version != self._model_version:
                if not read_manifest(self.directory).model:  # Jobs would store its drafts.
                    raise EngineError(
                        f"{self.name} has not been trained yet. Wait for its training, or start one."
                    )
                engine = Engine.open(self.directory)
                compile_queries(engine)
                self._engine, self._model_version, self._concordancer = engine, model_version, None
            return self._engine

    @property
    def languages(self) -> tuple[str, str] | None:
        """Return the source and target codes, or None if the engine has no trained model."""
        if (model_version := self._read_model_version()) != self._languages[0]:
            pair = None
            with suppress(PhrasewrightError):
                manifest = read_manifest(self.directory)
                pair = (manifest.source, manifest.target) if manifest.model else None
            self._languages = model_version, pair
        return self._languages[1]

    @cached_property
    def jobs(self) -> JobStore:
        """Return the job store, upgraded to the current format."""
        if not is_engine(self.directory):
            raise EngineError(f"{self.name} has not been trained yet. Wait for its training, or start one.")
        store = JobStore(self.directory)
        if languages := self.languages:
            upgrade_jobs(store, languages)
        return store

    @property
    def concordancer(self) -> Concordancer:
        """Return a concordancer, rebuilt if the memory has changed."""
        engine = self.engine
        log_position, cached = engine.memory.get_log_position(), self._concordancer
        if not cached or cached[0] != log_position:
            cached = self._concordancer = log_position, Concordancer(engine)
        return cached[1]

    @property
    def is_training(self) -> bool:
        """Return whether a training task is queued or running."""
        return bool(self.training and not self.training.progress.is_finished)

    def get_status(self) -> EngineStatus:
        """Return the engine's status. A manifest that cannot be read is reported in `problem`."""
        common_fields = self.name, str(self.directory), self.is_in_home_directory
        progress = self.training.progress if self.training else None
        try:
            manifest = read_manifest(self.directory)
        except PhrasewrightError as error:
            is_new = progress and not is_engine(self.directory)
            return EngineStatus(*common_fields, training=progress, problem=None if is_new else str(error))
        languages = describe_language(manifest.source), describe_language(manifest.target)
        return EngineStatus(*common_fields, *languages, manifest.model, manifest.quality, progress)

    def close(self) -> None:
        """Close the databases and unmap the model, because Windows cannot delete an open file."""
        with self._open_lock:
            self._engine = self._concordancer = None
            vars(self).pop("jobs", None)
        gc.collect()  # An engine and its caches form reference cycles.

    def _read_model_version(self) -> tuple[int, int] | None:
        """Return the manifest's inode and modification time, or None if it is inaccessible."""
        try:
            stat = (self.directory / MANIFEST_NAME).stat()
        except OSError:
            return None
        return stat.st_ino, stat.st_mtime_ns
