import io
import shutil
import sqlite3
from contextlib import closing

import pytest

from phrasewright.errors import EngineError, InputError
from phrasewright.evaluate.mqm.annotation import Annotation
from phrasewright.evaluate.mqm.files import read_annotations
from phrasewright.workbench.editing import Edit, JobEditor
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.errors import ConflictError, NotFoundError, TooLargeError
from phrasewright.workbench.files import Upload
from phrasewright.workbench.hints import explain_translation, find_examples
from phrasewright.workbench.job_files import add_job, export_document, export_effort_table, export_error_table
from phrasewright.workbench.job_store import JOBS_NAME, JobStore

CATALOGUE = """msgid "Open the lid."
msgstr "Levante la tapa."

msgid "Wipe the quokka."
msgstr ""

msgid "Fill the milk jug with cold milk."
msgstr ""
"""


@pytest.fixture
def handle(demo_directory, tmp_path):
    return EngineHandle("coffee", shutil.copytree(demo_directory, tmp_path / "coffee"), 1, False)


def create_editor(handle, text=CATALOGUE, name="app.po"):
    return JobEditor(handle, add_job(handle, Upload(name, io.BytesIO(text.encode()))).id)


def test_export_keeps_existing_translations_and_flags_unconfirmed_ones(handle):
    editor = create_editor(handle)
    existing, quokka, milk = editor.list_segments(1, 10)
    assert [segment.state for segment in (existing, quokka, milk)] == ["given", "draft", "draft"]
    assert editor.find_segment(0) == editor.find_segment(3) == editor.find_segment(2, "QUOKKA") == 2
    editor.save_segment(2, Edit("Limpie el quokka.", quokka.draft, confirm=True))
    editor.save_segment(3, Edit(" ", milk.draft))
    name, content, _ = export_document(handle, 1)
    entries = content.decode().strip().split("\n\n")[-3:]
    assert name == "app.es.po" and ["fuzzy" in entry for entry in entries] == [False, False, True]
    for entry, text in zip(entries, ("Levante la tapa.", "Limpie el quokka.", milk.draft), strict=True):
        assert entry.endswith(f'msgstr "{text}"')


def test_effort_is_counted_from_the_first_draft(handle):
    editor = create_editor(handle)
    editor.save_segment(2, Edit("abcd", "abc", seconds=1.5))
    view = editor.save_segment(2, Edit("xbcde", "a later draft", seconds=2, confirm=True))
    assert (view.draft, view.edits, view.seconds) == ("abc", 3, 3.5)
    job = JobStore(handle.directory).get_job(1)
    assert (job.done, job.confirmed, job.unchanged, job.edits, job.characters) == (2, 1, 0, 3, 5)
    table = export_effort_table(handle, 1, "tsv").content.decode()
    assert table.splitlines()[1:] == ["2\tWipe the quokka.\tabc\txbcde\tconfirmed\t3.5\t3"]


def test_a_segment_stores_only_its_last_confirmed_correction(handle):
    editor, memory = create_editor(handle), handle.engine.memory
    for text in ("Limpie el qokka.", "Limpie el quokka.", "Limpie el quokka."):
        editor.save_segment(2, Edit(text, "", confirm=True))
    assert [segment.target for segment in memory.list_corrections()] == ["Limpie el quokka."]
    with pytest.raises(InputError, match="empty"):
        editor.save_segment(2, Edit("", "", confirm=True))
    assert editor.save_segment(2, Edit("Limpie el quokka.", "")).state == "confirmed"
    undone = editor.unconfirm_segment(2)
    assert (undone.state, undone.text, memory.list_corrections()) == ("edited", "Limpie el quokka.", [])


def test_undo_removes_a_text_that_was_confirmed_twice(handle):
    editor = create_editor(handle)
    editor.save_segment(2, Edit("Uno.", "", confirm=True))
    handle.engine.learn("Wipe the quokka.", "Dos.")
    editor.save_segment(2, Edit("Uno.", "", confirm=True))
    assert handle.engine.translate("Wipe the quokka.").text == "Uno."
    editor.unconfirm_segment(2)
    assert [segment.target for segment in handle.engine.memory.list_corrections()] == ["Dos."]


def test_an_oversized_document_is_rejected_before_parsing(handle):
    with pytest.raises(TooLargeError, match=r"^a\.xlf has over 100,000 segments"):
        create_editor(handle, "<trans-unit>" * 100_001, "a.xlf")


def test_a_stale_edit_of_another_client_is_rejected(handle):
    editor = create_editor(handle)
    editor.save_segment(2, Edit("Uno", "", revision=0, editor="a"))
    editor.save_segment(2, Edit("Uno dos", "", revision=0, editor="a"))
    with pytest.raises(ConflictError, match="Uno dos"):
        editor.save_segment(2, Edit("Otro", "", confirm=True, revision=0, editor="b"))
    assert handle.engine.memory.list_corrections() == []
    with pytest.raises(NotFoundError):
        editor.save_segment(4, Edit("", ""))


def test_marks_preserve_their_draft_and_are_read_back_by_mqm(handle, tmp_path):
    editor = create_editor(handle)
    draft = editor.list_segments(2, 1)[0].draft
    editor.add_mark(2, Annotation("omission", 9, 15, "Major", in_source=True), draft)
    with pytest.raises(InputError, match="does not lie within"):
        editor.add_mark(2, Annotation("Fluency", 0, 999), draft)
    handle.engine.learn("Wipe the quokka.", "Otra cosa.")
    view = editor.delete_mark(2, editor.add_mark(2, Annotation("Style", 0, 1), draft).marks[1].id)
    assert (view.text, len(view.marks)) == (draft, 1)
    editor.save_segment(1, Edit("Levante la tapa.", "", confirm=True))
    (tmp_path / "marks.tsv").write_bytes(export_error_table(handle, 1, "tsv").content)
    (clean, marked), problems = read_annotations([tmp_path / "marks.tsv"])
    assert (clean.errors, problems, marked.text) == ((), [], draft)
    assert (clean.system, marked.system) == ("app.po", "coffee")
    assert marked.errors == (Annotation("Accuracy/Omission", 9, 15, "major", in_source=True),)


def test_deleting_a_job_erases_its_text(handle):
    editor = create_editor(
        handle, "".join(f"The zyzzyva number {n} is secret.\n\n" for n in range(300)), "a.txt"
    )
    create_editor(handle)
    for number in range(1, 300, 30):
        editor.save_segment(number, Edit("zyzzyva " * number, "zyzzyva"))
        editor.add_mark(number, Annotation("Other", comment="zyzzyva"), "zyzzyva")
    assert b"zyzzyva" in (handle.directory / JOBS_NAME).read_bytes()
    handle.jobs.delete_job(1)
    assert not any(b"zyzzyva" in file.read_bytes() for file in handle.directory.rglob("*") if file.is_file())
    assert [job.name for job in handle.jobs.list_jobs()] == ["app.po"]


def test_a_job_store_in_a_newer_format_is_rejected(tmp_path):
    JobStore(tmp_path)
    with closing(sqlite3.connect(tmp_path / JOBS_NAME)) as file:
        file.execute("PRAGMA user_version = 99")
    with pytest.raises(EngineError, match="format 99"):
        JobStore(tmp_path)


@pytest.mark.parametrize(
    ("upload_name", "expected"),
    [
        ("a.en", "a.es"),
        ("a.EN-us.txt", "a.es.txt"),
        ("v1.2.TXT", "v1.2.es.TXT"),
        ("notes", "notes.es"),
        ("a.es.md", "a.es.md"),
    ],
)
def test_the_translation_is_named_for_its_language(handle, upload_name, expected):
    create_editor(handle, "Open the lid.", upload_name)
    assert export_document(handle, 1).name == expected


def test_explained_phrases_match_the_translation_and_have_examples(handle):
    source = "Shake the grinder and the milk jug."
    details = explain_translation(handle.engine, source)
    assert details.text == handle.engine.translate(source).text and details.text not in details.alternatives
    assert all(details.text[slice(*phrase.target_span)] == phrase.target for phrase in details.phrases)
    phrase = next(phrase for phrase in details.phrases if "jarra" in phrase.target)
    hits = find_examples(handle, phrase.source, phrase.target, phrase.segment)
    assert hits and all("jarra" in hit.segment.target for hit in hits)
