"""A process pool that starts workers once a job has run long enough for the GIL to limit it.

A worker is a new interpreter that runs this module, and never the user's script. It reads pickled shards from
a pipe and exits when that closes. If a worker fails, the main process runs its shard and logs the cause. An
error in the shard itself is then raised in the main process.

`ProcessPoolExecutor` is unsuitable because its workers rerun a script that has no `__main__` guard, and loky
because its workers outlive a killed parent.
"""

import gc
import logging
import os
import pickle
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from typing import IO, Any, cast

from phrasewright.errors import PhrasewrightError
from phrasewright.runtime.threads import Cores

START_THRESHOLD_SECONDS = 1.0  # busy time for each core; about a worker's start-up time
_MAX_SLOTS = 32  # about as many workers as one process can dispatch shards to
_READY = b"\0"
_EXIT_TIMEOUT = 5.0  # seconds for a worker to exit once its pipe has failed


class _WorkerError(Exception):
    """A worker did not respond."""


class ProcessPool[Shard, Result](Cores):
    """The threads and worker processes of one job, on `count` cores.

    `run_local` runs a shard in this process and the picklable `run_remote` runs it in a worker.
    `convert_result` converts the result of `run_remote` to that of `run_local`.
    """

    def __init__(
        self,
        count: int | None,
        run_local: Callable[[Shard], Result],
        run_remote: Callable[[Shard], Any],
        convert_result: Callable[[Any], Result],
    ) -> None:
        super().__init__(count)
        self._run_local, self._run_remote, self._convert_result = run_local, run_remote, convert_result
        # Each slot except the first gets a worker process once they are started.
        self._workers: list[_Worker | None] = [None] * min(self._count, _MAX_SLOTS, max(Cores()._count, 2))
        self._free_slots: SimpleQueue[int] = SimpleQueue()
        for slot in range(len(self._workers)):
            self._free_slots.put(slot)
        self._started_workers: list[_Worker] = []
        self._busy_seconds = 0.0
        # In a frozen or embedding program, `sys.executable` is that program.
        self._may_start = len(self._workers) > 1 and Path(sys.executable or "").name.lower().startswith(
            "python"
        )

    def iter_results(self, shards: Iterable[Shard]) -> Iterator[Result]:
        """Yield the results of `shards` lazily and in order.

        Workers persist between calls. A call with one shard never starts any.
        """
        return Cores(2 * len(self._workers) - 1).stream(
            self._run_shard, self._start_workers_on_demand(shards)
        )

    def close(self) -> None:
        """Terminate all worker processes."""
        while self._started_workers:
            self._started_workers.pop().close()

    def _start_workers_on_demand(self, shards: Iterable[Shard]) -> Iterator[Shard]:
        for index, shard in enumerate(shards):
            if (
                index
                and self._may_start
                and self._busy_seconds >= START_THRESHOLD_SECONDS * len(self._workers)
            ):
                self._may_start = False
                try:
                    self._start_workers(shard)
                except (OSError, pickle.PicklingError) as error:
                    _log_failure(_describe_error(error))
            yield shard

    def _start_workers(self, warmup_shard: Shard) -> None:
        task = pickle.dumps((self._run_remote, warmup_shard))
        for slot in range(1, len(self._workers)):
            self._started_workers.append(_Worker())
            Thread(
                target=self._register_when_ready, args=(self._started_workers[-1], slot), daemon=True
            ).start()
        for worker in self._started_workers:
            with suppress(OSError):  # the worker has exited, which `_register_when_ready` logs
                _send_message(task, worker.input)

    def _register_when_ready(self, worker: _Worker, slot: int) -> None:
        if worker.wait_until_ready():
            self._workers[slot] = worker
            self._free_slots.put(slot)  # a second time, so that the worker always has its next shard queued
        else:
            worker.report_failure()

    def _run_shard(self, shard: Shard) -> Result:
        slot, start_time = self._free_slots.get(), time.perf_counter()
        try:
            if not (worker := self._workers[slot]):
                return self._run_local(shard)
            try:
                return self._convert_result(worker.run_shard(shard))
            except _WorkerError:
                self._workers[slot] = None
            result = self._run_local(shard)  # If the shard caused the worker's error, this raises it.
            worker.report_failure()
            return result
        finally:
            self._busy_seconds += time.perf_counter() - start_time
            self._free_slots.put(slot)


class _Worker:
    """A worker process and its pipes."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            process_group=0,  # Ctrl-C is for the parent, and must not look like a worker's failure
        )
        self.input = cast(IO[bytes], self._process.stdin)
        self._output = cast(BufferedReader, self._process.stdout)
        self._errors = cast(BufferedReader, self._process.stderr)
        self._write_lock, self._read_lock, self._close_lock = Lock(), Lock(), Lock()

    def wait_until_ready(self) -> bool:
        """Wait for the worker's start-up and return whether it succeeded.

        The read is unbuffered, because a daemon thread must not hold the buffer's lock when Python exits.
        """
        with suppress(OSError, ValueError):
            return self._output.raw.read(1) == _READY
        return False

    def run_shard(self, shard: object) -> Any:
        """Send `shard` to the worker and return its result. Threads receive responses in request order."""
        request = pickle.dumps(shard)
        try:
            with self._write_lock:
                _send_message(request, self.input)
                self._read_lock.acquire()
            try:
                response = pickle.load(self._output)
            finally:
                self._read_lock.release()
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:  # a broken or closed pipe
            raise _WorkerError from error
        return pickle.loads(response)

    def report_failure(self) -> None:
        """Log the worker's last error line or exit status once, unless `close` ended it."""
        with self._close_lock:
            if self._errors.closed:
                return
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_TIMEOUT)
            self._process.kill()
            status = self._process.wait()
            with self._errors:
                last_line = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            _log_failure(
                f"killed by signal {-status}" if status < 0 else last_line or f"exit status {status}"
            )

    def close(self) -> None:
        with self._close_lock:
            self._errors.close()
        self._process.kill()
        self._process.wait()
        self._output.close()
        with suppress(OSError):
            self.input.close()


def _log_failure(cause: str) -> None:
    logging.getLogger("phrasewright").warning(
        "A worker process failed (%s). The main process does its work instead, which is slower.", cause
    )


def _describe_error(error: BaseException) -> str:
    """Return the error's type, with its message or, if that might quote a segment, its location."""
    if isinstance(error, PhrasewrightError | OSError | ImportError | pickle.PickleError):
        return f"{type(error).__name__}: {error}"
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {frame.filename}, line {frame.lineno}"


@contextmanager
def _exit_on_error(error_descriptor: int) -> Iterator[None]:
    """End the worker after the block, and write any error to `error_descriptor` for the parent to log."""
    try:
        yield
    except BaseException as error:
        os.write(error_descriptor, f"\n{' '.join(_describe_error(error).split())}".encode(errors="replace"))
    finally:
        os._exit(1)


def _send_message(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve_requests(error_descriptor: int) -> None:
    # Libraries may print, and on Windows some wait for a standard input that another thread is reading.
    requests, responses, null_device = os.dup(0), os.fdopen(os.dup(1), "wb"), os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null_device, descriptor)
    pending: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_read_requests, args=(requests, pending, error_descriptor), daemon=True).start()
    gc.set_threshold(100_000)
    function, warmup_shard = pickle.loads(pending.get())
    function(warmup_shard)  # loads the models and kernels before the worker reports that it is ready
    responses.write(_READY)
    responses.flush()
    while True:
        _send_message(pickle.dumps(function(pickle.loads(pending.get()))), responses)


def _read_requests(descriptor: int, pending: SimpleQueue[bytes], error_descriptor: int) -> None:
    """Queue the requests from `descriptor` in `pending`, and exit the process when the pipe closes.

    The pipe closes however the parent terminates, and this thread runs even while a kernel does.
    """
    with _exit_on_error(error_descriptor), os.fdopen(descriptor, "rb") as requests:
        while True:
            pending.put(pickle.load(requests))


if __name__ == "__main__":
    with _exit_on_error(error_descriptor := os.dup(2)):
        _serve_requests(error_descriptor)
