"""Checks of whole files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from phrasewright.checks.findings import Finding
from phrasewright.checks.pairs import DEFAULT_OPTIONS, AnnotatedPairFile
from phrasewright.checks.source import MAX_SENTENCE_LENGTH, check_sources
from phrasewright.checks.texts import (
    has_targets,
    is_bilingual,
    is_bilingual_document,
    read_source,
    read_translation,
)
from phrasewright.checks.translation import check_translation
from phrasewright.errors import InputError
from phrasewright.formats.pair_file import PairFile
from phrasewright.formats.pairs import languages_of
from phrasewright.text.languages import check_language, get_base_language

if TYPE_CHECKING:
    from phrasewright.engine.engine import Engine


class CheckedSegment(NamedTuple):
    """A segment and its findings, if any. The field names are keys in the output of `check --json`."""

    file: str
    line: int | None  # on which a pair starts
    source: str
    target: str | None  # None if only a source is checked
    findings: list[Finding]
    key: str | None = None  # of a JSON string, or a plural form's `msgstr[N]`


def check_files(
    paths: Sequence[Path],
    source: str | None = None,
    target: str | None = None,
    engine: Engine | None = None,
    *,
    max_sentence_length: int = MAX_SENTENCE_LENGTH,
    encoding: str | None = None,
    skipped: Counter[str] | None = None,
) -> Iterator[CheckedSegment]:
    """Yield each segment of a translation, or of a source, with its findings.

    Two files, a corpus, a `target` language, or an XLIFF or PO file with any target make it a translation.
    The segments that cannot be checked are added to `skipped`, by reason.
    """
    if len(paths) not in (1, 2):
        raise InputError("Name a source text, a bilingual file, or a source and its translation.")
    is_translation = len(paths) == 2 or target is not None or is_bilingual(paths[0])
    declared = languages_of(paths[-1], encoding) if is_bilingual_document(paths[-1]) else (None, None)
    source = _resolve_language(source, engine.source if engine else None, declared[0], "--source")
    if not is_translation and is_bilingual_document(paths[0]):
        is_translation = has_targets(paths[0], (source, declared[1] or source), encoding)
    if is_translation:
        languages = (
            source,
            _resolve_language(target, engine.target if engine else None, declared[1], "--target"),
        )
        for file in read_translation(paths, languages, encoding):
            if skipped is not None:
                skipped.update(file.skipped)
            yield from _check_pairs(file, languages, engine)
        return
    texts = read_source(paths[0], source, encoding)
    findings_by_segment = check_sources(texts, source, engine, max_sentence_length=max_sentence_length)
    for number, (text, findings) in enumerate(zip(texts, findings_by_segment, strict=True), 1):
        yield CheckedSegment(
            str(paths[0]), None, text, None, [replace(finding, segment=number) for finding in findings]
        )


def _check_pairs(
    file: PairFile, languages: tuple[str, str], engine: Engine | None
) -> Iterator[CheckedSegment]:
    for index, (line, source, target) in enumerate(zip(file.lines, file.sources, file.targets, strict=True)):
        options = file.options[index] if isinstance(file, AnnotatedPairFile) else DEFAULT_OPTIONS
        findings = list(options.findings)
        if options.is_paired:
            findings += check_translation(source, target, languages, engine, options)
        numbered = [replace(finding, segment=index + 1) for finding in findings]
        yield CheckedSegment(file.origin, line or None, source, target, numbered, options.key)


def _resolve_language(
    argument: str | None, engine_language: str | None, declared: str | None, option: str
) -> str:
    """Return the first language of `argument`, `engine_language` and `declared`, or raise `InputError`."""
    if argument and engine_language and get_base_language(argument) != get_base_language(engine_language):
        raise InputError(
            f"{option} is {argument}, but the engine's is {engine_language}. Omit one of the two."
        )
    if code := argument or engine_language or declared:
        return check_language(code)
    raise InputError(f"The language is not known. Give it with {option}, or name an engine with --engine.")
