"""Worker processes and clusters translate as this process does."""

import random
import sys

import pytest
from workers import iterate_retries

import phrasewright
from phrasewright import EngineError, InputError, demo
from phrasewright.cli import main
from phrasewright.engine import jobs, pipeline
from phrasewright.engine.gloss import GlossEngine
from phrasewright.runtime import processes

STORED = [line.split("\t")[0] for line in demo.MEMORY.read_text("utf-8").splitlines()[1:400:40]]
LINES = [
    *STORED,
    *(f"Then {line}" for line in STORED),
    *demo.DOCUMENT.read_text("utf-8").splitlines(),
    "Zorblat the <b>3</b> trayings.",
    "",
]


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(pipeline, "_MAX_BATCH_SIZE", 20)
    monkeypatch.setattr(processes, "START_THRESHOLD_SECONDS", 0)


def serialise_translations(translations):
    return [translation.as_dict() for translation in translations]


def translate_in_workers(engine, **options):
    """Return the translations of `LINES`, all computed by worker processes."""
    actual, order, generator = {}, list(range(len(LINES))), random.Random(0)
    with engine.job(threads=2, **options) as translate:
        for _ in iterate_retries():
            generator.shuffle(order)
            for number, result in zip(order, translate(LINES[index] for index in order), strict=True):
                if isinstance(getattr(result._build_phrases, "func", None), jobs._PickledBuilder):
                    actual[number] = result
            if len(actual) == len(LINES):
                return [actual[number] for number in range(len(LINES))]


@pytest.mark.parametrize("options", [{}, {"n_best": 3}, {"tokenized": True}])
def test_workers_give_the_same_translations_and_phrases(writable_engine, options):
    writable_engine.learn("Clean the tray.", "Limpie la charola.")
    writable_engine.terms.add("button", "pulsador")
    engine = writable_engine.with_weights(distortion=0.2).with_search(pop_limit=20)
    expected, actual = (
        serialise_translations(engine.translate_all(LINES, threads=1, **options)),
        translate_in_workers(engine, **options),
    )
    # The phrases are still those of the translation as it was made.
    engine.memory.learn_pairs([(line, "Otra cosa.") for line in LINES if line])
    assert serialise_translations(actual) == expected


def test_another_model_is_never_used(train_on, tmp_path, dask_cluster):
    stale_engine = train_on([("red box", "caja roja"), ("red", "roja"), ("box", "caja")])
    train_on([("blue", "azul")])
    spec = jobs.PipelineSpec.from_pipeline(stale_engine._phrase_pipeline, tmp_path / "engine", "phrases")
    with pytest.raises(EngineError, match="trained since"):
        jobs.translate_remotely(spec, ["blue"])
    with pytest.raises(EngineError, match="trained since"):
        list(stale_engine.translate_all(["blue"], cluster=dask_cluster.address))
    assert {result.text for result in stale_engine.translate_all(["blue"] * 99, threads=2)} == {"blue"}


def test_a_cluster_gives_the_same_translations(writable_engine, dask_cluster):
    for _ in range(2):
        actual = serialise_translations(
            writable_engine.translate_all(LINES, n_best=2, cluster=dask_cluster.address)
        )
        assert actual == serialise_translations(writable_engine.translate_all(LINES, n_best=2, threads=1))
        writable_engine.learn(LINES[0], "Otra cosa.")


def test_the_command_on_a_cluster(demo_directory, dask_cluster, tmp_path, monkeypatch, capsys):
    path = tmp_path / "in.txt"
    path.write_text("\n".join(LINES), "utf-8")
    for document in ([], [str(path)]):
        outputs = []
        for options in ([], ["--cluster", dask_cluster.address]):
            with path.open() as lines:
                monkeypatch.setattr(sys, "stdin", lines)
                main(["translate", str(demo_directory), *document, *options])
            outputs.append(capsys.readouterr().out)
        assert outputs[0] == outputs[1] != ""


def test_lines_before_a_damaged_one_are_translated(demo_directory, tmp_path, monkeypatch, capsys):
    valid_lines = (b" " * 4095 + b"\n") * 16
    (tmp_path / "in").write_bytes(valid_lines + b"\xff\n")
    with (tmp_path / "in").open() as lines, pytest.raises(SystemExit, match="line 17"):
        monkeypatch.setattr(sys, "stdin", lines)
        main(["translate", str(demo_directory), "--encoding", "utf-8"])
    assert capsys.readouterr().out == valid_lines.decode()


def test_options_that_a_cluster_does_not_support_are_rejected(demo_directory, dask_cluster):
    with pytest.raises(InputError, match="their own threads"):
        phrasewright.Engine.open(demo_directory).translate_all([], threads=2, cluster=dask_cluster.address)


def test_a_cluster_uses_the_engines_method(demo_directory, dask_cluster):
    engine = GlossEngine.open(demo_directory)
    assert serialise_translations(
        engine.translate_all(LINES, cluster=dask_cluster.address)
    ) == serialise_translations(engine.translate_all(LINES))
