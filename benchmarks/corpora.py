"""The parallel corpora that the benchmarks run on.

A corpus is a directory of raw UTF-8 text, one segment per line: `train.LANG.gz`, `dev.LANG` and `test.LANG`.
"""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Split = Literal["train", "dev", "test"]

# name: (directory, source language, target language)
LAYOUT = {
    "multi30k": ("multi30k.en-de-fr", "en", "de"),
    "software": ("software.en-es", "en", "es"),
    "general": ("general.en-es", "en", "es"),
    "bible": ("bible.en-es", "en", "es"),
}


@dataclass(frozen=True)
class Corpus:
    """One direction of a parallel corpus; `source` and `target` are language codes."""

    name: str
    directory: Path
    source: str
    target: str

    def get_path(self, split: Split, language: str) -> Path:
        """Return the path of the file for `split` and `language`."""
        return self.directory / (f"train.{language}.gz" if split == "train" else f"{split}.{language}")

    def get_source_path(self, split: Split) -> Path:
        """Return the path of the source file of `split`."""
        return self.get_path(split, self.source)

    def get_target_path(self, split: Split) -> Path:
        """Return the path of the target file of `split`."""
        return self.get_path(split, self.target)

    def read_source_lines(self, split: Split) -> list[str]:
        """Return the source segments of `split`."""
        return read_lines(self.get_source_path(split))

    def read_target_lines(self, split: Split) -> list[str]:
        """Return the target segments of `split`."""
        return read_lines(self.get_target_path(split))


def get_corpora(data_directory: Path) -> dict[str, Corpus]:
    """Return the four benchmark corpora under `data_directory`, by name."""
    return {
        name: Corpus(name, Path(data_directory) / directory, source, target)
        for name, (directory, source, target) in LAYOUT.items()
    }


def read_lines(path: Path) -> list[str]:
    """Return the lines of the plain or gzipped file at `path`."""
    opener = gzip.open if path.suffix == ".gz" else open
    # Only "\n" ends a segment: splitting at any other line break would shift one side against the other.
    with opener(path, "rt", encoding="utf-8", newline="\n") as file:
        return [line.removesuffix("\n") for line in file]


def write_lines(path: Path, lines: list[str]) -> None:
    """Write `lines` to `path` as UTF-8, each followed by a line feed."""
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
