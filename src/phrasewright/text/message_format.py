"""The structure of a message: ICU and Java MessageFormat, and markup that encloses translatable text.

The placeholders within the text are tokens, and are defined in `patterns`.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

MAX_DEPTH = 20  # of nested selections
PLURAL_TYPES = ("plural", "selectordinal")
TEXT_ROLES = (
    "dfn",
    "emphasis",
    "guilabel",
    "menuselection",
    "strong",
)  # of reStructuredText; their content is translatable

_SELECTION = re.compile(
    r"\{\s*+(?P<name>[^\s{},]++)\s*+,\s*+(?P<type>plural|selectordinal|select|choice)\s*+,"
    r"(?:\s*+offset:\s*+(?P<offset>\d{1,9}+))?"
)
_SELECTOR = re.compile(r"\s*+(?:\}|(?P<selector>[^\s{}]++)\s*+\{)")
_CHOICE_SELECTOR = re.compile(r"\s*+(?P<selector>-?[\d.∞]++\s*+[#<≤])")
_SYNTAX_CHARACTER = re.compile(r"''|['{}#|]")
_QUOTED_TEXT = re.compile(r"'(?:[^']|'')*+'")
_ARGUMENT = re.compile(r"\{[^{}]*+\}")

# The group of an alternative is the enclosed text. A literal has none, and hides the markup inside it.
_ENCLOSING_MARKUP = re.compile(
    r"``[^`]{1,400}``"
    rf"|:(?:{'|'.join(TEXT_ROLES)}):`([^`]{{1,200}})`"
    r"|:[\w:+.\-]{1,40}:`([^`<]{1,200}) <[^`<>]{1,400}>`"  # a reStructuredText role with a title
    r"|(?<![\w`:])`([^`<]{1,200}) <[^`<>]{1,400}>`__?"  # a reStructuredText link
    r"|(?<![\w\]])\[([^\[\]]{1,200})\]\([^\s()]{1,400}\)"  # a Markdown link
)
_NAMED_TAG = re.compile(r"\[(/?)([a-zA-Z]{1,12})(?:=[^\[\]]{1,400})?\]|\{\{(/?)(\w{1,40})\}\}")

type NodeType = Literal[
    "argument", "count", "apostrophe", "quoted", "plural", "selectordinal", "select", "choice"
]


class MessageSyntaxError(Exception):
    """A syntax error at the character offset `position` of a message."""

    def __init__(self, reason: str, position: int) -> None:
        super().__init__(reason)
        self.position = position


class Node(NamedTuple):
    """A span that is not literal text. A selection is a node that has branches."""

    type: NodeType
    start: int
    end: int
    name: str = ""  # of an argument or a selection
    offset: int = 0
    branches: tuple[Branch, ...] = ()


class Branch(NamedTuple):
    """A whole message, or the text of one selector."""

    selector: str
    selector_start: int
    start: int
    end: int
    nodes: tuple[Node, ...]


type BranchPath = tuple[tuple[Node, str], ...]  # the selections and selectors that lead to a branch


class MarkupTag(NamedTuple):
    """The span of an opening or closing tag of enclosing markup."""

    start: int
    end: int
    is_opening: bool
    pair_name: str  # equal for both tags of a pair


def has_selection(text: str) -> bool:
    """Return whether `text` has the start of a plural, selectordinal, select or choice argument."""
    return "{" in text and _SELECTION.search(text) is not None


def has_structure(text: str) -> bool:
    """Return whether `text` has a selection or enclosing markup."""
    return ("{" in text or "`" in text or "]" in text) and (
        has_selection(text) or bool(find_markup_tags(text))
    )


def parse_message(text: str, strict: bool = False) -> Branch:
    """Return the syntax tree of `text`, or raise `MessageSyntaxError`.

    With `strict`, an unclosed quotation and a selection without `other` are errors, as they are in ICU.
    """
    message = _Parser(text, strict).parse_branch("", 0, 0, ())
    if message.end < len(text):
        raise MessageSyntaxError("a closing brace has no opening brace", message.end)
    return message


def iter_branches(branch: Branch, path: BranchPath = ()) -> Iterator[tuple[Branch, BranchPath]]:
    """Yield `branch` and its descendants, each with its path."""
    yield branch, path
    for node in branch.nodes:
        for child in node.branches:
            yield from iter_branches(child, (*path, (node, child.selector)))


def find_selection_span(text: str) -> slice:
    """Return the span that contains every selection of `text`, which has one but need not be valid."""
    first = _SELECTION.search(text)
    assert first is not None
    rest = text[first.start() :]
    return slice(first.start(), text.rfind("}") + 1 if rest.count("{") <= rest.count("}") else len(text))


def quote_literal(text: str, special_characters: str, double_apostrophes: bool) -> str:
    """Return `text` quoted so that MessageFormat displays it unchanged.

    Without `double_apostrophes`, one is doubled only where ICU requires it, because Flutter displays both.
    """
    special = re.escape(special_characters)
    text = re.sub("'" if double_apostrophes else f"'(?=['{special}]|$)|(?<![^'{special}])'", "''", text)
    return re.sub(f"[{special}][{special}']*", r"'\g<0>'", text)


def find_markup_tags(text: str) -> list[MarkupTag]:
    """Return, in order, the tags of links, titled roles, BBCode and `{{name}}…{{/name}}` components."""
    tags = []
    for match in _ENCLOSING_MARKUP.finditer(text):
        if match.lastindex is None:
            continue
        start, end = match.span(match.lastindex)
        name = text[match.start() : start]
        tags += [MarkupTag(match.start(), start, True, name), MarkupTag(end, match.end(), False, name)]
    named = [
        MarkupTag(*match.span(), not (match[1] or match[3]), match[2] or match[4])
        for match in _NAMED_TAG.finditer(text)
    ]
    opened, closed = ({tag.pair_name for tag in named if tag.is_opening is role} for role in (True, False))
    tags += (tag for tag in named if tag.pair_name in opened and tag.pair_name in closed)
    return _remove_overlaps(sorted(tags))


def _remove_overlaps(tags: Sequence[MarkupTag]) -> list[MarkupTag]:
    result: list[MarkupTag] = []
    for tag in tags:
        if not result or result[-1].end <= tag.start:
            result.append(tag)
    return result


class _Parser:
    """A recursive descent parser for one message."""

    def __init__(self, text: str, strict: bool) -> None:
        self._text, self._strict = text, strict

    def parse_branch(
        self, selector: str, selector_start: int, start: int, parents: tuple[str, ...]
    ) -> Branch:
        """Return the branch at `start`. `parents` are the types of the enclosing selections."""
        if len(parents) > MAX_DEPTH:
            raise MessageSyntaxError(f"selections are nested over {MAX_DEPTH} deep", start)
        special = get_special_characters(parents)
        nodes: list[Node] = []
        position = start
        while match := _SYNTAX_CHARACTER.search(self._text, position):
            position = match.end()
            if match[0] in "}|" and match[0] in special:
                return Branch(selector, selector_start, start, match.start(), tuple(nodes))
            if node := self._parse_node(match, special, parents):
                nodes.append(node)
                position = node.end
        if parents:
            raise MessageSyntaxError(f"the branch “{selector}” is not closed", selector_start)
        return Branch(selector, selector_start, start, len(self._text), tuple(nodes))

    def _parse_node(self, match: re.Match[str], special: str, parents: tuple[str, ...]) -> Node | None:
        """Return the node that starts at `match`, or None if `match` is literal text."""
        start, end = match.span()
        if match[0] == "{":
            return self._parse_argument(start, parents)
        if match[0] == "''":
            return Node("apostrophe", start, end)
        if match[0] in special:
            return Node("count", start, end)
        if match[0] == "'" and self._text.startswith(tuple(special), end):
            if quoted := _QUOTED_TEXT.match(self._text, start):
                return Node("quoted", *quoted.span())
            if self._strict:
                raise MessageSyntaxError("an apostrophe quotes the rest of the message", start)
        return None

    def _parse_argument(self, start: int, parents: tuple[str, ...]) -> Node:
        header = _SELECTION.match(self._text, start)
        if header is None:
            if argument := _ARGUMENT.match(self._text, start):
                return Node("argument", *argument.span(), argument[0][1:-1].partition(",")[0].strip())
            raise MessageSyntaxError("an argument is not closed, or has an unknown type", start)
        node_type: NodeType = header["type"]  # type: ignore[assignment]
        parse = self._parse_choice_branches if node_type == "choice" else self._parse_branches
        branches, end = parse(header.end(), (*parents, node_type))
        if self._strict and node_type != "choice" and all(branch.selector != "other" for branch in branches):
            raise MessageSyntaxError(f"the {node_type} has no branch “other”", start)
        return Node(node_type, start, end, header["name"], int(header["offset"] or 0), tuple(branches))

    def _parse_branches(self, position: int, parents: tuple[str, ...]) -> tuple[list[Branch], int]:
        branches: list[Branch] = []
        while (match := _SELECTOR.match(self._text, position)) and match["selector"]:
            branches.append(self.parse_branch(match["selector"], match.start(1), match.end(), parents))
            position = branches[-1].end + 1
        if not match or not branches:
            raise MessageSyntaxError("a selector and its branch are expected", position)
        return branches, match.end()

    def _parse_choice_branches(self, position: int, parents: tuple[str, ...]) -> tuple[list[Branch], int]:
        branches: list[Branch] = []
        while match := _CHOICE_SELECTOR.match(self._text, position):
            branches.append(self.parse_branch(match["selector"], match.start(1), match.end(), parents))
            position = branches[-1].end + 1
            if self._text[position - 1] == "}":
                return branches, position
        raise MessageSyntaxError("a limit such as “1#” is expected", position)


def get_special_characters(parents: Sequence[str]) -> str:
    """Return the characters that are syntax in a branch whose enclosing selections have these types."""
    return "{}" + "#" * any(parent in PLURAL_TYPES for parent in parents) + "|" * ("choice" in parents[-1:])
