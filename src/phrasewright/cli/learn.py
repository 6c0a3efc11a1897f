"""`phrasewright learn`"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from phrasewright.cli.display import print_json
from phrasewright.cli.options import Encoding, EngineDirectory, Json
from phrasewright.engine.exchange import ExchangeSummary, learn_corpora, open_memory
from phrasewright.errors import InputError
from phrasewright.formats.context import NO_CONTEXT, Context
from phrasewright.formats.pair_file import Segment
from phrasewright.storage.memory import Memory


def learn(
    engine: EngineDirectory,
    /,
    *corpus: Path,
    pair: tuple[str, str] | None = None,
    context: str | None = None,
    undo: bool = False,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Add corrections. They take effect immediately, also in a process that has the engine open.

    Parameters
    ----------
    corpus
        Corrected translations, in any form that `train` reads.
    pair
        One source and its translation, in place of a file.
    context
        The msgctxt or resource key to which the pair applies.
    undo
        Undo the last `learn` or `memory correct`. May be repeated.
    """
    if bool(corpus) + bool(pair) + undo != 1:
        raise InputError(
            'Give one of these: a file of corrections, --pair "source" "translation", or --undo.'
        )
    if context is not None and not pair:
        raise InputError("--context applies only to --pair. A file gives its own contexts.")
    if corpus:
        summary = learn_corpora(engine, corpus, encoding=encoding)
    else:
        with open_memory(engine) as memory:
            if pair:
                [learned] = memory.learn_pairs([pair], Context(context))
                summary = ExchangeSummary(1, notes=describe_other_contexts(memory, learned))
            else:
                summary = ExchangeSummary(len(memory.undo_correction()))
    print_exchange_summary("Took back" if undo else "Learned", "correction", summary, json)


def describe_other_contexts(memory: Memory, segment: Segment) -> list[str]:
    """Return a note for each named context or plural form in which the source has another translation."""
    contexts = dict.fromkeys(other.context for other in memory.find_by_source(segment.source))
    matches = (memory.exact(segment.source, context) for context in contexts if context != NO_CONTEXT)
    return [
        f"In {match.context}, segment {match.id} still gives {match.target!r}."
        for match in matches
        if match and match.target != segment.target
    ]


def print_exchange_summary(verb: str, noun: str, summary: ExchangeSummary, json: bool) -> None:
    """Print `summary` as JSON if `json` is set, or else as "`verb` N `noun`s." and its notes."""
    if json:
        print_json(asdict(summary))
        return
    lines: Sequence[str] = [f"Left out {dropped}" for dropped in summary.dropped] + summary.notes
    print(f"{verb} {summary.count:,} {noun}{'s' * (summary.count != 1)}.", *lines, sep="\n")
