import os
import shutil
import sys
from pathlib import Path

import pytest
from samples import FOUR_PAIRS

import phrasewright


@pytest.fixture(scope="session")
def workspace_template(tmp_path_factory):
    """Return a directory with a tiny `engine` that has one correction, and with input files."""
    directory = tmp_path_factory.mktemp("tiny")
    many_pairs = [(f"Open box {number}.", f"Abra el cajón {number}.") for number in range(300)]
    for name, pairs in {
        "four": FOUR_PAIRS,
        "one": [("Open the lid.", "Abra la tapa.")],
        "many": many_pairs,
    }.items():
        (directory / f"{name}.tsv").write_text(
            "".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8"
        )
    (directory / "document.txt").write_text("Open the green box.\n\n" * 300, "utf-8")
    engine = phrasewright.train(
        directory / "engine", directory / "four.tsv", source="en", target="es", threads=1
    )
    engine.learn("Wait.", "Espere.")
    engine.translate("Open the green box.")
    phrasewright.export_moses(directory / "engine", directory / "moses")
    return directory


@pytest.fixture
def reset_workspace(workspace_template, tmp_path_factory, monkeypatch):
    """Change to a new copy of `workspace_template`, and return a function that does so again."""

    def reset():
        monkeypatch.chdir(
            shutil.copytree(workspace_template, tmp_path_factory.mktemp("work"), dirs_exist_ok=True)
        )

    reset()
    return reset


@pytest.fixture
def check_engine():
    """Return a function that asserts that the engine works, and returns its segment count."""

    def check():
        engine = phrasewright.Engine.open("engine")
        assert "verde" in engine.translate("Open the green box.").text
        assert engine.translate("Wait.").text == "Espere."
        assert engine.memory._db.execute("PRAGMA integrity_check") == [("ok",)]
        return len(engine.memory)

    return check


@pytest.fixture
def unprivileged_python():
    """Return the command for a Python that is subject to file permissions, even under root."""
    if os.name != "posix" or (os.geteuid() == 0 and not shutil.which("setpriv")):
        pytest.skip("needs POSIX permissions, and setpriv if run by root")
    capability_prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    return [*(capability_prefix if os.geteuid() == 0 else []), Path(sys.executable)]
