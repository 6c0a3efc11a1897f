"""The constraint that a draft with a correction, or from a second search, drops no content word."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import compress
from operator import or_

from phrasewright.adaptation.content_words import ContentWords
from phrasewright.backends.phrase.fidelity.constraint import PhrasePair
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.table.table import count_occurrences
from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.segments.postprocessing import TargetWords
from phrasewright.segments.source import SourceSegment

_CACHED_WORDS = 1 << 16


class OmissionConstraint:
    """Rejects table entries that omit a content word. Provided options always link theirs."""

    def __init__(self, model: Model, content_words: ContentWords) -> None:
        self._table, self._content_words = model.arrays.table, content_words
        spellings = model.target.vocabulary.words
        self._is_content_id = lru_cache(_CACHED_WORDS)(
            lambda word: word < FIRST_WORD or model.target.is_content_word(spellings[word])
        )

    def may_be_violated(self, segment: SourceSegment, output: TargetWords) -> bool:
        """Return whether corrections or exclusions apply and `output` leaves a content word uncovered."""
        if not (segment.excluded_entries or any(option.origin == "correction" for option in segment.options)):
            return False
        translated = set(compress(output.anchors, map(self._is_content_id, output.word_ids)))
        for _, option in output.options:
            translated.update(range(option.start, option.end))
        return any(
            self._content_words.flag_source_words(segment, slice(index, index + 1))[0]
            for index, token in enumerate(segment.tokens)
            if index not in translated and len(token.text) > 1
        )

    def is_satisfied(self, segment: SourceSegment, pairs: Sequence[PhrasePair]) -> bool:
        """Return whether no table entry among `pairs` omits a content word of `segment`."""
        return not any(self._has_omission(segment, pair) for pair in pairs if pair.entry >= 0)

    def _has_omission(self, segment: SourceSegment, pair: PhrasePair) -> bool:
        """Return whether an entry links a content word to no content word, and has too few to hold it."""
        if (
            pair.end == pair.start + 1
            and count_occurrences(self._table, self._table.entries[pair.entry]) is None
        ):
            return False
        is_content = self._content_words.flag_source_words(segment, slice(pair.start, pair.end))
        content_masks = list(
            compress(pair.link_masks, map(self._content_words.is_target_content, pair.texts))
        )
        if len(content_masks) >= sum(is_content):
            return False
        linked = reduce(or_, content_masks, 0)
        if all(linked >> index & 1 for index, flag in enumerate(is_content) if flag):
            return False
        # A frequent entry with a content word is a compound or an idiom.
        return (
            not content_masks or count_occurrences(self._table, self._table.entries[pair.entry]) is not None
        )
