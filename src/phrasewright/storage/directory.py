"""Open, lock and create an engine directory, and switch its model atomically."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from phrasewright.errors import EngineError, describe_os_error
from phrasewright.formats.writing import remove_abandoned_files
from phrasewright.storage.database import Database
from phrasewright.storage.manifest import Manifest, read_manifest, write_manifest
from phrasewright.storage.paths import (
    LOCK_NAME,
    MANIFEST_NAME,
    MEMORY_NAME,
    SOURCES_NAME,
    check_directory_empty,
    get_model_directory,
    is_engine,
)


def open_database(directory: Path) -> Database:
    """Open the database of the engine `directory`.

    Raise EngineError if a trained engine has lost the file, rather than continue with an empty one.
    """
    if read_manifest(directory).model and not (
        (directory / MEMORY_NAME).exists() and (directory / MEMORY_NAME).stat().st_size
    ):
        raise EngineError(
            f"{directory} has lost its {MEMORY_NAME}. Restore that from a backup, or train a new engine."
        )
    return Database(directory / MEMORY_NAME)


@contextmanager
def roll_back_creation(directory: Path, error_type: type[BaseException]) -> Iterator[None]:
    """Delete the new engine's files if the block raises `error_type`, so that `directory` can be reused.

    An engine that existed before the block is left unchanged.
    """
    is_new = not is_engine(directory)
    if is_new:
        check_directory_empty(directory)
    try:
        yield
    except error_type:
        if is_new:
            shutil.rmtree(directory / SOURCES_NAME, ignore_errors=True)
            (directory / MEMORY_NAME).unlink(missing_ok=True)
            (directory / MANIFEST_NAME).unlink(missing_ok=True)
        raise


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Hold the lock of the engine `directory` during the block.

    A missing directory is created with access for its owner only, because memories are confidential.
    """
    from filelock import FileLock, Timeout

    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(directory / LOCK_NAME, timeout=0):
            remove_abandoned_files(directory)  # they may hold text that has since been deleted
            yield
    except BrokenPipeError:
        raise  # raised by progress reporting, not by the directory
    except Timeout as error:
        raise EngineError(f"Another program is training {directory}. Wait for it to finish.") from error
    except OSError as error:
        raise EngineError(
            f"{directory} cannot be written: {describe_os_error(error)} Its last model is unchanged."
        ) from error


def switch_model(directory: Path, manifest: Manifest, write_model: Callable[[Path], None]) -> None:
    """Call `write_model` with a new model directory, point `manifest` at it, and delete the old models."""
    manifest = replace(manifest, model=manifest.model + 1)
    new_directory = get_model_directory(directory, manifest.model)
    shutil.rmtree(new_directory, ignore_errors=True)
    try:
        write_model(new_directory)
        write_manifest(directory, manifest)
    finally:
        # Only the stored manifest shows whether an interrupted switch was completed.
        current_directory = get_model_directory(directory, read_manifest(directory).model)
        for model_directory in directory.glob("model-*"):
            if (
                model_directory != current_directory
                and model_directory.name.removeprefix("model-").isdecimal()
            ):
                # Windows refuses while a program has the old model open; the next switch tries again.
                shutil.rmtree(model_directory, ignore_errors=True)
