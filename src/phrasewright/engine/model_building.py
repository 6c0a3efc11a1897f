"""Estimate, tune and evaluate a model from a prepared corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from phrasewright.backends.phrase.backend import PhraseBackend
from phrasewright.backends.phrase.decoder.features import CLASSIC_WEIGHTS, FULL_WEIGHTS
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.training.checkpoints import ReportProgress
from phrasewright.backends.phrase.training.dev_set import (
    MIN_DEV_PAIRS,
    encode_dev_set,
    filter_dev_pairs,
    select_held_out_pairs,
)
from phrasewright.backends.phrase.training.estimation import estimate_models, reestimate_on_all_pairs
from phrasewright.backends.phrase.training.job import TrainingJob
from phrasewright.backends.phrase.tuning.tune import tune_weights
from phrasewright.backends.protocol import BackendSettings
from phrasewright.engine.pipeline import Pipeline
from phrasewright.engine.resources import create_resources
from phrasewright.kernels.arrays import Flags
from phrasewright.metrics.scores import score
from phrasewright.runtime.workers import Workers
from phrasewright.settings.search import SearchSettings
from phrasewright.settings.training import TrainingSettings
from phrasewright.settings.tuning import TuningSettings
from phrasewright.storage.database import Database
from phrasewright.storage.manifest import MAX_LIGHT_EDIT_RATE, Quality


class BuildResult(NamedTuple):
    """A trained model, its quality on the dev set, and notes for the user."""

    model: Model
    quality: Quality | None
    notes: list[str]


def build_model(
    job: TrainingJob, given_dev: Sequence[tuple[str, str]], search: SearchSettings
) -> BuildResult:
    """Return the model of `job`, with its weights tuned on `given_dev`.

    If `given_dev` is too small, pairs are held out for tuning and added to the model afterwards.
    """
    source, target, settings = job.prepared.source, job.prepared.target, job.settings
    dev, held_out, notes = _select_dev_pairs(job, given_dev)
    should_tune = settings.tuner != "none" and len(dev) >= MIN_DEV_PAIRS
    # The added models need tuned weights, and more text than a corpus too small to tune on has.
    is_full = should_tune and settings.preset != "fast"
    estimated = estimate_models(job, ~held_out, is_full)
    weights = dict(FULL_WEIGHTS if is_full else CLASSIC_WEIGHTS)
    model = Model(
        replace(source.language, negation=estimated.negation[0]),
        replace(target.language, negation=estimated.negation[1]),
        estimated.style,
        estimated.arrays,
        weights,
        search,
        extras=estimated.extras,
    )
    if should_tune:
        model = replace(
            model,
            weights=job.checkpoints("Tuning", "weights", partial(_tune_on_dev_set, model, dev, settings)),
        )
    quality = _measure_quality(job, model, dev, bool(held_out.any())) if dev else None
    if held_out.any():
        arrays, extras = reestimate_on_all_pairs(job, estimated, ~held_out)
        model = replace(model, arrays=arrays, extras=extras)
    extras = model.extras._replace(matches=job.prepared.matches, segments=job.prepared.segments)
    return BuildResult(replace(model, extras=extras), quality, notes)


def _tune_on_dev_set(
    model: Model,
    dev: Sequence[tuple[str, str]],
    settings: TrainingSettings,
    workers: Workers,
    report: ReportProgress,
) -> dict[str, float]:
    """Return the weights of `model` after tuning on the `dev` pairs."""
    tuning_settings = TuningSettings(settings.tuner), model.search
    return tune_weights(
        model.arrays,
        encode_dev_set(dev, model),
        model.weights,
        tuning_settings,
        settings.seed,
        workers,
        report,
    )


def _select_dev_pairs(
    job: TrainingJob, given_dev: Sequence[tuple[str, str]]
) -> tuple[list[tuple[str, str]], Flags, list[str]]:
    """Return the dev pairs, the mask of the corpus pairs that are held out, and notes for the user."""
    source, target = job.prepared.source, job.prepared.target
    dev, held_out, notes = (
        filter_dev_pairs(given_dev, source.lines, source.language),
        np.zeros(source.words.size, np.bool_),
        [],
    )
    if len(dev) < len(given_dev):
        notes.append(
            f"Dev pairs not used, as their source is in the memory, or is several lines or very long: "
            f"{len(given_dev) - len(dev):,}."
        )
    if len(dev) < MIN_DEV_PAIRS and job.settings.tuner != "none":
        held_out = select_held_out_pairs(
            source.lines, source.words.get_lengths(), source.language, job.settings.seed
        )
        if held_out.any():
            sides = (side.lines.select_strings(held_out).iter_strings() for side in (source, target))
            dev = list(zip(*sides, strict=True))
            notes += [f"The dev set has under {MIN_DEV_PAIRS} pairs, so pairs were held out instead."] * bool(
                given_dev
            )
        else:
            notes.append(
                f"The weights are not tuned: that takes {MIN_DEV_PAIRS} dev pairs, "
                f"or {10 * MIN_DEV_PAIRS} different sentences in the memory."
            )
    return dev, held_out, notes


def _measure_quality(
    job: TrainingJob, model: Model, dev: Sequence[tuple[str, str]], is_held_out: bool
) -> Quality:
    """Return the BLEU, chrF and edit rates of `model` on the `dev` pairs."""

    def list_words(text: str) -> list[str]:
        return [token.text for token in model.target.tokenize_words(text)]

    with job.stage("Measuring quality"):
        sources, targets = zip(*dev, strict=True)
        # The memory holds the held-out pairs themselves, so the engine is given an empty one.
        resources = create_resources(model, Database(":memory:"))
        settings = BackendSettings(model.weights, model.search)
        pipeline = Pipeline(resources, PhraseBackend(resources, settings), settings)
        translations = pipeline.translate_all(sources, job.checkpoints.workers.cores)
        texts = [translation.text for translation in translations]
        bleu, chrf = score(texts, [targets], ("bleu", "chrf"), model.target.code)
        edit_rates = [
            Levenshtein.normalized_distance(*map(list_words, pair))
            for pair in zip(texts, targets, strict=True)
        ]
        unchanged_count, light_edit_count = (
            edit_rates.count(0),
            sum(0 < rate <= MAX_LIGHT_EDIT_RATE for rate in edit_rates),
        )
        return Quality(
            len(dev),
            is_held_out,
            bleu.value,
            chrf.value,
            unchanged_count / len(dev),
            light_edit_count / len(dev),
        )
