"""The `phrasewright check` command."""

import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from phrasewright.checks.files import CheckedSegment, check_files
from phrasewright.checks.findings import Finding, FindingKind, Span
from phrasewright.checks.source import MAX_SENTENCE_LENGTH
from phrasewright.cli.display import print_json
from phrasewright.cli.options import Encoding, Json, open_engine

_CONTEXT_LENGTH = 50  # characters shown on either side


def check(
    *file: Path,
    source: str | None = None,
    target: str | None = None,
    engine: Path | None = None,
    skip: tuple[FindingKind, ...] = (),
    longest: int = MAX_SENTENCE_LENGTH,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Check a source text, or a translation against its source. The exit status is 1 if anything is found.

    Parameters
    ----------
    file
        A source text or document; a source and its translation; or a bilingual file.
    source
        The source language.
    target
        The target language. With it, one file is read as bilingual. An XLIFF or PO file may state it.
    engine
        Also check for words that this engine does not know, or against its terms. It gives the languages.
    skip
        A kind of finding to omit. May be repeated.
    longest
        The maximum number of words in a source sentence.
    """
    loaded_engine = open_engine(engine) if engine else None
    skipped = Counter[str]()
    segments = list(
        check_files(
            file,
            source,
            target,
            loaded_engine,
            max_sentence_length=longest,
            encoding=encoding,
            skipped=skipped,
        )
    )
    reported = [
        (segment, finding) for segment in segments for finding in segment.findings if finding.kind not in skip
    ]
    if json:
        print_json(
            [
                asdict(finding)
                | {name: getattr(segment, name) for name in CheckedSegment._fields if name != "findings"}
                for segment, finding in reported
            ]
        )
    else:
        for segment, finding in reported:
            _print_finding(segment, finding)
    summary = _format_counts(Counter(finding.kind for _, finding in reported))
    is_source = bool(segments) and segments[0].target is None
    side = "source segments" if is_source else "translations"
    sys.stdout.flush()
    print(f"Checked {side}: {len(segments):,}. Found: {summary or 'nothing'}.", file=sys.stderr)
    if reasons := [f"{count:,} {reason}" for reason, count in (+skipped).most_common()]:
        print(f"Segments skipped: {', '.join(reasons)}.", file=sys.stderr)
    if hidden := Counter(
        finding.kind for segment in segments for finding in segment.findings if finding.kind in skip
    ):
        print(f"Hidden by --skip: {_format_counts(hidden)}.", file=sys.stderr)
    if not loaded_engine:
        print(
            f"Not checked without --engine: unknown words{'' if is_source else ', terms'}.", file=sys.stderr
        )
    if reported or (reasons and not segments):
        sys.exit(1)


def _format_counts(counts: Counter[FindingKind]) -> str:
    return ", ".join(f"{kind} {count:,}" for kind, count in counts.most_common())


def _print_finding(segment: CheckedSegment, finding: Finding) -> None:
    line = f" (line {segment.line})" if segment.line not in (None, finding.segment) else ""
    key = f", {segment.key}" if segment.key else ""
    print(f"{segment.file}, segment {finding.segment}{key}{line}: {finding.kind}: {finding.message}")
    if segment.source:
        print(f"    {_format_excerpt(segment.source, finding.source_spans)}")
    if segment.target:
        print(f"    {_format_excerpt(segment.target, finding.target_spans)}")


def _format_excerpt(text: str, spans: tuple[Span, ...]) -> str:
    """Return the first of `spans` in ⟦ ⟧ with its context in `text`, with control characters as spaces."""
    start, end = spans[0] if spans else (0, 2 * _CONTEXT_LENGTH)
    excerpt_start, excerpt_end = max(start - _CONTEXT_LENGTH, 0), end + _CONTEXT_LENGTH
    excerpt = (
        f"{text[excerpt_start:start]}⟦{text[start:end]}⟧{text[end:excerpt_end]}"
        if spans
        else text[:excerpt_end]
    )
    excerpt = "".join(character if character.isprintable() else " " for character in excerpt)
    return "…" * (excerpt_start > 0) + excerpt + "…" * (excerpt_end < len(text))
