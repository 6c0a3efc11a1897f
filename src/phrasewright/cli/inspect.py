"""`phrasewright lookup`, `lm` and `weights`: inspection of an engine's models."""

import math
from dataclasses import asdict

from phrasewright.cli.display import print_json, print_table
from phrasewright.cli.options import EngineDirectory, Json, Text, open_engine
from phrasewright.errors import check_range
from phrasewright.formats.pharaoh import format_links
from phrasewright.storage.manifest import read_manifest


def lookup(engine: EngineDirectory, phrase: Text, /, *, limit: int = 20, json: Json = False) -> None:
    """List a source phrase's translations, best first.

    Parameters
    ----------
    phrase
        One or more source words.
    limit
        The maximum number of options to show.
    """
    check_range("--limit", limit, 1, 1_000_000)
    options = open_engine(engine).lookup(phrase)[:limit]
    if json:
        print_json([asdict(option) for option in options])
    elif not options:
        print(f"The table has no entry for {phrase!r}.")
    else:
        names = {
            "p(t|s)": "direct_phrase",
            "lex(t|s)": "direct_lexical",
            "p(s|t)": "inverse_phrase",
            "lex(s|t)": "inverse_lexical",
        }
        rows: list[tuple[str | float, ...]] = [
            (
                option.target,
                *(math.exp(option.features[name]) for name in names.values()),
                option.estimate,
                format_links(option.links),
            )
            for option in options
        ]
        print_table(["Target", *names, "Estimate", "Links"], rows)


def lm(engine: EngineDirectory, sentence: Text, /, *, fragment: bool = False, json: Json = False) -> None:
    """Score a target-language sentence under the language model, in natural logarithms.

    Parameters
    ----------
    sentence
        The text to score.
    fragment
        Score it as part of a sentence: without sentence boundary tokens.
    """
    result = open_engine(engine).score_sentence(sentence, fragment=fragment)
    if json:
        print_json(asdict(result))
        return
    print_table(
        ["Word", "Log-probability", ""],
        [(row.word, row.log_probability, "" if row.known else "unknown") for row in result.words],
    )
    print(f"Total {result.log_probability:.3f}, perplexity {result.perplexity:.1f}")


def weights(engine: EngineDirectory, /, *, json: Json = False) -> None:
    """List an engine's features and their weights."""
    weight_by_feature = read_manifest(engine).weights
    if json:
        print_json(weight_by_feature)
    else:
        print_table(["Feature", "Weight"], weight_by_feature.items())
