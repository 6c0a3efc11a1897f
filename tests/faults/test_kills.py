import signal
from pathlib import Path

import pytest
from fault_injection import KILLED, limit_file_size, list_kill_hooks, needs_fork, run_command

import phrasewright
from phrasewright.engine.exchange import open_termbase

pytestmark = needs_fork

RETRAIN = ["train", "engine", "one.tsv", "--threads", "1"]
TRANSLATE = ["translate", "engine", "document.txt", "-o", "out.txt", "--threads", "1"]


def list_partial_files(directory="."):
    """Return the incomplete output files under `directory`."""
    return list(Path(directory).rglob("*.partial"))


def test_a_killed_retraining_leaves_a_working_engine(reset_workspace, check_engine):
    sizes = set()
    for kill in list_kill_hooks(RETRAIN):
        reset_workspace()
        assert run_command(RETRAIN, kill) == KILLED
        sizes.add(check_engine())
        assert run_command(RETRAIN) == 0
        assert (check_engine(), list_partial_files(), len(list(Path("engine").glob("model-*")))) == (6, [], 1)
    assert sizes == {5, 6}


@pytest.mark.parametrize("command", [RETRAIN, TRANSLATE], ids=["train", "translate"])
def test_ctrl_c_loses_nothing_and_removes_partial_files(reset_workspace, check_engine, command):
    interrupts = list_kill_hooks(command, signal_number=signal.SIGINT)
    assert interrupts
    for interrupt in interrupts:
        reset_workspace()
        assert (run_command(command, interrupt), list_partial_files()) == (130, [])
        assert check_engine() in (5, 6)


@pytest.mark.parametrize(
    "command",
    [
        ["train", "new", "four.tsv", "--source", "en", "--target", "es", "--threads", "1"],
        ["moses", "import", "new", "moses"],
    ],
    ids=["train", "moses"],
)
def test_a_killed_creation_can_be_run_again(reset_workspace, command):
    phrasewright.import_moses("warm", "moses")  # loads its kernels once for all the children
    for kill in list_kill_hooks(command):
        reset_workspace()
        assert run_command(command, kill) == KILLED
        outcome = run_command(command)
        assert outcome == 0 or "is an engine already" in outcome  # the kill came after the switch
        assert "verde" in phrasewright.Engine.open("new").translate("Open the green box.").text


# The last commit of `learn` is to the cache of corrections, after all pairs are in the memory.
@pytest.mark.parametrize(("subcommand", "expected_sizes"), [("learn", {5, 305}), ("memory import", {5})])
def test_importing_pairs_is_atomic(reset_workspace, check_engine, subcommand, expected_sizes):
    command, sizes = [*subcommand.split(), "engine", "many.tsv"], set()
    kill_during_commit = limit_file_size(Path("engine/memory.sqlite").stat().st_size + 100, is_fatal=True)
    for kill in [*list_kill_hooks(command), kill_during_commit]:
        reset_workspace()
        assert run_command(command, kill) in (KILLED, -signal.SIGXFSZ)
        sizes.add(check_engine())
    assert (sizes, check_engine()) == (expected_sizes, 5)
    assert (run_command(command), check_engine()) == (0, 305)


def test_importing_terms_is_atomic(reset_workspace):
    command = ["terms", "import", "engine", "many.tsv"]
    kills = list_kill_hooks(command)
    reset_workspace()
    assert {run_command(command, kill) for kill in kills} == {KILLED}
    with open_termbase("engine") as termbase:
        assert (len(termbase.concepts()), run_command(command), len(termbase.concepts())) == (0, 0, 300)


def test_a_killed_translation_leaves_the_earlier_output_or_all_of_the_new(reset_workspace):
    output = Path("out.txt")
    output.write_text("edited by hand")
    kills = list_kill_hooks(TRANSLATE)
    for kill in [*kills, limit_file_size(1000, is_fatal=True)]:
        reset_workspace()
        output.write_text("edited by hand")
        assert run_command(TRANSLATE, kill) in (KILLED, -signal.SIGXFSZ)
        if (text := output.read_text("utf-8")) != "edited by hand":
            assert (text.count("verde"), Path("out.backup-1.txt").read_text()) == (300, "edited by hand")
    assert list_partial_files()
    assert (run_command(TRANSLATE), output.read_text("utf-8").count("verde"), list_partial_files()) == (
        0,
        300,
        [],
    )


def test_no_partial_file_keeps_a_deleted_segment_after_a_retraining(reset_workspace):
    Path("secret.tsv").write_text("The zebrafish plan.\tEl plan zebrafish.\n")
    Path("secret.es").write_text("El plan zebrafish.\n" * 9000)
    assert run_command(["train", "engine", "secret.tsv"]) == 0
    assert (
        run_command(
            ["train", "engine", "--target-text", "secret.es"], limit_file_size(100_000, is_fatal=True)
        )
        < 0
    )
    assert b"zebrafish" in list_partial_files("engine/sources")[0].read_bytes()
    assert (run_command(["memory", "delete", "engine", 6]), run_command(["train", "engine"])) == (0, 0)
    files = [path for path in Path("engine").rglob("*") if path.is_file()]
    assert [path for path in files if b"zebrafish" in path.read_bytes()] == []
