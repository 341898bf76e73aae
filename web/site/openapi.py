"""The OpenAPI document, made from the route declarations, and its page."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from aiohttp.web import AbstractRouteDef, FileResponse, Request, Response, get, static
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from contracts.fields.schema import Input
from contracts.kit.command import Accepted
from web.pipeline.answers import ProblemView
from web.pipeline.route import Route

Json = dict[str, Any]

STATIC = Path(__file__).parents[1] / "static"

_HEADERS = {
    "Idempotency-Key": "Makes a repeat safe for 7 days: it gets the first success again.",
    "If-Match": "The `ETag` that you last read. For a document, its person's.",
    "Prefer": "`respond-async` asks for 202 at once.",
}


def describe(routes: Sequence[Route]) -> Json:
    spec = APISpec(
        "pin-profile",
        "1",
        "3.1.0",
        plugins=[MarshmallowPlugin()],
        info={"description": "Investors' persons, identity documents, requisites and KYC."},
        security=[{"bearer": []}],
    )
    spec.components.security_scheme(
        "bearer", {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"}
    )
    (problem, accepted, *results), views = msgspec.json.schema_components(
        [ProblemView, Accepted, *(route.gives for route in routes)],
        ref_template="#/components/schemas/{name}",
    )
    for route, result in zip(routes, results, strict=True):
        responses = {
            str(route.status): _response("The result.", "application/json", result),
            "4XX": _response("Refused; see `code`.", "application/problem+json", problem),
            "5XX": _response("Repeat with the same key.", "application/problem+json", problem),
        }
        if route.is_command:
            responses["202"] = _response("Stored; see `Location`.", "application/json", accepted)
        operation = _operation(route) | {"responses": responses}
        spec.path(route.path, operations={route.method.lower(): operation})
    document = spec.to_dict()
    document["components"]["schemas"] |= views
    return document


def documentation_routes(routes: Sequence[Route]) -> list[AbstractRouteDef]:
    @cache
    def encoded() -> bytes:
        return msgspec.json.encode(describe(routes))

    async def document(_: Request) -> Response:
        return Response(body=encoded(), content_type="application/json")

    async def page(_: Request) -> FileResponse:
        policy = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'"
        return FileResponse(STATIC / "docs.html", headers={"Content-Security-Policy": policy})

    return [
        get("/openapi.json", document),
        get("/docs", page),
        static("/docs/swagger", _swagger_files()),
        static("/static", STATIC),
    ]


def _swagger_files() -> Path:
    spec = find_spec("swagger_ui")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("swagger_ui")
    return Path(spec.origin).with_name("static")


def _operation(route: Route) -> Json:
    parameters: list[Json] = [
        {"in": "path", "name": name, "schema": {"type": "string", "format": "uuid"}}
        for name in route.path_ids
    ]
    parameters += [
        {"in": "header", "name": name, "description": _HEADERS[name], "schema": {"type": "string"}}
        for name in route.headers
    ]
    if route.query:
        parameters.append({"in": "query", "schema": route.query})
    operation: Json = {
        "operationId": route.name,
        "summary": route.summary,
        "description": f"Needs `{route.needs}`." if route.needs else "Any user may call it.",
        "tags": [route.area],
        "parameters": parameters,
    }
    if route.body:
        content = {"application/json": {"schema": _shape(route.body)}}
        operation["requestBody"] = {"required": route.requires_body, "content": content}
    return operation


def _shape(body: Input) -> object:
    return {"oneOf": variants} if (variants := body.variants()) else body


def _response(description: str, media_type: str, schema: Json) -> Json:
    return {"description": description, "content": {media_type: {"schema": schema}}}
