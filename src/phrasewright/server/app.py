"""The ASGI application: pages, API and protocols, wrapped in the security middleware."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from phrasewright.server.access import AccessPolicy
from phrasewright.server.api import engines, jobs, memory, terms, translation
from phrasewright.server.errors import ErrorBody, register_error_handlers
from phrasewright.server.protocols import apy, libretranslate, tmserver
from phrasewright.server.security import SecurityMiddleware
from phrasewright.workbench.engine_registry import EngineRegistry

_STATIC_DIRECTORY = Path(__file__).with_name("static")
_ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {"4XX": {"model": ErrorBody, "description": "Refused"}}


def create_app(registry: EngineRegistry, access: AccessPolicy) -> ASGIApp:
    """Return the application that serves the engines of `registry` under the policy `access`."""
    # FastAPI's own documentation pages load their scripts from the network.
    app = FastAPI(
        title="Phrasewright",
        version=version("phrasewright"),
        description="Spans count Unicode code points from 0. A key is sent as `Authorization: Bearer KEY`.",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses=_ERROR_RESPONSES,
        # Traces would contain URLs and bodies, and environment variables can enable their export.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.registry, app.state.access = registry, access
    register_error_handlers(app)
    for routes in (translation, engines, memory, terms, jobs):
        app.include_router(routes.router, prefix="/api")
    for protocol in (apy, libretranslate, tmserver):
        app.include_router(protocol.router)
        app.include_router(protocol.router, prefix="/engines/{engine}", include_in_schema=False)

    @app.get("/", include_in_schema=False)
    def get_index_page() -> FileResponse:
        return FileResponse(_STATIC_DIRECTORY / "index.html")

    mimetypes.add_type("text/javascript", ".js")  # The Windows registry may map .js to another type.
    app.mount("/static", StaticFiles(directory=_STATIC_DIRECTORY))
    return SecurityMiddleware(app, access)
