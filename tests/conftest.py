"""Fixtures and Hypothesis settings for all tests."""

import shutil
from pathlib import Path

import pytest
from clusters import LoopbackCluster
from hypothesis import settings

import phrasewright
from phrasewright import demo

# No deadline: an example's first call may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Return the directory of external corpora beside the checkout, or skip the test without it."""
    directory = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("no ../shared/data")
    return directory


@pytest.fixture(scope="session")
def demo_directory(tmp_path_factory):
    """Return the directory of an engine trained on the demo's memory. Tests must not modify it."""
    directory = tmp_path_factory.mktemp("demo") / "engine"
    phrasewright.train(directory, demo.MEMORY, source="en", target="es", threads=2)
    return directory


@pytest.fixture(scope="session")
def engine(demo_directory):
    """Return the demo's engine. Tests must not modify it."""
    return phrasewright.Engine.open(demo_directory)


@pytest.fixture(scope="session")
def dask_cluster(tmp_path_factory):
    """Yield a cluster of one scheduler and two workers."""
    cluster = LoopbackCluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.add_worker(), cluster.add_worker()
        cluster.wait_for_workers(2)
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def writable_directory(demo_directory, tmp_path):
    """Return a copy of `demo_directory` that the test may modify."""
    return shutil.copytree(demo_directory, tmp_path / "own")


@pytest.fixture
def writable_engine(writable_directory):
    """Return the engine in `writable_directory`."""
    return phrasewright.Engine.open(writable_directory)


@pytest.fixture
def train_on(tmp_path):
    """Return a function that trains or extends the engine in `tmp_path / "engine"` on a list of pairs.

    The engine that it returns has memory matches disabled, so that the training pairs are decoded too.
    """

    def train(pairs, source="en", target="es", **options):
        for code, lines in zip((source, target), zip(*pairs, strict=True), strict=True):
            (tmp_path / f"train.{code}").write_bytes("".join(f"{line}\n" for line in lines).encode())
        trained = phrasewright.train(
            tmp_path / "engine", tmp_path / "train", source=source, target=target, **options
        )
        decoding_engine = trained.with_search(memory=False)
        decoding_engine.summary = trained.summary
        return decoding_engine

    return train
