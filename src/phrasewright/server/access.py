"""Access control: the same-origin check and the optional API key."""

import hashlib
import hmac
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from phrasewright.errors import InputError
from phrasewright.server.errors import create_error_response
from phrasewright.server.fields import read_fields

_KEY_FIELDS = ("key", "api_key")  # the field names of APy and LibreTranslate


@dataclass(frozen=True)
class AccessPolicy:
    """The checks that every request must pass. If `key` is None, only loopback hosts are accepted."""

    key: str | None = None

    def check_origin(self, request: Request) -> Response | None:
        """Return a 403 response if `request` is cross-site or has a disallowed Host, or else None."""
        headers = request.headers
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # Prevents DNS rebinding. With a key this check is unnecessary, since another site lacks the key.
        if not self.key and not _is_local(host):
            return create_error_response(
                403, "This server answers only to localhost. To use another name, give it a --key."
            )
        is_navigation = (request.method, request.scope["path"], headers.get("sec-fetch-dest")) == (
            "GET",
            "/",
            "document",
        )
        is_cross_site = (
            headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and not is_navigation
        )
        if is_cross_site or (origin is not None and origin.lower().partition("://")[2] != host):
            return create_error_response(403, "A page from another site may not use this server.")
        return None

    async def check_key(self, request: Request, has_body: bool) -> Response | None:
        """Return a 401 response if `request` lacks the key, or None if it may proceed.

        For `/` with the key in the query string, return a redirect that sets the authentication cookie. The
        body is searched for the key only if `has_body` is true.
        """
        if not self.key:
            return None
        token, cookie = (
            _compute_digest(self.key),
            f"phrasewright-{_compute_digest(request.headers.get('host', ''))[:8]}",
        )

        def has_valid_token(candidates: Iterable[str]) -> bool:
            return any(hmac.compare_digest(token.encode(), candidate.encode()) for candidate in candidates)

        is_key_in_query = has_valid_token(
            _compute_digest(request.query_params.get(name, "")) for name in _KEY_FIELDS
        )
        if is_key_in_query and request.scope["path"] == "/":
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, token, httponly=True, samesite="lax")
            return response
        if is_key_in_query or has_valid_token(
            [request.cookies.get(cookie, ""), *map(_compute_digest, _iter_header_keys(request))]
        ):
            return None
        if has_body:
            with suppress(InputError):
                fields = await read_fields(request)
                if has_valid_token(
                    _compute_digest(key) for name in _KEY_FIELDS if isinstance(key := fields.get(name), str)
                ):
                    return None
        return create_error_response(
            401, "Invalid API key", {"WWW-Authenticate": 'Basic realm="Give the key as the password"'}
        )


def _is_local(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return "@" not in host and (name == "localhost" or ip_address(name).is_loopback)
    except ValueError:
        return False


def _iter_header_keys(request: Request) -> Iterator[str]:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        yield value.strip()
    elif scheme.lower() == "basic":
        with suppress(ValueError):
            yield from b64decode(value).decode().split(":", 1)


def _compute_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
