"""The analogy model and its validation."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import numpy as np

from phrasewright.analogy import lexicon, rules, transliteration
from phrasewright.analogy.candidate_buffer import FEATURES
from phrasewright.analogy.lexicon import ENTRY, Lexicon
from phrasewright.analogy.rules import RULE, Rules
from phrasewright.analogy.shapes import Shape
from phrasewright.analogy.spellings import pack_spellings
from phrasewright.analogy.transliteration import Transliterator, create_empty_transliterator
from phrasewright.kernels.arrays import Array, Flags, Floats, have_same_layout
from phrasewright.runtime.records import StorageKey


class Analogies(NamedTuple):
    """All the parameters for translating unknown words, as flat arrays."""

    lexicon: Lexicon
    rules: Rules
    affix_counts: Annotated[Floats, StorageKey("habits")]
    weights: Floats  # [FEATURES]
    capitals_mark_names: Flags  # [1]
    copied: Floats  # [Shape] the share of rare words of this shape that stay as they are
    transliterated: Floats  # [Shape] likewise
    transliterator: Transliterator


def create_empty_analogies() -> Analogies:
    """Return the model of an engine without a corpus, which yields no candidates."""
    ints, longs, floats = np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, np.float32)
    no_strings = pack_spellings([])
    return Analogies(
        Lexicon(
            no_strings,
            ints,
            np.zeros(1, np.int64),
            np.zeros(1, np.int32),
            np.zeros(0, ENTRY),
            no_strings,
            longs,
            floats,
            no_strings.letters,
        ),
        Rules(longs, np.zeros(0, RULE)),
        np.zeros(1, np.float32),
        np.fromiter(FEATURES.values(), np.float32),
        np.ones(1, np.bool_),
        np.ones(len(Shape), np.float32),
        np.zeros(len(Shape), np.float32),
        create_empty_transliterator(),
    )


def is_valid_model(model: Analogies) -> bool:
    """Return whether kernels can safely index the arrays of `model`, which may be corrupt."""
    return (
        have_same_layout(_iter_arrays(model), _iter_arrays(create_empty_analogies()))
        and lexicon.is_valid_lexicon(model.lexicon)
        and rules.are_valid_rules(model.rules, model.lexicon)
        and transliteration.is_valid_transliterator(model.transliterator)
        and len(model.affix_counts) > 0
        and len(model.capitals_mark_names) == 1
        and len(model.weights) == len(FEATURES)
        and bool(np.isfinite(model.weights).all())
        and len(model.copied) == len(model.transliterated) == len(Shape)
    )


def _iter_arrays(part: Any) -> Iterator[Array]:
    for field in part:
        yield from _iter_arrays(field) if isinstance(field, tuple) else [field]
