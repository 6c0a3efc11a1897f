"""Word translation probabilities in both directions, from expected link counts.

A word's distribution has a Dirichlet prior centred on that of its stem, which smooths a rare form towards the
more frequent forms of that stem. Similarly spelt words get extra counts and a higher probability.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phrasewright.align.cooccurrence import WordPairs
from phrasewright.align.posteriors import COUNT_UNIT
from phrasewright.corpus.sentences import Sentences, intern_strings
from phrasewright.kernels.arrays import Array, Doubles, Floats, Ints, Longs, sort_into_runs
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.intrinsics import count_bits
from phrasewright.kernels.jit import inlined, kernel
from phrasewright.runtime.threads import Cores, split_into_shards
from phrasewright.text.search import strip_accents
from phrasewright.text.stems import get_prefix_stem

_SKETCH_WORDS = 4  # a word's letter pairs are hashed into this many 64-bit words
_PAIRS_PER_SHARD = 200_000


class Prior(NamedTuple):
    """The smoothing hyperparameters of the lexicon."""

    stem_weight: float = 8.0  # the weight, in observations, of the stem's distribution
    smoothing: float = 1.0  # the weight of the other side's word frequencies in a stem's distribution
    similarity_bonus: float = 30.0  # the factor on the probability of identical words
    min_similarity: float = 0.35  # the Dice coefficient of letter pairs at which the bonus starts
    discount: float = 0.5  # approximately the amount subtracted from a large count


class VocabularyFeatures(NamedTuple):
    """The stem, frequency and spelling features of one language's words."""

    stem: Ints  # [words]
    probability_given_stem: Floats  # [words] p(word | stem)
    stem_probability: Floats  # [stems] p(stem)
    sketch: Longs  # [words, _SKETCH_WORDS]


class LinkTotals(NamedTuple):
    """The link counts of one language's words and stems."""

    words: Array
    stems: Array


def compute_vocabulary_features(text: Sentences, words: Sequence[str]) -> VocabularyFeatures:
    """Return the features of the vocabulary `words`, with frequencies counted in `text`."""
    unaccented = list(map(strip_accents, words))
    stems = intern_strings([[get_prefix_stem(word) if word.isalpha() else word for word in unaccented]])[
        0
    ].words
    counts = np.bincount(text.words, minlength=len(words)) + 1e-3
    stem_counts = np.bincount(stems, counts)
    letters = np.frombuffer(
        "".join(f" {word}" for word in unaccented).encode("utf-32-le", "replace"), np.int32
    )
    sketch = np.zeros((len(words), _SKETCH_WORDS), np.int64)
    _sketch_words(letters, np.array([len(word) + 1 for word in unaccented], np.int64), sketch)
    probabilities_given_stem, frequencies = counts / stem_counts[stems], stem_counts / stem_counts.sum()
    return VocabularyFeatures(
        stems, probabilities_given_stem.astype(np.float32), frequencies.astype(np.float32), sketch
    )


@kernel
def _sketch_words(letters: Ints, lengths: Longs, sketch: Longs) -> None:
    start = 0
    for word, length in enumerate(lengths):
        for position in range(start + 1, start + length):
            bit = mix_hash(mix_hash(0, letters[position - 1]), letters[position]) >> 8
            sketch[word, (bit >> 6) % _SKETCH_WORDS] |= 1 << (bit & 63)
        start += length


@inlined
def _compute_similarity(first: Longs, second: Longs) -> float:
    """Return the Dice coefficient of the letter bigram sketches `first` and `second`."""
    shared_bits = total_bits = 0
    for part in range(_SKETCH_WORDS):
        shared_bits += count_bits(first[part] & second[part])
        total_bits += count_bits(first[part]) + count_bits(second[part])
    return 2 * shared_bits / max(total_bits, 1)


class Lexicon:
    """Lexical translation probabilities.

    `probabilities[pair]` is (p(target | source), p(source | target)), multiplied by the spelling bonus.
    """

    def __init__(
        self, pairs: WordPairs, sides: tuple[VocabularyFeatures, VocabularyFeatures], cores: Cores
    ) -> None:
        self.probabilities = np.empty((len(pairs.target), 2), np.float32)
        self._pairs, self._sides, self._cores = pairs, sides, cores
        words_by_stem, self._stem_runs = sort_into_runs(sides[0].stem)
        self._words_by_stem = words_by_stem.astype(np.int32)
        cumulative_pairs = np.concatenate([[0], np.cumsum(np.diff(pairs.offsets)[self._words_by_stem])])
        self._shards = split_into_shards(cumulative_pairs[self._stem_runs], _PAIRS_PER_SHARD)
        self.update_probabilities(np.zeros(len(pairs.target), np.int64))

    def update_probabilities(self, counts: Longs) -> None:
        """Re-estimate `probabilities` from the expected `counts` of the word pairs (the M-step)."""
        by_word = tuple(np.zeros(len(side.stem)) for side in self._sides)
        _sum_counts(self._pairs, counts, by_word[0], by_word[1])
        source, target = (
            LinkTotals(words, np.bincount(side.stem, words))
            for side, words in zip(self._sides, by_word, strict=True)
        )

        def update_shard(shard: tuple[int, int]) -> None:
            stems = Sentences(self._words_by_stem, self._stem_runs[shard[0] : shard[1] + 1])
            scratch = np.zeros(len(target.stems))
            _estimate_probabilities(
                self._pairs,
                counts,
                stems,
                self._sides,
                (source, target),
                Prior(),
                scratch,
                self.probabilities,
            )

        self._cores.map(update_shard, self._shards)


@kernel
def _sum_counts(pairs: WordPairs, counts: Longs, by_source: Doubles, by_target: Doubles) -> None:
    for word in range(len(by_source)):
        for pair in range(pairs.offsets[word], pairs.offsets[word + 1]):
            if counts[pair]:
                by_source[word] += counts[pair] / COUNT_UNIT
                by_target[pairs.target[pair]] += counts[pair] / COUNT_UNIT


@inlined
def _compute_conditional(
    counts: tuple[float, float],
    given: int,
    emitted: int,
    sides: tuple[VocabularyFeatures, VocabularyFeatures],
    totals: LinkTotals,
    prior: Prior,
) -> float:
    """Return p(`emitted` | `given`). `counts` is that of the word pair and that of the stem pair."""
    given_side, emitted_side = sides
    background = prior.smoothing * emitted_side.stem_probability[emitted_side.stem[emitted]]
    by_stem = (counts[1] + background) / (totals.stems[given_side.stem[given]] + prior.smoothing)
    expected = prior.stem_weight * by_stem * emitted_side.probability_given_stem[emitted]
    return (counts[0] + expected) / (totals.words[given] + prior.stem_weight)


@inlined
def _discount_count(count: float, discount: float) -> float:
    """Return about exp(digamma(`count`)), the variational Bayes update: small counts shrink most."""
    return count * count / (count + discount + 1e-9)


@kernel
def _estimate_probabilities(
    pairs: WordPairs,
    counts: Longs,
    stems: Sentences,
    sides: tuple[VocabularyFeatures, VocabularyFeatures],
    totals: tuple[LinkTotals, LinkTotals],
    prior: Prior,
    stem_counts: Doubles,
    probabilities: Floats,
) -> None:
    """Set `probabilities` for the pairs of the source words in `stems`, which groups them by stem.

    `stem_counts` is scratch space, indexed by target stem.
    """
    source, target = sides
    for stem in range(len(stems.offsets) - 1):
        words = stems.words[stems.offsets[stem] : stems.offsets[stem + 1]]
        for word in words:
            for pair in range(pairs.offsets[word], pairs.offsets[word + 1]):
                stem_counts[target.stem[pairs.target[pair]]] += counts[pair] / COUNT_UNIT
        for word in words:
            for pair in range(pairs.offsets[word], pairs.offsets[word + 1]):
                target_word = pairs.target[pair]
                discounted_counts = (
                    _discount_count(counts[pair] / COUNT_UNIT, prior.discount),
                    _discount_count(stem_counts[target.stem[target_word]], prior.discount),
                )
                excess = max(
                    0.0,
                    _compute_similarity(source.sketch[word], target.sketch[target_word])
                    - prior.min_similarity,
                )
                bonus = 1 + prior.similarity_bonus * excess / (1 - prior.min_similarity)
                probabilities[pair, 0] = (
                    bonus
                    * _compute_conditional(discounted_counts, word, target_word, sides, totals[0], prior)
                    + 1e-9
                )
                probabilities[pair, 1] = (
                    bonus
                    * _compute_conditional(
                        discounted_counts, target_word, word, (target, source), totals[1], prior
                    )
                    + 1e-9
                )
        for word in words:
            for pair in range(pairs.offsets[word], pairs.offsets[word + 1]):
                stem_counts[target.stem[pairs.target[pair]]] = 0
