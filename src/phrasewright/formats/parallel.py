"""Line-aligned text: one file per language, named PREFIX.LANGUAGE, such as `train.en` and `train.es.gz`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.formats.compression import strip_compression_suffix
from phrasewright.formats.lines import iter_lines
from phrasewright.formats.pair_file import PairFile
from phrasewright.text.languages import find_closest_variants

_BATCH_SIZE = 100_000


def group_by_prefix(files: Iterable[Path]) -> dict[Path, dict[Path, str]]:
    """Return `files` grouped by prefix, each with the part of its name that would be a language code."""
    groups: dict[Path, dict[Path, str]] = defaultdict(dict)
    for file in files:
        name = strip_compression_suffix(file)
        prefix, _, code = (name[:-4] if name.lower().endswith(".txt") else name).rpartition(".")
        groups[file.parent / prefix][file] = code
    return groups


def find_parallel_files(prefix: Path, group: dict[Path, str], source: str, target: str) -> tuple[Path, Path]:
    """Return the `source` file and the `target` file in `group`, the files of `prefix`."""
    source_file, target_file = (_find_language_file(prefix, group, language) for language in (source, target))
    if source_file == target_file:
        raise InputError(
            f"{source_file} would be both source and target. "
            f"Name the two files {prefix.name}.{source} and {prefix.name}.{target}."
        )
    return source_file, target_file


def read_parallel(
    files: tuple[Path, Path], source: str, target: str, encoding: str | None
) -> Iterator[PairFile]:
    """Yield the pairs of the two `files` in batches. Surplus blank lines at the end are ignored."""
    sides, offset = (iter_lines(files[0], source, encoding), iter_lines(files[1], target, encoding)), 0
    while True:
        sources, targets = (list(islice(side, _BATCH_SIZE)) for side in sides)
        pair_count = min(len(sources), len(targets))
        if pair_count < _BATCH_SIZE:
            surplus = chain(sources[pair_count:], sides[0]), chain(targets[pair_count:], sides[1])
            _check_line_counts(
                files,
                [Counter(bool(line.strip()) for line in lines) for lines in surplus],
                offset + pair_count,
            )
        yield PairFile(
            files[0].name,
            sources[:pair_count],
            targets[:pair_count],
            range(offset + 1, offset + pair_count + 1),
            is_continuation=offset > 0,
        )
        if pair_count < _BATCH_SIZE:
            return
        offset += pair_count


def _check_line_counts(files: tuple[Path, Path], surplus: list[Counter[bool]], pair_count: int) -> None:
    """Raise InputError if either of `files` has text after `pair_count` lines.

    `surplus` counts each file's remaining lines, by whether they have text.
    """
    if surplus[0][True] or surplus[1][True]:
        counts = [pair_count + lines.total() for lines in surplus]
        raise InputError(
            f"{files[0]} has {counts[0]} lines but {files[1]} has {counts[1]}. "
            "Add or remove lines until each faces its translation."
        )


def _find_language_file(prefix: Path, group: dict[Path, str], language: str) -> Path:
    files = find_closest_variants(language, group)
    if not files:
        raise InputError(
            f"{prefix}.{language} is missing; there is only {', '.join(file.name for file in group)}. "
            "Add that file, or check the source and target languages."
        )
    if len(files) > 1:
        raise InputError(
            f"{' and '.join(map(str, files))} could each be the {language} side. "
            "Give the exact language code, or move all but one away."
        )
    return files[0]
