"""N-gram counts and clipped matches. A line is a list of words, or a string of characters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import or_
from typing import cast

import numpy as np

from phrasewright.corpus.sentences import Sentences, intern_strings
from phrasewright.kernels.arrays import Array, Doubles, compute_offsets
from phrasewright.metrics.base import should_use_kernel

type Line = Sequence[str]
type Ngram = tuple[str, ...]

_SECONDS_PER_NGRAM = 1e-6


def count_ngrams(line: Line, order: int) -> Counter[Ngram]:
    """Return the count of each n-gram of length `order` in `line`."""
    return Counter(zip(*(line[start:] for start in range(order)), strict=False))


def count_clipped_ngrams(line: Line, references: Iterable[Line], order: int) -> Counter[Ngram]:
    """Return the n-gram counts of `line`, each clipped to its maximum count in any of `references`."""
    return count_ngrams(line, order) & reduce(
        or_, (count_ngrams(reference, order) for reference in references)
    )


def get_line_lengths(texts: Sequence[Sequence[Line]]) -> Doubles:
    """Return the length of each line of `texts`, with shape [texts, segments]."""
    return np.array([list(map(len, lines)) for lines in texts], np.float64)


def count_ngram_totals(line_lengths: Array, max_order: int) -> Array:
    """Return the n-gram counts of orders 1 to `max_order` for `line_lengths`, along a new last axis."""
    return np.maximum(line_lengths[..., None] - np.arange(max_order), 0)


def count_matches(
    systems: Sequence[Sequence[Line]], references: Sequence[Sequence[Line]], max_order: int
) -> Doubles:
    """Return the clipped match counts of `systems`, with shape [systems, segments, max_order]."""
    if not should_use_kernel(
        _SECONDS_PER_NGRAM * max_order * get_line_lengths(systems).sum() * len(references)
    ):
        counts = [
            [count_clipped_ngrams(line, reference_lines, order).total() for order in range(1, max_order + 1)]
            for lines in systems
            for line, *reference_lines in zip(lines, *references, strict=True)
        ]
        return np.array(counts, np.float64).reshape(len(systems), -1, max_order)
    from phrasewright.metrics.ngram_kernel import match_ngrams

    hypotheses, reference_ids = encode_by_segment(systems, references)
    matches = match_ngrams(
        hypotheses, np.arange(0, hypotheses.size + 1, len(systems)), reference_ids, max_order
    )
    return matches.reshape(-1, len(systems), max_order).swapaxes(0, 1)


def encode_by_segment(
    systems: Sequence[Sequence[Line]], references: Sequence[Sequence[Line]]
) -> tuple[Sentences, Sentences]:
    """Return `systems` and `references` as ids in segment-major order: all first lines, then all second."""
    lines = list(chain(*zip(*systems, strict=True), *zip(*references, strict=True)))
    if isinstance(lines[0], str):
        code_points = "".join(cast(list[str], lines)).encode("utf-32-le", "surrogatepass")
        words, offsets = (
            np.frombuffer(code_points, "<i4").astype(np.int32),
            compute_offsets(np.fromiter(map(len, lines), np.int64)),
        )
    else:
        (words, offsets), _ = intern_strings(lines)
    hypothesis_count = len(systems) * len(systems[0])
    return (
        Sentences(words[: offsets[hypothesis_count]], offsets[: hypothesis_count + 1]),
        Sentences(words[offsets[hypothesis_count] :], offsets[hypothesis_count:] - offsets[hypothesis_count]),
    )
