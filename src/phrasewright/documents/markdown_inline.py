"""Conversion of a Markdown block's inline content to parts, and of translated parts to Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from phrasewright.documents.html_tags import UNTRANSLATED, scan_tags
from phrasewright.documents.markdown_blocks import add_block_rules
from phrasewright.documents.paragraph import Part, Verbatim, get_line_separator
from phrasewright.documents.spliced import CopySpan, serialize_part
from phrasewright.formats.inline import Code, Role

_Rule = Callable[[StateInline, bool], bool]

_EMPHASIS = ("em", "strong", "s")  # both the code keys and the HTML tag names
# The inline syntax that common dialects add to CommonMark.
_EXTENSION = re.compile(
    r"(?P<invisible>\[\^[^\[\]\s]{1,100}\]:?|\[![A-Z]{3,10}\]|\[\[?_?TOC_?\]\]?"  # footnotes, alerts, TOC
    r"|\{:? ?[#.][^{}\n]{1,200}\}|\{%[^{}]{1,500}%\}|\{\{[<%][^{}]{1,500}\}\}"  # attributes, template code
    r"|\{:? ?[\w\-]{1,40}=[^{}\n]{1,200}\})"
    r"|\{[\w:\-]{1,40}\}`[^`]{1,500}`|\+\+[\w\-]{1,20}(?:\+[\w\-]{1,20}){0,5}\+\+"  # MyST roles, keys
    r"|\$\$[^$]{1,5000}\$\$|\$(?![\s\d])[^$\n]{1,500}(?<!\s)\$(?!\w)|\[\[[^\[\]\n]{1,200}\]\]"  # maths, wiki
    r"|(?<!\w):[a-z][a-z_\d\-]{1,60}:(?!\w)"  # emoji, icons
    rf"|<(?P<code>{'|'.join(sorted(UNTRANSLATED))})\b[^<>]*+>(?s:.{{0,2000}}?)</(?P=code)>"
)
_ELEMENT = re.compile(r"<(?P<name>[A-Za-z][\w\-]*+)[^<>]*+>(?s:.{0,2000}?)</(?P=name)>")
_LINE_BREAK = re.compile(r" *+\\?\n[ \t]*+")
_SPECIAL = re.compile(
    r"[\\`*\[\]<~$|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|!\Z|\A[(:]|\{(?=[:#.% ])|:(?=\w+:)"
)
_BLOCK_START = re.compile(
    r"\d{1,9}(?=[.)](?:\s|$))|(?=#{1,6}(?:\s|$)|[-+*](?:\s|$)|[>|]|[-=*_~`]{2}|=$|<[\w/!?]"
    r"|[:~]\s|:::|///|(?:!!!|\?\?\?)\+? *\w|\([\w\-:.]+\)=$)"
)
_LINK_DEFINITION = re.compile(r"(?=\[[^\]]*\]:)")
_HEADING_END = re.compile(r"(?<= )(?=#+$)")


@cache
def get_parser() -> MarkdownIt:
    """Return the shared markdown-it parser, with the rules for dialects and end offsets."""
    markdown = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    add_block_rules(markdown)
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    markdown.inline.ruler.before("backticks", "extension", _record_end_offset(_parse_extension))
    for name, rule in {
        "backticks": rules_inline.backtick,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "autolink": rules_inline.autolink,
    }.items():
        markdown.inline.ruler.at(name, _record_end_offset(rule))
    return markdown


def _record_end_offset(rule: _Rule) -> _Rule:
    """Return a wrapper of `rule` that stores the end offset in the `meta` of its last token.

    The end offsets of other rules' tokens follow from their text.
    """

    def apply_rule(state: StateInline, silent: bool) -> bool:
        token_count = len(state.tokens)
        matched = rule(state, silent)
        if matched and len(state.tokens) > token_count:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return apply_rule


def _parse_extension(state: StateInline, silent: bool) -> bool:
    match = _EXTENSION.match(state.src, state.pos, state.posMax) or _match_untranslatable_element(state)
    if match and not silent:
        state.push("invisible" if match.lastgroup == "invisible" else "opaque", "", 0)
    state.pos = match.end() if match else state.pos
    return match is not None


def _match_untranslatable_element(state: StateInline) -> re.Match[str] | None:
    """Return the match of an icon or a `translate="no"` element at the parser's position."""
    element = _ELEMENT.match(state.src, state.pos, state.posMax)
    if element is None:
        return None
    tag = next(scan_tags(state.src, *element.span()))
    return element if tag.is_marked_untranslatable() or tag.is_icon(state.src) else None


def parse_inline(content: str, env: dict[str, Any]) -> list[Part]:
    """Return the parts of `content`, whose native values are its spans. An image's key is its description.

    `env` is markdown-it's environment, with the link reference definitions.
    """
    return list(_iter_parts(content, iter(get_parser().inline.parse(content, get_parser(), env, []))))


def _iter_parts(content: str, tokens: Iterator[Token]) -> Iterator[Part]:
    position = label_start = 0
    for token in tokens:
        if token.markup == "autolink":
            _, token = next(tokens), next(tokens)
        span = slice(position, _get_token_end(token, content, position))
        position = span.stop
        if token.type == "text":
            yield token.content
        elif token.type == "text_special":
            yield Verbatim(token.content, span)
        elif token.type == "softbreak":
            separator = get_line_separator(content[span.start - 1], content[span.stop : span.stop + 1])
            yield Verbatim(separator, span) if separator else ""
        elif token.type in ("hardbreak", "invisible"):
            yield Verbatim("\n" if "\n" in content[span] else "", span)
        elif token.type == "html_inline":
            yield next(scan_tags(content, span.start, span.stop)).to_part()
        elif token.type == "link_open":
            label_start = span.stop
            yield Code(Role.OPEN, span, "[")
        elif token.type == "link_close" and token.markup != "autolink":
            yield Code(Role.CLOSE, _get_link_end(content, slice(label_start, span.start), span), "[")
        elif token.tag in _EMPHASIS:
            yield Code(Role.OPEN if token.nesting > 0 else Role.CLOSE, token.markup, (token.tag,))
        else:
            yield Code(Role.STANDALONE, span, token.content if token.type == "image" else None)


def _get_token_end(token: Token, content: str, start: int) -> int:
    if "end" in token.meta:
        return token.meta["end"]
    if token.type in ("softbreak", "hardbreak"):
        match = _LINE_BREAK.match(content, start)
        assert match
        return match.end()
    if token.type == "link_open":
        return start + 1
    return start + len(token.content if token.type in ("text", "html_inline") else token.markup)


def _get_link_end(content: str, label: slice, end: slice) -> slice | str:
    """Return the span `end`, or an explicit reference if the link's `label` is also its reference."""
    return f"][{' '.join(content[label].split())}]" if content[end] in ("]", "][]") else end


def write_inline(
    parts: Sequence[Part], content: str, env: dict[str, Any], copy: CopySpan, is_cell: bool
) -> str:
    """Return the simplest Markdown that parses back to `parts`: unescaped, escaped, or with HTML emphasis.

    `content` and `env` are as in `parse_inline`. `copy` returns a span of `content` with its nested
    translations, and `is_cell` is true in a table cell.
    """
    parts = _normalize_emphasis(parts)
    expected_structure = _get_structure(parts)
    would_end_cell = is_cell and any(isinstance(part, str) and "|" in part for part in parts)
    for escape in (_escape_text,) if would_end_cell else (str, _escape_text):
        if (
            _get_structure(parse_inline(_serialize_parts(parts, content.__getitem__, escape), env))
            == expected_structure
        ):
            return _serialize_parts(parts, copy, escape)
    return _serialize_parts([_convert_emphasis_to_html(part) for part in parts], copy, _escape_text)


def _is_emphasis(part: Part | None, role: Role) -> bool:
    return isinstance(part, Code) and isinstance(part.key, tuple) and part.role is role


def _normalize_emphasis(parts: Sequence[Part]) -> list[Part]:
    """Return `parts` without empty emphasis, and with spaces at the edges of emphasis moved outside it."""
    result: list[Part] = []
    for part in _split_edge_spaces(parts):
        index = len(result)
        if _is_space(part):
            while index and _is_emphasis(result[index - 1], Role.OPEN):
                index -= 1
        elif _is_emphasis(part, Role.CLOSE):
            while index and _is_space(result[index - 1]):
                index -= 1
            if index and _is_emphasis(result[index - 1], Role.OPEN):
                del result[index - 1]
                continue
        result.insert(index, part)
    return result


def _split_edge_spaces(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        text = part.text if isinstance(part, Verbatim) and part.native is None else part
        if not isinstance(text, str):
            yield part
            continue
        start, end = len(text) - len(text.lstrip()), len(text.rstrip())
        pieces = filter(None, (text[:start], text[start:end], text[max(start, end) :]))
        yield from map(Verbatim, pieces) if isinstance(part, Verbatim) else pieces


def _is_space(part: Part) -> bool:
    return not isinstance(part, Code) and (part if isinstance(part, str) else part.text).isspace()


def _get_structure(parts: Sequence[Part]) -> list[str]:
    texts = (
        f"\0{part.role.name}"
        if isinstance(part, Code)
        else part
        if isinstance(part, str)
        else part.text or "\0"
        for part in parts
    )
    return "".join(texts).split()


def _convert_emphasis_to_html(part: Part) -> Part:
    if isinstance(part, Code) and isinstance(part.key, tuple):
        return Code(part.role, f"<{'/' * (part.role is Role.CLOSE)}{part.key[0]}>")
    return part


def _escape_text(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _serialize_parts(parts: Sequence[Part], copy: CopySpan, escape: Callable[[str], str]) -> str:
    chunks: list[str] = []
    is_line_start = True
    for part in parts:
        text = serialize_part(part, copy, escape)
        if isinstance(part, str):
            if is_line_start and (match := _BLOCK_START.match(text) or _LINK_DEFINITION.match(text)):
                text = f"{match[0]}\\{text[match.end() :]}"
            text = _HEADING_END.sub(r"\\", text)
        elif chunks and text == f"][{chunks[-1]}]" and chunks[-2:-1] == ["["]:
            text = "]"
        elif chunks and chunks[-1].endswith("`") and text.startswith("`"):
            text = " " + text
        chunks.append(text)
        is_line_start = _is_space(part) and (is_line_start or "\n" in text or "\r" in text)
    return "".join(chunks)
