"""Read and write engine.json, the manifest of an engine."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from phrasewright.errors import EngineError, InputError
from phrasewright.formats.writing import write_atomically
from phrasewright.settings.search import SearchSettings
from phrasewright.settings.training import TrainingSettings
from phrasewright.storage.paths import (
    MANIFEST_NAME,
    is_engine,
)
from phrasewright.text.languages import check_language

FORMAT_VERSION = 1
MAX_LIGHT_EDIT_RATE = 0.25


@dataclass(frozen=True)
class Quality:
    """Scores on the dev set. The weights were tuned on it too, so new text scores a little lower."""

    pairs: int
    held_out: bool  # taken from the memory, rather than given
    bleu: float
    chrf: float
    unchanged: float  # the share of translations that equal their reference
    light: float  # the share that need an edit, to at most MAX_LIGHT_EDIT_RATE of their words


@dataclass(frozen=True)
class Manifest:
    """The contents of engine.json. The field names are its keys."""

    source: str
    target: str
    training: TrainingSettings = field(default_factory=TrainingSettings)
    imported: bool = False  # from Moses, rather than trained
    model: int = 0  # the number in the name of the current model directory; 0 until a training has finished
    weights: dict[str, float] = field(default_factory=dict)
    search: dict[str, Any] = field(default_factory=dict)  # settings that differ from the defaults
    quality: Quality | None = None  # as the last training measured it


def read_manifest(directory: Path) -> Manifest:
    """Return the manifest of the engine `directory`. Raise EngineError if it is missing or invalid."""
    path = directory / MANIFEST_NAME
    if not is_engine(directory):
        problem = f"has no {MANIFEST_NAME}" if directory.exists() else "does not exist"
        raise EngineError(f"{directory} is not an engine: it {problem}. Make one with `phrasewright train`.")
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored.pop("format")) > FORMAT_VERSION:
            raise EngineError(
                f"{directory} has format {version}, and this version reads up to {FORMAT_VERSION}. "
                "Upgrade Phrasewright."
            )
        weights = {name: float(weight) for name, weight in stored["weights"].items()}
        converted = {
            "training": TrainingSettings(**stored["training"]),
            "weights": weights,
            "model": int(stored["model"]),
            "quality": stored["quality"] and Quality(**stored["quality"]),
        }
        SearchSettings(**stored["search"])
        if not all(map(math.isfinite, weights.values())):
            raise ValueError("a weight is not a finite number")
        if not all(
            isinstance(stored[side], str) and check_language(stored[side]) for side in ("source", "target")
        ):
            raise ValueError("a language is not a code")
        return Manifest(**stored | converted)
    except (
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        OverflowError,
        RecursionError,
        InputError,
    ) as error:
        raise EngineError(
            f"{path} is damaged ({error}). Undo the last change to it, or restore it from a backup."
        ) from error


def write_manifest(directory: Path, manifest: Manifest) -> None:
    """Atomically replace the manifest of the engine `directory` with `manifest`."""
    write_json(directory / MANIFEST_NAME, {"format": FORMAT_VERSION, **asdict(manifest)}, indent=2)


def write_json(path: Path, content: object, indent: int | None = None) -> None:
    """Atomically write `content` to `path` as UTF-8 JSON, indented by `indent`."""
    with write_atomically(path) as file:
        file.write(json.dumps(content, ensure_ascii=False, indent=indent).encode() + b"\n")
