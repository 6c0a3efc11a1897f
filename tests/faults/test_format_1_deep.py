"""Compatibility with a deep model stored by version 0.1.0. Never regenerate the archive.

format-1-deep.zip has a generator trained on the Spanish side of `treebanks.generate_parallel(100)`, four
other trees (test.conllu), and the layers that version 0.1.0 derived from them.
"""

import zipfile
from pathlib import Path

import pytest

from phrasewright.deep.generator import Generator
from phrasewright.formats.conllu import read_conllu

EXPECTED_TEXTS = [
    "Los gatos ayudan a las tías viejas de la vaca ante la niña pequeña.",
    "El gato viejo saludó a la vaca.",
    "Las tías ayudaron al gato tras el gato.",
    "Las tías viejas desean a los médicos.",
]


@pytest.mark.parametrize("layer", ["surface", "deep", "semantic"])
def test_a_format_1_deep_model_derives_and_generates_as_before(tmp_path, layer):
    with zipfile.ZipFile(Path(__file__).with_name("format-1-deep.zip")) as archive:
        archive.extractall(tmp_path)
    generator, trees = Generator.open(tmp_path), read_conllu(tmp_path / "test.conllu")
    stored = read_conllu(tmp_path / f"{layer}.conllu")
    for inputs in (stored, generator.derive(trees, layer), generator.derive(trees, layer, learned=True)):
        assert [n_best[0].text for n_best in generator.generate(inputs, layer)] == EXPECTED_TEXTS
