"""Progress reports and timing for the stages of a long job."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Self

type Progress = Callable[[str, float], None]
"""A callback that takes a stage's name and its completed fraction. Stages may run concurrently on threads."""


class Stages:
    """A tracker of stages. After its `with` block, a running stage's next report raises CancelledError."""

    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self._start_time = time.perf_counter()
        self._seconds: dict[str, float] = {}
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True

    @contextmanager
    def __call__(self, name: str) -> Iterator[Callable[[float], None]]:
        """Time the block as the stage `name`, and yield a function that reports its completed fraction."""
        start_time = time.perf_counter()
        self._report_progress(name, 0.0)
        yield partial(self._report_progress, name)
        self._report_progress(name, 1.0)
        self._seconds[name] = self._seconds.get(name, 0.0) + time.perf_counter() - start_time

    def get_durations(self) -> dict[str, float]:
        """Return the elapsed seconds by stage name, with the overall time under "Total"."""
        return self._seconds | {"Total": time.perf_counter() - self._start_time}

    def _report_progress(self, name: str, fraction: float) -> None:
        if self._is_closed:
            raise CancelledError
        if self._progress:
            self._progress(name, fraction)
