"""Small trained engines for the backend tests."""

import shutil

import pytest
from treebanks import generate_parallel, write_treebank

import phrasewright
from phrasewright.deep.settings import DeepSettings
from phrasewright.deep.training import train
from phrasewright.deep.tree import format_text
from phrasewright.engine.transfer_training import train_transfer

SECRET = "The cat calls the zebrafish.\tEl gato llama al pezcebra.\n"


def list_texts(sentences):
    return [format_text(sentence.nodes) for sentence in sentences]


@pytest.fixture(scope="session")
def gloss_directory(tmp_path_factory):
    """Train an engine that has not learned transfer, and return its directory."""
    root = tmp_path_factory.mktemp("gloss")
    pairs = zip(*map(list_texts, generate_parallel(100)), strict=True)
    (root / "pairs.tsv").write_text(
        "".join(f"{source}\t{target}\n" for source, target in pairs) + SECRET, "utf-8"
    )
    phrasewright.train(root / "engine", root / "pairs.tsv", source="en", target="es", threads=1)
    return root / "engine"


@pytest.fixture(scope="session")
def transfer_directory(gloss_directory, tmp_path_factory):
    """Return an engine that has learned transfer, beside the deep models `en` and `es`."""
    pytest.importorskip("ufal.udpipe", reason="needs the parser extra")
    root = tmp_path_factory.mktemp("transfer")
    for name, sentences in zip(("en", "es"), generate_parallel(100), strict=True):
        train(
            root / name,
            write_treebank(root / f"{name}.conllu", sentences),
            DeepSettings(parser=True, parser_epochs=2),
        )
    shutil.copytree(gloss_directory, root / "engine")
    assert train_transfer(root / "engine", root / "en", root / "es").lemmas >= 13
    return root / "engine"
