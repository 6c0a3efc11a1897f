"""The `phrasewright corpus` commands."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from phrasewright.checks.texts import read_segments
from phrasewright.cli.display import print_json
from phrasewright.cli.figures import print_numeric_table
from phrasewright.cli.options import Encoding, Json
from phrasewright.corpus.statistics import Corpus, Measure
from phrasewright.errors import InputError, check_range

app = App(name="corpus", help="Count words, n-grams, keywords and collocations.")

type InputPath = Annotated[Path, Parameter(help="Text files, documents or engines.")]
type Length = Annotated[int, Parameter(name=("--length", "-n"), help="Words in a row.")]
type MinFrequency = Annotated[int, Parameter(help="The lowest frequency to list.")]
type Limit = Annotated[int, Parameter(help="The most rows to show; 0 for all.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class CorpusOptions:
    language: str
    """The text's language, which also chooses the side of an engine's memory or a bilingual file."""
    other: str | None = None
    """The other language, if the files are bilingual."""
    keep_case: bool = False
    """Count `Press` and `press` apart."""
    encoding: Encoding = None

    def read_corpus(self, paths: Sequence[Path]) -> Corpus:
        """Return the corpus of all the segments in `paths`."""
        if not paths:
            raise InputError("There is nothing to count. Name a text file, a document or an engine.")
        texts = (read_segments(path, self.language, self.other, self.encoding) for path in paths)
        return Corpus((segment for text in texts for segment in text), self.language, self.keep_case)


@app.command
def words(
    *text: InputPath, options: CorpusOptions, least: MinFrequency = 1, limit: Limit = 50, json: Json = False
) -> None:
    """List the words, commonest first."""
    _print_rows(options.read_corpus(text).frequencies(1, least, _parse_limit(limit)), json)


@app.command
def ngrams(
    *text: InputPath,
    options: CorpusOptions,
    length: Length = 2,
    least: MinFrequency = 2,
    limit: Limit = 50,
    json: Json = False,
) -> None:
    """List the runs of words that recur, commonest first."""
    _print_rows(options.read_corpus(text).frequencies(length, least, _parse_limit(limit)), json)


@app.command
def keywords(
    *text: InputPath,
    reference: tuple[Path, ...],
    options: CorpusOptions,
    length: Length = 1,
    rarer: bool = False,
    least: MinFrequency = 3,
    limit: Limit = 50,
    json: Json = False,
) -> None:
    """List what is significantly commoner in the text than in a reference corpus.

    Parameters
    ----------
    reference
        A text to compare with. May be repeated.
    rarer
        List what is rarer instead: the negative keywords.
    """
    _print_rows(
        options.read_corpus(text).find_keywords(
            options.read_corpus(reference), length, least, _parse_limit(limit), rarer
        ),
        json,
    )


@app.command
def collocations(
    *text: InputPath,
    options: CorpusOptions,
    word: str | None = None,
    span: int = 4,
    measure: Measure = "log_dice",
    least: MinFrequency = 5,
    limit: Limit = 50,
    json: Json = False,
) -> None:
    """List the words that one word attracts or, without --word, the strongest pairs of neighbours.

    Parameters
    ----------
    word
        A word or phrase.
    span
        How many words on either side of it count.
    measure
        The score to sort by.
    """
    corpus, max_rows = options.read_corpus(text), _parse_limit(limit)
    rows = (
        corpus.collocates(word, span, measure, least, max_rows)
        if word
        else corpus.find_collocations(measure, least, max_rows)
    )
    _print_rows(rows, json)


@app.command
def profile(*text: InputPath, options: CorpusOptions, window: int = 1000, json: Json = False) -> None:
    """Count tokens and types, and give the type-token ratio, plain and standardised.

    Parameters
    ----------
    window
        The standardised ratio is the mean over stretches of this many words.
    """
    statistics = options.read_corpus(text).profile(window)._asdict()
    if json:
        print_json(statistics)
    else:
        print_numeric_table(
            ["Figure", "Value"], [(_format_heading(name), value) for name, value in statistics.items()], 4
        )


def _parse_limit(limit: int) -> int | None:
    """Validate `limit` and return it, or None for 0 (no limit)."""
    check_range("--limit", limit, 0, 10**9)
    return limit or None


def _format_heading(field: str) -> str:
    return field.replace("_", " ").capitalize()


def _print_rows(rows: Sequence[Any], json: bool) -> None:
    if json:
        print_json([row._asdict() for row in rows])
    elif rows:
        print_numeric_table(list(map(_format_heading, rows[0]._fields)), rows, 2)
    else:
        print("Nothing occurs often enough to be listed.")
