"""Monolingual word alignment, built in stages from strict to loose matching."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

_MAX_SEED_LENGTH = 6


class WordLinker:
    """A one-to-one word alignment. Long runs are linked first, to minimize the number of chunks."""

    def __init__(self) -> None:
        self.links: dict[int, int] = {}  # word index in the first text -> word index in the second
        self._linked_targets: set[int] = set()

    def link_equal(self, first: Sequence[Hashable], second: Sequence[Hashable]) -> None:
        """Link the unlinked words of `first` and `second` whose keys are equal."""
        for run_length in range(_MAX_SEED_LENGTH, 0, -1):
            seeds = [
                [(tuple(text[i : i + run_length]),) for i in range(len(text) - run_length + 1)]
                for text in (first, second)
            ]
            self._link_seeds(seeds[0], seeds[1], run_length, (first, second))

    def link_related(
        self, first: Sequence[Collection[Hashable]], second: Sequence[Collection[Hashable]]
    ) -> None:
        """Link the unlinked words of `first` and `second` whose key collections intersect."""
        self._link_seeds(first, second, 1, ((), ()))

    def count_chunks(self) -> int:
        """Return the number of linked runs that are contiguous in both texts."""
        return sum(self.links.get(i - 1) != j - 1 for i, j in self.links.items())

    def _link_seeds(
        self,
        first: Sequence[Collection[Hashable]],
        second: Sequence[Collection[Hashable]],
        run_length: int,
        words: tuple[Sequence[Hashable], Sequence[Hashable]],
    ) -> None:
        """Link unlinked runs of `run_length` words that share a key; extend while `words` are equal."""
        indices_by_key: defaultdict[Hashable, list[int]] = defaultdict(list)
        for j, keys in enumerate(second):
            if j not in self._linked_targets:
                for key in keys:
                    indices_by_key[key].append(j)
        offset = 0
        for i, keys in enumerate(first):
            if i in self.links:
                offset = self.links[i] - i
                continue
            index_lists = [indices_by_key[key] for key in keys if key in indices_by_key]
            if not index_lists or not self.links.keys().isdisjoint(range(i, i + run_length)):
                continue
            estimates = (i + offset, self.links.get(i + run_length, i + offset + run_length) - run_length)
            candidates = [
                (abs(j - estimate), j)
                for indices in index_lists
                for estimate in estimates
                for j in self._find_nearest_unlinked(indices, estimate, run_length)
            ]
            if candidates:
                offset = min(candidates)[1] - i
                self._link_run(i, i + offset, words)

    def _find_nearest_unlinked(self, indices: list[int], estimate: int, run_length: int) -> list[int]:
        """Return the unlinked `indices` on either side of `estimate`, deleting linked ones from the list."""
        while True:
            start = max(bisect_left(indices, estimate) - 1, 0)
            neighbors = indices[start : start + 2]
            unlinked = [j for j in neighbors if self._linked_targets.isdisjoint(range(j, j + run_length))]
            if unlinked == neighbors:
                return unlinked
            indices[start : start + 2] = unlinked

    def _link_run(self, i: int, j: int, words: tuple[Sequence[Hashable], Sequence[Hashable]]) -> None:
        while i not in self.links and j not in self._linked_targets:
            self.links[i] = j
            self._linked_targets.add(j)
            i, j = i + 1, j + 1
            if i >= len(words[0]) or j >= len(words[1]) or words[0][i] != words[1][j]:
                return
