import os
import stat
import subprocess
import sys

import pytest

from phrasewright.formats.writing import remove_abandoned_files, write_atomically

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permissions")


def write_bytes(path, content=b"new"):
    with write_atomically(path) as file:
        file.write(content)


@posix_only
@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_followed(tmp_path, exists):
    if exists:
        write_bytes(tmp_path / "real", b"old")
    (tmp_path / "link").symlink_to("real")
    write_bytes(tmp_path / "link")
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "real").read_bytes()) == (True, b"new")


@posix_only
def test_a_pipe_is_written_to_and_stays(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_bytes(pipe)
        assert (reader.read(), pipe.is_fifo()) == (b"new", True)


@posix_only
def test_standard_output_that_is_a_file_is_appended_to(tmp_path):
    write_bytes(log := tmp_path / "log", b"old ")
    script = f"import pathlib, {write_atomically.__module__} as w\n"
    script += "with w.write_atomically(pathlib.Path('/dev/stdout')) as f: f.write(b'new')"
    with log.open("ab") as output:
        subprocess.run([sys.executable, "-c", script], stdout=output, check=True)
    assert log.read_bytes() == b"old new"


@posix_only
def test_a_private_file_is_never_readable_by_others(tmp_path):
    (tmp_path / "out").touch(0o600)
    with write_atomically(tmp_path / "out"):
        assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()] == [0o600] * 2
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "name",
    ["out", "[a]*" if os.name == "posix" else "[a]", "n" * 255 if os.name == "posix" else "n"],
    ids=["plain", "pattern", "long"],
)
def test_of_two_writers_the_last_to_finish_wins(tmp_path, name):
    with write_atomically(tmp_path / name) as first:
        first.write(b"first ")
        first.flush()
        write_bytes(tmp_path / name, b"the second, which is longer")
        remove_abandoned_files(tmp_path)
        first.write(b"writer")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first writer"]


def test_a_failure_keeps_the_old_content_and_names_the_file(tmp_path):
    write_bytes(tmp_path / "out", b"old")
    with pytest.raises(OSError, match=r"out'$"), write_atomically(tmp_path / "out") as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
