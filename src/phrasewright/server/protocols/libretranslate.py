"""The LibreTranslate protocol, as libretranslatepy, Weblate and Dialect use it."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, Field

from phrasewright.errors import InputError
from phrasewright.server.fields import read_fields
from phrasewright.server.parameters import Name, Text
from phrasewright.server.protocols import apy
from phrasewright.server.protocols.scope import SelectorDependency, describe_request_body
from phrasewright.workbench.engine_handle import EngineHandle
from phrasewright.workbench.engine_selector import Detection, EngineSelector
from phrasewright.workbench.errors import NotFoundError
from phrasewright.workbench.languages import describe_language
from phrasewright.workbench.limits import MAX_ALTERNATIVES, MAX_BATCH_TEXTS, MAX_TEXT_CHARACTERS
from phrasewright.workbench.texts import translate_html, translate_texts

router = APIRouter(tags=["LibreTranslate"])

_Fields = Annotated[dict[str, Any], Depends(read_fields)]


class DetectRequest(BaseModel):
    q: Text


class SuggestRequest(DetectRequest):
    s: Text
    source: Name
    target: Name


class TranslateRequest(BaseModel):
    q: Text | Annotated[list[Text], Field(max_length=MAX_BATCH_TEXTS)]
    source: Name = Field(description="A code, or `auto`.")
    target: Name
    format: Literal["text", "html"] | None = "text"
    alternatives: int | None = Field(0, ge=0, le=MAX_ALTERNATIVES)


def _select_engine(
    selector: EngineSelector, text: str, source: str, target: str
) -> tuple[EngineHandle, Detection | None]:
    try:
        detection = selector.detect_language(text, target)[0] if source == "auto" else None
        return selector.find_engine(detection.language if detection else source, target), detection
    except NotFoundError as error:
        raise InputError(str(error)) from error  # LibreTranslate uses status 400, not 404.


@router.get("/languages")
def list_languages(selector: SelectorDependency) -> list[dict[str, Any]]:
    """Return each supported language with its target languages."""
    pairs = selector.list_pairs()
    return [
        {
            "code": code,
            "name": describe_language(code).name,
            "targets": [pair[1] for pair in pairs if pair[0] == code],
        }
        for code in dict.fromkeys(code for pair in pairs for code in pair)
    ]


@router.post("/translate", openapi_extra=describe_request_body(TranslateRequest))
def translate_text(fields: _Fields, selector: SelectorDependency) -> dict[str, Any]:
    """Translate `q`, a string or a list, and return the same shape. `langpair` selects the APy protocol."""
    if "langpair" in fields:
        return apy.translate_fields(fields, selector)
    parameters = TranslateRequest.model_validate(fields)
    texts = [parameters.q] if isinstance(parameters.q, str) else parameters.q
    handle, detection = _select_engine(selector, " ".join(texts), parameters.source, parameters.target)
    if parameters.format == "html":
        translations = [translate_html(handle, text) for text in texts]
    else:
        translations = translate_texts(handle, texts, parameters.alternatives or 0)
    columns: dict[str, list[Any]] = {"translatedText": [translation.text for translation in translations]}
    if parameters.alternatives:
        columns["alternatives"] = [translation.alternatives for translation in translations]
    if detection:
        columns["detectedLanguage"] = [detection._asdict()] * len(texts)
    return {name: values[0] if isinstance(parameters.q, str) else values for name, values in columns.items()}


@router.post("/suggest", openapi_extra=describe_request_body(SuggestRequest))
def learn_suggestion(fields: _Fields, selector: SelectorDependency) -> dict[str, bool]:
    """Store `s` as the correction for `q`."""
    suggestion = SuggestRequest.model_validate(fields)
    handle, _ = _select_engine(selector, suggestion.q, suggestion.source, suggestion.target)
    handle.engine.learn(suggestion.q, suggestion.s)
    return {"success": True}


@router.post("/detect", openapi_extra=describe_request_body(DetectRequest))
def detect_language(fields: _Fields, selector: SelectorDependency) -> list[dict[str, Any]]:
    """Rank the engines' source languages for `q`. `confidence` is the percentage of known words."""
    return [
        detection._asdict() for detection in selector.detect_language(DetectRequest.model_validate(fields).q)
    ]


@router.get("/frontend/settings")
def get_frontend_settings(request: Request, selector: SelectorDependency) -> dict[str, Any]:
    """Return the limits and features that LibreTranslate clients query."""
    has_key = bool(request.app.state.access.key)
    source, target = map(describe_language, next(iter(selector.list_pairs()), ("en", "en")))
    return {
        "charLimit": MAX_TEXT_CHARACTERS,
        "frontendTimeout": 500,
        "apiKeys": has_key,
        "keyRequired": has_key,
        "suggestions": True,
        "filesTranslation": False,
        "supportedFilesFormat": [],
        "language": {
            "source": {"code": source.code, "name": source.name},
            "target": {"code": target.code, "name": target.name},
        },
    }


@router.get("/spec", include_in_schema=False)
def get_spec() -> dict[str, Any]:
    """Return an OpenAPI document titled LibreTranslate, which Dialect requires of a server."""
    summary = "The part of this protocol that Phrasewright implements."
    return get_openapi(title="LibreTranslate", version="1", summary=summary, routes=router.routes)
