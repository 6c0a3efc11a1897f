import pytest
from document_samples import (
    TAG,
    check_identity,
    concatenations,
    list_sources,
    render_sample,
    translate_sample,
    uppercase_text,
)
from hypothesis import given
from lxml import html

PAGE = """<!DOCTYPE html><HTML lang=en-US><head><meta charset="utf-8"><title>My page</title>
<meta name="description" content='About &amp; more'><meta name="viewport" content="wide screen">
<style>p > b { content: "no" }</style><script>if (a<b) say("<p>no</p>")</script></head>
<body><!-- no --><p><b>All
  bold.</b> Run <code>make <i>all</i></code> or <span translate="no">Acme <b>Pro</b></span> now.<br>Next
<p translate=no>No <em translate="yes">but this</em><p>A <img src="a>b" alt=cat> at <i lang=fr>chez moi</i>
<pre>no
code</pre><ul><li class="notranslate">No<li>Caf&eacute; &lt;b&gt;</ul><input placeholder="Your name">"""


def test_text_and_visible_attributes_are_units():
    assert list_sources("a.html", PAGE) == [
        "My page",
        "About & more",
        "All bold.",
        "Run <x1/> or <x2/> now.",
        "Next",
        "<x1/><g2>but this</g2>",
        "A <x1/> at <x2/>",
        "cat",
        "Café <b>",
        "Your name",
    ]
    check_identity("a.html", PAGE)


def test_untranslatable_content_is_copied():
    expected = PAGE.replace("lang=en-US", "lang=es").replace("alt=cat", 'alt="CAT"')
    for words in [
        "My page",
        "Run ",
        " or ",
        " now.",
        "Next",
        "but this",
        " at ",
        "Your name",
        "About",
        "more",
    ]:
        expected = expected.replace(words, words.upper())
    expected = expected.replace("All\n  bold", "ALL BOLD").replace("Caf&eacute;", "CAFÉ")
    assert translate_sample("a.html", PAGE, uppercase_text) == expected


def test_formatting_that_spans_sentences_is_split_and_merged():
    page = "<p>Go <a href=x>home. Stay <b>there</b>. Then</a> rest.</p>"
    assert list_sources("a.htm", page) == ["Go <g1>home.</g1>", "Stay <g1>there</g1>.", "<g1>Then</g1> rest."]
    assert (
        translate_sample("a.htm", page, uppercase_text)
        == "<p>GO <a href=x>HOME. STAY <b>THERE</b>. THEN</a> REST.</p>"
    )
    assert translate_sample("a.htm", page, [None, None, "Descansa <g1>luego</g1>."]) == (
        "<p>Go <a href=x>home. Stay <b>there</b>. </a>Descansa <a href=x>luego</a>.</p>"
    )


def test_an_invisible_code_does_not_split_a_word():
    assert list_sources("a.html", "A trans<wbr>la<!-- c -->tion <a name=n></a>here") == [
        "A translation<x1/> <x2/>here"
    ]


def test_an_untranslated_sentence_keeps_its_entities_and_whitespace():
    assert (
        translate_sample("a.html", "Caf&eacute;\n is open.\nGo.", [None, "Ve."])
        == "Caf&eacute;\n is open.\nVe."
    )


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (b"<meta charset=ISO-8859-1><p>\x93Hi\x94<p>Go", "<meta charset=utf-8><p>“Hi”<p>Иди"),
        (b"<meta charset=koi8-r><p>\xc4\xc1<p>Go", "<meta charset=utf-8><p>да<p>Иди"),
        ("<meta charset=latin1><p>é<p>Go", "<meta charset=utf-8><p>é<p>Иди"),
        ("<head></head><p>Hi<p>Go", '<head><meta charset="utf-8"/></head><p>Hi<p>Иди'),
    ],
)
def test_the_output_declares_utf8(page, expected):
    assert translate_sample("a.html", page, [None, "Иди"]) == expected


def test_a_right_to_left_target_sets_dir():
    result = translate_sample("a.html", '<html lang="en">Go', ["اذهب"], languages=("en", "ar"))
    assert result == '<html lang="ar" dir="rtl">اذهب'


@given(
    concatenations("a", "<b>", "&amp;", "&", '"', "'", "<script>", "</p>", "<!--", "\u00a0x", "<g5>", "{%")
)
def test_a_translation_is_text(text):
    text = f"a{text}z"
    root = html.fromstring(translate_sample("a.html", "<p title='One' alt=Two>Three</p>", lambda _: text))
    assert len(root) == 0
    assert root.text == root.get("title") == root.get("alt") == TAG.sub("", text)


@given(
    concatenations(
        *["go,", "Go. ", " ", "<b>", "</b>", "<i>", "</i>", "<p>", "<br>", "<code>", "</code>", "<!-- c -->"],
        *['<img alt="go">', "<script>", "</script>", "<a href='", "'>", "&amp;", "<span translate=no>"],
    )
)
def test_only_the_words_change(page):
    check_identity("a.html", page)
    result = render_sample("a.html", page, lambda source: source.replace("o", "0")).decode()
    assert result.replace("0", "o").split() == page.split()


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<option>Red</option>", '<option value="Red">RED</option>'),
        ("<option value=r>Red<option value>Tan", "<option value=r>RED<option value>TAN"),
        (
            '<option selected>\n "Red"  &amp; tan<!-- c -->\n<option>12',
            '<option selected value="&quot;Red&quot; &amp; tan">\n "RED" &amp; TAN<!-- c -->\n<option>12',
        ),
        ("<option>Size <?= $n ?></option><p>Go", "<option>Size <?= $n ?></option><p>GO"),
    ],
)
def test_an_option_submits_the_same_value(page, expected):
    assert translate_sample("a.html", page, uppercase_text) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<i class="material-icons-round">home</i> Start', ["<x1/> Start"]),
        ('<span class="material-symbols-outlined" title="Find">search</span>', ["Find"]),
        ("<mat-icon>delete</mat-icon>", []),
        ('<i class="my-icon">arrow_back</i> <i class="icon-note">A note</i>', ["<x1/> <g2>A note</g2>"]),
        ('<i class="icon"></i> Start', ["Start"]),
        (
            "<table><tr><td translate=no><b>No<td>Yes<td translate=no><span>No<tr><th>Too</table>",
            ["Yes", "Too"],
        ),
        ("<table><thead translate=no><tr><td><i>No<tbody><tr><td>Yes</table>", ["Yes"]),
        ("<table><tr><td translate=no><table><tr><td>No<td>No</table>No<td>Yes</table>", ["Yes"]),
        ("<div translate=no><table><tr><td>No</div><td>No</table></div>Yes", ["Yes"]),
        ("<ul><li translate=no><span>No<ul><li>No</ul><li>Yes</ul>", ["Yes"]),
        ("<dl><dt translate=no><span>No<dd>Yes</dl><p translate=no><span>No<p>Too", ["Yes", "Too"]),
        (
            '<p aria-description="Help" aria-valuetext="Low" aria-controls="menu" aria-live="polite">',
            ["Help", "Low"],
        ),
        (
            '<p aria-roledescription="slide" aria-placeholder="Name"><th abbr="Cost">',
            ["slide", "Name", "Cost"],
        ),
        ('<svg aria-label="Close"><text>no</text></svg>', ["Close"]),
        ("<u>O</u>pen the caf<b>&eacute;</b>", ["<g1>Open</g1> the <g2>café</g2>"]),
        ("<a href=h>Home</a><a href=a>About</a> x<sub>i</sub>", ["<g1>Home</g1><g2>About</g2> x<g3>i</g3>"]),
    ],
)
def test_only_translatable_text_is_extracted(page, expected):
    assert list_sources("a.html", page) == expected


def test_a_typed_line_break_is_written_where_markup_is_allowed():
    result = translate_sample("a.html", "<title>A b</title><p title='A b'>A b", lambda _: "C\nd")
    assert result == "<title>C d</title><p title='C d'>C<br/>d"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "unknown"])
def test_a_page_with_a_wrong_charset_is_decoded(charset, encoding):
    assert list_sources("a.html", f"<meta charset={charset}><p>“Café”".encode(encoding)) == ["“Café”"]


def test_deeply_nested_tags_are_preserved():
    page = "<b>a " * 3000 + "</b>" * 3000
    assert translate_sample("a.html", page, uppercase_text) == page.replace("a", "A")
