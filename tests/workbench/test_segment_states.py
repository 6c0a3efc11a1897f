"""The author and review level of a segment, from a file through the workbench and back."""

import io
import shutil
import sqlite3
from contextlib import closing

import pytest
from bilingual import (
    build_po,
    build_trados_unit,
    build_trans_unit,
    build_xliff1,
    build_xliff2,
    build_xliff2_unit,
    read_pairs,
    write_file,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from phrasewright.engine.document_translation import translated_bytes
from phrasewright.storage.paths import JOBS_NAME
from phrasewright.workbench.editing import Edit, JobEditor
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.files import Upload
from phrasewright.workbench.job_files import add_job, export_document

SEGMENTS = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
SEGMENTED_SOURCE = f"<source>Open Shut</source><seg-source>{SEGMENTS('Open', 'Shut')}</seg-source>"
PLURAL = 'msgid "lid"\nmsgid_plural "lids"\nmsgstr[0] "tapa"\nmsgstr[1] ""\n'
UNTRANSLATED = [
    build_xliff1(build_trans_unit(target=None)),
    build_xliff1(build_trans_unit(target="Open", state='state="needs-l10n"')),
    build_xliff1(build_trans_unit(target="", attributes='mq:status="NotStarted"')),
    build_xliff1(build_trados_unit('origin="not-translated"', '<x id="10"/>')),
    build_xliff2(build_xliff2_unit(target="Open")),
    build_po('msgid "Open"\nmsgstr ""\n'),
]
UNCONFIRMED = [
    build_xliff1(build_trans_unit(target="Suyo", state='state="needs-translation"')),
    build_xliff1(build_trans_unit(target="Suyo", state='state="needs-review-translation"')),
    build_xliff1(build_trans_unit(target="Suyo", state='state-qualifier="fuzzy-match"')),
    build_xliff1(build_trans_unit(target="Suyo", state='state-qualifier="mt-suggestion"')),
    build_xliff1(build_trans_unit(target="Suyo", state='state-qualifier="rejected-grammar"')),
    build_xliff1(build_trans_unit(target="Suyo", attributes='mq:status="PreTranslated" mq:percent="85"')),
    build_xliff1(build_trados_unit('conf="Draft" origin="tm" percent="70"', "Suyo")),
    build_xliff2(build_xliff2_unit(target="Suyo", state='state="initial"')),
    build_po('#, fuzzy\nmsgid "Open"\nmsgstr "Suyo"\n'),
]
CONFIRMED = [
    build_xliff1(build_trans_unit(attributes='approved="yes"')),
    build_xliff1(build_trans_unit(state='state="signed-off"')),
    build_xliff1(build_trans_unit(attributes='mq:status="Proofread"')),
    build_xliff1(build_trados_unit('conf="ApprovedSignOff" origin="tm" percent="100"')),
    build_xliff2(build_xliff2_unit(state='state="final" subState="a:b"')),
    build_po('msgid "Open"\nmsgstr "Abrir"\n'),
]
SHARED_STATE = [
    build_xliff1(f'<trans-unit id="1">{SEGMENTED_SOURCE}</trans-unit>'),
    build_xliff1(
        f'<trans-unit id="1">{SEGMENTED_SOURCE}'
        f'<target state-qualifier="fuzzy-match">{SEGMENTS("Uno", "Dos")}</target></trans-unit>'
    ),
    build_xliff1(build_trans_unit('Open <ph id="1">[<sub>the lid</sub>]</ph>', None)),
    build_xliff2(build_xliff2_unit('Open <sm id="m" translate="no"/>Box<em startRef="m"/>', None)),
    build_po(PLURAL),
]


@pytest.fixture
def handle(demo_directory, tmp_path):
    return EngineHandle("coffee", shutil.copytree(demo_directory, tmp_path / "coffee"), 1, False)


def get_name(text):
    return "a.xlf" if text.startswith("<") else "a.po"


def upload_text(handle, text, retranslate=False):
    job = add_job(handle, Upload(get_name(text), io.BytesIO(text.encode())), None, retranslate).id
    return job, JobEditor(handle, job)


def download_text(handle, job):
    return export_document(handle, job).content.decode()


def translate_text(handle, text, retranslate=False):
    path = write_file(handle.directory.parent, get_name(text), text)
    content, summary = translated_bytes(handle.engine, path, threads=1, retranslate=retranslate)
    return content.decode(), summary


def test_unconfirmed_translations_are_shown_and_kept_unless_retranslated(handle):
    for text in UNCONFIRMED:
        job, editor = upload_text(handle, text)
        assert [(row.state, row.text) for row in editor.list_segments(1, 9)] == [("unreviewed", "Suyo")]
        assert (handle.jobs.get_job(job).done, editor.find_segment(0)) == (0, 1)
        output, summary = translate_text(handle, text)
        assert output == download_text(handle, job) and "Suyo" in output
        assert (summary.translated, summary.kept, summary.kept_unconfirmed) == (0, 1, 1)
        output, summary = translate_text(handle, text, retranslate=True)
        assert output == download_text(handle, upload_text(handle, text, retranslate=True)[0])
        assert summary.translated == 1 and "Suyo" not in output.replace("# Was: Suyo", "")


def test_unchanged_text_keeps_its_approval(handle):
    for text in CONFIRMED:
        job, editor = upload_text(handle, text, retranslate=True)
        expected = download_text(handle, job)
        assert expected == translate_text(handle, text, retranslate=True)[0] and "Abrir" in expected
        assert editor.save_segment(1, Edit("Abrirx", "Abrir")).state == "edited"
        assert handle.jobs.get_job(job).done == 0
        assert editor.save_segment(1, Edit("Abrir", "Abrir")).state == "given"
        assert (download_text(handle, job), handle.jobs.get_job(job).done) == (expected, 1)
        editor.save_segment(1, Edit("Abrir", "Abrir", confirm=True))
        assert download_text(handle, job) == expected


def test_only_unedited_engine_drafts_are_replaced(handle, tmp_path):
    drafts = [translate_text(handle, text)[0] for text in UNTRANSLATED]
    handle.engine.learn("Open", "Destapar")
    markers = [
        "exact-match",
        "exact-match",
        'PreTranslated" mq:percent="100"',
        'percent="100"',
        "tm-100",
        "memory",
    ]
    for text, draft, marker in zip(UNTRANSLATED, drafts, markers, strict=True):
        output, _ = translate_text(handle, draft)
        assert "Destapar" in output and marker in output and marker not in draft
        for content in (text, output):
            assert read_pairs(write_file(tmp_path, get_name(content), content)) == []
        edited = output.replace("Destapar", "Destape")
        assert translate_text(handle, edited)[0] == edited


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(UNTRANSLATED + UNCONFIRMED + CONFIRMED) | st.sampled_from(SHARED_STATE),
    st.lists(
        st.tuples(st.integers(0, 1), st.sampled_from(["Mío & <tuyo>", "source", "text", " "]), st.booleans())
    ),
)
def test_download_upload_and_download_changes_nothing(handle, text, edits):
    job, editor = upload_text(handle, text)
    for index, value, confirm in edits[:4]:
        rows = editor.list_segments(1, 9)
        row = rows[index % len(rows)]
        typed = getattr(row, value, value)
        editor.save_segment(row.number, Edit(typed, row.draft, confirm=confirm and bool(typed.strip())))
    first = download_text(handle, job)
    second_job, second_editor = upload_text(handle, first)
    assert download_text(handle, second_job) == first == translate_text(handle, first)[0]
    if all(
        row.text.strip() for row in editor.list_segments(1, 9)
    ):  # An emptied row downloads as it was before.
        assert handle.jobs.get_job(second_job).done == handle.jobs.get_job(job).done
    for before, after in zip(editor.list_segments(1, 9), second_editor.list_segments(1, 9), strict=True):
        assert after.text.startswith(before.text.strip())


def test_format_1_jobs_get_their_states_and_keep_their_edits(handle):
    body = "".join(f'#, fuzzy\nmsgid "{word}"\nmsgstr "Suyo"\n\n' for word in ("Open", "Shut"))
    upload_text(handle, build_po(body))
    upload_text(handle, UNCONFIRMED[1])
    handle.close()
    with closing(sqlite3.connect(handle.directory / JOBS_NAME)) as database:
        database.executescript(
            "UPDATE segments SET given = NULL WHERE job = 1;"
            "UPDATE segments SET draft = 'Cerrar', text = 'Mío' WHERE number = 2;"
            "ALTER TABLE jobs DROP COLUMN has_states; PRAGMA user_version = 1;"
            + "".join(f"ALTER TABLE segments DROP COLUMN {name};" for name in ("author", "review", "percent"))
        )
    rows = [row for job in (1, 2) for row in JobEditor(handle, job).list_segments(1, 9)]
    expected = [("unreviewed", "Suyo"), ("edited", "Mío"), ("unreviewed", "Suyo")]
    assert [(row.state, row.text) for row in rows] == expected
    assert 'msgstr "Suyo"' in download_text(handle, 1) and 'msgstr "Mío"' in download_text(handle, 1)
