import pytest
from word_samples import build_run, build_word_file

from phrasewright.documents.opening import open_document
from phrasewright.documents.registry import find_format
from phrasewright.workbench.document_size import exceeds_segment_limit

TEXT = "Open the lid first. Ask Mrs. Smith."
UNITS = "".join(f'<trans-unit id="{n}"><source>{TEXT}</source></trans-unit>' for n in range(6))
FILES = {
    "a.xlf": f'<xliff version="1.2"><file source-language="en"><body>{UNITS}</body></file></xliff>',
    "a.po": "".join(f'\nmsgid "Lid {n}"\nmsgstr ""\n' for n in range(6)),
    "a.html": f"<div><P><b>{TEXT}</b></P><table><tr><td> </td><td>12</td></tr></table></div>" * 3,
    "a.md": f"{TEXT}\n\n" * 3,
    "a.txt": f"{TEXT}\r\n\r\n" * 3,
}


def assert_six_segments(path):
    assert len(open_document(path, ("en", "es")).units) == 6
    assert [exceeds_segment_limit(path, find_format(path, "en"), limit) for limit in (5, 6)] == [True, False]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_the_estimate_is_exact_for_simple_files(tmp_path, name, encoding):
    (tmp_path / name).write_bytes(FILES[name].encode(encoding))
    assert_six_segments(tmp_path / name)


def test_a_paragraph_of_many_runs_counts_once(tmp_path):
    paragraphs = [
        build_run("Open the lid first. Ask ") + build_run("her.", "<w:b/>"),
        "",
        build_run("12"),
    ] * 3
    (tmp_path / "a.docx").write_bytes(build_word_file("</w:p><w:p>".join(paragraphs)))
    assert_six_segments(tmp_path / "a.docx")
