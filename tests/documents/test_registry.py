import subprocess
import sys
from pathlib import Path

import pytest

from phrasewright.checks.texts import read_segments
from phrasewright.documents import registry
from phrasewright.documents.document import Filled, Unit
from phrasewright.documents.opening import open_document
from phrasewright.documents.registry import FORMATS, PLAIN_TEXT, DocumentFormat, find_format, list_suffixes
from phrasewright.errors import InputError
from phrasewright.evaluate.files import read_aligned_files
from phrasewright.workbench.document_size import exceeds_segment_limit


class KeyValueDocument:
    """A file of `key=value` lines, whose values are translatable."""

    def __init__(self, path, languages, encoding):
        self._entries = [line.split("=", 1) for line in path.read_text(encoding or "utf-8").splitlines()]
        self.units = [Unit(value) for _, value in self._entries]

    def render(self, translations):
        return "".join(
            f"{key}={value if translation is None else translation.text}\n"
            for (key, value), translation in zip(self._entries, translations, strict=True)
        ).encode()


def test_one_class_and_one_entry_add_a_format(tmp_path, monkeypatch):
    path = tmp_path / "menu.KEYS"
    path.write_text("open=Open\nclose=Close\n")
    with pytest.raises(InputError, match="must end in"):
        open_document(path, ("en", "es"))

    entry = DocumentFormat("Keys", (".keys",), f"{__name__}:KeyValueDocument", segment_patterns=(rb"=",))
    monkeypatch.setattr(registry, "FORMATS", [*FORMATS, entry])

    assert open_document(path, ("en", "es")).render([Filled("Abrir"), None]) == b"open=Abrir\nclose=Close\n"
    assert read_segments(path, "en") == ["Open", "Close"]
    assert [exceeds_segment_limit(path, find_format(path), limit) for limit in (1, 2)] == [True, False]
    with pytest.raises(InputError, match="not plain text"):
        read_aligned_files([path])
    with pytest.raises(InputError, match=r"must end in one of .*\.keys"):
        open_document("menu.unknown", ("en", "es"))


@pytest.mark.parametrize("document_format", FORMATS, ids=lambda document_format: document_format.name)
def test_each_suffix_selects_its_format(document_format):
    for suffix in document_format.suffixes:
        assert find_format(Path(f"a{suffix}")) is document_format
        assert find_format(Path(f"a.en{suffix.upper()}.gz")) is document_format


@pytest.mark.parametrize("suffix", list_suffixes())
def test_evaluation_reads_only_plain_text(tmp_path, suffix):
    path = tmp_path / f"reference{suffix}"
    path.write_text("One\n")
    if suffix in (*PLAIN_TEXT.suffixes, ".arb"):  # arb is also the code of Standard Arabic.
        assert read_aligned_files([path]) == [["One"]]
    else:
        with pytest.raises(InputError, match="not plain text"):
            read_aligned_files([path])


def test_format_modules_are_imported_lazily():
    script = "import sys, phrasewright.documents.opening; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "phrasewright.documents.registry" in modules
    assert modules.isdisjoint(document_format.reader.partition(":")[0] for document_format in FORMATS)
