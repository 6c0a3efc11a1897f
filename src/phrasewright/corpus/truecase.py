"""Truecasing of a tokenised corpus, with protected tokens replaced by their class ids."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phrasewright.corpus.sentences import Sentences, intern_strings
from phrasewright.corpus.tokenised import TokenisedCorpus
from phrasewright.corpus.vocabulary import FIRST_WORD, Vocabulary, get_class_id
from phrasewright.kernels.arrays import Array, Flags, Ints, Longs
from phrasewright.text.casing import SENTENCE_ENDS, is_capitalised, to_lower
from phrasewright.text.tokens import TokenKind

_MIN_OPENER_COUNT = 5  # capitalised words after a punctuation mark, for it to count as a sentence opener


class TruecasedCorpus(NamedTuple):
    """Truecased sentences and their vocabulary."""

    text: Sentences
    vocabulary: Vocabulary
    openers: list[str]  # the punctuation marks after which a sentence begins


def truecase_corpus(tokenised: TokenisedCorpus, language: str) -> TruecasedCorpus:
    """Return `tokenised` truecased by the casing rules of `language`, with its vocabulary.

    A capitalised sentence-initial word is lower-cased unless it is usually capitalised in other positions
    too.
    """
    text, forms, kinds = tokenised
    interned, spellings = intern_strings(
        [forms, [to_lower(form, language) if is_capitalised(form) else form for form in forms]]
    )
    lowered = interned.words[len(forms) :]
    can_be_lowered = lowered != np.arange(len(forms))
    is_opener = np.array([form in SENTENCE_ENDS for form in forms], np.bool_)

    def iter_batches() -> Iterator[tuple[Ints, Flags, Flags]]:
        """Yield each batch's words, punctuation mask and sentence-start mask by `is_opener`."""
        for first, end in text.list_batch_ranges():
            batch = text.get_slice(first, end)
            is_mark = kinds[batch.words] == TokenKind.MARK
            yield batch.words, is_mark, _find_sentence_starts(batch, is_mark, is_opener)

    def compute_lowercase_mask() -> Flags:
        counts = np.zeros(len(spellings), np.int64)
        for words, _, starts in iter_batches():
            counts += np.bincount(words[~(starts & can_be_lowered[words])], minlength=len(spellings))
        return counts[lowered] >= counts[: len(forms)]

    evidence = (
        compute_lowercase_mask() & can_be_lowered,
        np.array([form.islower() for form in forms], np.bool_),
    )
    capitalised_counts, lowercase_counts = opener_counts = np.zeros((2, len(forms)))
    for words, is_mark, starts in iter_batches():
        marks = np.flatnonzero(is_mark[:-1] & ~starts[1:])
        opener_counts += [np.bincount(words[marks], mask[words[marks + 1]], len(forms)) for mask in evidence]
    is_opener |= (capitalised_counts > lowercase_counts) & (capitalised_counts >= _MIN_OPENER_COUNT)
    initial_forms = np.where(compute_lowercase_mask(), lowered, np.arange(len(forms), dtype=np.int32))
    cased = Sentences(np.empty_like(text.words), text.offsets)
    for bounds, (words, _, starts) in zip(text.list_batch_ranges(), iter_batches(), strict=True):
        cased.get_slice(*bounds).words[:] = np.where(starts, initial_forms[words], words)
    ids, vocabulary = _assign_ids_by_frequency(cased.count_words(len(spellings)), spellings, kinds)
    return TruecasedCorpus(
        cased.map_words(ids), vocabulary, [forms[mark] for mark in np.flatnonzero(is_opener)]
    )


def _find_sentence_starts(text: Sentences, is_mark: Flags, is_opener: Flags) -> Flags:
    """Return a mask of the sentence-initial words of `text`, by the same rule as `text.casing`."""
    is_boundary = np.concatenate([[False], is_opener[text.words]])
    is_boundary[text.offsets] = True
    words = np.flatnonzero(~is_mark)
    starts = np.zeros(len(text.words), np.bool_)
    starts[words] = np.diff(np.cumsum(is_boundary, dtype=np.int32)[words], prepend=0) > 0
    return starts


def _assign_ids_by_frequency(counts: Longs, spellings: list[str], kinds: Array) -> tuple[Ints, Vocabulary]:
    ids = np.zeros(len(spellings), np.int32)
    for form in np.flatnonzero(kinds >= TokenKind.NUMBER).tolist():
        ids[form] = get_class_id(spellings[form], TokenKind(kinds[form]))
    counts = np.where(ids == 0, counts, 0)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ids[order] = FIRST_WORD + np.arange(len(order))
    return ids, Vocabulary([spellings[word] for word in order.tolist()])
