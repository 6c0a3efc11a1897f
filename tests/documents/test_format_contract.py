"""The contract of a document format. Every entry of `FORMATS` needs an entry in `SAMPLES`."""

import io
import json
from zipfile import is_zipfile

import pytest
from bilingual import build_po, build_trans_unit, build_xliff1
from document_samples import TAG, check_identity, list_sources, open_sample, uppercase_text
from word_samples import build_run, build_word_file

from phrasewright.documents.document import Filled
from phrasewright.documents.registry import FORMATS
from phrasewright.errors import InputError
from phrasewright.formats.context import NO_CONTEXT

# By format name. The units of each sample are `SOURCES`, with inline tags if the format has formatting.
SOURCES = ["Press the red button.", "Close the café."]
SAMPLES = {
    "text": "Press the red button.\r\n\r\n  Close the café.\r\n",
    "Markdown": "Press the **red** button.\n\n```\ncode\n```\n\n- Close the café.\n",
    "HTML": "<p>Press the <b>red</b> button.</p><script>run()</script><ul><li>Close the caf&eacute;.</ul>",
    "Word": build_word_file(
        f"{build_run('Press the ')}{build_run('red', '<w:b/>')}{build_run(' button.')}"
        f"</w:p><w:p>{build_run('Close the café.')}"
    ),
    "XLIFF": build_xliff1(
        build_trans_unit('Press the <g id="1">red</g> button.', None, 'resname="press"')
        + build_trans_unit("Close the café.", None).replace('id="1"', 'id="2"')
    ),
    "PO": build_po(
        'msgctxt "press"\nmsgid "Press the red button."\nmsgstr ""\n\nmsgid "Close the café."\nmsgstr ""\n'
    ),
    "SubRip": "1\n00:00:01,000 --> 00:00:02,000\nPress the <b>red</b> button.\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\nClose the café.\n",
    "JSON": json.dumps({"press": SOURCES[0], "size": 3, "menu": {"close": SOURCES[1]}}),
}
# Each is syntax in at least one format.
HOSTILE_TEXTS = [
    "a <script>alert(1)</script> z",
    "a </p></w:t></target> <!-- ]]> z",
    "a &amp; &#60; & z",
    'a ", "key": "\\u0041\\n\\ z',
    'a" msgstr "z',
    "# a *b* `c` [d](e)|z",
    "a | z",
    "a {% b %} {\\an8} z",
    "a 00:00:05,000 --> 00:00:06,000 z",
]
# A format without escapes replaces the characters of its syntax with similar ones.
SUBSTITUTIONS = {"SubRip": str.maketrans("<>{}", "‹›()")}


@pytest.fixture(params=FORMATS, ids=lambda document_format: document_format.name)
def document_format(request):
    return request.param


@pytest.fixture
def content(document_format):
    assert document_format.name in SAMPLES, f"Add a sample of {document_format.name} to SAMPLES."
    sample = SAMPLES[document_format.name]
    return sample.encode() if isinstance(sample, str) else sample


@pytest.fixture
def document(document_format, content):
    return open_content(document_format, content)


def open_content(document_format, content):
    """Return the document that `content` is in `document_format`."""
    return open_sample(f"sample{document_format.suffixes[0]}", content)


def round_trip_texts(document_format, document, texts):
    """Render `document` with the translations `texts`, and return the texts that the output contains."""
    output = document.render([None if text is None else Filled(text, confirmed=True) for text in texts])
    if not document_format.is_bilingual:
        # The output can tag its text with the target language, which a reader skips by default.
        return list_sources(f"sample{document_format.suffixes[0]}", output, languages=("en", "es", "es"))
    units = open_content(document_format, output).units
    assert [unit.source for unit in units] == [unit.source for unit in document.units]
    return [unit.translation or unit.source for unit in units]


def test_the_units_are_the_translatable_text(document):
    assert [TAG.sub("", unit.source) for unit in document.units] == SOURCES
    assert [unit.translation for unit in document.units] == [None, None]


def test_identity_round_trip(document_format, content, document):
    sources = [unit.source for unit in document.units]
    assert open_content(document_format, document.render([None, None])).units == document.units
    assert round_trip_texts(document_format, document, sources) == sources
    if not document_format.is_bilingual:  # A bilingual file gains targets and header fields.
        check_identity(f"sample{document_format.suffixes[0]}", content)


def test_pseudo_translation_keeps_tags_and_non_ascii_text(document_format, document):
    expected = [f"Ж字😀 {uppercase_text(unit.source)}" for unit in document.units]
    assert round_trip_texts(document_format, document, expected) == expected


def test_rendering_does_not_modify_the_document(document_format, document):
    first, second = (unit.source for unit in document.units)
    assert round_trip_texts(document_format, document, [first.replace("red", "tan"), None])[1] == second
    assert round_trip_texts(document_format, document, [None, "Cierre."]) == [first, "Cierre."]


@pytest.mark.parametrize("text", HOSTILE_TEXTS)
def test_hostile_text_stays_text(document_format, document, text):
    if (document_format.name, text) == ("JSON", "a | z"):
        # It reads back as two of Vue's plural forms, so the file itself is checked.
        assert b'"a | z"' in document.render([None, Filled(text)])
        return
    first, second = round_trip_texts(document_format, document, [None, text])
    substitutions = SUBSTITUTIONS.get(document_format.name, {})
    assert first == document.units[0].source
    assert second.translate(substitutions) == text.translate(substitutions)


@pytest.mark.parametrize("translation_count", [1, 3])
def test_a_wrong_translation_count_is_rejected(document, translation_count):
    with pytest.raises((InputError, ValueError)):
        document.render([None] * translation_count)


def test_the_registry_entry_describes_the_document(document_format, content, document):
    assert document_format.is_zip_package == is_zipfile(io.BytesIO(content))
    assert document_format.has_contexts == any(unit.context != NO_CONTEXT for unit in document.units)
    if document_format.has_blocks:
        sources = [source for paragraph in document.paragraphs for source in paragraph.sources]
        assert sources == [unit.source for unit in document.units]
