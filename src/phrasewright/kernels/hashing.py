"""A linear-probing hash table from 64-bit keys to integers that is cleared in constant time."""

from typing import NamedTuple

import numpy as np

from phrasewright.kernels.arrays import Longs, Record, Records
from phrasewright.kernels.jit import i64, inlined

ABSENT = -1
_SLOT = np.dtype([("key", np.int64), ("value", np.int32), ("generation", np.int32)], align=True)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class HashTable(NamedTuple):
    """The buffers of a hash table."""

    slots: Records  # the length is a power of two
    generation: Longs  # [1]; a slot of any other generation is empty


def create_hash_table(capacity: int) -> HashTable:
    """Return an empty table for at most `capacity` keys between two calls of `clear_table`."""
    return HashTable(np.zeros(1 << (2 * capacity).bit_length(), _SLOT), np.ones(1, np.int64))


@inlined
def mix_hash(state: int, value: int) -> int:
    """Return the 64-bit hash of `state` and `value`, which is injective in `value` for a given `state`."""
    product = (np.uint64(state) ^ np.uint64(value)) * _GOLDEN_RATIO
    return i64(product ^ (product >> np.uint64(32)))


@inlined
def clear_table(table: HashTable) -> None:
    """Remove all keys from `table` by incrementing its generation."""
    table.generation[0] += 1
    if table.generation[0] == 1 << 31:
        table.generation[0] = 1
        for slot in table.slots:
            slot.generation = 0


@inlined
def _probe_slot(table: HashTable, key: int) -> Record:
    mask = len(table.slots) - 1
    index = mix_hash(1, key) & mask
    while table.slots[index].generation == table.generation[0] and table.slots[index].key != key:
        index = (index + 1) & mask
    return table.slots[index]


@inlined
def get_value(table: HashTable, key: int) -> int:
    """Return the value of `key` in `table`, or ABSENT."""
    slot = _probe_slot(table, key)
    return slot.value if slot.generation == table.generation[0] else ABSENT


@inlined
def claim_slot(table: HashTable, key: int) -> Record:
    """Return the slot of `key`, whose `value` the caller may set.

    A new key is inserted with the value ABSENT.
    """
    slot = _probe_slot(table, key)
    if slot.generation != table.generation[0]:
        slot.generation = table.generation[0]
        slot.key = key
        slot.value = ABSENT
    return slot
