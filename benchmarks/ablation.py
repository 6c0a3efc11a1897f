"""Ablation: test BLEU when a component is removed or replaced and the weights are tuned again."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean

from bench import SEEDS, Bench, score_test_set
from corpora import Corpus

import phrasewright
from phrasewright.backends.phrase.decoder.features import CLASSIC_WEIGHTS, FULL_WEIGHTS
from phrasewright.backends.phrase.decoder.model import create_classic_models
from phrasewright.backends.phrase.model_files import load_model
from phrasewright.backends.phrase.table.table import PAIR_FEATURES
from phrasewright.backends.phrase.training.dev_set import encode_dev_set
from phrasewright.backends.phrase.tuning.tune import tune_weights
from phrasewright.backends.protocol import BackendSettings
from phrasewright.engine.resources import create_resources
from phrasewright.runtime.threads import Cores
from phrasewright.runtime.workers import Workers
from phrasewright.settings.tuning import TuningSettings
from phrasewright.storage.directory import open_database

# part name: (field of the model arrays or None, feature names)
PARTS = {
    "word choice model": ("joint_model", ["joint_model"]),
    "word order model": ("order_model", ["order_model", "passed_over"]),
    "class language model": ("class_model", ["class_model"]),
    "sense model": (None, ["word_sense", "unlikely_sense"]),
    "count features": (None, list(PAIR_FEATURES)),
}


def measure(bench: Bench) -> dict:
    """Return the baseline BLEU and the change for each ablation, by corpus."""
    table = {}
    for corpus in bench.corpora:
        directory = bench.get_engine_directory(corpus)
        baseline_bleu = compute_retuned_bleu(directory, corpus, [])
        variant_bleu = {
            f"Without the {part}": compute_retuned_bleu(directory, corpus, [part]) for part in PARTS
        }
        variant_bleu["Without all five (preset fast)"] = compute_retuned_bleu(directory, corpus, list(PARTS))
        variant_bleu["MERT for MIRA"] = compute_retuned_bleu(directory, corpus, [], "mert")
        table[corpus.name] = {"Everything": baseline_bleu} | {
            name: bleu - baseline_bleu for name, bleu in variant_bleu.items()
        }
    return table


def compute_retuned_bleu(
    directory: Path, corpus: Corpus, removed_parts: list[str], tuner: str = "mira"
) -> float:
    """Return the mean test BLEU over SEEDS of the engine in `directory` without `removed_parts`."""
    model = load_model(directory)
    classic_models = create_classic_models(model.arrays.table, model.arrays.language_model)
    fields = [PARTS[part][0] for part in removed_parts if PARTS[part][0]]
    model = replace(
        model, arrays=model.arrays._replace(**{field: getattr(classic_models, field) for field in fields})
    )
    removed_features = {feature for part in removed_parts for feature in PARTS[part][1]}
    initial_weights = {name: weight for name, weight in FULL_WEIGHTS.items() if name not in removed_features}
    initial_weights = CLASSIC_WEIGHTS if initial_weights.keys() == CLASSIC_WEIGHTS.keys() else initial_weights
    dev_set = encode_dev_set(
        list(zip(corpus.read_source_lines("dev"), corpus.read_target_lines("dev"), strict=True)),
        model,
    )
    tuned_weights = [
        tune_weights(
            model.arrays,
            dev_set,
            initial_weights,
            (TuningSettings(tuner), model.search),
            seed,
            Workers(Cores()),
            lambda _: None,
        )
        for seed in SEEDS
    ]
    resources = create_resources(model, open_database(directory))
    return fmean(
        score_test_set(phrasewright.Engine(resources, BackendSettings(weights, model.search)), corpus)["BLEU"]
        for weights in tuned_weights
    )
