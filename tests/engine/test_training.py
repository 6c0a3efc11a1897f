"""Training, retraining, and validation of the stored model."""

import json
import shutil
import subprocess
import sys
import zlib

import numpy as np
import pytest
from filelock import FileLock
from samples import FOUR_PAIRS

import phrasewright
from phrasewright import Engine, EngineError, InputError, TrainingSettings, demo
from phrasewright.backends.phrase import model_files as storage
from phrasewright.backends.phrase.decoder.features import CLASSIC_WEIGHTS
from phrasewright.formats.pairs import read_corpus
from phrasewright.storage import sources

[DEMO] = read_corpus(demo.MEMORY, "en", "es")
DEMO_PAIRS = list(zip(DEMO.sources, DEMO.targets, strict=True))


def read_contents(directory):
    return {
        path.relative_to(directory): path.read_bytes()
        for path in directory.rglob("*.*")
        if path.suffix in (".npy", ".json")
    }


TRAIN_IN_SMALL_SHARDS = """
import sys, phrasewright
from phrasewright import demo
from phrasewright.align import lexicon, words
from phrasewright.corpus import sentences
from phrasewright.backends.phrase.training import training_data
from phrasewright.backends.phrase.training import preparation
from phrasewright.runtime import workers
from phrasewright.lm import estimate
from phrasewright.backends.phrase.table import build, counts
words._CELLS_PER_SHARD = lexicon._PAIRS_PER_SHARD = counts._OCCURRENCES_AT_ONCE = 2000
build._TOKENS_PER_SHARD = build._PAIRS_PER_SHARD = estimate._TOKENS_PER_SHARD = sentences._AT_ONCE = 3000
training_data._BATCH_SIZE, preparation._BATCH_BYTES, workers._MIN_SPILL_BYTES = 500, 20_000, 0
phrasewright.train(sys.argv[1], demo.MEMORY, source="en", target="es", threads=int(sys.argv[2]))
"""


@pytest.mark.parametrize("threads", [1, 3])
def test_the_same_seed_gives_the_same_engine_in_any_process_shards_and_threads(
    demo_directory, tmp_path, threads
):
    subprocess.run(
        [sys.executable, "-c", TRAIN_IN_SMALL_SHARDS, tmp_path / "again", str(threads)], check=True
    )
    assert read_contents(tmp_path / "again") == read_contents(demo_directory)


def test_held_out_pairs_are_tuned_on_and_then_trained_on(train_on):
    pairs = [
        (f"{source} w{chr(0x100 + 2 * index + 1)}", target)
        for index, (source, target) in enumerate(DEMO_PAIRS[:20])
    ] + DEMO_PAIRS[20:600]
    engine = train_on(pairs, settings=TrainingSettings(preset="fast", tuner="mert"))
    assert (engine.summary.quality.pairs, engine.summary.quality.held_out) == (60, True)
    assert 20 < engine.summary.quality.bleu < 90
    assert engine.weights.keys() == CLASSIC_WEIGHTS.keys()
    untuned = train_on(pairs, settings=TrainingSettings(preset="fast", tuner="none"))
    assert untuned.summary.sizes["phrase_pairs"] == engine.summary.sizes["phrase_pairs"]
    ratios = [trained.weights["words"] / trained.weights["language_model"] for trained in (engine, untuned)]
    assert ratios[0] != pytest.approx(ratios[1], rel=0.01)


def test_a_dev_set_extra_text_and_settings_are_kept_for_retraining(train_on, tmp_path):
    (tmp_path / "dev.tsv").write_text(
        "".join(f"{source}\t{target}\n" for source, target in DEMO_PAIRS[:60]), "utf-8"
    )
    (tmp_path / "more.txt").write_text("El ornitorrinco duerme.\n", "utf-8")
    first = train_on(
        DEMO_PAIRS[60:300],
        dev=tmp_path / "dev.tsv",
        target_text=tmp_path / "more.txt",
        settings=TrainingSettings(lm_order=3),
    )
    for path in tmp_path.glob("*.*"):
        path.unlink()
    shutil.rmtree(tmp_path / "engine/model-1")
    retrained = phrasewright.train(tmp_path / "engine")
    assert (retrained.weights, retrained.summary.sizes, retrained.summary.quality) == (
        first.weights,
        first.summary.sizes,
        first.summary.quality,
    )
    assert retrained.summary.sizes["pairs_in_memory"] == 240
    assert all(word.known for word in retrained.score_sentence("El ornitorrinco duerme.").words)


def test_dropped_pairs_are_counted_and_the_others_stay_aligned(train_on):
    unusable = [
        ("Orphan", ""),
        FOUR_PAIRS[0],
        ("word " * 3000, "palabra " * 3000),
        ("Yes", "no " * 30),
        ("<br/>", "<br/>"),
    ]
    engine = train_on([*FOUR_PAIRS[:2], *unusable, *FOUR_PAIRS[2:]])
    assert [(dropped.reason.split()[-1], dropped.count) for dropped in engine.summary.dropped] == [
        (last_word, 1) for last_word in ("empty", "memory", "words", "tokens", "other")
    ]
    assert engine.summary.dropped[0].examples == ["train.en, line 3"]
    assert engine.translate("Close the box.").text == "Cierre el cajón."


@pytest.mark.parametrize(
    "pairs",
    [
        [("yes", "sí")],
        [("a a a a", "b b b b")] * 50,
        [("7", "8")],
        [("<s> a </s> <unk>", "<s> b </s> <unk>")],
    ],
)
def test_degenerate_corpora_train(train_on, pairs):
    assert train_on(pairs).translate("<unk> 7").text == "<unk> 7"


def test_training_again_adds_to_the_memory(train_on, tmp_path):
    train_on(FOUR_PAIRS[:2])
    engine = train_on(FOUR_PAIRS[2:])
    assert [(segment.source, segment.target) for segment in engine.memory.segments()] == FOUR_PAIRS
    assert engine.translate(FOUR_PAIRS[1][0]).text == FOUR_PAIRS[1][1]
    assert [path.name for path in (tmp_path / "engine").glob("model-*")] == ["model-2"]


def test_a_full_disk_leaves_the_previous_engine(train_on, tmp_path, monkeypatch):
    train_on(FOUR_PAIRS[:2])
    before = read_contents(tmp_path / "engine")

    def raise_error(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(storage, "write_json", raise_error)
    with pytest.raises(EngineError, match="No space left"):
        train_on(FOUR_PAIRS[2:])
    assert read_contents(tmp_path / "engine") == before


def test_rejected_input_changes_nothing(train_on, tmp_path):
    with pytest.raises(InputError, match="no pair with text on both sides"):
        train_on([("oui", " ")], "fr", "it")
    assert not (tmp_path / "engine").exists()
    with pytest.raises(InputError, match="No pair is fit"):
        train_on([("<b>", "<b>")], "fr", "it")
    train_on(FOUR_PAIRS)
    before = read_contents(tmp_path / "engine"), (tmp_path / "engine/memory.sqlite").read_bytes()
    with pytest.raises(InputError, match="translates en to es"):
        train_on(FOUR_PAIRS, "en", "pt")
    with pytest.raises(InputError, match="--source en --target es"):
        phrasewright.train(tmp_path / "new", tmp_path / "train")
    with pytest.raises(EngineError, match="is not an engine"):
        phrasewright.train(tmp_path, tmp_path / "train", source="en", target="es")
    with FileLock(tmp_path / "engine/.lock"), pytest.raises(EngineError, match="Another program"):
        phrasewright.train(tmp_path / "engine")
    (tmp_path / "train.es").write_text("uno\n")
    with pytest.raises(InputError, match=r"has 4 lines but .* has 1"):
        phrasewright.train(tmp_path / "engine", tmp_path / "train")
    assert (read_contents(tmp_path / "engine"), (tmp_path / "engine/memory.sqlite").read_bytes()) == before


def test_an_emptied_memory_does_not_replace_the_model(train_on, tmp_path):
    train_on(FOUR_PAIRS)
    backup = (tmp_path / "engine/memory.sqlite").read_bytes()
    (tmp_path / "engine/memory.sqlite").write_bytes(b"")
    with pytest.raises(EngineError, match="has lost its memory"):
        train_on(FOUR_PAIRS[:1])
    with pytest.raises(EngineError, match="has lost its memory"):
        Engine.open(tmp_path / "engine")
    (tmp_path / "engine/memory.sqlite").write_bytes(backup)
    assert Engine.open(tmp_path / "engine").translate("Close the red button.").text == "Cierre el botón rojo."


def test_a_dev_set_that_is_in_the_memory_is_replaced_by_held_out_pairs(train_on, tmp_path):
    summary = train_on(DEMO_PAIRS[:600], dev=tmp_path / "train").summary
    assert summary.quality.held_out
    assert "600" in summary.notes[0]


def test_a_new_dev_set_never_overwrites_an_old_one(tmp_path):
    for word in "ab":
        sources.save_dev_set(tmp_path, [(word, word)])
    (tmp_path / "sources/dev-0001.json").unlink()
    sources.save_dev_set(tmp_path, [("c", "c")])
    assert (len(list(tmp_path.glob("sources/*"))), sources.load_dev_set(tmp_path)) == (2, [("c", "c")])


@pytest.mark.parametrize("search", [{"pop_limit": 200.5}, {"beam": "wide"}, {"pops": 1}])
def test_a_bad_setting_in_the_manifest_is_named(demo_directory, tmp_path, search):
    manifest = json.loads((demo_directory / "engine.json").read_text()) | {"search": search}
    (tmp_path / "engine.json").write_text(json.dumps(manifest))
    with pytest.raises(EngineError, match=f"engine.json is damaged.*{next(iter(search))}"):
        Engine.open(tmp_path)


def set_out_of_range(array):
    for field in array.dtype.names or [...]:
        array[field][len(array) // 2] = 2**31 - 1
    return array


@pytest.mark.parametrize(
    "damage", [lambda array: array[:1], lambda array: array.view(np.uint8), set_out_of_range]
)
@pytest.mark.parametrize(
    "name",
    [
        "table.nodes",
        "table.entries",
        "table.words",
        "table.shapes",
        "language_model",
        "class_model",
        "word_class",
        "joint_model.row",
        "order_model.source.row",
    ],
)
def test_a_damaged_array_is_rejected_before_a_kernel_reads_it(demo_directory, tmp_path, name, damage):
    directory = shutil.copytree(demo_directory, tmp_path / "engine")
    path = directory / f"model-1/{name}.npy"
    np.save(path, damage(np.load(path)))
    checksum_path = directory / "model-1/checksums.json"
    checksums = json.loads(checksum_path.read_bytes()) | {path.name: zlib.crc32(path.read_bytes())}
    checksum_path.write_text(json.dumps(checksums))
    with pytest.raises(EngineError, match="Rebuild it") as raised:
        Engine.open(directory)
    assert "has changed" not in str(raised.value)


def test_a_truncated_file_and_a_newer_format_are_refused(train_on, tmp_path):
    train_on(FOUR_PAIRS)
    table, manifest = tmp_path / "engine/model-1/table.entries.npy", tmp_path / "engine/engine.json"
    shutil.copy(table, tmp_path / "whole")
    table.unlink()
    table.write_bytes((tmp_path / "whole").read_bytes()[:-8])
    with pytest.raises(EngineError, match="Rebuild it"):
        Engine.open(tmp_path / "engine")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(EngineError, match="Upgrade"):
        Engine.open(tmp_path / "engine")


def test_words_and_their_order_are_learned_from_a_few_pairs(train_on):
    engine = train_on(
        [
            ("the red house", "la casa roja"),
            ("the green house", "la casa verde"),
            ("the red table", "la mesa roja"),
            ("a green door", "una puerta verde"),
            ("a house", "una casa"),
        ]
    )
    assert [engine.translate(text).text for text in ("the green table", "a red door")] == [
        "la mesa verde",
        "una puerta roja",
    ]
