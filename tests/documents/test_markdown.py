import pytest
from document_samples import check_identity, concatenations, list_sources, translate_sample, uppercase_text
from hypothesis import given
from lxml import html
from markdown_it import MarkdownIt

render_html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render

# Translatable words are the ones with a capital.
TEXT = """---
title: front matter
---
# One Title {#anchor}

> 1. Use `the code` And **Bold *Words***.
>    See [The Guide](a_b.md "a title") Or <https://example.org>.[^note]
> 2. [ ] Task ![A Cat](cat.png) With $x + y$ And <kbd>enter</kbd> <b title="Tip">Now</b>

```python
print("code")
```

    indented code

| Name | Value |
|------|------:|
| `a \\| b` Pipe | 12 |

<div align="center">
<img src="a.png" alt="Logo"> Raw Text
</div>

[^note]: A Note Here.

[ref]: https://example.org/page "a title"
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_untranslatable_content_is_copied(newline):
    text = TEXT.replace("\n", newline)
    check_identity("a.md", text)
    assert translate_sample("a.md", text, str.lower) == text.lower()


def test_prose_and_descriptions_are_units():
    assert list_sources("a.md", TEXT) == [
        "One Title",
        "Use <x1/> And <g2>Bold <g3>Words</g3></g2>.",
        "See <g1>The Guide</g1> Or <x2/>.",
        "Task <x1/> With <x2/> And <x3/> <g4>Now</g4>",
        "A Cat",
        "Tip",
        "Name",
        "Value",
        "<x1/> Pipe",
        "<x1/> Raw Text",
        "Logo",
        "A Note Here.",
    ]


def test_a_link_keeps_its_reference():
    text = "See [guide] and [guide][]. Or [guide].\n\n[guide]: /g"
    result = translate_sample("a.md", text, ["<g1>guía</g1> y <g2>otra</g2>.", None])
    assert result == "[guía][guide] y [otra][guide]. Or [guide].\n\n[guide]: /g"


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("a<g1> b </g1>c", "a **b** c"),
        ("sin énfasis", "sin énfasis"),
        ("按<g1>“红”</g1>键", "按<strong>“红”</strong>键"),
        ("<g1>x</g1> snake_case http://a.b/c_d?e=1&f=2", "**x** snake_case http://a.b/c_d?e=1&f=2"),
        ("1. <g1>x</g1> *y*", r"1\. **x** \*y\*"),
    ],
)
def test_the_simplest_markdown_is_written(translation, expected):
    assert translate_sample("a.md", "Press **red** now", [translation]) == expected


_SYNTAX = [
    "*",
    "_",
    "`",
    "[",
    "]",
    "(",
    ")",
    "<b>",
    "#",
    "-",
    "1.",
    ">",
    "|",
    "\\",
    "&amp;",
    "!",
    "~",
    "=",
    ":",
]


@pytest.mark.parametrize("template", ["{}", "# {}", "- {}", "| {} |\n|-|", "> {}\n\n[a]: /u"])
@given(text=concatenations("a", " ", *_SYNTAX, max_size=7))
def test_a_translation_is_text(template, text):
    text = text.strip() or "a"
    expected, result = (
        html.fromstring(render_html(markdown))
        for markdown in (template.format("Go"), translate_sample("a.md", template.format("Go"), [text]))
    )
    assert [element.tag for element in result.iter()] == [element.tag for element in expected.iter()]
    assert result.text_content().split() == text.split()


@given(
    concatenations(
        *[
            "go",
            "Go. ",
            " ",
            "\n",
            "\n\n",
            "  \n",
            "**",
            "*",
            "~~",
            "`",
            "[",
            "](u)",
            "![",
            "> ",
            "- ",
            "\t",
            "# ",
        ],
        *["\\*", "&amp;", "<b>", "</b>", "|", "\n|-|\n", "\u00a0", "\\\n"],
    )
)
def test_only_the_words_change(text):
    check_identity("a.md", text)
    result = translate_sample("a.md", text, lambda source: source.replace("o", "ø"))
    before, after = (html.fromstring(f"<div>{render_html(markdown)}</div>") for markdown in (text, result))
    assert [element.tag for element in after.iter()] == [element.tag for element in before.iter()]
    assert after.text_content().replace("ø", "o").split() == before.text_content().split()


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\n\ntitle: no\ntags: [a]\n---",
        "---\n# note\n\ntitle: no\n...",
        "---\n---",
        "---\n\n---",
        "+++\n+++",
        '{\n"title": "no"\n}',
    ],
)
def test_front_matter_is_copied(front_matter):
    assert (
        translate_sample("a.md", f"{front_matter}\nOne\n\n---\n\nTwo", uppercase_text)
        == f"{front_matter}\nONE\n\n---\n\nTWO"
    )


def test_a_leading_rule_is_not_front_matter():
    assert list_sources("a.md", "---\n\nOne\n\n---\n\nTwo") == ["One", "Two"]


# Translatable words are the ones with a capital.
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("!!! note\n\n    One\n\n    Two\n\n        code\n\nThree", ["One", "Two", "Three"]),
        ('Zero\n???+ tip inline end "A *Title*"\n    One\nTwo', ["Zero", "A <g1>Title</g1>", "One", "Two"]),
        (
            '=== "Tab"\n\n    !!! note ""\n\n        - One\n\n===+ "Next"\n\tTwo',
            ["Tab", "One", "Next", "Two"],
        ),
        (
            '1. One\n\n    !!! note "Title"\n\n        Two\n\n> !!! tip\n>\n>     Three',
            ["One", "Title", "Two", "Three"],
        ),
        (
            "Term\nAlias\n:   One\n\n    Two\n\n        code\n: Three\n\nNext\n\n~ Four",
            ["Term", "Alias", "One", "Two", "Three", "Next", "Four"],
        ),
        (
            ":::tip Title\nOne\n:::\n\n:::note[Next]\nTwo\n:::\n::: {.wide}\nThree\n:::",
            ["Title", "One", "Next", "Two", "Three"],
        ),
        ("/// details | Title\n    type: tip\n\nOne\n///", ["Title", "One"]),
        ("::: package.module\n    options:\n      heading: true\n\nOne", ["One"]),
        (
            "(label)=\n```{note} Title\n:class: wide\n\nSee {ref}`label`\n```\nOne\n```{code}\nno\n```",
            ["Title", "See <x1/>", "One"],
        ),
        ('[^a]: One\n\n    Two\n\n*[html]: Markup\n--8<-- "file"', ["One", "Two", "Markup"]),
        ("import tabs from '@theme/tabs';\n\nPress ++ctrl+c++ :material-check:", ["Press <x1/> <x2/>"]),
        ('Go <i class="material-icons">home</i> ![](a.png){ width=big }', ["Go <x1/> <x2/>"]),
        ("    !!! note\n\n    : code", []),
    ],
)
def test_generator_syntax_is_copied(text, expected, newline):
    text = text.replace("\n", newline)
    assert list_sources("a.md", text) == expected
    assert translate_sample("a.md", text, str.lower) == text.lower()


@pytest.mark.parametrize("text", [": a", "!!! note", "??? tip", '=== "a"', "::: a", "/// a", "(a)="])
def test_a_translation_is_not_generator_syntax(text):
    assert list_sources("a.md", translate_sample("a.md", "Go", [text])) == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Set *up* `pip`", '## <a id="set-up-pip"></a>Set *úp* `pip`'),
        (
            "Setup\n-----\n## Setup",
            '<a id="setup"></a>Setúp\n-----\n## <a id="setup-1"></a><a id="setup_1"></a>Setúp',
        ),
        ("## Cut & café", '## <a id="cut--café"></a><a id="cut-cafe"></a>Cút & café'),
        ("# Guide", "# Gúide"),
        ("# Guide\n[Top](#guide)", '# <a id="guide"></a>Gúide\n[Top](#guide)'),
        ("## Setup {#own}", "## Setúp {#own}"),
        ('## <a name="setup"></a>Setup', '## <a name="setup"></a>Setúp'),
        ("## Start", "## Start"),
    ],
)
def test_a_translated_heading_keeps_its_anchor(text, expected):
    assert translate_sample("a.md", text, lambda source: source.replace("u", "ú")) == expected


def test_a_typed_line_break_is_written():
    assert translate_sample("a.md", "> - **One** two", ["<g1>Uno\n</g1>dos"]) == "> - **Uno**<br/>dos"


@given(
    concatenations(
        "go",
        "\n",
        "\n\n",
        "    ",
        "\t",
        "!!! tip",
        ' "go"',
        "=== ",
        ": ",
        ":::",
        "[^a]: ",
        "> ",
        "- ",
        "```{note}",
        "```",
        "|",
        "\n|-|\n",
        "# ",
    )
)
def test_generator_syntax_in_any_order_is_parsed(text):
    check_identity("a.md", text)
    assert translate_sample("a.md", text, uppercase_text).lower().count("go") >= text.count("go")


def test_soft_breaks_are_joined_and_hard_breaks_are_kept():
    assert (
        translate_sample("a.md", "One runs\non.\nTwo  \nthree", uppercase_text)
        == "ONE RUNS ON.\nTWO  \nTHREE"
    )
