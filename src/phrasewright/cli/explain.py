"""`phrasewright explain`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from phrasewright.backends.phrase.decoder.features import UNTUNED
from phrasewright.cli.display import print_json, print_table
from phrasewright.cli.memory import format_segment
from phrasewright.cli.options import EngineDirectory, Json, Overrides, Text, open_engine

if TYPE_CHECKING:
    from phrasewright import Explanation, Phrase
    from phrasewright.engine.explanation import Comparison

_MAX_ALTERNATIVES = 3


def explain(
    engine: EngineDirectory,
    sentence: Text,
    /,
    *,
    wanted: str | None = None,
    overrides: Overrides | None = None,
    json: Json = False,
) -> None:
    """Show the phrases and scores behind a translation.

    Parameters
    ----------
    sentence
        The text to translate.
    wanted
        The expected translation, to compare with the one that the decoder chose.
    """
    explanation = open_engine(engine, overrides).explain(sentence, wanted)
    if json:
        print_json(explanation.as_dict())
    else:
        print_explanation(explanation)


def print_explanation(explanation: Explanation) -> None:
    """Print the translation of `explanation` with its phrases, feature scores and any comparison."""
    translation = explanation.translation
    print(f"{translation.source}\n{translation.text}\n")
    if match := translation.match:
        print(f"Memory, {int(match.percent)}%: {format_segment(match.segment)}\n")
    if translation.is_from_memory:
        manner = "as it stands" if match and match.percent == 100 else "with this sentence's tags"
        print(f"An exact match is used {manner}. `learn` replaces it, and --no-memory shows the search.")
        return
    alternatives = [
        " | ".join(f"{option.target} ({option.probability:.0%})" for option in options[:_MAX_ALTERNATIVES])
        for options in explanation.rivals
    ]
    _print_phrases(translation.phrases, alternatives)
    _print_decisions(explanation)
    print()
    rows: list[Sequence[str | float]] = [
        (name, translation.features[name], explanation.weights[name], contribution)
        for name, contribution in explanation.shares.items()
        if contribution or name not in UNTUNED
    ]
    print_table(["Feature", "Value", "Weight", "Share"], [*rows, ("score", "", "", translation.score)])
    if translation.unknown_words:
        print(f"\nUnknown, so copied or guessed: {', '.join(translation.unknown_words)}")
    if explanation.wanted:
        _print_comparison(explanation.wanted)


def _print_decisions(explanation: Explanation) -> None:
    """Print the evidence for phrases from outside the table, and each word with a non-default sense."""
    lines = [
        f"{phrase.source} → {phrase.target}: {line}"
        for phrase in explanation.translation.phrases
        for line in phrase.evidence
    ]
    for sense in explanation.senses:
        best_sense, probability = next(iter(sense.probabilities.items()))
        if best_sense != sense.usual:
            cues = f", mostly because of: {', '.join(sense.cues)}" if sense.cues else ""
            lines.append(f"{sense.word}: usually {sense.usual}, here {best_sense} ({probability:.0%}){cues}")
    if lines:
        print("", *lines, sep="\n")


def _print_phrases(phrases: Sequence[Phrase], alternatives: Sequence[str] | None = None) -> None:
    rows = []
    for index, phrase in enumerate(phrases):
        links = " ".join(f"{phrase.source_tokens[i]}→{phrase.target_tokens[j]}" for i, j in phrase.links)
        row = (
            phrase.source,
            phrase.target,
            links if phrase.origin == "table" else phrase.origin,
            phrase.orientation,
            phrase.score,
        )
        rows.append((*row, alternatives[index]) if alternatives else row)
    print_table(
        ["Source", "Target", "Word links", "Order", "Score", "Rival options"][: 6 if alternatives else 5],
        rows,
    )


def _print_comparison(comparison: Comparison) -> None:
    print(f"\nWanted: {comparison.text}")
    if comparison.translation is None:
        cause = (
            f"no option for this sentence supplies {', '.join(comparison.missing_words)}"
            if comparison.missing_words
            else "its words are on offer, but no choice of phrases gives just these, in this order"
        )
        print(f"It cannot be built: {cause}.")
    elif comparison.verdict == "chosen":
        print("These are the words that were chosen.")
    else:
        score_difference = abs(sum(comparison.differences.values()))
        if comparison.verdict == "pruned":
            print(
                f"It scores {score_difference:.3f} higher, but the search lost it. "
                "Raise --pop-limit, --stack-size, --beam or --table-limit.\n"
            )
        else:
            print(f"It lost by {score_difference:.3f}, mostly on {next(iter(comparison.differences))}.\n")
        _print_phrases(comparison.translation.phrases)
        print()
        print_table(
            ["Feature", "Wanted less chosen"],
            [row for row in comparison.differences.items() if abs(row[1]) >= 0.0005],
        )
