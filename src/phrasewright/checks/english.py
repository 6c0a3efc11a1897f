"""The PACE rules (Perkins Approved Clear English) that regular expressions can check."""

import re
from collections.abc import Iterator

from phrasewright.checks.findings import Finding

_CONCISE_REPLACEMENTS = {
    "a majority of": "most",
    "at the present time": "now",
    "at this point in time": "now",
    "despite the fact that": "although",
    "due to the fact that": "because",
    "each and every": "each",
    "for the reason that": "because",
    "has the ability to": "can",
    "have the ability to": "can",
    "in spite of the fact that": "although",
    "in the event that": "if",
    "in view of the fact that": "because",
    "owing to the fact that": "because",
    "prior to": "before",
    "subsequent to": "after",
    "until such time as": "until",
}
_VERBOSE_PHRASE = re.compile(
    rf"\b(?:{'|'.join(_CONCISE_REPLACEMENTS).replace(' ', r' +')})\b", re.IGNORECASE | re.ASCII
)
# Only words that are never validly doubled: "had had", "very very" and "log in in time" are correct.
_DOUBLED_WORD = re.compile(
    r"(?<![\w'’\-])([Tt]he|[Aa]n|a|and|are|be|for|from|of|or|to|with) +(?=[a-z])(?i:\1)(?![\w'’\-])"
)
_AND_OR = re.compile(r"\band ?/ ?or\b", re.IGNORECASE)
_MIXED_CONJUNCTIONS = re.compile(
    r"(?<![\w\-/])(and|or) +(?:(?:the|an?) +)?(?!either|both)[a-z\-]+ +(?!\1)(and|or) +(\w+)"
)
# After these, the second conjunction is part of a set phrase or opens a new clause.
_UNAMBIGUOUS_CONTINUATION = re.compile(
    "both|fewer|later|less|more|not|other|so|two|then|is|are|has|have|can|will|it|you|we"
)
_OMITTED_THAT = re.compile(
    r"\b(?:(?:make|makes|making|made) +sure(?= +(?:the|an?|your|its|all|no|this|these)\b)"
    r"|(?:(?:make|makes|making|made|be) +sure|ensures?|verify|assumes?|assuming|suppose|means)"
    r"(?= +(?:you|we|they|he|she|there|it +(?:is|has|was|will|can|does))\b))",
    re.IGNORECASE,
)
_ING_CLAUSE = re.compile(
    r"\b(when|while|if|before|after|until) +([a-z]*[aeiouy][a-z]*ing)\b(?!-)", re.IGNORECASE
)
_NON_VERB = re.compile(r"thing$|^(?:during|morning|evening|ceiling|sibling|.*string|offspring)$")


def check_english(text: str) -> Iterator[Finding]:
    """Yield a finding for each violation of a PACE rule in the English `text`."""
    for match in _VERBOSE_PHRASE.finditer(text):
        words = " ".join(match[0].lower().split())
        yield Finding("redundant", f"Write “{_CONCISE_REPLACEMENTS[words]}” for “{words}”.", (match.span(),))
    for match in _DOUBLED_WORD.finditer(text):
        yield Finding("redundant", f"“{match[1]}” is doubled. Delete one.", (match.span(),))
    for match in _AND_OR.finditer(text):
        yield Finding("and-or", "Write “and”, “or”, or “A or B or both”.", (match.span(),))
    for match in _MIXED_CONJUNCTIONS.finditer(text):
        if not _UNAMBIGUOUS_CONTINUATION.fullmatch(match[3]):
            message = "“And” and “or” can be grouped in two ways here. Add “either”, “both” or a comma."
            yield Finding("and-or", message, (match.span(1), match.span(2)))
    for match in _OMITTED_THAT.finditer(text):
        yield Finding("omitted-that", f"Write “that” after “{match[0]}”.", (match.span(),))
    for match in _ING_CLAUSE.finditer(text):
        if match[2].islower() and not _NON_VERB.search(match[2]):
            message = f"“{match[1]} {match[2]}” does not say who acts. Write a subject and a plain verb."
            yield Finding("ing-form", message, (match.span(),))
