"""METEOR (Banerjee and Lavie 2005): exact, stem and synonym matches, with a fragmentation penalty."""

import hashlib
import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np

from phrasewright.kernels.arrays import Doubles
from phrasewright.metrics.base import Metric, ScoreSettings, Texts, divide_or_zero
from phrasewright.metrics.linking import WordLinker
from phrasewright.metrics.tokenizer import MetricTokenizer
from phrasewright.text.languages import get_base_language
from phrasewright.text.stems import get_stemmer

_RECALL_WEIGHT = 0.9
_MAX_PENALTY, _PENALTY_EXPONENT = 0.5, 3


class Meteor(Metric):
    """METEOR. A statistics row has the match count, chunk count, hypothesis length and reference length.

    A corpus is scored on the column sums.
    """

    name = "METEOR"

    def __init__(self, references: Texts, settings: ScoreSettings) -> None:
        self._tokenizer = MetricTokenizer(references, replace(settings, lowercase=True))
        self._references = self._tokenizer.tokenize_texts(references)
        self._stem = get_stemmer(settings.language or "")
        self._synset_ids: defaultdict[str, list[int]] = defaultdict(list)  # by stem, to cover inflected forms
        synsets = sorted(
            sorted(self._stem_words([word.lower() for word in synset])) for synset in settings.synonyms
        )
        for synset_id, stems in enumerate(synsets):
            for stem in stems:
                self._synset_ids[stem].append(synset_id)
        digest = hashlib.sha256(repr(synsets).encode()).hexdigest()[:8]
        self.signature = (
            f"{self._tokenizer.signature}"
            f"|stem:{get_base_language(settings.language or '') if self._stem else 'none'}"
            f"|syn:{digest if settings.synonyms else 'none'}|params:2005"
        )

    def compute_statistics(self, systems: Texts) -> Doubles:
        words = self._tokenizer.tokenize_texts(systems)
        per_reference = [
            [list(map(self._compute_row, lines, reference, strict=True)) for lines in words]
            for reference in self._references
        ]
        return self.select_best_reference(np.array(per_reference, np.float64))

    def _stem_words(self, words: list[str]) -> list[str]:
        return [(self._stem or str)(unicodedata.normalize("NFC", word)) for word in words]

    def _compute_row(self, hypothesis: list[str], reference: list[str]) -> tuple[int, int, int, int]:
        linker, stems = WordLinker(), (self._stem_words(hypothesis), self._stem_words(reference))
        linker.link_equal(hypothesis, reference)
        linker.link_equal(*stems)
        if self._synset_ids:
            linker.link_related(*([self._synset_ids.get(stem, ()) for stem in side] for side in stems))
        return len(linker.links), linker.count_chunks(), len(hypothesis), len(reference)

    def compute_scores(self, sums: Doubles) -> Doubles:
        matches, chunks, hypothesis_length, reference_length = sums.T
        f_mean = divide_or_zero(
            matches, _RECALL_WEIGHT * reference_length + (1 - _RECALL_WEIGHT) * hypothesis_length
        )
        return 100 * f_mean * (1 - _MAX_PENALTY * divide_or_zero(chunks, matches) ** _PENALTY_EXPONENT)
