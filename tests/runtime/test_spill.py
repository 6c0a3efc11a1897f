import numpy as np
import pytest

from phrasewright.backends.phrase.table.table import ENTRY
from phrasewright.corpus.sentences import Sentences
from phrasewright.errors import ClusterError
from phrasewright.runtime import spill
from phrasewright.runtime.cluster import Cluster


@pytest.fixture
def path(tmp_path):
    entries = np.zeros(3, ENTRY)
    entries["scores"] = 0.5
    value = Sentences.from_lists([[1, 2], [3]]), {"a": entries, "b": [np.zeros((0, 2))]}, ["é"], (1.5, None)
    spill.write_value(tmp_path / "file", value)
    return tmp_path / "file"


def test_a_value_round_trips_with_its_types(path):
    text, arrays_by_name, words, scalars = spill.read_value(path)
    spill.release_pages()
    assert (type(text), text.words.tolist(), text.offsets.tolist()) == (Sentences, [1, 2, 3], [0, 2, 3])
    assert (
        arrays_by_name["a"].dtype,
        arrays_by_name["a"].dtype.isalignedstruct,
        arrays_by_name["a"]["scores"].sum(),
    ) == (
        ENTRY,
        True,
        6,
    )
    assert (arrays_by_name["b"][0].shape, words, scalars) == ((0, 2), ["é"], (1.5, None))


@pytest.mark.parametrize("corrupt", [lambda data: data[:-1], lambda data: b"x" + data[1:], lambda data: b""])
def test_corruption_is_detected(path, corrupt):
    (corrupt_path := path.with_name("damaged")).write_bytes(corrupt(path.read_bytes()))
    assert (spill.is_intact(path), spill.is_intact(corrupt_path)) == (True, False)


def test_a_mapped_array_reaches_a_worker_as_its_location(path, dask_cluster):
    words = spill.read_value(path)[0].words
    with Cluster(dask_cluster.address, path.parent) as cluster:
        assert list(cluster.stream(np.sum, [words[1:], words[::2], words + 1])) == [5, 4, 9]
        mapped, copied = cluster.stream(spill.get_array_location, [words[1:], words.copy()])
    assert (mapped.path, mapped.offset, copied) == (path, 4, None)


def test_workers_must_share_the_directory_and_have_the_same_code(tmp_path, dask_cluster, monkeypatch):
    with pytest.raises(ClusterError, match="cannot see"):
        Cluster(dask_cluster.address, tmp_path / "missing")
    monkeypatch.setattr("phrasewright.runtime.cluster.compute_code_hash", lambda: "other")
    with pytest.raises(ClusterError, match="another version"):
        Cluster(dask_cluster.address, tmp_path)
