"""Query the models: the options of a phrase, word senses, and the probability of a sentence."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phrasewright.backends.phrase.backend import PhraseBackend
from phrasewright.backends.phrase.batch_packing import pack_segments
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.senses.model import NO_CHOICE, compute_cue_contributions
from phrasewright.backends.phrase.table.table import (
    PROFILE,
    SCORES,
    decode_links,
    find_entries,
    get_target_words,
)
from phrasewright.corpus.vocabulary import END, UNKNOWN
from phrasewright.kernels.arrays import Records
from phrasewright.lm.query import score_words
from phrasewright.segments.language import Language
from phrasewright.segments.source import SourceSegment

_MAX_CUES = 3


@dataclass(frozen=True)
class Option:
    """One translation of a source phrase."""

    target: str  # its tokens, with spaces between them
    links: tuple[tuple[int, int], ...]
    features: dict[str, float]  # the table's values; probabilities are natural logarithms
    estimate: float  # the weighted score that ranks it, before any context is known

    @property
    def probability(self) -> float:
        """The direct phrase probability, p(target | source)."""
        return math.exp(self.features["direct_phrase"])


@dataclass(frozen=True)
class Sense:
    """The translation probabilities of an ambiguous word, given its sentence."""

    word: str
    token: int  # its index in the segment
    probabilities: dict[str, float]  # of its frequent translations in this sentence, highest first
    usual: str  # its most frequent translation overall
    cues: tuple[str, ...]  # the words that most favour the first translation over the second


@dataclass(frozen=True)
class WordScore:
    """The language model score of one word."""

    word: str
    log_probability: float  # natural logarithm
    known: bool


@dataclass(frozen=True)
class SentenceScore:
    """The language model scores of a text."""

    words: tuple[WordScore, ...]
    log_probability: float  # natural logarithm
    perplexity: float


def list_options(backend: PhraseBackend, word_ids: Sequence[int]) -> list[Option]:
    """Return every table entry of the source phrase `word_ids`, best first."""
    table, spellings = backend.model.arrays.table, backend.model.target.vocabulary.words
    indices = find_entries(table, word_ids)
    options = []
    estimates = backend.get_decoder(1).estimate_entries(indices, word_ids).tolist()
    for entry, estimate in zip(table.entries[indices.start : indices.stop], estimates, strict=True):
        masks = table.shapes[entry["shape"], 1:].tolist()
        target = " ".join(spellings[word] for word in get_target_words(table, entry))
        values = zip(
            SCORES + PROFILE,
            entry["scores"].tolist() + table.profiles[entry["profile"]].tolist(),
            strict=True,
        )
        features = {name: value for name, value in values if name in backend.settings.weights}
        options.append(Option(target, decode_links(masks), features, estimate))
    return sorted(options, key=lambda option: -option.estimate)


def list_senses(model: Model, segment: SourceSegment) -> tuple[Sense, ...]:
    """Return the sense predictions of `model` for each ambiguous word of `segment`."""
    sense_model, spellings, senses = model.extras.senses, model.target.vocabulary.words, []
    batch = pack_segments([segment], sense_model)
    for token_index in np.flatnonzero(batch.senses["choices"][:, 0] != NO_CHOICE).tolist():
        choices = [word for word in batch.senses["choices"][token_index].tolist() if word != NO_CHOICE]
        choice_probabilities = np.exp(
            batch.senses["log_ratios"][token_index]
            + sense_model.priors[sense_model.head[segment.word_ids[token_index]]]
        )
        ranked = np.argsort(-choice_probabilities[: len(choices)], kind="stable").tolist()
        piece = bisect_right(segment.piece_offsets, token_index)
        first, end = segment.piece_offsets[piece - 1 : piece + 1]
        contributions = compute_cue_contributions(
            sense_model, batch.source.words[first:end], token_index - first
        )
        support = contributions[:, ranked[0]] - contributions[:, ranked[1]]
        support[token_index - first] = 0
        cues = [
            segment.tokens[first + index].text
            for index in np.argsort(-support)[:_MAX_CUES]
            if support[index] > 0
        ]
        probabilities = {spellings[choices[choice]]: float(choice_probabilities[choice]) for choice in ranked}
        senses.append(
            Sense(
                segment.tokens[token_index].text,
                token_index,
                probabilities,
                spellings[choices[0]],
                tuple(cues),
            )
        )
    return tuple(senses)


def score_sentence(nodes: Records, language: Language, text: str, is_sentence: bool) -> SentenceScore:
    """Return the scores of `text` under the language model `nodes`.

    If `is_sentence`, the text is truecased and its sentence boundaries are scored; otherwise it is scored
    unchanged.
    """
    tokens = language.tokenize_words(text)
    texts, word_ids = [token.text for token in tokens], language.encode_output(tokens, is_sentence)
    if is_sentence:
        texts, word_ids = [*texts, "</s>"], [*word_ids, END]
    scores = score_words(nodes, np.array(word_ids, np.int32), is_sentence).tolist()
    rows = tuple(
        WordScore(*row) for row in zip(texts, scores, (word != UNKNOWN for word in word_ids), strict=True)
    )
    return SentenceScore(rows, sum(scores), math.exp(-sum(scores) / max(len(scores), 1)))
