"""Import of a document as a job, and export of its translation, effort table and error table."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from phrasewright.documents.document import Document, Filled
from phrasewright.documents.opening import open_document
from phrasewright.documents.registry import WORD, find_format
from phrasewright.documents.scripts import ANY_LANGUAGE
from phrasewright.engine.document_translation import create_draft
from phrasewright.errors import InputError
from phrasewright.evaluate.mqm.annotation import AnnotatedSegment
from phrasewright.evaluate.mqm.files import write_annotations
from phrasewright.formats.compression import strip_compression_suffix
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.segment_state import PERSON_DRAFT
from phrasewright.formats.sheets import write_rows
from phrasewright.workbench.document_size import exceeds_segment_limit
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.errors import TooLargeError
from phrasewright.workbench.files import (
    Download,
    Upload,
    create_download,
    create_temporary_directory,
    save_uploads,
)
from phrasewright.workbench.job_store import Job, Row
from phrasewright.workbench.languages import score_language_match
from phrasewright.workbench.limits import DOCUMENT_FILE_LIMIT, MAX_JOB_SEGMENTS, TEXT_FILE_LIMIT
from phrasewright.workbench.resegmentation import RowMapping, map_rows

_MAX_LISTED_SEGMENTS = 30  # in a note, which is sent as an HTTP header
_EFFORT_COLUMNS = ("segment", "source", "draft", "translation", "state", "seconds", "character edits")


def add_job(
    handle: EngineHandle, upload: Upload, encoding: str | None = None, retranslate: bool = False
) -> Job:
    """Store `upload` and return its job. With `retranslate`, unconfirmed translations are drafted again."""
    engine = handle.engine
    with create_temporary_directory() as directory:
        document_format = find_format(Path(upload.name), engine.source)
        [path] = save_uploads(
            [upload],
            directory,
            TEXT_FILE_LIMIT if document_format and document_format.is_mostly_text else DOCUMENT_FILE_LIMIT,
        )
        size_error = TooLargeError(f"{path} has over {MAX_JOB_SEGMENTS:,} segments. Split it into parts.")
        if exceeds_segment_limit(path, document_format, MAX_JOB_SEGMENTS):
            raise size_error
        units = open_document(path, (engine.source, engine.target), encoding).units
        if not units:
            raise InputError(f"{path} has no text to translate. Check that it is the right file.")
        if len(units) > MAX_JOB_SEGMENTS:
            raise size_error
        return handle.jobs.get_job(
            handle.jobs.add_job(path.name, path.read_bytes(), encoding, units, retranslate)
        )


def export_document(handle: EngineHandle, job: int) -> Download:
    """Return `job` translated, in its original format. Segments without user text get a draft."""
    engine, name = handle.engine, handle.jobs.get_job(job).name
    document, mapping = _map_stored_rows(handle, job)
    if mapping.inexact_count and find_format(Path(name), engine.source) is WORD:
        # Version 0.1.0 also made segments of the text that is tagged with another language.
        candidates = (document, mapping), _map_stored_rows(handle, job, ANY_LANGUAGE)
        document, mapping = min(candidates, key=lambda candidate: candidate[1].inexact_count)
    rows = mapping.rows
    contexts = {number: unit.context for number, unit in enumerate(document.units, 1)}
    pending = (row for row in rows if row.file_translation is None and not _has_user_text(row))
    sources = list(dict.fromkeys((row.source, contexts[row.number]) for row in pending))
    translations = engine.translate_all(sources, threads=handle.threads, processes=False)
    drafts = {
        source: create_draft(translation) for source, translation in zip(sources, translations, strict=True)
    }
    content = document.render([_select_translation(row, contexts[row.number], drafts) for row in rows])
    return Download(
        _build_output_name(name, engine.source, engine.target), content, _describe_mapping(mapping)
    )


def _map_stored_rows(handle: EngineHandle, job: int, *other_languages: str) -> tuple[Document, RowMapping]:
    """Return the job's document, and its stored rows mapped to the document's units."""
    engine, rows = handle.engine, handle.jobs.list_rows(job)
    with _open_stored_document(handle, job, *other_languages) as document:
        return document, map_rows(
            rows, document.units, engine.target, lambda text: engine.translate(text).text
        )


def _describe_mapping(mapping: RowMapping) -> list[str]:
    """Return notes on the stored translations that an earlier segmentation of the file affects."""
    notes = {
        "were fitted to the current segmentation of the file; check them in the download": mapping.adapted,
        "are not in the download, because their source is no longer translatable text; "
        "they remain in the editor and the effort table": mapping.omitted,
    }
    return [
        f"The translations of segments {_format_numbers(numbers)} {note}."
        for note, numbers in notes.items()
        if numbers
    ]


def _format_numbers(numbers: list[int]) -> str:
    listed, remainder = numbers[:_MAX_LISTED_SEGMENTS], numbers[_MAX_LISTED_SEGMENTS:]
    return ", ".join(map(str, listed)) + (f" and {len(remainder):,} more" if remainder else "")


def load_contexts(handle: EngineHandle, job: int) -> dict[int, Context]:
    """Return the contexts of a job's segments by row number, from its stored file."""
    store = handle.jobs
    if job not in store.context_cache:
        contexts = {}
        document_format = find_format(Path(store.get_job(job).name), handle.engine.source)
        if document_format and document_format.has_contexts:
            with _open_stored_document(handle, job) as document:
                contexts = {
                    row.number: unit.context
                    for row, unit in zip(store.list_rows(job), document.units, strict=False)
                    if unit.source == row.source and unit.context != NO_CONTEXT
                }
        store.context_cache[job] = contexts
    return store.context_cache[job]


def export_effort_table(handle: EngineHandle, job: int, suffix: str) -> Download:
    """Return a table of type `suffix` with a row for each edited or confirmed segment of `job`."""
    rows = [
        (row.number, row.source, row.draft, row.text, row.state, round(row.seconds, 1), row.edits)
        for row in handle.jobs.list_rows(job)
        if row.text is not None
    ]

    def write_table(path: Path) -> list[str]:
        with path.open("wb") as file:
            return write_rows(file, path, [_EFFORT_COLUMNS, *rows])

    return create_download(f"{Path(handle.jobs.get_job(job).name).stem}.effort.{suffix}", write_table)


def export_error_table(handle: EngineHandle, job: int, suffix: str) -> Download:
    """Return an MQM table of type `suffix` with the annotated drafts of `job`.

    Drafts that were confirmed unchanged are included as error-free. For a translation that came from the
    uploaded file, the system name is the file's name instead of the engine's.
    """
    name, rows, errors = handle.jobs.get_job(job).name, handle.jobs.list_rows(job), defaultdict(list)
    for mark in handle.jobs.list_marks(job, 1, len(rows)):
        errors[mark.number].append(mark.error)
    segments = [
        AnnotatedSegment(
            handle.name if row.file_translation is None else name,
            row.number,
            row.draft or "",
            tuple(errors[row.number]),
            row.source,
            document=name,
        )
        for row in rows
        if errors[row.number] or (row.is_confirmed and not row.edits)
    ]
    return create_download(f"{Path(name).stem}.mqm.{suffix}", lambda path: write_annotations(path, segments))


@contextmanager
def _open_stored_document(handle: EngineHandle, job: int, *other_languages: str) -> Iterator[Document]:
    name, content, encoding = handle.jobs.read_file(job)
    with create_temporary_directory() as directory:
        (directory / name).write_bytes(content)
        languages = handle.engine.source, handle.engine.target, *other_languages
        yield open_document(directory / name, languages, encoding)


def _has_user_text(row: Row) -> bool:
    """Return whether the translator confirmed `row`, or typed something other than its draft."""
    return bool(row.text and row.text.strip()) and (row.is_confirmed or row.text != row.draft)


def _select_translation(
    row: Row, context: Context, drafts: dict[tuple[str, Context], Filled]
) -> Filled | None:
    """Return the translation to write for `row`, or None to keep the file's translation."""
    if _has_user_text(row):
        return Filled(row.text or "", row.is_confirmed, PERSON_DRAFT)
    if row.file_translation is not None:
        return None
    current = drafts[row.source, context]
    # The engine no longer produces a stored draft that differs, so a later run must not replace it.
    return current if row.draft in (None, current.text) else Filled(row.draft or "")


def _build_output_name(name: str, source: str, target: str) -> str:
    """Return `name` with the `target` language code: `manual.es.docx` for `manual.en.docx`."""
    stem, *suffixes = strip_compression_suffix(Path(name)).split(".")
    if suffixes and score_language_match(suffixes[-1], source):
        return ".".join([stem, *suffixes[:-1], target])
    infixes = [
        part
        for part in suffixes[:-1]
        if not (score_language_match(part, source) or score_language_match(part, target))
    ]
    extension = ["po" if suffix.lower() == "pot" else suffix for suffix in suffixes[-1:]]
    return ".".join([stem, *infixes, target, *extension])
