"""The SQLite file that holds all of the user's data: its schema, transactions and errors."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple, Self

from phrasewright.errors import EngineError, InputError, detect_descriptor_shortage

SCHEMA_VERSION = 1
CREATE_SOURCE_INDEX = "CREATE INDEX IF NOT EXISTS segments_by_source ON segments (source_crc)"

_BUSY_TIMEOUT_SECONDS = 30
_SCHEMA_STATEMENTS = (
    """CREATE TABLE origins (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
)""",
    """CREATE TABLE segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- in order of arrival, and never reused
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    origin INTEGER NOT NULL REFERENCES origins (id), -- where the pair first came from
    date REAL NOT NULL, -- seconds since 1970, UTC
    source_crc INTEGER NOT NULL, -- of the trimmed, composed source: finds it without a copy of the text
    metadata TEXT -- a JSON object
)""",
    CREATE_SOURCE_INDEX,
    """CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER NOT NULL REFERENCES segments (id) ON DELETE CASCADE,
    lesson INTEGER NOT NULL, -- the undo group: corrections that were added together
    date REAL NOT NULL,
    is_new INTEGER NOT NULL, -- whether undoing it deletes the segment
    replaced TEXT -- the target that undoing it brings back
)""",
    "CREATE INDEX corrections_by_segment ON corrections (segment)",
    """CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER NOT NULL -- altered or deleted; tells running processes what to read again
)""",
    *(
        f"CREATE TRIGGER {table}_{event.lower()} AFTER {event} ON {table} "
        f"BEGIN INSERT INTO changes (segment) VALUES ({segment}); END"
        for table, event, segment in (
            ("segments", "UPDATE", "old.id"),
            ("segments", "DELETE", "old.id"),
            ("corrections", "INSERT", "new.segment"),
            ("corrections", "DELETE", "old.segment"),
        )
    ),
    """CREATE TABLE concepts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entry TEXT NOT NULL, -- a JSON object with the fields of a Concept
    date REAL NOT NULL -- of its last change
)""",
)
_RESTORE_HINT = "Restore it from a backup."
_ERROR_HINTS = {
    sqlite3.SQLITE_BUSY: "Wait for the other program that is using it, then try again.",
    sqlite3.SQLITE_CANTOPEN: "Check that it exists and that you may open it.",
    sqlite3.SQLITE_FULL: "Free some disk space, then try again.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space, then try again.",
    sqlite3.SQLITE_READONLY: "Check that you may write to it and to its directory.",
}


class Schema(NamedTuple):
    """The definition of one type of SQLite file."""

    name: str  # of the file type, for error messages
    signature: bytes  # four bytes that distinguish it from other SQLite files
    version: int
    statements: Sequence[str]  # create version 1
    migrations: Sequence[Sequence[str]] = ()  # the statements that lead to version 2, 3, ...


_MEMORY_SCHEMA = Schema("memory", b"PhWr", SCHEMA_VERSION, _SCHEMA_STATEMENTS)


class Database:
    """A connection to the SQLite file at `path`, which is created if it is missing.

    Any number of threads and processes may share the file.
    """

    def __init__(self, path: str | Path, schema: Schema = _MEMORY_SCHEMA) -> None:
        self._path, self._lock = Path(path), RLock()
        with self._convert_errors():
            self._connection = sqlite3.connect(
                self._path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
            )
        try:
            self._initialise_schema(schema)
        except EngineError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_db"):
            self.close()

    def close(self) -> None:
        """Close the connection. Every committed transaction is already on disk."""
        self._connection.close()

    def execute(self, query: str, *parameters: object) -> list[Any]:
        """Execute `query` with `parameters` and return all result rows."""
        with self._lock, self._convert_errors():
            return self._connection.execute(query, parameters).fetchall()

    def query_integer(self, query: str, *parameters: object) -> int:
        """Execute `query` with `parameters` and return its first value, or 0 if that is NULL."""
        return int(self.execute(query, *parameters)[0][0] or 0)

    def get_revision(self) -> tuple[int, int]:
        """Return a value that changes whenever any process modifies the file."""
        with self._lock:
            return self.query_integer("PRAGMA data_version"), self._connection.total_changes

    def execute_many(self, statement: str, rows: Iterator[Sequence[object]]) -> None:
        """Execute `statement` once for each of the parameter `rows`."""
        with self._lock, self._convert_errors():
            self._connection.executemany(statement, rows)

    @contextmanager
    def open_transaction(self, *, writes: bool = True) -> Iterator[None]:
        """Run the block atomically and in isolation. A nested transaction joins the outer one.

        If `writes` is true, the write lock is acquired at once.
        """
        with self._lock, self._convert_errors():
            if self._connection.in_transaction:
                yield
                return
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield

    def _initialise_schema(self, schema: Schema) -> None:
        """Create the tables of `schema` in an empty file. Raise EngineError for any other schema."""
        # A commit deletes the journal. Only EXTRA syncs the directory afterwards, so that a power cut cannot
        # restore the journal and roll the commit back. On macOS, only fullfsync flushes the drive's cache.
        self.execute("PRAGMA synchronous = EXTRA")
        self.execute("PRAGMA fullfsync = ON")
        signature = int.from_bytes(schema.signature)
        if self._is_empty():
            with self.open_transaction():
                if self._is_empty():  # Another process may have acquired the lock first.
                    for statement in schema.statements:
                        self.execute(statement)
                    self.execute(f"PRAGMA application_id = {signature}")
                    self.execute("PRAGMA user_version = 1")
        if self.query_integer("PRAGMA application_id") == signature:
            self._migrate_schema(schema)
        application_id, version = (
            self.query_integer("PRAGMA application_id"),
            self.query_integer("PRAGMA user_version"),
        )
        if version > schema.version:
            raise EngineError(
                f"{self._path} has format {version}, but this version reads format {schema.version}. "
                "Upgrade Phrasewright."
            )
        if (application_id, version) != (signature, schema.version):
            raise EngineError(
                f"{self._path} is damaged, or is not a Phrasewright {schema.name}. {_RESTORE_HINT}"
            )
        self.execute("PRAGMA foreign_keys = ON")
        self.execute("PRAGMA secure_delete = ON")

    def _migrate_schema(self, schema: Schema) -> None:
        """Apply each migration of `schema` that the file lacks, in a transaction of its own."""
        for version, statements in enumerate(schema.migrations, 1):
            if self.query_integer("PRAGMA user_version") == version:
                with self.open_transaction():
                    if self.query_integer("PRAGMA user_version") == version:  # another process may be first
                        for statement in (*statements, f"PRAGMA user_version = {version + 1}"):
                            self.execute(statement)

    def _is_empty(self) -> bool:
        return not self.query_integer("SELECT count(*) FROM sqlite_master") + self.query_integer(
            "PRAGMA user_version"
        )

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        """Convert SQLite errors in the block to EngineError, and invalid Unicode to InputError."""
        try:
            yield
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object[:60]!r} is not valid Unicode. Retype it.") from error
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            error_hint = _ERROR_HINTS.get(primary_code, f"It is damaged. {_RESTORE_HINT}")
            if primary_code == sqlite3.SQLITE_CANTOPEN:
                error_hint = detect_descriptor_shortage() or error_hint
            raise EngineError(f"{self._path}: {error}. {error_hint}") from error
