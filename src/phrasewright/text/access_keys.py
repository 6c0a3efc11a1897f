"""Access keys of menu items and labels: the marked letter in `&File`, `Sa_ve` or `保存(_S)`."""

import re
from collections.abc import Container, Iterable, Sequence

from phrasewright.text.casing import is_capitalised
from phrasewright.text.spacing import Draft
from phrasewright.text.tokens import Token, TokenKind

# These scripts have no keyboard letters, so the source's access key is appended in parentheses.
BRACKETED_KEY_LANGUAGES = frozenset({"ja", "ko", "yue", "zh"})

_MARKED_WORD = re.compile(r"([^\W_]*)([&_])([^\W_]+)")
_MAX_LABEL_LENGTH = 12  # tokens
_LABEL_SUFFIXES = (":", "：", "...", "…")


def get_access_key(word: str) -> str:
    """Return the marker and letter of the access key in `word`, or "" if it has none.

    `&File` and `Sa_ve` have an access key; `file_name` and `R&D` do not.
    """
    if match := _MARKED_WORD.fullmatch(word):
        before, marker, after = match.groups()
        if not before or is_capitalised(before + after) or (marker == "&" and word.islower()):
            return marker + after[0]
    return ""


def insert_access_key(word: str, key: str) -> str:
    """Return `word` with the marker of `key` before the key's letter, or else before its first letter.

    `word` is returned unchanged if the result would not parse as an access key.
    """
    indices = [index for index, letter in enumerate(word) if letter.lower() == key[1].lower()]
    return next(
        filter(get_access_key, (word[:index] + key[0] + word[index:] for index in (*indices, 0))), word
    )


def remove_access_key(word: str) -> str:
    """Return `word` without its access key marker."""
    return word.replace(key[0], "") if (key := get_access_key(word)) else word


def find_access_key_index(tokens: Sequence[Token]) -> int | None:
    """Return the index of the only word in `tokens` with an access key, or None if they are not a label.

    In a sentence or a message, a word such as `_exit` is more likely code.
    """
    if not 0 < len(tokens) <= _MAX_LABEL_LENGTH or tokens[-1].text == ".":
        return None
    indices = [
        index
        for index, token in enumerate(tokens)
        if token.kind is TokenKind.WORD and get_access_key(token.text)
    ]
    is_label = len(indices) == 1 and not remove_access_key(tokens[0].text)[0].islower()
    return indices[0] if is_label and len(tokens[indices[0]].text) > 2 else None


def extract_access_keys(
    texts: list[str], indices: Iterable[int], vocabulary: Container[str]
) -> dict[int, str]:
    """Remove the markers from `texts` at `indices`, in place, and return the marked letters by index.

    A lower-case word such as `sa_ve` is unmarked only if the result is in `vocabulary`.
    """
    letters = {}
    for index in indices:
        if match := _MARKED_WORD.fullmatch(texts[index]):
            word = match[1] + match[3]
            if len(word) > 1 and (get_access_key(texts[index]) or (word.islower() and word in vocabulary)):
                texts[index], letters[index] = word, match[3][0]
    return letters


def assign_access_key(draft: Draft, origin: int, key: str, letters: dict[int, str], language: str) -> None:
    """Insert `key`, the access key of the source token at `origin`, into `draft`.

    A word in `letters`, the result of `extract_access_keys`, is preferred and keeps its marked letter.
    """
    texts = draft.texts
    bracketed = f"{key[0]}{key[1].upper()}"
    if language in BRACKETED_KEY_LANGUAGES:
        for index, text in enumerate(texts):
            if len(text) == 2 and get_access_key(text):  # an access key from another label's phrase
                texts[index] = bracketed
                return
        last_index = max(
            (index for index, text in enumerate(texts) if text not in _LABEL_SUFFIXES), default=0
        )
        texts[last_index] += f"({bracketed})"
        return
    word_indices = [index for index, kind in enumerate(draft.kinds) if kind is TokenKind.WORD]
    for index in sorted(
        word_indices, key=lambda index: (index not in letters, draft.origins[index] != origin)
    ):
        texts[index] = insert_access_key(texts[index], key[0] + letters.get(index, key[1]))
        if get_access_key(texts[index]):
            return
