"""Routes that upload, edit and download documents."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from phrasewright.evaluate.mqm.annotation import Annotation
from phrasewright.server.parameters import (
    Encoding,
    EngineDependency,
    Name,
    PathId,
    Segment,
    Text,
    convert_uploads,
    create_attachment,
)
from phrasewright.workbench.editing import Edit, JobEditor, SegmentView
from phrasewright.workbench.job_files import add_job, export_document, export_effort_table, export_error_table
from phrasewright.workbench.job_store import Job
from phrasewright.workbench.limits import MAX_JOB_SEGMENTS

router = APIRouter(prefix="/engines/{engine}/jobs", tags=["Documents"])

_TableFormat = Literal["tsv", "csv", "xlsx"]


class SegmentEdit(BaseModel):
    """A change to one segment's translation."""

    text: Text
    draft: Text = Field(description="The draft that the client displayed.")
    seconds: float = Field(0, ge=0, le=86_400, description="Editing time since the previous edit.")
    confirm: bool = False
    revision: int | None = Field(None, description="The base revision. A stale one gives status 409.")
    editor: Name = Field("", description="A client id. Edits with the same id never conflict.")


class NewMark(BaseModel):
    """An MQM error annotation on a span of the draft or the source."""

    type: Name
    start: int
    end: int
    severity: Name = "minor"
    in_source: bool = False
    comment: Segment = ""
    draft: Text = Field(description="The draft that the client displayed.")


@router.get("")
def list_jobs(handle: EngineDependency) -> list[Job]:
    """Return the engine's documents, newest first."""
    return handle.jobs.list_jobs()


@router.post("", status_code=201)
def upload_document(
    handle: EngineDependency,
    file: UploadFile,
    encoding: Encoding = None,
    retranslate: Annotated[
        bool, Form(description="Replace the unconfirmed translations of XLIFF or PO.")
    ] = False,
) -> Job:
    """Store `file` as a new job, and return the job."""
    return add_job(handle, convert_uploads([file])[0], encoding, retranslate)


@router.get("/{job}")
def get_job(handle: EngineDependency, job: PathId) -> Job:
    """Return the progress and editing statistics of `job`."""
    return handle.jobs.get_job(job)


@router.delete("/{job}", status_code=204)
def delete_job(handle: EngineDependency, job: PathId) -> None:
    """Delete `job` and its edits. Confirmed segments stay in the memory."""
    handle.jobs.delete_job(job)


@router.get("/{job}/file", response_class=Response)
def download_document(handle: EngineDependency, job: PathId) -> Response:
    """Return the current translation of `job`, in the document's original format."""
    return create_attachment(export_document(handle, job))


@router.get("/{job}/effort", response_class=Response)
def download_effort(handle: EngineDependency, job: PathId, format: _TableFormat = "tsv") -> Response:
    """Return a table of the edited segments of `job`, with editing times and edit distances."""
    return create_attachment(export_effort_table(handle, job, format))


@router.get("/{job}/errors", response_class=Response)
def download_errors(handle: EngineDependency, job: PathId, format: _TableFormat = "tsv") -> Response:
    """Return the MQM marks of `job`, as a table that `phrasewright mqm` reads."""
    return create_attachment(export_error_table(handle, job, format))


@router.post("/{job}/find")
def find_segment(
    handle: EngineDependency,
    job: PathId,
    after: Annotated[int, Body(ge=0, le=MAX_JOB_SEGMENTS)] = 0,
    text: Annotated[Segment | None, Body()] = None,
) -> dict[str, int | None]:
    """Return the `number` of the next segment that contains `text` or, without `text`, is unfinished."""
    return {"number": JobEditor(handle, job).find_segment(after, text)}


@router.get("/{job}/segments")
def list_segments(
    handle: EngineDependency,
    job: PathId,
    first: Annotated[int, Query(ge=1, le=MAX_JOB_SEGMENTS)] = 1,
    count: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[SegmentView]:
    """Return `count` segments, starting at number `first`. Unedited segments get a new draft."""
    return JobEditor(handle, job).list_segments(first, count)


@router.put("/{job}/segments/{number}")
def save_segment(handle: EngineDependency, job: PathId, number: PathId, edit: SegmentEdit) -> SegmentView:
    """Save the edit and return the segment. With `confirm`, also store the text as a correction."""
    return JobEditor(handle, job).save_segment(number, Edit(**edit.model_dump()))


@router.delete("/{job}/segments/{number}/confirmation")
def unconfirm_segment(handle: EngineDependency, job: PathId, number: PathId) -> SegmentView:
    """Undo the correction of segment `number`, and return the segment."""
    return JobEditor(handle, job).unconfirm_segment(number)


@router.post("/{job}/segments/{number}/marks", status_code=201)
def mark_error(handle: EngineDependency, job: PathId, number: PathId, mark: NewMark) -> SegmentView:
    """Add an MQM error mark to the draft or source of segment `number`, and return the segment."""
    return JobEditor(handle, job).add_mark(
        number, Annotation(**mark.model_dump(exclude={"draft"})), mark.draft
    )


@router.delete("/{job}/segments/{number}/marks/{mark}")
def unmark_error(handle: EngineDependency, job: PathId, number: PathId, mark: PathId) -> SegmentView:
    """Delete `mark` from segment `number`, and return the segment."""
    return JobEditor(handle, job).delete_mark(number, mark)
