"""Align the words of any sentence pair by an engine's lexicon and by their spelling."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from phrasewright.adaptation.content_words import ContentWords
from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.align.pair import link_pair
from phrasewright.align.pins import Pins, pin_matching_tokens
from phrasewright.corpus.sentences import AlignedText, Sentences, intern_strings
from phrasewright.corpus.vocabulary import FIRST_WORD, UNKNOWN
from phrasewright.kernels.arrays import Floats, Ints
from phrasewright.segments.preprocessing import preprocess
from phrasewright.segments.source import SourceSegment
from phrasewright.text.signatures import compute_signature
from phrasewright.text.stems import PREFIX_STEM_LENGTH, get_prefix_stem
from phrasewright.text.tokens import Token

MAX_LINKED_LENGTH = 250  # tokens; time grows with the cube
_MIN_SIMILARITY, _RELIABLE_WORD_LENGTH = 0.5, 6


def can_link(*segments: SourceSegment) -> bool:
    """Return whether each of `segments` has from 1 to MAX_LINKED_LENGTH tokens."""
    return all(0 < len(segment.tokens) <= MAX_LINKED_LENGTH for segment in segments)


class Linker:
    """Aligns sentence pairs that the engine was not trained on."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.content_words = lexicon, ContentWords(lexicon)

    def link_segments(
        self, source: SourceSegment, target: SourceSegment
    ) -> tuple[AlignedText, Pins | None, Floats]:
        """Return the links, pins and evidence of `source` and `target`, which must satisfy `can_link`.

        Tokens with matching signatures are pinned to each other.
        """
        sides = Sentences.from_lists([source.word_ids]), Sentences.from_lists([target.word_ids])
        evidence = self.compute_evidence(source, target)
        links = link_pair(
            evidence, (_estimate_frequencies(sides[0].words), _estimate_frequencies(sides[1].words))
        )
        text, signatures = AlignedText(*sides, links), compute_signature_ids(source.tokens, target.tokens)
        text, pins = (
            pin_matching_tokens(text, signatures) if any(side.any() for side in signatures) else (text, None)
        )
        return text, pins, evidence

    def compute_evidence(self, source: SourceSegment, target: SourceSegment) -> Floats:
        """Return link scores [source tokens, target tokens], about 1 for a certain translation."""
        ids = np.array(source.word_ids, np.int32), np.array(target.word_ids, np.int32)
        spellings = [[token.text.lower() for token in side.tokens] for side in (source, target)]
        table_scores = self.lexicon.score_links(*ids, (self._stem_ids, _compute_stem_ids(spellings[1])))
        return table_scores + _score_spellings(*spellings)

    def link_text(self, source: SourceSegment, text: str) -> tuple[list[Token], list[tuple[int, int]]]:
        """Return the tokens of `text`, a translation of `source`, and the (source, target) links.

        A pair that is too long has no links.
        """
        target = preprocess(text, self.lexicon.target, self.lexicon.target)
        if not can_link(source, target):
            return target.tokens, []
        links = self.link_segments(source, target)[0].links
        return target.tokens, list(zip(links.source.tolist(), links.target.tolist(), strict=True))

    @cached_property
    def _stem_ids(self) -> Ints:
        return _compute_stem_ids(self.lexicon.target.vocabulary.words)


def _estimate_frequencies(word_ids: Ints) -> Floats:
    """Return the frequencies of `word_ids` by Zipf's law, as ids are frequency ranks."""
    return (np.where(word_ids == UNKNOWN, 0, 1 / (FIRST_WORD + word_ids + 1)) + 1e-5).astype(np.float32)


def _compute_stem_ids(words: Sequence[str]) -> Ints:
    """Return ids that are equal for `words` with the same prefix and, unlike `hash`, stable across runs."""
    letters = np.array([get_prefix_stem(word).lower() for word in words], f"U{PREFIX_STEM_LENGTH}").view(
        np.int32
    )
    return letters.reshape(-1, PREFIX_STEM_LENGTH) @ (1009 ** np.arange(PREFIX_STEM_LENGTH)).astype(np.int32)


def _score_spellings(source: Sequence[str], target: Sequence[str]) -> Floats:
    """Return the spelling similarity [source words, target words], discounted for short words."""
    from rapidfuzz.distance import Indel
    from rapidfuzz.process import cdist

    similarities = np.asarray(cdist(source, target, scorer=Indel.normalized_similarity), np.float32)
    # Short words are similar by chance.
    min_lengths = np.minimum.outer(*(list(map(len, side)) for side in (source, target)))
    length_weights = np.minimum(min_lengths / _RELIABLE_WORD_LENGTH, 1)
    excess = np.maximum(similarities - _MIN_SIMILARITY, 0) / (1 - _MIN_SIMILARITY)
    return (excess * np.where(similarities == 1, 0.5 + length_weights / 2, length_weights**3)).astype(
        np.float32
    )


def compute_signature_ids(source: Sequence[Token], target: Sequence[Token]) -> tuple[Ints, Ints]:
    """Return an id for each token of `source` and `target`: equal for equal signatures, and 0 for none."""
    signatures = [[compute_signature(token.text, token.kind) for token in side] for side in (source, target)]
    ids, offsets = intern_strings([[""], *signatures])[0]
    return ids[offsets[1] : offsets[2]], ids[offsets[2] :]
