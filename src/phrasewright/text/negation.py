"""Find the negations of a text, and those that a translation has lost or gained."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from phrasewright.text.casing import to_lower
from phrasewright.text.languages import get_base_language

CLAUSE_BOUNDARIES = frozenset(",;:.!?()[]—…，；：。！？、؛،؟।") | {"...", "--"}
_MIN_BASE_LENGTH = 4  # letters that remain without the affix
_MAX_EXPLICIT_DISTANCE, _MAX_IMPLICIT_DISTANCE = 10, 5  # source tokens between a negation and its translation
_POLARITY_LISTS = "negators", "concord", "implicit", "prefixes", "suffixes"
_WORD_CACHE_SIZE = 1 << 16


class Polarity(IntEnum):
    """The negation class of a word, in increasing order of strength."""

    NEUTRAL = 0
    AFFIXED = 1  # looks like a word with a negative affix, such as "unreliable"
    IMPLICIT = 2  # such as "failed"
    CONCORD = 3  # such as "nada", which after "no" is not a second negation
    NEGATOR = 4


class LearnedNegation(NamedTuple):
    """The lower-case negation words and affixes that training adds to one language's seed lists."""

    negators: Sequence[str] = ()
    implicit: Sequence[str] = ()
    affixes: Sequence[str] = ()  # substrings of negated words; "<" and ">" mark a word's edges
    is_complete: bool | None = (
        None  # whether nearly all negations of the corpus are found; None if not measured
    )


NOTHING_LEARNED = LearnedNegation()


class Negation(NamedTuple):
    """One negation in one side of a pair."""

    indices: list[int]  # its tokens
    source_indices: list[int]  # the source tokens that these are, or are linked to
    is_required: bool  # whether the other side must have a counterpart


@cache
def _load_seeds() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("negation_seeds.toml").read_text("utf-8"))


class NegationLexicon:
    """The polarity of one language's words. Any number of threads may share it."""

    def __init__(self, language: str, learned: LearnedNegation = NOTHING_LEARNED) -> None:
        self._language, self._learned = get_base_language(language), learned
        seeds = _load_seeds()
        self._seeds: dict[str, str] = seeds.get(seeds["aliases"].get(self._language, self._language), {})
        self.has_seeds = bool(self._seeds)
        self.is_complete = self.has_seeds if learned.is_complete is None else learned.is_complete
        self._has_learned_negators = bool(learned.negators or learned.affixes)
        self._get_pattern = cache(self._compile_pattern)
        self._learned_implicit = frozenset(self._learned.implicit)
        self.classify = lru_cache(_WORD_CACHE_SIZE)(self._classify)

    def strip_affix(self, word: str) -> str | None:
        """Return `word` in lower case without its negative prefix or suffix, or None if it has neither."""
        word = self._normalize(word)
        if self._get_pattern("false_affixes").match(word):
            return None
        for base in (
            self._get_pattern("prefixes").sub("", word, 1),
            self._get_pattern("suffixes").sub("", word, 1),
        ):
            if _MIN_BASE_LENGTH <= len(base) < len(word):
                return base
        return None

    def is_negated_adjective(self, word: str) -> bool:
        """Return whether the form of `word` alone shows that its affix negates, as in "unencrypted"."""
        return bool(self._get_pattern("adjectives").match(self._normalize(word)) and self.strip_affix(word))

    def is_expletive(self, word: str) -> bool:
        """Return whether the negator `word` may mean nothing alone, as in French "ne ... que"."""
        return self._get_pattern("expletives").match(self._normalize(word)) is not None

    def is_paraphrase(self, word: str) -> bool:
        """Return whether a free translation often has `word` in place of a negation."""
        return self._get_pattern("paraphrases").match(self._normalize(word)) is not None

    def is_cancelling(self, word: str) -> bool:
        """Return whether a negator and a later `word` may together be affirmative, as in "not forget"."""
        return self._get_pattern("cancelling").match(self._normalize(word)) is not None

    def is_comparative(self, words: Sequence[str], index: int) -> bool:
        """Return whether a comparative, such as "more than", starts at `index` of `words`."""
        phrases = ("_".join(words[index : index + length]) for length in (1, 2))
        return any(self._get_pattern("comparatives").match(self._normalize(phrase)) for phrase in phrases)

    def find_negations(self, words: Sequence[str]) -> list[Negation]:
        """Return the negations among `words`, in order. A concord word joins its clause's negator."""
        negations: list[Negation] = []
        clause_negation, clause_checked_to = None, 0
        for index, polarity in enumerate(map(self.classify, words)):
            if not polarity:
                continue
            if not CLAUSE_BOUNDARIES.isdisjoint(words[clause_checked_to:index]):
                clause_negation = None
            clause_checked_to = index
            is_required = polarity >= Polarity.CONCORD and not self._is_in_idiom(words, index)
            if is_required and polarity is Polarity.CONCORD and clause_negation:
                clause_negation.indices.append(index)
                continue
            indices = [index]
            negations.append(Negation(indices, indices, is_required))
            if is_required:
                clause_negation = negations[-1]
        return negations

    def _compile_pattern(self, name: str) -> re.Pattern[str]:
        """Return the pattern of one seed list. It matches a whole word, a prefix or a suffix."""
        template = {"prefixes": "^(?:{})", "false_affixes": "{}"}.get(name, "(?:{})$")
        return re.compile(template.format(self._join_seeds(name)))

    def _join_seeds(self, name: str) -> str:
        return "|".join(self._seeds.get(name, "(?!)").split())

    @cached_property
    def _polarity_pattern(self) -> re.Pattern[str]:
        """Return a pattern whose matching group names the `Polarity` that a word may have."""
        negators, concord, implicit, prefixes, suffixes = map(self._join_seeds, _POLARITY_LISTS)
        return re.compile(
            f"(?P<NEGATOR>{negators})$|(?P<CONCORD>{concord})$|(?P<IMPLICIT>{implicit})$"
            f"|(?P<AFFIXED>{prefixes}|.+(?:{suffixes})$)"
        )

    def _normalize(self, word: str) -> str:
        """Return `word` in lower case, with a plain apostrophe and without an access key."""
        if word.isalpha() and word.islower():
            return word
        return to_lower(word, self._language).replace("’", "'").replace("&", "").removeprefix("_")

    def _classify(self, text: str) -> Polarity:
        word = self._normalize(text)
        match = self._polarity_pattern.match(word)
        polarity = Polarity[str(match.lastgroup)] if match else Polarity.NEUTRAL
        if polarity < Polarity.CONCORD and self._has_learned_negators and self._is_learned_negator(word):
            return Polarity.CONCORD  # the data do not show whether two in a clause are one negation
        if polarity > Polarity.AFFIXED or (polarity and word.isalpha() and self.strip_affix(word)):
            return polarity
        return Polarity.IMPLICIT if word in self._learned_implicit else Polarity.NEUTRAL

    def _is_learned_negator(self, word: str) -> bool:
        return word in self._learned.negators or any(affix in f"<{word}>" for affix in self._learned.affixes)

    def _is_in_idiom(self, words: Sequence[str], index: int) -> bool:
        bigrams = (words[start : start + 2] for start in (index - 1, index) if start >= 0)
        return any(self._get_pattern("idioms").match(self._normalize("_".join(bigram))) for bigram in bigrams)


def find_unmatched(
    source: Sequence[Negation], target: Sequence[Negation]
) -> tuple[list[Negation], list[Negation]]:
    """Pair negations by their distance in the source, and return each side's required ones that are left.

    Two negations that are not required pair only if they are linked. Then neither accounts for a third.
    """
    candidates = []
    for source_index, first in enumerate(source):
        for target_index, second in enumerate(target):
            required_count = first.is_required + second.is_required
            distance = _measure_distance(first.source_indices, second.source_indices)
            if distance <= (0, _MAX_IMPLICIT_DISTANCE, _MAX_EXPLICIT_DISTANCE)[required_count]:
                candidates.append((distance, -required_count, source_index, target_index))
    unmatched_source, unmatched_target = dict(enumerate(source)), dict(enumerate(target))
    for _, _, source_index, target_index in sorted(candidates):
        if source_index in unmatched_source and target_index in unmatched_target:
            del unmatched_source[source_index], unmatched_target[target_index]
    return (
        [negation for negation in unmatched_source.values() if negation.is_required],
        [negation for negation in unmatched_target.values() if negation.is_required],
    )


def _measure_distance(first: Iterable[int], second: Sequence[int]) -> int:
    return min(abs(first_index - second_index) for first_index in first for second_index in second)
