"""The paths in an engine directory, and the names that it reserves."""

import os
import re
from pathlib import Path

from phrasewright.errors import EngineError, InputError

MANIFEST_NAME, MEMORY_NAME, SOURCES_NAME = "engine.json", "memory.sqlite", "sources"
JOBS_NAME, CHECKPOINTS_NAME = "jobs.sqlite", ".training"
LOCK_NAME = ".lock"
_RESERVED_NAMES = {MANIFEST_NAME, SOURCES_NAME, CHECKPOINTS_NAME, LOCK_NAME} | {
    database + suffix for database in (MEMORY_NAME, JOBS_NAME) for suffix in ("", "-journal", "-wal", "-shm")
}


def is_engine(directory: Path) -> bool:
    """Return whether `directory` contains a manifest."""
    return (directory / MANIFEST_NAME).exists()


def is_reserved_name(name: str) -> bool:
    """Return whether an engine uses `name` in its directory. Case is ignored, as some file systems do."""
    return name.lower() in _RESERVED_NAMES or bool(re.fullmatch(r"model-\d+", name.lower()))


def check_not_reserved(path: Path) -> None:
    """Raise InputError if `path` is, is inside, or links to a file or directory that any engine reserves."""
    for spelling in map(Path, (os.path.abspath(path), os.path.realpath(path))):  # noqa: PTH100
        for entry in (spelling, *spelling.parents):
            # A user's own document may be called engine.json, so that name alone does not mark an engine.
            if (
                is_reserved_name(entry.name)
                and is_engine(entry.parent)
                and (entry.parent / MEMORY_NAME).exists()
            ):
                raise InputError(
                    f"{path} belongs to the engine {entry.parent}. Choose another name for the output."
                )


def get_model_directory(directory: Path, model_version: int) -> Path:
    """Return the directory of the model `model_version` in the engine `directory`."""
    return directory / f"model-{model_version:d}"


def check_directory_empty(directory: Path) -> None:
    """Raise EngineError unless `directory` is missing or has only hidden files.

    A new engine needs its own directory, because old models in it are deleted.
    """
    check_not_reserved(directory)
    if directory.exists() and (
        not directory.is_dir() or any(not entry.name.startswith(".") for entry in directory.iterdir())
    ):
        raise EngineError(f"{directory} exists and is not an engine. Name a new or empty directory.")
