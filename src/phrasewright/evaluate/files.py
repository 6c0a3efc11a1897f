"""Line-aligned text files, and system names derived from their paths."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from phrasewright.documents.registry import PLAIN_TEXT, find_format
from phrasewright.errors import InputError
from phrasewright.formats.compression import get_format_suffix, strip_compression_suffix
from phrasewright.formats.lines import read_lines
from phrasewright.formats.parallel import group_by_prefix
from phrasewright.formats.writing import write_atomically
from phrasewright.storage.paths import check_not_reserved
from phrasewright.text.languages import find_language_code

MAX_SEGMENT_CHARACTERS = 100_000  # edit distances take time in proportion to its square

_OTHER_MARKUP_SUFFIXES = (".jsonl", ".pdf", ".sgm", ".tmx", ".xlsx", ".xml")
_LANGUAGE_SUFFIXES = (".arb",)  # a format's suffix, but also the code of Standard Arabic


def _has_markup(path: Path) -> bool:
    """Return whether `path` has a format with markup, which all translations share and so inflates scores."""
    suffix = get_format_suffix(path)
    is_document = find_format(path) not in (None, PLAIN_TEXT) and suffix not in _LANGUAGE_SUFFIXES
    return is_document or suffix in _OTHER_MARKUP_SUFFIXES


def read_aligned_files(
    paths: Sequence[Path], language: str | None = None, encoding: str | None = None
) -> list[list[str]]:
    """Return the lines of each of `paths`, without blank lines past the end of the shortest file."""
    for path in paths:
        if _has_markup(path):
            raise InputError(
                f"{path} is not plain text, and its markup would be taken for words. "
                "Give a text file with one segment a line."
            )
    texts = [read_lines(path, language, encoding) for path in paths]
    shortest_path, line_count = min(zip(paths, map(len, texts), strict=True), key=lambda item: item[1])
    for path, lines in zip(paths, texts, strict=True):
        if any(line.strip() for line in lines[line_count:]):
            raise InputError(
                f"{shortest_path} has {line_count} lines but {path} has {len(lines)}. "
                "Give each one line per source line."
            )
        for line_number, line in enumerate(lines, 1):
            if len(line) > MAX_SEGMENT_CHARACTERS:
                raise InputError(
                    f"{path}, line {line_number}: over {MAX_SEGMENT_CHARACTERS:,} characters. "
                    "Put each sentence or paragraph on a line of its own."
                )
    if not line_count:
        raise InputError(f"{shortest_path} has no lines. Give a file with one segment a line.")
    return [lines[:line_count] for lines in texts]


def derive_system_names(paths: Sequence[Path]) -> list[str]:
    """Return a distinct name per path: `A` and `B` for `out/hyp.A.de.gz` and `out/hyp.B.de.gz`."""
    if not paths:
        raise InputError("No translations were given. Name one or more files, with one segment a line.")
    if len(paths) == 1:
        return [strip_compression_suffix(paths[0])]
    parts = [
        re.split(r"([./])", path.with_name(strip_compression_suffix(path) or "_").as_posix())
        for path in paths
    ]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({item[end] for item in parts}) == 1:
            for item in parts:
                del item[end]
    names = ["".join(item).strip("./") for item in parts]
    if "" in names or len(set(names)) < len(names):
        names = list(map(str, paths))
    return [
        name if name not in names[:index] else f"{name} ({index + 1})" for index, name in enumerate(names)
    ]


def infer_language_from_path(path: Path) -> str | None:
    """Return the language in the file name of `path`, if any: `de` for `reference.de.gz`."""
    [group] = group_by_prefix([path]).values()
    return find_language_code(group[path]) if path.suffix else None


def check_paths_unused(paths: Iterable[Path]) -> None:
    """Raise InputError if any of `paths` exists or is reserved, to protect manual edits."""
    for path in paths:
        check_not_reserved(path)
        if path.resolve().exists():  # new/../a.txt exists only once resolved
            raise InputError(f"{path} exists, and may hold someone's work. Move it, or choose another name.")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write `lines` to `path`, replacing inner line breaks with spaces to preserve alignment."""
    write_text(path, "".join(re.sub(r"\r?\n", " ", line) + "\n" for line in lines))


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` atomically, as UTF-8."""
    with write_atomically(path) as file:
        file.write(text.encode())
