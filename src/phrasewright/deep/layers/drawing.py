"""Draw trees and graphs as SVG, from the root down. Arrows point to dependents and arguments."""

import unicodedata
from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate
from typing import NamedTuple

from phrasewright.deep.layers.semantics import META, ROOT
from phrasewright.deep.tree import list_children, order_top_down
from phrasewright.errors import InputError
from phrasewright.formats.conllu import NO_HEAD, Node, Sentence, Tree

MAX_DRAWN_SENTENCES = 200
_CHARACTER_WIDTH, _LINE_HEIGHT, _MARGIN, _LEVEL_GAP = 7.5, 13, 14, 48  # in pixels
_STYLE = (
    "text{font:10px sans-serif;text-anchor:middle;fill:#555;stroke:#fff;stroke-width:3;paint-order:stroke}"
    ".word{font-size:14px;fill:#000}.meta{font-size:12px;fill:#a40}.label{fill:#05a}.title{text-anchor:start}"
    ".arc{stroke:#888;fill:none;marker-end:url(#tip)}"
)
_ARROWHEAD = (
    '<marker id="tip" markerWidth="8" markerHeight="8" refX="7" refY="4" orient="auto">'
    '<path d="M0 1L7 4L0 7z" fill="#888"/></marker>'
)


class _Box(NamedTuple):
    x: float  # the horizontal centre
    top: float
    bottom: float


def draw(sentences: Sequence[Sentence]) -> str:
    """Return one SVG image of `sentences`, stacked vertically. Only trees with forms are in word order."""
    if not sentences:
        raise InputError("There is nothing to draw. Give a file with a tree or graph in CoNLL-U.")
    if len(sentences) > MAX_DRAWN_SENTENCES:
        raise InputError(
            f"A picture holds up to {MAX_DRAWN_SENTENCES} sentences. Choose some with --sentence."
        )
    parts, width, top = [], 100.0, 0.0
    for sentence in sentences:
        title = next((line[2:] for line in sentence.comments if line.startswith("# sent_id")), "")
        boxes, right = _lay_out_nodes(sentence.nodes, top + 2 * _LINE_HEIGHT)
        parts += [
            _render_text(_MARGIN, top + _LINE_HEIGHT, title, "title"),
            *_render_elements(sentence.nodes, boxes),
        ]
        width, top = (
            max(width, right, _estimate_width(title)),
            max(box.bottom for box in boxes) + 2 * _LINE_HEIGHT,
        )
    size = f'width="{width:.0f}" height="{top:.0f}" viewBox="0 0 {width:.0f} {top:.0f}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><style>{_STYLE}</style><defs>{_ARROWHEAD}</defs>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def _get_arcs(node: Node) -> Sequence[tuple[int, str]]:
    return node.arcs if node.head == NO_HEAD else [(node.head, node.relation)]


def _has_forms(nodes: Tree) -> bool:
    """Return whether `nodes` have forms other than lemmas, which the shared task puts in the FORM column."""
    return any(node.form not in ("", "_", node.lemma) for node in nodes)


def _format_node_lines(node: Node) -> list[str]:
    word = node.lemma if node.form in ("", "_") else node.form
    return [word, *filter(None, ["" if node.upos == META else node.upos, *node.feats.split("|")])]


def _estimate_width(text: str) -> float:
    return _CHARACTER_WIDTH * sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _build_spanning_tree(nodes: Tree) -> list[list[int]]:
    """Return each node's children in a breadth-first traversal of `nodes` that ignores arc direction."""
    neighbours = [[source for source, _ in _get_arcs(node)] for node in nodes]
    root = max(range(len(nodes)), key=lambda index: (not neighbours[index], nodes[index].lemma == ROOT))
    for index, node in enumerate(nodes):
        for source, _ in _get_arcs(node):
            neighbours[source].append(index)
    parents, reached = {root: NO_HEAD}, [root]
    for index in reached:
        new = [other for other in dict.fromkeys(neighbours[index]) if other not in parents]
        parents |= dict.fromkeys(new, index)
        reached += new
    return list_children([parents[index] for index in range(len(nodes))])


def _lay_out_nodes(nodes: Tree, top: float) -> tuple[list[_Box], float]:
    children, levels = _build_spanning_tree(nodes), [0] * len(nodes)
    for index in order_top_down(children):
        for child in children[index]:
            levels[child] = levels[index] + 1
    lines = [_format_node_lines(node) for node in nodes]
    widths = [
        max(_estimate_width(node_lines[0]), 0.75 * max(map(_estimate_width, node_lines)), _LEVEL_GAP)
        + _MARGIN
        for node_lines in lines
    ]
    heights = [0] * (max(levels) + 1)
    for level, node_lines in zip(levels, lines, strict=True):
        heights[level] = max(heights[level], _LINE_HEIGHT * len(node_lines))
    centres = _lay_out_row(widths) if _has_forms(nodes) else _lay_out_tree(children, levels, widths)
    tops = [top]
    for height in heights:
        tops.append(tops[-1] + height + _LEVEL_GAP)
    boxes = [
        _Box(x, tops[level], tops[level] + _LINE_HEIGHT * len(node_lines) + 4)
        for x, level, node_lines in zip(centres, levels, lines, strict=True)
    ]
    return boxes, max(x + width / 2 for x, width in zip(centres, widths, strict=True)) + _MARGIN


def _lay_out_row(widths: Sequence[float]) -> list[float]:
    return [right - width / 2 for right, width in zip(accumulate(widths), widths, strict=True)]


def _lay_out_tree(children: list[list[int]], levels: Sequence[int], widths: Sequence[float]) -> list[float]:
    """Return each node's x coordinate: centred above its children, or the first free one on its level."""
    leaves_first, pending = [], list(children[NO_HEAD])
    while pending:
        leaves_first.append(pending.pop())
        pending += children[leaves_first[-1]]
    centres, next_free_x, edge = [0.0] * len(levels), [0.0] * (max(levels) + 1), 0.0
    for index in reversed(leaves_first):
        child_centres = [centres[child] for child in children[index]]
        preferred_x = (
            (min(child_centres) + max(child_centres)) / 2 if child_centres else edge + widths[index] / 2
        )
        centres[index] = max(preferred_x, next_free_x[levels[index]] + widths[index] / 2)
        next_free_x[levels[index]] = centres[index] + widths[index] / 2
        edge = edge if child_centres else centres[index]
    return centres


def _compute_arrow(start: _Box, end: _Box) -> tuple[str, float, float]:
    """Return the SVG path from `start` to `end`, and the coordinates of its label."""
    if start.top == end.top:
        x, y = (start.x + end.x) / 2, start.top - _LEVEL_GAP / 2
        return (
            f"M{start.x:.0f} {start.top:.0f}Q{x:.0f} {y - _LEVEL_GAP / 2:.0f} {end.x:.0f} {end.top:.0f}",
            x,
            y,
        )
    upper, lower = sorted((start, end), key=lambda box: box.top)
    ends = f"{upper.x:.0f} {upper.bottom:.0f}", f"{lower.x:.0f} {lower.top:.0f}"
    path = "M" + "L".join(ends if upper is start else ends[::-1])
    return path, 0.2 * upper.x + 0.8 * lower.x, 0.2 * upper.bottom + 0.8 * lower.top


def _render_elements(nodes: Tree, boxes: Sequence[_Box]) -> Iterator[str]:
    labels = []
    for node, box in zip(nodes, boxes, strict=True):
        for source, label in _get_arcs(node):
            path, x, y = _compute_arrow(boxes[source], box)
            yield f'<path class="arc" d="{path}"/>'
            labels.append(_render_text(x, y, label, "label"))
        for number, line in enumerate(_format_node_lines(node), 1):
            css_class = "note" if number > 1 else "meta" if node.upos == META else "word"
            labels.append(_render_text(box.x, box.top + _LINE_HEIGHT * number, line, css_class))
    yield from labels


def _render_text(x: float, y: float, text: str, css_class: str) -> str:
    printable = "".join(c if unicodedata.category(c) not in ("Cc", "Cs", "Cn") else "\ufffd" for c in text)
    return f'<text x="{x:.0f}" y="{y:.0f}" class="{css_class}">{escape(printable)}</text>'
