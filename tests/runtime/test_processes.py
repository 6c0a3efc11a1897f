import os
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial

import psutil
import pytest
from workers import double_value, fail_in_other_process, iterate_retries

from phrasewright.runtime import processes
from phrasewright.runtime.processes import ProcessPool

# The script has no __main__ guard, and prints its worker's process id.
SCRIPT = """
import os, sys
from workers import iterate_retries, double_value
from phrasewright.runtime import processes
processes.START_THRESHOLD_SECONDS = 0
workers = processes.ProcessPool(2, double_value, double_value, tuple)
try:
    for _ in iterate_retries():
        if worker_pids := {pid for _, pid in workers.iter_results(range(9))} - {os.getpid()}:
            break
    print(*worker_pids, flush=True)
    sys.stdin.read()
except KeyboardInterrupt:
    pass
"""


@pytest.fixture
def immediate_start(monkeypatch):
    monkeypatch.setattr(processes, "START_THRESHOLD_SECONDS", 0)


def wait_for_worker(pool):
    """Run shards on `pool` until a worker process handles one, and return that process."""
    for _ in iterate_retries():
        results = list(pool.iter_results(range(20)))
        assert [value for value, _ in results] == list(range(0, 40, 2))
        if worker_pids := {pid for _, pid in results} - {os.getpid()}:
            return psutil.Process(*worker_pids)


def test_a_worker_runs_shards_and_exits_when_the_pool_closes(immediate_start, caplog):
    with closing(ProcessPool(2, double_value, double_value, tuple)) as pool:
        worker_process = wait_for_worker(pool)
    psutil.wait_procs([worker_process], 30)
    assert not worker_process.is_running() and not caplog.messages


def test_no_result_is_lost_when_a_worker_is_killed(immediate_start, caplog):
    with closing(ProcessPool(2, double_value, double_value, tuple)) as pool:
        wait_for_worker(pool).kill()
        assert [value for value, _ in pool.iter_results(range(50))] == list(range(0, 100, 2))
    [message] = caplog.messages
    assert ("killed by signal 9" if os.name == "posix" else "exit status") in message


def test_a_bad_shard_raises_its_own_error(immediate_start):
    with closing(ProcessPool(2, double_value, double_value, tuple)) as pool:
        wait_for_worker(pool)
        with pytest.raises(TypeError, match="NoneType"):
            list(pool.iter_results([None] * 9))


def test_a_worker_that_fails_its_warmup_is_not_used(immediate_start, caplog):
    with closing(ProcessPool(2, double_value, partial(fail_in_other_process, os.getpid()), tuple)) as pool:
        list(pool.iter_results(range(2)))
        next(True for _ in iterate_retries() if caplog.messages)
        assert list(pool.iter_results(range(9))) == [(2 * value, os.getpid()) for value in range(9)]
    [message] = caplog.messages
    assert "RuntimeError in" in message and "workers.py" in message and "wrong process" not in message


def test_a_worker_that_cannot_be_spawned_is_reported(immediate_start, monkeypatch, caplog):
    monkeypatch.setattr(sys, "executable", "python-that-is-missing")
    with closing(ProcessPool(2, double_value, double_value, tuple)) as pool:
        assert len(list(pool.iter_results(range(9)))) == 9
    [message] = caplog.messages
    assert "FileNotFoundError" in message


def test_an_error_in_converting_a_result_is_raised(immediate_start):
    with (
        closing(ProcessPool(2, double_value, double_value, lambda _: 1 / 0)) as pool,
        pytest.raises(ZeroDivisionError),
    ):
        wait_for_worker(pool)


def test_closing_a_worker_that_is_starting_reports_no_failure(immediate_start, caplog):
    with closing(ProcessPool(2, double_value, double_value, tuple)) as pool:
        list(pool.iter_results(range(2)))
        [worker] = pool._started_workers
    worker.report_failure()
    assert not caplog.messages


@pytest.mark.parametrize(
    ("count", "threshold", "shard_count", "program"),
    [(2, 1e9, 99, "python"), (2, 0, 1, "python"), (1, 0, 99, "python"), (2, 0, 99, "frozen-app")],
)
def test_no_worker_is_started_unless_it_can_help(monkeypatch, count, threshold, shard_count, program):
    monkeypatch.setattr(processes, "START_THRESHOLD_SECONDS", threshold)
    monkeypatch.setattr(sys, "executable", program)
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a process was started"))
    pool = ProcessPool(count, double_value, double_value, tuple)
    for _ in range(3):
        assert len(list(pool.iter_results(range(shard_count)))) == shard_count


@pytest.mark.parametrize("termination", ["kill", "interrupt"])
def test_workers_exit_silently_with_an_unguarded_script(tmp_path, termination):
    if termination == "interrupt" and os.name != "posix":
        pytest.skip("no process groups")
    (tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"],
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
    ) as parent:
        worker_process = psutil.Process(int(parent.stdout.readline()))
        if termination == "kill":
            parent.kill()
        else:
            os.killpg(parent.pid, signal.SIGINT)
        assert parent.communicate() == (b"", b"")
    for _ in range(300):
        psutil.wait_procs([worker_process], 0.1)
        if has_ended(worker_process):
            return
    pytest.fail("the worker outlived its parent")


def has_ended(process):
    """Return whether `process` has exited.

    An orphan stays a zombie if nothing reaps it, as in a container.
    """
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
