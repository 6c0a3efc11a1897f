"""The training subprocess. It reads a JSON request from stdin and writes JSON Lines to stdout.

Its working directory is the upload directory, so that error messages name files without a path.
"""

import json
import os
import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from phrasewright.engine.training import train
from phrasewright.errors import InputError, PhrasewrightError
from phrasewright.formats.pairs import languages_of
from phrasewright.formats.parallel import group_by_prefix
from phrasewright.storage.corpus_reader import infer_languages
from phrasewright.storage.manifest import read_manifest
from phrasewright.storage.paths import is_engine
from phrasewright.text.languages import find_closest_variants

_NICENESS = 5  # interactive translation has priority


def _send_message(**message: Any) -> None:
    # A single write, because several threads report. If the server has exited, it fails and aborts training.
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


def _resolve_languages(directory: Path, files: list[Path], request: dict[str, Any]) -> tuple[str, str]:
    if is_engine(directory):
        manifest = read_manifest(directory)
        return manifest.source, manifest.target
    requested = request["source"], request["target"]
    for file in files if None in requested else ():
        languages_of(file, request["encoding"])  # raises a specific error for a corrupt file
    try:
        return infer_languages(files, requested, request["encoding"])
    except InputError:
        raise InputError("The files do not say which languages they hold. Name both languages.") from None


def _select_corpora(files: list[Path], source: str, target: str) -> list[Path]:
    """Return `files` without the `target` file of each line-aligned pair, which its source file implies."""
    target_files = {
        file
        for group in group_by_prefix(files).values()
        if (source_files := find_closest_variants(source, group))
        for file in find_closest_variants(target, group)
        if file not in source_files
    }
    return [file for file in files if file not in target_files]


def main() -> None:
    """Run the training request on stdin, and report its progress and its summary or error."""
    request = json.load(sys.stdin)
    directory, files = Path(request["directory"]), [Path(name) for name in request["files"]]
    os.chdir(request["uploads"])
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    try:
        source, target = _resolve_languages(directory, files, request)
        engine = train(
            directory,
            _select_corpora(files, source, target),
            source=source,
            target=target,
            encoding=request["encoding"],
            threads=request["threads"],
            progress=lambda stage, done: _send_message(stage=stage, done=done),
        )
        _send_message(summary=engine.summary and asdict(engine.summary))
    except PhrasewrightError as error:
        _send_message(error=str(error))
    except Exception as error:  # Its message might contain segment text.
        _send_message(
            error=f"The training failed with {type(error).__name__}. `phrasewright train` shows more."
        )
    finally:  # The server does this too, unless it was killed.
        shutil.rmtree(request["uploads"], ignore_errors=True)


if __name__ == "__main__":
    main()
