"""Estimate the models that need no word alignment: word classes and n-gram language models."""

import numpy as np

from phrasewright.backends.phrase.training.checkpoints import ReportProgress
from phrasewright.backends.phrase.training.job import SAMPLE_BYTES_PER_TOKEN, TrainingJob, WordClasses
from phrasewright.backends.phrase.training.preparation import PreparedCorpus
from phrasewright.backends.phrase.training.pruning import sample_sentences, select_pruning
from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Array, Flags
from phrasewright.lm.classes import induce_classes
from phrasewright.lm.estimate import estimate_language_model
from phrasewright.runtime.workers import Workers

_CLASS_COUNT = 200
_SELECTION_BYTES_PER_TOKEN = 10  # peak memory of `_select_targets`
_CLASS_ORDER, _PRUNED_CLASS_ORDER = 6, 4


def _select_targets(prepared: PreparedCorpus, selected: Flags, workers: Workers) -> Sentences:
    """Return the targets of the `selected` pairs, followed by the extra target sentences."""
    with workers.reserve_memory(_SELECTION_BYTES_PER_TOKEN * len(prepared.target.words.words)):
        return workers.spill_if_large(
            prepared.target.words.select_sentences(selected).concatenate(prepared.extra_targets)
        )


def _select_sample(text: Sentences) -> Sentences:
    return text.select_sentences(sample_sentences(text, np.ones(text.size, np.bool_)))


def induce_word_classes(
    prepared: PreparedCorpus, selected: Flags, workers: Workers, _report: ReportProgress
) -> WordClasses:
    """Return the class of each source and target word, induced from a sample of the `selected` pairs."""
    source = prepared.source.words.select_sentences(sample_sentences(prepared.source.words, selected))
    target = _select_sample(_select_targets(prepared, selected, workers))
    with workers.reserve_memory(SAMPLE_BYTES_PER_TOKEN * max(len(source.words), len(target.words))):
        return (
            induce_classes(source, prepared.source.language.vocabulary, _CLASS_COUNT),
            induce_classes(target, prepared.target.language.vocabulary, _CLASS_COUNT),
        )


def estimate_ngram_models(job: TrainingJob, selected: Flags, classes: WordClasses) -> dict[str, Array]:
    """Return the language model of the `selected` pairs and, given `classes`, the class model, by name."""

    def estimate_arrays(workers: Workers, report: ReportProgress) -> dict[str, Array]:
        targets, vocabulary_size = (
            _select_targets(job.prepared, selected, workers),
            len(job.prepared.target.language.vocabulary),
        )
        min_pruned_order = select_pruning(len(targets.words)).min_pruned_lm_order
        models = {
            "language_model": estimate_language_model(
                targets, vocabulary_size, job.settings.lm_order, min_pruned_order, workers
            )
        }
        if classes:
            report(0.6)
            text, class_count = _select_sample(targets).map_words(classes[1]), int(classes[1].max()) + 1
            class_model = estimate_language_model(
                text, class_count, _CLASS_ORDER, _PRUNED_CLASS_ORDER, workers
            )
            models |= {"class_model": class_model, "word_class": classes[1]}
        return models

    return job.checkpoints("Language models", f"ngrams-{selected.sum()}", estimate_arrays)
