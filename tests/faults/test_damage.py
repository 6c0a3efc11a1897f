import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

import phrasewright
from phrasewright import Engine, EngineError
from phrasewright.deep import storage


def flip_bit(content, index):
    """Return `content` with the lowest bit of the byte at `index` inverted."""
    changed = bytearray(content)
    changed[index] ^= 1
    return changed


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:-2],
        lambda content: flip_bit(content, 12),
        lambda content: flip_bit(content, -4),
    ],
    ids=["truncated", "header", "value"],
)
def test_damage_to_any_file_of_a_model_is_refused(writable_directory, damage):
    files = list((writable_directory / "model-1").iterdir())
    assert len(files) > 40
    for file in files:
        original = file.read_bytes()
        file.write_bytes(damage(original))
        with pytest.raises(EngineError, match="Rebuild it with `phrasewright train"):
            Engine.open(writable_directory)
        file.write_bytes(original)
    assert Engine.open(writable_directory).translate("Open the lid.").text


@pytest.mark.parametrize("content", [None, "", "{}", "[]", "null", '""'])
def test_a_missing_or_empty_checksum_file_is_refused_until_retraining(reset_workspace, check_engine, content):
    path = Path("engine/model-1/checksums.json")
    path.unlink()
    if content is not None:
        path.write_text(content)
    with pytest.raises(EngineError, match=r"checksums\.json.*Rebuild it"):
        Engine.open("engine")
    phrasewright.train("engine", threads=1)
    assert check_engine() == 5


def test_every_model_file_must_have_a_checksum(writable_directory):
    path = writable_directory / "model-1/checksums.json"
    checksums = json.loads(path.read_bytes())
    assert len(checksums) > 40
    for omitted in checksums:
        path.write_text(json.dumps({name: value for name, value in checksums.items() if name != omitted}))
        with pytest.raises(EngineError, match=f"does not list {omitted}"):
            Engine.open(writable_directory)


@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda file: file.write_bytes(b"")], ids=["missing", "empty"]
)
def test_retraining_repairs_a_model(reset_workspace, check_engine, damage):
    damage(Path("engine/model-1/table.entries.npy"))
    with pytest.raises(EngineError, match="Rebuild it"):
        Engine.open("engine")
    phrasewright.train("engine", threads=1)
    assert check_engine() == 5


@pytest.mark.parametrize("size", [0, 50, 5000])
def test_a_truncated_memory_is_never_overwritten_by_training(reset_workspace, size):
    memory = Path("engine/memory.sqlite")
    memory.write_bytes(truncated := memory.read_bytes()[:size])
    for operation in (Engine.open, phrasewright.train):
        with pytest.raises(EngineError, match="from a backup"):
            operation("engine")
    assert (memory.read_bytes(), Path("engine/model-1").exists()) == (truncated, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2, "novelty": 1}, "Upgrade"),
        ({"source": 5}, "damaged"),
        ({"target": "../x"}, "damaged"),
        ({"model": float("inf")}, "damaged"),
        ({"weights": {"words": float("nan")}}, "damaged"),
    ],
)
def test_a_newer_or_damaged_manifest_fails_every_operation(reset_workspace, change, message):
    manifest = Path("engine/engine.json")
    manifest.write_text(changed := json.dumps(json.loads(manifest.read_text()) | change))
    for operation in (
        Engine.open,
        phrasewright.train,
        lambda engine: phrasewright.learn_corpora(engine, "one.tsv"),
    ):
        with pytest.raises(EngineError, match=message):
            operation("engine")
    assert manifest.read_text() == changed


def test_a_newer_memory_is_not_modified(reset_workspace):
    with closing(sqlite3.connect("engine/memory.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    before = Path("engine/memory.sqlite").read_bytes()
    with pytest.raises(EngineError, match="Upgrade"):
        phrasewright.train("engine", "one.tsv")
    assert Path("engine/memory.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    "text", ["", '{"format": 1, "sou', "[" * 100_000], ids=["empty", "truncated", "nested"]
)
def test_a_manifest_that_is_not_json_is_named(reset_workspace, text):
    Path("engine/engine.json").write_text(text)
    with pytest.raises(EngineError, match=r"engine\.json is damaged"):
        Engine.open("engine")


@dataclass
class TinyModel:
    word: str


def test_a_deep_model_with_any_byte_changed_is_refused_or_unchanged(tmp_path):
    storage.save_model(path := tmp_path / storage.GENERATOR, TinyModel("box"))
    original, refusal_count = path.read_bytes(), 0
    for index in range(len(original)):
        path.write_bytes(flip_bit(original, index))
        try:
            assert storage.load_model(path, TinyModel) == TinyModel("box")
        except EngineError as error:
            refusal_count += "Train it again" in str(error)
    assert refusal_count > len(original) / 2
