"""The phrase model: all data that training derives from the user's corpus."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from phrasewright.adaptation import fuzzy_index as fuzzy
from phrasewright.adaptation.fuzzy_index import EMPTY_INDEX, FuzzyIndex
from phrasewright.analogy import model as analogy
from phrasewright.analogy.model import Analogies, create_empty_analogies
from phrasewright.backends.phrase.decoder.model import Models
from phrasewright.backends.phrase.senses import model as senses
from phrasewright.backends.phrase.senses.model import SenseModel, create_empty_sense_model
from phrasewright.backends.phrase.table.evidence import score_links
from phrasewright.backends.phrase.table.table import SCORES, find_entries
from phrasewright.backends.phrase.trained_segments import NO_TRAINED_SEGMENTS, TrainedSegments
from phrasewright.kernels.arrays import Array, Floats, Ints, Records
from phrasewright.runtime.records import collect_arrays
from phrasewright.segments.language import Language
from phrasewright.segments.style import Style
from phrasewright.settings.search import SearchSettings

_MIN_LOG_PROBABILITY = -3.7  # less probable entries are mostly alignment errors
_DIRECT_PHRASE_COLUMN = SCORES.index("direct_phrase")


class AuxiliaryModels(NamedTuple):
    """The models that are queried before the search, and not during it."""

    senses: SenseModel
    analogies: Analogies
    matches: FuzzyIndex
    segments: TrainedSegments = NO_TRAINED_SEGMENTS  # optional in a stored model

    def is_valid(self, source_vocabulary_size: int, target_vocabulary_size: int) -> bool:
        """Return whether the models are consistent with vocabularies of the given sizes."""
        return (
            senses.is_valid_model(self.senses, source_vocabulary_size, target_vocabulary_size)
            and analogy.is_valid_model(self.analogies)
            and fuzzy.is_valid_index(self.matches)
        )


EMPTY_AUXILIARY_MODELS = AuxiliaryModels(create_empty_sense_model(), create_empty_analogies(), EMPTY_INDEX)


@dataclass(frozen=True)
class Model:
    """The languages, style, arrays, weights and search settings of a trained engine."""

    source: Language
    target: Language
    style: Style
    arrays: Models
    weights: dict[str, float]
    search: SearchSettings
    sorted_for: dict[str, float] | None = None  # the weights by which each phrase's entries are sorted
    extras: AuxiliaryModels = EMPTY_AUXILIARY_MODELS
    version: str = ""  # unique among the models that its engine directory has contained
    directory: Path | None = None  # where it was loaded from

    @property
    def language_model(self) -> Records:
        """The trie nodes of the target language model."""
        return self.arrays.language_model

    def list_translations(self, source_ids: Sequence[int]) -> list[tuple[float, tuple[str, ...]]]:
        """Return the probability and words of each likely table entry of the phrase `source_ids`."""
        table, spellings = self.arrays.table, self.target.vocabulary.words
        indices = find_entries(table, source_ids)
        entries = table.entries[indices.start : indices.stop]
        columns = (
            entries["scores"][:, _DIRECT_PHRASE_COLUMN],
            entries["target"],
            table.shapes[entries["shape"], 0],
        )
        return [
            (
                math.exp(score),
                tuple([spellings[word] for word in table.words[first : first + length].tolist()]),
            )
            for score, first, length in zip(*(column.tolist() for column in columns), strict=True)
            if score >= _MIN_LOG_PROBABILITY
        ]

    def score_links(self, source_ids: Ints, target_ids: Ints, stems: tuple[Ints, Ints]) -> Floats:
        """Return the table's evidence for each link, as `Lexicon.score_links` describes."""
        return score_links(self.arrays.table, source_ids, target_ids, stems)

    def get_named_arrays(self) -> dict[str, Array]:
        """Return all arrays of the model, by storage name."""
        return collect_arrays(self.arrays) | collect_arrays(self.extras)


def compute_model_sizes(model: Model) -> dict[str, int]:
    """Return the word, phrase pair, n-gram and byte counts of `model`."""
    arrays = model.get_named_arrays().values()
    return {
        "source_words": len(model.source.vocabulary.ids),
        "target_words": len(model.target.vocabulary.ids),
        "phrase_pairs": len(model.arrays.table.entries),
        "n_grams": len(model.arrays.language_model) - 2,
        "model_bytes": sum(array.nbytes for array in arrays),
    }
