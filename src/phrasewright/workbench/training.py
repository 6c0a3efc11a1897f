"""A queue that trains in a subprocess, so that the server stays responsive and survives a crash."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from threading import Lock, Thread
from typing import Any, Literal

from phrasewright.errors import PhrasewrightError
from phrasewright.workbench.files import Upload, create_temporary_directory, save_uploads
from phrasewright.workbench.limits import MEMORY_FILE_LIMIT

_ABORTED_MESSAGE = "The training process ended early, possibly out of memory. No data is lost. Train again."


@dataclass(frozen=True)
class TrainingRequest:
    """The languages and encoding of the uploaded files. None means inferred."""

    source: str | None = None
    target: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class TrainingProgress:
    """The state of a training task."""

    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    stages: dict[str, float] = field(default_factory=dict)  # completed fraction of each stage, from 0 to 1
    summary: dict[str, Any] | None = None  # the output of `train --json`
    error: str | None = None

    @property
    def is_finished(self) -> bool:
        """Return whether the task has succeeded or failed."""
        return self.state in ("done", "failed")


@dataclass
class TrainingTask:
    """A queued or running training, whose `progress` the monitor thread replaces."""

    progress: TrainingProgress = field(default_factory=TrainingProgress)


class TrainingQueue:
    """A queue that runs one task at a time, because each uses every core and much memory."""

    def __init__(self, threads: int | None) -> None:
        self._threads, self._worker_lock = threads, Lock()
        self._process: subprocess.Popen[str] | None = None
        self._monitor_threads: list[Thread] = []
        self._is_closed = False

    def submit_task(
        self,
        task: TrainingTask,
        directory: Path,
        uploads: Sequence[Upload],
        request: TrainingRequest,
        on_success: Callable[[], object],
    ) -> None:
        """Save `uploads`, queue `task` to train the engine in `directory`, and return immediately.

        `on_success` is called before the task's state becomes "done".
        """
        with ExitStack() as stack:
            upload_directory = stack.enter_context(create_temporary_directory())
            files = [path.name for path in save_uploads(uploads, upload_directory, MEMORY_FILE_LIMIT)]
            cleanup = stack.pop_all()
        message = json.dumps(
            asdict(request)
            | {
                "directory": str(directory),
                "uploads": str(upload_directory),
                "files": files,
                "threads": self._threads,
            }
        )

        def monitor_worker() -> None:
            result: dict[str, Any] = {"error": _ABORTED_MESSAGE}
            try:
                with cleanup, self._worker_lock:
                    result = self._run_worker(message, task)
                if "summary" in result:
                    on_success()
            except (OSError, PhrasewrightError) as error:
                result = {"error": str(error)}
            finally:
                state: Literal["done", "failed"] = "failed" if "error" in result else "done"
                task.progress = replace(task.progress, state=state, **result)

        monitor_thread = Thread(target=monitor_worker, daemon=True)
        monitor_thread.start()
        self._monitor_threads.append(monitor_thread)

    def close(self) -> None:
        """Kill the worker and cancel the queued tasks. Each engine keeps its previous model."""
        self._is_closed = True
        for monitor_thread in self._monitor_threads:
            while monitor_thread.is_alive():
                if self._process:
                    self._process.kill()
                monitor_thread.join(0.1)

    def _run_worker(self, message: str, task: TrainingTask) -> dict[str, Any]:
        """Send `message` to a new worker, update the progress of `task`, and return the final event."""
        result = {"error": _ABORTED_MESSAGE}
        if self._is_closed:
            return result
        task.progress = TrainingProgress("running")
        # -P keeps files in the working directory from being imported as modules.
        command = [sys.executable, "-P", "-m", "phrasewright.workbench.training_worker"]
        pipe, devnull = subprocess.PIPE, subprocess.DEVNULL
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=devnull, text=True) as worker:
            self._process = worker
            assert worker.stdin and worker.stdout
            worker.stdin.write(message)
            worker.stdin.close()
            for event in (json.loads(line) for line in worker.stdout if line.startswith("{")):
                if "stage" in event:
                    stages = task.progress.stages | {event["stage"]: event["done"]}
                    task.progress = TrainingProgress("running", stages)
                else:
                    result = event
        return result
