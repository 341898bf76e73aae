"""The links of the directory storage. The token in the path is all the authority they need."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

from aiohttp.http import HttpProcessingError
from aiohttp.web import FileResponse, Request, RequestPayloadError, Response, RouteDef, get, put

from contracts.errors import BodyTooLarge, Forbidden
from infra.storage import Storage
from infra.storage.content import WRONG_SIZE, invalid
from infra.storage.directory import PIECE_BYTES, ROUTE, DirectoryStorage
from infra.storage.tickets import DownloadTicket, UploadTicket

IDLE_SECONDS = 30.0

DOWNLOAD_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def file_routes(storage: Storage) -> list[RouteDef]:
    if not isinstance(storage, DirectoryStorage):
        return []
    path = ROUTE + "/{token}"
    return [put(path, partial(_upload, storage)), get(path, partial(_download, storage))]


async def _upload(storage: DirectoryStorage, request: Request) -> Response:
    ticket = storage.tickets.redeem(request.match_info["token"], UploadTicket)
    # S3 refuses this too, and a client that works here should work there.
    if request.content_type != ticket.content_type:
        raise Forbidden
    if (request.content_length or 0) > ticket.size:
        raise BodyTooLarge
    upload = await asyncio.to_thread(storage.begin_upload, ticket.key)
    try:
        async for piece in _exactly(ticket.size, request):
            await asyncio.to_thread(upload.write, piece)
        await asyncio.to_thread(upload.finish)
    finally:
        await asyncio.shield(asyncio.to_thread(upload.close))
    return Response()


async def _exactly(size: int, request: Request) -> AsyncIterator[bytes]:
    """Count what arrives: a chunked or compressed body does not say how long it is."""
    received = 0
    while piece := await _next_piece(request):
        received += len(piece)
        if received > size:
            raise BodyTooLarge
        yield piece
    if received < size:
        raise invalid(WRONG_SIZE)


async def _next_piece(request: Request) -> bytes:
    try:
        async with asyncio.timeout(IDLE_SECONDS):
            return await request.content.read(PIECE_BYTES)
    except (OSError, HttpProcessingError, RequestPayloadError):
        raise invalid(WRONG_SIZE) from None


async def _download(storage: DirectoryStorage, request: Request) -> FileResponse:
    ticket = storage.tickets.redeem(request.match_info["token"], DownloadTicket)
    file = await asyncio.to_thread(storage.kept_file, ticket.key)
    described = {"Content-Type": ticket.content_type, "Content-Disposition": ticket.disposition}
    return FileResponse(file, headers=DOWNLOAD_HEADERS | described)
