"""`phrasewright memory`"""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from cyclopts import App

from phrasewright.cli.display import print_json
from phrasewright.cli.learn import describe_other_contexts, print_exchange_summary
from phrasewright.cli.options import Encoding, EngineDirectory, Json, Overwrite, Text, open_engine
from phrasewright.engine.exchange import (
    ExchangeSummary,
    delete_segments,
    export_memory,
    import_memory,
    open_memory,
)
from phrasewright.formats.pair_file import Segment

app = App(name="memory", help="Import, export, search and edit the translation memory.")


@app.command(name="import")
def import_(
    engine: EngineDirectory, corpus: Path, /, *more: Path, encoding: Encoding = None, json: Json = False
) -> None:
    """Add pairs to the memory. They match immediately; `train` learns their phrases.

    Parameters
    ----------
    corpus
        A memory, bilingual file, table or directory.
    more
        Additional corpora.
    """
    print_exchange_summary(
        "Added", "segment", import_memory(engine, [corpus, *more], encoding=encoding), json
    )


@app.command
def export(
    engine: EngineDirectory, out: Path, /, *, overwrite: Overwrite = False, json: Json = False
) -> None:
    """Write the memory to a file.

    Parameters
    ----------
    out
        A name that ends in .tmx, .tsv or .po. Only TMX keeps dates, origins and native tags.
    """
    print_exchange_summary("Wrote", "segment", export_memory(engine, out, overwrite=overwrite), json)


@app.command
def search(
    engine: EngineDirectory, text: Text, /, *, least: int = 50, limit: int = 5, json: Json = False
) -> None:
    """Find the segments whose source is most similar to a text. `concordance` finds a word or phrase.

    Parameters
    ----------
    text
        A source sentence.
    least
        The minimum match to show, in per cent.
    limit
        The maximum number of matches to show.
    """
    matches = open_engine(engine).matches(text, least=least, limit=limit)
    if json:
        print_json([match.as_dict() for match in matches])
        return
    for match in matches:
        print(f"{int(match.percent)}%  {format_segment(match.segment)}")
        changes = [
            f"{difference.stored or '(nothing)'} → {difference.text or '(nothing)'}"
            for difference in match.differences
        ]
        print(f"  differs: {'; '.join(changes)}\n" if changes else "")
    if not matches:
        print(f"No segment matches by {least}% or more.")


@app.command
def correct(engine: EngineDirectory, segment: int, translation: Text, /) -> None:
    """Replace a segment's translation. `learn --undo` restores the old one until `train` erases it.

    Parameters
    ----------
    segment
        Its number, as `search` and `concordance` show it.
    translation
        The corrected translation.
    """
    with open_memory(engine) as memory:
        corrected = memory.correct(segment, translation)
        print(format_segment(corrected), *describe_other_contexts(memory, corrected), sep="\n")


@app.command
def delete(engine: EngineDirectory, segment: int, /, *more: int) -> None:
    """Delete segments permanently.

    Parameters
    ----------
    segment
        Its number, as `search` and `concordance` show it.
    more
        Additional segment numbers.
    """
    deleted = delete_segments(engine, [segment, *more])
    note = f"The model keeps what it learned from them until you run `phrasewright train {engine}`."
    with open_memory(engine) as memory:
        remaining = {
            other.id: f"Segment {other.id} has the same pair in {str(other.context) or 'no context'}."
            for deleted_segment in deleted
            for other in memory.find_by_source(deleted_segment.source)
            if other.target == deleted_segment.target
        }
    notes = [*map(format_segment, deleted), *remaining.values(), note]
    print_exchange_summary("Deleted", "segment", ExchangeSummary(len(deleted), notes=notes), json=False)


def format_segment(segment: Segment) -> str:
    """Return the id, origin, date, context, source and target of `segment`, on three lines."""
    date = datetime.fromtimestamp(0, UTC) + timedelta(seconds=segment.date)
    label = "correction" if segment.is_correction else "segment"
    title = f"{label} {segment.id}, {segment.origin}, {date:%Y-%m-%d}, {segment.context}".removesuffix(", ")
    return f"{title}\n  {segment.source}\n  {segment.target}"
