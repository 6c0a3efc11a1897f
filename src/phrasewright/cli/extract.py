"""`phrasewright terms extract`"""

import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from phrasewright.cli.display import print_json, print_table
from phrasewright.cli.options import Encoding, Json, open_engine
from phrasewright.cli.output_files import Overwrite, check_output
from phrasewright.errors import InputError
from phrasewright.formats.writing import write_atomically

if TYPE_CHECKING:
    from phrasewright.engine.term_extraction import ProposedTerm


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class _InputOptions:
    source: str | None = None
    """The documents' language. Default: the engine's source, or that in a name such as manual.en.docx."""
    reference: tuple[Path, ...] = ()
    """A general text in that language, whose common words are then excluded. May be repeated."""
    encoding: Encoding = None


@Parameter(name="*", group="Writing")
@dataclass(frozen=True, kw_only=True)
class _OutputOptions:
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None
    """A .tbx, .csv, .tsv or .xlsx glossary to write, for you to review and `terms import` to read."""
    target: str | None = None
    """The glossary's other language. Default: the engine's target."""
    overwrite: Overwrite = False
    json: Json = False


def extract(
    *inputs: Path,
    limit: int = 50,
    min_frequency: int = 2,
    input_options: _InputOptions | None = None,
    output_options: _OutputOptions | None = None,
) -> None:
    """Propose terms from documents, or terms with their translations from an engine's memory.

    Parameters
    ----------
    inputs
        Documents, an engine, or an engine and then documents, whose terms are looked up in its memory.
    limit
        The maximum number of terms to propose.
    min_frequency
        The minimum number of occurrences of a term.
    """
    from phrasewright.engine.term_extraction import extract_term_pairs, extract_terms, read_documents
    from phrasewright.formats.glossary import write_glossary
    from phrasewright.text.languages import check_language

    input_options, output_options = input_options or _InputOptions(), output_options or _OutputOptions()
    if not inputs:
        raise InputError("There is nothing to extract terms from. Name a document or an engine.")
    check_output(output_options.output, [*inputs, *input_options.reference], output_options.overwrite)
    engine = open_engine(inputs[0]) if inputs[0].is_dir() else None
    if engine and (input_options.source or output_options.target):
        raise InputError("The engine sets the languages. Leave out --source and --target.")
    source, target = (
        (engine.source, engine.target) if engine else (input_options.source, output_options.target)
    )
    documents = inputs[1:] if engine else inputs
    segments, source = read_documents(documents, source, input_options.encoding)
    if output_options.output and (not target or source == "und"):
        raise InputError(
            f"{output_options.output} has to name two languages. Give them with --source and --target."
        )
    reference = (
        read_documents(input_options.reference, source, input_options.encoding)[0]
        if input_options.reference
        else None
    )
    if engine:
        text = segments if documents else None
        terms = extract_term_pairs(
            engine, text, reference=reference, limit=limit, min_frequency=min_frequency
        )
    else:
        terms = extract_terms(segments, source, reference=reference, limit=limit, min_frequency=min_frequency)
    if output_options.output and target:
        with write_atomically(output_options.output.resolve()) as file:
            concepts = [term.to_concept() for term in terms]
            notes = write_glossary(file, output_options.output, concepts, (source, check_language(target)))
        print(*notes, f"Terms written to {output_options.output}: {len(terms):,}.", sep="\n", file=sys.stderr)
    if output_options.json:
        print_json([asdict(term) for term in terms])
    elif not output_options.output:
        _print_terms(terms)


def _print_terms(terms: list[ProposedTerm]) -> None:
    if not terms:
        print("No term stands out. Give a longer text, or a lower --min-frequency.")
        return
    columns = ["Term", "Frequency", "Score", "Translations"][: 3 + any(term.translations for term in terms)]
    rows: list[list[str | float]] = [
        [
            term.term,
            f"{term.frequency:>9,}",
            term.score,
            "; ".join(f"{translation.text} ({translation.count})" for translation in term.translations),
        ]
        for term in terms
    ]
    print_table(columns, [row[: len(columns)] for row in rows])
