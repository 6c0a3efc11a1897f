"""Cues: the language-independent context features of one word in a sentence."""

import numpy as np

from phrasewright.backends.phrase.feedforward.encoder import get_padded_word
from phrasewright.kernels.arrays import Ints, Records
from phrasewright.kernels.hashing import mix_hash
from phrasewright.kernels.jit import i64, inlined, subroutine

CUE = np.dtype(
    [
        ("key", np.int32),  # a hash of its type and values; odd for a distant cue
        ("position", np.int32),  # the word that it describes, for explanations
    ],
    align=True,
)
_NEAR_WINDOW, _FAR_WINDOW = 2, 20  # words on each side, for positional and for bag-of-words cues
MAX_CUES = 4 * _NEAR_WINDOW + 4 * _FAR_WINDOW + 16
_WORD, _CLASS, _WORD_PAIR, _CLASS_PAIR, _WORD_ON_SIDE, _CLASS_ON_SIDE, _REPETITION, _EDGE_DISTANCE = range(8)


@inlined
def _add_cue(cues: Records, count: int, cue_type: int, offset: int, value: int, position: int) -> int:
    key = mix_hash(mix_hash(cue_type << 8 ^ offset, value), 1) & 0x7FFFFFFE | (cue_type >= _WORD_ON_SIDE)
    cues[count].key, cues[count].position = key, position
    return count + 1


@inlined
def _add_side_cues(words: Ints, classes: Ints, position: int, side: int, cues: Records, count: int) -> int:
    """Add a cue for each distinct word and class on `side`, and return the new `count`.

    Two more cues give the distance to the sentence edge, and whether the opposite neighbour recurs there.
    """
    neighbour, repetition_flags, class_mask = i64(get_padded_word(words, position - side)), i64(0), i64(0)
    for distance in range(1, _FAR_WINDOW + 1):
        other = position + side * distance
        if not 0 <= other < len(words):
            break
        word = i64(words[other])
        repetition_flags |= 2 * (word == neighbour) | (classes[word] == classes[neighbour])
        is_repeat = is_class_repeat = False
        if class_mask >> (classes[word] & 63) & 1:
            for nearer in range(position + side, other, side):
                is_repeat |= words[nearer] == word
                is_class_repeat |= classes[words[nearer]] == classes[word]
        class_mask |= 1 << (classes[word] & 63)
        if not is_repeat:
            count = _add_cue(cues, count, _WORD_ON_SIDE, side, word, other)
        if not is_class_repeat:
            count = _add_cue(cues, count, _CLASS_ON_SIDE, side, classes[word], other)
    edge_distance = len(words) - 1 - position if side > 0 else position
    count = _add_cue(cues, count, _EDGE_DISTANCE, side, i64(np.sqrt(min(edge_distance, 16) * 2)), position)
    return _add_cue(cues, count, _REPETITION, side, repetition_flags, position - side)


@subroutine
def find_cues(words: Ints, classes: Ints, position: int, cues: Records) -> int:
    """Fill `cues` for the word at `position` in `words`, and return the cue count."""
    count = i64(0)
    for offset in range(-_NEAR_WINDOW, _NEAR_WINDOW + 1):
        word = i64(get_padded_word(words, position + offset))
        if offset:
            count = _add_cue(cues, count, _WORD, offset, word, position + offset)
            count = _add_cue(cues, count, _CLASS, offset, classes[word], position + offset)
    for left, right in ((-2, -1), (-1, 1), (1, 2)):
        first, second = (
            i64(get_padded_word(words, position + left)),
            i64(get_padded_word(words, position + right)),
        )
        nearest = position + (right if right < 0 or left < 0 else left)
        count = _add_cue(cues, count, _WORD_PAIR, left, first << 32 | second, nearest)
        count = _add_cue(cues, count, _CLASS_PAIR, left, i64(classes[first]) << 32 | classes[second], nearest)
    for side in (-1, 1):
        count = _add_side_cues(words, classes, position, side, cues, count)
    return count
