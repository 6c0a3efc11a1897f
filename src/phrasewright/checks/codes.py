"""Checks that a translation has the tags, placeholders and URLs of its source."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import regex

from phrasewright.checks.findings import Finding, FindingKind
from phrasewright.text import patterns
from phrasewright.text.escapes import find_bare_percent_signs, is_printf_string
from phrasewright.text.markup import get_tag_name
from phrasewright.text.message_format import TEXT_ROLES, find_markup_tags
from phrasewright.text.signatures import Movement, get_movement
from phrasewright.text.tokens import Token, TokenKind

_BARE_TAG = re.compile(r"<[^\s/<>!]+>")
_VOID_TAGS = ("<br>", "<hr>", "<p>", "<li>")
_TRANSLATED_ATTRIBUTE = re.compile(r"""\b(alt|title|placeholder|aria-label)=("[^"]*"|'[^']*')""")
_SINGLE_PLACEHOLDER = regex.compile(patterns.SINGLE_PLACEHOLDER, regex.V1)
_ARGUMENT_NUMBER = re.compile(r"(?<=%)(\d+)\$")
_STRFTIME_FIELD = re.compile(r"%-?[BHIMYy]")  # printf has none of these; strftime fields have no order
_REFERENCE = re.compile(r"(?P<role>:[^`]+:)?`(?P<title>[^`]+?)(?:<(?P<target>[^<>`]+)>)?`_*")


def check_codes(source: Sequence[Token], target: Sequence[Token]) -> Iterator[Finding]:
    """Yield a finding for each tag, placeholder or URL that differs between `source` and `target`."""
    sides = source, target
    yield from _check_tags(*([token for token in side if token.kind is TokenKind.TAG] for side in sides))
    yield from _check_placeholders(*map(_split_placeholders, sides))
    source_tokens, target_tokens = (
        [token for token in side if token.kind is TokenKind.URL] for side in sides
    )
    yield from _report_differences("url", "address", source_tokens, target_tokens, str)


def check_markup(source: str, target: str) -> list[Finding]:
    """Return the findings in BBCode tags and in the targets of Markdown links, which are not tokens."""
    source_tokens, target_tokens = (
        [
            Token(text[start:end], start, end, TokenKind.TAG)
            for start, end, *_ in (find_markup_tags(text) if "]" in text else ())
            if text[start] in "[]" and end - start > 1 and "://" not in text[start:end]
        ]
        for text in (source, target)
    )
    return _report_differences("tag", "tag", source_tokens, target_tokens, str) if source_tokens else []


def check_percent_signs(source: str, target: str) -> list[Finding]:
    """Return a finding for each bare `%` in the translation of a printf string."""
    spans = find_bare_percent_signs(target) if "%" in target and is_printf_string(source) else []
    return [
        Finding("placeholder", "printf reads this % as a directive. Write %%.", (), (span,)) for span in spans
    ]


def _report_differences(
    kind: FindingKind,
    description: str,
    source_tokens: list[Token],
    target_tokens: list[Token],
    key: Callable[[str], str],
) -> list[Finding]:
    missing, added = (
        _find_unmatched(source_tokens, target_tokens, key),
        _find_unmatched(target_tokens, source_tokens, key),
    )
    if len(missing) == len(added) == 1:
        message = f"The {description} {missing[0].text} has become {added[0].text}."
        return [Finding(kind, message, (missing[0][1:3],), (added[0][1:3],))]
    return [
        *(
            Finding(kind, f"The {description} {token.text} is missing from the translation.", (token[1:3],))
            for token in missing
        ),
        *(
            Finding(kind, f"The translation has an extra {description} {token.text}.", (), (token[1:3],))
            for token in added
        ),
    ]


def _find_unmatched(tokens: list[Token], others: list[Token], key: Callable[[str], str]) -> list[Token]:
    remaining_counts = Counter(key(token.text) for token in others)
    unmatched = []
    for token in tokens:
        remaining_counts[key(token.text)] -= 1
        if remaining_counts[key(token.text)] < 0:
            unmatched.append(token)
    return unmatched


def _check_tags(source_tokens: list[Token], target_tokens: list[Token]) -> list[Finding]:
    paired_names = {
        get_tag_name(tag.text) for tag in (*source_tokens, *target_tokens) if tag.text.startswith("</")
    }

    def get_key(tag: str) -> str:
        if (
            _BARE_TAG.fullmatch(tag)
            and get_tag_name(tag) not in paired_names
            and tag.lower() not in _VOID_TAGS
        ):
            return "a word in angle brackets"  # as in `open <file>`, which may be translated
        return _TRANSLATED_ATTRIBUTE.sub(r"\1", tag).replace(" />", "/>")

    findings = _report_differences("tag", "tag", source_tokens, target_tokens, get_key)
    if (
        not findings
        and (misnested := _find_misnested_tag(target_tokens, paired_names))
        and not _find_misnested_tag(source_tokens, paired_names)
    ):
        findings.append(Finding("tag", f"The tag {misnested.text} is out of order.", (), (misnested[1:3],)))
    return findings


def _find_misnested_tag(tags: list[Token], paired_names: set[str]) -> Token | None:
    """Return the first closing tag in `tags` that does not match the last open tag, or None."""
    unclosed = []
    for tag in tags:
        if not tag.text.endswith(("/>", "-->")) and get_tag_name(tag.text) in paired_names:
            if not tag.text.startswith("</"):
                unclosed.append(get_tag_name(tag.text))
            elif not unclosed or unclosed.pop() != get_tag_name(tag.text):
                return tag
    return None


def _split_placeholders(tokens: Sequence[Token]) -> list[Token]:
    """Return the individual placeholders of `tokens`, where `%d/%d` is two. Entities are omitted."""
    return [
        Token(match[0], token.start + match.start(), token.start + match.end(), token.kind)
        for token in tokens
        if token.kind is TokenKind.PLACEHOLDER
        for match in _SINGLE_PLACEHOLDER.finditer(token.text)
        if match[0][0] != "&"
    ]


def _get_reference_key(text: str) -> str | None:
    """Return the role and target of a reStructuredText reference, without its translatable title."""
    match = _REFERENCE.fullmatch(text)
    if match is None:
        return None
    role = match["role"] or ""
    return role if role.strip(":") in TEXT_ROLES else role + (match["target"] or match["title"]).lstrip("~!")


def _check_placeholders(source_tokens: list[Token], target_tokens: list[Token]) -> list[Finding]:
    """Return the findings for missing, extra and reordered placeholders.

    A translation may reorder the source's `%s` and `%d` only if it adds argument numbers.
    """
    added_percent_signs = {
        token for token in _find_unmatched(target_tokens, source_tokens, str) if token.text == "%%"
    }
    target_tokens = [token for token in target_tokens if token not in added_percent_signs]
    is_numbered = any(_ARGUMENT_NUMBER.search(token.text) for token in source_tokens)

    def get_key(text: str) -> str:
        return _get_reference_key(text) or (text if is_numbered else _ARGUMENT_NUMBER.sub("", text))

    findings = _report_differences("placeholder", "placeholder", source_tokens, target_tokens, get_key)
    source_order, target_order = (
        [
            token
            for token in side
            if token.text[0] in "%~"
            and token.text != "%%"
            and get_movement(token.text, token.kind) is Movement.IN_ORDER
        ]
        for side in (source_tokens, target_tokens)
    )
    is_date_format = any(_STRFTIME_FIELD.fullmatch(token.text) for token in source_order)
    if not findings and not is_date_format and len(source_order) == len(target_order):
        for expected, token in zip(source_order, target_order, strict=True):
            if expected.text != token.text:
                message = (
                    f"{token.text} receives the argument of {expected.text}. "
                    "Keep their order, or number them."
                )
                return [Finding("placeholder", message, (expected[1:3],), (token[1:3],))]
    return findings
