from pathlib import Path

import pytest

from phrasewright.cli import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run a command line in `tmp_path`, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run_command(line, *extra_arguments):
        main([*line.split(), *map(str, extra_arguments)])
        return capsys.readouterr().out

    return run_command


@pytest.fixture
def write(monkeypatch, tmp_path):
    """Write lines to a file in `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, *lines, encoding="utf-8"):
        Path(name).write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
        return Path(name)

    return write_file
