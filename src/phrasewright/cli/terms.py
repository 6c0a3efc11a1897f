"""`phrasewright terms`"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from cyclopts import App

from phrasewright.cli.display import print_json, print_table
from phrasewright.cli.learn import print_exchange_summary
from phrasewright.cli.options import Encoding, EngineDirectory, Json, Overwrite, Text
from phrasewright.engine.exchange import export_terms, import_terms, open_termbase
from phrasewright.formats.concept import Concept

app = App(name="terms", help="Manage the termbase that the engine enforces.")
app.command("phrasewright.cli.extract:extract", name="extract", help="Propose terms from a text or a memory.")


@app.command
def add(
    engine: EngineDirectory,
    source: Text,
    /,
    *target: str,
    synonym: tuple[str, ...] = (),
    forbidden: tuple[str, ...] = (),
    definition: str = "",
    do_not_translate: bool = False,
) -> None:
    """Add a term. It is used from the next translation on.

    Parameters
    ----------
    source
        The term in the source language.
    target
        Its translation. Any further ones are accepted by `check`, but not used.
    synonym
        Another source term for the same concept. May be repeated.
    forbidden
        A translation that must not be used. May be repeated.
    definition
        The definition of the concept.
    do_not_translate
        Copy the term unchanged, as for a name.
    """
    with open_termbase(engine) as termbase:
        concept = termbase.add(
            (source, *synonym),
            target,
            forbidden=forbidden,
            definition=definition,
            do_not_translate=do_not_translate,
        )
    _print_concepts([concept])


@app.command(name="import")
def import_(
    engine: EngineDirectory, glossary: Path, /, *more: Path, encoding: Encoding = None, json: Json = False
) -> None:
    """Add the terms of glossaries.

    Parameters
    ----------
    glossary
        A TBX, CSV, TSV or XLSX file.
    more
        Additional glossaries.
    """
    print_exchange_summary(
        "Added", "concept", import_terms(engine, [glossary, *more], encoding=encoding), json
    )


@app.command
def export(
    engine: EngineDirectory, out: Path, /, *, overwrite: Overwrite = False, json: Json = False
) -> None:
    """Write the termbase to a file.

    Parameters
    ----------
    out
        A name that ends in .tbx, .csv, .tsv or .xlsx.
    """
    print_exchange_summary("Wrote", "concept", export_terms(engine, out, overwrite=overwrite), json)


@app.command
def search(engine: EngineDirectory, query: Text = "*", /, *, json: Json = False) -> None:
    """Find terms in either language.

    Parameters
    ----------
    query
        A pattern with * and ?, or words in any form, spelling and order.
    """
    with open_termbase(engine) as termbase:
        hits = termbase.search(query)
    if json:
        print_json([hit._asdict() | {"concept": asdict(hit.concept)} for hit in hits])
    elif hits:
        _print_concepts([hit.concept for hit in hits])
    else:
        print("No term is like that.")


@app.command
def delete(engine: EngineDirectory, term: Text, /) -> None:
    """Delete a concept.

    Parameters
    ----------
    term
        One of its source terms or, if no term matches, its number.
    """
    with open_termbase(engine) as termbase:
        deleted = termbase.delete(term)
    print("Deleted:")
    _print_concepts(deleted)


def _print_concepts(concepts: Sequence[Concept]) -> None:
    rows = [
        (
            str(concept.id),
            "; ".join(concept.sources),
            "(do not translate)" if concept.do_not_translate else "; ".join(concept.targets),
            "; ".join(concept.forbidden),
            concept.definition,
        )
        for concept in concepts
    ]
    print_table(["Concept", "Source", "Target", "Forbidden", "Definition"], rows)
