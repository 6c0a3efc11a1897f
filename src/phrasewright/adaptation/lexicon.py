"""The interface through which adaptation reads an engine's statistics, whichever model holds them."""

from collections.abc import Sequence
from typing import Protocol

from phrasewright.kernels.arrays import Floats, Ints, Records
from phrasewright.segments.language import Language


class Lexicon(Protocol):
    """The vocabularies, phrase translations and language model of an engine."""

    @property
    def source(self) -> Language:
        """Return the source language."""

    @property
    def target(self) -> Language:
        """Return the target language."""

    @property
    def language_model(self) -> Records:
        """Return the nodes of the target n-gram model."""

    def list_translations(self, source_ids: Sequence[int]) -> list[tuple[float, tuple[str, ...]]]:
        """Return the probability and words of each likely translation of the phrase `source_ids`."""

    def score_links(self, source_ids: Ints, target_ids: Ints, stems: tuple[Ints, Ints]) -> Floats:
        """Return [source words, target words] the evidence that two words translate each other.

        `stems` has the stem ids of the whole target vocabulary, and those of `target_ids`.
        """
