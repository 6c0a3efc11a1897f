"""Memory budgets, alignment blocks, resuming and clusters. Only blocks may change the trained model."""

import json
import time
from functools import partial
from threading import Lock, Thread

import numpy as np
import pytest
from clusters import LoopbackCluster
from distributed import Client

import phrasewright
from phrasewright import ClusterError, EngineError, InputError, demo
from phrasewright.align import words
from phrasewright.backends.phrase.table import build
from phrasewright.backends.phrase.training.pruning import sample_evenly, select_pruning
from phrasewright.formats import lines, parallel
from phrasewright.formats.pairs import read_corpus
from phrasewright.lm import estimate
from phrasewright.runtime import budget, workers
from phrasewright.runtime.threads import Cores

[DEMO] = read_corpus(demo.MEMORY, "en", "es")


def train_demo(directory, **options):
    return phrasewright.train(directory, demo.MEMORY, source="en", target="es", **options)


def read_model_identity(directory):
    manifest = json.loads((directory / "engine.json").read_bytes())
    return manifest["weights"], (directory / f"model-{manifest['model']}/checksums.json").read_text()


def interrupt_training(directory, at_stage, **options):
    def report_progress(stage, done):
        if stage == at_stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_demo(directory, threads=1, progress=report_progress, **options)


def list_executed_stages(directory, **options):
    stages = set()
    notes = train_demo(directory, progress=lambda stage, done: stages.add(stage), **options).summary.notes
    return stages, "".join(notes)


def test_an_interrupted_training_resumes_to_the_same_engine(tmp_path, demo_directory):
    interrupt_training(tmp_path, "Tuning")
    next(tmp_path.glob(".training/*/links")).write_bytes(b"cut short by a power failure")
    stages, notes = list_executed_stages(tmp_path)
    assert stages >= {"Tuning", "Aligning words"}
    assert not stages & {"Tokenising", "Word classes"}
    assert "interrupted training: ambiguous words, analogies, extracting phrases" in notes
    assert read_model_identity(tmp_path) == read_model_identity(demo_directory)
    assert not (tmp_path / ".training").exists()


@pytest.mark.parametrize("change", ["setting", "segment"])
def test_checkpoints_of_other_input_are_not_reused(writable_directory, change):
    fast = phrasewright.TrainingSettings(tuner="none")
    interrupt_training(writable_directory, "Language models", settings=fast)
    if change == "segment":
        phrasewright.Engine.open(writable_directory).learn("A new pair.", "Un par nuevo.")
    settings = phrasewright.TrainingSettings(tuner="none", seed=int(change == "setting"))
    stages, notes = list_executed_stages(writable_directory, settings=settings)
    assert "Tokenising" in stages and "interrupted" not in notes


@pytest.fixture
def small_shards(monkeypatch):
    for module, name in ((build, "_TOKENS_PER_SHARD"), (estimate, "_TOKENS_PER_SHARD")):
        monkeypatch.setattr(module, name, 3000)
    monkeypatch.setattr(workers, "_MIN_SPILL_BYTES", 0)


def test_a_cluster_makes_the_same_engine(tmp_path, demo_directory, dask_cluster, small_shards):
    train_demo(tmp_path, cluster=dask_cluster.address)
    assert read_model_identity(tmp_path) == read_model_identity(demo_directory)
    with Client(dask_cluster.address, set_as_default=False) as client:
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(done) == 2 and min(done.values()) > 0


def test_a_worker_that_is_killed_in_a_task_changes_nothing(tmp_path, demo_directory, small_shards):
    cluster = LoopbackCluster(tmp_path)
    try:
        killed_worker = cluster.add_worker()
        cluster.wait_for_workers(1)

        def kill_when_busy():
            with Client(cluster.address, set_as_default=False) as client:
                deadline = time.monotonic() + 120
                while not any(client.processing().values()):
                    assert time.monotonic() < deadline
            killed_worker.kill()
            cluster.add_worker()

        Cores(2).run_tasks(lambda: train_demo(tmp_path / "engine", cluster=cluster.address), kill_when_busy)
    finally:
        cluster.stop()
    assert read_model_identity(tmp_path / "engine") == read_model_identity(demo_directory)


def test_a_wrong_address_leaves_no_engine(tmp_path):
    with pytest.raises(ClusterError, match="No Dask scheduler answers at nonsense://"):
        train_demo(tmp_path, cluster="nonsense://127.0.0.1:1")
    assert not (tmp_path / "engine.json").exists()


@pytest.mark.parametrize(
    ("text", "size"), [("4GB", 4e9), (" 800 m", 8e8), ("1,5g", 1.5e9), ("2GiB", 2**31), (10**9, 1e9)]
)
def test_memory_sizes_are_parsed(text, size):
    assert budget.parse_size(text) == size


@pytest.mark.parametrize("size", ["4", "lots", "1,000MB", "-4GB", "100MB", 4, 4.0])
def test_an_invalid_budget_is_rejected_immediately(tmp_path, size):
    with pytest.raises(InputError, match="memory budget"):
        train_demo(tmp_path / "engine", memory=size)
    assert not (tmp_path / "engine").exists()


def test_the_budget_limits_concurrent_tasks():
    running, concurrency, lock = [], [], Lock()

    def run_task(shard):
        with lock:
            running.append(shard)
            concurrency.append(len(running))
        time.sleep(0.02)
        running.remove(shard)

    workers.Workers(Cores(8), budget=budget.MemoryBudget("10GB")).map(
        run_task, range(16), lambda _: 4 * 10**9
    )
    assert max(concurrency) == 2


def test_tasks_that_wait_for_memory_release_their_cores():
    pool, done = workers.Workers(Cores(2), budget=budget.MemoryBudget("10GB")), []

    def run_task(shard):
        return pool.cores.map(time.sleep, [0.002] * 3)

    job = partial(pool.map, run_task, range(10), lambda _: 8 * 10**9)
    thread = Thread(target=lambda: done.extend(pool.cores.run_tasks(job, job)), daemon=True)
    thread.start()
    thread.join(60)
    assert len(done) == 2


def test_an_insufficient_budget_reports_a_sufficient_one(tmp_path, demo_directory, monkeypatch):
    monkeypatch.setattr(words, "_BYTES_PER_CELL", 100_000)
    with pytest.raises(EngineError, match=r"8\.0 GB is too small") as refused:
        train_demo(tmp_path, memory="8GB", threads=1)
    _, notes = list_executed_stages(tmp_path, memory=str(refused.value).split("--memory ")[1].split()[0])
    assert "tokenising" in notes and read_model_identity(tmp_path) == read_model_identity(demo_directory)


def test_blocks_are_aligned_independently(monkeypatch):
    sides = [[line.split() for line in side[:300]] for side in (DEMO.sources, DEMO.targets)]
    standalone_links = phrasewright.link_words(*sides).links
    monkeypatch.setattr(words, "_CELLS_PER_BLOCK", int(np.dot(*(list(map(len, side)) for side in sides))) + 9)
    assert phrasewright.link_words(*(side * 2 for side in sides)).links == standalone_links * 2


def test_a_corpus_too_large_for_the_slower_models_is_sampled_for_them(tmp_path, demo_directory, monkeypatch):
    monkeypatch.setattr(
        "phrasewright.backends.phrase.training.pruning.sample_sentences.__defaults__", (8000,)
    )
    assert train_demo(tmp_path).summary.quality.bleu > 20
    sampled, whole = (
        json.loads(read_model_identity(directory)[1]) for directory in (tmp_path, demo_directory)
    )
    unchanged = {name.partition(".")[0] for name in whole if name.endswith("npy")} - {
        name.partition(".")[0] for name in whole if sampled[name] != whole[name]
    }
    assert unchanged >= {"table", "language_model"} and not unchanged & {
        "joint_model",
        "class_model",
        "senses",
    }


def test_samples_and_pruning():
    assert np.flatnonzero(sample_evenly(np.arange(20) % 2 == 1, 0.4)).tolist() == [1, 5, 11, 15]
    assert [tuple(select_pruning(token_count)) for token_count in (10**6, 2 * 10**6, 10**8)] == [
        (7, None),
        (3, 5),
        (1, 3),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_long_files_are_stored_a_batch_at_a_time_or_not_at_all(
    writable_directory, tmp_path, monkeypatch, encoding
):
    monkeypatch.setattr(lines, "_BUFFER_BYTES", 1)
    monkeypatch.setattr(parallel, "_BATCH_SIZE", 1000)
    monkeypatch.setattr("phrasewright.storage.corpus_reader._READ_AHEAD_PAIRS", 1000)
    sources = [f"Song number {number} is here" for number in range(6000)]
    targets = [f"La canción número {number} está aquí" for number in range(6000)]
    (tmp_path / "t.en").write_text("\n".join(sources), encoding)
    (tmp_path / "t.es").write_text("\n".join(targets[:-1]), encoding)
    memory = phrasewright.Engine.open(writable_directory).memory
    size = len(memory)
    with pytest.raises(InputError, match=r"has 6000 lines but .* has 5999"):
        phrasewright.import_memory(writable_directory, tmp_path / "t")
    assert len(memory) == size
    (tmp_path / "t.es").write_text("\n".join(targets), encoding)
    assert phrasewright.import_memory(writable_directory, tmp_path / "t").count == 6000
    assert (memory.read_columns().sources[size:], memory.read_columns().targets[size:]) == (sources, targets)
