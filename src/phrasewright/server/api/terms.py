"""Routes that search, edit, import and export the termbase."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel, Field

from phrasewright.engine.exchange import ExchangeSummary
from phrasewright.formats.concept import Concept
from phrasewright.server.parameters import (
    Encoding,
    EngineDependency,
    Name,
    PathId,
    Segment,
    convert_uploads,
    create_attachment,
)
from phrasewright.workbench.resources import TermList, add_glossaries, export_terms_file, list_terms

router = APIRouter(prefix="/engines/{engine}/terms", tags=["Terms"])

_Terms = Annotated[list[Name], Field(max_length=100)]


class NewConcept(BaseModel):
    """A concept to add. In each language, the first term is the preferred one."""

    sources: _Terms
    targets: _Terms = []
    forbidden: _Terms = []
    definition: Segment = ""
    do_not_translate: bool = False


@router.get("")
def search_terms(
    handle: EngineDependency, query: Name = "", limit: Annotated[int, Query(ge=0, le=10_000)] = 200
) -> TermList:
    """Return the concepts that best match `query`, which may contain `*` and `?`, or else the newest."""
    return list_terms(handle, query, limit)


@router.post("", status_code=201)
def add_term(handle: EngineDependency, concept: NewConcept) -> Concept:
    """Add a concept to the termbase, and return it."""
    return handle.engine.terms.add(
        concept.sources, concept.targets, **concept.model_dump(exclude={"sources", "targets"})
    )


@router.post("/files")
def import_terms(
    handle: EngineDependency, files: list[UploadFile], encoding: Encoding = None
) -> ExchangeSummary:
    """Import TBX, CSV, TSV or XLSX `files` in one transaction, and return a summary."""
    return add_glossaries(handle, convert_uploads(files), encoding)


@router.get("/file", response_class=Response)
def export_terms(handle: EngineDependency, format: Literal["tbx", "tsv", "csv", "xlsx"] = "tbx") -> Response:
    """Return the termbase as a file in `format`."""
    return create_attachment(export_terms_file(handle, format))


@router.delete("/{concept}", status_code=204)
def delete_term(handle: EngineDependency, concept: PathId) -> None:
    """Delete the concept with id `concept`."""
    handle.engine.terms.delete(concept)
