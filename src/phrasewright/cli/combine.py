"""`phrasewright combine`"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phrasewright.cli.display import print_json
from phrasewright.cli.options import Encoding, Json, Threads
from phrasewright.evaluate.combination_files import TuningLines, combine_files
from phrasewright.evaluate.files import write_lines
from phrasewright.storage.output_paths import check_output_path


def combine(
    *hypothesis: Path,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    ref: Path | None = None,
    tune: tuple[Path, ...] = (),
    tune_on: TuningLines = "all",
    select: bool = False,
    language: str | None = None,
    encoding: Encoding = None,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Make one translation out of several systems' outputs.

    Parameters
    ----------
    hypothesis
        Translations of one text, one segment a line.
    output
        Where to write the result. Default: standard output.
    ref
        A reference translation to tune on. Leave blank the lines that have none.
    tune
        A system's output for another text, which --ref then translates. One for each system, in order.
    tune_on
        Tune on these of the reference's lines, and measure the gain on the others.
    select
        Choose one system's line whole, and never mix their words.
    language
        The translations' language.
    """
    if output:
        check_output_path(output, [*hypothesis, *tune, ref])
    lines, held_out = combine_files(
        hypothesis, ref, tune, tune_on, select=select, language=language, encoding=encoding, threads=threads
    )
    if output:
        write_lines(output, lines)
    if json:
        print_json({"held_out": held_out and asdict(held_out)} | ({} if output else {"lines": lines}))
        return
    if not output:
        print(*lines, sep="\n")
    if held_out:
        print(
            f"BLEU on the {held_out.lines:,} lines not tuned on: {held_out.combination:.2f}, "
            f"against {held_out.best:.2f} "
            f"for the best system, {held_out.best_system} (p = {held_out.p_value:.3f}).",
            file=sys.stderr,
        )
