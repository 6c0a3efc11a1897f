"""Conversion of exceptions to `{"error": message}` responses that do not leak the request's text."""

from collections.abc import Mapping

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from phrasewright.errors import EngineError, PhrasewrightError
from phrasewright.workbench.errors import ConflictError, NotFoundError, TooLargeError

INTERNAL_ERROR_MESSAGE = "This request failed inside Phrasewright. The server's log says where."

_STATUS_CODES = {NotFoundError: 404, ConflictError: 409, TooLargeError: 413, EngineError: 503}


class ErrorBody(BaseModel):
    """The body of every error response."""

    error: str


def create_error_response(
    status: int, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    """Return a JSON error response with `status`, `message` and any extra `headers`."""
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)


def describe_error(error: Exception) -> tuple[int, str]:
    """Return the HTTP status code and the user-facing message for `error`."""
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError | ValidationError):
        details = error.errors()
        detail = next((item for item in details if item["type"].endswith("too_long")), details[0])
        if isinstance(getattr(error, "body", None), bytes):
            return 400, "Send JSON, with the header Content-Type: application/json."
        field = ".".join(str(part)[:40] for part in detail["loc"] if _is_field(part))
        status = 413 if detail["type"].endswith("too_long") else 400
        return status, f"{field or 'The request'}: {detail['msg']}."
    if isinstance(error, PhrasewrightError):
        return _STATUS_CODES.get(type(error), 400), str(error)
    if isinstance(error, OSError) and error.strerror:
        return 503, f"A file cannot be used: {error.strerror}. Check the disk and its free space."
    return 500, INTERNAL_ERROR_MESSAGE


def _is_field(part: int | str) -> bool:
    """Return whether `part` of an error location is a field or index, not a request part or a type."""
    return isinstance(part, int) or (part.isidentifier() and part not in ("body", "query", "path"))


def register_error_handlers(app: FastAPI) -> None:
    """Make `app` return a JSON error response for every exception."""

    async def handle_error(_: Request, error: Exception) -> JSONResponse:
        return create_error_response(*describe_error(error), getattr(error, "headers", None))

    for error_type in (HTTPException, RequestValidationError, ValidationError, PhrasewrightError, Exception):
        app.add_exception_handler(error_type, handle_error)
