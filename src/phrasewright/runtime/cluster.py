"""Execution of shard functions on a Dask cluster. Memory-mapped arrays are sent as their file locations."""

import hashlib
import io
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from phrasewright.errors import ClusterError
from phrasewright.runtime.spill import get_array_location, map_array
from phrasewright.runtime.threads import iter_ordered_results

_CONNECT_TIMEOUT = 10  # seconds, for the scheduler to answer and for a first worker to join
_PENDING_SHARDS_PER_THREAD = 4


class Cluster:
    """A connection to the scheduler at `address`, whose workers have this code and access to `directory`."""

    def __init__(self, address: str, directory: Path) -> None:
        try:
            import distributed
        except ImportError as error:
            raise ClusterError(
                "A cluster needs Dask. Install Phrasewright with its `cluster` extra."
            ) from error
        self._address, self._worker_check = (
            address,
            partial(_check_worker, compute_code_hash(), directory.resolve()),
        )
        self._killed_worker_error = distributed.KilledWorker
        try:
            self._client: Any = distributed.Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise ClusterError(
                f"No Dask scheduler answers at {address} ({error}). Give the address that it prints."
            ) from error
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def stream[Shard, Result](
        self, function: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> Iterator[Result]:
        """Yield the results of `function` on `shards` lazily and in order.

        Dask reruns the shards of a lost worker, so `function` must have no side effects.
        """
        try:
            pickled_function, max_pending = (
                _pickle_value(function),
                _PENDING_SHARDS_PER_THREAD * max(sum(self._client.nthreads().values()), 1),
            )
            submit = partial(
                self._client.submit, _run_shard, self._worker_check, pickled_function, pure=False
            )
            yield from map(
                pickle.loads, iter_ordered_results(submit, map(_pickle_value, shards), max_pending)
            )
        except self._killed_worker_error as error:
            raise ClusterError(
                "Several workers died on the same task. Give them more memory, and run this again."
            ) from error
        except (CancelledError, OSError, RuntimeError) as error:
            if self._client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise ClusterError(f"The scheduler at {self._address} was lost. Run this again.") from error

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, _CONNECT_TIMEOUT)
            self._client.run(self._worker_check)
        except TimeoutError as error:
            raise ClusterError(
                f"The cluster has no worker. Start one: dask worker {self._address}"
            ) from error
        except ImportError as error:
            raise ClusterError(f"A worker lacks Phrasewright ({error}). Install it there too.") from error


@cache
def compute_code_hash() -> str:
    """Return a hash of this package's source files, which unlike its version changes with every edit."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _check_worker(code_hash: str, directory: Path) -> None:
    if compute_code_hash() != code_hash:
        raise ClusterError("A worker has another version of Phrasewright. Install this one, and restart it.")
    if not directory.is_dir():
        raise ClusterError(
            f"A worker cannot see {directory}. Keep the engine on storage that they all share."
        )


class _LocationPickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        location = get_array_location(value) if isinstance(value, np.ndarray) else None
        return (map_array, (location,)) if location else NotImplemented


def _pickle_value(value: object) -> bytes:
    _LocationPickler(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


def _run_shard(check: Callable[[], None], function: bytes, shard: bytes) -> bytes:
    check()  # this worker may have joined later
    try:
        return _pickle_value(pickle.loads(function)(pickle.loads(shard)))
    except OSError as error:
        raise ClusterError(
            f"A worker cannot use the shared storage ({error}). Fix that, and run this again."
        ) from error
