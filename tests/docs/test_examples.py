"""Run the Python examples of each page in order, in a directory with the files that they name."""

import re
import shutil
import threading
from functools import partialmethod
from pathlib import Path

import httpx
import pytest
from bilingual import build_tmx, build_tmx_unit, write_file
from openpyxl import Workbook
from samples import FOUR_PAIRS
from treebanks import generate_parallel, write_treebank
from word_samples import build_run, build_word_file

import phrasewright
from phrasewright.deep.settings import DeepSettings
from phrasewright.deep.training import train
from phrasewright.server.running import Server

ROOT = Path(__file__).parents[2]
PAIRS = [*FOUR_PAIRS, ("Clean the valve every 30 days.", "Limpie la válvula cada 30 días.")]


def list_examples(page):
    """Return the code of each Python block in `page`, padded to keep its line numbers in a traceback."""
    text = page.read_text("utf-8")
    return [
        "\n" * text.count("\n", 0, match.start(1)) + match[1]
        for match in re.finditer(r"(?ms)^```python\n(.*?)^```", text)
    ]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if list_examples(page)]


@pytest.fixture
def input_files(tmp_path, monkeypatch):
    """Change to a directory with the memories, documents, glossary and treebanks that the examples read."""
    monkeypatch.chdir(tmp_path)
    units = [build_tmx_unit(("en-US", source), ("es-ES", target)) for source, target in PAIRS]
    for name in ("memory.tmx", "memories/manual.tmx"):
        write_file(tmp_path, name, build_tmx(*units, srclang="en-US"))
    write_file(tmp_path, "memory.tsv", "".join(f"{source}\t{target}\n" for source, target in PAIRS))
    sources, targets = zip(*PAIRS, strict=True)
    for name, lines in {"manual.docx": sources, "manual.en.docx": sources, "manual.es.docx": targets}.items():
        Path(name).write_bytes(build_word_file(build_run(" ".join(lines))))
    workbook = Workbook()
    workbook.active.append(["en", "es"])
    workbook.active.append(["valve", "válvula"])
    workbook.save("terms.xlsx")
    english, _ = generate_parallel(25)
    write_treebank(Path("train.conllu"), english[:20])
    write_treebank(Path("test.conllu"), english[20:])


def prepare_deep_page(request):
    pytest.importorskip("ufal.udpipe", reason="needs the parser extra")


def prepare_transfer_page(request):
    """Train the deep models `en` and `es`, with parsers."""
    prepare_deep_page(request)
    for language, sentences in zip(("en", "es"), generate_parallel(20), strict=True):
        write_treebank(path := Path(f"{language}.conllu"), sentences)
        train(language, [path], DeepSettings(parser=True, parser_epochs=1))


def prepare_training_page(request):
    """Remove the engine, which the example creates."""
    shutil.rmtree("engine")


def prepare_server_page(request):
    """Keep the home directory in the workspace, and make `Server.run` stop after one successful request."""
    monkeypatch, run = request.getfixturevalue("monkeypatch"), Server.run

    def serve_one_request(server):
        thread = threading.Thread(target=run, args=[server])
        thread.start()
        try:
            assert httpx.get(f"{server.address}/api/engines/engine", timeout=60, trust_env=False).is_success
        finally:
            server.stop()
            thread.join()

    monkeypatch.setattr(Server, "__init__", partialmethod(Server.__init__, home=Path("home")))
    monkeypatch.setattr(Server, "run", serve_one_request)


PAGE_SETUP = {
    "README.md": prepare_training_page,
    "api.md": prepare_server_page,
    "deep.md": prepare_deep_page,
    "python.md": prepare_training_page,
    "transfer.md": prepare_transfer_page,
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, input_files, demo_directory, request):
    shutil.copytree(demo_directory, "engine")
    sources, targets = map(list, zip(*PAIRS, strict=True))
    # The variables that the examples use without defining them.
    namespace = {
        "phrasewright": phrasewright,
        "engine": phrasewright.Engine.open("engine"),
        "sentences": sources * 3,
        "reference": targets,
        "old": [target.replace("el", "la") for target in targets],
        "new": [target.replace("rojo", "roja") for target in targets],
        "other": [target.lower() for target in targets],
    }
    if page.name in PAGE_SETUP:
        PAGE_SETUP[page.name](request)
    for code in list_examples(page):
        exec(compile(code, page, "exec"), namespace)
