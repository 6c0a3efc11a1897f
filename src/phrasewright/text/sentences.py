"""Sentence splitting, with the rules and abbreviations of sentencex."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

import regex
import sentencex

from phrasewright.text import patterns
from phrasewright.text.languages import get_base_language

_WINDOW_SIZE = 4000  # characters at a time; on some texts sentencex takes quadratic time
_MAX_LIST_LABEL_LENGTH = 20  # characters of a list number
_TAG = regex.compile(patterns.TAG, regex.V1)
_PROTECTED_SPAN = regex.compile(
    f"{patterns.build_url_pattern(in_unspaced_text=True)}|{patterns.PLACEHOLDER}", regex.V1
)
_PROTECTED_SPAN_PREFILTER = regex.compile(r"[{%$@]|:\S|www\.")
_CLOSING_TAGS = regex.compile(rf"(?:\s*+(?=</)(?:{patterns.TAG}))*+", regex.V1)
_LETTER = regex.compile(r"\p{L}")


def split_sentences(text: str, language: str) -> list[tuple[int, int]]:
    """Return the span of each sentence of `text`. The spans cover all but the white space between sentences.

    No sentence ends inside a tag, URL or placeholder. A closing tag belongs to the preceding sentence, and a
    number such as `1.` to the following one. A single line break does not end a sentence.
    """
    plain_text, tag_offsets, cumulative_lengths = _strip_tags(text)
    if _PROTECTED_SPAN_PREFILTER.search(plain_text):
        plain_text = _PROTECTED_SPAN.sub(lambda match: "X".ljust(len(match[0]), "x"), plain_text)
    boundaries, start = [0], 0
    for end in _iter_sentence_ends(plain_text, get_base_language(language)):
        sentence = plain_text[start:end].rstrip()
        if len(sentence) <= _MAX_LIST_LABEL_LENGTH and not _LETTER.search(sentence):
            continue
        sentence_end = start + len(sentence)
        closing = _CLOSING_TAGS.match(
            text, sentence_end + cumulative_lengths[bisect_left(tag_offsets, sentence_end)]
        )
        assert closing
        boundaries.append(max(closing.end(), boundaries[-1]))
        start = end
    spans = [_trim_span(text, *span) for span in pairwise([*boundaries, len(text)])]
    return [(first, end) for first, end in spans if first < end]


def _strip_tags(text: str) -> tuple[str, list[int], list[int]]:
    """Return `text` without tags, each tag's offset in that result, and the cumulative tag lengths from 0."""
    tag_offsets, cumulative_lengths = [], [0]
    for tag in _TAG.finditer(text) if "<" in text else ():
        tag_offsets.append(tag.start() - cumulative_lengths[-1])
        cumulative_lengths.append(cumulative_lengths[-1] + len(tag[0]))
    return _TAG.sub("", text) if tag_offsets else text, tag_offsets, cumulative_lengths


def _iter_sentence_ends(text: str, language: str) -> Iterator[int]:
    """Yield the end offset of each sentence of `text` except the last."""
    start, length = 0, len(text.rstrip())
    while start < length:
        # Lone surrogates cannot be passed to sentencex.
        window = text[start : min(start + _WINDOW_SIZE, length)].encode(errors="replace").decode()
        boundaries = sentencex.get_sentence_boundaries(language, window)
        ends = [start + boundary["end_index"] for boundary in boundaries if boundary["text"].strip()][:-1]
        yield from ends
        if start + _WINDOW_SIZE >= length:
            return
        start = ends[-1] if ends else start + _WINDOW_SIZE * 3 // 4


def _trim_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the span from `start` to `end` of `text` without leading and trailing white space."""
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())
