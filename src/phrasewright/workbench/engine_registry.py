"""The engines of one server: those passed at start-up, and those in its home directory."""

import re
import shutil
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from threading import RLock
from unicodedata import normalize

from platformdirs import user_data_path

from phrasewright.errors import EngineError, InputError
from phrasewright.runtime.threads import Cores
from phrasewright.storage.directory import lock_directory
from phrasewright.storage.manifest import read_manifest
from phrasewright.storage.paths import check_directory_empty, is_engine
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.errors import ConflictError, NotFoundError
from phrasewright.workbench.files import Upload
from phrasewright.workbench.training import TrainingQueue, TrainingRequest, TrainingTask

_ENGINE_NAME = re.compile(r'(?!\.)[^\x00-\x1f\x7f<>:"/\\|?*]{1,60}(?<!\.)')


def get_default_home() -> Path:
    """Return the default home directory for new engines, inside the user's data directory."""
    return user_data_path("phrasewright", appauthor=False) / "engines"


class EngineRegistry:
    """Engine handles by name. If `home` is None, engines cannot be created."""

    def __init__(self, directories: Iterable[Path], home: Path | None, threads: int | None = None) -> None:
        Cores(threads)  # validates `threads` at start-up instead of on the first request
        self.home, self._threads = home and home.resolve(), threads
        self._training_queue, self._lock = TrainingQueue(threads), RLock()
        self._engines: dict[str, EngineHandle] = {}
        for directory in dict.fromkeys(directory.resolve() for directory in directories):
            self._register_engine(directory).engine  # noqa: B018 (reports an invalid engine at start-up)

    def list_engines(self) -> list[EngineHandle]:
        """Scan the home directory and return all handles, with those passed at start-up first."""
        with self._lock:
            registered = {handle.directory for handle in self._engines.values()}
            for directory in sorted(self.home.iterdir()) if self.home and self.home.is_dir() else ():
                if (
                    directory not in registered
                    and is_engine(directory)
                    and directory.resolve() not in registered
                ):
                    self._register_engine(directory)
            return list(self._engines.values())

    def get_engine(self, name: str) -> EngineHandle:
        """Return the handle of the engine `name`, or raise NotFoundError."""
        if handle := self._engines.get(name) or {other.name: other for other in self.list_engines()}.get(
            name
        ):
            return handle
        raise NotFoundError(f"There is no engine called {name!r}. Choose one from the list of engines.")

    def create_engine(self, name: str, uploads: Sequence[Upload], request: TrainingRequest) -> EngineHandle:
        """Register the engine `name`, queue its first training on `uploads`, and return its handle."""
        name = normalize("NFC", name.strip())
        if self.home is None:
            raise InputError("This server cannot create engines. Start it with --home DIRECTORY.")
        if not _ENGINE_NAME.fullmatch(name) or len(name.encode()) > 240:
            raise InputError(
                'An engine needs a name of 1 to 60 characters, without / \\ : * ? " < > | or a dot at an end.'
            )
        if not uploads:
            raise InputError("An engine learns from your translations. Add at least one memory.")
        with self._lock:
            for other in self.list_engines():
                if other.name.casefold() == name.casefold():
                    if other.is_training or is_engine(other.directory):
                        raise ConflictError(f"There is an engine called {other.name}. Choose another name.")
                    del self._engines[other.name]  # its first training failed
            try:
                check_directory_empty(self.home / name)
            except EngineError as error:
                raise ConflictError(str(error)) from error
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            handle = EngineHandle(name, self.home / name, self._threads, is_in_home_directory=True)
            handle.training = TrainingTask()
            self._engines[name] = handle
        try:
            self._start_training(handle, handle.training, uploads, request)
        except BaseException:
            with self._lock:
                del self._engines[name]
            raise
        return handle

    def train_engine(self, handle: EngineHandle, uploads: Sequence[Upload], request: TrainingRequest) -> None:
        """Queue a training of `handle`, which first adds any `uploads` to its memory."""
        with self._lock:
            _check_idle(handle)
            previous_task, handle.training = handle.training, TrainingTask()
        try:
            self._start_training(handle, handle.training, uploads, request)
        except BaseException:
            handle.training = previous_task
            raise

    def delete_engine(self, handle: EngineHandle) -> None:
        """Delete the directory of `handle`, with its memory, terms and documents."""
        if not handle.is_in_home_directory:
            raise InputError(
                f"{handle.name} is outside --home. Delete its directory manually: {handle.directory}"
            )
        with self._lock:
            _check_idle(handle)
            if is_engine(handle.directory):
                with lock_directory(handle.directory):  # fails if another process is training it
                    read_manifest(handle.directory)  # fails if the directory is not a valid engine
                handle.close()
                shutil.rmtree(handle.directory)
            self._engines.pop(handle.name, None)

    def close(self) -> None:
        """Stop all training tasks."""
        self._training_queue.close()

    def _start_training(
        self, handle: EngineHandle, task: TrainingTask, uploads: Sequence[Upload], request: TrainingRequest
    ) -> None:
        """Submit `task` to the queue. Call this outside the lock, since saving `uploads` can be slow."""
        self._training_queue.submit_task(task, handle.directory, uploads, request, lambda: handle.engine)

    def _register_engine(self, directory: Path) -> EngineHandle:
        base_name = directory.name.encode(errors="replace").decode()
        names = (f"{base_name}-{number}" if number > 1 else base_name for number in count(1))
        name = next(name for name in names if name not in self._engines)
        is_at_home = directory.parent == self.home and not directory.is_symlink()
        handle = self._engines[name] = EngineHandle(name, directory, self._threads, is_at_home)
        return handle


def _check_idle(handle: EngineHandle) -> None:
    if handle.is_training:
        raise ConflictError(f"{handle.name} is being trained. Wait for that to finish.")
