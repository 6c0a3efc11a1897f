"""Run the benchmarks on an otherwise idle Unix machine, and print their tables.

    python benchmarks/run.py DATA WORK [--moses DIR --fast-align DIR] [--thot PYTHON] [--only NAME ...]

Results and plots are also written to WORK. Moses's systems and their training times are kept there and used
again; so are our engines, which `training` replaces, and imports. Use a new WORK to measure everything anew.
"""

import argparse
import json
from pathlib import Path

import ablation
import analogies
import assisting
import choosing
import combining
import commands
import deep_generation
import deep_parsing
import deep_transfer
import documents
import exchanging
import learning
import numbers_kept
import post_editing
import proposing
import report
import scaling
import scoring
import searching
import sentence_alignment
import serving
import training
import translating
import word_alignment
from bench import Bench
from corpora import LAYOUT, get_corpora
from moses_peer import Moses

BENCHMARKS = {
    "training": training.measure,
    "translating": translating.measure,
    "search": searching.measure,
    "alignment": word_alignment.measure,
    "scale": scaling.measure,
    "largest": scaling.measure_largest,
    "commands": commands.measure,
    "thot": learning.measure_thot,
    "learning": learning.measure_curve,
    "ablation": ablation.measure,
    "matches": assisting.measure_matches,
    "corrections": assisting.measure_corrections,
    "replay": post_editing.measure_replay,
    "many-corrections": post_editing.measure_many_corrections,
    "terms": assisting.measure_terms,
    "guesses": choosing.measure_guesses,
    "senses": choosing.measure_senses,
    "numbers": numbers_kept.measure,
    "analogies": analogies.measure,
    "calibration": analogies.measure_calibration,
    "names": analogies.measure_names,
    "solvers": analogies.measure_solvers,
    "formats": exchanging.measure,
    "documents": documents.measure,
    "sentences": sentence_alignment.measure,
    "scoring": scoring.measure,
    "combining": combining.measure,
    "proposals": proposing.measure,
    "serving": serving.measure,
    "deep-task": deep_generation.measure_task,
    "deep-layers": deep_generation.measure,
    "deep-labels": deep_parsing.measure,
    "deep-parsing": deep_transfer.measure_parsing,
    "transfer": deep_transfer.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the directory of corpora")
    parser.add_argument("work", type=Path, help="a directory for engines and results")
    parser.add_argument("--moses", type=Path, help="a built mosesdecoder")
    parser.add_argument("--fast-align", type=Path, help="a built fast_align; default: beside mosesdecoder")
    parser.add_argument("--thot", type=Path, help="a Python that has sil-machine[thot]")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    parser.add_argument("--corpora", nargs="+", choices=LAYOUT, default=LAYOUT)
    arguments = parser.parse_args()
    data_directory, work_directory = arguments.data.resolve(), arguments.work.resolve()
    work_directory.mkdir(parents=True, exist_ok=True)
    moses = arguments.moses and Moses(
        arguments.moses,
        arguments.fast_align or arguments.moses.parent / "fast_align",
        work_directory / "moses",
    )
    bench = Bench(
        data_directory,
        [get_corpora(data_directory)[name] for name in arguments.corpora],
        work_directory,
        moses,
        arguments.thot,
    )
    for name in arguments.only:
        table = BENCHMARKS[name](bench)
        (work_directory / f"{name}.json").write_text(json.dumps(table, indent=2))
        print(
            f"## {name}\n\n{report.format_markdown(table) if table else 'Skipped: no baseline system.'}",
            flush=True,
        )
        draw_plot(name, table, work_directory)


def draw_plot(name: str, table: dict, output_directory: Path) -> None:
    """Write the plot of the benchmark `name` to `output_directory`, if it has one."""
    if name == "search" and searching.PLOTTED in table:
        curves = table[searching.PLOTTED]["curves"]
        report.plot_curves(
            curves, "Source tokens per CPU second", "Mean model score", output_directory / "search.svg"
        )
    elif name == "learning":
        curves = {label: points for column in table.values() for label, points in column["curves"].items()}
        report.plot_curves(curves, "Training pairs", "Test BLEU", output_directory / "learning.svg")


if __name__ == "__main__":
    main()
