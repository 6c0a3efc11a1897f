"""Run a command in a forked child, which starts quickly and can be killed or given resource limits."""

import io
import os
import re
import signal
import sqlite3
import sys
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from phrasewright.cli import main

KILLED = -9
# The changes before which a command is killed. EVERY_KILL=1 selects all changes, and takes minutes.
_KILL_POINTS = (
    ("",)
    if os.environ.get("EVERY_KILL")
    else (
        "COMMIT",
        *(f"os.rename {name}" for name in ("engine", "out", "moses", "words")),
        *(f"os.rmdir {name}" for name in ("model", "links")),
    )
)
_RANDOM_NAME_PART = re.compile(
    r"(?<=scratch-)\w+|[0-9a-f]{12,}"
)  # the parts of names that differ between runs
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded libraries")


def start_command(arguments, prepare=lambda: None):
    """Run the command `arguments` in a child that calls `prepare` first.

    Return a function that waits for the outcome: 0, the error message, or the negated fatal signal.
    """
    receiver, sender = get_context("fork").Pipe(duplex=False)

    def run_child():
        sys.stdout, sys.stderr = io.StringIO(), io.StringIO()
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.alarm(120)
        os.fsync = lambda _: None  # slow, and matters only in a power cut
        prepare()
        try:
            main([str(argument) for argument in arguments])
            sender.send(0)
        except SystemExit as system_exit:
            sender.send(system_exit.code)
        except Exception as error:
            sender.send(f"Traceback: {error!r}")

    import_module(f"phrasewright.cli.{arguments[0]}")  # once, and not in every child
    process = get_context("fork").Process(target=run_child)
    process.start()

    def wait_for_outcome():
        process.join()
        return process.exitcode or receiver.recv()

    return wait_for_outcome


def run_command(arguments, prepare=lambda: None):
    """Run the command `arguments` as `start_command` does, and return its outcome."""
    return start_command(arguments, prepare)()


def _install_change_hook(callback):
    """Call `callback` with a description of each change to a file or a database, before it happens."""
    connect = sqlite3.connect

    def handle_audit_event(event, event_arguments):
        is_write = event == "open" and event_arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod"):
            name = _RANDOM_NAME_PART.sub("", Path(str(event_arguments[event == "os.rename"])).name).strip(
                "0123456789"
            )
            if not any(part in name for part in (".pyc", ".nb", "__pycache__")):
                callback(f"{event} {'array' if '.npy' in name else name.lstrip('.').partition('.')[0]}")

    def handle_statement(statement):
        if not statement.startswith(("SELECT", "PRAGMA")):
            callback(" ".join(statement.split()[:2]))

    def connect_with_trace(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(handle_statement)
        return connection

    sqlite3.connect = connect_with_trace
    sys.addaudithook(handle_audit_event)


def list_kill_hooks(arguments, signal_number=-KILLED):
    """Run the command `arguments`, and return `prepare` functions that interrupt a later run.

    Each raises `signal_number` before the first or the last change of one type.
    """
    with TemporaryDirectory() as directory, (Path(directory) / "log").open("w+", buffering=1) as log:
        assert (
            run_command(arguments, lambda: _install_change_hook(lambda change: print(change, file=log))) == 0
        )
        log.seek(0)
        changes = [change for change in log.read().splitlines() if change.startswith(_KILL_POINTS)]
    if signal_number == signal.SIGINT:  # SQLite drops an exception that is raised while it traces
        changes = [change for change in changes if change.startswith(("os.", "open"))]
    return [
        _create_kill_hook(change, occurrence, signal_number)
        for change in dict.fromkeys(changes)
        for occurrence in {1, changes.count(change)}
    ]


def _create_kill_hook(fatal_change, occurrence, signal_number):
    """Return a `prepare` function that raises `signal_number` at that `occurrence` of `fatal_change`."""
    changes = []

    def count_change(change):
        changes.append(change)
        if change == fatal_change and changes.count(fatal_change) == occurrence:
            signal.raise_signal(signal_number)

    return lambda: _install_change_hook(count_change)


def limit_file_size(size, *, is_fatal=False):
    """Return a `prepare` function that limits files to `size` bytes.

    If `is_fatal`, a write that exceeds the limit kills the child.
    """

    def prepare():
        import faulthandler
        import resource

        faulthandler.disable()
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if is_fatal else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return prepare
