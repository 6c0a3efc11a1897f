"""CLDR plural categories, and the source text from which each category of a target language is translated."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from phrasewright.text.message_format import (
    PLURAL_TYPES,
    Branch,
    Node,
    has_selection,
    iter_branches,
    parse_message,
)
from phrasewright.text.numbers_locale import load_locale

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
MAX_SAMPLE = 200  # every rule repeats from 100 on, except for whole millions
MILLION = 1_000_000

_MAX_EXPANDED_LENGTH = 20_000  # characters; nested plurals multiply the branches
_DOCUMENT_TAG = re.compile(r"<[gx]\d+/?>")
_STANDALONE_TAG = re.compile(r"<x\d+/>")
_SHARED_PREFIX_LENGTH = 2  # by which a singular noun is recognised from its plural


@cache
def get_samples(language: str, is_ordinal: bool = False) -> Mapping[str, tuple[float, ...]]:
    """Return example numbers by category, in CLDR order. Empty for a language that CLDR does not describe.

    A category has all its integers below `MAX_SAMPLE` or, if there are none, a fraction or `MILLION`.
    """
    locale = load_locale(language)
    if locale is None:
        return {}
    select_category = locale.ordinal_form if is_ordinal else locale.plural_form
    samples: dict[str, list[float]] = {}
    for number in range(MAX_SAMPLE):
        samples.setdefault(select_category(number), []).append(number)
    for rare_number in (MILLION, 1.5, 0.1):
        samples.setdefault(select_category(rare_number), [rare_number])
    return {category: tuple(samples[category]) for category in CATEGORIES if category in samples}


def get_sample(selector: str, language: str, is_ordinal: bool = False) -> float | None:
    """Return a typical number for a category or for an ICU selector such as `=0`; None for any other."""
    if selector.startswith("="):
        return int(selector[1:]) if selector[1:].isdecimal() and len(selector) < 10 else None
    numbers = get_samples(language, is_ordinal).get(selector, ())
    return next((number for number in numbers if number), 0) if numbers else None


def is_count_implied(numbers: Sequence[float]) -> bool:
    """Return whether a form that serves `numbers` needs no count: it serves one integer, or 0 and 1."""
    return set(numbers) <= {0, 1} or (len(numbers) == 1 and numbers[0] in range(MAX_SAMPLE))


def list_required_categories(language: str, is_ordinal: bool = False) -> list[str]:
    """Return the categories that small integers select."""
    samples = get_samples(language, is_ordinal)
    return [category for category, numbers in samples.items() if numbers[0] in range(MAX_SAMPLE)]


def select_source_category(
    category: str, available: Collection[str], languages: Sequence[str], is_ordinal: bool = False
) -> str:
    """Return which of the `available` source categories the target's `category` is translated from."""
    if category == "other":
        return category
    number = get_sample(category, languages[1], is_ordinal)
    if number is None and category in available:  # the target language never selects it
        return category
    samples = get_samples(languages[0], is_ordinal)
    return next((name for name in samples if name in available and number in samples[name]), "other")


def insert_count(singular: str, plural: str, count: str) -> str:
    """Return a text with the placeholder `count`, for a form that serves 1 and other numbers.

    `One file` and `%d files` give `%d file`. If the texts differ in more than that, `plural` is returned.
    """
    if count in singular or count not in plural:
        return singular
    words, plural_words = singular.split(" "), plural.replace(count, "\0").split(" ")
    index = next(index for index, word in enumerate(plural_words) if "\0" in word)
    if len(words) == len(plural_words) - 1 and words[:index] == plural_words[:index]:
        words.insert(index, "")
    if len(words) != len(plural_words) or index + 1 >= len(words):
        return plural
    noun, plural_noun = words[index + 1], plural_words[index + 1]
    if noun[:_SHARED_PREFIX_LENGTH].lower() != plural_noun[:_SHARED_PREFIX_LENGTH].lower():
        return plural
    if re.search(r"[{}<>%']", words[index] + plural_words[index]):
        return plural
    words[index : index + 2] = plural_words[index].replace("\0", count), plural_noun[:1] + noun[1:]
    return " ".join(words)


def adapt_plurals(text: str, languages: Sequence[str]) -> str:
    """Return the valid ICU message `text` with the target's categories in each plural and selectordinal.

    Every branch is still in the source language. Explicit selectors such as `=0` are kept.
    """
    if not get_samples(languages[1]) or languages[0] == languages[1]:
        return text
    return _adapt_branch(text, parse_message(text), languages)


def _adapt_branch(text: str, branch: Branch, languages: Sequence[str]) -> str:
    parts, position = [], branch.start
    for node in branch.nodes:
        if node.branches:
            parts += [text[position : node.start], _adapt_selection(text, node, languages)]
            position = node.end
    return "".join(parts) + text[position : branch.end]


def _adapt_selection(text: str, node: Node, languages: Sequence[str]) -> str:
    contents = [_adapt_branch(text, branch, languages) for branch in node.branches]
    bodies = {branch.selector: content for branch, content in zip(node.branches, contents, strict=True)}
    if (
        node.type in PLURAL_TYPES
        and "other" in bodies
        and sum(map(len, contents)) < _MAX_EXPANDED_LENGTH
        and (adapted := _select_bodies(text, node, bodies, languages)) != bodies
    ):
        first, last = node.branches[0], node.branches[-1]
        separator = text[first.end + 1 : node.branches[1].selector_start] if first is not last else " "
        opening = text[first.selector_start + len(first.selector) : first.start]
        branches = separator.join(f"{selector}{opening}{body}}}" for selector, body in adapted.items())
        return text[node.start : first.selector_start] + branches + text[last.end + 1 : node.end]
    parts, position = [], node.start
    for branch, content in zip(node.branches, contents, strict=True):
        parts += [text[position : branch.start], content]
        position = branch.end
    return "".join(parts) + text[position : node.end]


def _select_bodies(
    text: str, node: Node, bodies: Mapping[str, str], languages: Sequence[str]
) -> dict[str, str]:
    """Return the source text for each selector that the target needs."""
    is_ordinal = node.type == "selectordinal"
    result = {selector: body for selector, body in bodies.items() if selector not in CATEGORIES}
    counts = {branch.selector: _find_count_text(text, branch, node.name) for branch in node.branches}
    for category in get_samples(languages[1], is_ordinal):
        numbers = list_selected_numbers(node, category, languages[1])
        # ICU falls back to `other`, which has the same text as the category of whole millions would.
        if category == "other" or (numbers and (category in bodies or numbers != [MILLION])):
            selector = select_source_category(category, bodies, languages, is_ordinal)
            if selector == "other" and category == "one" and not node.offset and "=1" in bodies:
                selector = "=1"
            body, count = bodies[selector], counts["other"]
            if len(numbers) > 1 and count and not counts[selector]:
                is_flat = not has_selection(body + bodies["other"]) and count not in body
                body = insert_count(body, bodies["other"], count) if is_flat else bodies["other"]
            elif len(numbers) > 1 and _STANDALONE_TAG.search(bodies["other"]) and not count:
                body = body if _STANDALONE_TAG.search(body) else bodies["other"]  # the code may be the count
            result[category] = body
    # Every inline code of a document must be written, so a branch that has one is never dropped or replaced.
    tagged = {selector: body for selector, body in bodies.items() if _DOCUMENT_TAG.search(body)}
    result |= tagged
    result.pop("other", None)  # to write it last
    return result | {"other": bodies["other"]}


def list_selected_numbers(node: Node, category: str, language: str) -> list[float]:
    """Return the samples of `category` that no explicit selector of the plural `node` takes first."""
    selectors = {branch.selector for branch in node.branches}
    numbers = get_samples(language, node.type == "selectordinal").get(category, ())
    return [number for number in numbers if f"={number + node.offset}" not in selectors]


def _find_count_text(text: str, branch: Branch, name: str) -> str | None:
    """Return the `#` or the argument by which `branch` displays the number of the plural `name`, if any."""
    for child, path in iter_branches(branch):
        owner = next((node.name for node, _ in reversed(path) if node.type in PLURAL_TYPES), name)
        for node in child.nodes:
            if (node.type == "count" and owner == name) or (node.type == "argument" and node.name == name):
                return text[node.start : node.end]
    return None
