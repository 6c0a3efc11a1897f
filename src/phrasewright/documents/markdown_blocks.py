"""markdown-it block rules for the syntax of MkDocs, Docusaurus, VitePress, MyST and Pandoc.

A rule emits tokens only for translatable text: a title as an `inline` token, and a body as ordinary blocks.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

_INDENT = 4  # columns, of a container's body
_TITLE = r"(?P<title>.*)"
_ADMONITIONS = "admonition|attention|caution|danger|error|hint|important|info|note|seealso|tip|warning"
_TITLED_DIRECTIVES = f"{_ADMONITIONS}|card|details|dropdown|grid-item-card|sidebar|tab-item|topic"
# Lines that an indented body follows: admonitions and content tabs.
_INDENTED_OPENERS = (
    re.compile(rf'(?:!!!|\?\?\?\+?) *+\w[\w\- ]*+"{_TITLE}"'),
    re.compile(r"(?:!!!|\?\?\?\+?) *+[\w\-]++(?: inline(?: end)?)?(?: ++(?P<title>[A-Z].*)|[\w\- ]*+)"),
    re.compile(rf'===[!+]{{0,2}} ++"{_TITLE}"'),
)
# Lines that are syntax apart from their title.
_MARKER_LINES = (
    re.compile(r":{3,}+ *+[\w\-]++\[(?P<title>[^\[\]]*+)\](?:\{.*\})?"),
    re.compile(rf":{{3,}}+ *+(?P<brace>\{{)?(?:{_TITLED_DIRECTIVES})(?(brace)\}}) ++(?!\{{|\w+=){_TITLE}"),
    re.compile(rf"/{{3,}}+ *+[\w\-]++ *+\| *+{_TITLE}"),
    re.compile(rf"\*\[[^\[\]]++\]: *+{_TITLE}"),  # an abbreviation
    re.compile(r":{3,}+.*|/{3,}+ *+[\w\-]*+|-++8<-++ .*|\([\w\-:.]++\)="),
    re.compile(r"""import (?:.* from )?["'][^"']++["'];?"""),  # MDX
)
_FENCED_DIRECTIVE = re.compile(rf"(?P<fence>`{{3,}}+|~{{3,}}+)\{{(?:{_TITLED_DIRECTIVES})\}} *+{_TITLE}")
_OPTION = re.compile(r":[\w\-]++:(?: .*)?")
_CONFIGURATION = re.compile(r"[a-z_]++:(?: \S++)?")
_DEFINITION = re.compile(r"[:~][ \t]++(?=\S)")
_FOOTNOTE = re.compile(r"\[\^[^\[\]\s]++\]:[ \t]*+(?=\S)")


def add_block_rules(markdown: MarkdownIt) -> None:
    """Register the rules with `markdown`. Each can interrupt a paragraph."""
    for rule in (_parse_indented_container, _parse_marker_line, _parse_fenced_directive, _parse_definition):
        markdown.block.ruler.before("table", rule.__name__, rule, {"alt": ["paragraph", "reference"]})


def _parse_indented_container(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    match = _match_line(state, start, *_INDENTED_OPENERS)
    if match and not silent:
        _push_title(state, start, match)
        indent = state.sCount[start] + _INDENT
        _parse_body(state, start + 1, _find_dedent(state, start + 1, end, indent), indent)
    return match is not None


def _parse_marker_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    match = _match_line(state, start, *_MARKER_LINES)
    if match and not silent:
        _push_title(state, start, match)
        state.line = _skip_options(state, start, end)
    return match is not None


def _parse_fenced_directive(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a MyST directive that holds prose inside a code fence."""
    match = _match_line(state, start, _FENCED_DIRECTIVE)
    if match and not silent:
        _push_title(state, start, match)
        fence = re.compile(f"{match['fence']}+")
        end = _find_dedent(state, start + 1, end, state.blkIndent, fence)
        _parse_body(state, _skip_options(state, start, end), end, state.blkIndent)
        state.line += end < state.lineMax and _match_line(state, end, fence) is not None
    return match is not None


def _parse_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Parse a definition-list entry or a footnote: a marker, then blocks that continue indented."""
    line = _get_line(state, start)
    marker = None if state.is_code_block(start) else _DEFINITION.match(line) or _FOOTNOTE.match(line)
    if marker and not silent:
        if marker.re is _DEFINITION and state.tokens and state.tokens[-1].type == "paragraph_close":
            _split_terms(state)
        saved = state.bMarks[start], state.tShift[start], state.sCount[start], state.blkIndent
        state.blkIndent = state.sCount[start] + min(len(marker[0].expandtabs(_INDENT)), _INDENT)
        state.bMarks[start] += state.tShift[start] + marker.end()
        state.tShift[start], state.sCount[start] = 0, state.blkIndent
        _parse_nested_blocks(state, start, end)
        state.bMarks[start], state.tShift[start], state.sCount[start], state.blkIndent = saved
    return marker is not None


def _split_terms(state: StateBlock) -> None:
    """Replace the last paragraph, which lists the terms being defined, with a token for each line."""
    inline = state.tokens[-2]
    if inline.map:
        del state.tokens[-3:]
        for line, term in enumerate(inline.content.split("\n"), inline.map[0]):
            _push_text(state, line, term)


def _get_line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()


def _match_line(state: StateBlock, line: int, *patterns: re.Pattern[str]) -> re.Match[str] | None:
    """Return the first full match of `line`, or None if there is none or the line is indented code."""
    text = "" if state.is_code_block(line) else _get_line(state, line)
    return next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)


def _push_title(state: StateBlock, line: int, match: re.Match[str]) -> None:
    _push_text(state, line, match.groupdict().get("title") or "")


def _push_text(state: StateBlock, line: int, text: str) -> None:
    token = state.push("inline", "", 0)
    token.content, token.map = text.strip(), [line, line + 1]


def _find_dedent(
    state: StateBlock, start: int, end: int, indent: int, fence: re.Pattern[str] | None = None
) -> int:
    """Return the first line that is indented less than `indent` or matches `fence`, or else `end`."""
    for line in range(start, end):
        if not state.isEmpty(line) and (
            state.sCount[line] < indent or (fence and _match_line(state, line, fence))
        ):
            return line
    return end


def _skip_options(state: StateBlock, marker: int, end: int) -> int:
    """Return the first line after the MyST options or the indented YAML that follow the line `marker`."""
    line, indent = marker + 1, state.sCount[marker] + 2
    has_yaml = line < end and _CONFIGURATION.fullmatch(_get_line(state, line)) is not None
    while line < end and (
        _OPTION.fullmatch(_get_line(state, line))
        or (has_yaml and state.sCount[line] >= indent and not state.isEmpty(line))
    ):
        line += 1
    return line


def _parse_body(state: StateBlock, start: int, end: int, indent: int) -> None:
    """Parse the lines from `start` to `end` as blocks that are indented by `indent` columns."""
    saved = state.blkIndent, state.lineMax
    state.blkIndent, state.lineMax = indent, end
    _parse_nested_blocks(state, start, end)
    state.blkIndent, state.lineMax = saved
    state.line = end


def _parse_nested_blocks(state: StateBlock, start: int, end: int) -> None:
    state.push("container_open", "", 1)  # It increments `state.level`, which limits the recursion.
    state.md.block.tokenize(state, start, end)
    state.push("container_close", "", -1)
