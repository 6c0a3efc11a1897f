import gzip
import io
import json
import subprocess
import sys

import pytest
from samples import FOUR_PAIRS

from phrasewright.cli import main

COMMAND_PREFIX = [sys.executable, "-m", "phrasewright"]


@pytest.fixture
def run_command(capsys, monkeypatch, tmp_path):
    """A function that runs a command in `tmp_path`, which contains `pairs.tsv`, and returns its stdout."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.tsv").write_text(
        "".join(f"{source}\t{target}\n" for source, target in FOUR_PAIRS), "utf-8"
    )

    def invoke_main(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return invoke_main


def test_train_translate_and_score(run_command, tmp_path):
    summary = run_command("train", "engine", "pairs.tsv", "--source", "en", "--target", "es", "--lm-order", 3)
    assert "Pairs trained on  4" in summary
    assert "not tuned" in summary
    assert json.loads(run_command("train", "engine", "--seed", 1, "--json"))["sizes"]["pairs_in_memory"] == 4
    assert json.loads((tmp_path / "engine/engine.json").read_text())["training"]["lm_order"] == 3
    for encode in (str.encode, lambda text: text.encode("utf-16"), lambda text: gzip.compress(text.encode())):
        output = run_command(
            "translate", "engine", stdin=encode("Close the\u2028box.\r\n\r\nOpen the red box.")
        )
        assert output == "Cierre el cajón.\n\nAbra el cajón rojo.\n"
    (tmp_path / "out").write_text(output, "utf-8")
    [scores] = json.loads(run_command("score", "out", "--ref", "out", "--json"))
    assert (scores["bleu"], scores["chrf"], scores["ter"]) == pytest.approx((100, 100, 0))
    with pytest.raises(SystemExit, match=r"out has 3 lines but pairs\.tsv has 4"):
        run_command("score", "out", "--ref", "pairs.tsv")


def test_side_files(run_command, demo_directory, tmp_path):
    output = run_command(
        "translate",
        demo_directory,
        "--details",
        "side",
        "--n-best",
        3,
        stdin=b"Clean the tray with a cloth.\nZorblat\n",
    )
    details, unknown, n_best = (
        (tmp_path / "side" / name).read_text("utf-8")
        for name in ("translation-details.txt", "unknown-words.txt", "nbest.txt")
    )
    assert "  [0..0] Zorblat ||| Zorblat ||| 0-0 ||| monotone ||| copied ||| " in details
    assert unknown == "\nZorblat\n"
    assert [line.split(" ||| ")[0] for line in n_best.splitlines()] == ["0", "0", "0", "1"]
    assert n_best.split(" ||| ")[1] == output.split("\n")[0]


def test_inspection_commands(run_command, demo_directory):
    output = run_command(
        "explain",
        demo_directory,
        "Fill the [bold] tank.",
        "--wanted",
        "Llene el aljibe.",
        "--weight",
        "words=0.125",
    )
    assert all(
        part in output
        for part in ("[bold]", "tank→depósito", "0.125", "no option for this sentence supplies aljibe")
    )
    assert (
        json.loads(run_command("explain", demo_directory, "Water tank", "--json"))["translation"]["text"]
        == "Depósito de agua"
    )
    assert "depósito de agua" in run_command("lookup", demo_directory, "water tank")
    assert "unknown" in run_command("lm", demo_directory, "Llene el aljibe.")
    assert "language_model" in json.loads(run_command("weights", demo_directory, "--json"))


def test_align_words(run_command):
    assert (
        run_command("align", "words", "pairs.tsv", "--source", "en", "--target", "es").splitlines()[3]
        == "0-0 1-1 2-2"
    )
    tokenised = run_command("align", "words", "pairs.tsv", "--source", "en", "--target", "es", "--tokenize")
    assert tokenised.splitlines()[3] == "Close the box .\tCierre el cajón .\t0-0 1-1 2-2 3-3"


def test_moses_commands(run_command):
    run_command("train", "engine", "pairs.tsv", "--source", "en", "--target", "es")
    run_command("moses", "export", "engine", "model")
    run_command("moses", "import", "copy", "model/moses.ini")
    tokens = run_command("moses", "tokenize", "engine", stdin=b"Close the box.\n")
    assert run_command("translate", "copy", "--tokenized", stdin=tokens.encode()) == "cierre el cajón .\n"


def test_the_demo_trains_translates_and_explains(run_command):
    output = run_command("demo")
    assert all(
        part in output
        for part in ("model-written", "held-out", "es  Llene la jarra de leche", "Rival options")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["translate", "nowhere"], "nowhere is not an engine"),
        (["train", "engine", "nothing", "--source", "en", "--target", "es"], "nothing does not exist"),
        (["train", "engine", "pairs.tsv", "--source", "English", "--target", "es"], "such as en"),
        (["train", "engine", "pairs.tsv", "--threads", "0"], "threads must be"),
    ],
)
def test_invalid_input_exits_with_one_message(run_command, arguments, message):
    with pytest.raises(SystemExit, match=message):
        run_command(*arguments)


def test_translate_flushes_each_line_and_compiles_nothing_after_training(demo_directory):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND_PREFIX, "translate", demo_directory], **pipes) as process:
        process.stdin.write(b"Water tank\n")
        process.stdin.flush()
        assert process.stdout.readline().decode() == "Depósito de agua\n"
        process.stdout.close()
        process.stdin.write(b"Nobody reads this.\n")
        process.stdin.close()
        assert process.stderr.read() == b""


def test_commands_without_kernels_do_not_import_numba():
    code = "import sys; from phrasewright.cli import inspect, score, train; print('numba' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
        == "False\n"
    )


def test_memory_and_termbase_commands(run_command, tmp_path):
    run_command("train", "engine", "pairs.tsv", "--source", "en", "--target", "es")
    (tmp_path / "fixes.csv").write_text("en;es\nClose the box.;Tape el cajón.\n", "utf-8")
    assert run_command("learn", "engine", "fixes.csv") == "Learned 1 correction.\n"
    assert run_command("translate", "engine", stdin=b"Close the box.\n") == "Tape el cajón.\n"
    assert "correction 5, fixes.csv" in run_command("explain", "engine", "Close the box.")
    assert run_command("learn", "engine", "--undo") == "Took back 1 correction.\n"
    [match] = json.loads(run_command("memory", "search", "engine", "Close the lid.", "--least", 70, "--json"))
    assert (match["percent"], match["segment"]["id"], match["differences"][0]["stored"]) == (75, 4, "box")
    run_command("memory", "correct", "engine", 4, "Cierre la caja.")
    assert run_command("translate", "engine", stdin=b"Close the box.\n") == "Cierre la caja.\n"
    run_command("memory", "delete", "engine", 4)
    assert run_command("memory", "export", "engine", "out.tsv") == "Wrote 3 segments.\n"
    assert run_command("memory", "import", "engine", "out.tsv", "pairs.tsv").startswith(
        "Added 1 segment.\nLeft out 6"
    )
    run_command("terms", "add", "engine", "red", "carmesí", "--definition", "A colour.")
    assert run_command("translate", "engine", stdin=b"Press the red button.\n") == "Pulse el botón carmesí.\n"
    assert "concept 1: A colour." in run_command("explain", "engine", "Press the red button.")
    run_command("terms", "export", "engine", "terms.tbx")
    run_command("terms", "delete", "engine", "red")
    assert run_command("terms", "import", "engine", "terms.tbx") == "Added 1 concept.\n"
    assert "carmesí" in run_command("terms", "search", "engine", "r*")
