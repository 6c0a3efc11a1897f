"""The `phrasewright align` commands."""

import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

import phrasewright
from phrasewright.align.settings import Aligner, Symmetrisation
from phrasewright.cli.display import print_json, show_progress
from phrasewright.cli.options import Encoding, Json, Threads, open_engine
from phrasewright.cli.output_files import Overwrite, check_output
from phrasewright.errors import check_range
from phrasewright.formats.pairs import read_corpus
from phrasewright.formats.pharaoh import format_links
from phrasewright.formats.writing import write_atomically
from phrasewright.settings.training import TrainingSettings
from phrasewright.text.tokens import Tokenizer

if TYPE_CHECKING:
    from phrasewright.engine.sentence_pairs import AlignedDocuments

app = App(name="align", help="Align parallel text.")


@app.command
def words(
    *corpus: Path,
    source: str,
    target: str,
    tokenize: bool = False,
    aligner: Aligner = TrainingSettings.aligner,
    symmetrisation: Symmetrisation = TrainingSettings.symmetrisation,
    encoding: Encoding = None,
    threads: Threads = None,
) -> None:
    """Write a line of Pharaoh links (0-0 1-2 ...) for each pair. Words are what white space separates.

    Parameters
    ----------
    corpus
        A table of pairs, a directory, or a prefix.
    source
        The language whose positions come first.
    target
        The other language.
    tokenize
        Tokenise raw text first, and write each line as source tokens, target tokens and links, between tabs.
    aligner
        The alignment model.
    symmetrisation
        How the two directions' links are merged.
    """
    if not corpus:
        raise phrasewright.InputError("There is nothing to align. Name a corpus.")
    files = [file for path in corpus for file in read_corpus(path, source, target, encoding)]
    sources = _split_tokens([line for file in files for line in file.sources], source, tokenize)
    targets = _split_tokens([line for file in files for line in file.targets], target, tokenize)
    settings = TrainingSettings(aligner=aligner, symmetrisation=symmetrisation)
    with show_progress() as progress:
        links, skipped = phrasewright.link_words(
            sources, targets, settings=settings, threads=threads, progress=progress
        )
    for source_tokens, target_tokens, pair in zip(sources, targets, links, strict=True):
        tokens = [" ".join(source_tokens), " ".join(target_tokens)] if tokenize else []
        print(*tokens, format_links(pair), sep="\t")
    if skipped:
        print(
            f"Pairs left without links, as a side is empty or too long: {len(skipped)}, "
            f"the first on output line {skipped[0] + 1}.",
            file=sys.stderr,
        )


def _split_tokens(lines: list[str], language: str, tokenize: bool) -> list[list[str]]:
    """Return the tokens of each of `lines`: by the tokenizer of `language` if `tokenize`, else by spaces."""
    if not tokenize:
        return [line.split() for line in lines]
    tokenizer = Tokenizer(language)
    # A tag may contain spaces, which would shift the positions after it.
    return [["_".join(token.text.split()) or "_" for token in tokenizer.tokenize(line)] for line in lines]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class _InputOptions:
    source: str | None = None
    """The first file's language. Default: that in its name, as in manual.en.docx, or the engine's."""
    target: str | None = None
    """The second file's language."""
    lines: bool = False
    """Read plain text with one sentence a line, and split no line."""
    encoding: Encoding = None


@Parameter(name="*", group="Writing")
@dataclass(frozen=True, kw_only=True)
class _OutputOptions:
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None
    """A .tmx, .tsv, .csv, .xlsx or .po file for the pairs. Default: TSV on standard output."""
    overwrite: Overwrite = False
    min_confidence: float | None = None
    """Omit pairs with a lower confidence, from 0 to 1. Default: 0.5, but --json lists everything."""
    json: Json = False


@app.command
def sentences(
    source_file: Path,
    target_file: Path,
    /,
    *,
    engine: Path | None = None,
    input_options: _InputOptions | None = None,
    output_options: _OutputOptions | None = None,
    threads: Threads = None,
) -> None:
    """Turn a document and its translation into pairs of sentences, which `train` and `learn` read.

    Parameters
    ----------
    source_file
        Text, Markdown, HTML, DOCX, SRT or JSON.
    target_file
        Its translation, in any of these formats.
    engine
        An engine for the two languages, whose words help with short or loose translations.
    """
    from phrasewright.engine.sentence_pairs import DEFAULT_MIN_CONFIDENCE, align_documents

    output_options = output_options or _OutputOptions()
    min_confidence = (
        DEFAULT_MIN_CONFIDENCE if output_options.min_confidence is None else output_options.min_confidence
    )
    check_range("--min-confidence", min_confidence, 0.0, 1.0)
    check_output(output_options.output, [source_file, target_file, engine], output_options.overwrite)
    with show_progress() as progress:
        aligned = align_documents(
            source_file,
            target_file,
            **asdict(input_options or _InputOptions()),
            engine=open_engine(engine) if engine else None,
            threads=threads,
            progress=progress,
        )
    notes = []
    if output_options.output:
        with write_atomically(output_options.output.resolve()) as file:
            notes = aligned.write_pairs(file, output_options.output, min_confidence)
    if output_options.json:
        print_json(
            [
                asdict(bead)
                for bead in aligned.beads
                if bead.confidence >= (output_options.min_confidence or 0)
            ]
        )
    elif not output_options.output:
        sys.stdout.write(aligned.format_tsv(min_confidence))
    print(*notes, _format_summary(aligned, min_confidence), sep="\n", file=sys.stderr)


def _format_summary(aligned: AlignedDocuments, min_confidence: float) -> str:
    """Return the counts of the pairs in `aligned` above and below `min_confidence`, and of omissions."""
    kept_count = len(aligned.pairs(min_confidence))
    return (
        f"Pairs: {kept_count:,}, and {len(aligned.pairs(0)) - kept_count:,} more "
        f"with a confidence under {min_confidence:g}. "
        f"Sentences without a counterpart: {sum(not bead.target for bead in aligned.beads):,} in the source, "
        f"{sum(not bead.source for bead in aligned.beads):,} in the target."
    )
