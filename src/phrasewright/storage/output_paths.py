"""Keep a command's outputs from overwriting its inputs or an engine's files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.formats.writing import FileReference, is_same_file
from phrasewright.storage.paths import check_not_reserved, is_engine, is_reserved_name


def check_output_path(output: Path, inputs: Iterable[FileReference | None] = ()) -> None:
    """Raise InputError if writing `output` would alter one of `inputs`, or a file of any engine.

    An input is a path, an open stream, or an engine's directory, which represents that engine's files.
    """
    check_not_reserved(output)
    if any(is_same_file(output, file) for file in _expand_engines(inputs)):
        raise InputError(f"{output} is an input, and would be overwritten. Choose another name.")


def check_output_stream(stream: FileReference, arguments: Iterable[str]) -> None:
    """Raise InputError if `stream` writes to a file of an engine that the command's `arguments` name."""
    paths = (Path(text.partition("=")[2] if text.startswith("--") else text) for text in arguments)
    for file in _expand_engines(path for path in paths if is_engine(path)):
        if is_same_file(stream, file):
            raise InputError(f"Standard output is the engine's file {file}. Redirect it to another file.")


def _expand_engines(inputs: Iterable[FileReference | None]) -> Iterator[FileReference]:
    for file in filter(None, inputs):
        if isinstance(file, Path) and is_engine(file):
            for entry in file.iterdir():
                if is_reserved_name(entry.name):
                    yield from entry.rglob("*") if entry.is_dir() else [entry]
        else:
            yield file
