"""`phrasewright concordance`"""

from collections.abc import Sequence
from dataclasses import asdict

from rich.console import Console
from rich.text import Text as StyledText

from phrasewright.cli.display import print_json, print_table
from phrasewright.cli.options import EngineDirectory, Json, Text, open_engine
from phrasewright.engine.concordance import Concordance, Concordancer, Side
from phrasewright.text.search import Span

_MAX_TRANSLATIONS = 10
_CONTROLS_TO_SPACES = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0)], " "
)  # control characters could inject terminal commands


def concordance(
    engine: EngineDirectory,
    phrase: Text,
    /,
    *,
    side: Side | None = None,
    translated_as: str | None = None,
    limit: int = 20,
    sample: int = 300,
    json: Json = False,
) -> None:
    """Show the memory segments that contain a phrase, and count its translations.

    Parameters
    ----------
    phrase
        Whole words, in either language and any case. `*` matches any letters, or one word.
    side
        The side to search. Default: the side with more hits.
    translated_as
        Keep only the segments that have this phrase on the other side.
    limit
        The maximum number of segments to show.
    sample
        The maximum number of segments in which to count translations.
    """
    result = Concordancer(open_engine(engine)).search(
        phrase, side=side, limit=limit, sample=sample, translated_as=translated_as
    )
    if json:
        print_json(asdict(result))
    elif not result.total:
        print(f"No segment holds {phrase!r}" + (f" opposite {translated_as!r}." if translated_as else "."))
    else:
        _print_counts(result)
        console = Console(soft_wrap=True)
        for hit in result.hits:
            console.print(StyledText("\n" + hit.segment.origin.translate(_CONTROLS_TO_SPACES), style="dim"))
            console.print(_highlight_spans(hit.segment.source, hit.source_spans, console))
            console.print(_highlight_spans(hit.segment.target, hit.target_spans, console))


def _print_counts(result: Concordance) -> None:
    other_side = "target" if result.side == "source" else "source"
    notes = [f"Segments with it in the {result.side}: {result.total:,}."]
    if result.on_other_side:
        notes.append(f"With --side {other_side}: {result.on_other_side:,}.")
    if 0 < result.examined < result.total:
        notes.append(f"Translations counted in {result.examined:,} of them.")
    print(*notes)
    counts = [
        (translation.text.translate(_CONTROLS_TO_SPACES), translation.count)
        for translation in result.translations[:_MAX_TRANSLATIONS]
    ]
    other_count = sum(translation.count for translation in result.translations[_MAX_TRANSLATIONS:])
    counts += [("(others)", other_count), ("(none found)", result.unlinked)]
    if rows := [(f"{count:>5,}", text) for text, count in counts if count]:
        print_table(["Count", "Translation"], rows)


def _highlight_spans(text: str, spans: Sequence[Span], console: Console) -> StyledText:
    """Return `text` with `spans` in colour, or in brackets if `console` has no colour support."""
    text, highlighted, offset = text.translate(_CONTROLS_TO_SPACES), StyledText(), 0
    template = "{}" if console.color_system else "[[{}]]"
    for start, end in spans:
        highlighted.append(text[offset:start]).append(template.format(text[start:end]), style="bold reverse")
        offset = end
    return highlighted.append(text[offset:])
