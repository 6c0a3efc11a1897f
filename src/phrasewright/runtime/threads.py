"""Execution of shard functions on threads. Kernels release the GIL, so they run in parallel."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from threading import Semaphore, Thread
from typing import Any

import numpy as np

from phrasewright.errors import check_range
from phrasewright.kernels.arrays import Array

MAX_THREADS = 1024


class Cores:
    """A pool of `count` cores that nested jobs share. The default is all cores available to the process."""

    def __init__(self, count: int | None = None) -> None:
        if count is None:
            count = os.process_cpu_count() or 1
        check_range("threads", count, 1, MAX_THREADS)
        self._count = count
        self._free_cores = Semaphore(count - 1)

    def __reduce__(self) -> tuple[type[Cores], tuple[int]]:
        """Pickle as a single core, which is what a task has on a cluster worker."""
        return Cores, (1,)

    def map[Shard, Result](
        self, function: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> list[Result]:
        """Return the results of `function` on `shards`, in order, using the calling thread and free cores."""
        pending = deque(enumerate(shards))
        results: list[Any] = [None] * len(pending)
        errors: list[BaseException] = []

        def run_shards() -> None:
            try:
                for index, shard in _drain_queue(pending):
                    results[index] = function(shard)
            except BaseException as error:
                pending.clear()
                errors.append(error)

        def run_helper() -> None:
            with self._free_cores:
                run_shards()

        threads = [Thread(target=run_helper, daemon=True) for _ in range(min(self._count, len(pending)) - 1)]
        for thread in threads:
            thread.start()
        run_shards()
        if threads and not errors:
            with self.release_core():
                for thread in threads:
                    thread.join()
        if errors:
            raise errors[0]
        return results

    @contextmanager
    def release_core(self) -> Iterator[None]:
        """Release this thread's core to other threads for the duration of a blocking wait."""
        self._free_cores.release()
        yield
        self._free_cores.acquire()

    def run_tasks(self, *tasks: Callable[[], Any]) -> list[Any]:
        """Run `tasks` concurrently and return their results in order. Pass the longest task first."""
        return self.map(lambda task: task(), tasks)

    def stream[Shard, Result](
        self, function: Callable[[Shard], Result], shards: Iterable[Shard]
    ) -> Iterator[Result]:
        """Yield the results of `function` on `shards` lazily and in order, with a bounded read-ahead.

        It uses all the cores, regardless of other jobs.
        """
        if self._count == 1:
            yield from map(function, shards)
            return
        pool = ThreadPoolExecutor(self._count)
        try:
            yield from iter_ordered_results(
                lambda shard: pool.submit(function, shard), shards, 4 * self._count
            )
        finally:
            pool.shutdown(cancel_futures=True)


def iter_ordered_results[Shard, Result](
    submit: Callable[[Shard], Future[Result]], shards: Iterable[Shard], max_pending: int
) -> Iterator[Result]:
    """Yield the result of `submit` for each of `shards` in order, with at most `max_pending` more running."""
    running: deque[Future[Result]] = deque()
    for shard in shards:
        running.append(submit(shard))
        if len(running) > max_pending:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _drain_queue[Shard](queue: deque[Shard]) -> Iterator[Shard]:
    """Yield items from `queue` until it is empty. Other threads may consume it concurrently."""
    try:
        while True:
            yield queue.popleft()
    except IndexError:
        return


def split_into_shards(offsets: Array, shard_size: int) -> list[tuple[int, int]]:
    """Return (first, end) ranges of the runs that `offsets` delimit, of about `shard_size` elements each.

    The boundaries depend only on the data, never on the thread count.
    """
    boundaries = np.searchsorted(offsets, np.arange(shard_size, offsets[-1], shard_size)).tolist()
    return list(pairwise(sorted({0, *boundaries, len(offsets) - 1})))
