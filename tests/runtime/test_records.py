import json
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
import pytest

from phrasewright.kernels.arrays import Array, Ints, Records
from phrasewright.runtime import records
from phrasewright.runtime.records import StorageKey


class Table(NamedTuple):
    counts: Annotated[Ints, StorageKey("old_counts")]
    rows: Records
    scale: float = 1.0


@dataclass
class Model:
    table: Annotated[Table, StorageKey("old_table")]
    layers: dict[str, tuple[Array, ...]]
    labels: list[str]
    bias: Array | None


TABLE = Table(np.arange(2, dtype=np.int32), np.zeros(1), 0.5)
MODEL = Model(TABLE, {"hidden": (np.ones(3),)}, ["a"], None)
TREE = {
    "old_table": {"old_counts": "old_table.old_counts", "rows": "old_table.rows", "scale": 0.5},
    "layers": {"hidden": ["layers.hidden.0"]},
    "labels": ["a"],
    "bias": None,
}


def test_flattening_uses_storage_keys():
    assert records.flatten_record(MODEL, lambda key_path, _array: key_path) == TREE


def test_rebuilding_restores_field_names_and_types():
    arrays = records.collect_arrays(MODEL)
    assert records.rebuild_record(TREE, Model, lambda key_path, _reference: arrays[key_path]) == MODEL


def test_only_a_field_with_a_default_may_be_absent():
    def rebuild_table(**tree):
        return records.rebuild_record(tree, Table, lambda _key_path, reference: reference)

    assert rebuild_table(old_counts=1, rows=2) == Table(1, 2, 1.0)
    with pytest.raises(KeyError, match="old_counts"):
        rebuild_table(counts=1, rows=2)


def test_a_tagged_tree_is_rebuilt_without_annotations():
    tree = records.flatten_record({"a": [TABLE]}, lambda _key_path, array: array.tolist(), tagged=True)
    (table,) = records.rebuild_tagged_record(json.loads(json.dumps(tree)), tuple)["a"]
    assert (type(table), table) == (Table, ((0, 1), (0.0,), 0.5))


def test_stored_fields_round_trip():
    stored = records.get_stored_fields(TABLE)
    assert list(stored) == ["old_counts", "rows", "scale"]
    assert records.build_from_stored_fields(Table, stored) == TABLE
