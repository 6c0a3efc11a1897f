"""Single-pass deduplication of the rows of a matrix."""

import numpy as np

from phrasewright.kernels.arrays import Array, Ints
from phrasewright.kernels.hashing import ABSENT, HashTable, claim_slot, create_hash_table, mix_hash
from phrasewright.kernels.jit import kernel


def index_unique_rows(rows: Array) -> tuple[Ints, Ints]:
    """Return an id for each row of the integer matrix `rows`, and the first row index of each id.

    Ids are assigned in order of appearance. Rows are compared by a 64-bit hash.
    """
    row_ids, first_indices = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    count = _index_unique_rows(
        np.ascontiguousarray(rows).view(np.int32),
        create_hash_table(len(rows) * 2 // 3 + 1),
        row_ids,
        first_indices,
    )
    return row_ids, first_indices[:count]


@kernel
def _index_unique_rows(rows: Ints, table: HashTable, row_ids: Ints, first_indices: Ints) -> int:
    count = 0
    for index, row in enumerate(rows):
        key = 0
        for value in row:
            key = mix_hash(key + 1, value)
        slot = claim_slot(table, key)
        if slot.value == ABSENT:
            slot.value, first_indices[count] = count, index
            count += 1
        row_ids[index] = slot.value
    return count
