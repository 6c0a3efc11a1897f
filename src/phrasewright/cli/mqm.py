"""`phrasewright mqm`"""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from phrasewright.cli.display import print_json
from phrasewright.cli.figures import print_numeric_table
from phrasewright.cli.options import Encoding, Json
from phrasewright.evaluate.files import derive_system_names, infer_language_from_path, read_aligned_files
from phrasewright.evaluate.mqm import files, proposals
from phrasewright.evaluate.mqm.annotation import AnnotatedSegment
from phrasewright.evaluate.mqm.hierarchy import MQM, Hierarchy
from phrasewright.evaluate.mqm.tally import tally

app = App(name="mqm", help="Count, convert and propose MQM error annotations.")

type Output = Annotated[
    Path | None,
    Parameter(
        alias="-o", help="A new .tsv, .csv or .xlsx table, or text with tags. Default: standard output."
    ),
]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class AnnotationOptions:
    """The options that select and decode annotations."""

    system: str | None = None
    """Take only this system's segments."""
    rater: str | None = None
    """Take only this rater's."""
    hierarchy: Path | None = None
    """A table of further types and weights, with the columns type, tag, severity and weight."""
    language: str | None = None
    """The translations' language. It is needed to read Windows code pages."""
    encoding: Encoding = None

    def read_segments(self, paths: Sequence[Path]) -> tuple[list[AnnotatedSegment], Hierarchy]:
        """Return the selected segments of `paths` and the hierarchy, printing warnings to stderr."""
        hierarchy = files.read_hierarchy(self.hierarchy, self.language, self.encoding)
        segments, problems = files.read_annotations(paths, hierarchy, self.language, self.encoding)
        sys.stderr.writelines(f"{problem}.\n" for problem in problems)
        return files.filter_segments(segments, self.system, self.rater), hierarchy


@app.command
def score(*annotated: Path, read_options: AnnotationOptions | None = None, json: Json = False) -> None:
    """Give each system's weighted score; for a single system, also its errors by type.

    Parameters
    ----------
    annotated
        Texts with error tags, or tables in WMT's format.
    """
    tallies = tally(*(read_options or AnnotationOptions()).read_segments(annotated))
    if json:
        print_json(list(map(asdict, tallies)))
        return
    print_numeric_table(
        ["System", "Segments", "Errors", "Score", "From", "To"],
        [(item.label, item.segments, item.errors, item.score, *item.interval) for item in tallies],
        decimals=2,
    )
    print("\nThe score is the mean penalty of a segment, with its 95% interval. Lower is better.\n")
    if len(tallies) > 1:
        print("For one system's errors by type, add --system NAME.")
    elif tallies[0].errors:
        print_numeric_table(
            ["Type", "Errors", "With subtypes", "Share %", "Penalty"],
            [
                (_indent_type_name(item.type), item.count, item.total, item.share, item.penalty)
                for item in tallies[0].types
            ],
            decimals=2,
        )


@app.command(name="list")
def list_(*annotated: Path, read_options: AnnotationOptions | None = None, json: Json = False) -> None:
    """List every error, with its words.

    Parameters
    ----------
    annotated
        Texts with error tags, or tables in WMT's format.
    """
    segments, _ = (read_options or AnnotationOptions()).read_segments(annotated)
    if json:
        print_json(list(map(asdict, segments)))
        return
    rows = [
        (
            segment.system,
            segment.line,
            error.type.rpartition("/")[2],
            error.severity + ", automatic" * error.automatic,
            segment.get_span_text(error),
            error.comment,
        )
        for segment in segments
        for error in segment.errors
    ]
    print_numeric_table(["System", "Line", "Type", "Severity", "Words", "Comment"], rows)


@app.command
def convert(*annotated: Path, output: Output = None, read_options: AnnotationOptions | None = None) -> None:
    """Turn tags into a table or a table into tags, or write tags again with their typos corrected.

    Parameters
    ----------
    annotated
        Texts with error tags, or tables in WMT's format.
    """
    _write_segments(*(read_options or AnnotationOptions()).read_segments(annotated), output)


@app.command
def propose(
    translation: Path,
    /,
    *,
    post_edit: Path,
    source: Path | None = None,
    output: Output = None,
    language: str | None = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Propose errors, labelled as automatic, from what a post-edit changed.

    Parameters
    ----------
    translation
        A system's output, one segment a line.
    post_edit
        The same, corrected by a person.
    source
        The source text, by which untranslated words are known.
    language
        The translation's language, which chooses the stemmer. Default: from the post-edit's name.
    """
    language = language or infer_language_from_path(post_edit)
    outputs, post_edits, *sources = read_aligned_files(
        [translation, post_edit, *filter(None, [source])], language, encoding
    )
    segments = proposals.propose(
        outputs, post_edits, next(iter(sources), None), language, *derive_system_names([translation])
    )
    if output or not json:
        _write_segments(segments, MQM, output)
    if json:
        print_json(list(map(asdict, segments)))


@app.command
def types(*, hierarchy: Path | None = None, json: Json = False) -> None:
    """List the types of error, with their tags and weights.

    Parameters
    ----------
    hierarchy
        A table of further types and weights, with the columns type, tag, severity and weight.
    """
    loaded = files.read_hierarchy(hierarchy)
    weights = {path: {item: loaded.weight(path, item) for item in loaded.severities} for path in loaded.tags}
    if json:
        print_json(
            [{"type": path, "tag": tag, "weights": weights[path]} for path, tag in loaded.tags.items()]
        )
    else:
        rows = [(path, tag, *weights[path].values()) for path, tag in sorted(loaded.tags.items())]
        print_numeric_table(["Type", "Tag", *loaded.severities], rows)


def _indent_type_name(path: str) -> str:
    return "  " * path.count("/") + path.rpartition("/")[2]


def _write_segments(segments: list[AnnotatedSegment], hierarchy: Hierarchy, output: Path | None) -> None:
    if output:
        files.write_annotations(output, segments, hierarchy)
    else:
        sys.stdout.writelines(f"{line}\n" for line in files.format_tagged_lines(segments, hierarchy))
