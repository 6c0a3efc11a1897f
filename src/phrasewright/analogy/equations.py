"""Solve `A : B = C : ?` between strings, as Stroppa and Yvon (2005) or as Lepage (1998) does.

Both solvers read A, B and C from left to right. At any moment they either copy from B, while A cancels out
against C, or copy from C, while A cancels out against B. A solution's degree is the fewest such stretches
that yield it, and the lowest degree is the most natural. Solutions can be exponentially many, so they are
found in order of degree, by A* search with the exact number of remaining stretches as its heuristic.
"""

import logging
from collections.abc import Callable, Iterator
from functools import cache, partial
from heapq import heappop, heappush
from itertools import islice, pairwise
from math import inf
from typing import Literal, NamedTuple, get_args
from unicodedata import normalize

from phrasewright.errors import InputError, check_range

type Solver = Literal["shuffle", "lepage"]
MAX_TERM_LENGTH = 60  # characters
MAX_SOLUTIONS = 10_000
DEFAULT_SOLUTION_LIMIT = 1000
_MIN_RANKED_SOLUTIONS = 200  # so that a small limit does not cut into solutions of the same degree
_STEPS_PER_SOLUTION = 100


class Solution(NamedTuple):
    """A solution of an analogical equation, and its degree."""

    text: str
    degree: int


class _State(NamedTuple):
    a: int  # letters read
    b: int
    c: int
    copying: str  # "B" or "C"; empty at the start
    runs: str = ""  # for Lepage: the terms copied from since the last letter of A, in order


type _Moves = Callable[[_State], Iterator[tuple[str, _State]]]


def solve(
    a: str, b: str, c: str, *, solver: Solver = "shuffle", limit: int = DEFAULT_SOLUTION_LIMIT
) -> list[Solution]:
    """Return the best `limit` solutions of `a : b = c : ?` that `solver` finds.

    They are sorted by degree, and then by the number of letter bigrams that `b` and `c` lack.
    """
    check_range("The limit", limit, 1, MAX_SOLUTIONS)
    if solver not in get_args(Solver.__value__):
        raise InputError(
            f"There is no solver {solver!r}. There are {' and '.join(get_args(Solver.__value__))}."
        )
    a, b, c = (normalize("NFC", term) for term in (a, b, c))
    for name, term in zip("ABC", (a, b, c), strict=True):
        if len(term) > MAX_TERM_LENGTH:
            raise InputError(
                f"{name} has {len(term):,} characters. Give a word or phrase of at most {MAX_TERM_LENGTH}."
            )
    moves = partial(_iter_shuffle_moves, a, b, c) if solver == "shuffle" else _build_lepage_moves(a, b, c)
    max_steps = _STEPS_PER_SOLUTION * max(limit, DEFAULT_SOLUTION_LIMIT)
    solutions = islice(
        _search_by_degree(moves, (len(a), len(b), len(c)), max_steps), max(limit, _MIN_RANKED_SOLUTIONS)
    )
    known_bigrams = {*_iter_bigrams(b), *_iter_bigrams(c)}

    def get_sort_key(solution: Solution) -> tuple[int, int, str]:
        return (
            solution.degree,
            sum(pair not in known_bigrams for pair in _iter_bigrams(solution.text)),
            solution.text,
        )

    return sorted(solutions, key=get_sort_key)[:limit]


def _iter_bigrams(text: str) -> Iterator[tuple[str, str]]:
    return pairwise(["", *text, ""])


def _iter_shuffle_moves(a: str, b: str, c: str, state: _State) -> Iterator[tuple[str, _State]]:
    """Yield the (output, next state) moves from `state` that interleave `b` and `c` and delete `a`."""
    i, j, k = state[:3]
    if j < len(b):
        yield b[j], _State(i, j + 1, k, "B")
        if a[i : i + 1] == b[j]:
            yield "", _State(i + 1, j + 1, k, "C")
    if k < len(c):
        yield c[k], _State(i, j, k + 1, "C")
        if a[i : i + 1] == c[k]:
            yield "", _State(i + 1, j, k + 1, "B")


def _build_lepage_moves(a: str, b: str, c: str) -> _Moves:
    """Return a move generator that follows minimal edit paths from `a` to `b` and to `c` in step.

    Insertions are copied whole.
    """
    lcs_b, lcs_c = _compute_lcs_table(a, b), _compute_lcs_table(a, c)

    def iter_moves(state: _State) -> Iterator[tuple[str, _State]]:
        i, j, k, _, runs = state
        if j < len(b) and lcs_b[i][j + 1] == lcs_b[i][j] and runs != "BC":
            yield b[j], _State(i, j + 1, k, "B", runs.removesuffix("B") + "B")
        if k < len(c) and lcs_c[i][k + 1] == lcs_c[i][k] and runs != "CB":
            yield c[k], _State(i, j, k + 1, "C", runs.removesuffix("C") + "C")
        if i < len(a):
            kept_in_b, kept_in_c = a[i] == b[j : j + 1], a[i] == c[k : k + 1]
            if kept_in_b and kept_in_c:
                yield from ((a[i], _State(i + 1, j + 1, k + 1, copying)) for copying in "BC")
            if kept_in_b and lcs_c[i + 1][k] == lcs_c[i][k]:
                yield "", _State(i + 1, j + 1, k, "C")
            if kept_in_c and lcs_b[i + 1][j] == lcs_b[i][j]:
                yield "", _State(i + 1, j, k + 1, "B")

    return iter_moves


def _compute_lcs_table(x: str, y: str) -> list[list[int]]:
    """Return the length of the longest common subsequence of each `x[i:]` and `y[j:]`."""
    table = [[0] * (len(y) + 1) for _ in range(len(x) + 1)]
    for i in reversed(range(len(x))):
        for j in reversed(range(len(y))):
            table[i][j] = table[i + 1][j + 1] + 1 if x[i] == y[j] else max(table[i + 1][j], table[i][j + 1])
    return table


def _search_by_degree(moves: _Moves, lengths: tuple[int, int, int], max_steps: int) -> Iterator[Solution]:
    @cache
    def compute_remaining_cost(state: _State) -> float:
        costs = [
            (next_state.copying != state.copying) + compute_remaining_cost(next_state)
            for _, next_state in moves(state)
        ]
        return min(costs, default=0 if state[:3] == lengths else inf)

    start = _State(0, 0, 0, "")
    # ties go to the state that has read the most letters
    queue = [(compute_remaining_cost(start), 0, "", start)]
    visited: set[tuple[str, _State]] = set()
    yielded: set[str] = set()
    while queue:
        degree, _, text, state = heappop(queue)
        if (text, state) in visited:
            continue
        visited.add((text, state))
        if len(visited) > max_steps:
            logging.getLogger("phrasewright").warning(
                "These terms fit together in too many ways to try. The search stopped at solution %d.",
                len(yielded),
            )
            return
        if state[:3] == lengths and text not in yielded:
            yielded.add(text)
            yield Solution(text, int(degree))
        path_cost = degree - compute_remaining_cost(state)
        for letter, next_state in moves(state):
            if compute_remaining_cost(next_state) < inf:
                total = path_cost + (next_state.copying != state.copying) + compute_remaining_cost(next_state)
                heappush(queue, (total, -next_state.b - next_state.c, text + letter, next_state))
