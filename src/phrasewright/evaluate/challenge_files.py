"""Challenge set files: the sentences, the labels, and the sheet of unclear cases for human review."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.evaluate.challenge import Case, ChallengeSet, Verdicts, classify
from phrasewright.evaluate.files import (
    check_paths_unused,
    derive_system_names,
    read_aligned_files,
    write_lines,
)
from phrasewright.evaluate.tables import read_records, write_table

_VERDICT_VALUES = dict.fromkeys(("correct", "right", "yes", "y", "ok", "true", "1"), True) | dict.fromkeys(
    ("wrong", "incorrect", "no", "n", "false", "0"), False
)


def classify_files(
    outputs: Sequence[Path],
    labels: Path,
    language: str | None = None,
    forms: Collection[str] = (),
    encoding: str | None = None,
) -> dict[str, list[Case]]:
    """Classify each file of `outputs` against `labels`, and return the cases by system name."""
    names = derive_system_names(outputs)
    expected, *texts = read_aligned_files([labels, *outputs], language, encoding)
    try:
        return {
            name: classify(lines, expected, language, forms) for name, lines in zip(names, texts, strict=True)
        }
    except InputError as error:
        raise InputError(f"{labels}: {error}") from error


def write_unclear_cases(path: Path, cases: Iterable[Case], sources: Sequence[str], verdicts: Verdicts) -> int:
    """Write the distinct unclear `cases` without a verdict to `path`, anonymized; return their count."""
    check_paths_unused([path])
    unclear = {case.key: case for case in cases if case.is_unclear and case.key not in verdicts}
    rows = [
        (case.line, sources[case.line - 1] if sources else "", case.translation, case.label, case.outcome, "")
        for _, case in sorted(unclear.items())
    ]
    write_table(
        path, [("line", "source", "translation", "expected", "found", "verdict (correct or wrong)"), *rows]
    )
    return len(rows)


def read_verdicts(
    paths: Iterable[Path], language: str | None = None, encoding: str | None = None
) -> Verdicts:
    """Return the verdicts in the sheets at `paths`, skipping rows without one."""
    verdicts: dict[tuple[int, str], bool] = {}
    for path in paths:
        for record in read_records(path, ("line", "translation", "verdict"), language, encoding):
            if not (answer := record["verdict"].strip().lower()):
                continue
            if answer not in _VERDICT_VALUES:
                raise record.make_error(
                    f"the verdict is {answer!r}. Write correct or wrong, or leave it empty."
                )
            key = Case(record.parse_positive_int("line"), "", record["translation"], "neither").key
            if verdicts.setdefault(key, _VERDICT_VALUES[answer]) != _VERDICT_VALUES[answer]:
                raise record.make_error(
                    "this translation has the opposite verdict on an earlier row. Keep one."
                )
    return verdicts


def write_challenge(
    challenge: ChallengeSet, languages: tuple[str, str], prefix: Path, rest_prefix: Path | None
) -> None:
    """Write PREFIX.SOURCE, PREFIX.TARGET and PREFIX.labels, and the other pairs under `rest_prefix`."""
    files = {Path(f"{prefix}.labels"): challenge.labels}
    for name, pairs in [(prefix, challenge.pairs), *([(rest_prefix, challenge.rest)] if rest_prefix else [])]:
        for side, language in enumerate(languages):
            if (path := Path(f"{name}.{language}")) in files:
                raise InputError(f"{path} would be written twice. Use different prefixes and languages.")
            files[path] = [pair[side] for pair in pairs]
    check_paths_unused(files)
    for path, lines in files.items():
        write_lines(path, lines)
