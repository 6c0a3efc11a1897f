"""Compatibility with an engine stored in format 1. Never regenerate the archive.

format-1.zip was trained on the first 40 pairs of the demo's memory, with the next 60 as its dev set, the
targets of ten more as further text, and a word list. Then it got a correction, a term and a document.
"""

import json
import zipfile
from pathlib import Path

import pytest

import phrasewright
from phrasewright import Engine
from phrasewright.storage import sources
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.job_files import export_document


@pytest.fixture
def directory(tmp_path):
    """Return a directory with the contents of format-1.zip."""
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path)
    assert json.loads((tmp_path / "engine.json").read_bytes())["format"] == 1
    return tmp_path


def check_engine_contents(directory):
    """Assert that the engine in `directory` has all its models, data and workbench documents."""
    engine = Engine.open(directory)
    assert (engine.source, engine.target, len(engine.memory)) == ("en", "es", 42)
    assert {"joint_model", "order_model", "class_model"} < engine.weights.keys()
    correction = engine.memory.exact("Enjoy your coffee.")
    assert (correction.target, correction.is_correction) == ("Que disfrute de su café.", True)
    assert engine.translate(correction.source).text == correction.target
    [term] = engine.terms.concepts()
    assert (term.sources, term.targets, term.forbidden) == (("milk jug",), ("lechera",), ("jarra de leche",))
    assert "la lechera" in engine.translate("Remove the milk jug from the box.").text
    draft = engine.with_search(memory=False).translate("Check that the drip tray is not damaged.")
    assert draft.text == "Compruebe que la bandeja de goteo no está dañada."

    assert (len(sources.load_dev_set(directory)), len(sources.load_lines(directory, "text"))) == (60, 10)
    assert sources.load_lines(directory, "words") == ["molinillo", "vaporizador"]

    handle = EngineHandle("old", directory, 1, False)
    [job] = handle.jobs.list_jobs()
    assert (job.name, job.segments, job.confirmed, job.seconds) == ("note.txt", 2, 1, 4.0)
    [mark] = handle.jobs.list_marks(job.id, 1, 2)
    assert (mark.number, mark.error.type, mark.error.end) == (2, "Accuracy/Mistranslation", 6)
    content = export_document(handle, job.id).content
    assert content == b"Conserve la caja.\n\nRetire la cinta desde la cafetera.\n"


def test_a_format_1_engine_opens_with_all_its_data(directory):
    check_engine_contents(directory)


def test_retraining_a_format_1_engine_keeps_all_its_data(directory):
    quality = phrasewright.train(directory, threads=1).summary.quality
    assert (quality.pairs, quality.held_out) == (60, False)
    assert [path.name for path in directory.glob("model-*")] == ["model-2"]
    check_engine_contents(directory)
