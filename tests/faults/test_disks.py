"""Disks that are full, read-only or shared with another writer."""

import errno
import os
import subprocess
from pathlib import Path

import numba
import pytest
from fault_injection import limit_file_size, needs_fork, run_command, start_command

from phrasewright.corpus.column_languages import DirectionDetector
from phrasewright.kernels.jit import kernel
from phrasewright.storage.directory import lock_directory

pytestmark = needs_fork

KERNEL = """from phrasewright.kernels.jit import kernel
def double_number(number):
    return 2 * number
double_number.__module__ = "phrasewright.kernels.jit"
print(kernel(double_number)(21))
"""


def list_files():
    """Return the sorted paths under the working directory, without SQLite journals."""
    return sorted(path for path in Path().rglob("*") if not path.name.endswith("-journal"))


def test_a_training_that_exceeds_the_file_size_limit_keeps_the_last_model(reset_workspace, check_engine):
    before = list_files()
    sizes = sorted({path.stat().st_size for path in Path("engine/model-1").iterdir()})
    for size in (1, *sizes[:: len(sizes) // 4], *sizes[-2:]):
        assert "cannot be written: File too large" in run_command(
            ["train", "engine"], limit_file_size(size - 1)
        )
        assert (check_engine(), list_files()) == (5, before)


@pytest.mark.parametrize("size_limit", [0, 5000, 50_000])
@pytest.mark.parametrize(
    "subcommand", [["learn"], ["memory", "import"], ["terms", "import"], ["train"]], ids=" ".join
)
def test_a_full_disk_refuses_new_data_and_keeps_the_old(
    reset_workspace, check_engine, monkeypatch, subcommand, size_limit
):
    monkeypatch.setattr(
        DirectionDetector, "is_reversed", lambda *_: False
    )  # It would fail before the memory.
    assert "free space" in run_command([*subcommand, "engine", "many.tsv"], limit_file_size(size_limit))
    assert check_engine() == 5


@pytest.mark.parametrize(
    "command",
    [["translate", "engine", "document.txt", "-o", "out.txt"], ["memory", "export", "engine", "out.tmx"]],
)
def test_a_full_disk_keeps_the_earlier_output(reset_workspace, command):
    output = Path(command[-1])
    output.write_text("edited by hand")
    before = list_files()
    message = run_command([*command, "--overwrite"], limit_file_size(100))
    assert message.startswith(f"phrasewright: {output}") and "File too large" in message
    assert (output.read_text(), list_files()) == ("edited by hand", before)


def test_a_full_temporary_directory_is_named(reset_workspace, check_engine):
    assert "temporary directory" in run_command(
        ["memory", "import", "engine", "many.tsv"], limit_file_size(10**6)
    )
    assert check_engine() == 5


def test_concurrent_writers_all_succeed(reset_workspace, check_engine):
    commands = [["learn", "engine", "--pair", f"Go {number}.", f"Vaya {number}."] for number in range(4)]
    commands += [["memory", "import", "engine", "many.tsv"]] * 2 + [["train", "engine", "one.tsv"]]
    assert [wait() for wait in [start_command(command) for command in commands]] == [0] * 7
    assert check_engine() == 5 + 4 + 300 + 1


def test_a_second_training_is_refused(reset_workspace, check_engine):
    reader, writer = os.pipe()
    wait_for_outcome = start_command(["train", "engine", "one.tsv"], lambda: os.read(reader, 1))
    with (
        lock_directory(Path("engine")),
        os.fdopen(reader, "rb"),
        os.fdopen(writer, "wb", buffering=0) as start_signal,
    ):
        start_signal.write(b".")
        assert "Another program is training" in wait_for_outcome()
    assert check_engine() == 5


def test_a_read_only_engine_translates_and_reports_why_writes_fail(
    reset_workspace, check_engine, unprivileged_python
):
    script = """from phrasewright.cli import main
for command in ("translate engine document.txt", "learn engine one.tsv", "train engine"):
    try:
        main(command.split())
    except SystemExit as system_exit:
        print(system_exit)
"""
    for path in [Path("engine"), *Path("engine").rglob("*")]:
        path.chmod(0o500 if path.is_dir() else 0o400)
    process = subprocess.run(
        [*unprivileged_python, "-c", script], capture_output=True, encoding="utf-8", check=True
    )
    *translation, learn_error, train_error = process.stdout.splitlines()
    assert "verde" in translation[0]
    assert "Check that you may write" in learn_error and "cannot be written: Permission denied" in train_error
    assert check_engine() == 5


def test_kernels_run_with_no_writable_cache_directory(tmp_path, unprivileged_python):
    (tmp_path / "installed.py").write_text(KERNEL)
    tmp_path.chmod(0o500)
    cache_variables = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path))
    process = subprocess.run(
        [*unprivileged_python, tmp_path / "installed.py"],
        env=os.environ | cache_variables,
        capture_output=True,
        text=True,
    )
    assert (process.stdout, "NUMBA_CACHE_DIR" in process.stderr) == ("42\n", True)


def double_number(number):
    return 2 * number


def test_a_damaged_or_full_kernel_cache_costs_only_a_compilation(tmp_path, monkeypatch):
    def fill_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(double_number)(21) == 42
    for pattern in ("*.nbi", "*.nbc"):
        [file] = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:-20])
        compiled, cached = kernel(double_number), kernel(double_number)
        assert (compiled(21), cached(21)) == (42, 42)
        assert (len(compiled.stats.cache_hits), len(cached.stats.cache_hits)) == (0, 1)
    monkeypatch.setattr("numba.core.caching.IndexDataCacheFile._save_data", fill_disk)
    assert (kernel(double_number)(0.5), list(tmp_path.rglob("*.nbi"))) == (1.0, [])
