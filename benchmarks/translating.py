"""The speed of the default engine from raw text to raw text, compared with Moses2's search alone."""

import time
from itertools import cycle, islice
from pathlib import Path

from bench import REPEATS, Bench
from corpora import write_lines
from moses_peer import ONE_WORD, measure_fastest_run
from timing import Usage

import phrasewright

LARGE_LINE_COUNT = 20_000  # enough for start-up time to be negligible


def measure(bench: Bench) -> dict:
    """Return the throughput and latency, by corpus."""
    table = {}
    for corpus in bench.corpora:
        directory, lines = bench.get_engine_directory(corpus), corpus.read_source_lines("test")
        engine = phrasewright.Engine.open(directory)
        # Both systems' speeds are counted in the same tokens: Moses's, if it is installed.
        token_count = (
            bench.moses.count_test_tokens(corpus)
            if bench.moses
            else sum(map(len, map(engine.tokenize, lines)))
        )
        cold_start_seconds = time_translation(bench, directory, lines[:1]).wall_seconds
        # Training lines would be exact matches. A repeat is matched and searched again: only its words'
        # tokens and guesses are cached, and each process fills its own caches.
        large_input = list(islice(cycle(corpus.read_source_lines("dev") + lines), LARGE_LINE_COUNT))
        single_thread_usage, two_thread_usage = (
            time_translation(bench, directory, large_input, threads, 1) for threads in (1, 2)
        )
        fast_directory, fast_training, _ = bench.train_engine(
            corpus, "fast", "--preset", "fast", "--threads", 2
        )
        row = table[corpus.name] = {
            "Tokens per CPU second": token_count / measure_cpu_seconds(bench, directory, lines),
            "Two threads over one": (single_thread_usage.wall_seconds - cold_start_seconds)
            / (two_thread_usage.wall_seconds - cold_start_seconds),
            "One sentence from a cold process, s": cold_start_seconds,
            "One sentence in Python, median ms": measure_median_latency(engine, lines),
            "Preset fast: tokens per CPU second": token_count
            / measure_cpu_seconds(bench, fast_directory, lines),
            "Preset fast: seconds to train": fast_training.wall_seconds,
        }
        if bench.moses:
            row["Moses2, pop limit 100"] = bench.moses.time_search(corpus, "moses2", 100).tokens_per_second
            row["Ours over Moses2"] = row["Tokens per CPU second"] / row["Moses2, pop limit 100"]
    return table


def time_translation(
    bench: Bench, directory: Path, lines: list[str], threads: int = 1, repeats: int = REPEATS
) -> Usage:
    """Translate `lines` with the engine in `directory`, and return the usage of the fastest run."""
    write_lines(bench.work_directory / "input", lines)
    return measure_fastest_run(
        lambda: bench.run_command(
            "translate", directory, "--threads", threads, stdin=bench.work_directory / "input"
        ),
        repeats,
    )


def measure_cpu_seconds(bench: Bench, directory: Path, lines: list[str]) -> float:
    """Return the CPU seconds to translate `lines`, excluding the time to load the engine."""
    return (
        time_translation(bench, directory, lines).cpu_seconds
        - time_translation(bench, directory, [ONE_WORD]).cpu_seconds
    )


def measure_median_latency(engine: phrasewright.Engine, lines: list[str]) -> float:
    """Return the median milliseconds that `engine.translate` takes for one of `lines`."""
    times = []
    for line in lines:
        start_time = time.perf_counter()
        engine.translate(line)
        times.append(time.perf_counter() - start_time)
    return 1000 * sorted(times)[len(times) // 2]
