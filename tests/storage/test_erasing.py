"""Text that `memory correct` replaced leaves the engine directory with the next training."""

import pytest

import phrasewright
from phrasewright import InputError
from phrasewright.engine import training

SOURCE, OLD_TARGET, NEW_TARGET = "Call the office.", "Llame a zygmuntowicz.", "Llame a la oficina."
PAIRS = [(SOURCE, OLD_TARGET), ("Close the office.", "Cierre la oficina.")]


def find_files_with_old_text(directory):
    return [
        path.name for path in directory.rglob("*") if path.is_file() and b"zygmuntowicz" in path.read_bytes()
    ]


@pytest.mark.parametrize("extra_pairs", [[], [(SOURCE, NEW_TARGET)]])
def test_training_erases_the_replaced_text_from_every_file(train_on, tmp_path, extra_pairs):
    (tmp_path / "dev.tsv").write_text(f"{SOURCE}\t{OLD_TARGET}\n")
    (tmp_path / "text.es").write_text(f"{OLD_TARGET}\n")
    engine = train_on(PAIRS + extra_pairs, dev=tmp_path / "dev.tsv", target_text=tmp_path / "text.es")
    engine.memory.correct(1, NEW_TARGET)
    assert len(find_files_with_old_text(tmp_path / "engine")) >= 4
    retrained = phrasewright.train(tmp_path / "engine")
    assert find_files_with_old_text(tmp_path / "engine") == []
    assert [segment.target for segment in retrained.memory.find_by_source(SOURCE)] == [NEW_TARGET]


def test_undo_reports_an_erased_translation_and_then_continues(train_on, tmp_path):
    engine = train_on(PAIRS)
    engine.learn("Open.", "Abra.")
    engine.memory.correct(1, NEW_TARGET)
    phrasewright.train(tmp_path / "engine")
    engine.memory.correct(1, "Telefonee.")
    engine.undo()
    with pytest.raises(InputError, match="segment 1 cannot be undone: training has erased"):
        engine.undo()
    assert [segment.source for segment in engine.undo()] == ["Open."]
    with pytest.raises(InputError, match="no correction to undo"):
        engine.undo()
    assert (engine.memory.get(1).target, engine.memory.get(1).is_correction) == (NEW_TARGET, True)


def test_a_failed_training_keeps_undo(train_on, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    engine = train_on(PAIRS)
    engine.memory.correct(1, NEW_TARGET)
    monkeypatch.setattr(training, "build_model", interrupt)
    with pytest.raises(KeyboardInterrupt):
        phrasewright.train(tmp_path / "engine")
    engine.undo()
    assert engine.memory.get(1).target == OLD_TARGET
