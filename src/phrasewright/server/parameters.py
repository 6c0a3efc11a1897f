"""Shared route parameters: the engine dependency, bounded strings and ids, and files."""

from collections.abc import Sequence
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Form, Path, Request, Response, UploadFile
from pydantic import Field

from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.engine_registry import EngineRegistry
from phrasewright.workbench.files import Download, Upload
from phrasewright.workbench.limits import MAX_SEGMENT_CHARACTERS, MAX_TEXT_CHARACTERS

MAX_ID = 2**53


async def _get_registry(request: Request) -> EngineRegistry:
    return request.app.state.registry


RegistryDependency = Annotated[EngineRegistry, Depends(_get_registry)]


async def _get_engine(
    engine: Annotated[str, Path(description="The engine's name.")], registry: RegistryDependency
) -> EngineHandle:
    return registry.get_engine(engine)


EngineDependency = Annotated[EngineHandle, Depends(_get_engine)]
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
Segment = Annotated[str, Field(max_length=MAX_SEGMENT_CHARACTERS)]
Name = Annotated[str, Field(max_length=200)]
PathId = Annotated[int, Path(ge=1, le=MAX_ID)]
Encoding = Annotated[
    str | None, Form(max_length=40, description="The files' encoding, if it cannot be detected.")
]


def convert_uploads(files: Sequence[UploadFile] | None) -> list[Upload]:
    """Return an `Upload` for each of FastAPI's `files`."""
    return [Upload(file.filename or "", file.file) for file in files or ()]


def create_attachment(download: Download) -> Response:
    """Return `download` as an attachment, which a browser never renders as a page."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(download.name, safe='')}"}
    if download.notes:
        headers["Phrasewright-Notes"] = quote(" ".join(download.notes))
    return Response(download.content, headers=headers, media_type="application/octet-stream")
