"""Exact matches are chosen by context and plural form, in every interface."""

import io
import json

import polib
import pytest
from workers import iterate_retries

import phrasewright
from phrasewright import Context, Engine
from phrasewright.cli import main
from phrasewright.documents.opening import open_document
from phrasewright.engine import jobs, pipeline
from phrasewright.formats.context import read_context
from phrasewright.runtime import processes
from phrasewright.workbench.editing import Edit, JobEditor
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.files import Upload
from phrasewright.workbench.hints import collect_hints, explain_translation
from phrasewright.workbench.job_files import add_job, export_document

TARGETS = {"month": "Mayo", "permission": "Puede", "calendar": "Mayo"}
SOURCES = [("May", Context(name)) for name in TARGETS]


def format_po(targets):
    return "".join(f'msgctxt "{name}"\nmsgid "May"\nmsgstr "{text}"\n\n' for name, text in targets.items())


def format_xliff(targets, attributes='id="{index}" resname="{name}"'):
    units = "".join(
        f"<trans-unit {attributes.format(index=index, name=name)}><source>May</source>"
        f"<target>{text}</target></trans-unit>"
        for index, (name, text) in enumerate(targets.items())
    )
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file source-language="en" target-language="es"><body>{units}</body></file></xliff>'
    )


def import_text(engine_directory, name, text):
    path = engine_directory.parent / name
    path.write_text(text, "utf-8")
    return phrasewright.import_memory(engine_directory, path)


def translate_sources(engine, **options):
    return [translation.text for translation in engine.translate_all(SOURCES, **options)]


@pytest.fixture
def context_engine(writable_directory):
    assert import_text(writable_directory, "memory.po", format_po(TARGETS)).count == 3
    return Engine.open(writable_directory)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("memory.po", format_po(TARGETS)),
        ("memory.xlf", format_xliff(TARGETS)),
        ("memory.xlf", format_xliff(TARGETS, 'id="{name}"')),
    ],
)
def test_documents_use_the_exact_match_of_each_context(writable_directory, tmp_path, name, text):
    assert import_text(writable_directory, name, text).count == 3
    assert import_text(writable_directory, name, text).count == 0
    empty = dict.fromkeys(TARGETS, "")
    documents = {
        "a.po": format_po(empty),
        "a.xlf": format_xliff(empty),
        "a.json": json.dumps(dict.fromkeys(TARGETS, "May")),
        "chrome.json": json.dumps({key: {"message": "May"} for key in TARGETS}),
    }
    for file_name, content in documents.items():
        (tmp_path / file_name).write_text(content)
        output = tmp_path / f"out-{file_name}"
        phrasewright.translate_document(
            Engine.open(writable_directory), tmp_path / file_name, output, threads=1
        )
        words = output.read_text().replace(">", '"').replace("<", '"').split('"')
        assert [word for word in words if word in TARGETS.values()] == list(TARGETS.values()), file_name


def test_nested_json_keys_are_joined(tmp_path):
    (tmp_path / "a.json").write_text('{"date": {"months": ["May"]}, "date.short": "May"}')
    units = open_document(tmp_path / "a.json", ("en", "es")).units
    assert [unit.context.name for unit in units] == ["date.months", "date.short"]


@pytest.mark.parametrize("unit_id", ["12", "tu12", "9f1c2b7e-41aa-4c0e-8d5b-0a1b2c3d4e5f", "", None, 7])
def test_a_generated_id_is_not_a_context(unit_id):
    assert read_context({"tuid": unit_id}) == Context()


def test_each_plural_form_has_its_own_match(train_on, tmp_path):
    def format_plural(forms):
        return 'msgid "%d file"\nmsgid_plural "%d files"\n' + "".join(
            f'msgstr[{index}] "{text}"\n' for index, text in enumerate(forms)
        )

    train_on([("red box", "красная коробка")], target="ru")
    forms = ["%d файл", "%d файла", "%d файлов"]
    import_text(tmp_path / "engine", "memory.po", format_plural(forms))
    (tmp_path / "a.pot").write_text(format_plural(["", ""]))
    phrasewright.translate_document(Engine.open(tmp_path / "engine"), tmp_path / "a.pot", tmp_path / "a.po")
    assert list(polib.pofile(tmp_path / "a.po")[0].msgstr_plural.values()) == forms


def test_a_correction_affects_only_its_context_also_after_training(context_engine, writable_directory):
    import_text(writable_directory, "plain.tsv", "May\tQuizá\n")
    context_engine.learn("May", "Podrá", context="permission")
    assert context_engine.translate("May").text == "Quizá"
    context_engine.learn("May", "Tal vez")
    expected = ["Mayo", "Podrá", "Mayo"]
    assert context_engine.translate("May", context="month").text == "Mayo"
    assert translate_sources(context_engine, threads=2, processes=False) == expected
    memory = context_engine.memory
    assert {item.target for item in memory.find_by_ids(memory.find_superseded_ids())} == {"Puede", "Quizá"}
    retrained = phrasewright.train(writable_directory, threads=1)
    assert [item.count for item in retrained.summary.dropped if "correction" in item.reason] == [2]
    assert translate_sources(retrained) == expected
    assert retrained.translate("May", context="unknown").text == "Tal vez"


def test_a_correction_with_a_resource_key_replaces_a_context_free_segment(
    writable_directory, writable_engine
):
    import_text(writable_directory, "plain.tsv", "May\tMallo\n")
    writable_engine.learn("May", "Mayo", context=Context("month", is_resource_key=True))
    assert writable_engine.translate("May").text == "Mayo"


@pytest.mark.parametrize("suffix", ["tmx", "po"])
def test_contexts_survive_export_and_import(context_engine, writable_directory, train_on, tmp_path, suffix):
    context_engine.learn("May", "Podrá", context="permission")
    context_engine.learn("Mays", "Mayos", context=Context("month", 1))
    phrasewright.export_memory(writable_directory, tmp_path / f"export.{suffix}")
    train_on([("red box", "caja roja")])
    phrasewright.import_memory(tmp_path / "engine", tmp_path / f"export.{suffix}")
    imported = Engine.open(tmp_path / "engine")
    assert translate_sources(imported) == ["Mayo", "Podrá", "Mayo"]
    assert imported.memory.exact("Mays").context == Context("month", 1 if suffix == "tmx" else None)


def test_worker_processes_receive_contexts(context_engine, monkeypatch):
    monkeypatch.setattr(pipeline, "_MAX_BATCH_SIZE", 10)
    monkeypatch.setattr(processes, "START_THRESHOLD_SECONDS", 0)
    with context_engine.job(threads=2) as translate:
        for _ in iterate_retries():
            translations = list(translate(SOURCES * 10))
            assert [result.text for result in translations] == list(TARGETS.values()) * 10
            if any(
                isinstance(getattr(result._build_phrases, "func", None), jobs._PickledBuilder)
                for result in translations
            ):
                break


def test_a_cluster_receives_contexts(context_engine, dask_cluster):
    assert translate_sources(context_engine, cluster=dask_cluster.address) == list(TARGETS.values())


def test_the_workbench_drafts_and_confirms_by_context(context_engine, writable_directory):
    handle = EngineHandle("own", writable_directory, 1, False)
    job = add_job(handle, Upload("a.po", io.BytesIO(format_po(dict.fromkeys(TARGETS, "")).encode()))).id
    editor = JobEditor(handle, job)
    assert [item.text for item in editor.list_segments(1, 3)] == ["Mayo", "Puede", "Mayo"]
    saved = editor.save_segment(2, Edit("Podrá", "Puede", confirm=True))
    assert [item.text for item in editor.list_segments(1, 3)] == ["Mayo", "Podrá", "Mayo"]
    exported = polib.pofile(export_document(handle, job).content.decode())
    assert [entry.msgstr for entry in exported] == ["Mayo", "Podrá", "Mayo"]
    assert explain_translation(handle.engine, "May", saved.context).text == "Podrá"
    assert collect_hints(handle.engine, "May", Context("month")).matches[0].segment.target == "Mayo"
    editor.unconfirm_segment(2)
    assert translate_sources(context_engine) == ["Mayo", "Puede", "Mayo"]


def test_the_cli_learns_in_a_context_and_names_the_others(context_engine, writable_directory, capsys):
    main(["learn", str(writable_directory), "--pair", "May", "Podrá", "--context", "permission"])
    assert translate_sources(context_engine) == ["Mayo", "Podrá", "Mayo"]
    assert "In context 'month', segment" in capsys.readouterr().out
    main(["memory", "delete", str(writable_directory), str(context_engine.memory.exact(*SOURCES[0]).id)])
    assert "has the same pair in context 'calendar'" in capsys.readouterr().out


def test_without_a_context_the_most_frequent_target_is_chosen(writable_directory, writable_engine):
    result = import_text(writable_directory, "a.po", format_po({"a": "Mayo", "b": "Mayo", "c": "Puede"}))
    assert (result.notes, writable_engine.translate("May").text) == ([], "Mayo")
