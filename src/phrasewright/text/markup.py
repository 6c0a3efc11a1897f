"""Extraction of inline tags from a source segment, and their projection onto the translation."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phrasewright.text.tokens import Token, TokenKind

MAX_NESTING = 50  # a pair at a greater depth is treated as two unpaired tags
_BLOCK_TAG = re.compile(
    r"<(address|article|aside|blockquote|button|caption|d[dlt]|div|figcaption|footer|h[1-6]|header|label"
    r"|legend|li|nav|[ou]l|option|p|pre|section|summary|table|t[dhr]|title)[\s>]",
    re.IGNORECASE,
)
_TAG_NAME = re.compile(r"</?([^\s/>]+)")


def get_tag_name(tag: str) -> str:
    """Return the element name of `tag`, in lower case."""
    return _TAG_NAME.findall(tag)[0].lower()


@dataclass
class Element:
    """A tag pair that encloses the words from index `first` up to, but excluding, `end`."""

    opening: str
    closing: str
    first: int
    end: int = 0
    children: list[Element] = field(default_factory=list)


class ExtractedMarkup(NamedTuple):
    """The tokens of a segment without its paired tags, and the tree of those tags."""

    words: list[Token]  # includes unpaired tags, except leading and trailing ones
    root: Element  # `opening` is the text before the first word, and `closing` the text after the last


def extract_tags(text: str, tokens: list[Token]) -> ExtractedMarkup:
    """Return the `tokens` of `text` without paired, leading and trailing tags, and the tree of those tags."""
    matching_indices = _match_tag_pairs(tokens)
    word_indices = [index for index, token in enumerate(tokens) if token.kind is not TokenKind.TAG]
    if not word_indices:
        return ExtractedMarkup([], Element(text, "", 0))
    # A leading or trailing tag belongs to the root, unless its matching tag is between words.
    first, last = word_indices[0], word_indices[-1]
    while outer_indices := [
        index
        for index, matching_index in matching_indices.items()
        if first <= matching_index <= last and not first <= index <= last
    ]:
        first, last = min(first, *outer_indices), max(last, *outer_indices)
    open_elements = [Element(text[: tokens[first].start], text[tokens[last].end :], 0)]
    words: list[Token] = []
    for index in range(first, last + 1):
        if index not in matching_indices:
            words.append(tokens[index])
        elif matching_indices[index] > index:
            element = Element(tokens[index].text, tokens[matching_indices[index]].text, len(words))
            open_elements[-1].children.append(element)
            open_elements.append(element)
        else:
            open_elements.pop().end = len(words)
    open_elements[0].end = len(words)
    return ExtractedMarkup(words, open_elements[0])


def find_block_boundaries(element: Element) -> set[int]:
    """Return the word indices in `element` at which a paragraph, cell or list item begins or ends."""
    boundaries: set[int] = set()
    for child in element.children:
        if _BLOCK_TAG.match(child.opening):
            boundaries |= {child.first, child.end}
        boundaries |= find_block_boundaries(child)
    return boundaries


def _match_tag_pairs(tokens: Sequence[Token]) -> dict[int, int]:
    """Return the index of the matching tag for each well-nested, non-empty tag pair in `tokens`."""
    matching_indices: dict[int, int] = {}
    unclosed: list[tuple[str, int]] = []
    depths_by_name: defaultdict[str, list[int]] = defaultdict(list)  # indices into `unclosed`
    for index, token in enumerate(tokens):
        if token.kind is not TokenKind.TAG or token.text.endswith(("/>", "-->")):
            continue
        name = get_tag_name(token.text)
        if not token.text.startswith("</"):
            depths_by_name[name].append(len(unclosed))
            unclosed.append((name, index))
        elif depths_by_name[name]:
            depth = depths_by_name[name][-1]
            if depth < MAX_NESTING and unclosed[depth][1] + 1 < index:
                matching_indices[index], matching_indices[unclosed[depth][1]] = unclosed[depth][1], index
            while len(unclosed) > depth:
                depths_by_name[unclosed.pop()[0]].pop()
    return matching_indices


def insert_tags(root: Element, origins: Sequence[int], gaps: Sequence[str]) -> tuple[list[str], str]:
    """Return `gaps`, the text before each target word, with the tags of `root`; and the text after the last.

    `origins` has each word's source index.
    """
    opening, closing = project_tags(root, origins)
    tagged = [closing.get(index - 1, "") + gap + opening.get(index, "") for index, gap in enumerate(gaps)]
    return tagged, closing.get(len(gaps) - 1, "") + root.closing


def project_tags(root: Element, origins: Sequence[int]) -> tuple[dict[int, str], dict[int, str]]:
    """Return the tags of `root` to write before and after each target word, by target index.

    `origins` has the source index of each target word.
    """
    before: defaultdict[int, str] = defaultdict(str)
    after: defaultdict[int, str] = defaultdict(str)
    targets_by_origin: defaultdict[int, list[int]] = defaultdict(list)
    for index, origin in enumerate(origins):
        targets_by_origin[origin].append(index)

    def project_children(parent: Element, first: int, end: int) -> None:
        projections = [
            (
                [
                    target_index
                    for origin in range(child.first, child.end)
                    for target_index in targets_by_origin[origin]
                    if first <= target_index < end
                ],
                child,
            )
            for child in parent.children
        ]
        projections.sort(key=lambda projection: min(projection[0], default=end))
        first_unused = first
        for child_index, (target_indices, child) in enumerate(projections):
            limit = (
                min(projections[child_index + 1][0], default=end)
                if child_index + 1 < len(projections)
                else end
            )
            target_indices = [
                target_index for target_index in target_indices if first_unused <= target_index < limit
            ]
            if not target_indices:
                # The element has no target words, so its tags are written empty.
                after[max(first_unused - 1, first)] = (
                    _render_empty_element(child) + after[max(first_unused - 1, first)]
                )
                continue
            start, first_unused = min(target_indices), max(target_indices) + 1
            before[start] += child.opening
            after[first_unused - 1] = child.closing + after[first_unused - 1]
            project_children(child, start, first_unused)

    project_children(root, 0, len(origins))
    return before, after


def _render_empty_element(element: Element) -> str:
    return element.opening + "".join(map(_render_empty_element, element.children)) + element.closing
