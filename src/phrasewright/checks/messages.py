"""Check an ICU or Java message: its structure, and then each text that it can display."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from phrasewright.checks.findings import Finding, Span
from phrasewright.checks.pairs import OptionalCount
from phrasewright.text.message_format import (
    PLURAL_TYPES,
    Branch,
    BranchPath,
    MessageSyntaxError,
    Node,
    has_selection,
    iter_branches,
    parse_message,
)
from phrasewright.text.plurals import (
    CATEGORIES,
    get_samples,
    is_count_implied,
    list_required_categories,
    list_selected_numbers,
    select_source_category,
)

MAX_BRANCHES = 1000  # each is checked within the whole text that it displays

type CheckText = Callable[[str, str, OptionalCount | None], list[Finding]]

_EXPLICIT_SELECTOR = re.compile(r"=-?\d{1,9}(?:\.\d+)?")
_UNQUOTED = str.maketrans("{}", "⦃⦄")


class _Variant(NamedTuple):
    """The text that a message displays for one choice of branches. `#` is written as its argument."""

    text: str
    spans: list[Span]  # of each character, in the message

    def map_spans(self, spans: Sequence[Span]) -> tuple[Span, ...]:
        """Return `spans` of the text as spans of the message."""
        return tuple((self.spans[start][0], self.spans[end - 1][1]) for start, end in spans if start < end)


def check_message_syntax(text: str) -> list[Finding]:
    """Return a finding if the source `text` has a selection and is not a valid message."""
    try:
        if has_selection(text):
            parse_message(text, strict=True)
    except MessageSyntaxError as error:
        return [Finding("syntax", f"The message is invalid: {error}.", (_get_error_span(text, error),))]
    return []


def check_message(source: str, target: str, languages: Sequence[str], check_text: CheckText) -> list[Finding]:
    """Return the findings in a pair of messages. `check_text` checks a pair of displayed texts."""
    try:
        source_tree = parse_message(source)
    except MessageSyntaxError as error:
        if not has_selection(source):
            return check_text(source, target, None)
        message = f"The source is an invalid message, so its translation is not checked: {error}."
        return [Finding("invalid-source", message, (_get_error_span(source, error),))]
    try:
        target_tree = parse_message(target, strict=_is_strictly_valid(source))
    except MessageSyntaxError as error:
        return [Finding("syntax", f"The message is invalid: {error}.", (), (_get_error_span(target, error),))]
    findings = list(_check_structure(source_tree, target_tree, languages[1]))
    if errors := [finding for finding in findings if finding.kind == "syntax"]:
        return errors
    branches = [
        item for item in iter_branches(target_tree) if not any(node.branches for node in item[0].nodes)
    ]
    if len(branches) > MAX_BRANCHES:
        message = f"The message has over {MAX_BRANCHES:,} branches, and the rest are not checked. Split it."
        findings.append(Finding("syntax", message, (), ((0, len(target)),)))
    for _, path in branches[:MAX_BRANCHES]:
        target_variant = _render_variant(
            target, target_tree, {node.name: selector for node, selector in path}, None
        )
        results: list[list[Finding]] = []
        for selectors, count in _list_source_selectors(
            source, source_tree, path, target_variant.text, languages
        ):
            source_variant = _render_variant(source, source_tree, selectors, languages)
            results.append(
                [
                    _map_finding(finding, source_variant, target_variant)
                    for finding in check_text(source_variant.text, target_variant.text, count)
                ]
            )
            if not results[-1]:
                break
        best_result = min(results, key=len)
        findings += best_result
    return list(dict.fromkeys(findings))


def _list_source_selectors(
    source: str, tree: Branch, path: BranchPath, displayed_text: str, languages: Sequence[str]
) -> list[tuple[dict[str, str], OptionalCount | None]]:
    """Return the choices of source branches that the target's `path` may translate, and any optional count.

    A plural form translates the source's category for its numbers, or else the source's `other`.
    """
    selectors, count = {node.name: selector for node, selector in path}, None
    plurals = {node.name: node for node, _ in path if node.type in PLURAL_TYPES}
    for name, node in plurals.items():
        placeholder = _find_count(source, tree, name, selectors | {name: "other"}, languages)
        numbers = _list_numbers(node, selectors[name], languages[1])
        if placeholder and is_count_implied(numbers) and not _find_argument(displayed_text, name):
            count = OptionalCount(placeholder, numbers)
        elif placeholder and not _find_count(source, tree, name, selectors, languages):
            selectors[name] = "other"  # only that branch of the source displays the count
    others = [selectors | {name: "other"} for name in plurals if selectors[name] in CATEGORIES[:-1]]
    return [(choice, count) for choice in (selectors, *others)]


def _map_finding(finding: Finding, source_variant: _Variant, target_variant: _Variant) -> Finding:
    source_spans, target_spans = (
        source_variant.map_spans(finding.source_spans),
        target_variant.map_spans(finding.target_spans),
    )
    return replace(finding, source_spans=source_spans, target_spans=target_spans)


def _is_strictly_valid(text: str) -> bool:
    try:
        parse_message(text, strict=True)
    except MessageSyntaxError:
        return False
    return True


def _get_error_span(text: str, error: MessageSyntaxError) -> Span:
    return min(error.position, len(text) - 1), len(text)


def _check_structure(source_tree: Branch, target_tree: Branch, language: str) -> Iterator[Finding]:
    """Yield the findings in the arguments and selectors. A translator may add or move a selection."""
    source_arguments, target_arguments = _index_arguments(source_tree), _index_arguments(target_tree)
    for branch, path in iter_branches(source_tree):
        # The target language may have no use for a category's branch, or for a plural that shows no number.
        if any(node.type in PLURAL_TYPES and selector in CATEGORIES[:-1] for node, selector in path):
            continue
        for node in branch.nodes:
            is_needed = node.type != "plural" or len(get_samples(language)) != 1
            if node.branches and is_needed and node.name not in target_arguments:
                message = f"The {node.type} argument “{node.name}” is missing from the translation."
                yield Finding("syntax", message, ((node.start, node.end),))
    for name, nodes in target_arguments.items():
        originals = [node for node in source_arguments.get(name, ()) if node.branches]
        for node in (node for node in nodes if node.branches):
            span = ((node.start, node.end),)
            if name not in source_arguments:
                yield Finding("syntax", f"The argument “{name}” is not in the source.", (), span)
            elif originals and all(
                (original.type, original.offset) != (node.type, node.offset) for original in originals
            ):
                yield Finding(
                    "syntax", f"The type or offset of “{name}” differs from the source's.", (), span
                )
            elif node.type != "choice":
                yield from _check_selectors(node, originals, language)


def _check_selectors(node: Node, originals: Sequence[Node], language: str) -> Iterator[Finding]:
    known = {branch.selector for original in originals for branch in original.branches} | {"other"}
    is_plural, seen = node.type in PLURAL_TYPES, set()
    for selector, start, *_ in node.branches:
        span = ((start, start + len(selector)),)
        if is_plural and not (
            selector in known or selector in CATEGORIES or _EXPLICIT_SELECTOR.fullmatch(selector)
        ):
            yield Finding("syntax", f"“{selector}” is not a plural category.", (), span)
        elif not is_plural and originals and selector not in known:
            yield Finding("syntax", f"The source has no selector “{selector}”.", (), span)
        elif selector in seen and not any(_has_duplicates(original) for original in originals):
            yield Finding("syntax", f"The selector “{selector}” is repeated.", (), span)
        seen.add(selector)
    for category in list_required_categories(language, node.type == "selectordinal") if is_plural else ():
        if category not in seen and list_selected_numbers(node, category, language):
            message = f"The {node.type} of “{node.name}” has no branch “{category}”, which {language} needs."
            yield Finding("plural", message, (), ((node.start, node.end),))


def _has_duplicates(node: Node) -> bool:
    return len({branch.selector for branch in node.branches}) < len(node.branches)


def _index_arguments(tree: Branch) -> dict[str, list[Node]]:
    """Return the simple arguments and the selections of a message, by name."""
    arguments: dict[str, list[Node]] = {}
    for branch, _ in iter_branches(tree):
        for node in branch.nodes:
            if node.name:
                arguments.setdefault(node.name, []).append(node)
    return arguments


def _list_numbers(node: Node, selector: str, language: str) -> Sequence[float]:
    if _EXPLICIT_SELECTOR.fullmatch(selector):
        return [float(selector[1:])]
    return list_selected_numbers(node, selector, language)


def _find_count(
    text: str, tree: Branch, name: str, selectors: Mapping[str, str], languages: Sequence[str]
) -> str | None:
    """Return the placeholder by which the source displays the argument `name` for `selectors`, if any."""
    return _find_argument(_render_variant(text, tree, selectors, languages).text, name)


def _find_argument(displayed_text: str, name: str) -> str | None:
    match = re.search(rf"\{{{re.escape(name)}(?:,[^{{}}]*)?\}}", displayed_text)
    return match[0] if match else None


def _select_branch(node: Node, selector: str, languages: Sequence[str] | None) -> Branch:
    """Return the branch for the target's `selector`. `languages` is given if `node` is in the source."""
    branches = {branch.selector: branch for branch in node.branches}
    if languages and node.type in PLURAL_TYPES:
        selector = "one" if selector == "=1" and selector not in branches else selector
        if selector in CATEGORIES:
            category = select_source_category(selector, branches, languages, node.type == "selectordinal")
            selector = "=1" if selector == "one" and category == "other" else category
    return branches.get(selector) or branches.get("other") or node.branches[-1]


def _render_variant(
    text: str, tree: Branch, selectors: Mapping[str, str], languages: Sequence[str] | None
) -> _Variant:
    """Return what the message displays for `selectors`, by argument name. Any other selection is `other`."""
    parts: list[str] = []
    spans: list[Span] = []

    def add_literal(start: int, end: int) -> None:
        parts.append(text[start:end])
        spans.extend((index, index + 1) for index in range(start, end))

    def add_branch(branch: Branch, count_name: str) -> None:
        position = branch.start
        for node in branch.nodes:
            add_literal(position, node.start)
            position = node.end
            if node.branches:
                child = _select_branch(node, selectors.get(node.name, "other"), languages)
                add_branch(child, node.name if node.type in PLURAL_TYPES else count_name)
            else:
                parts.append(_render_node(text, node, count_name))
                spans.extend([(node.start, node.end)] * len(parts[-1]))
        add_literal(position, branch.end)

    add_branch(tree, "")
    return _Variant("".join(parts), spans)


def _render_node(text: str, node: Node, count_name: str) -> str:
    if node.type == "count":
        return f"{{{count_name}}}"
    if node.type == "apostrophe":
        return "'"
    if node.type == "quoted":
        return text[node.start + 1 : node.end - 1].translate(_UNQUOTED)
    name, *formats = (field.strip() for field in text[node.start + 1 : node.end - 1].split(",", 2))
    if formats in (["number"], ["number", "integer"]):
        return f"{{{name}}}"
    # The pattern of a date or time is the translator's to localise.
    return f"{{{', '.join([name, *(formats[:1] if formats[:1] in (['date'], ['time']) else formats)])}}}"
