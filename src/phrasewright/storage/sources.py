"""The training inputs other than the memory, stored in the engine for retraining."""

import hashlib
import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal

from phrasewright.errors import EngineError
from phrasewright.storage.manifest import write_json
from phrasewright.storage.paths import SOURCES_NAME

SourceType = Literal["text", "words"]  # additional target text, and word lists

_DEV_PATTERN = "dev-[0-9][0-9][0-9][0-9].json"


def save_dev_set(directory: Path, pairs: Sequence[tuple[str, str]]) -> None:
    """Store `pairs` as the current dev set of the engine `directory`. Earlier dev sets are kept."""
    if list(pairs) != load_dev_set(directory):
        last_version = max(
            (int(path.stem.removeprefix("dev-")) for path in _list_files(directory, _DEV_PATTERN)), default=0
        )
        write_json(directory / SOURCES_NAME / f"dev-{last_version + 1:04d}.json", pairs, indent=0)


def load_dev_set(directory: Path) -> list[tuple[str, str]]:
    """Return the newest dev set of the engine `directory`, or an empty list."""
    return [
        (source, target)
        for path in _list_files(directory, _DEV_PATTERN)[-1:]
        for source, target in _read_json(path)
    ]


def save_lines(directory: Path, source_type: SourceType, lines: Sequence[str]) -> None:
    """Store `lines` in the engine `directory`, named by their hash so that duplicates are stored once."""
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]
    write_json(directory / SOURCES_NAME / f"{source_type}-{digest}.json", lines, indent=0)


def load_lines(directory: Path, source_type: SourceType) -> list[str]:
    """Return all lines of `source_type` that are stored in the engine `directory`."""
    return [line for path in _list_files(directory, f"{source_type}-*.json") for line in _read_json(path)]


def erase_pairs(directory: Path, pairs: Collection[tuple[str, str]]) -> None:
    """Remove `pairs` from the dev sets in `directory`, and their targets from the additional text."""
    targets = {target for _, target in pairs}
    for path in _list_files(directory, _DEV_PATTERN) + _list_files(directory, "text-*.json"):
        rows = _read_json(path)
        remaining = [
            row for row in rows if not (row in targets if isinstance(row, str) else tuple(row) in pairs)
        ]
        if len(remaining) < len(rows):
            write_json(path, remaining, indent=0)


def _list_files(directory: Path, pattern: str) -> list[Path]:
    return sorted((directory / SOURCES_NAME).glob(pattern))


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise EngineError(f"{path} is damaged ({error}). Restore it from a backup, or delete it.") from error
