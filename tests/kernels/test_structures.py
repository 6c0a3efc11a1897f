import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from phrasewright.kernels import heap, lanes
from phrasewright.kernels.arrays import rank_keys, sort_into_runs
from phrasewright.kernels.hashing import ABSENT, claim_slot, clear_table, create_hash_table, get_value
from phrasewright.kernels.rows import index_unique_rows
from phrasewright.runtime.threads import Cores, split_into_shards


@njit
def sort_with_heap(priorities):
    queue = np.zeros(len(priorities) + 2, np.int64)
    for item, priority in enumerate(priorities):
        heap.push(queue, priority, item)
    return [heap.pop(queue) for _ in range(len(priorities))]


@njit
def count_twice(table, keys):
    for _ in range(2):
        clear_table(table)
        for key in keys:
            slot = claim_slot(table, key)
            slot.value = max(slot.value, 0) + 1
    return [get_value(table, key) for key in keys], get_value(table, 12345)


@njit
def compute_rectified_dot(a, b):
    value = lanes.load(a, 1)
    return lanes.sum_lanes(
        lanes.multiply_add(lanes.select_positive(value, value), lanes.load(b, 0), lanes.splat(1))
    )


@given(st.lists(st.floats(width=32, allow_nan=False).map(lambda number: number + 0.0), min_size=1))
def test_the_heap_pops_the_highest_priority_first_and_ties_in_order(priorities):
    expected = sorted(range(len(priorities)), key=lambda item: -priorities[item])
    assert sort_with_heap(np.array(priorities, np.float32)) == expected


@given(st.lists(st.integers(-5, 5) | st.integers(2**40, 2**63 - 1), min_size=1))
def test_the_hash_table_counts_like_a_list_and_is_empty_when_cleared(keys):
    assert count_twice(create_hash_table(len(keys)), np.array(keys)) == (
        [keys.count(key) for key in keys],
        ABSENT,
    )


def test_simd_operations_match_numpy_on_float32_and_int8():
    a, b = np.arange(-4, 5, dtype=np.float32), np.arange(-3, 5, dtype=np.int8)
    assert compute_rectified_dot(a, b) == pytest.approx(np.maximum(a[1:], 0) @ b + 8)


@given(st.lists(st.integers(0, 5) | st.just(2**62)))
def test_ranks_match_numpy_unique_with_and_without_packed_indices(keys):
    keys = np.array(keys, np.int64)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    assert [part.tolist() for part in rank_keys(keys)] == [inverse.tolist(), first.tolist()]
    assert sort_into_runs(keys)[0].tolist() == np.argsort(keys, kind="stable").tolist()


@given(st.lists(st.tuples(st.integers(-1, 2), st.integers(-1, 2)), min_size=1))
def test_row_ids_follow_the_order_of_appearance(rows):
    distinct = list(dict.fromkeys(rows))
    row_ids, first_indices = index_unique_rows(np.array(rows))
    assert row_ids.tolist() == [distinct.index(row) for row in rows]
    assert first_indices.tolist() == [rows.index(row) for row in distinct]


@given(st.lists(st.integers(0, 9), min_size=1), st.integers(1, 20))
def test_shards_cover_every_run_once(lengths, shard_size):
    shards = split_into_shards(np.cumsum([0, *lengths]), shard_size)
    assert [run for first, end in shards for run in range(first, end)] == list(range(len(lengths)))


def test_streaming_preserves_order_and_bounds_read_ahead():
    numbers = iter(range(1000))
    results = Cores(2).stream(lambda number: -number, numbers)
    assert [next(results) for _ in range(3)] == [0, -1, -2]
    assert next(numbers) < 20


def test_nested_jobs_keep_their_order_and_never_use_more_cores_than_given():
    cores, active_threads, thread_counts = Cores(3), set(), []

    def run_leaf_task(number):
        active_threads.add(threading.get_ident())
        thread_counts.append(len(active_threads))
        time.sleep(0.002)
        active_threads.remove(threading.get_ident())
        return number

    assert cores.map(lambda size: cores.map(run_leaf_task, range(size)), [40, 1, 0, 9]) == [
        list(range(size)) for size in (40, 1, 0, 9)
    ]
    assert 1 < max(thread_counts) <= 3


def test_an_error_in_any_shard_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Cores(2).map(lambda number: 1 / number, range(-20, 20))
