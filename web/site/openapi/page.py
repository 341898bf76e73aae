"""Serving the document, and Swagger UI as its page."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from aiohttp.web import AbstractRouteDef, FileResponse, Request, Response, get, static

from web.pipeline.route import Route
from web.site.assets import STATIC
from web.site.openapi.document import describe

POLICY = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'"


def documentation_routes(routes: Sequence[Route]) -> list[AbstractRouteDef]:
    @cache
    def encoded() -> bytes:
        return msgspec.json.encode(describe(routes))

    async def document(_: Request) -> Response:
        response = Response(body=encoded(), content_type="application/json")
        response.enable_compression()
        return response

    async def page(_: Request) -> FileResponse:
        return FileResponse(STATIC / "docs.html", headers={"Content-Security-Policy": POLICY})

    return [
        get("/openapi.json", document),
        get("/docs", page),
        static("/docs/swagger", _swagger_files()),
    ]


def _swagger_files() -> Path:
    spec = find_spec("swagger_ui")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("swagger_ui")
    return Path(spec.origin).with_name("static")
