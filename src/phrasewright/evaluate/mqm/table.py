"""WMT's table of errors (Freitag et al. 2021): a row for each, with `<v>` around its span."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.evaluate.files import write_lines
from phrasewright.evaluate.mqm.annotation import AUTOMATIC, AnnotatedSegment, Annotation
from phrasewright.evaluate.mqm.hierarchy import Hierarchy
from phrasewright.evaluate.tables import Record, read_records, write_table
from phrasewright.formats.cells import guard_cell, is_formula_like
from phrasewright.formats.delimited import split_rows

MAX_SEGMENT_ID = 10**7

_COLUMNS = (
    "system",
    "doc",
    "doc_id",
    "seg_id",
    "rater",
    "source",
    "target",
    "category",
    "severity",
    "comment",
)
_NO_ERROR = "No-error"
_AUTOMATIC = f"[{AUTOMATIC}]"  # starts the comment


def read_table(
    path: Path, hierarchy: Hierarchy, language: str | None, encoding: str | None
) -> tuple[list[AnnotatedSegment], list[str]]:
    """Return the segments of the table at `path`, and a warning for each corrected row."""
    segments: dict[tuple[str, str, int, str], tuple[AnnotatedSegment, list[Annotation]]] = {}
    problems = []
    for row in read_records(path, ("system", "target", "category", "severity"), language, encoding):
        segment_id = row.parse_positive_int(
            "globalsegid" if "globalsegid" in row.cells else "seg_id", MAX_SEGMENT_ID
        )
        (source, source_span), (text, span) = _extract_span(row["source"]), _extract_span(row["target"])
        system, document, rater = (row[column].strip() for column in ("system", "doc", "rater"))
        row_segment = AnnotatedSegment(
            system, segment_id, text, (), source, rater, document, row["doc_id"] or row["docsegid"]
        )
        segment, errors = segments.setdefault((system, document, segment_id, rater), (row_segment, []))
        if any(row[side].count("<v>") != row[side].count("</v>") for side in ("source", "target")):
            problems.append(
                f"{row.location}: <v> is not paired with </v>; the span runs to the edge of the text"
            )
        in_source = span is None and source_span is not None
        if (source != segment.source) if in_source else (text != segment.text):
            problems.append(
                f"{row.location}: the text differs from this segment's first row; the span is left out"
            )
            source_span = span = None
        if row["category"].strip().lower().replace(" ", "-") != _NO_ERROR.lower():
            errors.append(_parse_error(row, span or source_span or (0, 0), in_source, hierarchy))
    return [replace(segment, errors=tuple(errors)) for segment, errors in segments.values()], problems


def _extract_span(cell: str) -> tuple[str, tuple[int, int] | None]:
    text = cell.replace("<v>", "").replace("</v>", "")
    if text == cell:
        return text, None
    start = max(cell.replace("</v>", "").find("<v>"), 0)
    end = cell.replace("<v>", "").find("</v>")
    return text, (min(start, len(text)), end if start <= end <= len(text) else len(text))


def _parse_error(row: Record, span: tuple[int, int], in_source: bool, hierarchy: Hierarchy) -> Annotation:
    try:
        path, severity = hierarchy.find(row["category"]), hierarchy.parse_severity(row["severity"])
    except InputError as error:
        raise row.make_error(str(error)) from error
    comment = row["comment"].removeprefix(_AUTOMATIC)
    return Annotation(path, *span, severity, in_source, comment.strip(), automatic=comment != row["comment"])


def _format_rows(segment: AnnotatedSegment) -> Iterator[list[str]]:
    leading_cells = [
        segment.system,
        segment.document,
        segment.line_in_document,
        str(segment.line),
        segment.rater,
    ]
    if not segment.errors:
        yield [*leading_cells, segment.source, segment.text, _NO_ERROR, _NO_ERROR, ""]
    for error in segment.errors:
        sides = [segment.text, segment.source]
        text = sides[error.in_source]
        sides[error.in_source] = (
            f"{text[: error.start]}<v>{segment.get_span_text(error)}</v>{text[error.end :]}"
        )
        comment = f"{_AUTOMATIC} {error.comment}".strip() if error.automatic else error.comment
        yield [*leading_cells, sides[1], sides[0], error.type, error.severity.capitalize(), comment]


def write_wmt_table(path: Path, segments: Sequence[AnnotatedSegment]) -> None:
    """Write `segments` to `path`. WMT's tools expect no quoting, so a .tsv is quoted only if necessary."""
    rows = [list(_COLUMNS), *(row for segment in segments for row in _format_rows(segment))]
    if path.suffix.lower() == ".tsv":
        cells = [
            [guard_cell(cell).replace("\t", "_x0009_").replace("\n", "_x000A_") for cell in row]
            for row in rows
        ]
        lines = list(map("\t".join, cells))
        hides_formula = any(
            cell[:1] == '"' and is_formula_like(cell.lstrip('"')) for row in cells for cell in row
        )
        if not hides_formula and [row for _, row in split_rows(lines, "\t", str(path))] == cells:
            write_lines(path, lines)
            return
    write_table(path, rows)
