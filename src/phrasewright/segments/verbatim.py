"""Find the source words that must not be translated: file names, identifiers and personal names."""

import re
from collections.abc import Sequence

from phrasewright.corpus.vocabulary import FIRST_WORD
from phrasewright.segments.language import Language
from phrasewright.text.access_keys import find_access_key_index
from phrasewright.text.casing import is_capitalised, to_lower
from phrasewright.text.name_lists import AMBIGUOUS_GIVEN_NAMES, GIVEN_NAMES, HONORIFICS, WORD_SURNAMES
from phrasewright.text.tokens import Token, TokenKind

# An abbreviation such as `e.g` or `p.ej` has no part of three characters.
_DOTTED_NAME = re.compile(r"(?=.*\w{3})(?:\w++\.)++[a-z]\w*+")
_CAMEL_CASE = re.compile(r"([a-z]{2,})([A-Z][a-z]+)\w*")
_NAME_CUES = GIVEN_NAMES | AMBIGUOUS_GIVEN_NAMES | HONORIFICS | WORD_SURNAMES
_MAX_NAME_TOKENS = 8
_ATTESTED_SHARE = 0.4  # of the vocabulary, most frequent first; most other words were seen only once or twice


def find_verbatim_words(tokens: Sequence[Token], source: Language, target: Language) -> set[int]:
    """Return the indices of the `tokens` that are copied or transliterated, never looked up."""
    indices = set()
    for index, (word, _, _, kind) in enumerate(tokens):
        if (word.islower() and word.isalpha()) or kind is not TokenKind.WORD:
            continue
        if word in _NAME_CUES:
            name_indices = _match_name(tokens, index, source)
            indices.update(
                [
                    name_index
                    for name_index in name_indices
                    if not _has_translated_spelling(tokens[name_index].text, source, target)
                ]
            )
        elif _is_identifier(word, source) and index != find_access_key_index(tokens):
            indices.add(index)
    return indices


def _is_identifier(word: str, source: Language) -> bool:
    if word.isalpha():
        # Both parts must be words, as Irish and Zulu have capitals after a prefix.
        match = None if word[0].isupper() else _CAMEL_CASE.fullmatch(word)
        return bool(match and all(map(source.get_lowercase_id, match.groups())))
    if "_" not in word:
        return _DOTTED_NAME.fullmatch(word) is not None
    # `user_name` joins two words, while `pre_view` is one word with an access key.
    parts = word.split("_")
    joined_rank = source.get_rank("".join(parts))
    if joined_rank == len(source.vocabulary):
        return True
    return all(len(part) > 1 and source.get_rank(part) < joined_rank for part in parts)


def _match_name(tokens: Sequence[Token], start: int, source: Language) -> list[int]:
    """Return the indices of the personal name that the listed word at `start` reveals, if any."""
    word, following = tokens[start].text, _list_following_words(tokens, start)
    texts = [tokens[index].text for index in following]
    if word in HONORIFICS:
        # A known capitalised word may be an office, as in "Mr President".
        return [
            index
            for index in following[:1]
            if texts[0] in WORD_SURNAMES or texts[0] not in source.vocabulary.ids
        ]
    if texts and tokens[start + 1].text == "-" and texts[0] not in GIVEN_NAMES:
        return []  # a compound such as Ben-Hadad
    if word in GIVEN_NAMES:
        has_free_capitals = source.capitalises_nouns or not any(token.text.islower() for token in tokens)
        if texts and (not has_free_capitals or _may_be_surname(texts[0], source)):
            return [
                start,
                following[0],
                *(index for index in following[1:] if _is_name(tokens[index].text, source)),
            ]
        return [] if word in source.vocabulary.ids else [start]
    if word in AMBIGUOUS_GIVEN_NAMES and len(texts) == 1 and _is_name(texts[0], source):
        # Without lower-case words around it, "Mark Green" may be a label.
        return [start, *following] if any(token.text.islower() for token in tokens) else []
    previous = tokens[start - 1].text if start else ""
    if (
        word in WORD_SURNAMES
        and previous.isalpha()
        and not source.get_lowercase_id(word)
        and not source.capitalises_nouns
    ):
        return [start]  # the vocabulary does not have it as an ordinary word
    if word in WORD_SURNAMES and not texts and _is_title_word(previous) and _is_unknown(previous, source):
        return [start - 1, start] if start > 1 and tokens[start - 2].text.islower() else []
    return []


def _list_following_words(tokens: Sequence[Token], start: int) -> list[int]:
    """Return the indices of the capitalised words after `start`, past initials and joining hyphens."""
    indices = []
    for index in range(start + 1, min(start + _MAX_NAME_TOKENS, len(tokens))):
        previous, token = tokens[index - 1], tokens[index]
        is_initial = len(token.text) == 1 and token.text.isupper()
        is_abbreviation_stop = token.text == "." and (len(previous.text) == 1 or previous.text in HONORIFICS)
        if token.start - previous.end > 1:
            break
        if _is_title_word(token.text):
            indices.append(index)
        elif not (is_initial or is_abbreviation_stop or (token.text == "-" and token.start == previous.end)):
            break
    return indices


def _is_title_word(word: str) -> bool:
    return len(word) > 1 and word.isalpha() and is_capitalised(word)


def _is_unknown(word: str, source: Language) -> bool:
    return source.get_rank(word) == len(source.vocabulary)


def _is_attested(rank: int, source: Language) -> bool:
    return rank - FIRST_WORD < _ATTESTED_SHARE * len(source.vocabulary.ids)


def _is_name(word: str, source: Language) -> bool:
    return word in WORD_SURNAMES or word in GIVEN_NAMES or _is_unknown(word, source)


def _may_be_surname(word: str, source: Language) -> bool:
    return _is_name(word, source) or not _is_attested(source.get_rank(word), source)


def _has_translated_spelling(word: str, source: Language, target: Language) -> bool:
    """Return whether the memory respells this name, as Pedro for Peter or in another script."""
    size, ranks = len(source.vocabulary), source.vocabulary.ids
    rank = ranks.get(word, size)
    if rank >= ranks.get(to_lower(word, source.base), size) or word in target.vocabulary.ids:
        return False
    return source.script != target.script or (word in GIVEN_NAMES and _is_attested(rank, source))
