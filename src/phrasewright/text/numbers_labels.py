"""Rules that distinguish a quantity such as `2.5` from a version or section number in a source segment."""

import re
from collections.abc import Sequence, Set
from itertools import pairwise

from phrasewright.text.tokens import Token, TokenKind

_CLOCK_FORM = re.compile(r"(?:1?\d|2[0-4])\.[0-5]\d")
_LABEL_FORM = re.compile(r"[1-9]\d?\.\d\d?(?:[-–][1-9]\d?\.\d\d?)?")
_VERSION_WORD = re.compile(
    r"versi\w+|vers[ãõ]\w+|releas\w+|(?:up|down)grad\w+|updated?|deprecat\w+|compatib\w+|firmware|kernel"
    r"|backport\w*|starting|later|newer|older",
    re.IGNORECASE,
)
_LABEL_WORD = re.compile(
    rf"{_VERSION_WORD.pattern}|edition|revision"
    r"|(?:sub)?se[ck][ct]i[oó]n\w*|chap\w+|cap[ií]t\w+|kapitel|abschnitt|paragraph\w*|clause|article|appendix"
    r"|annex|figur\w+|table|step|item|rule|exercise|equation|example|theorem|listing",
    re.IGNORECASE,
)
# Words that are never the name of a product, however rare they are in the memory.
_QUANTITY_WORD = re.compile(
    r"about|approximately|are|around|between|costs?|equals?|for|from|ha[sd]|have|just|nearly|only|over"
    r"|takes?|than|took|under|was|were|weighs?|with|[a-z]{1,2}"
    r"|(?i:add|divide|enter|mix|multiply|set|subtract|take|type|use|wait)"
)
_VERSION_PREPOSITIONS = frozenset({"in", "since", "until", "before", "after"})
# After these, a bare number is as often a version or a section as a quantity: "works with 2.6", "go to 4.2".
_AMBIGUOUS_PREDECESSORS = frozenset({"for", "from", "the", "to", "with"})
_MEASUREMENT_WORD = re.compile(
    r"set\w*|(?:in|de)creas\w+|reduc\w+|rais\w+|lower\w*|ris\w+|rose|f[ae]ll\w*|drop\w*|gr[eo]w\w*|round\w*"
    r"|adjust\w*|limit\w*|rang\w+|equal\w*|multipl\w+|divid\w+|scal\w+|zoom\w*|up|default\w*|values?|factor"
    r"|rat(?:e|io)|average|mean|score|size|width|height|length|weight|spacing|speed|gamma|price|dose",
    re.IGNORECASE,
)
_VERSIONED_NOUN = re.compile(
    r"(?:api|driver|format|licen[cs]e|protocol|schema|sdk|specification)s?|audio|surround", re.IGNORECASE
)
_PLURAL_NOUN = re.compile(r"[a-z]{3,}s|[mb]illion")
_SUBJECT_DISTANCE = 3  # tokens, as in "API level is 2.1"
_WINDOW_SIZE = 12  # tokens on each side that are searched for evidence of labels


def is_quantity(tokens: Sequence[Token], index: int, first_index: int, features: Set[str]) -> bool:
    """Return whether the number with a point at `index` is certainly a quantity.

    `first_index` is that of the first number in its list, and `features` are its classifier features.
    """
    previous = tokens[first_index - 1].text if first_index else ""
    following = tokens[index + 1].text if index + 1 < len(tokens) else ""
    if not features.isdisjoint({"money", "signed", "grouped"}):
        return True
    if _LABEL_WORD.fullmatch(previous):
        return False
    if "before unit" in features:
        return not ("after name" in features and following.istitle())  # Python 3.11 C API
    if "after name" in features or "between edge and name" in features or _has_labels_nearby(tokens, index):
        return False
    if not _LABEL_FORM.fullmatch(tokens[index].text):
        return previous in ("", ":", ",", "(") or previous.isalpha()
    if previous.lower() in _VERSION_PREPOSITIONS or (
        previous.lower() == "at" and _CLOCK_FORM.fullmatch(tokens[index].text)
    ):
        return False
    subject = [token.text for token in tokens[max(first_index - _SUBJECT_DISTANCE, 0) : first_index]]
    if (
        previous.lower() in _AMBIGUOUS_PREDECESSORS
        or any(map(_VERSIONED_NOUN.fullmatch, [*subject, following]))
    ) and not _has_measurement_evidence(tokens, index, following):
        return False
    return (
        "after common word" in features or previous in ("", ":") or bool(_QUANTITY_WORD.fullmatch(previous))
    )


def _has_measurement_evidence(tokens: Sequence[Token], index: int, following: str) -> bool:
    """Return whether the number at `index` counts the plural `following`, or is near a word like `scale`."""
    if _PLURAL_NOUN.fullmatch(following) and not _VERSIONED_NOUN.fullmatch(following):
        return True
    window = tokens[max(index - _WINDOW_SIZE, 0) : index + _WINDOW_SIZE]
    return any(_MEASUREMENT_WORD.fullmatch(token.text) for token in window)


def _has_labels_nearby(tokens: Sequence[Token], index: int) -> bool:
    """Return whether a word such as `upgrade`, or a named number such as `Python 3.10`, is near `index`."""
    window = tokens[max(index - _WINDOW_SIZE, 0) : index + _WINDOW_SIZE]
    return any(map(_VERSION_WORD.fullmatch, (token.text for token in window))) or any(
        token.kind is TokenKind.NUMBER
        and _LABEL_FORM.fullmatch(token.text)
        and (_LABEL_WORD.fullmatch(previous.text) or (previous.start and previous.text[0].isupper()))
        for previous, token in pairwise(window)
    )
