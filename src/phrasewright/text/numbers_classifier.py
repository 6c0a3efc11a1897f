"""A log-linear classifier that selects a number's target form from its context."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from phrasewright.text.casing import SENTENCE_ENDS
from phrasewright.text.tokens import Token, TokenKind

_EPOCH_COUNT = 4
_LEARNING_RATE = 0.3
_MARGIN = 0.6  # by which an option's score must exceed the default's
_MIN_WEIGHT = 0.05
_MAX_LIST_LENGTH = 8
_MAX_SYMBOL_LENGTH = 3
_UNIT_SYMBOLS = ("%", "‰", "°")

Weights = dict[str, float]


class TrainingExample(NamedTuple):
    """The candidate forms of a number, its features, and the form that the reference uses."""

    options: Sequence[str]  # the first is the default, whose score is zero
    features: Sequence[str]
    label: str


class FeatureExtractor(NamedTuple):
    """An extractor of context features, based on the source language's common words and unit names."""

    common_words: frozenset[str]
    units: frozenset[str]

    def is_unit(self, word: str) -> bool:
        """Return whether `word` is a unit. Symbols are case-sensitive: `A` is a unit, and `a` is not."""
        return (
            word in self.units
            or word in _UNIT_SYMBOLS
            or (len(word) > _MAX_SYMBOL_LENGTH and word.lower() in self.units)
        )

    def extract_features(self, tokens: Sequence[Token], index: int, unit: str = "") -> list[str]:
        """Return the context features of the number `tokens[index]`. `unit` is its attached suffix, if any.

        A number in a list such as `3.10 and 3.11` uses the context of the whole list. The feature strings are
        keys of the stored weights.
        """
        first, last = self.find_list_end(tokens, index, -1), self.find_list_end(tokens, index, 1)
        before, after = self._classify_token(tokens, first - 1), self._classify_token(tokens, last + 1)
        word_after = unit or "".join(token.text for token in tokens[last + 1 : last + 2])
        second_word_after = _get_word_feature(tokens, last + 2) if word_after.isalpha() else ""
        if self.is_unit(word_after):
            after = "unit"
        return [
            "always",
            f"after {before}",
            f"before {after}",
            f"between {before} and {after}",
            f"follows {_get_word_feature(tokens, first - 1)}",
            f"follows {_get_word_feature(tokens, first - 2)} _",
            f"precedes {unit or _get_word_feature(tokens, last + 1)}",
            f"precedes _ {second_word_after}",
        ]

    def find_list_end(self, tokens: Sequence[Token], index: int, step: int) -> int:
        """Return the index of the first (`step` -1) or last (`step` 1) number of the list around `index`."""
        for _ in range(_MAX_LIST_LENGTH):
            next_index = index + 2 * step
            if not 0 <= next_index < len(tokens) or tokens[next_index].kind is not TokenKind.NUMBER:
                break
            separator = tokens[index + step].text
            if tokens[next_index].text.isdecimal() or not (
                separator == "," or separator in self.common_words
            ):
                break
            index = next_index
        return index

    def _classify_token(self, tokens: Sequence[Token], index: int) -> str:
        if not 0 <= index < len(tokens):
            return "edge"
        token = tokens[index]
        if token.kind is not TokenKind.WORD:
            return token.kind.name.lower()
        if not token.text.islower() and index and tokens[index - 1].text not in SENTENCE_ENDS:
            return "name" if token.text != token.text.lower() else "rare word"
        return "common word" if token.text.lower() in self.common_words else "rare word"


def _get_word_feature(tokens: Sequence[Token], index: int) -> str:
    if not 0 <= index < len(tokens):
        return ""
    return tokens[index].text.lower() if tokens[index].kind < TokenKind.NUMBER else tokens[index].kind.name


def predict_option(weights: Weights, options: Sequence[str], features: Sequence[str]) -> str:
    """Return the one of `options` with the highest score for `features`. The first is the default."""
    scores = [_MARGIN, *_score_options(weights, options, features)]
    return options[scores.index(max(scores))]


def fit_weights(prior: Weights, examples: Sequence[TrainingExample]) -> Weights:
    """Return the weights fitted to `examples` by AdaGrad, starting from `prior`.

    The prior dominates if there are few examples, and the examples if there are many.
    """
    weights = dict(prior)
    squared_error_sums: Weights = {}
    for options, features, label in [*examples] * _EPOCH_COUNT:
        scores = [0.0, *_score_options(weights, options, features)]
        exp_scores = [math.exp(score - max(scores)) for score in scores]
        for option, exp_score in zip(options[1:], exp_scores[1:], strict=True):
            error = (option == label) - exp_score / sum(exp_scores)
            if abs(error) > _MIN_WEIGHT:
                for feature in features:
                    key = f"{option}: {feature}"
                    squared_error_sums[key] = squared_error_sums.get(key, 1.0) + error * error
                    weights[key] = weights.get(key, 0.0) + _LEARNING_RATE * error / math.sqrt(
                        squared_error_sums[key]
                    )
    return {key: round(weight, 2) for key, weight in weights.items() if abs(weight) > _MIN_WEIGHT}


def _score_options(weights: Weights, options: Sequence[str], features: Sequence[str]) -> list[float]:
    return [sum(weights.get(f"{option}: {feature}", 0.0) for feature in features) for option in options[1:]]
