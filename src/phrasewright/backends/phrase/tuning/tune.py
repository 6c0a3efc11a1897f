"""The tuning loop: decode the dev set, merge the n-best lists into a pool, optimize, and repeat."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from phrasewright.backends.phrase.decoder.decoder import Batch, Decoder
from phrasewright.backends.phrase.decoder.derivations import find_copied_words
from phrasewright.backends.phrase.decoder.features import DISTORTION, FEATURES, UNTUNED, build_weight_vector
from phrasewright.backends.phrase.decoder.model import Models
from phrasewright.backends.phrase.tuning.mert import optimize_mert
from phrasewright.backends.phrase.tuning.mira import optimize_mira
from phrasewright.backends.phrase.tuning.pool import NBestPool, merge_pools, pad_to_lanes
from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import Floats, Ints, compute_offsets
from phrasewright.metrics.bleu_kernel import compute_bleu_statistics
from phrasewright.runtime.threads import split_into_shards
from phrasewright.runtime.workers import Workers
from phrasewright.settings.search import SearchSettings
from phrasewright.settings.tuning import TuningSettings

_MIRA_SCALE = 25.0  # MIRA trades model score against matched words; the L1 norm converges near this
_MAX_RELATIVE_STEP = 0.2  # per round, relative to the L1 norm of the weights
_AVERAGED_ROUNDS = 2
# N-best lists have few long reorderings, so an optimizer underestimates the distortion penalty.
_MIN_DISTORTION_WEIGHT = 0.03
_TOKENS_PER_SHARD = 500


class DevSet(NamedTuple):
    """An encoded dev set. Reference words have target ids; out-of-vocabulary words have additional ids."""

    batch: Batch
    copied_word_ids: Ints  # each source token's id among the reference words
    references: Sentences


def tune_weights(
    models: Models,
    dev: DevSet,
    initial_weights: Mapping[str, float],
    settings: tuple[TuningSettings, SearchSettings],
    seed: int,
    workers: Workers,
    report_progress: Callable[[float], None],
) -> dict[str, float]:
    """Tune `initial_weights` on `dev`, and return the new weights with an L1 norm of 1.

    Untuned features keep their initial values. `report_progress` receives the completed fraction of rounds.
    """
    tuning, search = settings
    tunable_mask = pad_to_lanes(
        build_weight_vector({name: 1.0 for name in initial_weights if name not in UNTUNED})
    )
    weights = pad_to_lanes(build_weight_vector(initial_weights)) * tunable_mask * _MIRA_SCALE
    rng = np.random.default_rng(seed)
    pool = None
    round_weights = []

    def to_named_weights(vector: Floats) -> dict[str, float]:
        vector = vector / np.abs(vector).sum()
        return {
            name: initial_weights[name] if name in UNTUNED else float(vector[FEATURES.index(name)])
            for name in initial_weights
        }

    for round_index in range(tuning.rounds):
        round_pool = _decode_dev_set(
            Decoder(models, to_named_weights(weights), search, tuning.n_best), dev, workers
        )
        round_pool = round_pool._replace(features=round_pool.features * tunable_mask)
        pool = merge_pools(pool, round_pool) if pool else round_pool
        if tuning.tuner == "mert":
            proposed = optimize_mert(pool, weights / np.abs(weights).sum(), rng, workers.cores)
        else:
            proposed = optimize_mira(pool, weights, rng, workers.cores)
        weights = _limit_step(weights, proposed)
        weights[DISTORTION] = max(weights[DISTORTION], _MIN_DISTORTION_WEIGHT * np.abs(weights).sum())
        round_weights.append(weights / np.abs(weights).sum())
        report_progress((round_index + 1) / tuning.rounds)
    return to_named_weights(np.mean(round_weights[-_AVERAGED_ROUNDS:], axis=0))


def _limit_step(old: Floats, new: Floats) -> Floats:
    """Return `old`, rescaled to the norm of `new` and moved toward it by at most `_MAX_RELATIVE_STEP`.

    The pool only approximates the search space near the weights that produced it, so long steps are
    unreliable.
    """
    norm = np.abs(new).sum()
    old = old * norm / np.abs(old).sum()
    return old + (new - old) * min(1, _MAX_RELATIVE_STEP * norm / (np.abs(new - old).sum() + 1e-9))


def _decode_dev_set(decoder: Decoder, dev: DevSet, workers: Workers) -> NBestPool:
    parts = workers.map(
        partial(_decode_shard, decoder, dev), split_into_shards(dev.batch.source.offsets, _TOKENS_PER_SHARD)
    )
    return NBestPool(
        compute_offsets(np.concatenate([np.diff(part.offsets) for part in parts])),
        np.concatenate([part.features for part in parts]),
        np.concatenate([part.statistics for part in parts]),
    )


def _decode_shard(decoder: Decoder, dev: DevSet, shard: tuple[int, int]) -> NBestPool:
    indices = np.arange(*shard, dtype=np.int32)
    decoded = decoder.decode(dev.batch.select_sentences(indices))
    first_token = np.repeat(
        dev.batch.source.offsets[indices], np.diff(decoded.word_offsets[decoded.sentence_offsets])
    )
    words = np.where(
        find_copied_words(decoded),
        dev.copied_word_ids[first_token + decoded.words["anchor"]],
        decoded.words["word"],
    )
    bleu_rows = compute_bleu_statistics(
        Sentences(words, decoded.word_offsets),
        decoded.sentence_offsets,
        dev.references.select_sentences(indices),
    )
    return NBestPool(decoded.sentence_offsets, pad_to_lanes(decoded.features), bleu_rows)
