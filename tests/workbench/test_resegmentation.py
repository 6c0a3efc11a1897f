"""Each `stored` list holds the segments that version 0.1.0 made of the file, with a translator's text."""

import shutil
from dataclasses import replace

import pytest
from document_samples import list_sources
from word_samples import build_run, build_word_file

from phrasewright.documents.document import Unit
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.job_files import export_document
from phrasewright.workbench.job_store import Row
from phrasewright.workbench.resegmentation import map_rows


@pytest.fixture(scope="module")
def handle(demo_directory, tmp_path_factory):
    return EngineHandle(
        "coffee", shutil.copytree(demo_directory, tmp_path_factory.mktemp("home") / "coffee"), 1, False
    )


def download_job(handle, name, content, stored):
    """Store a job with the `stored` sources and translations, and return its download."""
    data = content.encode() if isinstance(content, str) else content
    job = handle.jobs.add_job(name, data, None, [Unit(source) for source, _ in stored])
    for row, (_, text) in zip(handle.jobs.list_rows(job), stored, strict=True):
        handle.jobs.update_row(job, replace(row, text=text, is_confirmed=True))
    rows = handle.jobs.list_rows(job)
    download = export_document(handle, job)
    assert handle.jobs.list_rows(job) == rows
    return download


@pytest.mark.parametrize(
    ("name", "content", "stored", "expected"),
    [
        (
            "a.html",
            "<p><u>O</u>pen <a href=x>it</a><p>Go<p>Go",
            [("<g1>O</g1>pen <g2>it</g2>", "<g2>Eso</g2>, <g1>á</g1>bralo"), ("Go", "Ve"), ("Go", "Vaya")],
            "<p><a href=x>Eso</a>, <u>á</u>bralo<p>Ve<p>Vaya",
        ),
        (
            "a.html",
            "<p>Press <i class=material-icons>home</i> <b>now</b>",
            [("Press <g1>home</g1> <g2>now</g2>", "<g2>Ya</g2> pulse <g1>home</g1>.")],
            "<p><b>Ya</b> pulse <i class=material-icons>home</i>.",
        ),
        (
            "a.html",
            "<p><i class=material-icons>search</i><p>search<p><i class=material-icons>search</i>",
            [("search", None), ("search", "buscar"), ("search", "search")],
            "<p><i class=material-icons>search</i><p>buscar<p><i class=material-icons>search</i>",
        ),
        (
            "a.html",
            "<button aria-description=Save>Save</button>",
            [("Save", "Guardar")],
            '<button aria-description="Guardar">Guardar</button>',
        ),
        (
            "a.md",
            '=== "Tab"\n\nLid\n: A *top*. It shuts.',
            [
                ('=== "Tab"', '=== "Ficha"'),
                ("Lid : A <g1>top</g1>.", "Tapa : Un <g1>techo</g1>."),
                ("It shuts.", "Cierra."),
            ],
            '=== "Ficha"\n\nTapa\n: Un *techo*. Cierra.',
        ),
    ],
)
def test_stored_translations_are_mapped_to_their_units(handle, name, content, stored, expected):
    download = download_job(handle, name, content, stored)
    assert download.content.decode() == expected
    assert not any("not in the download" in note for note in download.notes)


def test_new_units_are_drafted_and_translations_of_foreign_text_are_kept(handle):
    image = '<w:r><w:drawing><a:docPr descr="Open the lid."/></w:drawing></w:r>'
    content = build_word_file(
        build_run("Say ") + build_run("bonjour", '<w:lang w:val="fr-FR"/>') + build_run(" to ") + image
    )
    download = download_job(handle, "a.docx", content, [("Say bonjour to <x1/>", "A <x1/>, diga hola.")])
    assert list_sources("a.docx", download.content, languages=("es", "en", "mul")) == [
        "A <x1/>, diga hola.",
        handle.engine.translate("Open the lid.").text,
    ]


def test_a_translation_without_a_unit_is_reported(handle):
    download = download_job(
        handle, "a.md", "---\n\ntitle: Lid\n\n---\nGo", [("title: Lid", "título: Tapa"), ("Go", "Ve")]
    )
    assert download.content == b"---\n\ntitle: Lid\n\n---\nVe"
    [note] = download.notes
    assert note.startswith("The translations of segments 1 are not in the download")


@pytest.mark.parametrize(
    ("stored", "units", "expected"),
    [
        (
            [("Ask <g1>Dr.</g1>", "Vea al <g1>Dr.</g1>"), ("Li <x1/>.", None)],
            ["Ask <g1>Dr.</g1> Li <x2/>."],
            ["Vea al <g1>Dr.</g1> LI <x2/>."],
        ),
        ([("Go. Stop <x1/>.", "Siga. Pare <x1/>.")], ["Go.", "Stop <x1/>."], ["Siga.", "Pare <x1/>."]),
        ([("Go. Stop.", "Siga y pare.")], ["Go.", "Stop."], ["Siga y pare.", ""]),
    ],
)
def test_rows_are_merged_and_split(stored, units, expected):
    rows = [
        Row(number, source, None, None, text, True, 0, 0, None, 0, "")
        for number, (source, text) in enumerate(stored, 1)
    ]
    mapping = map_rows(
        rows, [Unit(source) for source in units], "es", lambda source: source.replace("Li", "LI")
    )
    assert ([row.text for row in mapping.rows], mapping.adapted, mapping.omitted) == (expected, [1], [])
