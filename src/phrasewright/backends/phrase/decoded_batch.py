"""Convert the decoder's flat arrays to the words and phrases of each segment."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from operator import mul
from typing import Any, NamedTuple

from phrasewright.backends.phrase.decoder.derivations import Derivations, find_copied_words
from phrasewright.backends.phrase.decoder.features import FEATURES
from phrasewright.backends.phrase.decoder.options import COPY, FIRST_PROVIDED
from phrasewright.backends.phrase.table.table import ORIENTATIONS, decode_links
from phrasewright.backends.protocol import Hypothesis, PhraseStep
from phrasewright.kernels.arrays import Floats
from phrasewright.segments.options import Origin, TranslationOption
from phrasewright.segments.postprocessing import TargetWords
from phrasewright.segments.source import SourceSegment


class FeatureNamer(NamedTuple):
    """The feature weights of one run, and each feature's column in the decoder's arrays."""

    weights: dict[str, float]
    columns: list[int]

    @classmethod
    def from_weights(cls, weights: Mapping[str, float]) -> FeatureNamer:
        """Return the namer of the features that have `weights`."""
        return cls(dict(weights), [FEATURES.index(name) for name in weights])

    def name_features(self, values: Floats) -> tuple[dict[str, float], float]:
        """Return the decoder's feature `values` by name, and their weighted sum."""
        named = dict(zip(self.weights, values[self.columns].tolist(), strict=True))
        return named, sum(map(mul, named.values(), self.weights.values(), strict=True))


class Candidate(NamedTuple):
    """One translation of a whole segment."""

    derivations: list[int]  # one for each piece
    output: TargetWords


class DecodedBatch:
    """A batch's derivations as lists, which Python slices much faster than arrays.

    A segment's translation is one derivation for each of its pieces.
    """

    def __init__(self, arrays: Derivations) -> None:
        self.arrays = arrays
        self.sentence_offsets: list[int] = arrays.sentence_offsets.tolist()
        self._step_offsets, self._step_rows = arrays.step_offsets.tolist(), arrays.steps.tolist()
        self._link_masks = arrays.words["links"].tolist()
        self._word_offsets = arrays.word_offsets.tolist()
        self._word_ids, self._anchors = arrays.words["word"].tolist(), arrays.words["anchor"].tolist()
        self._is_linked, self._is_copied = (
            (arrays.words["links"] != 0).tolist(),
            find_copied_words(arrays).tolist(),
        )

    def list_candidates(self, segment: SourceSegment, pieces: range) -> list[Candidate]:
        """Return a segment's translations, best first. The n-th joins the n-th, or last, of each piece."""
        ranges = [self.sentence_offsets[piece : piece + 2] for piece in pieces]
        count = max((end - first for first, end in ranges), default=1)
        ranked = ([min(first + rank, end - 1) for first, end in ranges] for rank in range(count))
        return [
            Candidate(derivations, self.build_target_words(segment, derivations)) for derivations in ranked
        ]

    def build_target_words(self, segment: SourceSegment, derivations: Sequence[int]) -> TargetWords:
        """Return the target words of `derivations`, which has one derivation per piece of `segment`."""
        output = TargetWords([], [], [], [], [], [])
        for derivation, piece_start in zip(derivations, segment.piece_offsets, strict=False):
            if piece_start == segment.line_offsets[len(output.line_offsets)]:
                output.line_offsets.append(len(output.word_ids))
            words = slice(self._word_offsets[derivation], self._word_offsets[derivation + 1])
            output.word_ids.extend(self._word_ids[words])
            output.anchors.extend([anchor + piece_start for anchor in self._anchors[words]])
            output.is_linked.extend(self._is_linked[words])
            output.is_copied.extend(self._is_copied[words])
        output.line_offsets.append(len(output.word_ids))
        if segment.options:
            output.options.extend(
                (word_index, option)
                for _, _, word_index, option in self._iter_steps(segment, derivations)
                if option
            )
        return output

    def build_hypothesis(
        self, segment: SourceSegment, candidate: Candidate, namer: FeatureNamer
    ) -> Hypothesis:
        """Return `candidate` with its score, and with the data from which its steps can be listed."""
        derivations, words = candidate
        features, score = namer.name_features(self.arrays.features[derivations].sum(axis=0))
        pieces = []
        for derivation, piece_start in zip(derivations, segment.piece_offsets, strict=False):
            steps = slice(*self._step_offsets[derivation : derivation + 2])
            masks = self._link_masks[slice(*self._word_offsets[derivation : derivation + 2])]
            pieces.append((piece_start, self._step_rows[steps], self.arrays.step_features[steps], masks))
        return Hypothesis(words, score, features, partial(_list_steps, pieces, words.options, namer))

    def iter_options(
        self, segment: SourceSegment, derivations: Sequence[int]
    ) -> Iterator[tuple[tuple[int, int], int, TranslationOption | None]]:
        """Yield the source span, table entry and provided option of each step, in target order."""
        for step, piece_start, _, option in self._iter_steps(segment, derivations):
            start, end, entry, _, _ = self._step_rows[step]
            yield (piece_start + start, piece_start + end), entry, option

    def _iter_steps(
        self, segment: SourceSegment, derivations: Sequence[int]
    ) -> Iterator[tuple[int, int, int, TranslationOption | None]]:
        """Yield the index, piece start, first target word index and provided option of each step."""
        word_index = 0
        for piece, derivation in enumerate(derivations):
            first, end = self._step_offsets[derivation : derivation + 2]
            options = segment.get_piece_options(piece)
            for step, (_, _, entry, length, _) in enumerate(self._step_rows[first:end], first):
                yield (
                    step,
                    segment.piece_offsets[piece],
                    word_index,
                    options[FIRST_PROVIDED - entry] if entry <= FIRST_PROVIDED else None,
                )
                word_index += length


def _list_steps(
    pieces: Sequence[tuple[int, list[Any], Floats, list[int]]],
    options: Sequence[tuple[int, TranslationOption]],
    namer: FeatureNamer,
) -> list[PhraseStep]:
    """Return the steps of a hypothesis that took `options`.

    Each of `pieces` is its first source token, its STEP rows, their features, and its words' link masks.
    """
    steps, used_options = [], (option for _, option in options)
    for piece_start, rows, feature_rows, masks in pieces:
        word_index = 0
        for (start, end, entry, length, orientation), values in zip(rows, feature_rows, strict=True):
            option = next(used_options) if entry <= FIRST_PROVIDED else None
            origin: Origin = option.origin if option else "copied" if entry == COPY else "table"
            links = decode_links(masks[word_index : word_index + length])
            fields = piece_start + start, piece_start + end, length, links, ORIENTATIONS[orientation], origin
            steps.append(PhraseStep(*fields, *namer.name_features(values), option))
            word_index += length
    return steps
