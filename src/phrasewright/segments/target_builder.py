"""Assemble a translation word by word, for a backend that has no search of its own over options."""

from bisect import bisect_right

from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.segments.language import Language
from phrasewright.segments.options import OptionWord, TranslationOption, get_word_id
from phrasewright.segments.postprocessing import TargetWords
from phrasewright.segments.source import SourceSegment


class TargetBuilder:
    """Accumulates target words, which must be added line by line.

    A term replaces any word that is added for its source tokens.
    """

    def __init__(self, segment: SourceSegment, target: Language) -> None:
        self._segment, self._target = segment, target
        self._words = TargetWords([], [], [], [], [], [])
        # Later entries overwrite earlier ones, so each token maps to its first option with the highest score.
        by_score = sorted(segment.options, key=lambda option: -option.score_bonus)[::-1]
        self._terms = {index: option for option in by_score for index in range(option.start, option.end)}
        self._written_terms: set[int] = set()  # by their first source token

    def is_term(self, index: int) -> bool:
        """Return whether the source token at `index` belongs to a term."""
        return index in self._terms

    def add_copy(self, index: int) -> None:
        """Append the source token at `index`. A word that is copied counts as unknown."""
        if not self._add_term(index):
            self._append_word(self._segment.copy_ids[index], index, is_linked=True, is_copied=True)

    def add_text(self, text: str, index: int, is_linked: bool = True, gap: str | None = None) -> None:
        """Append `text`, which translates the source token at `index` or, unless `is_linked`, is near it.

        `gap` is the preceding white space; None selects it by the engine's style.
        """
        if not (is_linked and self._add_term(index)):
            word = OptionWord(get_word_id(text, self._target.vocabulary), int(is_linked), 0.0, text, gap)
            self._add_option(TranslationOption(index, index + is_linked, (word,), "table", 0.0, (), ""))

    def build_words(self) -> TargetWords:
        """Return the words that were added."""
        return self._words._replace(line_offsets=[*self._words.line_offsets, len(self._words.word_ids)])

    def _add_term(self, index: int) -> bool:
        """Append the term at `index` unless it is already written. Return False if there is no term."""
        if (option := self._terms.get(index)) and option.start not in self._written_terms:
            self._written_terms.add(option.start)
            self._add_option(option)
        return option is not None

    def _add_option(self, option: TranslationOption) -> None:
        self._words.options.append((len(self._words.word_ids), option))
        for word in option.words:
            offset = max((word.link_mask & -word.link_mask).bit_length() - 1, 0)
            self._append_word(word.id, option.start + offset, bool(word.link_mask), 0 <= word.id < FIRST_WORD)

    def _append_word(self, word_id: int, anchor: int, is_linked: bool, is_copied: bool) -> None:
        words = self._words
        line_count = bisect_right(self._segment.line_offsets, anchor)
        words.line_offsets.extend([len(words.word_ids)] * (line_count - len(words.line_offsets)))
        words.word_ids.append(word_id)
        words.anchors.append(anchor)
        words.is_linked.append(is_linked)
        words.is_copied.append(is_copied)
