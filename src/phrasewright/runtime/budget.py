"""A memory limit for a job, enforced by limiting concurrent tasks and releasing the pages of mapped files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, Event, Thread
from typing import Self

import psutil

from phrasewright.errors import EngineError, InputError
from phrasewright.runtime.spill import release_pages
from phrasewright.runtime.threads import Cores

GIGABYTE = 10**9
MIN_BUDGET = GIGABYTE // 2

_DEFAULT_FRACTION = 0.6  # of the machine's memory
_TASK_FRACTION = 0.85  # of the budget; mapped pages need the rest
_RELEASE_FRACTION = 0.7
_POLL_INTERVAL_SECONDS = 0.02
_SIZE_PATTERN = re.compile(r"\s*(\d+(?:[.,]\d{1,2})?)\s*([MGT])(I?)B?\s*", re.IGNORECASE)


def parse_size(size: str | int) -> int:
    """Return `size` in bytes. It is a byte count or a string such as 4GB, 800M or 1.5 GiB."""
    if match := _SIZE_PATTERN.fullmatch(str(size)):
        unit = (1024 if match[3] else 1000) ** (2 + "MGT".index(match[2].upper()))
        size = int(float(match[1].replace(",", ".")) * unit)
    if not isinstance(size, int):
        raise InputError(
            f"The memory budget {size!r} is not a size. Write it with its unit, as in 4GB or 800MB."
        )
    if size < MIN_BUDGET:
        raise InputError(f"The memory budget must be at least {MIN_BUDGET / GIGABYTE} GB.")
    return size


class MemoryBudget:
    """A memory limit of `size`. The default is a fraction of the RAM, and then a larger task runs alone."""

    def __init__(self, size: str | int | None = None) -> None:
        self._is_hard_limit = size is not None
        self._size = (
            int(_DEFAULT_FRACTION * psutil.virtual_memory().total) if size is None else parse_size(size)
        )
        self._process, self._changed, self._stopped = psutil.Process(), Condition(), Event()
        self._baseline_bytes = self._reserved_bytes = 0

    def __enter__(self) -> Self:
        Thread(target=self._monitor_memory, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()

    def measure_baseline_memory(self) -> None:
        """Record the process's resident memory as the baseline. Call it between tasks."""
        release_pages()
        self._baseline_bytes = self._process.memory_info().rss
        if not psutil.LINUX:  # on other systems, RSS may still include mapped pages
            self._baseline_bytes = min(self._baseline_bytes, self._size // 4)

    @contextmanager
    def reserve_memory(self, byte_count: int, cores: Cores) -> Iterator[None]:
        """Wait until `byte_count` bytes are free, and reserve them for the block. Reservations must not nest.

        While waiting, this thread releases its core to `cores`.
        """
        capacity = _TASK_FRACTION * self._size - self._baseline_bytes
        if byte_count > capacity and self._is_hard_limit:
            required_gb = (byte_count + self._baseline_bytes) / _TASK_FRACTION / GIGABYTE + 0.1
            raise EngineError(
                f"A budget of {self._size / GIGABYTE:.1f} GB is too small for this corpus. "
                f"Run this again with --memory {required_gb:.1f}GB or more, and it will go on from here."
            )
        if not self._try_reserve(byte_count, capacity, timeout=0):
            with cores.release_core():  # the task that holds the memory may need this core to finish
                self._try_reserve(byte_count, capacity, timeout=None)
        try:
            yield
        finally:
            with self._changed:
                self._reserved_bytes -= byte_count
                self._changed.notify_all()

    def _try_reserve(self, byte_count: int, capacity: float, timeout: float | None) -> bool:
        with self._changed:
            is_reserved = self._changed.wait_for(
                lambda: not self._reserved_bytes or self._reserved_bytes + byte_count <= capacity, timeout
            )
            self._reserved_bytes += byte_count * is_reserved
        return is_reserved

    def _monitor_memory(self) -> None:
        while not self._stopped.wait(_POLL_INTERVAL_SECONDS):
            if self._process.memory_info().rss > _RELEASE_FRACTION * self._size:
                release_pages()
