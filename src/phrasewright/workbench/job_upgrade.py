"""Add segment states to the jobs of a format 1 store, by reading each job's file again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from phrasewright.documents.opening import open_document
from phrasewright.documents.registry import find_format
from phrasewright.errors import InputError
from phrasewright.workbench.files import create_temporary_directory
from phrasewright.workbench.job_store import JobStore, create_row


def upgrade_jobs(store: JobStore, languages: Sequence[str]) -> None:
    """Upgrade each job that has no states, in one transaction. Edits, drafts and marks stay as they are."""
    for job in store.list_jobs_without_states():
        with store.open_transaction():
            with suppress(InputError):  # The rows remain editable, and the download reports the error.
                _update_rows(store, job, languages)
            store.set_has_states(job)


def _update_rows(store: JobStore, job: int, languages: Sequence[str]) -> None:
    name, content, encoding = store.read_file(job)
    if not ((document_format := find_format(Path(name), languages[0])) and document_format.is_bilingual):
        return
    with create_temporary_directory() as directory:
        (directory / name).write_bytes(content)
        units = open_document(directory / name, languages, encoding).units
    for row, unit in zip(store.list_rows(job), units, strict=False):
        new_row = create_row(row.number, unit)
        # A row that was edited or marked keeps the text that the work began from.
        if row.source == unit.source and (row.draft is None or row.file_translation is not None):
            file_translation = new_row.file_translation if row.draft is None else row.file_translation
            store.update_row(
                job,
                replace(
                    row,
                    file_translation=file_translation,
                    author=new_row.author,
                    review=new_row.review,
                    percent=new_row.percent,
                ),
            )
