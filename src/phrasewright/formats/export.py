"""Export the segments of a translation memory to a file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from phrasewright.errors import InputError
from phrasewright.formats.pair_file import Segment
from phrasewright.formats.po import write_po
from phrasewright.formats.remainder import get_typed_value
from phrasewright.formats.sheets import SHEET_SUFFIXES, write_rows
from phrasewright.formats.tmx_writing import write_tmx


def order_for_export(segments: Sequence[Segment], name: Path) -> list[Segment]:
    """Return `segments`, given the preferred last, so that importing the file `name` prefers the same."""
    if name.suffix.lower() in SHEET_SUFFIXES:
        # A pair that repeats under several contexts would outnumber the preferred translation.
        return list({(segment.source, segment.target): segment for segment in segments[::-1]}.values())[::-1]
    if name.suffix.lower() != ".po":
        return list(segments)
    # Of the entries with one msgid and msgctxt, only the first keeps that msgctxt.
    keys = [(segment.source, get_typed_value(segment.metadata, "context", str)) for segment in segments]
    groups = defaultdict[tuple[str, str | None], list[Segment]](list)
    for key, segment in zip(keys, segments, strict=True):
        groups[key].append(segment)
    return [groups[key].pop() for key in keys]


def write_segments(
    file: BinaryIO, name: Path, segments: Iterable[Segment], languages: tuple[str, str]
) -> list[str]:
    """Stream `segments` to `file` in the format of the suffix of `name`. Return notes for the user."""
    suffix = name.suffix.lower()
    if suffix == ".tmx":
        return write_tmx(file, segments, languages)
    if suffix == ".po":
        return write_po(file, segments, languages)
    if suffix in SHEET_SUFFIXES:
        return write_rows(
            file, name, chain([languages], ((segment.source, segment.target) for segment in segments))
        )
    raise InputError(f"{name} is not named as a memory. End its name with .tmx, .tsv, .csv, .xlsx or .po.")
