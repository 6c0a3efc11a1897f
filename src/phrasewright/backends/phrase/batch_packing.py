"""Pack source segments and their options into the decoder's arrays."""

from collections.abc import Sequence
from itertools import chain, pairwise
from struct import Struct

import numpy as np

from phrasewright.backends.phrase.decoder.context import TARGET_WORD
from phrasewright.backends.phrase.decoder.decoder import Batch
from phrasewright.backends.phrase.decoder.features import CORRECTION, GUESS, MEMORY_MATCH, TERM
from phrasewright.backends.phrase.decoder.provided_options import PROVIDED_OPTION, ProvidedOptions
from phrasewright.backends.phrase.senses.model import SenseModel, predict_senses
from phrasewright.backends.phrase.table.table import REORDERING
from phrasewright.corpus.sentences import Sentences
from phrasewright.kernels.arrays import compute_offsets
from phrasewright.segments.options import BINDING_ORIGINS, GUESS_ORIGINS, Origin, TranslationOption
from phrasewright.segments.source import SourceSegment

_FEATURES: dict[Origin, int] = {
    "match": MEMORY_MATCH,
    "copied": MEMORY_MATCH,
    "correction": CORRECTION,
    **dict.fromkeys(BINDING_ORIGINS, TERM),
    **dict.fromkeys(GUESS_ORIGINS, GUESS),
}
# The fields of PROVIDED_OPTION and of TARGET_WORD. NumPy is several times slower to fill records from tuples.
_pack_option, _pack_word = Struct(f"=5if2i{len(REORDERING)}f").pack, Struct("=3if").pack


def pack_segments(segments: Sequence[SourceSegment], senses: SenseModel) -> Batch:
    """Return a batch with each piece of each of `segments` as one sentence."""
    lengths = [end - first for segment in segments for first, end in pairwise(segment.piece_offsets)]
    offsets = compute_offsets(np.array(lengths, np.int64))
    words, copies, rules = (
        np.fromiter(
            chain.from_iterable(getattr(segment, field) for segment in segments), np.int32, offsets[-1]
        )
        for field in ("word_ids", "copy_ids", "movement_rules")
    )
    return Batch(Sentences(words, offsets), copies, rules, predict_senses(senses, Sentences(words, offsets)))


def pack_segment_options(
    segments: Sequence[SourceSegment], default_reordering: Sequence[float]
) -> ProvidedOptions:
    """Return the options of `segments`, in step with `pack_segments`."""
    pieces = [
        (start, segment.options and segment.get_piece_options(piece))
        for segment in segments
        for piece, start in enumerate(segment.piece_offsets[:-1])
    ]
    excluded = [[*segment.excluded_entries] for segment in segments for _ in segment.piece_offsets[1:]]
    return pack_options(pieces, Sentences.from_lists(excluded), default_reordering)


def pack_options(
    pieces: Sequence[tuple[int, Sequence[TranslationOption]]],
    excluded: Sentences,
    default_reordering: Sequence[float] = (),
) -> ProvidedOptions:
    """Return the arrays for `pieces`, each the index of its first token and its options.

    `excluded` has each piece's excluded table entries. An option without a reordering gets the default.
    """
    rows, words, offsets = [], list[bytes](), [0]
    for piece_start, options in pieces:
        for start, end, option_words, origin, score, reordering, _, _, _ in options:
            feature = _FEATURES[origin]
            fields = start - piece_start, end - piece_start, len(words), len(option_words), feature, score
            rows.append(
                _pack_option(*fields, feature == GUESS, feature == TERM, *(reordering or default_reordering))
            )
            for word, links, floor, _, _ in option_words:
                words.append(_pack_word(word, links, 0, floor))
        offsets.append(len(rows))
    arrays = (
        np.frombuffer(bytearray().join(rows), PROVIDED_OPTION),
        np.frombuffer(bytearray().join(words), TARGET_WORD),
    )
    return ProvidedOptions(np.array(offsets), *arrays, excluded)
