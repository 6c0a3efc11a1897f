"""Fast exit on Ctrl-C. Python handles signals only between bytecodes, never inside a kernel or SQLite."""

import os
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread, current_thread, main_thread

INTERRUPT_EXIT_CODE = 130  # 128 + SIGINT

_CLEANUP_TIMEOUT_SECONDS = 1.0
_SHOW_CURSOR = b"\x1b[?25h\n"  # progress bars hide it


@contextmanager
def exit_on_interrupt() -> Iterator[None]:
    """Exit the process `_CLEANUP_TIMEOUT_SECONDS` after a Ctrl-C, if it is still running.

    This is safe because all writes are atomic.
    """
    if current_thread() is not main_thread():
        yield
        return
    receiver, sender = socket.socketpair()
    with sender:
        sender.setblocking(False)
        previous_descriptor = signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        try:
            Thread(target=_monitor_signals, args=(receiver,), daemon=True).start()
            yield
        finally:
            signal.set_wakeup_fd(previous_descriptor)


def _monitor_signals(signals: socket.socket) -> None:
    with signals:
        while signal_numbers := signals.recv(64):
            # The server installs a different handler, which lets requests finish.
            if (
                signal.SIGINT in signal_numbers
                and signal.getsignal(signal.SIGINT) is signal.default_int_handler
            ):
                time.sleep(_CLEANUP_TIMEOUT_SECONDS)
                with suppress(OSError):
                    os.write(2, _SHOW_CURSOR if os.isatty(2) else b"")
                os._exit(INTERRUPT_EXIT_CODE)
