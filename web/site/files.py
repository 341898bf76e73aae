"""Where a scan's links point. The token in the path is all the authority that they need."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from aiohttp.web import Request, Response, StreamResponse, get, put

from contracts.errors import BodyTooLarge, Problem, RecordNotFound
from contracts.scan import WRONG_SIZE, StoredFile, invalid
from contracts.scan_file import ScanType
from infra.database import transaction
from infra.links import ROUTE, Download, Ticket, Upload
from infra.storage.base import PIECE_BYTES
from infra.storage.scans import ORIGINAL, ScanFiles, fetch_located
from infra.storage.spool import Spool
from models.scan import Scan, ScanState
from models.scan_record import ScanRecord
from web.pipeline.answers import OPERATION, cut
from web.pipeline.body import arriving, require_encoding
from web.pipeline.runtime import RUNTIME, Runtime
from web.pipeline.shares import current_share
from web.site.download_name import content_disposition

T = TypeVar("T", bound=Ticket)

IDLE_SECONDS = 30.0
TRANSFER_SECONDS = 30 * 60
# What a file costs the processor outside our threads, where that is not measured.
BYTES_A_SECOND = 200_000_000

# A file is a stranger's, and comes from the consoles' own origin.
DOWNLOAD_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


async def upload(request: Request) -> Response:
    request[OPERATION] = "files", "uploadFile"
    runtime = request.app[RUNTIME]
    ticket = await _redeem(request, Upload)
    scan = await runtime.reads.run(partial(_scan, ticket))
    require_encoding(request)
    if (request.content_length or 0) > scan.decrypted.size:
        raise BodyTooLarge
    files = ScanFiles(runtime.storage, scan.file)
    async with runtime.transfers.place(), _closing(files.spool(ORIGINAL)) as spool:
        async for piece in _exactly(scan.decrypted.size, request):
            await runtime.spooling.run(partial(spool.add, piece))
            await current_share().pace(len(piece) / BYTES_A_SECOND)
        await runtime.spooling.run(spool.finish)
        await runtime.reads.run(partial(_scan, ticket))  # it may have been erased meanwhile
        await runtime.uploads.run(partial(files.upload, spool))
    return Response()


async def download(request: Request) -> StreamResponse:
    request[OPERATION] = "files", "downloadFile"
    runtime = request.app[RUNTIME]
    ticket = await _redeem(request, Download)
    async with runtime.transfers.place():
        scan, spool = await runtime.downloads.run(partial(_fetch, runtime, ticket))
        async with _closing(spool):
            response = StreamResponse(headers=DOWNLOAD_HEADERS | _described(scan, ticket.part))
            response.content_length = spool.size
            try:
                async with asyncio.timeout(TRANSFER_SECONDS):
                    await response.prepare(request)
                    if request.method == "GET":
                        await _send(spool, response, runtime)
            except (OSError, Problem) as error:
                cut(request, error)
    return response


async def _send(spool: Spool, response: StreamResponse, runtime: Runtime) -> None:
    take = partial(next, filter(None, spool.content()), b"")
    while piece := await runtime.downloads.run(take) if spool.source else take():
        await asyncio.wait_for(response.write(piece), IDLE_SECONDS)
        await current_share().pace(len(piece) / BYTES_A_SECOND)


@asynccontextmanager
async def _closing(spool: Spool) -> AsyncIterator[Spool]:
    """Deleting a large file waits for the disk."""
    try:
        yield spool
    finally:
        await asyncio.to_thread(spool.close)


async def _redeem(request: Request, kind: type[T]) -> T:
    runtime = request.app[RUNTIME]
    redeem = partial(runtime.services.links.redeem, request.match_info["token"], kind)
    ticket = await runtime.links.run(redeem)
    if isinstance(ticket, Download) and ticket.is_for_staff:
        runtime.shares.enter_for(Download, ticket.owner_id)
    else:
        runtime.shares.enter_own(str(ticket.owner_id))
    return ticket


def _scan(ticket: Ticket) -> Scan:
    with transaction(read_only=True):
        scan = ScanRecord(ticket.owner_id, ticket.file_id).scan
    is_awaited = isinstance(ticket, Upload) and scan.state is ScanState.UPLOADING
    if not (scan.is_needed or is_awaited):
        raise RecordNotFound
    return scan


def _fetch(runtime: Runtime, ticket: Download) -> tuple[Scan, Spool]:
    scans = []

    def locate() -> StoredFile:
        scans.append(_scan(ticket))
        return scans[-1].file

    spool = fetch_located(runtime.storage, locate, ticket.part)
    return scans[-1], spool


def _described(scan: Scan, part: str) -> dict[str, str]:
    if part != ORIGINAL:
        return {"Content-Type": ScanType.JPEG}
    name, kind = scan.decrypted.file_name, scan.decrypted.content_type
    return {"Content-Type": kind, "Content-Disposition": content_disposition(name, kind)}


async def _exactly(size: int, request: Request) -> AsyncIterator[bytes]:
    """Count what arrives: a chunked body does not say how long it is."""
    received, deadline = 0, asyncio.get_running_loop().time() + TRANSFER_SECONDS
    while piece := await _next_piece(request, deadline):
        received += len(piece)
        if received > size:
            raise BodyTooLarge
        yield piece
    if received < size:
        raise invalid(WRONG_SIZE)


async def _next_piece(request: Request, deadline: float) -> bytes:
    with arriving():
        async with asyncio.timeout(IDLE_SECONDS), asyncio.timeout_at(deadline):
            return await request.content.read(PIECE_BYTES)


ROUTES = put(ROUTE + "/{token}", upload), get(ROUTE + "/{token}", download)
