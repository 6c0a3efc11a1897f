"""Path arguments of the public API, which may be one name or several."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

type PathName = str | PathLike[str]


def to_paths(names: PathName | Iterable[PathName] | None) -> list[Path]:
    """Return `names`, which is one path name, an iterable of them or None, as a list of paths."""
    return [Path(names)] if isinstance(names, str | PathLike) else [Path(name) for name in names or ()]
