"""The translation memory and its SQLite file."""

import shutil
import sqlite3
import time
import zlib
from contextlib import closing, contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.errors import EngineError, InputError
from phrasewright.formats.pair_file import Details
from phrasewright.storage.database import Database
from phrasewright.storage.memory import Memory

TEXT = st.text(st.characters(codec="utf-8"), max_size=4) | st.sampled_from(
    ["", "1", "01", "é", "e\u0301", "\0"]
)


@contextmanager
def open_memory(path):
    with Database(path) as database:
        yield Memory(database)


def read_pairs(memory):
    return memory.read_columns()[1:3]


@pytest.fixture
def memory(path):
    with open_memory(path) as memory:
        yield memory


@pytest.fixture
def path(tmp_path):
    """Return the path of a memory with two pairs."""
    path = tmp_path / "mi año #1%.sqlite"
    with open_memory(path) as memory:
        memory.add_pairs(["Open", "Close"], ["Abrir", "Cerrar"], "menu.tsv")
    return path


def execute_sql(path, query):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def test_only_new_pairs_are_added(path):
    with open_memory(path) as memory:
        assert memory.add_pairs(["Open", "Close"], ["Abrir", "Cerrar"], "copy.tsv") == 0
        assert memory.add_pairs(["Open", "Open", "Open"], ["Abierto", "Abrir", "Abierto"], "menu.tsv") == 1
        assert len(memory) == 3
        assert read_pairs(memory) == (["Open", "Close", "Open"], ["Abrir", "Cerrar", "Abierto"])


def test_schema_stores_each_pair_once_with_origin_and_date(path):
    rows = execute_sql(
        path, "SELECT s.id, source, target, name, date FROM segments s JOIN origins o ON o.id = origin"
    )
    now = pytest.approx(time.time(), abs=600)
    assert rows == [(1, "Open", "Abrir", "menu.tsv", now), (2, "Close", "Cerrar", "menu.tsv", now)]
    assert execute_sql(path, "PRAGMA user_version") == [(1,)]
    assert path.read_bytes().count(b"Close") == 1


@given(st.lists(st.lists(st.tuples(TEXT, TEXT)), max_size=4))
def test_a_memory_is_an_ordered_set_of_exact_pairs(tmp_path_factory, corpora):
    expected = {}
    with open_memory(tmp_path_factory.mktemp("memory") / "m") as memory:
        for pairs in corpora:
            new_pairs = set(pairs) - set(expected)
            assert memory.add_pairs(
                [source for source, _ in pairs], [target for _, target in pairs], "file"
            ) == len(new_pairs)
            expected |= dict.fromkeys(pairs)
        assert list(zip(*read_pairs(memory), strict=True)) == list(expected)


def test_sources_with_equal_checksums_are_distinct(path):
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    with open_memory(path) as memory:
        assert [memory.add_pairs([word], ["x"], "file") for word in ("plumless", "buckeroo")] == [1, 1]


def test_a_failed_add_adds_nothing(path):
    numbers = [str(number) for number in range(1000)]
    with open_memory(path) as memory:
        with pytest.raises(InputError, match="not valid Unicode"):
            memory.add_pairs([*numbers, "x"], [*numbers, "\udc80"], "file")
        with pytest.raises(InputError, match="2 sources but 1 targets"):
            memory.add_pairs(["a", "b"], ["c"], "file")
        assert memory.add_pairs(numbers, numbers, "a\udcf1o.tsv") == 1000
        assert read_pairs(memory)[0] == ["Open", "Close", *numbers]


def test_a_full_disk_loses_nothing(path):
    with open_memory(path) as memory:
        memory._db.execute("PRAGMA max_page_count = 10")
        with pytest.raises(EngineError, match="Free some disk space"):
            memory.add_pairs(["a", "b" * 100_000], ["c", "d"], "file")
        assert len(memory) == 2


def test_a_kill_while_saving_loses_nothing(path, tmp_path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA cache_size = 1")
        db.execute("UPDATE segments SET target = zeroblob(500000)")
        for suffix in ("", "-journal"):
            shutil.copy(f"{path}{suffix}", tmp_path / f"killed{suffix}")
    with open_memory(tmp_path / "killed") as memory:
        assert read_pairs(memory) == (["Open", "Close"], ["Abrir", "Cerrar"])


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda path: execute_sql(path, "PRAGMA user_version = 2"), "format 2.*Upgrade"),
        (lambda path: execute_sql(path, "PRAGMA application_id = 0"), "not a Phrasewright memory"),
        (lambda path: path.write_bytes(b"not a database" * 20), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    ],
)
def test_an_unusable_file_is_rejected_and_unchanged(path, corrupt, message):
    corrupt(path)
    before = path.read_bytes()
    with pytest.raises(EngineError, match=message):
        Database(path)
    assert path.read_bytes() == before


def test_the_newest_correction_outranks_the_newest_import(memory):
    memory.add_pairs(["Save", "Save"], ["Nuevo", "Viejo"], "a.tmx", [Details(date=2000), Details(date=1000)])
    assert memory.exact(" Save ").target == "Nuevo"
    memory.add_pairs(["Save"], ["Viejo"], "b.tmx", [Details(date=3000)])
    assert memory.exact("Save").target == "Viejo"
    memory.learn_pairs([("Save", "Guardar")])
    memory.add_pairs(["Save"], ["Futuro"], "c.tmx", [Details(date=2**33)])
    assert memory.exact("Save").target == "Guardar"
    assert memory.exact("save") is None


def test_a_correction_outranks_one_dated_in_the_future(memory):
    memory.add_pairs(["Save"], ["Futuro"], "c.tmx", [Details(date=2**33, is_correction=True)])
    memory.learn_pairs([("Save", "Guardar")])
    assert memory.exact("Save").target == "Guardar"


SOURCES, TARGETS = st.sampled_from(["Open", "Close", "New"]), st.sampled_from(["Abrir", "Cerrar", "Otro"])


@given(
    st.lists(st.lists(st.tuples(SOURCES, TARGETS), min_size=1, max_size=3) | st.tuples(st.just(1), TARGETS))
)
def test_undoing_restores_each_earlier_state(changes):
    def get_state():
        return [
            (segment.id, segment.source, segment.target, segment.precedence) for segment in memory.segments()
        ]

    with open_memory(":memory:") as memory:
        memory.add_pairs(["Open", "Close"], ["Abrir", "Cerrar"], "menu.tsv")
        states = []
        for change in changes:
            states.append(get_state())
            if isinstance(change, list):
                memory.learn_pairs(change)
            else:
                memory.correct(*change)
            source, target = change[-1] if isinstance(change, list) else ("Open", change[1])
            assert memory.exact(source).target == target
        for expected_state in reversed(states):
            memory.undo_correction()
            assert get_state() == expected_state
        with pytest.raises(InputError, match="no correction to undo"):
            memory.undo_correction()


def test_undo_keeps_a_learned_pair_that_was_later_imported(memory):
    memory.learn_pairs([("New", "Nuevo")])
    memory.add_pairs(["New"], ["Nuevo"], "menu.tsv")
    memory.undo_correction()
    assert (memory.exact("New").target, memory.exact("New").is_correction) == ("Nuevo", False)


def test_columns_list_the_pairs_that_a_correction_supersedes(memory):
    memory.learn_pairs([("Open ", "Abra")])
    assert memory.read_columns().superseded_indices == [0]


def test_deletion_is_atomic(memory):
    with pytest.raises(InputError, match="no segment 9"):
        memory.delete_segments([1, 9])
    assert len(memory) == 2
    assert [segment.source for segment in memory.delete_segments([1, 1])] == ["Open"]
    assert [segment.source for segment in memory.segments()] == ["Close"]


def test_an_empty_correction_is_rejected(memory):
    with pytest.raises(InputError, match="empty"):
        memory.learn_pairs([("New", "Nuevo"), ("Old", " ")])
    assert len(memory) == 2
