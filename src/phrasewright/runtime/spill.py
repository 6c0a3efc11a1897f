"""Arrays in memory-mapped files, which the operating system can page out and processes can share.

A file holds one value: nested tuples, named tuples, lists and dictionaries of arrays and JSON values. Its
layout is the arrays' bytes, the value's tagged JSON tree, the tree's length, and a checksum of all those.
"""

import json
import mmap
import struct
import sys
import zlib
from ast import literal_eval
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from phrasewright.kernels.arrays import Array
from phrasewright.runtime.records import flatten_record, rebuild_tagged_record

_ALIGNMENT = 64
# By default each mapping holds a duplicate of its file descriptor. Windows has `trackfd` only from
# Python 3.15, and no low limit on handles.
_MMAP_OPTIONS: dict[str, Any] = {} if sys.platform == "win32" else {"trackfd": False}
_UINT64 = struct.Struct("<Q")


class ArrayLocation(NamedTuple):
    """The file, byte offset, dtype and shape of a stored array."""

    path: Path
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]


class _Mapping(mmap.mmap):
    path: Path


_mappings = WeakValueDictionary[tuple[Path, int, int], _Mapping]()
_mappings_lock = Lock()


def _get_mapping(path: Path) -> _Mapping:
    """Return the shared mapping of `path`. Several mappings would count its pages as resident repeatedly."""
    status = path.stat()
    key = path, status.st_ino, status.st_size
    with _mappings_lock:
        if (mapping := _mappings.get(key)) is None:
            with path.open("rb") as file:
                # Copy-on-write, because Numba would compile every kernel a second time for read-only arrays.
                mapping = _mappings[key] = _Mapping(
                    file.fileno(), 0, access=mmap.ACCESS_COPY, **_MMAP_OPTIONS
                )
            mapping.path = path
    return mapping


def map_array(location: ArrayLocation) -> Array:
    """Return the array mapped at `location`. Do not write to it: `release_pages` discards modifications."""
    if not all(location.shape):
        return np.zeros(location.shape, location.dtype)
    return np.ndarray(location.shape, location.dtype, _get_mapping(location.path), location.offset)


def get_array_location(array: Array) -> ArrayLocation | None:
    """Return the location of `array`, or None unless it is a contiguous part of a mapped file."""
    owner: object = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if not (isinstance(owner, _Mapping) and array.flags.c_contiguous):
        return None
    offset = array.ctypes.data - np.frombuffer(owner, np.uint8).ctypes.data
    return ArrayLocation(owner.path, offset, array.dtype, array.shape)


def release_pages() -> None:
    """Release the resident pages of all mapped files. Windows has no such call, and does it automatically."""
    if sys.platform != "win32":
        with _mappings_lock:
            mappings = list(_mappings.values())
        for mapping in mappings:
            mapping.madvise(mmap.MADV_DONTNEED)


def get_array_bytes(array: Array) -> memoryview:
    """Return the bytes of `array` in C order, copying only if it is not contiguous."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def write_value(path: Path, value: object) -> None:
    """Write `value` to the file at `path`."""
    with path.open("wb") as file:
        checksum = 0

        def write_bytes(data: bytes | memoryview) -> None:
            nonlocal checksum
            file.write(data)
            checksum = zlib.crc32(data, checksum)

        def write_array(_key_path: str, array: Array) -> list[Any]:
            write_bytes(bytes(-file.tell() % _ALIGNMENT))
            descriptor = [file.tell(), str(array.dtype) if array.dtype.names else repr(array.dtype.str)]
            write_bytes(get_array_bytes(array))
            return [*descriptor, array.shape]

        tree = json.dumps(flatten_record(value, write_array, tagged=True)).encode()
        write_bytes(tree + _UINT64.pack(len(tree)))
        file.write(_UINT64.pack(checksum))


def read_value(path: Path) -> Any:
    """Return the value that `write_value` stored at `path`, with its arrays memory-mapped."""
    content = _get_mapping(path)
    end = len(content) - 2 * _UINT64.size
    tree = json.loads(content[end - _UINT64.unpack_from(content, end)[0] : end])
    return rebuild_tagged_record(tree, partial(_map_described_array, path))


def is_intact(path: Path) -> bool:
    """Return whether the file at `path` exists and matches its checksum."""
    if not path.is_file() or path.stat().st_size < 2 * _UINT64.size:
        return False
    content = memoryview(_get_mapping(path))
    return _UINT64.pack(zlib.crc32(content[: -_UINT64.size])) == content[-_UINT64.size :]


def count_array_bytes(value: object) -> int:
    """Return the total size in bytes of the arrays in `value`."""
    sizes: list[int] = []
    flatten_record(value, lambda _key_path, array: sizes.append(array.nbytes), tagged=True)
    return sum(sizes)


def _map_described_array(path: Path, descriptor: list[Any]) -> Array:
    """Return the array in `path` at the offset, and with the dtype and shape, that `descriptor` lists."""
    offset, dtype_literal, shape = descriptor
    dtype = np.dtype(literal_eval(dtype_literal))
    if dtype.hasobject:
        raise ValueError(f"{path} contains an array with an object dtype")
    return map_array(ArrayLocation(path, offset, dtype, tuple(shape)))
