"""Compile a correction into flat arrays: its extractable spans, and the default translations it rejects."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from phrasewright.adaptation.linking import Linker
from phrasewright.adaptation.word_forms import MIN_SHARED_PREFIX
from phrasewright.backends.phrase.batch_packing import pack_segments
from phrasewright.backends.phrase.decoder.decoder import Decoder
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.option_providers.example import (
    AlignedExample,
    TargetToken,
    compute_token_keys,
)
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.kernels.arrays import Doubles, Records
from phrasewright.segments.preprocessing import preprocess
from phrasewright.segments.source import SourceSegment
from phrasewright.storage.memory import StoredSegment

MAX_PHRASE_LENGTH = 7  # source tokens; a longer one is a fuzzy match, or several phrases
_DOMINANT_PROBABILITY = 0.5  # from this probability, rejecting a translation has full weight
_REJECTION_EXPONENTS = np.array([[3.0], [1.5]])  # discount by count: of draft words, of best entries

# The target span of one source phrase. A correction has at most MAX_LINKED_LENGTH tokens: a byte each.
# LEFT and RIGHT count the unlinked words that it may include; BACKWARD and FORWARD are its orientations.
FIRST, END, LEFT, RIGHT, BACKWARD, FORWARD = range(6)
SOURCE_TOKEN = np.dtype(
    [
        ("key", np.int32),
        ("rejection", np.float32),  # from 0 to 1: how strongly the user rejected its default translation
        ("is_paraphrased", np.uint8),
        (
            "spans",
            np.uint8,
            (MAX_PHRASE_LENGTH, FORWARD + 1),
        ),  # of the phrases that begin here; END is 0 for none
    ],
    align=True,
)


class CompiledCorrection(NamedTuple):
    """The source token records and target tokens of one correction."""

    source: Records  # SOURCE_TOKEN; empty if the pair is too long to link
    target: list[TargetToken]


def compile_correction(
    correction: StoredSegment, model: Model, linker: Linker, decoder: Decoder
) -> CompiledCorrection:
    """Return the compiled form of `correction`. `decoder` has the weights of `model`."""
    segment = preprocess(correction.source, model.source, model.target)
    example = AlignedExample(segment, correction.target, linker, allows_omissions=False)
    if not example.tokens:
        return CompiledCorrection(np.zeros(0, SOURCE_TOKEN), [])
    size = len(segment.tokens)
    source = np.zeros(size, SOURCE_TOKEN)
    source["key"] = compute_token_keys(segment)
    source["is_paraphrased"][list(example.paraphrased)] = True
    source["rejection"] = _measure_rejection(
        model, segment, example, _decode_draft_words(model, decoder, segment)
    )
    spans = source["spans"]
    # An unlinked word at a phrase's edge was translated outside the phrase, or not at all.
    is_dropped = [
        model.source.is_content_word(token.text) and not example.list_linked_words(index)
        for index, token in enumerate(segment.tokens)
    ]
    for start in range(size):
        for end in example.list_span_ends(start, min(start + MAX_PHRASE_LENGTH, size)):
            if is_dropped[start] or is_dropped[end - 1]:
                continue
            minimal, *_, widest = [*example.iter_span_pairs(start, end)] * 2
            margins = minimal.target_start - widest.target_start, widest.target_end - minimal.target_end
            spans[start, end - start - 1] = (
                minimal.target_start,
                minimal.target_end,
                *margins,
                *example.compute_orientations(minimal),
            )
    return CompiledCorrection(source, example.tokens)


def _decode_draft_words(model: Model, decoder: Decoder, segment: SourceSegment) -> list[list[str]]:
    """Return, for each source token, the words that the phrase table alone gives it in this sentence."""
    drafted: list[list[str]] = [[] for _ in segment.tokens]
    if len(segment.piece_offsets) == 2:
        words = decoder.decode(pack_segments([segment], model.extras.senses)).words
        for word, links, anchor, _ in words.tolist():
            if links and word >= FIRST_WORD:
                drafted[anchor].append(model.target.vocabulary.words[word])
    return drafted


def _measure_rejection(
    model: Model, segment: SourceSegment, example: AlignedExample, drafted: list[list[str]]
) -> Doubles:
    """Return, from 0 to 1 for each source token, how firmly a correction rejects the engine's translation.

    That is the `drafted` one or the best table entry, as retraining makes the draft follow the correction.
    """
    correction_stems = _get_stems(model, (text for _, _, text, _ in example.tokens))
    rejected = np.zeros((2, len(drafted)))
    for index, token in enumerate(segment.tokens):
        if (
            linked_stems := _get_stems(model, example.list_linked_words(index))
        ) and model.source.is_content_word(token.text):
            probability, best_words = max(model.list_translations([segment.word_ids[index]]), default=(0, ()))
            if (stems := _get_stems(model, drafted[index])) and stems.isdisjoint(correction_stems):
                rejected[0, index] = 1
            if (stems := _get_stems(model, best_words)) and stems.isdisjoint(linked_stems):
                rejected[1, index] = min(1, probability / _DOMINANT_PROBABILITY)
    # Many rejected words are a free translation, and count less.
    return (rejected / np.maximum(rejected.sum(axis=1, keepdims=True), 1) ** _REJECTION_EXPONENTS).max(axis=0)


def _get_stems(model: Model, texts: Iterable[str]) -> set[str]:
    """Return the beginning of each content word, so that another form of a word is no rejection."""
    return {text[:MIN_SHARED_PREFIX].lower() for text in texts if model.target.is_content_word(text)}
