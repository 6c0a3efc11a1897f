"""`phrasewright moses`"""

import sys
from pathlib import Path

from cyclopts import App

import phrasewright
from phrasewright.cli.display import show_progress
from phrasewright.cli.options import Encoding, EngineDirectory, Json, open_engine
from phrasewright.cli.streams import get_standard_input
from phrasewright.cli.train import print_summary
from phrasewright.formats.lines import stream_lines
from phrasewright.text.moses import escape

app = App(name="moses", help="Exchange models with Moses.")


@app.command(name="import")
def import_(
    engine: EngineDirectory, config: Path, /, *, source: str = "und", target: str = "und", json: Json = False
) -> None:
    """Create an engine from a Moses model with text tables and an ARPA language model.

    Parameters
    ----------
    config
        The model's moses.ini.
    source
        The language that it translates from, which decides how raw text is tokenised.
    target
        The language that it translates to.
    """
    with show_progress() as progress:
        imported = phrasewright.import_moses(engine, config, source=source, target=target, progress=progress)
    print_summary(imported.summary, json)


@app.command
def export(engine: EngineDirectory, directory: Path, /) -> None:
    """Write an engine as moses.ini, text tables and an ARPA language model.

    Parameters
    ----------
    directory
        The output directory.
    """
    if omitted_features := phrasewright.export_moses(engine, directory):
        print(
            f"Moses does not support {', '.join(omitted_features)}, so it will translate worse than "
            "this engine until you tune it again. An engine trained with --preset fast exports whole.",
            file=sys.stderr,
        )


@app.command
def tokenize(engine: EngineDirectory, /, *, encoding: Encoding = None) -> None:
    """Turn standard input into the tokens that this engine's export expects."""
    loaded_engine = open_engine(engine)
    for lines in stream_lines(get_standard_input(), "standard input", loaded_engine.source, encoding):
        print(*(escape(" ".join(loaded_engine.tokenize(line))) for line in lines), sep="\n", flush=True)
