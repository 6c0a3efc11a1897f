"""Shard functions that a worker process can import, and a retry loop to wait for a worker."""

import os
import time


def iterate_retries():
    """Yield every 50 ms, then fail after a timeout that lets a worker compile every kernel."""
    for _ in range(2400):
        yield
        time.sleep(0.05)
    raise AssertionError("no worker returned a result before the timeout")


def double_value(value):
    """Return twice `value`, and the id of the process that computed it."""
    time.sleep(0.001)  # so that every worker receives a shard
    return 2 * value, os.getpid()


def fail_in_other_process(process_id, value):
    """Return `double_value(value)` in the process `process_id`, and raise RuntimeError in any other."""
    if os.getpid() != process_id:
        raise RuntimeError("wrong process")
    return double_value(value)
