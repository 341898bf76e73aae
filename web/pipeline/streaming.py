"""An answer that is too large to hold: each piece is made when the one before has been sent."""

import asyncio
from collections.abc import Generator
from functools import partial

from aiohttp.web import Request, StreamResponse

from contracts.errors import Problem
from infra.logs import log
from web.pipeline.answers import cut
from web.pipeline.threads import Threads

IDLE_SECONDS = 60.0
STREAM_SECONDS = 60 * 60


class Zip(StreamResponse):
    MEDIA_TYPE = "application/zip"

    def __init__(self, file_name: str) -> None:
        headers = {
            "Content-Type": self.MEDIA_TYPE,
            "Content-Disposition": f'attachment; filename="{file_name}"',
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
            "X-Accel-Buffering": "no",  # or nginx would put it on its disk
        }
        super().__init__(headers=headers)


async def stream(
    request: Request, response: Zip, pieces: Generator[bytes, None, None], threads: Threads
) -> Zip:
    """A failure before the first piece is a refusal. A later one cuts the connection."""
    take = partial(threads.run, partial(next, pieces, b""))
    piece, deadline = await take(), asyncio.get_running_loop().time() + STREAM_SECONDS
    try:
        await response.prepare(request)
        while piece:
            async with asyncio.timeout(IDLE_SECONDS), asyncio.timeout_at(deadline):
                await response.write(piece)
            piece = await take()
    except Exception as error:
        cut(request, error)
        if isinstance(error, Problem | OSError):
            log.warning("stream cut", cause=type(error).__name__)
        else:
            log.error("request crashed", error=error)
        await asyncio.to_thread(pieces.close)
    return response
