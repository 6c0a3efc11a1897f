"""Translation options for a span of a segment that do not come from the phrase table."""

import zlib
from collections.abc import Sequence
from typing import Literal, NamedTuple

from phrasewright.corpus.vocabulary import Vocabulary

Origin = Literal[
    "table",
    "copied",
    "memory",  # an exact match
    "match",  # part of a fuzzy match
    "correction",
    "term",
    "name",  # a do-not-translate term
    "analogy",
    "transliteration",
    "message",  # the joined translations of a message's branches
    "typed",  # the target prefix of a completion
]
MAX_OPTION_LENGTH = 31  # source tokens; the bits of a link mask
BINDING_ORIGINS: frozenset[Origin] = frozenset({"term", "name", "typed"})
GUESS_ORIGINS: frozenset[Origin] = frozenset({"analogy", "transliteration"})


class OptionWord(NamedTuple):
    """One target word of a `TranslationOption`."""

    id: int  # a reserved id represents the source token that the word is linked to
    link_mask: int  # bit i is set if the word is linked to token i of the span
    min_log_probability: float  # a lower bound on the score that the language models give the word
    text: str
    gap: str | None = None  # the preceding white space; None selects it by the engine's style


class TranslationOption(NamedTuple):
    """A candidate translation of the source tokens from `start` up to `end`."""

    start: int
    end: int
    words: tuple[OptionWord, ...]
    origin: Origin
    score_bonus: float  # added to the model score, instead of a table entry's probabilities
    reordering: Sequence[float]  # the log-probability of each orientation; empty for the backend's default
    evidence: str
    segment_id: int | None = None  # the memory segment that the option comes from, if any
    is_paraphrase: bool = False  # whether the user has reworded a negation in it

    @property
    def is_binding(self) -> bool:
        """Return whether the translation must use a binding option for this span."""
        return self.origin in BINDING_ORIGINS

    @property
    def is_guess(self) -> bool:
        """Return whether the option is an analogy or a transliteration of an unknown word."""
        return self.origin in GUESS_ORIGINS

    def shift_span(self, start: int) -> TranslationOption:
        """Return a copy whose source span has the same length and begins at `start`."""
        return TranslationOption(start, start + self.end - self.start, *self[2:])


def compute_unknown_id(text: str) -> int:
    """Return an id derived from `text`. It is negative, so the models treat the word as unknown."""
    return -1 - (zlib.crc32(text.encode(errors="replace")) >> 1)


def get_word_id(text: str, vocabulary: Vocabulary) -> int:
    """Return the id of `text` in `vocabulary`, or a negative id if it is absent."""
    return vocabulary.ids.get(text) or compute_unknown_id(text)
