import pytest

from phrasewright.storage.database import Database
from phrasewright.workbench.job_store import JobStore

SYNCHRONOUS_EXTRA = 3


@pytest.mark.parametrize(
    "open_database",
    [lambda directory: Database(directory / "memory.sqlite"), lambda directory: JobStore(directory)._db],
    ids=["memory", "documents"],
)
def test_new_and_reopened_databases_sync_the_journal_deletion(tmp_path, open_database):
    for _ in range(2):
        with open_database(tmp_path) as database:
            assert database.query_integer("PRAGMA synchronous") == SYNCHRONOUS_EXTRA
            assert database.query_integer("PRAGMA fullfsync") == 1
