"""Reuse a stored translation for a segment that differs from its source only in tags."""

import re
from collections import defaultdict

import regex

from phrasewright.adaptation.lexicon import Lexicon
from phrasewright.adaptation.linking import Linker
from phrasewright.adaptation.matching import MAX_INEXACT_PERCENT, Match
from phrasewright.formats.pair_file import Segment
from phrasewright.segments.preprocessing import preprocess
from phrasewright.segments.source import SourceSegment
from phrasewright.storage.memory import normalise_source
from phrasewright.text import patterns
from phrasewright.text.markup import insert_tags
from phrasewright.text.search import strip_tags
from phrasewright.text.tokens import TokenKind
from phrasewright.text.typography import fold_segment

_LINE_BREAKS = re.compile(r"[\r\n]+")
_TAG = regex.compile(patterns.TAG, regex.V1)


def format_exact_match(source: str, stored: Segment) -> str:
    """Return the translation of `stored` with the outer white space of `source`.

    Line breaks become spaces if `source` is a single line.
    """
    text = stored.target if source == stored.source else _copy_outer_whitespace(source, stored.target)
    return text if "\n" in source or "\n" not in text else _LINE_BREAKS.sub(" ", text.strip("\r\n"))


def has_same_words(text: str, other: str) -> bool:
    """Return whether `text` and `other` are equal apart from tags, typography and white space."""
    return _split_folded(strip_tags(text)) == _split_folded(strip_tags(other))


def retag_match(segment: SourceSegment, match: Match, lexicon: Lexicon, linker: Linker) -> str | None:
    """Return the translation of `match` with the tags of `segment`.

    Return None if the sources differ in more than tags, or if the tags cannot be inserted.
    """
    stored = match.segment
    if match.percent < MAX_INEXACT_PERCENT or len(segment.line_offsets) > 2 or "\n" in stored.target.strip():
        return None
    if not has_same_words(segment.text, stored.source):
        return None
    return _rename_tags(segment.text, stored) or _project_tags(segment, stored, lexicon, linker)


def _split_folded(text: str) -> list[str]:
    return fold_segment(normalise_source(text)).split()


def _copy_outer_whitespace(source: str, text: str) -> str:
    return source[: len(source) - len(source.lstrip())] + text.strip() + source[len(source.rstrip()) :]


def _compute_tag_structure(text: str) -> list[str]:
    """Return the words of `text`, with each tag reduced to its type: opening, closing or self-closing."""
    return _split_folded(_TAG.sub(lambda tag: f"<{tag[0][1] == '/'}{tag[0][-2] == '/'}>", text))


def _rename_tags(source: str, stored: Segment) -> str | None:
    """Return the translation of `stored` with the tag names of `source`, such as `<g1>` for `<b>`.

    Return None unless both sources have the same tag structure.
    """
    stored_tags, source_tags = _TAG.findall(stored.source), _TAG.findall(source)
    if _compute_tag_structure(source) != _compute_tag_structure(stored.source) or sorted(
        _TAG.findall(stored.target)
    ) != sorted(stored_tags):
        return None
    replacements = dict(zip(stored_tags, source_tags, strict=True))
    if [replacements[tag] for tag in stored_tags] != source_tags:
        return None
    return _copy_outer_whitespace(source, _TAG.sub(lambda tag: replacements[tag[0]], stored.target))


def _project_tags(segment: SourceSegment, stored: Segment, lexicon: Lexicon, linker: Linker) -> str | None:
    """Return the translation of `stored` with each tag pair of `segment` around the linked words, or None."""
    stored_target = preprocess(stored.target, lexicon.target, lexicon.target)
    if any(token.kind is TokenKind.TAG for token in (*segment.tokens, *stored_target.tokens)):
        return None  # a self-closing tag may represent a word, so the search must position it
    if len(_TAG.findall(stored.target)) != len(_TAG.findall(stored.source)):
        return None
    text, markup = strip_tags(stored.target).strip(), segment.markup
    if markup.children:
        tokens, links = linker.link_text(segment, text)
        if not links:
            return None
        ends = [0, *(token.end for token in tokens)]
        gaps = [text[end : token.start] for end, token in zip(ends, tokens, strict=False)]
        gaps, suffix = insert_tags(
            markup, _assign_source_indices(links, len(segment.tokens), len(tokens)), gaps
        )
        tagged = "".join(gap + text[token.start : token.end] for gap, token in zip(gaps, tokens, strict=True))
        return (
            markup.opening + tagged + suffix.removesuffix(markup.closing) + text[ends[-1] :] + markup.closing
        )
    return markup.opening + text + markup.closing


def _assign_source_indices(links: list[tuple[int, int]], source_length: int, target_length: int) -> list[int]:
    """Return the source index of each target word, or -1, from the (source, target) `links`.

    An unlinked source word is assigned an unlinked target word next to its neighbour's.
    """
    origins, target_indices = [-1] * target_length, defaultdict[int, list[int]](list)
    for i, j in sorted(links, reverse=True):
        origins[j] = i
        target_indices[i].append(j)
    for i in range(source_length):
        after = [j + 1 for j in target_indices[i - 1][:1]] if i else [0]
        before = [j - 1 for j in target_indices[i + 1][-1:]]
        free = [j for j in (*before, *after) if 0 <= j < target_length and origins[j] < 0]
        if free and not target_indices[i]:
            origins[free[0]], target_indices[i] = i, free[:1]
    return origins
