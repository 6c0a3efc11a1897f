"""`phrasewright report`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phrasewright.cli.mqm import AnnotationOptions
from phrasewright.cli.score import ScoringOptions
from phrasewright.errors import InputError
from phrasewright.evaluate.challenge import ClassScore, score_cases
from phrasewright.evaluate.challenge_files import classify_files, read_verdicts
from phrasewright.evaluate.files import derive_system_names, read_aligned_files
from phrasewright.evaluate.mqm.hierarchy import MQM
from phrasewright.evaluate.report.page import Comparison, render_report, write_report
from phrasewright.formats.lines import read_lines
from phrasewright.metrics.base import ScoreSettings
from phrasewright.storage.output_paths import check_output_path


@Parameter(name="*", group="Further sections")
@dataclass(frozen=True, kw_only=True)
class SectionOptions:
    """The inputs of the report's optional sections."""

    mqm: tuple[Path, ...] = ()
    """MQM errors, as a text with tags or a table. May be repeated."""
    hierarchy: Path | None = None
    """A table of further MQM types and weights."""
    challenge: tuple[Path, ...] = ()
    """A system's translation of a challenge set. May be repeated."""
    labels: Path | None = None
    """That set's expected variants."""
    form: tuple[str, ...] = ()
    """Look for these of the labels' forms only. May be repeated."""
    verdicts: tuple[Path, ...] = ()
    """A person's verdicts on its unclear cases. May be repeated."""

    def __post_init__(self) -> None:
        if bool(self.challenge) != bool(self.labels):
            raise InputError("--challenge and --labels go together. Give both.")
        if (self.form or self.verdicts) and not self.challenge:
            raise InputError(
                "--form and --verdicts are about a challenge set. Give --challenge and --labels."
            )
        if self.hierarchy and not self.mqm:
            raise InputError("--hierarchy weighs MQM errors. Give them with --mqm.")

    def score_challenges(self, language: str | None, encoding: str | None) -> dict[str, list[ClassScore]]:
        """Return the challenge scores by system name, or an empty dict without `labels`."""
        if not self.labels:
            return {}
        verdicts = read_verdicts(self.verdicts, language, encoding)
        systems = classify_files(self.challenge, self.labels, language, self.form, encoding)
        return {name: score_cases(cases, verdicts) for name, cases in systems.items()}


def report(
    *hypothesis: Path,
    ref: tuple[Path, ...] = (),
    output: Annotated[Path, Parameter(alias="-o")] = Path("report.html"),
    source: Path | None = None,
    training: Path | None = None,
    title: str = "Translations compared",
    sections: SectionOptions | None = None,
    scoring: ScoringOptions | None = None,
) -> None:
    """Compare systems in one HTML page, which needs no other file and no network.

    Parameters
    ----------
    hypothesis
        Translations of one text, one segment a line.
    ref
        The reference translation. May be repeated. Segments are compared with the first, by the first metric.
    output
        The page to write.
    source
        The source text, to show with each segment.
    training
        The target side of the training corpus, to count words' frequencies in. Default: the reference.
    title
        The page's heading.
    """
    extra, scoring = sections or SectionOptions(), scoring or ScoringOptions()
    section_inputs = [*extra.mqm, extra.hierarchy, *extra.challenge, extra.labels, *extra.verdicts]
    check_output_path(output, [*hypothesis, *ref, source, training, scoring.synonyms, *section_inputs])
    language, encoding = scoring.language, scoring.encoding
    comparison = None
    if hypothesis or ref or source or training:
        if not ref:
            raise InputError("Translations are compared with a reference. Give it with --ref.")
        names = derive_system_names(hypothesis)
        texts = read_aligned_files([*hypothesis, *ref, *filter(None, [source])], language, encoding)
        sources = texts.pop() if source else []
        systems, references = texts[: len(names)], texts[len(names) :]
        scores = scoring.compare(systems, references, ref[0])
        settings = ScoreSettings(language, scoring.tokenizer, scoring.lowercase)
        training_lines = read_lines(training, language, encoding) if training else []
        comparison = Comparison(names, systems, references, scores, settings, sources, training_lines)
    read_options = AnnotationOptions(hierarchy=extra.hierarchy, language=language, encoding=encoding)
    annotations, hierarchy = read_options.read_segments(extra.mqm) if extra.mqm else ([], MQM)
    write_report(
        output,
        render_report(comparison, annotations, hierarchy, extra.score_challenges(language, encoding), title),
    )
    print(output)
