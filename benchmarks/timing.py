"""Run a command and measure its wall time, CPU time and peak memory (Unix only)."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

# A child's peak memory starts from its parent's, so a benchmark that holds a model would inflate every
# command it starts. Starting it from this minimal interpreter lowers that minimum to about 10 MB.
LAUNCHER = """
import os, sys, time
report, command = int(sys.argv[1]), sys.argv[2:]
os.set_inheritable(report, False)
start = time.perf_counter()
child = os.posix_spawnp(command[0], command, os.environ, setsigdef=[13])  # Python ignores SIGPIPE
_, status, usage = os.wait4(child, 0)
wall = time.perf_counter() - start
os.write(report, f"{wall} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}".encode())
sys.exit(os.waitstatus_to_exitcode(status))
"""
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Usage:
    """The resource usage of a command. CPU time is user plus system, including the children it waited for.

    Peak memory is the resident size of the largest single process, in units of 10^6 bytes.
    """

    wall_seconds: float
    cpu_seconds: float
    peak_mb: float


def measure_command(
    command: Sequence[object],
    *,
    stdin: Path | None = None,
    stdout: Path | None = None,
    stderr: Path | None = None,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Usage:
    """Run `command` and return its usage, or raise `CalledProcessError` if it fails.

    `stdout` is overwritten, `stderr` is appended to, and `env` adds to this process's environment.
    Without a file, input is empty and output goes where this process's does.
    """
    arguments = [str(argument) for argument in command]
    with ExitStack() as files:
        read_end, write_end = os.pipe()
        report = files.enter_context(os.fdopen(read_end))
        with os.fdopen(write_end, "w"):
            process = subprocess.run(
                [sys.executable, "-I", "-S", "-c", LAUNCHER, str(write_end), *arguments],
                stdin=files.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
                stdout=files.enter_context(stdout.open("wb")) if stdout else None,
                stderr=files.enter_context(stderr.open("ab")) if stderr else None,
                env={**os.environ, **(env or {})},
                cwd=cwd,
                pass_fds=[write_end],
            )
        if process.returncode:
            error = subprocess.CalledProcessError(process.returncode, arguments)
            if stderr:
                error.add_note(f"The command's stderr is in {stderr}.")
            raise error
        wall_seconds, cpu_seconds, peak_rss = map(float, report.read().split())
    return Usage(wall_seconds, cpu_seconds, peak_rss * RSS_UNIT_BYTES / 1e6)


def sum_usages(usages: Iterable[Usage]) -> Usage:
    """Return the combined usage of commands that ran sequentially."""
    usages = list(usages)
    return Usage(
        sum(usage.wall_seconds for usage in usages),
        sum(usage.cpu_seconds for usage in usages),
        max((usage.peak_mb for usage in usages), default=0.0),
    )
