"""Load a snapshot of an engine's training text, so that other processes may keep changing the memory."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phrasewright.corpus.packed_strings import PackedStrings, encode_strings
from phrasewright.errors import InputError
from phrasewright.kernels.arrays import Array, Flags, Ints, compute_offsets
from phrasewright.runtime.spill import get_array_bytes
from phrasewright.runtime.workers import Workers
from phrasewright.storage import sources
from phrasewright.storage.directory import open_database
from phrasewright.storage.memory import Memory

_BATCH_SIZE = 100_000


class TrainingData(NamedTuple):
    """The memory, dev set, monolingual text and word list of an engine."""

    languages: tuple[str, str]
    sources: PackedStrings
    targets: PackedStrings  # the memory's, followed by monolingual text for the language model
    segment_ids: Ints
    is_replaced: Flags  # by a newer correction
    dev: Sequence[tuple[str, str]]
    word_list: Sequence[str]

    def compute_digest(self, *extra_values: object) -> str:
        """Return a hash of this data and of the JSON-serialisable `extra_values`."""
        digest = hashlib.sha256(
            json.dumps([self.languages, self.dev, self.word_list, *extra_values]).encode()
        )
        for array in (*self.sources[::2], *self.targets[::2], self.segment_ids, self.is_replaced):
            digest.update(get_array_bytes(array))
        return digest.hexdigest()[:32]


def load_training_data(directory: Path, languages: tuple[str, str], workers: Workers) -> TrainingData:
    """Return the training data of the engine in `directory`. Raise InputError if its memory is empty."""

    def iter_batches(memory: Memory) -> Iterator[Sequence[Array]]:
        last_id = 0
        while (batch := memory.read_columns(last_id, _BATCH_SIZE)).segment_ids:
            yield _encode_batch(*batch)
            last_id = batch.segment_ids[-1]
        if not last_id:
            raise InputError("The memory is empty. Give a corpus to train on.")
        yield _encode_batch([], [], sources.load_lines(directory, "text"), [])

    with open_database(directory) as database:
        segment_ids, is_replaced, *columns = workers.concatenate_columns(iter_batches(Memory(database)))
    source, target = (
        PackedStrings.from_offsets(data, workers.spill_if_large(compute_offsets(lengths)))
        for data, lengths in (columns[:2], columns[2:])
    )
    dev, word_list = sources.load_dev_set(directory), sources.load_lines(directory, "words")
    return TrainingData(languages, source, target, segment_ids, is_replaced, dev, word_list)


def _encode_batch(
    segment_ids: list[int], sources: list[str], targets: list[str], replaced: list[int]
) -> list[Array]:
    is_replaced = np.isin(np.arange(len(segment_ids)), replaced)
    return [np.array(segment_ids, np.int32), is_replaced, *encode_strings(sources), *encode_strings(targets)]
