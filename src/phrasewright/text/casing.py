"""Letter case conversion, sentence start detection and capitalisation contexts."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from phrasewright.text.spacing import Draft
from phrasewright.text.tokens import Token, TokenKind

SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "؟", "।")

InitialCase = Literal["upper", "lower", "uncased"]
CapitalisationContext = tuple[
    str, str, InitialCase
]  # preceding target mark, preceding source mark, source case


def is_capitalised(word: str) -> bool:
    """Return whether only the first letter of `word` is upper case: `Press`, but not `PDF` or `McKay`."""
    return word[:1].istitle() and not any(map(str.isupper, word[1:]))


def capitalise(word: str, language: str) -> str:
    """Return `word` with an upper-case first letter, unless its case is fixed (`iPhone`, `os.path`)."""
    if not word.islower() or "_" in word or "." in word:
        return word
    return (_replace_dotted_i(word[0], language) if word[0] == "i" else word[0]).title() + word[1:]


def to_upper(word: str, language: str) -> str:
    """Return `word` in upper case, by the rules of `language`."""
    return _replace_dotted_i(word, language).upper()


def to_lower(word: str, language: str) -> str:
    """Return `word` in lower case, by the rules of `language`."""
    return (word.replace("I", "ı") if language in _DOTTED_I_LANGUAGES else word).replace("İ", "i").lower()


_DOTTED_I_LANGUAGES = ("az", "tr")


def _replace_dotted_i(letters: str, language: str) -> str:
    return letters.replace("i", "İ") if language in _DOTTED_I_LANGUAGES else letters


def find_sentence_starts(
    texts: Sequence[str], kinds: Sequence[TokenKind], delimiters: Collection[str]
) -> list[int]:
    """Return the index of the first non-punctuation token, and of the first after each of `delimiters`."""
    starts, is_start_pending = [], True
    for index, kind in enumerate(kinds):
        if kind is TokenKind.MARK:
            is_start_pending = is_start_pending or texts[index] in delimiters
        elif is_start_pending:
            starts.append(index)
            is_start_pending = False
    return starts


def get_initial_case(tokens: Sequence[Token], index: int) -> InitialCase:
    """Return the case of the first letter of `tokens[index]`; "uncased" if that token is not a word."""
    is_word = index < len(tokens) and tokens[index].kind is TokenKind.WORD
    letter = tokens[index].text.lstrip("&_")[:1] if is_word else ""  # skip an access key marker
    return "lower" if letter.islower() else "upper" if letter.istitle() else "uncased"


def iter_capitalisation_contexts(
    draft: Draft, starts: Sequence[int], source: Sequence[Token], source_start: int
) -> Iterator[CapitalisationContext]:
    """Yield the capitalisation context of each token of `draft` whose index is in `starts`.

    `source_start` is the index in `source` of the first token that `draft` translates.
    """
    for sentence_index, index in enumerate(starts):
        preceding_indices = range(index - 1, -1, -1) if sentence_index else ()
        # The case of the next source word distinguishes the period of "e.g." from a sentence end.
        source_index = next(
            (draft.origins[previous] + 1 for previous in preceding_indices if draft.origins[previous] >= 0),
            source_start,
        )
        while source_index < len(source) and source[source_index].kind is TokenKind.MARK:
            source_index += 1
        source_mark = (
            source[source_index - 1].text
            if sentence_index and source_index and source[source_index - 1].kind is TokenKind.MARK
            else ""
        )
        yield (
            draft.texts[index - 1] if sentence_index else "",
            source_mark,
            get_initial_case(source, source_index),
        )


def is_capitalised_by_default(context: CapitalisationContext) -> bool:
    """Return whether to capitalise in `context` without a learned rule: unless the source is lower case."""
    return context[2] != "lower"


def is_all_caps(tokens: Sequence[Token]) -> bool:
    """Return whether all words in `tokens` are upper case, with too many letters to be acronyms."""
    if any(token.kind is TokenKind.WORD and token.text != token.text.upper() for token in tokens):
        return False
    return (
        sum(len(token.text) for token in tokens if token.kind is TokenKind.WORD and token.text.isupper()) > 4
    )
