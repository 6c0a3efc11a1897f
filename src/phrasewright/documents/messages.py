"""Segmentation of messages: each branch of a selection is one segment, and its syntax is not translated."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from phrasewright.documents.document import Filled
from phrasewright.documents.paragraph import Paragraph, Part, Verbatim
from phrasewright.documents.spliced import Slot, SplicedDocument, TextFile, create_escaping_writer
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.inline import Code, Role
from phrasewright.formats.plural_forms import get_plural_context
from phrasewright.text.escapes import escape_translation
from phrasewright.text.message_format import (
    PLURAL_TYPES,
    Branch,
    BranchPath,
    MessageSyntaxError,
    find_markup_tags,
    find_selection_span,
    get_special_characters,
    has_selection,
    iter_branches,
    parse_message,
    quote_literal,
)
from phrasewright.text.patterns import MESSAGE_REFERENCE
from phrasewright.text.plurals import adapt_plurals

_NAMED_ARGUMENT = re.compile(r"\{[\w.]++\}")
# Only in a JSON catalogue is `$1` Chrome's substitution, and ` | ` the separator of Vue's plural forms.
_CATALOGUE_SYNTAX = re.compile(rf"{MESSAGE_REFERENCE}|\$[1-9](?![\d.,]?\d)|(?P<separator> \| )")


class Message(NamedTuple):
    """A whole message, or one branch of a selection. Spans are of the string's value."""

    span: slice
    parts: list[Part]
    escape: Callable[[str], str] = str
    context: Context = NO_CONTEXT  # without a name


class MessageTemplate:
    """A segment with selections or enclosing markup, split into the plain segments `sources`."""

    def __init__(self, text: str, languages: Sequence[str], context: Context = NO_CONTEXT) -> None:
        if has_selection(text) or context.is_java:
            text = adapt_message(text, languages)
            messages = split_message(text, True, languages[1], context.is_java)
        else:
            messages = [Message(slice(0, len(text)), list(_split_markup(text)))]
        context = replace(context, is_java=False)  # the segments are unescaped
        slots = [
            Slot(
                message.span,
                Paragraph(message.parts, languages[0], "message"),
                create_escaping_writer(message.escape),
                context if message.context == NO_CONTEXT else replace(message.context, name=context.name),
            )
            for message in messages
        ]
        self._text, self._document = text, SplicedDocument(TextFile("", b"", text), slots)
        self.sources = [(unit.source, unit.context) for unit in self._document.units]

    def render(self, translations: Iterable[str]) -> str:
        """Return the message with one translation for each of `sources`."""
        return self._document.splice_text([Filled(text) for text in translations]) or self._text


def adapt_message(value: str, languages: Sequence[str]) -> str:
    """Return `value` with the plural categories of the target language, if it is a valid ICU message."""
    with suppress(MessageSyntaxError):
        return adapt_plurals(value, languages) if has_selection(value) else value
    return value


def split_message(value: str, is_icu: bool, target_language: str, is_java: bool = False) -> list[Message]:
    """Return the messages of `value`. The selections of an invalid ICU message are one opaque code."""
    if is_icu:
        # As a placeholder, the number of a plural moves with its words and is never lost.
        count_placeholder = "{count}" if "{count}" not in value else "{plural.count}"
        try:
            branches = list(iter_branches(parse_message(value)))
            is_java |= any(path[-1][0].type == "choice" for _, path in branches[1:])  # ICU deprecates it
            return [
                _read_branch(value, branch, path, count_placeholder, target_language, is_java)
                for branch, path in branches
            ]
        except MessageSyntaxError:
            if has_selection(value):
                span = find_selection_span(value)
                parts: list[Part] = [value[: span.start], Code(Role.STANDALONE, span), value[span.stop :]]
                return [Message(slice(0, len(value)), parts)]
    return list(_split_plain_message(value))


def _split_plain_message(value: str) -> Iterator[Message]:
    escape = partial(escape_translation, source=value)
    parts: list[Part] = []
    start = position = 0
    for match in _CATALOGUE_SYNTAX.finditer(value):
        parts.append(value[position : match.start()])
        position = match.end()
        if match["separator"]:
            yield Message(slice(start, match.start()), parts, escape)
            parts, start = [], position
        else:
            parts.append(Code(Role.STANDALONE, slice(*match.span())))
    parts.append(value[position:])
    yield Message(slice(start, len(value)), parts, escape)


def _split_markup(text: str) -> Iterator[Part]:
    position = 0
    for tag in find_markup_tags(text):
        yield text[position : tag.start]
        yield Code(Role.OPEN if tag.is_opening else Role.CLOSE, slice(tag.start, tag.end), tag.pair_name)
        position = tag.end
    yield text[position:]


def _read_branch(
    value: str, branch: Branch, path: BranchPath, count_placeholder: str, target_language: str, is_java: bool
) -> Message:
    """Return the message of `branch`, in which `#` is shown as `count_placeholder`."""
    parts: list[Part] = []
    position, argument_syntax = branch.start, dict[str, str]()
    for node in branch.nodes:
        parts.append(value[position : node.start])
        position, span = node.end, slice(node.start, node.end)
        if node.type in ("count", "apostrophe"):
            parts.append(Verbatim(count_placeholder if node.type == "count" else "'", span))
        elif _NAMED_ARGUMENT.fullmatch(value, node.start, node.end):
            argument_syntax[value[span]] = value[span]
            parts.append(value[span])
        else:
            parts.append(Code(Role.STANDALONE, span))
    parts.append(value[position : branch.end])
    types, context = [node.type for node, _ in path], NO_CONTEXT
    for node, selector in path:
        if node.type in PLURAL_TYPES:
            argument_syntax[count_placeholder] = "#"
            context = get_plural_context(selector, target_language, node.type == "selectordinal")
    escape = partial(_escape_text, argument_syntax, get_special_characters(types), is_java)
    return Message(slice(branch.start, branch.end), parts, escape, context)


def _escape_text(arguments: dict[str, str], special_characters: str, is_java: bool, text: str) -> str:
    """Return `text` in MessageFormat syntax. Only the keys of `arguments` are written as arguments."""
    if is_java:
        text = text.replace("''", "'")  # phrases that were learned from Java messages are escaped already
    parts = re.split(f"({'|'.join(map(re.escape, arguments))})", text) if arguments else [text]
    return "".join(
        arguments[part] if index % 2 else quote_literal(part, special_characters, is_java)
        for index, part in enumerate(parts)
    )
