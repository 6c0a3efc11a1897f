"""One translation out of several systems' outputs, by minimum Bayes risk (Kumar and Byrne 2004).

Each segment gets the candidate with the highest expected BLEU, in a linear form. The candidates are the
outputs themselves and, unless `select` is set, paths through confusion networks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from phrasewright.backends.phrase.tuning.mert import optimize_mert
from phrasewright.backends.phrase.tuning.pool import NBestPool, pad_to_lanes
from phrasewright.corpus.sentences import Sentences, intern_strings
from phrasewright.errors import InputError
from phrasewright.evaluate import confidence, confusion_network
from phrasewright.kernels.arrays import Array, Doubles, Flags, Floats, Longs, compute_offsets
from phrasewright.metrics.base import Texts
from phrasewright.metrics.bleu_kernel import compute_bleu_statistics
from phrasewright.metrics.scores import check_lengths
from phrasewright.runtime.threads import Cores, split_into_shards
from phrasewright.text.tokens import Tokenizer, TokenKind

MIN_TUNING_LINES = 50

_NETWORK_COUNT = 4
_WORDS_PER_SHARD = 30_000
_DEFAULT_WEIGHTS = (
    0.45,
    -0.15,
    -0.4,
)  # the weights of the gain, the length, and the words beyond the median length
_START, _END = "\nstart", "\nend"  # no token holds a line break at its start
_PAIRED_MARK = regex.compile(r"\s*[\p{Ps}\p{Pe}\p{Pi}\p{Pf}\"¿¡]$")


class _Word(NamedTuple):
    text: str
    surface: str  # as written, with the space before it
    is_fixed: bool  # a number, tag, placeholder, address, bracket or quote


@dataclass(frozen=True)
class _CombinationJob:
    systems: Texts
    outputs: Sentences  # every system's first segment, then every system's second...
    references: Sentences
    has_reference: Flags
    tokenizer: Tokenizer
    select: bool

    def select_outputs(self, segments: Longs) -> Sentences:
        count = len(self.systems)
        return self.outputs.select_sentences((segments[:, None] * count + np.arange(count)).ravel())


def combine(
    systems: Texts,
    reference: Sequence[str] | None = None,
    *,
    select: bool = False,
    language: str | None = None,
    threads: int | None = None,
) -> list[str]:
    """Return the consensus of `systems`, tuned on the non-blank lines of `reference` if it is given.

    With `select`, each result line is one system's line, unchanged.
    """
    reference = _validate_inputs(systems, reference)
    tokenizer, cores = Tokenizer(language or "und"), Cores(threads)
    lines = [line for row in zip(*systems, strict=True) for line in row]
    ids, words = intern_strings(
        [word.text for word in _tokenize_line(line, tokenizer)] for line in (*lines, *reference)
    )
    outputs, references = (
        ids.select_sentences(np.arange(len(lines))),
        ids.select_sentences(np.arange(len(lines), ids.size)),
    )
    job = _CombinationJob(systems, outputs, references, references.get_lengths() > 2, tokenizer, select)
    confidence_model = None
    if len(tuning := np.flatnonzero(job.has_reference)):
        ngrams = confidence.collect_ngrams(job.select_outputs(tuning), references.select_sentences(tuning))
        confidence_model = confidence.fit_confidence_model(ngrams.rows, len(systems))
    shards = [
        np.arange(*shard) for shard in split_into_shards(outputs.offsets[:: len(systems)], _WORDS_PER_SHARD)
    ]
    candidates = cores.map(partial(_generate_candidates, job, confidence_model), shards)
    weights = (
        _tune_weights(job, shards, candidates, cores) if confidence_model else np.array(_DEFAULT_WEIGHTS)
    )
    return [
        line
        for segments, (paths, features) in zip(shards, candidates, strict=True)
        for line in _select_best_lines(job, segments, paths, features @ weights, words)
    ]


def _validate_inputs(systems: Texts, reference: Sequence[str] | None) -> Sequence[str]:
    if not 2 <= len(systems) <= confidence.MAX_SYSTEMS:
        raise InputError(
            f"Give from 2 to {confidence.MAX_SYSTEMS} translations to combine, not {len(systems)}."
        )
    check_lengths(systems, [systems[0] if reference is None else reference])
    if reference is not None and (count := sum(bool(line.strip()) for line in reference)) < MIN_TUNING_LINES:
        raise InputError(
            f"Tuning needs {MIN_TUNING_LINES} lines with a reference, and there are {count}. "
            "Give more, or combine without a reference."
        )
    return [""] * len(systems[0]) if reference is None else reference


def _tokenize_line(line: str, tokenizer: Tokenizer) -> Iterator[_Word]:
    """Yield the words of `line`. Marks keep leading space, which tells opening from closing quotes."""
    yield _Word(_START, "", True)
    end = 0
    for token in tokenizer.tokenize(line):
        surface, end = line[end : token.end], token.end
        if token.kind == TokenKind.MARK:
            yield _Word(surface, surface, _PAIRED_MARK.match(surface) is not None)
        else:
            yield _Word(token.text, surface, token.kind != TokenKind.WORD)
    yield _Word(_END, line[end:], True)


def _generate_candidates(
    job: _CombinationJob, confidence_model: confidence.ConfidenceModel | None, segments: Longs
) -> tuple[confusion_network.Paths, Floats]:
    """Return the candidate paths of `segments`, and their features."""
    outputs, count = job.select_outputs(segments), len(job.systems)
    ngrams = confidence.collect_ngrams(outputs, job.references.select_sentences(segments))
    probabilities = confidence.predict_confidences(
        ngrams, count, confidence_model, job.has_reference[segments]
    )
    # One more match raises log BLEU in inverse proportion to its order's precision.
    order, votes = ngrams.rows["order"], np.bitwise_count(ngrams.rows["voters"])
    precisions = (np.bincount(order, probabilities * votes) + 1) / (np.bincount(order, votes) + 1)
    gains = confusion_network.create_gains(ngrams, probabilities / precisions[order] / confidence.MAX_ORDER)
    paths = confusion_network.Paths(outputs, np.arange(0, outputs.size + 1, count))
    median_lengths = np.median(outputs.get_lengths().reshape(-1, count), axis=1)
    features = _compute_features(paths, gains, median_lengths)
    if job.select:
        return paths, features
    ranking = np.argsort(-(features @ _DEFAULT_WEIGHTS).reshape(-1, count), axis=1, kind="stable")
    paths = confusion_network.find_best_paths(outputs, ranking[:, :_NETWORK_COUNT], gains)
    return paths, _compute_features(paths, gains, median_lengths)


def _compute_features(
    paths: confusion_network.Paths, gains: confusion_network.Gains, median_lengths: Doubles
) -> Floats:
    lengths = paths.texts.get_lengths()
    excess = np.maximum(lengths - np.repeat(median_lengths, np.diff(paths.segment_offsets)), 0)
    return np.column_stack([confusion_network.sum_path_gains(paths, gains), lengths, excess]).astype(
        np.float32
    )


def _strip_boundary_tokens(texts: Sentences) -> Sentences:
    is_word = np.ones(len(texts.words), np.bool_)
    is_word[texts.offsets[:-1]] = is_word[texts.offsets[1:] - 1] = False
    return Sentences(texts.words[is_word], compute_offsets(texts.get_lengths() - 2))


def _tune_weights(
    job: _CombinationJob,
    shards: list[Longs],
    candidates: list[tuple[confusion_network.Paths, Floats]],
    cores: Cores,
) -> Floats:
    """Return the feature weights with the highest BLEU on the segments that have a reference."""
    counts, features, rows = [], [], []
    for segments, (paths, values) in zip(shards, candidates, strict=True):
        is_tuning_segment, sizes = job.has_reference[segments], np.diff(paths.segment_offsets)
        is_tuning_path = np.repeat(is_tuning_segment, sizes)
        counts.append(sizes[is_tuning_segment])
        features.append(values[is_tuning_path])
        texts, references = (
            paths.texts.select_sentences(is_tuning_path),
            job.references.select_sentences(segments[is_tuning_segment]),
        )
        rows.append(
            compute_bleu_statistics(
                _strip_boundary_tokens(texts),
                compute_offsets(sizes[is_tuning_segment]),
                _strip_boundary_tokens(references),
            )
        )
    pool = NBestPool(
        compute_offsets(np.concatenate(counts)), pad_to_lanes(np.vstack(features)), np.vstack(rows)
    )
    return optimize_mert(
        pool, pad_to_lanes(np.array(_DEFAULT_WEIGHTS, np.float32)), np.random.default_rng(0), cores
    )[: len(_DEFAULT_WEIGHTS)]


def _select_best_lines(
    job: _CombinationJob,
    segments: Longs,
    paths: confusion_network.Paths,
    scores: Array,
    vocabulary: list[str],
) -> Iterator[str]:
    """Yield each segment's best candidate whose fixed tokens equal one system's, in order."""
    for segment, (first, end) in zip(segments, pairwise(paths.segment_offsets), strict=True):
        outputs = [list(_tokenize_line(system[segment], job.tokenizer)) for system in job.systems]
        for path in first + np.argsort(-scores[first:end], kind="stable"):
            ids = paths.texts.words[paths.texts.offsets[path] : paths.texts.offsets[path + 1]]
            if (line := _detokenize([vocabulary[word] for word in ids], outputs)) is not None:
                yield line
                break


def _detokenize(texts: list[str], outputs: list[list[_Word]]) -> str | None:
    """Join `texts` with the spacing of `outputs`; return None if no output has its fixed tokens."""
    for output in outputs:
        if [word.text for word in output] == texts:
            return "".join(word.surface for word in output)
    words_by_bigram = {
        (left.text, word.text): word for output in outputs[::-1] for left, word in pairwise(output)
    }
    words = [words_by_bigram[pair] for pair in pairwise(texts)]
    fixed_words = [
        [word.text for word in sequence if word.is_fixed]
        for sequence in (words, *(sequence[1:] for sequence in outputs))
    ]
    return "".join(word.surface for word in words) if fixed_words[0] in fixed_words[1:] else None
