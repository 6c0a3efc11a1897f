"""Signals, closed pipes and a full standard output."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

PROGRAM = [sys.executable, "-m", "phrasewright"]
INFINITE_LOOP_SCRIPT = """import numpy as np
from numba import njit
from phrasewright import cli

@njit(nogil=True)
def loop_forever(state):
    state[0] = 1
    while state[1] != 1:
        state[1] = np.sin(state[1]) + 2

def run_command(_):
    import threading, time
    state = np.zeros(2)
    def report_start():
        while not state[0]:
            time.sleep(0.01)
        print("inside", flush=True)
    threading.Thread(target=report_start, daemon=True).start()
    loop_forever(state)

cli._build_app = lambda: run_command
cli.main([])
"""


def test_ctrl_c_ends_a_kernel_that_would_never_return():
    script = (
        f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{INFINITE_LOOP_SCRIPT}"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=PIPE, stderr=PIPE) as child:
        try:
            assert child.stdout.readline() == b"inside\n"
            child.send_signal(signal.SIGINT)
            assert (child.wait(20), child.stderr.read()) == (130, b"")
        finally:
            child.kill()


@pytest.mark.parametrize(
    "command", ["translate engine", "memory export engine out.tsv", "train engine"], ids=str
)
def test_a_closed_pipe_exits_without_a_message(reset_workspace, check_engine, command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed_pipe:
        stderr = closed_pipe if command.startswith("train") else PIPE
        process = subprocess.run(
            [*PROGRAM, *command.split()], input=b"Wait.\n", stdout=closed_pipe, stderr=stderr
        )
    assert (process.returncode, process.stderr or b"", check_engine()) == (141, b"", 5)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
def test_a_full_standard_output_gets_one_message(reset_workspace):
    with Path("/dev/full").open("wb") as full_device:
        process = subprocess.run([*PROGRAM, "learn", "engine", "one.tsv"], stdout=full_device, stderr=PIPE)
    assert (process.returncode, process.stderr) == (1, b"phrasewright: output: No space left on device.\n")
