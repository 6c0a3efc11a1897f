"""`phrasewright score`"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cyclopts import Parameter

from phrasewright.cli.options import Encoding, Json, Threads
from phrasewright.errors import InputError
from phrasewright.evaluate.files import derive_system_names, infer_language_from_path, read_aligned_files
from phrasewright.formats.synonyms import read_synonyms
from phrasewright.metrics import scores, significance
from phrasewright.metrics.aer import read_links
from phrasewright.metrics.base import ScoreSettings, Texts, TokenizerName

type MetricName = Literal["bleu", "chrf", "ter", "meteor", "nist", "wer", "per", "effort", "aer", "all"]


@Parameter(name="*", group="Scoring")
@dataclass(frozen=True, kw_only=True)
class ScoringOptions:
    """The metric and resampling options of `score` and `report`."""

    metric: tuple[MetricName, ...] = ("bleu", "chrf", "ter")
    """A metric to compute. May be repeated. `aer` is for files of word links, and `all` leaves it out."""
    language: str | None = None
    """The translations' language. It chooses the stemmer, and is needed to read Windows code pages."""
    tokenizer: TokenizerName | None = None
    """One of sacreBLEU's tokenisers. Default: by the language or script."""
    lowercase: bool = False
    """Ignore letter case."""
    synonyms: Path | None = None
    """For METEOR: a file with a set of synonyms on each line, or WordNet's directory."""
    resamples: int = significance.DEFAULT_RESAMPLES
    """Random draws for intervals and paired tests; 0 leaves both out."""
    seed: int = significance.DEFAULT_SEED
    """Decides the draws."""
    encoding: Encoding = None
    threads: Threads = None

    def __post_init__(self) -> None:
        if "aer" in self.metric and set(self.metric) != {"aer"}:
            raise InputError("AER scores word links, and the other metrics score text. Ask for it alone.")
        if self.synonyms and not {"meteor", "all"} & set(self.metric):
            raise InputError("Only METEOR uses --synonyms. Add --metric meteor.")

    def compare(self, systems: Texts, references: Texts, reference: Path) -> list[list[scores.Score]]:
        """Return the scores of `systems` against `references`, printing warnings to stderr."""
        metrics = scores.METRICS if "all" in self.metric else tuple(dict.fromkeys(self.metric))
        language = self.language or (infer_language_from_path(reference) if "meteor" in metrics else None)
        synonyms = read_synonyms(self.synonyms, language, self.encoding) if self.synonyms else ()
        settings = ScoreSettings(language, self.tokenizer, self.lowercase, synonyms)
        system_scores = scores.compare(
            systems,
            references,
            metrics,
            settings,
            resamples=self.resamples,
            seed=self.seed,
            threads=self.threads,
        )
        if empty := scores.find_empty_references(references):
            print(
                f"Empty reference lines are scored as they are: {len(empty)}, the first at line {empty[0]}.",
                file=sys.stderr,
            )
        if "meteor" in metrics and not language:
            print("METEOR matches stems only if it knows the language. Give --language.", file=sys.stderr)
        return system_scores


def score(
    *hypothesis: Path,
    ref: tuple[Path, ...],
    segments: bool = False,
    scoring: ScoringOptions | None = None,
    json: Json = False,
) -> None:
    """Score translations against a reference, and test each against the first.

    Parameters
    ----------
    hypothesis
        Files of translations, one segment a line.
    ref
        The reference translation, or a post-edit. May be repeated.
    segments
        Give the score of each segment.
    """
    scoring, names = scoring or ScoringOptions(), derive_system_names(hypothesis)
    texts = read_aligned_files([*hypothesis, *ref], scoring.language, scoring.encoding)
    for path, lines in zip([*hypothesis, *ref], texts, strict=True) if "aer" in scoring.metric else ():
        read_links(lines, str(path))  # so that a parse error names its file
    results = scoring.compare(texts[: len(names)], texts[len(names) :], ref[0])
    if json:
        from phrasewright.cli.display import print_json

        print_json(
            [
                _serialize_scores(path, result, results[0], segments)
                for path, result in zip(hypothesis, results, strict=True)
            ]
        )
    elif segments:
        print("line", *(f"{result.name} {name}" for name in names for result in results[0]), sep="\t")
        for line, row in enumerate(
            zip(*(result.segments for system_scores in results for result in system_scores), strict=True), 1
        ):
            print(line, *(f"{value:.2f}" for value in row), sep="\t")
        print(_format_signatures(results[0]), file=sys.stderr)
    else:
        _print_scores(hypothesis, results)


def _serialize_scores(
    path: Path, system_scores: list[scores.Score], baselines: list[scores.Score], segments: bool
) -> dict[str, object]:
    by_name = {result.name.lower(): result for result in system_scores}
    return {
        "file": str(path),
        **{name: result.value for name, result in by_name.items()},
        "signatures": {name: result.signature for name, result in by_name.items()},
        "intervals": {name: result.interval for name, result in by_name.items()},
        "p_values": {
            result.name.lower(): None if result is baseline else result.p_value(baseline)
            for result, baseline in zip(system_scores, baselines, strict=True)
        },
    } | ({"segments": {name: result.segments for name, result in by_name.items()}} if segments else {})


def _print_scores(paths: Sequence[Path], results: list[list[scores.Score]]) -> None:
    for path, system_scores in zip(paths, results, strict=True):
        print(path)
        for result, baseline in zip(system_scores, results[0], strict=True):
            line = f"  {result.name:<6}{result.value:7.2f}"
            if result.interval:
                line += "  ({:.2f} to {:.2f})".format(*result.interval)
            if result is not baseline and (p := result.p_value(baseline)) is not None:
                is_better = (result.value < baseline.value) == result.metric.lower_is_better
                verdict = (
                    "may be chance"
                    if p >= significance.SIGNIFICANCE_LEVEL
                    else "better"
                    if is_better
                    else "worse"
                )
                line += f"  {result.value - baseline.value:+6.2f}  p = {p:.3f}  {verdict}"
            print(line)
    print()
    if results[0][0].interval:
        print(
            "Ranges are 95% confidence intervals." + f" Differences are from {paths[0]}." * (len(paths) > 1)
        )
    print(_format_signatures(results[0]))


def _format_signatures(system_scores: list[scores.Score]) -> str:
    return "\n".join(f"{result.name:<8}{result.signature}" for result in system_scores)
