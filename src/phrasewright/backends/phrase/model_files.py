"""The files of a model directory: one memory-mapped .npy file for each array, vocabularies and checksums."""

import json
from collections import defaultdict
from functools import reduce
from operator import getitem
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
from zlib_ng import zlib_ng

from phrasewright.backends.phrase.decoder.model import Models, is_valid_model
from phrasewright.backends.phrase.model import AuxiliaryModels, Model
from phrasewright.corpus.vocabulary import FIRST_WORD, Vocabulary
from phrasewright.errors import EngineError, describe_os_error
from phrasewright.formats.writing import write_atomically
from phrasewright.kernels.arrays import Array
from phrasewright.runtime.records import build_from_stored_fields, get_stored_fields, rebuild_record
from phrasewright.runtime.spill import ArrayLocation, map_array
from phrasewright.runtime.threads import Cores
from phrasewright.segments.language import Language
from phrasewright.segments.style import Style
from phrasewright.settings.search import SearchSettings
from phrasewright.storage.manifest import Manifest, read_manifest, write_json
from phrasewright.storage.paths import get_model_directory
from phrasewright.text.negation import LearnedNegation

_WORDS_FILE, _CHECKSUMS_FILE = "words.json", "checksums.json"
_MISSING_FILE_ERRORS = FileNotFoundError, IsADirectoryError, NotADirectoryError


def save_model(model: Model, cores: Cores, directory: Path) -> None:
    """Write `model` and the checksums of its files to `directory`, in parallel on `cores`."""
    arrays = model.get_named_arrays()

    def save_array(name: str) -> None:
        with write_atomically(directory / f"{name}.npy") as file:
            # Given a real file, NumPy writes through C and misses a disk-full error in the last block.
            np.save(cast(Any, SimpleNamespace(write=file.write)), arrays[name], allow_pickle=False)

    list(cores.stream(save_array, arrays))  # unlike `map`, it leaves no thread writing after a failure
    languages = {
        side: {
            "tokens": language.token_style,
            "openers": sorted(language.sentence_openers),
            "negation": get_stored_fields(language.negation),
            "words": language.vocabulary.words[FIRST_WORD:],
        }
        for side, language in (("source", model.source), ("target", model.target))
    }
    write_json(
        directory / _WORDS_FILE,
        languages | {"style": get_stored_fields(model.style), "sorted_for": model.sorted_for},
    )
    names = [*(f"{name}.npy" for name in arrays), _WORDS_FILE]
    checksums = cores.map(_compute_checksum, [directory / name for name in names])
    write_json(directory / _CHECKSUMS_FILE, dict(zip(names, checksums, strict=True)), indent=0)


def load_model(engine_directory: Path) -> Model:
    """Return the current model of the engine in `engine_directory`. Raise EngineError if it is unusable."""
    manifest = read_manifest(engine_directory)
    if not manifest.model:
        raise EngineError(
            f"The training of {engine_directory} did not finish. Run `phrasewright train {engine_directory}`."
        )
    try:
        return _load_directory(get_model_directory(engine_directory, manifest.model), manifest)
    except (OSError, EOFError, ValueError, TypeError, LookupError, AttributeError) as error:
        if isinstance(error, OSError) and not isinstance(error, _MISSING_FILE_ERRORS):
            raise EngineError(
                f"The model in {engine_directory} cannot be opened: {describe_os_error(error)}"
            ) from error
        if read_manifest(engine_directory).model != manifest.model:
            return load_model(engine_directory)  # a training replaced the model while it was being opened
        raise EngineError(
            f"The model in {engine_directory} cannot be used ({error}). "
            f"Rebuild it with `phrasewright train {engine_directory}`."
        ) from error


def _compute_checksum(path: Path) -> int:
    return zlib_ng.crc32(map_array(ArrayLocation(path, 0, np.dtype(np.uint8), (path.stat().st_size,))).data)


def _verify_checksums(directory: Path) -> set[str]:
    """Return the names in checksums.json, or raise ValueError if one of those files has changed.

    A changed score passes every structural check, and makes the translations wrong.
    """
    try:
        expected = dict(json.loads((directory / _CHECKSUMS_FILE).read_bytes()))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{_CHECKSUMS_FILE} is damaged") from error
    actual = Cores().map(_compute_checksum, [directory / name for name in expected])
    for name, checksum in zip(expected, actual, strict=True):
        if checksum != expected[name]:
            raise ValueError(f"{name} has changed since it was written")
    return set(expected)


def _require_verified(path: Path, verified_names: set[str]) -> Path:
    """Return `path`, or raise ValueError if its checksum was not verified."""
    if path.name not in verified_names:
        raise ValueError(f"{_CHECKSUMS_FILE} does not list {path.name}")
    return path


def _load_directory(directory: Path, manifest: Manifest) -> Model:
    model_version = (
        f"{manifest.source} {manifest.target} {manifest.model} {(directory / _WORDS_FILE).stat().st_mtime_ns}"
    )
    verified_names = _verify_checksums(directory)
    words = json.loads(_require_verified(directory / _WORDS_FILE, verified_names).read_bytes())
    source, target = (
        Language(
            code,
            side["tokens"],
            Vocabulary(side["words"]),
            frozenset(side["openers"]),
            build_from_stored_fields(LearnedNegation, side.get("negation", {})),
        )
        for code, side in ((manifest.source, words["source"]), (manifest.target, words["target"]))
    )
    arrays, extras = (
        _map_record(directory, verified_names, Models),
        _map_record(directory, verified_names, AuxiliaryModels),
    )
    sizes = len(source.vocabulary), len(target.vocabulary)
    if not (
        is_valid_model(arrays, *sizes)
        and extras.is_valid(*sizes)
        and extras.segments.is_valid(len(arrays.table.words))
    ):
        raise ValueError("its arrays do not fit together")
    style, search = build_from_stored_fields(Style, words["style"]), SearchSettings(**manifest.search)
    return Model(
        source,
        target,
        style,
        arrays,
        manifest.weights,
        search,
        words["sorted_for"],
        extras,
        model_version,
        directory.resolve(),
    )


def _map_record(directory: Path, verified_names: set[str], record_type: Any) -> Any:
    """Return a `record_type` whose arrays are mapped from the .npy files named for their key paths."""

    def read_array(key_path: str, _reference: object) -> Array:
        path = _require_verified(directory.resolve() / f"{key_path}.npy", verified_names)
        stored = np.load(path, mmap_mode="r", allow_pickle=False)
        # The format drops the alignment flag, and Numba would recompile the search for an unaligned dtype.
        dtype = np.dtype(stored.dtype.descr, align=True) if stored.dtype.names else stored.dtype
        return map_array(ArrayLocation(path, stored.offset, dtype, stored.shape))

    # The tree shows which optional fields are stored. A missing required one fails in `read_array`.
    tree = _create_tree()
    for name in verified_names:
        reduce(getitem, name.split("."), tree)
    return rebuild_record(tree, record_type, read_array)


def _create_tree() -> dict[str, Any]:
    """Return an empty tree in which reading a missing key creates the node."""
    return defaultdict(_create_tree)
