"""The JSON catalogue format of i18next, FormatJS, Chrome and Flutter. Only values are translated."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from phrasewright.documents.document import Document
from phrasewright.documents.messages import Message, adapt_message, split_message
from phrasewright.documents.paragraph import Paragraph, Part, Verbatim
from phrasewright.documents.plural_keys import KeyPath, find_plural_groups, find_v3_forms
from phrasewright.documents.spliced import (
    CopySpan,
    Edit,
    Slot,
    SplicedDocument,
    TextFile,
    decode_text_file,
    read_bytes,
    serialize_part,
)
from phrasewright.errors import InputError
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.plural_forms import create_form_context, get_plural_context
from phrasewright.text.escapes import Edit as TextEdit
from phrasewright.text.escapes import apply_edits
from phrasewright.text.message_format import has_selection

MAX_DEPTH = 100

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_NOT_JSON = re.compile(rf"({_STRING})|{_COMMENT}|,(?=(?:\s++|{_COMMENT})*+[\]}}])")
_TOKEN = re.compile(rf"{_STRING}(?P<colon>\s*+:)?|[\[\]{{}},]")
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_MESSAGE_KEYS = ("message", "defaultMessage")
_NOTE_KEYS = ("description", "placeholders", "id", "file", "context", "meaning")
_KEY_SEPARATOR = re.compile(r"\s*+,")
_WHITESPACE = re.compile(r"\s*+")


class JsonString(NamedTuple):
    """A string value with its key path and its location in the file."""

    path: KeyPath
    value: str
    span: slice  # without the quotes
    key_span: slice  # of the last key that was read, with its quotes

    @property
    def keys(self) -> tuple[str, ...]:
        """Return `path` with an empty key for each list index."""
        return tuple(key if isinstance(key, str) else "" for key in self.path)


def read_json_catalogue(path: Path, languages: Sequence[str], encoding: str | None = None) -> Document:
    """Return the JSON file at `path` as a document for `languages`. `encoding` overrides detection."""
    file = decode_text_file(path, read_bytes(path), languages[0], encoding)
    # Slots refer to the text with the target's plural forms. An untranslated file is still written unchanged.
    strings = read_strings(file)
    if edits := list(_find_plural_edits(file.text, select_messages(strings), languages)):
        file = file._replace(text=apply_edits(file.text, edits))
        strings = read_strings(file)
    messages = select_messages(strings)
    is_icu = any(has_selection(string.value) for string in messages)
    values = {message.path: message.value for message in messages}
    plural_contexts = {
        form.path: create_form_context(form.form, form.numbers, form.plural_source)
        for forms in find_v3_forms(values, languages[1]).values()
        for form in forms
    } | {
        group.get_path(category): get_plural_context(
            category, languages[1], group.is_ordinal, group.values["other"]
        )
        for group in find_plural_groups(values, languages[1])
        for category in group.values
    }
    replacements: list[Slot | Edit] = [
        Edit(string.span, languages[1].replace("-", "_"))
        for string in strings
        if string.keys == ("@@locale",) and string.value
    ]
    for string in messages:
        replacements += _iter_slots(
            string, file.text, is_icu, languages, plural_contexts.get(string.path, NO_CONTEXT)
        )
    return SplicedDocument(file, replacements)


def read_strings(file: TextFile) -> list[JsonString]:
    """Return every string value of `file`, or raise `InputError` if it is not JSON."""
    text = _blank_comments(file.text)
    _validate_json(text, file.name)
    return list(_iter_strings(text))


def _blank_comments(text: str) -> str:
    """Return `text` with spaces for comments and trailing commas, which some loaders allow."""
    return _NOT_JSON.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def _find_plural_edits(
    text: str, messages: Sequence[JsonString], languages: Sequence[str]
) -> Iterator[TextEdit]:
    """Yield the edits that give ICU plurals and groups of plural keys the target's categories."""
    strings = {string.path: string for string in messages}
    values = {path: adapt_message(string.value, languages) for path, string in strings.items()}
    blanked_text = ""
    for group in find_plural_groups(values, languages[0]):
        if (adapted := group.adapt_values(languages)) != group.values:
            members = [strings.pop(group.get_path(category)) for category in group.values]
            blanked_text = blanked_text or _blank_comments(text)
            values_by_key = {group.prefix + category: value for category, value in adapted.items()}
            yield from _replace_members(text, blanked_text, members, values_by_key)
    # The source's keys stay, because i18next falls back to them. Numbered keys are added after them.
    for path, forms in find_v3_forms(values, languages[1]).items():
        added = {str(form.path[-1]): form.source for form in forms if form.path not in values}
        values |= {form.path: form.source for form in forms if form.path in values}
        if added:
            blanked_text = blanked_text or _blank_comments(text)
            yield from _replace_members(
                text, blanked_text, [strings.pop(path)], {str(path[-1]): values[path]} | added
            )
    for path, string in strings.items():
        if values[path] != string.value:
            yield string.span.start, string.span.stop, _escape_json(values[path])


def _replace_members(
    text: str, blanked_text: str, members: list[JsonString], values: dict[str, str]
) -> Iterator[TextEdit]:
    """Yield the edits that write `values` at the positions of `members`, in the file's own layout."""
    members.sort(key=lambda member: member.span.start)
    while len(members) > len(values):
        member = members.pop(0)
        comma = _KEY_SEPARATOR.match(blanked_text, member.span.stop + 1)
        space = comma and _WHITESPACE.match(text, comma.end())
        assert space is not None  # another member follows
        yield member.key_span.start, space.end(), ""
    last_member = members[-1]
    colon = blanked_text[last_member.key_span.stop : last_member.span.start]
    indent_start = last_member.key_span.start
    while text[indent_start - 1].isspace():
        indent_start -= 1
    lines = [f'"{_escape_json(key)}"{colon}{_escape_json(value)}"' for key, value in values.items()]
    lines[len(members) - 1 :] = [
        f",{text[indent_start : last_member.key_span.start]}".join(lines[len(members) - 1 :])
    ]
    for member, line in zip(members, lines, strict=True):
        yield member.key_span.start, member.span.stop + 1, line


def _validate_json(text: str, name: str) -> None:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            line = text.count("\n", 0, token.start()) + 1
            raise InputError(f"{name}, line {line}: values are nested over {MAX_DEPTH} deep. Flatten them.")
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}, column {error.colno}). "
            "Correct that line."
        ) from error


def _iter_strings(text: str) -> Iterator[JsonString]:
    path: list[str | int] = []
    key_span = slice(0, 0)
    for token in _TOKEN.finditer(text):
        if token[0] in "[{":
            path.append(0 if token[0] == "[" else "")
        elif token[0] in "]}":
            path.pop()
        elif token[0] == ",":
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else ""
        elif token["colon"]:
            key_span = slice(token.start(), token.start("colon"))
            path[-1] = json.loads(text[key_span])
        else:
            yield JsonString(
                tuple(path), json.loads(token[0]), slice(token.start() + 1, token.end() - 1), key_span
            )


def select_messages(strings: list[JsonString]) -> list[JsonString]:
    """Return `strings` without the notes for translators: under `@` keys, or beside a `message`."""
    strings = [
        string for string in strings if not any(key.startswith(("@", "$schema")) for key in string.keys)
    ]
    messages = [string for string in strings if len(string.keys) == 2 and string.keys[1] in _MESSAGE_KEYS]
    notes = sum(len(string.keys) > 1 and string.keys[1] in _NOTE_KEYS for string in strings)
    return messages if messages and len(messages) + notes == len(strings) else strings


def _iter_slots(
    string: JsonString, text: str, is_icu: bool, languages: Sequence[str], key_context: Context
) -> Iterator[Slot]:
    start, stop = string.span.start, string.span.stop
    offsets: Sequence[int] = range(start, stop + 1)  # in the file, of each character and the end
    if len(string.value) != stop - start:
        offsets = [*(match.start() for match in _CHARACTER.finditer(text, start, stop)), stop]
    keys = string.keys[:1] if len(string.keys) == 2 and string.keys[1] in _MESSAGE_KEYS else string.keys
    name = ".".join(filter(None, keys)) or None
    for message in split_message(string.value, is_icu, languages[1]):
        context = key_context if message.context == NO_CONTEXT else message.context
        context = replace(context, name=name, is_resource_key=True)
        paragraph = Paragraph(message.parts, languages[0], "message")
        yield Slot(
            _to_file_span(message.span, offsets),
            paragraph,
            partial(_write_message, message, offsets),
            context,
        )


def _to_file_span(span: slice, offsets: Sequence[int]) -> slice:
    return slice(offsets[span.start], offsets[span.stop])


def _write_message(message: Message, offsets: Sequence[int], parts: list[Part], copy: CopySpan) -> str:
    return "".join(
        _escape_json(part.text)
        if isinstance(part, Verbatim) and part.native is None
        else serialize_part(
            part,
            lambda span: copy(_to_file_span(span, offsets)),
            lambda text: _escape_json(message.escape(text)),
        )
        for part in parts
    )


def _escape_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
