"""The file format of deep models: one NumPy archive of arrays and a JSON tree, without pickles."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from phrasewright.errors import EngineError, is_resource_error
from phrasewright.formats.writing import write_atomically
from phrasewright.kernels.arrays import Array
from phrasewright.runtime.records import flatten_record, rebuild_record

FORMAT = 1
GENERATOR, PARSER = "generator.npz", "parser.udpipe"
_CORRUPTION_ERRORS = (
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    EOFError,
    OSError,
    RuntimeError,
    zipfile.BadZipFile,
)
_INDEX_KEY = "index"


def check_output_directory(directory: Path) -> None:
    """Raise EngineError unless `directory` is missing, empty, or already holds a deep model."""
    is_empty = not directory.exists() or (
        directory.is_dir() and all(entry.name.startswith(".") for entry in directory.iterdir())
    )
    if not is_empty and not (directory / GENERATOR).exists():
        raise EngineError(f"{directory} exists and is not a deep model. Name a new or empty directory first.")


def save_model(path: Path, model: object) -> None:
    """Write the dataclass `model` to `path` atomically."""
    arrays: dict[str, Any] = {}

    def add_array(_key_path: str, array: Array) -> str:
        arrays[name := f"array{len(arrays)}"] = array
        return name

    index = json.dumps({"format": FORMAT, "model": flatten_record(model, add_array)})
    arrays[_INDEX_KEY] = np.frombuffer(index.encode(), np.uint8)
    with write_atomically(path) as file:
        np.savez(file, **arrays)


def load_model[Model](path: Path, model_type: type[Model]) -> Model:
    """Return the `model_type` stored at `path`. Raise EngineError if the file is missing or corrupt."""
    if not path.is_file():
        raise EngineError(f"{path.parent} is not a deep model. Make one with `phrasewright deep train`.")
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            index = json.loads(arrays[_INDEX_KEY].tobytes())
            if index["format"] != FORMAT:
                raise ValueError(f"it has format {index['format']}, and this version reads {FORMAT}")
            return rebuild_record(index["model"], model_type, lambda _key_path, name: arrays[name])
    except _CORRUPTION_ERRORS as error:
        if isinstance(error, PermissionError) or is_resource_error(error):
            raise
        raise EngineError(f"{path} cannot be used ({error}). Train it again.") from error
