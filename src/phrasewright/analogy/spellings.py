"""Strings in flat arrays, and the comparisons that kernels make between them."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phrasewright.kernels.arrays import Ints, are_in_range, are_offsets, compute_offsets
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.jit import i64, inlined, inlined_in_ir

type Letters = NDArray[np.uint16]
"""UTF-16 code units."""
MAX_LENGTH = 48  # letters in a word or phrase
SPACE = ord(" ")
_END_OF_ACCENTS = 0x2000  # accented letters and letters with case lie below, save for rare ones


class Spellings(NamedTuple):
    """Strings concatenated as UTF-16 code units."""

    letters: Letters
    offsets: Ints  # [strings + 1]


def encode_letters(text: str) -> Letters:
    """Return the UTF-16 code units of `text`."""
    return np.frombuffer(bytearray(text, "utf-16-le"), np.uint16)


def is_valid_length(text: str) -> bool:
    """Return whether `text` has from 1 to `MAX_LENGTH` code units."""
    return 0 < len(text) <= MAX_LENGTH // 2 or 0 < len(text.encode("utf-16-le")) <= 2 * MAX_LENGTH


def pack_spellings(strings: Sequence[str]) -> Spellings:
    """Return `strings` as flat arrays. None may contain a line feed."""
    letters = encode_letters("\n".join([*strings, ""]))
    is_end = letters == ord("\n")
    lengths = np.diff(np.flatnonzero(is_end), prepend=-1) - 1
    return Spellings(letters[~is_end], compute_offsets(lengths).astype(np.int32))


def get_text(spellings: Spellings, index: int) -> str:
    """Return the decoded string at `index` of `spellings`."""
    offsets = spellings.offsets.data
    return str(spellings.letters.data[offsets[index] : offsets[index + 1]], "utf-16-le", "replace")


def are_valid_spellings(spellings: Spellings) -> bool:
    """Return whether the offsets and string lengths of `spellings` are in range."""
    offsets = spellings.offsets
    return are_offsets(offsets, len(spellings.letters)) and are_in_range(np.diff(offsets) - 1, MAX_LENGTH)


def build_fold_table() -> Letters:
    """Return a table from each code unit to its lower-case form without accents."""
    folded = (unicodedata.normalize("NFD", chr(code))[0].lower()[0] for code in range(_END_OF_ACCENTS))
    return np.fromiter(map(ord, folded), np.uint16)


@inlined_in_ir
def get_letters(spellings: Spellings, index: int) -> Letters:
    """Return the code units of the string at `index` of `spellings`."""
    return spellings.letters[spellings.offsets[index] : spellings.offsets[index + 1]]


@inlined
def fold_letter(table: Letters, letter: int) -> int:
    """Return `letter` mapped by `table`; unchanged if it is beyond the table, which may be empty."""
    return table[letter] if letter < len(table) else letter


@inlined
def hash_letters(key: int, word: Letters, start: int, end: int) -> int:
    """Return `key` mixed with `word[start:end]`."""
    for index in range(start, end):
        key = mix_hash(key + 1, word[index])
    return mix_hash(key + 1, 0)


@inlined
def hash_folded(table: Letters, word: Letters) -> int:
    """Return a hash of `word` that ignores case, accents and doubled letters."""
    key, last = i64(0), i64(0)
    for letter in word:
        folded = i64(fold_letter(table, letter))
        if folded != last:
            key, last = mix_hash(key + 1, folded), folded
    return key


@inlined
def count_common_prefix(table: Letters, x: Letters, y: Letters) -> int:
    """Return the length of the common prefix of `x` and `y`, folded by `table`."""
    length, max_length = 0, min(len(x), len(y))
    while length < max_length and fold_letter(table, x[length]) == fold_letter(table, y[length]):
        length += 1
    return length


@inlined
def count_common_suffix(table: Letters, x: Letters, y: Letters) -> int:
    """Return the length of the common suffix of `x` and `y`, folded by `table`."""
    length, max_length = 0, min(len(x), len(y))
    while length < max_length and fold_letter(table, x[-1 - length]) == fold_letter(table, y[-1 - length]):
        length += 1
    return length


@inlined
def are_equal(x: Letters, y: Letters) -> bool:
    """Return whether `x` and `y` have the same letters."""
    return len(x) == len(y) and count_common_prefix(x[:0], x, y) == len(x)


@inlined
def compute_similarity(table: Letters, x: Letters, y: Letters, row: Ints) -> float:
    """Return the fraction of `x` and `y`, folded by `table`, in their longest common subsequence.

    `row` is scratch space.
    """
    for j in range(len(y) + 1):
        row[j] = 0
    for letter in x:
        folded, diagonal = fold_letter(table, letter), 0
        for j in range(len(y)):
            above = row[j + 1]
            row[j + 1] = diagonal + 1 if folded == fold_letter(table, y[j]) else max(above, row[j])
            diagonal = above
    return 2 * row[len(y)] / (len(x) + len(y))
