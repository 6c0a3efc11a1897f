"""`phrasewright challenge`"""

import sys
from dataclasses import asdict, astuple
from itertools import chain
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from phrasewright.cli.display import print_json
from phrasewright.cli.figures import print_numeric_table
from phrasewright.cli.options import Encoding, Json
from phrasewright.evaluate import challenge_files
from phrasewright.evaluate.challenge import build_challenge, score_cases
from phrasewright.evaluate.files import read_aligned_files
from phrasewright.formats.pairs import read_corpus

app = App(name="challenge", help="Build and score test sets for ambiguous words.")


@app.command
def score(
    *output: Path,
    labels: Path,
    source: Path | None = None,
    form: tuple[str, ...] = (),
    unclear: Path | None = None,
    verdicts: tuple[Path, ...] = (),
    language: str | None = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Count how often translations hold the expected variant, another, both or neither.

    Parameters
    ----------
    output
        Translations of the test sentences, one a line.
    labels
        The expected variant for each line, with slashes between its forms.
    source
        The test sentences, to show beside the unclear cases.
    form
        Look for these of the labels' forms only, such as those of one language. May be repeated.
    unclear
        Write the cases that need a person's verdict to this new .xlsx, .csv or .tsv file.
    verdicts
        Such a file, filled in. May be repeated.
    language
        The translations' language.
    """
    systems = challenge_files.classify_files(output, labels, language, form, encoding)
    verdict_map = challenge_files.read_verdicts(verdicts, language, encoding)
    if stale := len(verdict_map.keys() - {case.key for case in chain(*systems.values())}):
        print(f"Verdicts on wordings that no output has are left out: {stale}.", file=sys.stderr)
    sources = read_aligned_files([source, labels], language, encoding)[0] if source else []
    if unclear:
        count = challenge_files.write_unclear_cases(unclear, chain(*systems.values()), sources, verdict_map)
        print(f"Cases to judge in {unclear}: {count}. Give it back with --verdicts.", file=sys.stderr)
    scores = {name: score_cases(cases, verdict_map) for name, cases in systems.items()}
    if json:
        print_json(
            [
                {"system": name, "classes": list(map(asdict, class_scores))}
                for name, class_scores in scores.items()
            ]
        )
        return
    columns = "System,Expected,Sentences,Correct %,Opposite %,Both %,Neither %,Full %,Unjudged"
    print_numeric_table(
        columns.split(","),
        [(name, *astuple(item)) for name, class_scores in scores.items() for item in class_scores],
    )


@app.command
def build(
    *corpus: Path,
    source: str,
    target: str,
    word: str,
    variant: tuple[str, ...],
    output: Annotated[Path, Parameter(alias="-o")],
    rest: Path | None = None,
    size: int = 100,
    max_words: int = 20,
    seed: int = 0,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Make a test set for an ambiguous word out of a parallel corpus.

    Parameters
    ----------
    corpus
        Bilingual files, directories or prefixes.
    source
        The word's language.
    target
        The variants' language.
    word
        The ambiguous word or phrase.
    variant
        One of its translations, with slashes between its forms. Give two or more.
    output
        The prefix of the new files: sentences, their translations, and PREFIX.labels.
    rest
        The prefix of a new corpus without the test sentences, to train on.
    size
        The most sentences for each variant.
    max_words
        The longest source sentence to take.
    seed
        Decides which sentences are drawn.
    """
    files = [file for path in corpus for file in read_corpus(path, source, target, encoding)]
    pairs = [pair for file in files for pair in zip(file.sources, file.targets, strict=True)]
    challenge = build_challenge(pairs, word, variant, (source, target), size, max_words, seed)
    challenge_files.write_challenge(challenge, (source, target), output, rest)
    counts = [
        {"variant": label, "sentences": challenge.labels.count(label), "available": available}
        for label, available in challenge.available.items()
    ]
    if json:
        print_json({"variants": counts, "rest": len(challenge.rest)})
    else:
        print_numeric_table(["Variant", "Sentences", "Available"], [list(item.values()) for item in counts])
