"""Computation of a report's data, and rendering of its HTML template."""

import base64
import hashlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import jinja2

from phrasewright.errors import InputError
from phrasewright.evaluate.challenge import ClassScore
from phrasewright.evaluate.files import check_paths_unused, write_text
from phrasewright.evaluate.mqm.annotation import AnnotatedSegment
from phrasewright.evaluate.mqm.hierarchy import MQM, Hierarchy
from phrasewright.evaluate.mqm.tally import sort_in_tree_order, tally
from phrasewright.evaluate.report import analysis
from phrasewright.metrics.base import ScoreSettings, Texts
from phrasewright.metrics.editing import DiffSpan, differences
from phrasewright.metrics.scores import Score
from phrasewright.metrics.significance import SIGNIFICANCE_LEVEL
from phrasewright.metrics.tokenizer import MetricTokenizer
from phrasewright.text.tokens import Tokenizer

MAX_SEGMENTS_SHOWN = 200_000  # summed over systems; a browser must hold them all
_TICK_COUNT = 5
_GENERATOR_TAG = b'<meta name="generator" content="Phrasewright report">'


@dataclass(frozen=True)
class Comparison:
    """The systems, references and scores that a report compares."""

    names: Sequence[str]
    systems: Texts
    references: Texts
    scores: Sequence[Sequence[Score]]  # what `compare` gives for them
    settings: ScoreSettings = field(default_factory=ScoreSettings)
    source: Sequence[str] = ()
    training: Sequence[str] = ()
    """The text in which words' frequencies are counted. Default: the first reference."""


def render_report(
    comparison: Comparison | None = None,
    annotations: Sequence[AnnotatedSegment] = (),
    hierarchy: Hierarchy = MQM,
    challenges: Mapping[str, Sequence[ClassScore]] | None = None,
    title: str = "Translations compared",
) -> str:
    """Return a standalone HTML page with sections for `comparison`, `annotations` and `challenges`."""
    if not (comparison or annotations or challenges):
        raise InputError("There is nothing to report. Give translations and --ref, or --mqm, or --challenge.")
    loader = jinja2.PackageLoader(__package__, "templates")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    script = loader.get_source(environment, "segments.js")[0]
    tallies = tally(annotations, hierarchy)
    totals = Counter[str]()
    for item in tallies:
        totals.update({type_count.type: type_count.total for type_count in item.types})
    return environment.get_template("report.html").render(
        title=title,
        comparison=comparison,
        **(_compute_analyses(comparison, annotations) if comparison else {}),
        tallies=tallies,
        types=sort_in_tree_order(totals),
        counts=[{type_count.type: type_count for type_count in item.types} for item in tallies],
        challenges=challenges,
        level=SIGNIFICANCE_LEVEL,
        ticks=_compute_ticks,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def write_report(path: Path, page: str) -> None:
    """Write `page` to `path`, overwriting an earlier report but no other non-empty file."""
    if path.resolve().is_file():
        with path.resolve().open("rb") as file:
            head = file.read(1024)
        check_paths_unused([path] if head and _GENERATOR_TAG not in head else [])
    write_text(path, page)


def _compute_analyses(comparison: Comparison, annotations: Sequence[AnnotatedSegment]) -> dict[str, Any]:
    tokenizer = MetricTokenizer(comparison.references, comparison.settings)
    systems, references = (
        tokenizer.tokenize_texts(comparison.systems),
        tokenizer.tokenize_texts(comparison.references),
    )
    frequencies = Counter(
        chain.from_iterable(map(tokenizer, comparison.training or comparison.references[0]))
    )
    return {
        "lengths": analysis.score_by_length(
            [system_scores[0] for system_scores in comparison.scores], references[0]
        ),
        "frequencies": analysis.score_by_frequency(systems, references[0], frequencies),
        "leads": analysis.compare_ngram_matches(systems, references) if len(systems) > 1 else [],
        "segments": _build_segment_data(comparison, annotations),
    }


def _build_segment_data(comparison: Comparison, annotations: Sequence[AnnotatedSegment]) -> dict[str, Any]:
    """Return the data for segments.js. An error attaches to every system with the same text on its line."""
    errors: dict[tuple[int, str], dict[str, None]] = {}
    for item in annotations:
        for error in item.errors:
            name = error.type.rpartition("/")[2] + f" ({error.severity}{', automatic' * error.automatic})"
            errors.setdefault((item.line, item.text.strip()), {})[f"{name} {item.get_span_text(error)}"] = (
                None
            )
    tokenizer, rows = Tokenizer(comparison.settings.language or "und"), []
    values = [system_scores[0].segments for system_scores in comparison.scores]
    for index, reference in enumerate(comparison.references[0][: MAX_SEGMENTS_SHOWN // len(values)]):
        outputs = []
        for lines, scores in zip(comparison.systems, values, strict=True):
            output_spans, reference_spans = map(
                _encode_span_lengths, differences(lines[index], reference, tokenizer)
            )
            error_spans = list(errors.get((index + 1, lines[index].strip()), ()))
            outputs.append(
                [lines[index], round(scores[index], 2), output_spans, reference_spans, error_spans]
            )
        source = comparison.source[index] if comparison.source else None
        rows.append([index + 1, source, [lines[index] for lines in comparison.references], outputs])
    lower_is_better = comparison.scores[0][0].metric.lower_is_better
    return {"names": list(comparison.names), "sign": -1 if lower_is_better else 1, "rows": rows}


def _encode_span_lengths(pieces: Sequence[DiffSpan]) -> list[int]:
    """Return the lengths of `pieces`, alternating between unchanged and changed."""
    return [0] * bool(pieces and pieces[0].changed) + [len(piece.text) for piece in pieces]


def _compute_ticks(values: Sequence[float]) -> list[float]:
    """Return evenly spaced round numbers that span `values`."""
    raw_step = max(max(values) - min(values), 0.5) / _TICK_COUNT
    unit = 10 ** math.floor(math.log10(raw_step))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= raw_step)
    first = math.floor(min(values) / step)
    return [round(step * n, 6) for n in range(first, max(math.ceil(max(values) / step), first + 1) + 1)]
