"""Validation of an output file that a user may have edited, such as aligned pairs or proposed terms."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phrasewright.errors import InputError
from phrasewright.storage.output_paths import check_output_path

type Overwrite = Annotated[bool, Parameter(help="Replace an output that exists.")]


def check_output(output: Path | None, inputs: Iterable[Path | None], overwrite: bool) -> None:
    """Raise InputError if `output` is among `inputs`, is not a file, or has content without `overwrite`."""
    if output is None:
        return
    check_output_path(output, inputs)
    file = output.resolve()
    if file.exists() and not file.is_file():
        raise InputError(f"{output} is not a file. Name the file to write.")
    if file.exists() and file.stat().st_size and not overwrite:
        raise InputError(
            f"{output} exists, and may hold corrections. Choose another name, or add --overwrite."
        )
