import shutil
import time
from contextlib import ExitStack, contextmanager
from threading import Thread

import httpx
import pytest

from phrasewright.server.running import Server


@pytest.fixture
def engine_directory(demo_directory, tmp_path):
    """A copy of the demo engine, named `coffee`."""
    return shutil.copytree(demo_directory, tmp_path / "coffee")


@pytest.fixture
def serve(tmp_path):
    """A function that starts a server on loopback and returns a client, whose `stop()` closes both."""

    @contextmanager
    def run_server(*engines, **options):
        server = Server(engines, **{"port": 0, "home": tmp_path / "home"} | options)
        thread = Thread(target=server.run, daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=server.address, timeout=120, trust_env=False) as client:
                client.server = server
                yield client
        finally:
            server.stop()
            thread.join()

    def start_server(*engines, **options):
        server_stack = exit_stack.enter_context(ExitStack())
        client = server_stack.enter_context(run_server(*engines, **options))
        client.stop = server_stack.close
        return client

    with ExitStack() as exit_stack:
        yield start_server


@pytest.fixture
def client(serve, engine_directory):
    return serve(engine_directory)


@pytest.fixture
def wait_for_training():
    """A function that polls until the training of an engine ends, and returns the engine's status."""

    def poll_status(client, name):
        while (status := client.get(f"/api/engines/{name}").json())["training"]["state"] in (
            "waiting",
            "running",
        ):
            time.sleep(0.05)
        return status

    return poll_status
