"""Routes that list, create, train and delete engines."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, UploadFile

from phrasewright.evaluate.mqm.hierarchy import MQM
from phrasewright.server.parameters import Encoding, EngineDependency, RegistryDependency, convert_uploads
from phrasewright.workbench.engine_handle import EngineStatus
from phrasewright.workbench.languages import Language, list_common_languages, parse_language
from phrasewright.workbench.training import TrainingRequest

router = APIRouter(tags=["Engines"])

_Language = Annotated[
    str | None,
    Form(max_length=80, description="A code or an English name. Default: inferred from the files."),
]


@dataclass(frozen=True)
class ServerInfo:
    """The server's configuration, and the choices that its forms offer."""

    home: str | None  # the directory for new engines; None if this server cannot create engines
    languages: list[Language]
    error_types: list[str]
    severities: list[str]


@router.get("/about")
def get_server_info(registry: RegistryDependency) -> ServerInfo:
    """Return the home directory, the named languages, and the MQM error types and severities."""
    return ServerInfo(
        str(registry.home) if registry.home else None, list_common_languages(), list(MQM.tags), MQM.severities
    )


@router.get("/engines")
def list_engines(registry: RegistryDependency) -> list[EngineStatus]:
    """Return the status of every engine."""
    return [handle.get_status() for handle in registry.list_engines()]


@router.post("/engines", status_code=202)
def create_engine(
    registry: RegistryDependency,
    name: Annotated[str, Form(max_length=200)],
    files: list[UploadFile],
    source: _Language = None,
    target: _Language = None,
    encoding: Encoding = None,
) -> EngineStatus:
    """Start training the new engine `name` on `files`, and return its status. Poll it for progress."""
    return registry.create_engine(
        name,
        convert_uploads(files),
        TrainingRequest(parse_language(source), parse_language(target), encoding),
    ).get_status()


@router.get("/engines/{engine}")
def get_engine(handle: EngineDependency) -> EngineStatus:
    """Return the status of `engine`."""
    return handle.get_status()


@router.post("/engines/{engine}/training", status_code=202)
def train_engine(
    registry: RegistryDependency,
    handle: EngineDependency,
    files: list[UploadFile] | None = None,
    encoding: Encoding = None,
) -> EngineStatus:
    """Add any `files` to the memory, start retraining, and return the status. The engine stays usable."""
    registry.train_engine(handle, convert_uploads(files), TrainingRequest(encoding=encoding))
    return handle.get_status()


@router.delete("/engines/{engine}", status_code=204)
def delete_engine(registry: RegistryDependency, handle: EngineDependency) -> None:
    """Delete `engine` from the home directory, with its memory, terms and documents."""
    registry.delete_engine(handle)
