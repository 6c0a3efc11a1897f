"""The server, over HTTP on loopback: latency, batch rate, and scrolling through a long document."""

import json
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from bench import REPEATS, Bench
from corpora import get_corpora, write_lines

BATCH_SIZE = 1000
SEGMENT_COUNT = 5000
PIXELS_PER_FRAME = 100  # 6,000 per second, as in fast scrolling
_FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
_SCROLL = """async (step) => {
  const rows = document.querySelector(".rows"), frames = [];
  let blank = 0, last = await new Promise(requestAnimationFrame);
  while (rows.scrollTop + rows.clientHeight < rows.scrollHeight - 2) {
    rows.scrollTop += step;
    const now = await new Promise(requestAnimationFrame);
    blank += !document.elementFromPoint(200, innerHeight / 2).closest(".row");
    frames.push(now - last);
    last = now;
  }
  return [frames, blank];
}"""

Post = Callable[[str, object], dict]


@contextmanager
def start_server(engine_directory: Path, home: Path) -> Iterator[str]:
    """Serve `engine_directory` on a free loopback port, and yield the address."""
    command = [sys.executable, "-m", "phrasewright", "serve", engine_directory, "--port", "0", "--home", home]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def create_post_function(address: str) -> Post:
    """Return a function that posts JSON to a path of `address` and returns the response."""
    connection = HTTPConnection(urlsplit(address).netloc)

    def post(path: str, body: object) -> dict:
        connection.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return json.load(response)

    return post


def measure_latency(name: str, post: Post, path: str, bodies: list[dict]) -> dict[str, float]:
    """Post each of `bodies` to `path`, and return the median and 95th percentile times."""
    times = []
    for body in bodies:
        start_time = time.perf_counter()
        post(path, body)
        times.append(1000 * (time.perf_counter() - start_time))
    return {
        f"{name}, median ms": float(np.median(times)),
        f"{name}, 95th percentile ms": float(np.percentile(times, 95)),
    }


def measure_throughput(
    bench: Bench, engine_directory: Path, post: Post, lines: list[str]
) -> dict[str, float]:
    """Return the segments per second of the server and of the command, excluding its start-up."""
    write_lines(bench.work_directory / "serving.txt", lines)
    write_lines(bench.work_directory / "one-line.txt", lines[:1])
    server_times, command_times, startup_times = [], [], []
    for _ in range(REPEATS):
        start_time = time.perf_counter()
        for start in range(0, len(lines), BATCH_SIZE):
            post("/translate", {"q": lines[start : start + BATCH_SIZE], "source": "en", "target": "es"})
        server_times.append(time.perf_counter() - start_time)
        command_times.append(
            bench.run_command(
                "translate", engine_directory, stdin=bench.work_directory / "serving.txt"
            ).wall_seconds
        )
        startup_times.append(
            bench.run_command(
                "translate", engine_directory, stdin=bench.work_directory / "one-line.txt"
            ).wall_seconds
        )
    server_rate, command_rate = (
        len(lines) / min(server_times),
        len(lines) / (min(command_times) - min(startup_times)),
    )
    return {
        "Batches, segments a second": server_rate,
        "Command line, segments a second": command_rate,
        "Batches, % of the command line": 100 * server_rate / command_rate,
    }


def measure_scrolling(address: str, lines: list[str]) -> dict[str, float]:
    """Return the time to open a document and its frame rates, or no rows without Chromium."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        return {}
    content = json.dumps(list(islice(cycle(lines), SEGMENT_COUNT))).encode()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=_FLAGS.split()).new_page()
        page.goto(f"{address}#/engines/serving")
        page.locator(".drop").wait_for()
        start_time = time.perf_counter()
        page.locator("[type=file]").set_input_files(
            {"name": "a.json", "mimeType": "text/plain", "buffer": content}
        )
        page.locator(".translation-input").wait_for()
        open_seconds = time.perf_counter() - start_time
        frames, blank_count = page.evaluate(_SCROLL, PIXELS_PER_FRAME)
    return {
        "Upload and open the document, seconds": open_seconds,
        "Scrolling, frames a second": 1000 / float(np.mean(frames)),
        "Scrolling, 99th percentile frame ms": float(np.percentile(frames, 99)),
        "Scrolling, % of frames with rows yet to load": 100 * blank_count / len(frames),
    }


def measure(bench: Bench) -> dict:
    """Return the latency, throughput and scrolling rows for the software engine."""
    corpus, rng = get_corpora(bench.data_directory)["software"], random.Random(0)
    engine_directory = shutil.copytree(bench.get_engine_directory(corpus), bench.clear_directory("serving"))
    sources, targets = corpus.read_source_lines("test"), corpus.read_target_lines("test")
    # Each completion request has a random prefix of the reference.
    typed = [target[: rng.randrange(len(target) + 1)] for target in targets]
    lines = sources + corpus.read_source_lines("dev")  # none is in the memory
    with start_server(engine_directory, bench.clear_directory("serving-home")) as address:
        post, root = create_post_function(address), "/api/engines/serving"
        row = measure_latency(
            "A sentence", post, f"{root}/translate", [{"texts": [source]} for source in sources]
        )
        completion_requests = [
            {"source": source, "typed": text} for source, text in zip(sources, typed, strict=True)
        ]
        row |= measure_latency("A completion", post, f"{root}/complete", completion_requests)
        row |= measure_throughput(bench, engine_directory, post, lines)
        return {corpus.name: row | measure_scrolling(address, lines)}
