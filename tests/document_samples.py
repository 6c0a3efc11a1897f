"""Helpers shared by the tests of all document formats."""

import re
import tempfile
from pathlib import Path

from hypothesis import strategies as st

from phrasewright.documents.document import Filled
from phrasewright.documents.opening import open_document

TAG = re.compile(r"</?g\d+>|<x\d+/>")


def open_sample(name, content, languages=("en", "es"), encoding=None):
    """Return the document in a temporary file called `name` that contains `content`, text or bytes."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, name)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_document(path, languages, encoding)


def list_sources(name, content, **options):
    """Return the source of each unit of the sample `content`."""
    return [unit.source for unit in open_sample(name, content, **options).units]


def render_sample(name, content, translate, **options):
    """Return the translated bytes. `translate` is a function of a source, or the list of translations."""
    document = open_sample(name, content, **options)
    texts = [translate(unit.source) for unit in document.units] if callable(translate) else translate
    return document.render([None if text is None else Filled(text) for text in texts])


def translate_sample(name, content, translate, **options):
    """Return the output of `render_sample` as text."""
    return render_sample(name, content, translate, **options).decode()


def uppercase_text(source):
    """Return `source` in upper case, except for its tags and placeholders."""
    return re.sub(
        r"<[^<>]*>|\{[^{}]*\}|(\w+)", lambda match: match[0].upper() if match[1] else match[0], source
    )


def concatenations(*fragments, max_size=14):
    """Return a Hypothesis strategy for strings that consist of up to `max_size` of `fragments`."""
    return st.lists(st.sampled_from(fragments), max_size=max_size).map("".join)


def check_identity(name, content):
    """Assert that rendering `content` with no translations, or with its sources, returns the same bytes."""
    data = content.encode() if isinstance(content, str) else content
    document = open_sample(name, data)
    assert document.render([None] * len(document.units)) == data
    assert document.render([Filled(unit.source) for unit in document.units]) == data
