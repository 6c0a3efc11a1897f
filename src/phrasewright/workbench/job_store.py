"""The SQLite database, in an engine's directory, of uploaded documents with their edits and marks."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Literal

from phrasewright.documents.document import Unit
from phrasewright.evaluate.mqm.annotation import Annotation
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.segment_state import Author, Review
from phrasewright.storage.database import Database, Schema
from phrasewright.storage.paths import JOBS_NAME
from phrasewright.workbench.errors import NotFoundError

State = Literal["draft", "unreviewed", "given", "edited", "confirmed"]

_SCHEMA = Schema(
    "file of jobs",
    b"PhWj",
    2,
    (
        """CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    created REAL NOT NULL, -- seconds since 1970, UTC
    encoding TEXT,
    content BLOB NOT NULL -- the file as it was uploaded
)""",
        """CREATE TABLE segments (
    job INTEGER NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    source TEXT NOT NULL,
    given TEXT,
    draft TEXT,
    text TEXT,
    is_confirmed INTEGER NOT NULL DEFAULT 0,
    seconds REAL NOT NULL DEFAULT 0,
    edits INTEGER NOT NULL DEFAULT 0,
    taught INTEGER,
    revision INTEGER NOT NULL DEFAULT 0,
    editor TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (job, number)
)""",
        """CREATE TABLE marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job INTEGER NOT NULL,
    number INTEGER NOT NULL,
    annotation TEXT NOT NULL, -- a JSON object with the fields of an Annotation
    FOREIGN KEY (job, number) REFERENCES segments (job, number) ON DELETE CASCADE
)""",
        "CREATE INDEX marks_by_segment ON marks (job, number)",
    ),
    [
        (
            "ALTER TABLE jobs ADD COLUMN has_states INTEGER NOT NULL DEFAULT 0",
            f"ALTER TABLE segments ADD COLUMN author TEXT NOT NULL DEFAULT '{Author.PERSON}'",
            f"ALTER TABLE segments ADD COLUMN review INTEGER NOT NULL DEFAULT {Review.TRANSLATED}",
            "ALTER TABLE segments ADD COLUMN percent INTEGER",
        )
    ],
)


@dataclass(frozen=True)
class Row:
    """The stored state of one segment of a document."""

    number: int  # from 1
    source: str
    file_translation: str | None  # None if the engine drafts the segment
    draft: str | None  # stored at the first edit or mark; while None, each read translates again
    text: str | None  # the user's translation
    is_confirmed: bool
    seconds: float  # editing time
    edits: int  # character edit distance from `draft` to `text`
    correction_id: int | None  # the memory segment that the confirmation created
    revision: int
    editor: str  # id of the client that wrote `revision`
    author: str = Author.PERSON  # with `review` and `percent`, the `SegmentState` of `file_translation`
    review: int = Review.TRANSLATED
    percent: int | None = None

    @property
    def state(self) -> State:
        """Return the editing state, derived from the stored text and review level."""
        if self.is_confirmed:
            return "confirmed"
        if self.text not in (None, self.file_translation):
            return "edited"
        if self.file_translation is None:
            return "draft"
        return "given" if self.review >= Review.TRANSLATED else "unreviewed"


def create_row(number: int, unit: Unit, retranslate: bool = False) -> Row:
    """Return the unedited row of `unit`. `retranslate` discards its translation unless that is confirmed."""
    file_translation, state = None if unit.needs_draft(retranslate) else unit.translation, unit.state
    unedited = None, None, False, 0.0, 0, None, 0, ""
    return Row(
        number, unit.source, file_translation, *unedited, state.author, state.review, state.match_percent
    )


def list_undrafted_sources(rows: Sequence[Row], contexts: Mapping[int, Context]) -> list[tuple[str, Context]]:
    """Return the distinct sources of `rows` that need a draft. `contexts` is keyed by row number."""
    pending = (row for row in rows if row.draft is None and row.file_translation is None)
    return list(dict.fromkeys((row.source, contexts.get(row.number, NO_CONTEXT)) for row in pending))


@dataclass(frozen=True)
class Job:
    """An uploaded document, with its progress and editing statistics."""

    id: int
    name: str
    created: float
    segments: int
    done: int  # confirmed, or confirmed in the file and unchanged
    confirmed: int
    unchanged: int  # confirmed without edits
    seconds: float  # editing time
    edits: int  # character edit distance, summed over the confirmed segments
    characters: int  # total length of the confirmed segments


@dataclass(frozen=True)
class Mark:
    """An MQM error annotation on one segment."""

    id: int
    number: int  # segment number
    error: Annotation


_COLUMN_BY_FIELD = {"file_translation": "given", "correction_id": "taught"}  # where the names differ
_COLUMNS = ", ".join(_COLUMN_BY_FIELD.get(field.name, field.name) for field in fields(Row))
_IS_DONE = f"""(is_confirmed OR
(given IS NOT NULL AND review >= {Review.TRANSLATED} AND coalesce(text, given) = given))"""
_JOBS_QUERY = f"""SELECT id, name, created, count(*), sum({_IS_DONE}), sum(is_confirmed),
sum(is_confirmed AND NOT edits), sum(seconds), sum(is_confirmed * edits),
sum(is_confirmed * length(coalesce(text, '')))
FROM jobs JOIN segments ON job = id"""


class JobStore:
    """The jobs of the engine in `engine_directory`. An unknown job id raises NotFoundError."""

    def __init__(self, engine_directory: Path) -> None:
        (engine_directory / JOBS_NAME).touch(mode=0o600)
        self._db = Database(engine_directory / JOBS_NAME, _SCHEMA)
        self.context_cache: dict[int, dict[int, Context]] = {}  # by job id and row number

    def open_transaction(self) -> AbstractContextManager[None]:
        """Return a context manager that makes the enclosed writes atomic."""
        return self._db.open_transaction()

    def add_job(
        self,
        name: str,
        content: bytes,
        encoding: str | None,
        units: Sequence[Unit],
        retranslate: bool = False,
    ) -> int:
        """Store the file `name` with its `content` and a row for each of `units`, and return the job id."""
        with self.open_transaction():
            insert = "INSERT INTO jobs (name, created, encoding, content, has_states) VALUES (?, ?, ?, ?, 1)"
            self._db.execute(insert, name, time.time(), encoding, content)
            job = self._db.query_integer("SELECT last_insert_rowid()")
            rows = (create_row(number, unit, retranslate) for number, unit in enumerate(units, 1))
            self._db.execute_many(
                f"INSERT INTO segments (job, {_COLUMNS}) VALUES (?{', ?' * len(fields(Row))})",
                ((job, *vars(row).values()) for row in rows),
            )
        return job

    def list_jobs_without_states(self) -> list[int]:
        """Return the ids of the jobs that were stored in format 1 and are not upgraded yet."""
        return [job for (job,) in self._db.execute("SELECT id FROM jobs WHERE NOT has_states")]

    def set_has_states(self, job: int) -> None:
        """Record that `job` has been upgraded."""
        self._db.execute("UPDATE jobs SET has_states = 1 WHERE id = ?", job)

    def list_jobs(self) -> list[Job]:
        """Return all jobs, newest first."""
        return [Job(*row) for row in self._db.execute(f"{_JOBS_QUERY} GROUP BY id ORDER BY id DESC")]

    def get_job(self, job: int) -> Job:
        """Return the job with id `job`."""
        return Job(*self._query_job(f"{_JOBS_QUERY} WHERE id = ? GROUP BY id", job))

    def read_file(self, job: int) -> tuple[str, bytes, str | None]:
        """Return the name, content and encoding of the file of `job`."""
        return tuple(self._query_job("SELECT name, content, encoding FROM jobs WHERE id = ?", job))

    def delete_job(self, job: int) -> None:
        """Delete `job` with its rows and marks, and erase their text from the database file."""
        self._query_job("SELECT id FROM jobs WHERE id = ?", job)
        self._db.execute("DELETE FROM jobs WHERE id = ?", job)
        self.context_cache.pop(job, None)
        self._db.execute("VACUUM")  # pages that were rearranged may hold stale copies

    def list_rows(self, job: int, first: int = 1, count: int = -1) -> list[Row]:
        """Return `count` rows of `job`, starting at number `first`. A `count` of -1 means all."""
        self._query_job("SELECT id FROM jobs WHERE id = ?", job)
        query = f"SELECT {_COLUMNS} FROM segments WHERE job = ? AND number >= ? ORDER BY number LIMIT ?"
        return [Row(*row) for row in self._db.execute(query, job, first, count)]

    def get_row(self, job: int, number: int) -> Row:
        """Return row `number` of `job`, or raise NotFoundError."""
        for row in self.list_rows(job, number, 1):
            return row
        raise NotFoundError(f"The document has no segment {number}. Reload it.")

    def update_row(self, job: int, row: Row) -> None:
        """Overwrite the stored row of `job` that has the number of `row`."""
        values = tuple(vars(row).values())
        update = f"UPDATE segments SET ({_COLUMNS}) = ({', '.join('?' * len(values))})"
        self._db.execute(f"{update} WHERE job = ? AND number = ?", *values, job, row.number)

    def find_next_unfinished(self, job: int, after: int) -> int | None:
        """Return the first unfinished segment number of `job` after `after`, wrapping around, or None."""
        query = f"SELECT number FROM segments WHERE job = ? AND NOT {_IS_DONE} ORDER BY number <= ?, number"
        return next((row[0] for row in self._db.execute(f"{query} LIMIT 1", job, after)), None)

    def list_marks(self, job: int, first: int, last: int) -> list[Mark]:
        """Return the marks of `job` on segments `first` to `last` inclusive, oldest first."""
        query = (
            "SELECT id, number, annotation FROM marks WHERE job = ? AND number BETWEEN ? AND ? ORDER BY id"
        )
        rows = self._db.execute(query, job, first, last)
        return [Mark(mark_id, number, Annotation(**json.loads(error))) for mark_id, number, error in rows]

    def add_mark(self, job: int, number: int, error: Annotation) -> None:
        """Store `error` as a mark on segment `number` of `job`."""
        insert = "INSERT INTO marks (job, number, annotation) VALUES (?, ?, ?)"
        self._db.execute(insert, job, number, json.dumps(asdict(error)))

    def delete_mark(self, job: int, number: int, mark_id: int) -> None:
        """Delete the mark `mark_id` from segment `number` of `job`, if it exists."""
        self._db.execute("DELETE FROM marks WHERE job = ? AND number = ? AND id = ?", job, number, mark_id)

    def _query_job(self, query: str, job: int) -> Any:
        for row in self._db.execute(query, job):
            return row
        raise NotFoundError(f"There is no document {job}. It may have been deleted.")
