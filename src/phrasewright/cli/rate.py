"""`phrasewright rate`"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from phrasewright.cli.display import print_json
from phrasewright.cli.figures import print_numeric_table
from phrasewright.cli.options import Encoding, Json
from phrasewright.evaluate.files import derive_system_names, read_aligned_files
from phrasewright.evaluate.rating_sheets import KEY_NAME, MAX_RATINGS, Design, Test, make_study, write_study
from phrasewright.evaluate.ratings import read_ratings

app = App(name="rate", help="Make blind rating sheets, and read them back.")


@app.command
def make(
    *hypothesis: Path,
    output: Annotated[Path, Parameter(alias="-o")],
    source: Path | None = None,
    ref: Path | None = None,
    test: tuple[Test, ...] = Design.tests,
    raters: int = Design.raters,
    lines: int = Design.lines,
    gap_every: int = Design.gap_every,
    seed: int = Design.seed,
    format: Literal["xlsx", "csv", "tsv"] = "xlsx",
    language: str | None = None,
    encoding: Encoding = None,
) -> None:
    """Write a shuffled sheet for each rater and test, with no system's name on it.

    Parameters
    ----------
    hypothesis
        Translations of one text, one segment a line.
    output
        A directory for the study.
    source
        The source text, for judging adequacy.
    ref
        A reference translation, for raters of adequacy who do not read the source.
    test
        What to ask. May be repeated.
    raters
        How many people will answer.
    lines
        How many lines to draw.
    gap_every
        In a cloze test, hide one word in so many.
    seed
        Decides which lines are drawn.
    format
        The sheets' file format.
    language
        The translations' language.
    """
    names = derive_system_names(hypothesis)
    context_paths = {heading: path for heading, path in (("source", source), ("reference", ref)) if path}
    texts = read_aligned_files([*hypothesis, *context_paths.values()], language, encoding)
    systems, context = (
        dict(zip(names, texts, strict=False)),
        dict(zip(context_paths, texts[len(names) :], strict=True)),
    )
    study = make_study(systems, context, Design(test, raters, lines, gap_every, seed), language)
    print(*write_study(study, output, format), sep="\n")
    print(
        f"Hand these out, to be filled in by number. Keep {output / KEY_NAME} to yourself.", file=sys.stderr
    )


@app.command
def read(
    study: Path, /, *sheet: Path, language: str | None = None, encoding: Encoding = None, json: Json = False
) -> None:
    """Give each system's mean rating, and the agreement between raters.

    Parameters
    ----------
    study
        The directory that `rate make` wrote.
    sheet
        Filled-in sheets. Default: all in the study's `sheets` directory.
    language
        The translations' language. It is needed to read Windows code pages.
    """
    results, warnings = read_ratings(study, sheet, language, encoding)
    sys.stderr.writelines(f"{warning}.\n" for warning in warnings)
    if json:
        print_json(list(map(asdict, results)))
        return
    scales = {test: f"{test}, 1 to {max_rating}" for test, max_rating in MAX_RATINGS.items()} | {
        "cloze": "cloze, % right"
    }
    print_numeric_table(
        ["Test", "System", "Lines", "Answers", "Mean", "From", "To"],
        [
            (scales[result.test], rating.system, rating.lines, rating.answers, rating.mean, *rating.interval)
            for result in results
            for rating in result.systems
        ],
        decimals=2,
    )
    print()
    print_numeric_table(
        ["Test", "Raters", "Same answer %", "Krippendorff's alpha"],
        [(result.test, result.raters, result.same_answer, result.alpha) for result in results],
        decimals=2,
    )
