"""Routes that add and undo corrections, and search and export the memory."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Query, Response

from phrasewright.engine.concordance import Concordance, Side
from phrasewright.engine.exchange import delete_segments
from phrasewright.formats.pair_file import Segment
from phrasewright.server.parameters import MAX_ID, EngineDependency, PathId, Text, create_attachment
from phrasewright.workbench.resources import MemoryOverview, export_memory_file, summarize_memory

router = APIRouter(prefix="/engines/{engine}", tags=["Memory"])


@router.post("/learn")
def learn_correction(
    handle: EngineDependency, source: Annotated[Text, Body()], target: Annotated[Text, Body()]
) -> Segment:
    """Store `target` as the correction for `source`, and return its segment.

    It is on disk before the response is sent, and the next translation uses it.
    """
    return handle.engine.learn(source, target)


@router.post("/undo")
def undo_correction(
    handle: EngineDependency, segment: Annotated[int | None, Body(embed=True, ge=1, le=MAX_ID)] = None
) -> list[Segment]:
    """Undo the last correction of `segment`, or by default the latest one, and return those undone."""
    return handle.engine.undo(segment)


@router.post("/concordance")
def search_concordance(
    handle: EngineDependency,
    phrase: Annotated[Text, Body()],
    side: Annotated[Side | None, Body()] = None,
    translated_as: Annotated[Text | None, Body()] = None,
    limit: Annotated[int, Body(ge=0, le=500)] = 20,
) -> Concordance:
    """Return up to `limit` memory segments that contain `phrase`, and counts of its translations."""
    return handle.concordancer.search(phrase, side=side, limit=limit, translated_as=translated_as)


@router.get("/memory")
def get_memory_overview(
    handle: EngineDependency, limit: Annotated[int, Query(ge=0, le=1000)] = 20
) -> MemoryOverview:
    """Return the memory's size and its `limit` latest corrections."""
    return summarize_memory(handle, limit)


@router.get("/memory/file", response_class=Response)
def export_memory(
    handle: EngineDependency, format: Literal["tmx", "tsv", "csv", "xlsx", "po"] = "tmx"
) -> Response:
    """Return the memory as a file in `format`."""
    return create_attachment(export_memory_file(handle, format))


@router.delete("/memory/{segment}", status_code=204)
def delete_segment(handle: EngineDependency, segment: PathId) -> None:
    """Delete `segment`. It stops matching immediately, and the next training removes it from the model."""
    delete_segments(handle.directory, [segment])
