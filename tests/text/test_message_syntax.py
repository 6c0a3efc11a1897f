"""Placeholder tokens, and the source texts of plural categories."""

import pytest

from phrasewright.text.plurals import adapt_plurals, insert_count
from phrasewright.text.signatures import Movement, get_movement
from phrasewright.text.tokens import Tokenizer, TokenKind

NAMED = [
    *(
        "{amount, number, ::currency/EUR}",
        "{ $user }",
        "{0:dd MMM}",
        "${ user.name }",
        "#{name}",
        "{{{html}}}",
    ),
    *("%file%", "%email%", "%id%", "%(user name)s", "%<name>s", "%[1]d", "%0:s", "%1$tY", "%L1"),
    *('$t(save, {"count": 2})', "@:menu.save", "@.lower:menu.save", "<%= name %>"),
    *(":file:`my settings`", ":py:func:`open`", "``a[0] b``", "`Home page`_", "|version|"),
]
POSITIONAL = ["%#@files@", "%'d", "%<PRIu64>", "% d", "%qs", "~a", "~:D", "{% if user %}"]


def list_placeholders(text):
    return [token.text for token in Tokenizer("en").tokenize(text) if token.kind is TokenKind.PLACEHOLDER]


@pytest.mark.parametrize("placeholder", NAMED + POSITIONAL)
def test_a_placeholder_is_one_token(placeholder):
    assert list_placeholders(f"Open {placeholder}, then ({placeholder}).") == [placeholder] * 2


@pytest.mark.parametrize("placeholder", POSITIONAL)
def test_a_positional_placeholder_keeps_its_order(placeholder):
    assert get_movement(placeholder, TokenKind.PLACEHOLDER) is Movement.IN_ORDER


@pytest.mark.parametrize(
    "text",
    [
        "5 % de 50%de",
        "5%'s",
        "100%<b>s</b>",
        "``one'' and ``two''",
        "{key: two words}",
        "~5 s, ~~a",
        "a|b|c",
        "(a)|b|¿c?",
    ],
)
def test_prose_has_no_placeholder(text):
    assert list_placeholders(text) == []


def test_adjacent_directives_are_not_a_percent_name():
    assert list_placeholders("%dms%s %sand%s") == ["%d", "%s", "%s", "%s"]


@pytest.mark.parametrize(
    ("singular", "plural", "expected"),
    [
        ("One file removed", "%d files removed", "%d file removed"),
        ("There is a file", "There are %d files", "There is %d file"),
        ("File removed", "%d files removed", "%d file removed"),
        ("Yesterday", "%d days ago", "%d days ago"),
        ("Next week", "In %d weeks", "In %d weeks"),
        ("Files: one", "Files: %d", "Files: %d"),
    ],
)
def test_the_count_replaces_a_word_for_one(singular, plural, expected):
    assert insert_count(singular, plural, "%d") == expected


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", "=0 {none} one {a day} other {# days}"),
        ("tlh", "=0 {none} one {a day} other {# days}"),
        ("ja", "=0 {none} other {# days}"),
        ("pl", "=0 {none} one {a day} few {# days} many {# days} other {# days}"),
        ("ru", "=0 {none} one {# day} few {# days} many {# days} other {# days}"),
        ("ar", "=0 {none} one {a day} two {# days} few {# days} many {# days} other {# days}"),
    ],
)
def test_a_plural_gets_the_categories_of_the_target(language, expected):
    source = "In {n, plural, =0 {none} one {a day} other {# days}}."
    assert adapt_plurals(source, ("en", language)) == f"In {{n, plural, {expected}}}."
