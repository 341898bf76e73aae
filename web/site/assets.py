"""The pages' scripts, styles and pictures: compressed, and kept by a browser until they change."""

import gzip
from functools import cache
from hashlib import sha256
from pathlib import Path

from aiohttp.web import Request, Response, get

from contracts.errors import RouteNotFound

STATIC = Path(__file__).parents[1] / "static"
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

_FILES = {
    path.relative_to(STATIC).as_posix(): path
    for path in sorted(STATIC.rglob("*"))
    if path.suffix in TYPES
}


def scripts_in(*folders: str) -> list[str]:
    return [name for name in _FILES if name.endswith(".js") and name.split("/")[0] in folders]


async def serve(request: Request) -> Response:
    path = _FILES.get(request.match_info["name"])
    if path is None:
        raise RouteNotFound
    plain, packed, tag = _read(path)
    headers = {"Cache-Control": "no-cache", "ETag": f'W/"{tag}"', "Vary": "Accept-Encoding"}
    if tag in request.headers.get("If-None-Match", ""):
        return Response(status=304, headers=headers)
    if takes_gzip := "gzip" in request.headers.get("Accept-Encoding", ""):
        headers["Content-Encoding"] = "gzip"
    body = packed if takes_gzip else plain
    return Response(body=body, content_type=TYPES[path.suffix], charset="utf-8", headers=headers)


@cache
def _read(path: Path) -> tuple[bytes, bytes, str]:
    content = path.read_bytes()
    return content, gzip.compress(content), sha256(content).hexdigest()[:16]


ROUTES = [get("/static/{name:.+}", serve)]
