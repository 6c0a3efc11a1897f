"""The engines that a protocol route can use: all at the root, or only NAME under /engines/NAME."""

from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BaseModel

from phrasewright.server.parameters import RegistryDependency
from phrasewright.workbench.engine_selector import EngineSelector


async def _create_selector(request: Request, registry: RegistryDependency) -> EngineSelector:
    name = request.path_params.get("engine")
    return EngineSelector([registry.get_engine(name)] if name else registry.list_engines())


SelectorDependency = Annotated[EngineSelector, Depends(_create_selector)]


def describe_request_body(model: type[BaseModel]) -> dict[str, Any]:
    """Return the OpenAPI description of a JSON or form body with the schema of `model`."""
    media_types = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
    return {
        "requestBody": {
            "content": {media_type: {"schema": model.model_json_schema()} for media_type in media_types}
        }
    }
