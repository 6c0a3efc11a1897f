"""The first training stage: convert the user's text to filtered, truecased sentences of word ids."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from phrasewright.adaptation.fuzzy_index import FuzzyIndex, build_index
from phrasewright.adaptation.matching import hash_corpus
from phrasewright.backends.phrase.trained_segments import TrainedSegments, compute_checksum
from phrasewright.backends.phrase.training.checkpoints import Checkpoints, ReportProgress
from phrasewright.backends.phrase.training.training_data import TrainingData
from phrasewright.corpus.cleaning import find_unusable_pairs
from phrasewright.corpus.packed_strings import PackedStrings
from phrasewright.corpus.sentences import Sentences, intern_strings
from phrasewright.corpus.tokenised import TokenisedCorpus, tokenise_corpus
from phrasewright.corpus.truecase import truecase_corpus
from phrasewright.corpus.vocabulary import FIRST_WORD, Vocabulary
from phrasewright.errors import InputError
from phrasewright.kernels.arrays import Array, Flags, Ints, compute_offsets
from phrasewright.runtime.threads import split_into_shards
from phrasewright.runtime.workers import Workers
from phrasewright.segments.language import Language
from phrasewright.text.signatures import compute_signature
from phrasewright.text.tokens import Tokenizer, TokenKind
from phrasewright.text.typography import fold_form

MAX_TOKENS = 2 * 10**9  # on one side, counting two for each segment's ends; positions have 32 bits

_BATCH_BYTES = 16_000_000  # of text
_BYTES_PER_BYTE = 14  # peak memory of tokenising
_BYTES_PER_TOKEN = 12  # peak memory of a pass over one side


class CorpusSide(NamedTuple):
    """The sentences of one language as text, as surface tokens and as truecased word ids."""

    language: Language
    lines: PackedStrings
    surface: TokenisedCorpus
    words: Sentences
    signatures: Ints  # [surface forms] ids shared by both sides; 0 for none


class PreparedCorpus(NamedTuple):
    """The tokenised and filtered training data."""

    source: CorpusSide  # the pairs that are usable for phrase extraction
    target: CorpusSide
    extra_targets: Sentences  # the other pairs' targets, and the monolingual text
    unusable: dict[str, Flags]  # by reason, a mask over all pairs of the training data
    matches: FuzzyIndex  # of all pairs
    word_list: Sequence[str]
    segments: TrainedSegments  # the usable pairs


class _TokenisedSide(NamedTuple):
    surface: TokenisedCorpus
    words: Sentences
    vocabulary: list[str]
    openers: list[str]


def prepare_corpus(data: TrainingData, checkpoints: Checkpoints) -> PreparedCorpus:
    """Return `data` tokenised, truecased and filtered, from `checkpoints` if that was done before."""
    sides, signatures, is_usable, *rest = checkpoints(
        "Tokenising", "text", partial(_tokenise_and_filter, data)
    )
    source, target = (
        CorpusSide(
            Language(code, "phrasewright", Vocabulary(side.vocabulary), frozenset(side.openers)),
            PackedStrings(
                lines.data,
                *checkpoints.workers.spill_if_large(lines.select_strings(np.flatnonzero(is_usable))[1:]),
            ),
            side.surface,
            side.words,
            side_signatures,
        )
        for code, lines, side, side_signatures in zip(
            data.languages, data[1:3], sides, signatures, strict=True
        )
    )
    checksums = np.fromiter(map(compute_checksum, target.lines.iter_strings()), np.int64)
    segments = TrainedSegments(data.segment_ids[is_usable], target.words.offsets, checksums)
    return PreparedCorpus._make([source, target, *rest, data.word_list, segments])


def _tokenise_and_filter(
    data: TrainingData, workers: Workers, report: ReportProgress
) -> tuple[list[_TokenisedSide], list[Ints], Flags, Sentences, dict[str, Flags], FuzzyIndex]:
    """Return both sides, their signatures, the usable mask, extra targets, unusable masks and match index."""
    source, target = workers.cores.run_tasks(
        partial(
            _tokenise_side, data.languages[0], data.sources, workers, lambda _fraction: None, is_source=True
        ),
        partial(_tokenise_side, data.languages[1], data.targets, workers, report, is_source=False),
    )
    unusable = find_unusable_pairs(
        source.words.get_lengths(), target.words.get_lengths()[: source.words.size]
    )
    unusable["replaced by a correction"] = data.is_replaced
    is_usable = ~np.any(list(unusable.values()), axis=0)
    if not is_usable.any():
        reasons = "; ".join(f"{flags.sum()}: {reason}" for reason, flags in unusable.items() if flags.any())
        raise InputError(
            f"No pair is fit to train on ({reasons}). Give one sentence and its translation a line."
        )
    is_extra = np.pad(
        ~is_usable & ~data.is_replaced, (0, target.words.size - len(is_usable)), constant_values=True
    )

    def select_sentences(text: Sentences, selection: Array) -> Sentences:
        return workers.spill_if_large(text.select_sentences(selection))

    with workers.reserve_memory(_BYTES_PER_TOKEN * max(len(source.words.words), len(target.words.words))):
        extra_targets = select_sentences(target.words, is_extra & (target.words.get_lengths() > 0))
        index = workers.spill_if_large(build_index(data.segment_ids, hash_corpus(source.surface)))
        sides = [
            side._replace(
                surface=side.surface._replace(
                    text=select_sentences(side.surface.text, np.flatnonzero(is_usable))
                ),
                words=select_sentences(side.words, np.flatnonzero(is_usable)),
            )
            for side in (source, target)
        ]
    return (
        sides,
        _number_signatures([source.surface, target.surface]),
        is_usable,
        extra_targets,
        unusable,
        index,
    )


def _tokenise_side(
    code: str, lines: PackedStrings, workers: Workers, report: ReportProgress, *, is_source: bool
) -> _TokenisedSide:
    """Tokenise and truecase `lines`. Punctuation is folded on the source side only."""
    tokenizer, form_ids = Tokenizer(code), defaultdict[str, int](count().__next__)
    kinds: dict[str, int] = {}

    def iter_batches() -> Iterator[Sequence[Array]]:
        for first, end in split_into_shards(np.append(lines.starts, len(lines.data)), _BATCH_BYTES):
            with workers.reserve_memory(_BYTES_PER_BYTE * (lines.ends[end - 1] - lines.starts[first])):
                batch = tokenise_corpus(lines.select_strings(slice(first, end)).iter_strings(), tokenizer)
            forms = (
                list(map(fold_form, batch.forms, batch.kinds.tolist(), strict=True))
                if is_source
                else batch.forms
            )
            kinds.update(zip(forms, batch.kinds.tolist(), strict=True))
            ids = np.fromiter(map(form_ids.__getitem__, forms), np.int32)
            yield batch.text.map_words(ids).words, batch.text.get_lengths()
            report(0.9 * end / lines.size)

    words, lengths = workers.concatenate_columns(iter_batches())
    if len(words) + 2 * len(lengths) > MAX_TOKENS:
        raise InputError(f"The {code} text has over {MAX_TOKENS:,} tokens. Train on a part of it.")
    text = Sentences(words, workers.spill_if_large(compute_offsets(lengths)))
    surface = TokenisedCorpus(text, list(form_ids), np.fromiter(kinds.values(), np.int8))
    with workers.reserve_memory(_BYTES_PER_TOKEN * len(words)):
        cased, vocabulary, openers = truecase_corpus(surface, tokenizer.language)
        return _TokenisedSide(surface, workers.spill_if_large(cased), vocabulary.words[FIRST_WORD:], openers)


def _number_signatures(sides: Sequence[TokenisedCorpus]) -> list[Ints]:
    """Return the signature id of each surface form of `sides`. The empty signature has id 0."""
    kinds = list(TokenKind)
    signatures = [
        [
            compute_signature(form, kinds[kind])
            for form, kind in zip(side.forms, side.kinds.tolist(), strict=True)
        ]
        for side in sides
    ]
    signature_ids, starts = intern_strings([[""], *signatures])[0]
    return np.split(signature_ids, starts[1:-1])[1:]
