"""Detect a corpus file whose source and target columns are reversed, or in a third language."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from phrasewright.errors import InputError
from phrasewright.text.languages import get_base_language

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 200
_MIN_ROWS = 3
_MIN_ROW_SHARE = 0.85  # of the rows that must indicate one direction
_MIN_LOG_ODDS = 30.0  # summed over the rows
_MIN_PROBABILITY = 1e-6
_MIN_WORDS, _MIN_WORD_RATIO = 10, 10
_IDENTIFIER_CODES = {"nb": "no", "fil": "tl", "iw": "he", "in": "id", "gn": "gug", "ki": "kik", "kmr": "ku"}
# Standards of one language that have separate codes. Their sentences are often identical.
_VARIANT_GROUPS = (
    {"bs", "cnr", "hr", "sh", "sr"},
    {"id", "in", "ms", "zsm"},
    {"nb", "nn", "no"},
    {"cmn", "wuu", "yue", "zh"},
    {"ar", "arb", "ary", "arz"},
    {"fa", "pes", "prs"},
    {"fil", "tl"},
    {"mo", "ro"},
)
# The identifier confuses the languages of a group, at least in some of their dialects or scripts.
_RELATED_GROUPS = (
    *_VARIANT_GROUPS,
    {"an", "ast", "ca", "es", "ext", "gl", "lad", "oc", "pt"},
    {"fr", "gcf", "gcr", "ht", "oc", "wa"},
    {"co", "it", "lij", "vec"},
    {"da", "fo", "is", "nb", "nn", "no", "sv"},
    {"af", "fy", "nl"},
    {"de", "lb"},
    {"en", "pcm"},
    {"cs", "sk"},
    {"be", "bg", "bs", "hr", "mk", "ru", "sl", "sr", "uk"},
    {"az", "ba", "crh", "kk", "ky", "tk", "tr", "tt", "ug", "uz", "uzs"},
    {"ar", "ckb", "fa", "ku", "ps", "sdh", "ur"},
    {"ace", "id", "jv", "ms", "su"},
    {"hi", "mr", "ne", "sa"},
    {"as", "bn"},
    {"bo", "dz"},
    {"ja", "wuu", "yue", "zh"},
    {"lt", "ltg", "lv"},
    {"nso", "st", "tn"},
    {"xh", "zu"},
)
_NEUTRAL_CODES = ("la", "zxx")  # scientific names, and text in no language
_MIN_SENTENCES, _MIN_SENTENCE_SHARE = 5, 0.2  # of the sampled rows
_MIN_SENTENCE_WORDS = 3  # that are not capitalised, and not in the row's other cell
_MAX_EXPECTED_PROBABILITY = 0.01
_WORD = re.compile(r"[^\W\d_]{2,}")


def are_language_variants(languages: tuple[str, str]) -> bool:
    """Return whether both codes denote one language, such as en-US and en-GB."""
    bases = set(map(get_base_language, languages))
    return len(bases) == 1 or any(bases <= group for group in _VARIANT_GROUPS)


class DirectionDetector:
    """Classifies whole columns by language identification or, if that is inconclusive, by vocabulary."""

    def __init__(self, languages: tuple[str, str], memory_sample: Sequence[tuple[str, str]] = ()) -> None:
        self.languages, self._memory_sample = languages, memory_sample

    def is_reversed(self, sources: Sequence[str], targets: Sequence[str]) -> bool:
        """Return whether `sources` is in the target language and `targets` in the source language."""
        if are_language_variants(self.languages):
            return False
        pairs = _sample_pairs(sources, targets)
        is_reversed = self._identify_direction(pairs) if len(pairs) >= _MIN_ROWS else None
        return self._has_reversed_vocabulary(pairs) if is_reversed is None else is_reversed

    def find_third_language(self, sources: Sequence[str], targets: Sequence[str]) -> tuple[str, str] | None:
        """Return the expected and the identified language of a column that is clearly in another, or None.

        The memory must disagree with the column too, as the identifier mistakes jargon and rare dialects.
        """
        pairs = _sample_pairs(sources, targets) if self._memory_sample else []
        for side, language in enumerate(self.languages):
            sentences = [pair[side] for pair in pairs if _is_sentence(pair[side], pair[1 - side])]
            has_evidence = len(sentences) >= max(_MIN_SENTENCES, _MIN_SENTENCE_SHARE * len(pairs))
            if has_evidence and (identified := self._identify_other_language(sentences, language)):
                memory_text = "\n".join(pair[side][:_SAMPLE_CHARACTERS] for pair in self._memory_sample)
                if self._identifier.classify(memory_text)[0] != identified:
                    return language, identified
        return None

    def _identify_other_language(self, sentences: Sequence[str], language: str) -> str | None:
        """Return the language of nearly all `sentences` if it is unrelated to `language`, or None."""
        expected = _get_identifier_code(language)
        has_script_subtag = any(len(subtag) == 4 for subtag in language.split("-"))
        if has_script_subtag or expected not in self._identifier.nb_classes:
            return None
        identified: str = self._identifier.classify("\n".join(sentences))[0]
        if identified in (expected, *_NEUTRAL_CODES) or any(
            {expected, identified} <= group for group in _RELATED_GROUPS
        ):
            return None
        agreeing_count = sum(
            ranking[0][0] == identified and dict(ranking)[expected] <= _MAX_EXPECTED_PROBABILITY
            for ranking in map(self._identifier.rank, sentences)
        )
        return identified if agreeing_count >= _MIN_ROW_SHARE * len(sentences) else None

    @cached_property
    def _identifier(self) -> Any:
        """The language identifier. It takes about 100 MB, so it is released with this object."""
        from py3langid.langid import MODEL_FILE, LanguageIdentifier

        try:
            return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
        except OSError as error:
            raise InputError(
                f"The language identification model cannot be unpacked: {error.strerror}. "
                "Check the free space in the temporary directory, or set TMPDIR."
            ) from error

    @cached_property
    def _exclusive_words(self) -> tuple[set[str], set[str]]:
        """The words that occur only in the memory's sources, and only in its targets."""
        sources, targets = (_extract_words([pair[side] for pair in self._memory_sample]) for side in (0, 1))
        return sources - targets, targets - sources

    def _identify_direction(self, pairs: Sequence[tuple[str, str]]) -> bool | None:
        """Return True if reversed, False if not, and None if inconclusive."""
        source, target = map(_get_identifier_code, self.languages)
        first, second = (
            self._identifier.classify("\n".join(column))[0] for column in zip(*pairs, strict=True)
        )
        is_reversed = second == source or first == target
        if is_reversed == (first == source or second == target):
            return None
        if not is_reversed:
            return False
        log_odds = [
            self._score_cell(right, source, target) - self._score_cell(left, source, target)
            for left, right in pairs
        ]
        agreeing_count = sum(value > 0 for value in log_odds)
        return (agreeing_count >= _MIN_ROW_SHARE * len(pairs) and sum(log_odds) >= _MIN_LOG_ODDS) or None

    def _score_cell(self, text: str, source: str, target: str) -> float:
        """Return the log odds of `source` against `target`. An unknown language scores a constant."""
        probabilities = dict(self._identifier.rank(text))
        smoothed = [probabilities.get(code, 0.0) + _MIN_PROBABILITY for code in (source, target)]
        return math.log(smoothed[0] / smoothed[1])

    def _has_reversed_vocabulary(self, pairs: Sequence[tuple[str, str]]) -> bool:
        """Return whether the columns of `pairs` share far more words with the memory's opposite sides."""
        source_words, target_words = self._exclusive_words
        first, second = (_extract_words([pair[side] for pair in pairs]) for side in (0, 1))
        first, second = first - second, second - first
        forward_count = len(first & source_words) + len(second & target_words)
        reverse_count = len(first & target_words) + len(second & source_words)
        return reverse_count >= max(_MIN_WORDS, _MIN_WORD_RATIO * forward_count)


def _get_identifier_code(language: str) -> str:
    base = get_base_language(language)
    return _IDENTIFIER_CODES.get(base, base)


def _sample_pairs(sources: Sequence[str], targets: Sequence[str]) -> list[tuple[str, str]]:
    """Return the beginnings of evenly spaced, distinct rows whose two cells differ."""
    step = len(sources) // _SAMPLE_ROWS + 1
    return list(
        dict.fromkeys(
            (source[:_SAMPLE_CHARACTERS], target[:_SAMPLE_CHARACTERS])
            for source, target in zip(sources[::step], targets[::step], strict=True)
            if source != target
        )
    )


def _is_sentence(text: str, other_cell: str) -> bool:
    """Return whether `text` has enough words that are neither names nor copied from `other_cell`."""
    words = {word for word in _WORD.findall(text) if not word[0].isupper()}
    return len(words - _extract_words([other_cell])) >= _MIN_SENTENCE_WORDS


def _extract_words(texts: Sequence[str]) -> set[str]:
    return set(_WORD.findall(" ".join(texts).casefold()))
