"""The generator on UD treebanks, and on the inputs of the 2019 Surface Realisation Shared Task."""

import time
from dataclasses import replace
from pathlib import Path

from bench import REPEATS, Bench

from phrasewright.deep.evaluation import (
    compute_generation_bleu,
    compute_inflection_accuracy,
    evaluate_generator,
    mask_copied_lemmas,
)
from phrasewright.deep.generation.expansion import Expander
from phrasewright.deep.generator import Generator
from phrasewright.deep.layers.content_heads import convert_to_content_heads
from phrasewright.deep.settings import DeepSettings
from phrasewright.formats.conllu import Sentence, read_conllu

# Only English has its training set here; the others are trained on their development sets.
TRAINING_SPLITS = {"en_ewt": "train", "es_ancora": "dev", "de_gsd": "dev", "zh_gsd": "dev"}
TASK_TRACKS = {"en_ewt": ("T1", "T2"), "es_ancora": ("T1", "T2"), "zh_gsd": ("T1",)}


def get_treebank_path(bench: Bench, name: str, split: str, directory: str = "") -> Path:
    """Return the path of `split` of the treebank `name`, under `directory` if given."""
    return bench.data_directory / "treebanks" / (directory or name) / f"{name}-ud-{split}.conllu.gz"


def train_model(bench: Bench, name: str, directory: str = "") -> tuple[Generator, float]:
    """Train on the treebank `name`, and return the generator and the command's CPU seconds."""
    model = bench.clear_directory(f"deep-{name}{'-task' if directory else ''}")
    usage = bench.run_command(
        "deep", "train", model, get_treebank_path(bench, name, TRAINING_SPLITS[name], directory)
    )
    return Generator.open(model), usage.cpu_seconds


def measure(bench: Bench) -> dict:
    """Return metrics by treebank for the native layers, derived from each test set."""
    table = {}
    for name, split in TRAINING_SPLITS.items():
        generator, seconds = train_model(bench, name)
        training, test = (read_conllu(get_treebank_path(bench, name, part)) for part in (split, "test"))
        inputs = generator.derive(list(map(mask_copied_lemmas, test)), "deep")
        table[name] = {
            "Training sentences": len(training),
            "Training CPU seconds": seconds,
            **evaluate_generator(generator, test),
            "BLEU from deep, by insertion rules": compute_generation_bleu(
                retrain_with_rules(generator, training), inputs, "deep", test
            ),
        }
    return table


def retrain_with_rules(generator: Generator, training: list[Sentence]) -> Generator:
    """Return `generator` with the expander of `--insertion rules`, trained on `training`."""
    deep = [convert_to_content_heads(sentence.nodes) for sentence in generator.derive(training, "deep")]
    trees = [sentence.nodes for sentence in training]
    expander, _ = Expander.train(deep, trees, "rules", DeepSettings().classifier_epochs)
    return replace(generator, from_deep=replace(generator.from_deep, expander=expander))


def measure_task(bench: Bench) -> dict:
    """Return metrics on the official test inputs, training on each treebank in the task's release."""
    table = {}
    for name, tracks in TASK_TRACKS.items():
        generator, seconds = train_model(bench, name, "sr19/UD")
        test = read_conllu(get_treebank_path(bench, name, "test", "sr19/UD"))
        table[name] = row = {"Training CPU seconds": seconds}
        row |= compute_inflection_accuracy(generator, [sentence.nodes for sentence in test])
        for track in tracks:
            layer, split = ("surface", "test") if track == "T1" else ("deep", "test_DEEP")
            path = get_treebank_path(bench, name, split, f"sr19/{track}")
            row[f"{track} BLEU"] = compute_generation_bleu(generator, read_conllu(path), layer, test)
            row[f"{track} sentences a CPU second"] = max(
                _measure_speed(generator, path, layer) for _ in range(REPEATS)
            )
        shallow = read_conllu(get_treebank_path(bench, name, "test", "sr19/T1"))
        row["T1 BLEU without reranking"] = compute_generation_bleu(
            generator, shallow, "surface", test, lm_weight=0.0
        )
    return table


def _measure_speed(generator: Generator, path: Path, layer: str) -> float:
    """Return the sentences generated per CPU second from `path`, including reading the file."""
    started = time.process_time()
    texts = [sentences[0].text for sentences in generator.generate(read_conllu(path), layer)]
    return len(texts) / (time.process_time() - started)
