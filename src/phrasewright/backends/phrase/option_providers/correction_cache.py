"""A disk cache of compiled corrections, stored with the model that aligned them. It can be rebuilt."""

import json
import sqlite3
import zlib
from array import array
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property
from typing import NamedTuple

from phrasewright.adaptation.linking import Linker
from phrasewright.backends.phrase.decoder.decoder import Decoder
from phrasewright.backends.phrase.model import Model
from phrasewright.backends.phrase.option_providers.compiled_correction import compile_correction
from phrasewright.backends.phrase.option_providers.example import TargetToken
from phrasewright.storage.memory import StoredSegment

_FILE_NAME = "lessons.sqlite"
_VERSION = 1  # raise it whenever `compile_correction` gives other results
_BUSY_TIMEOUT_SECONDS = 0.2
_SCHEMA = "CREATE TABLE IF NOT EXISTS lessons (segment INTEGER PRIMARY KEY, checksum, source, words, tokens)"


class PackedCorrection(NamedTuple):
    """A compiled correction, serialised as the three columns of a cache row."""

    source: bytes  # SOURCE_TOKEN records
    words: bytes  # the target word ids, as int32
    tokens: bytes  # the target tokens, as JSON

    def unpack_tokens(self) -> list[TargetToken]:
        """Return the target tokens."""
        return json.loads(self.tokens)


class CorrectionCache:
    """The cache of compiled corrections for one model."""

    def __init__(self, model: Model, linker: Linker) -> None:
        self._model, self._linker = model, linker
        self._path = model.directory and model.directory / _FILE_NAME
        sizes = len(model.source.vocabulary), len(model.target.vocabulary), len(model.arrays.table.entries)
        self._seed = zlib.crc32(repr((_VERSION, sizes)).encode())

    def load_or_compile(self, segments: Sequence[StoredSegment]) -> list[PackedCorrection]:
        """Return the packed form of each of `segments`, compiling and storing those that are not cached."""
        rows = {}
        if segments and self._path and self._path.exists():
            with suppress(sqlite3.Error), self._open_connection() as database:
                query = "SELECT * FROM lessons WHERE segment IN (SELECT value FROM json_each(?))"
                ids = json.dumps([segment.id for segment in segments])
                rows = {row[0]: row for row in database.execute(query, [ids])}
        results, new_rows = [], []
        for segment in segments:
            _, checksum, *parts = rows.get(segment.id, (0, None, b"", b"", b""))
            if checksum != self._compute_checksum(segment, packed := PackedCorrection(*parts)):
                packed = self._compile_segment(segment)
                new_rows.append((segment.id, self._compute_checksum(segment, packed), *packed))
            results.append(packed)
        if new_rows and self._path:
            # A read-only, locked or damaged file is left as it is, and the corrections are compiled again.
            with suppress(sqlite3.Error), self._open_connection() as database, database:
                database.execute(_SCHEMA)
                database.executemany("REPLACE INTO lessons VALUES (?, ?, ?, ?, ?)", new_rows)
        return results

    @cached_property
    def _decoder(self) -> Decoder:
        model = self._model
        return Decoder(model.arrays, model.weights, model.search, 1, model.weights == model.sorted_for)

    def _compile_segment(self, segment: StoredSegment) -> PackedCorrection:
        source, target = compile_correction(segment, self._model, self._linker, self._decoder)
        words = array("i", [token[0] for token in target])
        return PackedCorrection(source.tobytes(), words.tobytes(), json.dumps(target).encode())

    def _compute_checksum(self, segment: StoredSegment, packed: PackedCorrection) -> int:
        """Return a value that changes with the model, the segment's text, or damage to the row."""
        checksum = self._seed
        for part in (f"{segment.source}\0{segment.target}".encode(errors="replace"), *packed):
            checksum = zlib.crc32(part if isinstance(part, bytes) else b"", checksum)
        return checksum

    def _open_connection(self) -> closing[sqlite3.Connection]:
        """Return a connection that never waits for the disk, as each row has a checksum."""
        database = sqlite3.connect(str(self._path), timeout=_BUSY_TIMEOUT_SECONDS)
        database.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        return closing(database)
