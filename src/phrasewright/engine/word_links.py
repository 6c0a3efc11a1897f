"""Align the words of a corpus without creating an engine."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phrasewright.align.words import align_words
from phrasewright.corpus.cleaning import MAX_PAIR_LENGTH
from phrasewright.corpus.sentences import intern_strings
from phrasewright.errors import InputError
from phrasewright.runtime.progress import Progress, Stages
from phrasewright.runtime.threads import Cores
from phrasewright.runtime.workers import Workers
from phrasewright.settings.training import TrainingSettings


class WordLinks(NamedTuple):
    """The word alignment of a corpus."""

    links: list[list[tuple[int, int]]]  # for each pair: (source token, target token), counted from 0
    skipped: list[int]  # the pairs left without links because a side is empty or too long


def link_words(
    sources: Sequence[Sequence[str]],
    targets: Sequence[Sequence[str]],
    *,
    settings: TrainingSettings | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> WordLinks:
    """Return the word alignment of `sources` and `targets`, in which each sentence is a list of tokens.

    Only the aligner and the symmetrisation of `settings` apply.
    """
    if len(sources) != len(targets):
        raise InputError(f"There are {len(sources)} sources but {len(targets)} targets. Pair them up.")
    if any(isinstance(sentence, str) for sentence in (*sources, *targets)):
        raise InputError("link_words takes each sentence as a list of tokens. Split the strings first.")
    settings = settings or TrainingSettings()
    (source, source_words), (target, target_words) = intern_strings(sources), intern_strings(targets)
    lengths = np.array([source.get_lengths(), target.get_lengths()])
    is_alignable = (lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= MAX_PAIR_LENGTH)
    pair_links: list[list[tuple[int, int]]] = []
    if is_alignable.any():
        source, target = source.select_sentences(is_alignable), target.select_sentences(is_alignable)
        with Stages(progress) as stage, stage("Aligning words") as report:
            links = align_words(
                (source, source_words),
                (target, target_words),
                settings.alignment,
                Workers(Cores(threads)),
                report,
            )
        pair_links = links.group_by_sentence(source, target)
    link_iterator = iter(pair_links)
    return WordLinks(
        [next(link_iterator) if has_links else [] for has_links in is_alignable.tolist()],
        np.flatnonzero(~is_alignable).tolist(),
    )
