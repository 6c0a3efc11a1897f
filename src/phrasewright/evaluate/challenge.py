"""Test sets for an ambiguous word, scored by which of its translations the output holds (Popović 2019).

A label names one variant by its forms, with slashes between them. The forms may be synonyms, or belong to
different target languages, as in the published sets.
"""

import random
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from phrasewright.errors import InputError, check_range
from phrasewright.text.tokens import Tokenizer, TokenKind

type Outcome = Literal["correct", "opposite", "both", "neither"]
type Verdicts = Mapping[tuple[int, str], bool]
"""Whether a person accepts an unclear translation, by `Case.key`."""

MAX_VARIANTS = 100


class Case(NamedTuple):
    """One translated test sentence, with its expected label and automatic outcome."""

    line: int  # from 1
    label: str
    translation: str
    outcome: Outcome

    @property
    def is_unclear(self) -> bool:
        return self.outcome in ("both", "neither")

    @property
    def key(self) -> tuple[int, str]:
        """Return the line number and normalized translation, which identify a verdict across systems."""
        return self.line, " ".join(unicodedata.normalize("NFC", self.translation).split())


@dataclass(frozen=True)
class ClassScore:
    """The outcomes of the sentences with one label, as percentages of them."""

    label: str
    sentences: int
    correct: float
    opposite: float
    both: float
    neither: float
    full: float  # the correct ones, and the unclear ones that a person accepted
    unjudged: int  # unclear sentences that have no verdict


@dataclass(frozen=True)
class ChallengeSet:
    """Labelled pairs, and the corpus's pairs that share no source sentence with them."""

    pairs: list[tuple[str, str]]
    labels: list[str]
    rest: list[tuple[str, str]]
    available: dict[str, int]  # how many pairs could have been chosen for each label


class _TokenNormalizer:
    """Converts text to case-folded, space-padded tokens, so that forms match as substrings."""

    def __init__(self, language: str | None) -> None:
        self._tokenizer = Tokenizer(language or "und")

    def __call__(self, text: str) -> str:
        tokens = self._tokenizer.tokenize(text.replace("’", "'"))
        return "".join(f" {token.text.casefold()} " for token in tokens if token.kind != TokenKind.TAG)


class _VariantCounter:
    """Counts the variants in a translation."""

    def __init__(
        self, labels: Iterable[str], language: str | None, selected_forms: Collection[str] = ()
    ) -> None:
        self._normalize = _TokenNormalizer(language)
        labels = list(dict.fromkeys(labels))
        if not 2 <= len(labels) <= MAX_VARIANTS:
            raise InputError(
                f"A challenge needs from 2 to {MAX_VARIANTS} different variants, not {len(labels)}. "
                "Give the translations to choose between, with slashes between the forms of one."
            )
        normalized_forms = set(map(self._normalize, selected_forms))
        self._labels: dict[str, str] = {}
        for label in labels:
            forms = {form for form in map(self._normalize, label.split("/")) if form}
            if not (counted_forms := forms & normalized_forms if normalized_forms else forms):
                raise InputError(f"The variant {label!r} has no form to look for. Name one of each variant.")
            for form in counted_forms:
                if self._labels.setdefault(form, label) != label:
                    raise InputError(
                        f"The variants {self._labels[form]!r} and {label!r} share the form "
                        f"{' '.join(form.split())!r}. Give each form to one variant."
                    )
        if unknown_forms := [form for form in selected_forms if self._normalize(form) not in self._labels]:
            raise InputError(
                f"No variant has the form {unknown_forms[0]!r}. Choose among {', '.join(labels)}."
            )
        self._longest_first = sorted(self._labels, key=len, reverse=True)

    def count(self, text: str) -> Counter[str]:
        """Return the occurrences of each label in `text`; the longest overlapping form wins."""
        words, variant_counts = self._normalize(text), Counter[str]()
        for form in self._longest_first:
            if occurrences := words.count(form):
                variant_counts[self._labels[form]] += occurrences
                words = words.replace(form, "\n")
        return variant_counts


def classify(
    translations: Sequence[str],
    labels: Sequence[str],
    language: str | None = None,
    forms: Collection[str] = (),
) -> list[Case]:
    """Return the outcome of each of `translations` against `labels`, counting only `forms` if given."""
    if len(translations) != len(labels):
        raise InputError(
            f"There are {len(translations)} translations but {len(labels)} labels. Give one of each per line."
        )
    labels = ["/".join(form.strip() for form in label.lower().split("/")) for label in labels]
    if "" in labels:
        raise InputError(f"Line {labels.index('') + 1} has no label. Write the expected translation there.")
    variants = _VariantCounter(labels, language, forms)
    cases = []
    for line, (translation, label) in enumerate(zip(translations, labels, strict=True), 1):
        variant_counts = variants.count(translation)
        outcome: Outcome = "opposite" if variant_counts else "neither"
        if label in variant_counts:
            outcome = "both" if len(variant_counts) > 1 else "correct"
        cases.append(Case(line, label, translation, outcome))
    return cases


def score_cases(cases: Sequence[Case], verdicts: Verdicts | None = None) -> list[ClassScore]:
    """Return one score per label of `cases`; pooling labels would reward always choosing the majority."""
    verdicts = verdicts or {}
    scores = []
    for label in dict.fromkeys(case.label for case in cases):
        group = [case for case in cases if case.label == label]
        counts = Counter[str](case.outcome for case in group)
        case_verdicts = [verdicts.get(case.key) for case in group if case.is_unclear]
        counts["full"] = counts["correct"] + case_verdicts.count(True)
        percentages = {
            name: 100 * counts[name] / len(group)
            for name in ("correct", "opposite", "both", "neither", "full")
        }
        scores.append(ClassScore(label, len(group), **percentages, unjudged=case_verdicts.count(None)))
    return scores


def build_challenge(
    pairs: Sequence[tuple[str, str]],
    word: str,
    variants: Sequence[str],
    languages: tuple[str, str],
    size: int = 100,
    max_words: int = 20,
    seed: int = 0,
) -> ChallengeSet:
    """Sample up to `size` of `pairs` for each of `variants`, and return them with the remaining corpus.

    The source must contain `word` once in at most `max_words` words, and the target one variant once. A
    source that the corpus translates with different variants is ambiguous, and is excluded.
    """
    check_range("size", size, 1, 10**9)
    check_range("max_words", max_words, 1, 10**6)
    normalize, counter = _TokenNormalizer(languages[0]), _VariantCounter(variants, languages[1])
    if not (normalized_word := normalize(word)):
        raise InputError("The ambiguous word is empty. Name a word of the source language.")
    identities: dict[int, str] = {}  # of the pairs that hold the word: the source's letters and digits
    indices_by_identity: dict[str, dict[str, int]] = {}  # for each identity, the first pair with each label
    for index, (source, target) in enumerate(pairs):
        if normalized_word not in (tokens := normalize(source)):
            continue
        identities[index] = "".join(filter(str.isalnum, tokens))
        word_count = sum(any(map(str.isalnum, token)) for token in tokens.split())
        if (
            tokens.count(normalized_word) == 1
            and word_count <= max_words
            and (variant_counts := counter.count(target)).total() == 1
        ):
            indices_by_identity.setdefault(identities[index], {}).setdefault(
                next(iter(variant_counts)), index
            )
    candidates = {
        label: [
            index_by_label[label]
            for index_by_label in indices_by_identity.values()
            if index_by_label.keys() == {label}
        ]
        for label in variants
    }
    label_by_index: dict[int, str] = {}
    for label, indices in candidates.items():
        if not indices:
            raise InputError(
                f"No pair of up to {max_words} words translates {word!r} as {label!r} alone. "
                "Check the spelling, allow longer sentences, or give a larger corpus."
            )
        label_by_index |= dict.fromkeys(
            sorted(random.Random(seed).sample(indices, min(size, len(indices)))), label
        )
    test_identities = {identities[index] for index in label_by_index}
    return ChallengeSet(
        [pairs[index] for index in label_by_index],
        list(label_by_index.values()),
        [pair for index, pair in enumerate(pairs) if identities.get(index) not in test_identities],
        {label: len(indices) for label, indices in candidates.items()},
    )
