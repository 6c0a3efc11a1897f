"""A low limit on open files."""

import errno
import os
import shutil
from functools import partial
from pathlib import Path

import psutil
import pytest
from fault_injection import needs_fork, run_command

from phrasewright import Engine, EngineError
from phrasewright.deep import storage
from phrasewright.workbench.engine_registry import EngineRegistry

pytestmark = needs_fork


def limit_descriptors(free_count):
    """Lower the limit on open files, and occupy all but `free_count` of them."""
    import resource

    limit = max(map(int, os.listdir("/proc/self/fd"))) + 64  # noqa: PTH208
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
    descriptors = []
    with pytest.raises(OSError):
        while True:
            descriptors.append(os.open(os.devnull, os.O_RDONLY))
    for descriptor in descriptors[:free_count]:
        os.close(descriptor)


def test_a_served_engine_holds_descriptors_only_for_its_databases(demo_directory, tmp_path):
    directories = [shutil.copytree(demo_directory, tmp_path / str(index)) for index in range(5)]
    registry = EngineRegistry(directories, None)
    try:
        assert all(handle.engine.translate("Open the lid.").text for handle in registry.list_engines())
        open_paths = [Path(file.path) for file in psutil.Process().open_files()]
        assert [path.name for path in open_paths if path.is_relative_to(tmp_path)] == ["memory.sqlite"] * 5
    finally:
        registry.close()


@pytest.mark.parametrize(
    "command", ["translate engine document.txt -o out.txt", "memory import engine one.tsv", "train engine"]
)
def test_a_shortage_of_descriptors_is_named_at_whichever_file_it_occurs(reset_workspace, command):
    outcomes = []
    while 0 not in outcomes:
        outcomes.append(run_command(command.split(), partial(limit_descriptors, len(outcomes))))
        assert outcomes[-1] == 0 or "ulimit -n" in outcomes[-1]
    assert len(outcomes) > 1


@pytest.mark.parametrize("code", [errno.EMFILE, errno.ENFILE, errno.EIO])
def test_a_system_error_is_not_reported_as_a_damaged_model(demo_directory, monkeypatch, code):
    def raise_error(*_, **__):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("numpy.load", raise_error)
    with pytest.raises(EngineError, match=f"cannot be opened: {os.strerror(code)}") as raised:
        Engine.open(demo_directory)
    assert "Rebuild" not in str(raised.value)
    if code != errno.EIO:
        with pytest.raises(OSError, match=os.strerror(code)):
            storage.load_model(Path(__file__), dict)
