"""Schedule the estimation stages, in parallel where their inputs allow, and assemble the results."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from phrasewright.align.words import align_words
from phrasewright.backends.phrase.decoder.model import Models, create_classic_models
from phrasewright.backends.phrase.model import EMPTY_AUXILIARY_MODELS, AuxiliaryModels
from phrasewright.backends.phrase.table.table import estimate_rare_reordering
from phrasewright.backends.phrase.training.aligned_models import create_aligned_tasks
from phrasewright.backends.phrase.training.checkpoints import ReportProgress
from phrasewright.backends.phrase.training.conventions import estimate_negation, estimate_style
from phrasewright.backends.phrase.training.job import TrainingJob, WordClasses
from phrasewright.backends.phrase.training.monolingual_models import (
    estimate_ngram_models,
    induce_word_classes,
)
from phrasewright.corpus.sentences import AlignedText, Links
from phrasewright.kernels.arrays import Array, Flags
from phrasewright.runtime.workers import Workers
from phrasewright.segments.style import Style
from phrasewright.text.negation import LearnedNegation

_MIN_RETRAINING_SHARE = 0.02  # if fewer pairs are held out, the slower models are not retrained


class EstimatedModels(NamedTuple):
    """The estimated models, with the alignment and word classes that a second pass reuses."""

    arrays: Models
    extras: AuxiliaryModels
    style: Style
    negation: tuple[LearnedNegation, LearnedNegation]
    text: AlignedText  # all pairs, held out or not
    classes: WordClasses


def estimate_models(job: TrainingJob, selected: Flags, is_full: bool) -> EstimatedModels:
    """Return the models of the `selected` pairs; only the classic models unless `is_full`.

    The other pairs are aligned too, to avoid a second alignment.
    """
    cores, source, target = job.checkpoints.workers.cores, job.prepared.source, job.prepared.target

    def align_corpus(workers: Workers, report: ReportProgress) -> Links:
        return align_words(source.surface[:2], target.surface[:2], job.settings.alignment, workers, report)

    def estimate_monolingual_models() -> tuple[WordClasses, dict[str, Array]]:
        compute_classes = partial(induce_word_classes, job.prepared, selected)
        classes = job.checkpoints("Word classes", "classes", compute_classes) if is_full else None
        return classes, estimate_ngram_models(job, selected, classes)

    links, (classes, ngram_models) = cores.run_tasks(
        partial(job.checkpoints, "Aligning words", "links", align_corpus), estimate_monolingual_models
    )
    text = AlignedText(source.words, target.words, links)
    tasks = create_aligned_tasks(job, text, selected, classes, with_analogies=True)
    *models, style, negation = cores.run_tasks(
        *tasks.values(),
        partial(estimate_style, job, text, selected),
        partial(estimate_negation, job, text, selected),
    )
    arrays, extras = _assemble_models(ngram_models | dict(zip(tasks, models, strict=True)))
    return EstimatedModels(arrays, extras, style, negation, text, classes)


def reestimate_on_all_pairs(
    job: TrainingJob, previous: EstimatedModels, selected: Flags
) -> tuple[Models, AuxiliaryModels]:
    """Return the models of all pairs, given the `previous` models of the `selected` pairs."""
    all_pairs = np.ones_like(selected)
    should_retrain_all = bool(1 - selected.mean() >= _MIN_RETRAINING_SHARE)
    tasks = create_aligned_tasks(
        job, previous.text, all_pairs, previous.classes if should_retrain_all else None, should_retrain_all
    )
    *models, ngram_models = job.checkpoints.workers.cores.run_tasks(
        *tasks.values(), partial(estimate_ngram_models, job, all_pairs, previous.classes)
    )
    return _assemble_models(
        previous.arrays._asdict()
        | previous.extras._asdict()
        | ngram_models
        | dict(zip(tasks, models, strict=True))
    )


def _assemble_models(parts: dict[str, Any]) -> tuple[Models, AuxiliaryModels]:
    """Return the decoder's models and the auxiliary models from `parts`, keyed by field name."""
    extras = EMPTY_AUXILIARY_MODELS._replace(
        **{name: parts.pop(name) for name in AuxiliaryModels._fields if name in parts}
    )
    parts["rare_reordering"] = estimate_rare_reordering(parts["table"])
    return create_classic_models(parts["table"], parts["language_model"])._replace(**parts), extras
