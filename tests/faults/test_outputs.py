"""Outputs that would overwrite an input or an engine's files, and standard output that loses text."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from fault_injection import limit_file_size, needs_fork, run_command

import phrasewright
from phrasewright import InputError
from phrasewright.cli import main
from phrasewright.storage.paths import is_reserved_name

pytestmark = needs_fork

FILE_COMMANDS = [
    "translate engine document.txt --overwrite -o",
    "memory export engine --overwrite",
    "terms export engine --overwrite",
    "terms extract engine --overwrite -o",
    "align sentences document.txt document.txt --engine engine --overwrite -o",
]
ENGINELESS_COMMANDS = [
    "combine document.txt document.txt -o",
    "report document.txt --ref document.txt -o",
    "mqm propose document.txt --post-edit document.txt -o",
]
DIRECTORY_COMMANDS = [
    "translate engine --details {}",
    "moses export engine {}",
    "train {} four.tsv --source en --target es",
    "deep train {} treebank.conllu",
    "rate make document.txt --source document.txt --ref document.txt -o {}",
]


def read_tree():
    """Return the content of each file under the working directory, and None for each directory."""
    return {path: path.read_bytes() if path.is_file() else None for path in Path().rglob("*")}


def assert_refused(arguments, expected_message):
    """Assert that the command `arguments` exits with `expected_message` and changes no file."""
    before = read_tree()
    with pytest.raises(SystemExit, match=expected_message):
        main(arguments)
    assert read_tree() == before


def run_in_shell(command_line, **options):
    """Run `command_line`, in which {} stands for the program, and return the completed process."""
    program = f"{shlex.quote(sys.executable)} -m phrasewright"
    return subprocess.run(command_line.format(program), shell=True, capture_output=True, text=True, **options)


def test_every_name_in_an_engine_is_reserved(demo_directory):
    with ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        names = {name.partition("/")[0] for name in archive.namelist()}
    assert all(map(is_reserved_name, names | {entry.name for entry in demo_directory.iterdir()}))


@pytest.mark.parametrize("command", FILE_COMMANDS + ENGINELESS_COMMANDS)
def test_no_output_file_replaces_an_engine_file(reset_workspace, command):
    Path("link.tsv").symlink_to("engine/memory.sqlite")
    Path("model").symlink_to("engine/model-1")
    for output in (
        "engine/memory.sqlite",
        "engine/MEMORY.sqlite-journal",
        "engine/jobs.sqlite",
        "engine/sources/new.tsv",
        "new/../engine/model-1/new.tsv",
        "link.tsv",
        "model/new.tsv",
    ):
        assert_refused([*command.split(), output], "belongs to the engine")


@pytest.mark.parametrize("command", FILE_COMMANDS)
def test_an_engine_file_is_recognised_outside_its_directory(reset_workspace, command):
    Path("hard.tsv").hardlink_to("engine/model-1/words.json")
    Path("engine/memory.sqlite").symlink_to(Path("engine/memory.sqlite").rename("moved.tsv").resolve())
    for output in ("hard.tsv", "moved.tsv"):
        assert_refused([*command.split(), output], "is an input")


@pytest.mark.parametrize("command", DIRECTORY_COMMANDS)
def test_no_output_directory_is_created_where_retraining_would_delete_it(reset_workspace, command):
    for output in ("engine/model-1/new", "engine/model-7"):
        assert_refused(command.format(output).split(), "belongs to the engine")


@pytest.mark.parametrize("command", [FILE_COMMANDS[0], FILE_COMMANDS[-1], *ENGINELESS_COMMANDS])
def test_no_output_replaces_an_input(reset_workspace, command):
    Path("symbolic.txt").symlink_to("document.txt")
    Path("hard.txt").hardlink_to("document.txt")
    for output in ("document.txt", "symbolic.txt", "hard.txt", "new/../document.txt"):
        assert_refused([*command.split(), output], "is an input|document itself|exists")


def test_the_python_api_protects_the_engine_but_not_other_names(reset_workspace, check_engine):
    engine = phrasewright.Engine.open("engine")
    with pytest.raises(InputError, match="belongs to the engine"):
        phrasewright.translate_document(engine, "document.txt", "engine/memory.sqlite", overwrite=True)
    Path("engine.json").write_text("{}")
    for output in ("engine/out.txt", "engine/model-notes/out.txt", "sources/out.txt"):
        phrasewright.translate_document(engine, "document.txt", output)
        assert "verde" in Path(output).read_text()
    assert check_engine() == 5


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("name", ["translation-details.txt", "unknown-words.txt", "nbest.txt"])
def test_details_do_not_replace_standard_input(reset_workspace, monkeypatch, name, link):
    link(Path(name), "document.txt")
    with Path("document.txt").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert_refused(["translate", "engine", "--details", "."], "is an input")


def test_details_do_not_truncate_a_file_that_a_pipe_is_reading(reset_workspace):
    Path("unknown-words.txt").write_text(("Wait." + " " * 1000 + "\n") * 400)  # more than a pipe holds
    process = run_in_shell("cat unknown-words.txt | {} translate engine --details .")
    assert process.stdout.count("Espere.") == 400


def test_a_full_disk_keeps_the_earlier_details(reset_workspace):
    def prepare():
        sys.stdin = Path("document.txt").open()  # noqa: SIM115
        limit_file_size(5000)()

    Path("nbest.txt").write_text("earlier")
    before = read_tree()
    assert "File too large" in run_command(["translate", "engine", "--details", "."], prepare)
    assert read_tree() == before


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("{} translate engine < document.txt >> document.txt", "are the same file"),
        ("{} translate engine --details . < document.txt > nbest.txt", "also standard output"),
        ("{} translate engine document.txt >> document.txt", "are the same file"),
        ("{} translate engine <&-", "Standard input is closed"),
        ("{} mqm types >&-", "Bad file descriptor"),
    ],
)
def test_a_redirection_that_loses_text_is_an_error(reset_workspace, command_line, expected_message):
    process = run_in_shell(command_line, preexec_fn=limit_file_size(10**7))
    assert process.returncode == 1 and expected_message in process.stderr


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["translate engine document.txt", "translate engine", "mqm types"])
def test_a_short_write_to_standard_output_is_an_error(reset_workspace, command, unbuffered):
    command_line = f"{{}} {command} < document.txt >> out"
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    assert run_in_shell(command_line, env=environment).returncode == 0
    # Only the last byte exceeds the limit. The limit is high enough for Python's cache files.
    size_limit = 10**8
    os.truncate("out", size_limit - Path("out").stat().st_size + 1)
    process = run_in_shell(command_line, env=environment, preexec_fn=limit_file_size(size_limit))
    assert (process.returncode, process.stderr) == (1, "phrasewright: output: File too large.\n")


@pytest.mark.parametrize(
    "command_line",
    [
        "{} translate engine document.txt >> engine/memory.sqlite",
        "{} translate engine < document.txt >> engine/engine.json",
        "{} check document.txt --engine=engine >> engine/memory.sqlite",
    ],
)
def test_a_redirection_to_an_engine_file_is_refused(reset_workspace, command_line):
    before = read_tree()
    done = run_in_shell(command_line)
    assert done.returncode == 1 and "Standard output is the engine's file" in done.stderr
    assert read_tree() == before
