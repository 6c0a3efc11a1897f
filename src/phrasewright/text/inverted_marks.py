"""Pairing of `¿` and `¡` with `?` and `!`. The decoder selects the two marks independently."""

from collections.abc import Iterator, Mapping, Sequence

from phrasewright.text.quotes import iter_quoted_spans
from phrasewright.text.spacing import Draft
from phrasewright.text.tokens import Token, TokenKind

INVERTED_MARKS = {"?": "¿", "!": "¡"}

_INVERTING_LANGUAGES = frozenset({"an", "ast", "es", "ext", "lad"})
_BRACKETS = {")": "(", "]": "["}
_CLAUSE_ENDS = frozenset(".?!:;|")
_OPERATORS = frozenset("=<>*~/")
_MAX_ABBREVIATION_LENGTH = 3
_MAX_RANK_RATIO = 3  # of an inverted mark to its closing mark; a rarer one is from quoted foreign text


def uses_inverted_marks(language: str, ranks: Mapping[str, int]) -> bool:
    """Return whether translations open questions with `¿`. `ranks` orders the target words by frequency."""
    if language in _INVERTING_LANGUAGES:
        return "?" not in ranks or "¿" in ranks
    return "¿" in ranks and ranks["¿"] < _MAX_RANK_RATIO * ranks.get("?", 0)


def find_missing_openers(draft: Draft, source: Sequence[Token]) -> Iterator[tuple[int, str]]:
    """Yield the index of each token of `draft` that needs an inverted mark before it, with that mark."""
    texts = draft.texts
    span_starts = {last: first for first, last in iter_quoted_spans(texts)}
    is_open = dict.fromkeys(INVERTED_MARKS.values(), False)
    quote_starts = set(span_starts.values())
    starts = [0]  # of the current clause, at each depth of quotes and brackets
    for index, text in enumerate(texts):
        if text in is_open:
            is_open[text] = True
        elif index in quote_starts or text in _BRACKETS.values():
            starts.append(index + 1)
        elif index in span_starts or text in _BRACKETS:
            del starts[max(len(starts) - 1, 1) :]
        elif text in INVERTED_MARKS:
            if _is_symbol(source, draft.origins[index]):
                continue
            word_indices = [
                word_index
                for word_index in range(starts[-1], index)
                if draft.kinds[word_index] is not TokenKind.MARK
            ]
            if not is_open[opener := INVERTED_MARKS[text]] and any(
                draft.kinds[word_index] is TokenKind.WORD for word_index in word_indices
            ):
                is_quoted = word_indices[0] - 1 in quote_starts and word_indices[0] > starts[-1]
                yield word_indices[0] - is_quoted, opener
            is_open[opener], starts[-1] = False, index + 1
        elif text in _CLAUSE_ENDS and not (text == "." and _is_abbreviation_stop(texts, index)):
            starts[-1] = index + 1


def find_unclosed_openers(texts: Sequence[str]) -> list[int]:
    """Return the indices of the inverted marks whose closing mark follows nowhere in `texts`."""
    last_indices = {INVERTED_MARKS[text]: index for index, text in enumerate(texts) if text in INVERTED_MARKS}
    openers = INVERTED_MARKS.values()
    return [
        index for index, text in enumerate(texts) if text in openers and index > last_indices.get(text, -1)
    ]


def _is_symbol(source: Sequence[Token], index: int) -> bool:
    """Return whether the source mark at `index` ends no clause, as in `a != b` or `use ? here`."""
    if not 0 < index < len(source) - 1:
        return False
    previous, mark, following = source[index - 1 : index + 2]
    if following.start == mark.end:
        return following.text in _OPERATORS or (following.kind is not TokenKind.MARK and mark.text.isascii())
    is_detached = previous.end < mark.start
    return following.text.islower() if mark.text == "!" else is_detached and not following.text[0].isupper()


def _is_abbreviation_stop(texts: Sequence[str], index: int) -> bool:
    previous, following = texts[index - 1] if index else "", "".join(texts[index + 1 : index + 2])
    is_title = len(previous) <= _MAX_ABBREVIATION_LENGTH and previous.istitle()
    return is_title or "." in previous or following.islower()
