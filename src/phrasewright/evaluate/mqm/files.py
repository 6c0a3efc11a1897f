"""Annotation files in either format, and user extensions of the hierarchy."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.evaluate.files import check_paths_unused, derive_system_names, write_lines
from phrasewright.evaluate.mqm.annotation import AUTOMATIC, AnnotatedSegment
from phrasewright.evaluate.mqm.hierarchy import MQM, Hierarchy
from phrasewright.evaluate.mqm.inline import format_tags, parse_tags
from phrasewright.evaluate.mqm.table import read_table, write_wmt_table
from phrasewright.evaluate.tables import read_records
from phrasewright.formats.compression import get_format_suffix
from phrasewright.formats.lines import read_lines

_TABLE_SUFFIXES = (".tsv", ".tab", ".csv", ".xlsx")


def read_hierarchy(path: Path | None, language: str | None = None, encoding: str | None = None) -> Hierarchy:
    """Return the built-in hierarchy, extended with the types and weights in the table at `path`."""
    hierarchy = MQM
    for row in read_records(path, ("type", "tag", "severity", "weight"), language, encoding) if path else ():
        try:
            if row["tag"].strip() or not row["weight"].strip():
                hierarchy = hierarchy.with_type(row["type"], row["tag"])
            if row["weight"].strip():
                weight = float(row["weight"].replace(",", "."))
                hierarchy = hierarchy.with_weight(weight, row["type"], row["severity"])
        except InputError as error:
            raise row.make_error(str(error)) from error
        except ValueError:
            raise row.make_error(f"the weight is {row['weight']!r}. Write a number.") from None
    return hierarchy


def read_annotations(
    paths: Sequence[Path],
    hierarchy: Hierarchy = MQM,
    language: str | None = None,
    encoding: str | None = None,
) -> tuple[list[AnnotatedSegment], list[str]]:
    """Return the segments of the tables or tagged texts at `paths`, and a warning per problem."""
    segments, problems = [], []
    for path, name in zip(paths, derive_system_names(paths), strict=True):
        lines = None if get_format_suffix(path) in _TABLE_SUFFIXES else read_lines(path, language, encoding)
        if lines is None or any("\tseverity" in line.lower() for line in lines[:10]):
            file_segments, file_problems = read_table(path, hierarchy, language, encoding)
        else:
            file_segments, file_problems = _read_tagged(lines, path, name, hierarchy)
        if not file_segments:
            raise InputError(f"{path} holds no segments. Give a text with error tags, or a table of errors.")
        segments += file_segments
        problems += file_problems
        if automatic_count := sum(
            error.automatic
            for segment in file_segments
            if segment.rater != AUTOMATIC
            for error in segment.errors
        ):
            problems.append(
                f"{path}: errors that are still marked automatic count with the rest: {automatic_count}"
            )
    return segments, problems


def _read_tagged(
    lines: list[str], path: Path, system: str, hierarchy: Hierarchy
) -> tuple[list[AnnotatedSegment], list[str]]:
    segments, problems = [], []
    for line_number, line in enumerate(lines, 1):
        if line.strip():
            text, errors, tag_problems = parse_tags(line, hierarchy)
            segments.append(AnnotatedSegment(system, line_number, text, errors))
            problems += [f"{path}, line {line_number}: {problem}" for problem in tag_problems]
    automatic_flags = {error.automatic for segment in segments for error in segment.errors}
    if not automatic_flags:
        problems.append(f"{path} has no error tags, so it counts as free of errors")
    if automatic_flags == {True}:
        segments = [replace(segment, rater=AUTOMATIC) for segment in segments]
    return segments, problems


def format_tagged_lines(segments: Sequence[AnnotatedSegment], hierarchy: Hierarchy = MQM) -> list[str]:
    """Return `segments` as tagged text, each at its line number."""
    lines = [""] * max((segment.line for segment in segments), default=0)
    if (
        len({(segment.system, segment.line) for segment in segments}) < len(segments)
        or len({segment.system for segment in segments}) > 1
    ):
        raise InputError(
            "A text with tags holds one system's translation, with each segment once. "
            "Choose with --system and --rater, or write a .tsv, .csv or .xlsx table."
        )
    for segment in segments:
        lines[segment.line - 1] = format_tags(segment.text, segment.errors, hierarchy)
    return lines


def write_annotations(path: Path, segments: Sequence[AnnotatedSegment], hierarchy: Hierarchy = MQM) -> None:
    """Write `segments` to the new file `path`, as a table or tagged text according to its suffix."""
    check_paths_unused([path])
    if get_format_suffix(path) in _TABLE_SUFFIXES:
        write_wmt_table(path, segments)
    else:
        write_lines(path, format_tagged_lines(segments, hierarchy))


def filter_segments(
    segments: Sequence[AnnotatedSegment], system: str | None, rater: str | None
) -> list[AnnotatedSegment]:
    """Return the `segments` of `system` and `rater`; None matches any."""
    selected_segments = [
        segment for segment in segments if system in (None, segment.system) and rater in (None, segment.rater)
    ]
    if not selected_segments:
        systems, raters = (
            ", ".join(sorted(set(names)))
            for names in zip(*((segment.system, segment.rater) for segment in segments), strict=True)
        )
        raise InputError(
            f"No segment has that system and rater. The systems are {systems}; the raters, {raters}."
        )
    return selected_segments
