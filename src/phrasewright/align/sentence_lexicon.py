"""Lexical evidence that one passage translates another.

The evidence is a likelihood ratio: IBM model 1 against the document's unigram frequencies (Moore 2002), over
stems. The lexicon is initialised with the stems that both sides share, which covers numbers, names and
cognates, and then trained on the pairs found so far. A sentence is scored without its own links
(leave-one-out); otherwise an incorrect pair would reinforce itself.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from phrasewright.align.sentence_band import MAX_BEAD_SIZE, Band
from phrasewright.corpus.sentences import Links, Sentences, intern_strings
from phrasewright.kernels.arrays import Array, Doubles, Flags, Floats, Ints, Longs, compute_offsets, rank_keys
from phrasewright.kernels.jit import inlined, kernel
from phrasewright.text.search import strip_accents
from phrasewright.text.stems import get_prefix_stem

# Prior counts of a stem: for the same stem on the other side, for an engine's translations, and for no link.
_SHARED_STEM_COUNT = 2.0
_KNOWN_COUNT = 3.0
_UNLINKED_COUNT = 1.0
_MIN_SIMILARITY = 0.6  # of two linked words' spellings, for the link to count in its own sentence too
_MIN_PROBABILITY = 0.005
_MIN_BACKGROUND = 0.1
_UNSEEN_TOKENS = 200  # smoothing, because a very short text overestimates the frequency of its words
_RESCALE_INTERVAL = 16  # factors of a product, which then cannot overflow


class WordTranslation(NamedTuple):
    """A pair of words known in advance."""

    source: str
    target: str
    direct: float  # p(target | source)
    inverse: float  # p(source | target)


class Predictor(NamedTuple):
    """A model that predicts the stems of one side from those of the other."""

    given: Sentences
    predicted: Sentences
    offsets: Longs  # [stems + 1] into the entries
    stems: Ints  # [entries] predicted stem
    counts: Floats  # [entries]
    scales: Floats  # [given tokens] the factor that normalises the counts of its stem
    linked_stems: Ints  # [given tokens] the stem that it was linked to
    self_link_probabilities: Floats  # [given tokens] the probability that this link added to its own sentence
    backgrounds: Doubles  # [given sentences] the sum over its tokens of p(no entry | token)
    inverse_frequencies: Floats  # [stems] 1 / p(stem) on the predicted side


class _Entries(NamedTuple):
    given: Ints
    predicted: Ints
    counts: Array


def get_stem(word: str) -> str:
    """Return the digits of `word` without separators, or else its case-folded, unaccented prefix."""
    unaccented = strip_accents(word.casefold())
    return "".join(filter(str.isdecimal, unaccented)) or get_prefix_stem(unaccented)


class StemLexicon:
    """A stem translation lexicon for two documents. Each side is its sentences and its vocabulary."""

    def __init__(
        self, sides: Sequence[tuple[Sentences, Sequence[str]]], known_translations: Iterable[WordTranslation]
    ) -> None:
        self._sides = sides
        interned, stems = intern_strings([list(map(get_stem, words)) for _, words in sides])
        self._size = len(stems)
        self._texts = [
            text.map_words(interned.words[start:])
            for (text, _), start in zip(sides, interned.offsets, strict=False)
        ]
        self._frequencies = [np.bincount(text.words, minlength=self._size) for text in self._texts]
        self._priors = self._build_prior_entries(
            {stem: stem_id for stem_id, stem in enumerate(stems)}, known_translations
        )

    def build_predictors(self, training_masks: Sequence[Flags], links: Links) -> tuple[Predictor, Predictor]:
        """Return the predictors of both directions, trained on the one-to-one `links`.

        `training_masks` marks, for each side, the tokens that were word-aligned.
        """
        (source, source_words), (target, target_words) = self._sides
        pairs = zip(source.words[links.source].tolist(), target.words[links.target].tolist(), strict=True)
        is_dissimilar = np.array(
            [
                not Indel.normalized_similarity(
                    source_words[s], target_words[t], score_cutoff=_MIN_SIMILARITY
                )
                for s, t in pairs
            ],
            np.bool_,
        )
        return (
            self._build_predictor(0, training_masks[0], links, is_dissimilar),
            self._build_predictor(1, training_masks[1], Links(links.target, links.source), is_dissimilar),
        )

    def _build_prior_entries(
        self, ids: dict[str, int], known_translations: Iterable[WordTranslation]
    ) -> list[_Entries]:
        min_counts, max_counts = np.sort(self._frequencies, axis=0)
        shared_stems = np.flatnonzero(min_counts)
        rows = [
            (ids.get(get_stem(s), -1), ids.get(get_stem(t), -1), *probabilities)
            for s, t, *probabilities in known_translations
        ]
        table = np.array([row for row in rows if min(row) >= 0]).reshape(-1, 4)
        stem_ids = [np.concatenate([shared_stems, table[:, side]]).astype(np.int32) for side in (0, 1)]
        # Shared stems with very different frequencies are false cognates, like "des" in German and French.
        shared_counts = _SHARED_STEM_COUNT * min_counts[shared_stems] / max_counts[shared_stems]
        return [
            _Entries(
                stem_ids[side],
                stem_ids[1 - side],
                np.concatenate([shared_counts, _KNOWN_COUNT * table[:, 2 + side]]),
            )
            for side in (0, 1)
        ]

    def _build_predictor(
        self, side: int, training_mask: Flags, links: Links, is_dissimilar: Flags
    ) -> Predictor:
        given, predicted, prior = self._texts[side], self._texts[1 - side], self._priors[side]
        observed = _Entries(
            given.words[links.source], predicted.words[links.target], np.ones(len(links.source))
        )
        entries = _merge_entries(prior, observed)
        totals = np.bincount(given.words, training_mask, self._size) + _UNLINKED_COUNT
        totals += np.bincount(prior.given, prior.counts, self._size)
        is_kept = entries.counts >= _MIN_PROBABILITY * totals[entries.given]
        entries = _Entries(entries.given[is_kept], entries.predicted[is_kept], entries.counts[is_kept])

        # Subtract each sentence's own contribution to the counts of its stems.
        sentence = given.get_sentence_indices()
        group = rank_keys(sentence.astype(np.int64) * self._size + given.words)[0]
        linked_stems, is_self_link = np.zeros(len(group), np.int32), np.zeros(len(group), np.bool_)
        linked_stems[links.source], is_self_link[links.source] = observed.predicted, is_dissimilar
        is_excluded = training_mask.copy()
        is_excluded[links.source] = is_dissimilar
        scales = 1 / (totals[given.words] - np.bincount(group, is_excluded)[group])
        self_link_probabilities = is_self_link * np.bincount(group)[group] * scales
        explained = (
            np.bincount(entries.given, entries.counts, self._size)[given.words] * scales
            - self_link_probabilities
        )
        backgrounds = np.bincount(sentence, 1 - explained, given.size)
        return Predictor(
            given,
            predicted,
            compute_offsets(np.bincount(entries.given, minlength=self._size)),
            entries.predicted,
            entries.counts.astype(np.float32),
            scales.astype(np.float32),
            linked_stems,
            self_link_probabilities.astype(np.float32),
            np.maximum(backgrounds, _MIN_BACKGROUND * given.get_lengths()),
            ((len(predicted.words) + _UNSEEN_TOKENS) / np.maximum(self._frequencies[1 - side], 1)).astype(
                np.float32
            ),
        )


def _merge_entries(*tables: Sequence[Array]) -> _Entries:
    """Return the entries of `tables` sorted, with the counts of each stem pair summed."""
    given, predicted, counts = (np.concatenate([table[column] for table in tables]) for column in range(3))
    entry_ids, first_indices = rank_keys(given.astype(np.int64) << 31 | predicted)
    return _Entries(given[first_indices], predicted[first_indices], np.bincount(entry_ids, counts))


def compute_word_evidence(predictor: Predictor, band: Band) -> Floats:
    """Return [nodes of `band`, MAX_BEAD_SIZE] log-likelihood ratios under `predictor`.

    Each is that of the sentence after the node's column, given the 1, 2, … sentences before its row.
    """
    evidence = np.zeros((band.size, MAX_BEAD_SIZE), np.float32)
    recent = np.zeros((len(predictor.inverse_frequencies), MAX_BEAD_SIZE), np.float32)
    _fill_word_evidence(predictor, band, recent, np.empty((3, MAX_BEAD_SIZE)), evidence)
    return evidence


@kernel
def _fill_word_evidence(
    predictor: Predictor, band: Band, recent: Floats, scratch: Doubles, evidence: Floats
) -> None:
    """Fill in `evidence` for `compute_word_evidence`.

    `recent[stem, sentence % MAX_BEAD_SIZE]` is the sum of p(stem | token) over a recent given sentence.
    """
    given, predicted = predictor.given.offsets, predictor.predicted.offsets
    backgrounds, inverse_lengths, products = scratch[0], scratch[1], scratch[2]
    for row in range(band.first_row + 1, band.first_row + len(band.starts)):
        if row - MAX_BEAD_SIZE > band.first_row:
            _update_recent_sums(predictor, row - 1 - MAX_BEAD_SIZE, recent, False)
        _update_recent_sums(predictor, row - 1, recent, True)
        span_count, background = min(MAX_BEAD_SIZE, row - band.first_row), 0.0
        for distance in range(span_count):
            background += predictor.backgrounds[row - 1 - distance]
            tokens = given[row] - given[row - 1 - distance]
            inverse_lengths[distance] = 1 / max(tokens, 1)
            backgrounds[distance] = background / tokens if tokens else 1.0
        start = band.starts[row - band.first_row]
        for column in range(start, min(band.stops[row - band.first_row], len(predicted) - 1)):
            log_ratios = evidence[band.offsets[row - band.first_row] + column - start]
            for first in range(predicted[column], predicted[column + 1], _RESCALE_INTERVAL):
                for distance in range(MAX_BEAD_SIZE):
                    products[distance] = 1.0
                for token in range(first, min(first + _RESCALE_INTERVAL, predicted[column + 1])):
                    stem, total = predictor.predicted.words[token], 0.0
                    for distance in range(MAX_BEAD_SIZE):
                        total += max(recent[stem, (row - 1 - distance) % MAX_BEAD_SIZE], 0)
                        products[distance] *= (
                            backgrounds[distance]
                            + total * inverse_lengths[distance] * predictor.inverse_frequencies[stem]
                        )
                for distance in range(span_count):
                    log_ratios[distance] += math.log(products[distance])


@inlined
def _update_recent_sums(predictor: Predictor, sentence: int, recent: Floats, is_recent: bool) -> None:
    """Add the predictions of `sentence` to `recent` if `is_recent`; otherwise zero those elements."""
    sums = recent[:, sentence % MAX_BEAD_SIZE]
    for token in range(predictor.given.offsets[sentence], predictor.given.offsets[sentence + 1]):
        stem, linked_stem = predictor.given.words[token], predictor.linked_stems[token]
        for entry in range(predictor.offsets[stem], predictor.offsets[stem + 1]):
            predicted_stem = predictor.stems[entry]
            sums[predicted_stem] = (
                sums[predicted_stem] + predictor.counts[entry] * predictor.scales[token] if is_recent else 0
            )
        sums[linked_stem] = sums[linked_stem] - predictor.self_link_probabilities[token] if is_recent else 0
