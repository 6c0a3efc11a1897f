"""Apertium's APy protocol, as Weblate and OmegaT use it."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool

from phrasewright.errors import PhrasewrightError
from phrasewright.server.errors import describe_error
from phrasewright.server.fields import read_fields
from phrasewright.server.parameters import Text
from phrasewright.server.protocols.scope import SelectorDependency
from phrasewright.workbench.engine_selector import EngineSelector

router = APIRouter(tags=["APy"])


class ApyRequest(BaseModel):
    """The fields of an APy translation request."""

    q: Text
    langpair: str = Field(pattern=r"^[^|]+\|[^|]+$")


def _build_response(data: object, status: int = 200, details: str | None = None) -> dict[str, Any]:
    return {"responseData": data, "responseDetails": details, "responseStatus": status}


def _build_error_response(error: Exception) -> dict[str, Any]:
    """Return the body for `error`. APy clients expect errors in a response with status 200."""
    status, message = describe_error(error)
    return _build_response(None, 400 if status == 404 else status, message)


@router.get("/listPairs")
def list_pairs(selector: SelectorDependency) -> dict[str, Any]:
    """Return the supported language pairs."""
    names = "sourceLanguage", "targetLanguage"
    return _build_response(
        [
            {name: code.replace("-", "_") for name, code in zip(names, pair, strict=True)}
            for pair in selector.list_pairs()
        ]
    )


@router.get(
    "/translate",
    openapi_extra={
        "parameters": [
            {"name": name, "in": "query", "required": True, "schema": {"type": "string"}}
            for name in ApyRequest.model_fields
        ]
    },
)
async def translate_pair(request: Request, selector: SelectorDependency) -> dict[str, Any]:
    """Translate `q` for `langpair`, two codes separated by `|`. Unknown words are never marked."""
    try:
        return await run_in_threadpool(translate_fields, await read_fields(request), selector)
    except PhrasewrightError as error:
        return _build_error_response(error)


def translate_fields(fields: dict[str, Any], selector: EngineSelector) -> dict[str, Any]:
    """Return the APy response body, a translation or an error, for the request `fields`."""
    try:
        parameters = ApyRequest.model_validate(fields)
        engine = selector.find_engine(*parameters.langpair.split("|")).engine
        return _build_response({"translatedText": engine.translate(parameters.q).text})
    except (PhrasewrightError, ValidationError) as error:
        return _build_error_response(error)
