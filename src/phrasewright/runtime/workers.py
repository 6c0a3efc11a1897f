"""The execution context of a job's shard functions, and the storage for their results."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from phrasewright.kernels.arrays import Array
from phrasewright.runtime import spill
from phrasewright.runtime.threads import Cores, split_into_shards

if TYPE_CHECKING:
    from phrasewright.runtime.budget import MemoryBudget
    from phrasewright.runtime.cluster import Cluster


_MIN_SPILL_BYTES = 4_000_000  # bytes
_MAX_SHARDS = 64  # each result holds a file open


@dataclass(frozen=True)
class Workers:
    """Cores, a spill directory, a memory budget and a cluster.

    The default is one core, with results in RAM.
    """

    cores: Cores = field(default_factory=partial(Cores, 1))
    directory: Path | None = None
    budget: MemoryBudget | None = None
    cluster: Cluster | None = None

    def map[Shard, Result](
        self,
        function: Callable[[Shard], Result],
        shards: Sequence[Shard],
        estimate_bytes: Callable[[Shard], int] = lambda _shard: 0,
        report: Callable[[float], None] = lambda _fraction: None,
    ) -> list[Result]:
        """Return the results of `function` on `shards`, in order.

        `estimate_bytes` returns a shard's peak memory use. `report` receives the completed fraction.
        """
        run_shard, finished_count = partial(_run_shard, function, self.directory), count(1)

        def report_result(result: Result) -> Result:
            report(next(finished_count) / len(shards))
            return result

        def run_locally(shard: Shard) -> Result:
            with self.reserve_memory(estimate_bytes(shard)):
                return report_result(run_shard(shard))

        if self.cluster:
            return list(map(report_result, self.cluster.stream(run_shard, shards)))
        return self.cores.map(run_locally, shards)

    def reserve_memory(self, byte_count: int) -> AbstractContextManager[None]:
        """Return a context manager that reserves `byte_count` bytes of the budget, if there is one."""
        return self.budget.reserve_memory(int(byte_count), self.cores) if self.budget else nullcontext()

    def measure_baseline_memory(self) -> None:
        """Update the budget's record of the memory in use between tasks, if there is a budget."""
        if self.budget:
            self.budget.measure_baseline_memory()

    def spill_if_large[Value](self, value: Value) -> Value:
        """Return `value`, with its arrays mapped from a file if they are large and `directory` is set."""
        return _spill_if_large(value, self.directory)

    def concatenate_columns(self, rows: Iterable[Sequence[Array]]) -> list[Array]:
        """Return the concatenation of each column of `rows`, which must not be empty.

        If `directory` is set, only one row is in memory at a time.
        """
        if not self.directory:
            return [np.concatenate(column) for column in zip(*rows, strict=True)]
        locations: list[spill.ArrayLocation] = []
        with ExitStack() as stack:
            for row in rows:
                if not locations:
                    locations = [
                        spill.ArrayLocation(
                            _create_unique_path(self.directory), 0, a.dtype, (0, *a.shape[1:])
                        )
                        for a in row
                    ]
                    files = [stack.enter_context(location.path.open("wb")) for location in locations]
                for column, (location, array) in enumerate(zip(locations, row, strict=True)):
                    files[column].write(spill.get_array_bytes(array.astype(location.dtype, copy=False)))
                    locations[column] = location._replace(
                        shape=(location.shape[0] + len(array), *location.shape[1:])
                    )
        return list(map(spill.map_array, locations))


def split_into_bounded_shards(offsets: Array, min_shard_size: int) -> list[tuple[int, int]]:
    """Return shards as `split_into_shards` does, larger than `min_shard_size` if that limits their count."""
    return split_into_shards(offsets, max(min_shard_size, int(offsets[-1]) // _MAX_SHARDS))


def _run_shard[Shard, Result](
    function: Callable[[Shard], Result], directory: Path | None, shard: Shard
) -> Result:
    return _spill_if_large(function(shard), directory)


def _spill_if_large[Value](value: Value, directory: Path | None) -> Value:
    if not directory or spill.count_array_bytes(value) < _MIN_SPILL_BYTES:
        return value
    spill.write_value(path := _create_unique_path(directory), value)
    return spill.read_value(path)


def _create_unique_path(directory: Path) -> Path:
    """Return a random path in `directory`, which is unique even if two workers run the same shard."""
    return directory / os.urandom(8).hex()
