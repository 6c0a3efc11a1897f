"""Commands that need UDPipe, in an installation without the `parser` extra."""

import shutil
import sys
from pathlib import Path

import pytest
from treebanks import generate_parallel, write_treebank

from phrasewright.cli import main
from phrasewright.engine.transfer_training import MAPPINGS_NAME, SOURCE_DIRECTORY, get_transfer_directory

EXPECTED_MESSAGE = r'needs ufal\.udpipe.*pip install "\.\[parser\]"'


@pytest.fixture(autouse=True)
def hide_udpipe(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ufal", None)
    monkeypatch.chdir(tmp_path)
    write_treebank(tmp_path / "treebank.conllu", generate_parallel(10)[0])


@pytest.mark.parametrize("options", [["--parser"], ["--parser-model", "english.udpipe"]])
def test_training_a_parser_fails_before_anything_is_written(options):
    with pytest.raises(SystemExit, match=EXPECTED_MESSAGE):
        main(["deep", "train", "model", "treebank.conllu", *options])
    assert not Path("model").exists()


def test_a_model_with_a_parser_generates_but_cannot_parse(writable_directory, capsys):
    main(["deep", "train", "model", "treebank.conllu"])
    Path("model/parser.udpipe").touch()
    main(["deep", "generate", "model", "treebank.conllu", "--from", "surface"])
    assert len(capsys.readouterr().out.splitlines()) == 10
    shutil.copytree("model", get_transfer_directory(writable_directory) / SOURCE_DIRECTORY)
    (get_transfer_directory(writable_directory) / MAPPINGS_NAME).touch()
    for arguments in (
        ["deep", "parse", "model"],
        ["deep", "transfer", str(writable_directory), "model", "model"],
        ["translate", str(writable_directory), "--method", "transfer"],
    ):
        with pytest.raises(SystemExit, match=EXPECTED_MESSAGE):
            main(arguments)
