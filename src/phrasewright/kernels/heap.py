"""A binary max-heap of (priority, item) pairs, each packed into one int64.

`heap[0]` is the size, and the entries follow it. Equal priorities are popped in item order.
"""

from phrasewright.kernels.arrays import Longs
from phrasewright.kernels.intrinsics import get_float_bits
from phrasewright.kernels.jit import i64, inlined

_ITEM_MASK = 0xFFFFFFFF


@inlined
def push(heap: Longs, priority: float, item: int) -> None:
    """Insert `item` into `heap` with the float32 `priority`."""
    bits = i64(get_float_bits(priority))
    # Negative floats sort backwards as integers, so their magnitude bits are flipped.
    entry = (bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32 | (_ITEM_MASK - item)
    heap[0] += 1
    _sift_up(heap, heap[0], entry)


@inlined
def _sift_up(heap: Longs, hole: int, entry: int) -> None:
    while hole > 1 and heap[hole >> 1] < entry:
        heap[hole] = heap[hole >> 1]
        hole >>= 1
    heap[hole] = entry


@inlined
def pop(heap: Longs) -> int:
    """Remove the entry with the highest priority from `heap` and return its item."""
    top, size = heap[1], heap[0]
    heap[0] = size - 1
    # Sift the hole down to a leaf without an unpredictable branch, then sift the last entry up from there.
    hole = 1
    while 2 * hole < size:
        child = 2 * hole + (heap[2 * hole + 1] > heap[2 * hole])
        heap[hole] = heap[child]
        hole = child
    _sift_up(heap, hole, heap[size])
    return _ITEM_MASK - (top & _ITEM_MASK)
