"""Estimate the models that need word alignment: phrase table, networks, senses and analogies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from phrasewright.align.pins import Pins, pin_matching_tokens
from phrasewright.analogy.model import Analogies
from phrasewright.backends.phrase.feedforward.joint_training import train_joint_model
from phrasewright.backends.phrase.feedforward.order_training import train_order_model
from phrasewright.backends.phrase.senses.training import train_sense_model
from phrasewright.backends.phrase.table.build import build_table
from phrasewright.backends.phrase.table.negations import classify_words, join_negations
from phrasewright.backends.phrase.table.quantities import bar_quantities, bar_reworded_units
from phrasewright.backends.phrase.table.settings import PhraseSettings
from phrasewright.backends.phrase.table.table import PhraseTable
from phrasewright.backends.phrase.training.checkpoints import ReportProgress
from phrasewright.backends.phrase.training.job import SAMPLE_BYTES_PER_TOKEN, TrainingJob, WordClasses
from phrasewright.backends.phrase.training.preparation import PreparedCorpus
from phrasewright.backends.phrase.training.pruning import sample_sentences, select_pruning
from phrasewright.backends.phrase.training.seed_lexicon import learn_analogies
from phrasewright.corpus.sentences import AlignedText, Links, Sentences
from phrasewright.kernels.arrays import Array, Flags, compute_offsets
from phrasewright.runtime.workers import Workers
from phrasewright.segments.language import Language
from phrasewright.settings.training import TrainingSettings
from phrasewright.text.numbers_locale import list_numerals
from phrasewright.text.units import get_unit_names


def create_aligned_tasks(
    job: TrainingJob, text: AlignedText, selected: Flags, classes: WordClasses, with_analogies: bool
) -> dict[str, Callable[[], Any]]:
    """Return a training task for each model of the `selected` pairs, by name, the slowest first.

    Without `classes`, the networks and the sense model are omitted.
    """
    in_sample, seed = sample_sentences(text.target, selected), job.settings.seed
    sample = _constrain_links(job.prepared, text, in_sample, job.checkpoints.workers)

    def build_phrase_table(workers: Workers, report: ReportProgress) -> PhraseTable:
        selected_text, pins = (
            sample if in_sample is selected else _constrain_links(job.prepared, text, selected, workers)
        )
        settings = _create_phrase_settings(job.settings, len(selected_text.target.words))
        return build_table(
            selected_text, len(job.prepared.source.language.vocabulary), settings, workers, pins, report
        )

    def create_sample_task(
        train: Callable[..., Any], *inputs: Any
    ) -> Callable[[Workers, ReportProgress], Any]:
        def compute(workers: Workers, report: ReportProgress) -> Any:
            with workers.reserve_memory(SAMPLE_BYTES_PER_TOKEN * len(sample[0].target.words)):
                return train(sample[0], *inputs, report)

        return compute

    stages: dict[str, tuple[str, Callable[[Workers, ReportProgress], Any]]] = {
        "table": ("Extracting phrases", build_phrase_table)
    }
    if classes:
        stages = {
            "joint_model": ("Word choice model", create_sample_task(train_joint_model, classes, seed)),
            **stages,
            "order_model": ("Word order model", create_sample_task(train_order_model, classes[0], seed)),
            "senses": ("Ambiguous words", create_sample_task(train_sense_model, classes[0], seed)),
        }
    if with_analogies:
        stages["analogies"] = "Analogies", create_sample_task(_train_analogies, job.prepared)
    return {
        name: partial(job.checkpoints, stage, f"{name}-{selected.sum()}", compute)
        for name, (stage, compute) in stages.items()
    }


def _constrain_links(
    prepared: PreparedCorpus, text: AlignedText, selected: Flags, workers: Workers
) -> tuple[AlignedText, Pins]:
    """Return the `selected` pairs with the link constraints for phrase extraction, computed in batches.

    Matching tokens are pinned, reworded quantities are barred, and reworded negations are joined.
    """
    sides = prepared.source, prepared.target
    numerals = [_flag_words(side.language, list_numerals(side.language.code)) for side in sides]
    units = [_flag_words(side.language, get_unit_names(side.language.code)) for side in sides]
    lexicons = [side.language.negation_lexicon for side in sides]
    # Without seed lists for both languages, a negation that only one side shows is no sign of a rewording.
    roles = [
        classify_words(side.language.vocabulary.words, lexicon)
        for side, lexicon in zip(sides, lexicons, strict=True)
        if lexicons[0].has_seeds and lexicons[1].has_seeds
    ]

    def iter_batches() -> Iterator[Sequence[Array]]:
        token_offsets = [0, 0]
        for first, end in text.source.list_batch_ranges():
            batch_mask = selected[first:end]
            signatures = [
                side.surface.text.get_slice(first, end)
                .select_sentences(batch_mask)
                .map_words(side.signatures)
                for side in sides
            ]
            batch, pins = pin_matching_tokens(
                text.get_slice(first, end).select_pairs(batch_mask),
                (signatures[0].words, signatures[1].words),
            )
            is_numeral = _look_up_tokens(numerals, batch)
            batch, pins = bar_quantities(batch, pins, is_numeral)
            batch, pins = bar_reworded_units(batch, pins, _look_up_tokens(units, batch), is_numeral)
            if roles:
                batch, pins = join_negations(batch, pins, _look_up_tokens(roles, batch))
            links = [batch.links[side] + token_offsets[side] for side in (0, 1)]
            matches = [
                np.where(pins[side] < 0, pins[side], pins[side] + token_offsets[1 - side]) for side in (0, 1)
            ]
            yield batch.source.words, batch.target.words, *links, *matches
            token_offsets = [
                token_offsets[0] + len(batch.source.words),
                token_offsets[1] + len(batch.target.words),
            ]

    columns = workers.concatenate_columns(iter_batches())
    source, target = (
        Sentences(words, workers.spill_if_large(compute_offsets(side.words.get_lengths()[selected])))
        for words, side in zip(columns[:2], sides, strict=True)
    )
    return AlignedText(source, target, Links(*columns[2:4])), Pins(*columns[4:])


def _create_phrase_settings(settings: TrainingSettings, target_token_count: int) -> PhraseSettings:
    """Return the extraction settings for a corpus of `target_token_count` tokens."""
    if settings.unsmoothed:
        return PhraseSettings.create_exhaustive(settings.longest_phrase)
    return PhraseSettings(
        settings.longest_phrase, max_singleton_length=select_pruning(target_token_count).max_singleton_length
    )


def _train_analogies(text: AlignedText, prepared: PreparedCorpus, _report: ReportProgress) -> Analogies:
    vocabularies = prepared.source.language.vocabulary, prepared.target.language.vocabulary
    return learn_analogies(text, *vocabularies, prepared.extra_targets, prepared.word_list)


def _flag_words(language: Language, words: Iterable[str]) -> Flags:
    """Return, for each word id of `language`, whether it is one of `words`."""
    flags = np.zeros(len(language.vocabulary), np.bool_)
    flags[[*filter(None, language.vocabulary.encode(words))]] = True
    return flags


def _look_up_tokens(tables: Sequence[Array], text: AlignedText) -> tuple[Array, Array]:
    """Return the value of each source and target token of `text`, from `tables` indexed by word id."""
    return tables[0][text.source.words], tables[1][text.target.words]
