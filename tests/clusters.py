"""A real Dask scheduler and workers on loopback, each in a separate process."""

import json
import subprocess
import sys
import time


class LoopbackCluster:
    """A scheduler that keeps its address file and log in `directory`."""

    def __init__(self, directory):
        self.directory, self.processes = directory, []
        self.scheduler = self._start_process("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")

    def add_worker(self):
        """Start a worker with one thread, and return its process."""
        return self._start_process(
            "worker", "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"
        )

    def wait_for_workers(self, worker_count):
        """Set `address` once the scheduler has started, and wait for `worker_count` workers."""
        from distributed import Client

        deadline = time.monotonic() + 120
        while not (path := self.directory / "scheduler.json").exists() or not path.read_text().endswith("}"):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.05)
        self.address = json.loads(path.read_text())["address"]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(worker_count, 120)

    def stop(self):
        """Kill the scheduler and the workers."""
        for process in self.processes:
            process.kill()
            process.wait()

    def _start_process(self, command, *options):
        common_options = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "scheduler.json"
        with (self.directory / "log").open("ab") as log:
            arguments = [sys.executable, "-m", "dask", command, *common_options, *options]
            self.processes.append(subprocess.Popen(arguments, cwd=self.directory, stdout=log, stderr=log))
        return self.processes[-1]
