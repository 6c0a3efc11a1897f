"""Listing, import and export of an engine's memory and termbase."""

from collections.abc import Sequence
from dataclasses import dataclass

from phrasewright.engine.exchange import ExchangeSummary, export_memory, export_terms, import_terms
from phrasewright.formats.concept import Concept
from phrasewright.formats.pair_file import Segment
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.files import (
    Download,
    Upload,
    create_download,
    create_temporary_directory,
    save_uploads,
)
from phrasewright.workbench.limits import DOCUMENT_FILE_LIMIT


@dataclass(frozen=True)
class MemoryOverview:
    """The segment and correction counts of a memory, with its latest corrections."""

    segments: int
    corrections: int
    latest: Sequence[Segment]  # corrections, newest first


@dataclass(frozen=True)
class TermList:
    """The first concepts of a search result, and the total count."""

    total: int
    concepts: list[Concept]


def summarize_memory(handle: EngineHandle, limit: int) -> MemoryOverview:
    """Return the counts of the engine's memory, and its `limit` newest corrections."""
    memory = handle.engine.memory
    corrections = sorted(memory.list_corrections(), key=lambda segment: segment.precedence, reverse=True)
    return MemoryOverview(len(memory), len(corrections), corrections[:limit])


def list_terms(handle: EngineHandle, query: str, limit: int) -> TermList:
    """Return up to `limit` concepts that best match `query`, or the newest if `query` is blank."""
    terms = handle.engine.terms
    concepts = [hit.concept for hit in terms.search(query)] if query.strip() else terms.concepts()[::-1]
    return TermList(len(concepts), concepts[:limit])


def add_glossaries(handle: EngineHandle, uploads: Sequence[Upload], encoding: str | None) -> ExchangeSummary:
    """Import `uploads` into the engine's termbase, and return the import summary."""
    with create_temporary_directory() as directory:
        return import_terms(
            handle.directory, save_uploads(uploads, directory, DOCUMENT_FILE_LIMIT), encoding=encoding
        )


def export_memory_file(handle: EngineHandle, suffix: str) -> Download:
    """Return the engine's memory as a file of type `suffix`."""
    return create_download(
        f"{handle.name}.{suffix}", lambda path: export_memory(handle.directory, path).notes
    )


def export_terms_file(handle: EngineHandle, suffix: str) -> Download:
    """Return the engine's termbase as a file of type `suffix`."""
    return create_download(
        f"{handle.name}.terms.{suffix}", lambda path: export_terms(handle.directory, path).notes
    )
