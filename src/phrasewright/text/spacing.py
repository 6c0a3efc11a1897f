"""A model of the white space between target tokens, learned from the translation memory.

A boundary is described by the keys of its two tokens (the text of a mark, the class of any other token) and
by two hints: the source's spacing on that side of a token that was copied unchanged.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from phrasewright.text.tokens import Token, TokenKind, is_unspaced
from phrasewright.text.typography import fold_punctuation

_GAPS = ("", " ", "\u00a0", "\u202f", "\u2009")
_APOSTROPHES = "'’‘´ʼ"
_STRAIGHT_QUOTES = ('"', "'", "`")
_ATTACHED, _SPACED, _NO_HINT = "glued", "spaced", ""
_NEW_SENTENCE, _SENTENCE_ENDS = "new sentence", (".", "!", "?")
_WORD, _UNSPACED = "a word", "an unspaced word"  # the space distinguishes these keys from marks
_ANY = "any token"
_PROSE_MARKS = frozenset(".,:;!?'\"%/-–—…«»“”‘’„¿¡") | {"...", ",,", "''"}
_MIN_OBSERVATIONS = 2


class Draft(NamedTuple):
    """The tokens of a target sentence before detokenization."""

    texts: list[str]
    kinds: list[TokenKind]
    origins: list[int]  # the source index of each token, or -1


class Boundary(NamedTuple):
    """The keys and spacing hints of two adjacent tokens."""

    left: str
    left_hint: str
    right: str
    right_hint: str


SpacingRule = tuple[str, str, str, str, str]  # a Boundary and its gap


def normalise_gap(white_space: str) -> str:
    """Return `white_space` if it is one of the typographically distinct gaps, and otherwise a space."""
    return white_space if white_space in _GAPS else " "


@lru_cache(1 << 16)
def _get_token_key(text: str, kind: TokenKind) -> str:
    if kind is TokenKind.MARK:
        return text
    if kind is not TokenKind.WORD:
        return f"a {kind.name.lower()}"
    if text[-1] in _APOSTROPHES:
        return "an elision"
    if text[0] in _APOSTROPHES or text == "n't":
        return "a clitic"
    return _UNSPACED if is_unspaced(text) else _WORD


def _list_token_keys(draft: Draft) -> list[str]:
    keys = list(map(_get_token_key, draft.texts, draft.kinds, strict=True))
    for quote in _STRAIGHT_QUOTES:
        if quote in keys:
            indices = [index for index, key in enumerate(keys) if key == quote]
            for count, index in enumerate(indices):
                is_opening = count % 2 == 0 and count + 1 < len(indices)
                keys[index] = f"opening {quote}" if is_opening else f"closing {quote}"
    return keys


def _get_spacing_hint(
    draft: Draft, index: int, side: int, source: Sequence[Token], gaps: Sequence[str]
) -> str:
    """Return the source's spacing on `side` (-1 or 1) of the token at `index`, or `_NO_HINT`.

    There is a hint only if the neighbour on that side is a mark in both texts or in neither.
    """
    origin = draft.origins[index]
    if side < 0 < origin and source[origin - 1].text in _SENTENCE_ENDS and is_unspaced(draft.texts[index]):
        return _NEW_SENTENCE  # Thai separates sentences with only a space
    if draft.kinds[index] is TokenKind.WORD or origin < 0 or not 0 <= origin + side < len(source):
        return _NO_HINT
    source_text = source[origin].text
    if source_text != draft.texts[index] and (
        source_text in _STRAIGHT_QUOTES or source_text != fold_punctuation(draft.texts[index])
    ):
        return _NO_HINT
    if (source[origin + side].kind is TokenKind.MARK) != (draft.kinds[index + side] is TokenKind.MARK):
        return _NO_HINT
    if is_unspaced(source[origin + side].text):
        return _NO_HINT
    return _SPACED if gaps[max(origin, origin + side)] else _ATTACHED


def iter_boundaries(
    draft: Draft, source: Sequence[Token], gaps: Sequence[str]
) -> Iterator[tuple[int, Boundary]]:
    """Yield the index of each token of `draft` with the boundary before it, except between two plain words.

    `gaps` has the white space before each token of `source`.
    """
    keys = _list_token_keys(draft)
    for index in range(1, len(keys)):
        left, right = keys[index - 1], keys[index]
        if left is not _WORD or right is not _WORD:
            hints = (
                _get_spacing_hint(draft, index - 1, 1, source, gaps),
                _get_spacing_hint(draft, index, -1, source, gaps),
            )
            yield index, Boundary(left, hints[0], right, hints[1])


def learn_spacing_rules(examples: Iterable[tuple[Boundary, str]]) -> list[SpacingRule]:
    """Return the most frequent gap of each boundary in `examples`, with back-off rules for a single token.

    A back-off rule is learned from the token's boundaries with a word, and ignores that word's key.
    """
    gap_counts: defaultdict[Boundary, Counter[str]] = defaultdict(Counter)
    for (boundary, gap), count in Counter(examples).items():
        gap_counts[boundary][gap] += count
        if _UNSPACED in boundary:
            gap_counts[boundary._replace(left_hint=_ANY, right_hint=_ANY)][gap] += count
        if boundary.right == _WORD:
            gap_counts[boundary._replace(right=_ANY)][gap] += count
        if boundary.left == _WORD:
            gap_counts[boundary._replace(left=_ANY)][gap] += count
    return sorted(
        (*boundary, gaps.most_common(1)[0][0])
        for boundary, gaps in gap_counts.items()
        if gaps.total() >= _MIN_OBSERVATIONS or _ANY in boundary
    )


class SpacingModel:
    """A predictor of the gaps between target tokens, from the result of `learn_spacing_rules`."""

    def __init__(self, rules: Iterable[Sequence[str]]) -> None:
        self._rules = {Boundary(*rule[:-1]): rule[-1] for rule in rules}
        self._cached_gap = lru_cache(1 << 14)(self._predict_gap)

    def predict_gaps(self, draft: Draft, source: Sequence[Token], source_gaps: Sequence[str]) -> list[str]:
        """Return the white space before each token of `draft`. `source_gaps` has the same for `source`."""
        gaps = ["", *[" "] * (len(draft.texts) - 1)]
        for index, boundary in iter_boundaries(draft, source, source_gaps):
            if _is_copied_code(draft, index, source):
                gaps[index] = source_gaps[draft.origins[index]]
            else:
                gaps[index] = self._cached_gap(boundary)
        return gaps

    def _predict_gap(self, boundary: Boundary) -> str:
        if boundary.left == boundary.right == "a number":
            return " "  # concatenation would produce a different number
        if boundary in self._rules:
            return self._rules[boundary]
        left, left_hint, right, right_hint = boundary
        if _UNSPACED in boundary:
            default_gap = " " if left == right and right_hint == _NEW_SENTENCE else None
            return default_gap or self._rules.get(Boundary(left, _ANY, right, _ANY), "")
        after = self._rules.get(
            Boundary(left, left_hint, _ANY, _NO_HINT), _get_default_gap(left, left_hint, 1)
        )
        before = self._rules.get(
            Boundary(_ANY, _NO_HINT, right, right_hint), _get_default_gap(right, right_hint, -1)
        )
        return after if after != " " else before


def _is_copied_code(draft: Draft, index: int, source: Sequence[Token]) -> bool:
    """Return whether the tokens at `index - 1` and `index` are copied from adjacent tokens of `source`.

    At least one must not be a word, and neither may be prose punctuation.
    """
    origin = draft.origins[index]
    if origin < 1 or draft.origins[index - 1] != origin - 1:
        return False
    pair = source[origin - 1], source[origin]
    if [token.text for token in pair] != draft.texts[index - 1 : index + 1]:
        return False
    if any(token.text in _PROSE_MARKS for token in pair):
        return False
    return any(token.kind is not TokenKind.WORD for token in pair)


def _get_default_gap(key: str, hint: str, side: int) -> str:
    """Return the gap on `side` (-1 or 1) of a token whose `key` and `hint` have no learned rule."""
    if hint:
        return "" if hint == _ATTACHED else " "
    if " " in key:
        is_attached = key.startswith(("opening", "an elision") if side == 1 else ("closing", "a clitic"))
    elif unicodedata.east_asian_width(key[0]) in "WF" or key in "-/":
        is_attached = True
    elif side == 1:
        is_attached = unicodedata.category(key[0]) in ("Ps", "Pi") or key in "¿¡#@$£"
    else:
        is_attached = unicodedata.category(key[0]) in ("Pe", "Pf") or key[0] in ".,:;!?%…،؛؟।°"
    return "" if is_attached else " "
