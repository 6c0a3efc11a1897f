"""The models and parameters that the search reads."""

from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.feedforward import joint, order
from phrasewright.backends.phrase.feedforward.joint import JointModel, create_empty_joint_model
from phrasewright.backends.phrase.feedforward.order import OrderModel, create_empty_order_model
from phrasewright.backends.phrase.table import table
from phrasewright.backends.phrase.table.table import REORDERING, PhraseTable
from phrasewright.corpus.vocabulary import END
from phrasewright.kernels.arrays import Floats, Ints, Records, have_same_layout
from phrasewright.lm import model as lm
from phrasewright.runtime.records import collect_arrays


class Models(NamedTuple):
    """The arrays of all the models that score hypotheses."""

    table: PhraseTable
    language_model: Records
    class_model: Records  # a language model over word classes; empty if there is none
    word_class: Ints  # [target words]
    joint_model: JointModel
    order_model: OrderModel
    rare_reordering: Floats  # [REORDERING] for rare and unknown words; all zeros in a Moses model


def create_classic_models(phrase_table: PhraseTable, language_model: Records) -> Models:
    """Return the models for Moses's 14 features: `phrase_table` and `language_model`, with the rest empty."""
    return Models(
        phrase_table,
        language_model,
        np.zeros(0, lm.NODE),
        np.zeros(0, np.int32),
        create_empty_joint_model(),
        create_empty_order_model(),
        np.zeros(len(REORDERING), np.float32),
    )


def is_valid_model(models: Models, source_vocabulary_size: int, target_vocabulary_size: int) -> bool:
    """Return whether the search stays in bounds on `models`, which may come from a corrupt file."""
    classes = models.word_class
    actual, expected = (
        list(collect_arrays(record).values())[len(models.table) :]
        for record in (models, create_classic_models(*models[:2]))
    )
    return (
        have_same_layout(actual, expected)
        and len(models.rare_reordering) == len(REORDERING)
        and table.is_valid_table(models.table, source_vocabulary_size, target_vocabulary_size)
        and lm.is_valid_model(models.language_model, target_vocabulary_size)
        and joint.is_valid_model(models.joint_model, source_vocabulary_size, target_vocabulary_size)
        and order.is_valid_model(models.order_model, source_vocabulary_size)
        and (
            not len(models.class_model)
            or (
                len(classes) == target_vocabulary_size
                and int(classes.min()) >= 0
                and lm.is_valid_model(models.class_model, max(int(classes.max()), END) + 1)
            )
        )
    )


class SearchParameters(NamedTuple):
    """The weights and search settings, in the form that kernels read."""

    weights: Floats
    pop_limit: int
    stack_size: int
    beam: float
    distortion_limit: int
    table_limit: int
    entries_read: int  # for each source phrase; only `table_limit` if the table is sorted by `weights`
    n_best: int
