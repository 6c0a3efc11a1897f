"""Store the results of finished training stages in the engine directory until the model is saved."""

import errno
import gc
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.runtime import spill
from phrasewright.runtime.progress import Stages
from phrasewright.runtime.workers import Workers
from phrasewright.storage.paths import CHECKPOINTS_NAME

ReportProgress = Callable[[float], None]


class Checkpoints:
    """A disk cache of stage results, from which an interrupted training resumes."""

    def __init__(self, engine_directory: Path, input_digest: str, workers: Workers, stage: Stages) -> None:
        """Delete stale checkpoints. `input_digest` identifies all inputs of the stages."""
        self.workers, self._directory, self._stage = (
            workers,
            engine_directory.resolve() / CHECKPOINTS_NAME / input_digest,
            stage,
        )
        stale_paths = set(self._directory.parent.iterdir()) - {self._directory, workers.directory}
        for path in [*stale_paths, *self._directory.glob("scratch-*")]:
            shutil.rmtree(path, ignore_errors=True)
        self.resumed_stages: list[str] = []  # the stages that an earlier training had finished

    def __call__[Value](
        self, stage: str, name: str, compute: Callable[[Workers, ReportProgress], Value]
    ) -> Value:
        """Return the result of `compute`, read from the checkpoint file `name` if that is intact."""
        path, scratch = self._directory / name, self._directory / _create_scratch_name()
        if spill.is_intact(path):
            self.resumed_stages.append(stage)
        else:
            with self._stage(stage) as report:
                scratch.mkdir(parents=True)
                spill.write_value(scratch / name, compute(replace(self.workers, directory=scratch), report))
                (scratch / name).replace(path)
            shutil.rmtree(scratch, ignore_errors=True)
        return spill.read_value(path)


@contextmanager
def open_scratch_directory(engine_directory: Path) -> Iterator[Path]:
    """Yield an empty scratch directory in `engine_directory`, and delete it afterwards.

    Checkpoints are kept after an interruption, but deleted after success, bad input or a full disk.
    """
    directory, is_resumable = engine_directory.resolve() / CHECKPOINTS_NAME, False
    scratch = directory / _create_scratch_name()
    try:
        scratch.mkdir(parents=True)
        yield scratch
    except BaseException as error:
        is_disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        is_resumable = not (is_disk_full or isinstance(error, InputError))
        raise
    finally:
        gc.collect()  # Windows keeps a file while an array maps it
        shutil.rmtree(scratch if is_resumable else directory, ignore_errors=True)


def list_cleanup_notes(engine_directory: Path) -> list[str]:
    """Return a note for the user if the checkpoints in `engine_directory` could not be deleted."""
    directory = engine_directory / CHECKPOINTS_NAME
    return [
        f"{directory} holds copies of your text and could not be deleted. Delete it."
    ] * directory.exists()


def _create_scratch_name() -> str:
    """Return a unique directory name, as the threads of an interrupted training may still be writing."""
    return f"scratch-{os.urandom(4).hex()}"
