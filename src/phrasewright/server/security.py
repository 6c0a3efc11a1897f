"""Middleware for every route: access control, size limits, security headers and redacted error logs."""

import logging
import re
import traceback

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from phrasewright.server.access import AccessPolicy
from phrasewright.server.errors import INTERNAL_ERROR_MESSAGE, create_error_response
from phrasewright.workbench.limits import DOCUMENT_FILE_LIMIT, MAX_REQUEST_BYTES, MB, MEMORY_FILE_LIMIT

_UPLOAD_LIMITS = {
    re.compile(r"/api/engines(/[^/]+/training)?"): MEMORY_FILE_LIMIT.upload_bytes,
    re.compile(r"/api/engines/[^/]+/(jobs|terms/files)"): DOCUMENT_FILE_LIMIT.upload_bytes,
}
_SECURITY_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]

_log = logging.getLogger("phrasewright.server")


class SecurityMiddleware:
    """An ASGI wrapper that enforces `access` and the size limits before it calls `app`."""

    def __init__(self, app: ASGIApp, access: AccessPolicy) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        has_response_started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_response_started
            if message["type"] == "http.response.start":
                has_response_started = True
                message["headers"] = [*message.get("headers", ()), *_SECURITY_HEADERS]
            await send(message)

        try:
            await self._handle_request(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except HTTPException as error:
            await create_error_response(error.status_code, error.detail)(scope, receive, send_with_headers)
        except Exception as error:
            # An exception's message may contain segment text, so only its type and traceback are logged.
            _log.error(
                "%s in a request:\n%s",
                type(error).__name__,
                "".join(traceback.format_tb(error.__traceback__)),
            )
            if not has_response_started:
                await create_error_response(500, INTERNAL_ERROR_MESSAGE)(scope, receive, send_with_headers)

    async def _handle_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload_limit = _get_upload_limit(scope)
        limit = upload_limit or MAX_REQUEST_BYTES
        request = Request(scope, _limit_body_size(receive, limit))
        response = self._access.check_origin(request)
        if not response and int(request.headers.get("content-length", 0)) > limit:
            raise _create_size_error(limit)
        receive = request.receive
        if not response and not upload_limit:
            receive = _replay_body(await request.body(), receive)
        response = response or await self._access.check_key(request, has_body=not upload_limit)
        await (response or self._app)(scope, receive, send)


def _get_upload_limit(scope: Scope) -> int | None:
    """Return the maximum body size if `scope` is a file upload, or else None."""
    content_type = Request(scope).headers.get("content-type", "")
    if scope["method"] != "POST" or not content_type.lower().startswith("multipart/"):
        return None
    return next((limit for path, limit in _UPLOAD_LIMITS.items() if path.fullmatch(scope["path"])), None)


def _create_size_error(limit: int) -> HTTPException:
    return HTTPException(413, f"The request has over {limit // MB:,} MB. Send it in smaller parts.")


def _limit_body_size(receive: Receive, limit: int) -> Receive:
    """Wrap `receive` to raise a 413 error after `limit` bytes, for a body without Content-Length."""
    size = 0

    async def receive_limited() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise _create_size_error(limit)
        return message

    return receive_limited


def _replay_body(body: bytes, receive: Receive) -> Receive:
    """Wrap `receive` so that its first message is the already consumed `body`."""
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_buffered() -> Message:
        return pending.pop() if pending else await receive()

    return receive_buffered
