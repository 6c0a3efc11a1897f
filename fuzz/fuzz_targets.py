"""The fuzz targets and their mutator, which `run.py` and the test suite share.

A target takes bytes. A failure is a hang, a crash, a warning, or any exception but a PhrasewrightError.
"""

import math
import re
import shutil
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from phrasewright import Engine, PhrasewrightError
from phrasewright.backends.phrase.decoder.model import is_valid_model
from phrasewright.backends.phrase.moses.conversion import convert_model, find_model_files
from phrasewright.deep.layers.drawing import draw
from phrasewright.deep.settings import DeepSettings
from phrasewright.deep.training import train_generator
from phrasewright.engine.resources import create_resources
from phrasewright.evaluate.mqm.annotation import AnnotatedSegment
from phrasewright.evaluate.mqm.inline import format_tags, parse_tags
from phrasewright.formats.conllu import format_conllu, parse_conllu, read_conllu
from phrasewright.formats.moses_config import read_config
from phrasewright.runtime.progress import Stages
from phrasewright.storage.database import Database
from phrasewright.storage.manifest import Manifest

# Numba cannot compile instrumented code, so modules with kernels are left out.
INSTRUMENTED_MODULES = [
    f"phrasewright.{name}"
    for name in """formats.arpa formats.moses_tables formats.moses_config formats.pharaoh formats.conllu
    backends.phrase.table.moses backends.phrase.moses.names lm.arpa evaluate.mqm.inline deep.tree
    deep.layers.checks deep.layers.syntax deep.layers.semantics deep.layers.content_heads deep.layers.task
    deep.layers.drawing""".split()  # noqa: SIM905
]
SEED_DIRECTORY = Path(__file__).parent / "seeds"
EDGE_CASE_FIELDS = (
    "0 -1 99 1e-50 1e39 -1e39 1e400 nan inf ² ٣ _ ||| <s> </s> <unk> @num@ &#124; \0".encode().split()
)
EDGE_CASE_FIELDS += [b"", b"9" * 30, b"9" * 5000, b"x" * 300, "\u00a0".encode()]


@cache
def get_workspace():
    """Return a temporary directory with the seed Moses model, and an empty database."""
    directory = TemporaryDirectory()
    shutil.copytree(SEED_DIRECTORY / "moses", directory.name, dirs_exist_ok=True)
    return directory, Database(Path(directory.name, "memory.sqlite"))


def check_moses_file(name, data):
    """Convert the seed model with `data` in its file `name`, and assert that an accepted model translates."""
    directory, database = get_workspace()
    Path(directory.name, name).write_bytes(data)
    path = Path(directory.name, "moses.ini")
    try:
        config = read_config(path)
        with Stages(None) as stage:
            model = convert_model(config, find_model_files(path, config), Manifest("en", "fr"), stage)
    except PhrasewrightError:
        return
    assert is_valid_model(model.arrays, len(model.source.vocabulary), len(model.target.vocabulary))
    engine = Engine(create_resources(model, database))
    assert math.isfinite(engine.translate("the cat 2 cat", tokenized=True).score)


def check_mqm(data):
    """Assert that the text and the error count of the tagged `data` survive a round trip."""
    text, errors, _ = parse_tags(data.decode(errors="replace"))
    AnnotatedSegment("", 1, text, errors)  # checks the spans
    reparsed_text, reparsed_errors, _ = parse_tags(format_tags(text, errors))
    assert (reparsed_text, len(reparsed_errors)) == (text, len(errors))


@cache
def get_generator():
    """Return a generator trained on the seed treebank."""
    return train_generator(
        [sentence.nodes for sentence in read_conllu(SEED_DIRECTORY / "conllu/treebank")] * 10,
        DeepSettings(epochs=1),
    )


def check_conllu(data):
    """Parse `data` as CoNLL-U, then draw it, and generate and derive each layer."""
    with suppress(PhrasewrightError):
        sentences = list(parse_conllu(data.decode(errors="replace").split("\n"), "input"))
        draw(sentences)
        for layer in ("surface", "deep", "semantic"):
            with suppress(PhrasewrightError):
                get_generator().generate(sentences, layer)
            with suppress(PhrasewrightError):
                "".join(map(format_conllu, get_generator().derive(sentences, layer)))


# name: (function, seed files)
TARGETS = {
    **{
        file.name: (partial(check_moses_file, file.name), [file])
        for file in (SEED_DIRECTORY / "moses").iterdir()
    },
    "mqm": (check_mqm, sorted((SEED_DIRECTORY / "mqm").iterdir())),
    "conllu": (check_conllu, sorted((SEED_DIRECTORY / "conllu").iterdir())),
}


def mutate_structure(data, rng):
    """Return `data` with one field or line, chosen by `rng`, replaced, doubled or deleted."""
    parts = data.splitlines(True) if rng.random() < 0.2 else re.split(rb"([\s=:,]+|\b[-|]\b)", data)
    if parts:
        index = rng.randrange(len(parts))
        parts[index] = rng.choice([rng.choice(parts), rng.choice(EDGE_CASE_FIELDS), parts[index] * 2, b""])
    return b"".join(parts)
