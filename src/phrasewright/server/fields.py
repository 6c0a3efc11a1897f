"""Parsing of request fields from the query string and from a JSON or form body."""

import json
from typing import Any
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.requests import Request

from phrasewright.errors import InputError
from phrasewright.workbench.limits import MAX_BATCH_TEXTS, MAX_REQUEST_BYTES


async def read_fields(request: Request) -> dict[str, Any]:
    """Return the fields of `request` by name. A repeated form or query field becomes a list."""
    body, content_type = await request.body(), request.headers.get("content-type", "").lower()
    fields: dict[str, Any] = {}
    try:
        pairs: list[tuple[str, Any]] = [*_parse_urlencoded(request.scope["query_string"])]
        if content_type.startswith("multipart/"):
            form = await request.form(
                max_files=0, max_fields=MAX_BATCH_TEXTS, max_part_size=MAX_REQUEST_BYTES
            )
            pairs += form.multi_items()
        elif body.lstrip().startswith(b"{") or (body and "json" in content_type):
            fields = dict(json.loads(body).items())
        else:
            pairs += _parse_urlencoded(body)
    except ValueError, AttributeError, RecursionError, HTTPException, MultiPartException:
        raise InputError("The request cannot be read. Send a JSON object or a form, in UTF-8.") from None
    values: dict[str, list[Any]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return {name: items if len(items) > 1 else items[0] for name, items in values.items()} | fields


def _parse_urlencoded(encoded: bytes) -> list[tuple[str, str]]:
    return parse_qsl(
        encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=2 * MAX_BATCH_TEXTS
    )
