import io
import json
import sys
from xml.etree import ElementTree

import pytest
from treebanks import generate_parallel, write_treebank

from phrasewright.cli import main
from phrasewright.deep.tree import format_text


def test_train_derive_draw_generate_and_score(capsys, monkeypatch, tmp_path):
    def run_command(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode()))))
        main(["deep", *map(str, arguments)])
        return capsys.readouterr().out

    model, sentences = tmp_path / "model", generate_parallel(150)[0]
    run_command("train", model, write_treebank(tmp_path / "train.conllu", sentences))
    test = write_treebank(tmp_path / "test.conllu", sentences[:2])
    for layer in ("surface", "deep", "semantic"):
        derived = run_command("derive", model, test, "--to", layer)
        assert ElementTree.fromstring(run_command("draw", "--sentence", 2, stdin=derived)).findall("{*}path")
        predicted = run_command("generate", model, "--from", layer, stdin=derived)
        assert predicted.splitlines() == [format_text(sentence.nodes) for sentence in sentences[:2]]
    lines = run_command(
        "generate", model, test, "--from", "surface", "--tokenized", "--n-best", 3
    ).splitlines()
    assert len(lines) == 6 and lines[0] == f"1\t0.000\t{format_text(sentences[0].nodes, tokenized=True)}"
    assert "\tnsubj\t" in run_command("generate", model, test, "--from", "surface", "--conllu")
    assert json.loads(run_command("score", model, test, "--json"))["BLEU from deep"] == 100
    (tmp_path / "future.conllu").write_text("1 _ call VERB _ Tense=Fut 0 root _ _\n")
    main(["deep", "generate", str(model), str(tmp_path / "future.conllu"), "--from", "deep"])
    assert "never had Tense=Fut" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="has no parser"):
        run_command("parse", model, stdin="The cat calls the dog.")
    with pytest.raises(SystemExit, match=r"test.conllu, line 1, sentence 1: this is a surface tree"):
        run_command("generate", model, test, "--from", "deep")
