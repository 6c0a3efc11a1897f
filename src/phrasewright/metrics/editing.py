"""Edit counts and word-level differences between a translation and its post-edit."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from phrasewright.text.tokens import Tokenizer


@dataclass(frozen=True)
class PostEditing:
    """The minimum edits that turn an output into its post-edit. Punctuation marks count as words."""

    inserted: int  # characters
    deleted: int
    replaced: int
    characters: int  # of the post-edit
    word_edits: int
    words: int  # of the post-edit

    @property
    def character_edits(self) -> int:
        """Return the total of character insertions, deletions and replacements."""
        return self.inserted + self.deleted + self.replaced

    @property
    def effort(self) -> float:
        """Return the character edits per 100 characters of the post-edit, like the `effort` metric."""
        return 100 * self.character_edits / (self.characters or self.character_edits or 1)


class DiffSpan(NamedTuple):
    """A substring of a text, and whether it differs from the other text."""

    text: str
    changed: bool


def post_editing(output: str, post_edit: str, tokenizer: Tokenizer) -> PostEditing:
    """Return the character and word edits from `output` to `post_edit`; `tokenizer` splits the words."""
    output, post_edit = output.strip(), post_edit.strip()
    edits = Counter(edit.tag for edit in Levenshtein.editops(output, post_edit))
    output_words, post_edit_words = (
        [token.text for token in tokenizer.tokenize(text)] for text in (output, post_edit)
    )
    word_edits = Levenshtein.distance(output_words, post_edit_words)
    return PostEditing(
        edits["insert"], edits["delete"], edits["replace"], len(post_edit), word_edits, len(post_edit_words)
    )


def differences(first: str, second: str, tokenizer: Tokenizer) -> tuple[list[DiffSpan], list[DiffSpan]]:
    """Split `first` and `second` into unchanged and changed spans, and return both lists.

    Unchanged spans hold the longest common subsequence of tokens. Each list concatenates to its full text.
    """
    tokens = tokenizer.tokenize(first), tokenizer.tokenize(second)
    blocks = Indel.opcodes(*([token.text for token in side] for side in tokens))
    runs = (
        [(block.src_start, block.src_end) for block in blocks if block.tag == "delete"],
        [(block.dest_start, block.dest_end) for block in blocks if block.tag == "insert"],
    )
    sides = []
    for text, side, changed in zip((first, second), tokens, runs, strict=True):
        boundaries = [
            0,
            *(boundary for start, end in changed for boundary in (side[start].start, side[end - 1].end)),
            len(text),
        ]
        sides.append(
            [
                DiffSpan(text[left:right], bool(index % 2))
                for index, (left, right) in enumerate(pairwise(boundaries))
                if left < right
            ]
        )
    return sides[0], sides[1]
