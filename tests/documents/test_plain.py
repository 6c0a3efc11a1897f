import codecs
import gzip

import pytest
from document_samples import (
    check_identity,
    concatenations,
    list_sources,
    open_sample,
    render_sample,
    translate_sample,
    uppercase_text,
)
from hypothesis import given

from phrasewright.errors import InputError

WRAPPED = """Safety
======

  Close the valve before you open the cover of the
  pump, and wait until the well-known warning lamp
  goes out. Then lift it.

- Keep the manual near the machine so that anyone
  can read it.
- Wear gloves.
"""


def test_wrapped_lines_are_joined_and_wrapped_again():
    assert list_sources("a.txt", WRAPPED) == [
        "Safety",
        "Close the valve before you open the cover of the pump, and wait until the well-known warning lamp "
        "goes out.",
        "Then lift it.",
        "Keep the manual near the machine so that anyone can read it.",
        "Wear gloves.",
    ]
    result = translate_sample(
        "a.txt", WRAPPED.replace("\n", "\r\n"), [None, "Cierre.", None, "palabra " * 8, None]
    )
    assert result.split("\r\n")[3:7] == [
        "  Cierre. Then lift it.",
        "",
        "-" + " palabra" * 6,
        "  palabra palabra",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["A man in a blue shirt stands on a ladder", "Two dogs are playing in the fresh snow", "A girl"],
        [
            "a man in a blue shirt stands on a ladder .",
            "two dogs are playing in the fresh snow .",
            "a girl .",
        ],
        ["open the file", "close the window", "save"],
    ],
)
def test_one_segment_per_line_is_not_detected_as_wrapping(lines):
    assert list_sources("a.txt", "\n".join(lines)) == lines


def test_labels_column_gaps_and_lines_without_words_are_excluded():
    text = "(a) First one.  Second one.\n\t2. Name\tValue      Note\n\n12.5\nhttps://example.org\n____\n"
    assert list_sources("a.txt", text) == ["First one.", "Second one.", "Name", "Value", "Note"]


def test_sentences_that_had_no_space_between_them_get_one():
    text, languages = "这是。那是。", ("zh", "en")
    assert translate_sample("a.txt", text, ["This.", "That."], languages=languages) == "This. That."
    assert translate_sample("a.txt", text, ["これ。", "それ。"], languages=languages) == "これ。それ。"


def test_a_translation_adds_no_lines():
    assert translate_sample("a.txt", "One\nTwo\n", ["Uno\ny\u2028más", None]) == "Uno y más\nTwo\n"


@pytest.mark.parametrize(
    ("bom", "encoding", "output_encoding"),
    [
        (codecs.BOM_UTF8, "utf-8", "utf-8"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "utf-16-be"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "utf-16-le"),
        (b"", "cp1252", "utf-8"),
    ],
)
def test_the_output_encoding_can_represent_the_target(bom, encoding, output_encoding):
    data = bom + "Café\r\n“Tea”\r\n".encode(encoding)
    check_identity("a.txt", data)
    assert render_sample("a.txt", data, ["Кафе", None]) == bom + "Кафе\r\n“Tea”\r\n".encode(output_encoding)


@pytest.mark.parametrize("name", ["A.TXT", "README", "manual.en", "manual.en-GB"])
def test_text_is_recognized_by_file_name(name):
    assert list_sources(name, "Hello") == list_sources(name + ".gz", gzip.compress(b"Hello")) == ["Hello"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.doc", "x", "Save it as .docx"),
        ("a.xyz", "x", "must end in"),
        ("a.txt", b"\0\1\0\2\0", "not plain"),
    ],
)
def test_unsupported_files_are_rejected(name, content, message):
    with pytest.raises(InputError, match=message):
        open_sample(name, content)


def test_the_number_of_translations_is_checked():
    with pytest.raises(InputError, match="2 units, but 1"):
        open_sample("a.txt", "One\nTwo").render([None])


@given(
    concatenations(
        "one two three four five six seven eight", "Go. ", "\n", "\r\n", " ", "\t", "- ", "<g1>", "\f"
    )
)
def test_only_the_words_change(text):
    check_identity("a.txt", text)
    assert translate_sample("a.txt", text, uppercase_text).lower().split() == text.lower().split()
