"""A body's bytes as they come: in time, within the limit, and unpacked."""

import asyncio
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp.http import HttpProcessingError
from aiohttp.web import HTTPRequestEntityTooLarge, Request, RequestPayloadError

from contracts.errors import BadGzip, BodyTimedOut, BodyTooLarge, NotHttp, UnsupportedEncoding

BODY_SECONDS = 10
GZIP = ("gzip", "x-gzip")
_GZIP_MAGIC = b"\x1f\x8b"


async def whole(request: Request) -> bytes:
    """The application's `client_max_size` holds both before and after unpacking."""
    limit, packing = request.client_max_size, require_encoding(request, GZIP)
    if (request.content_length or 0) > limit:
        raise BodyTooLarge
    with arriving():
        async with asyncio.timeout(BODY_SECONDS):
            raw = await request.read()
    content = _gunzip(raw, limit) if packing and raw else raw
    if content.startswith(_GZIP_MAGIC):
        raise UnsupportedEncoding
    return content


def require_encoding(request: Request, taken: tuple[str, ...] = ()) -> str | None:
    """The body's `Content-Encoding`, if it has one, which must be among those `taken`."""
    named = ",".join(request.headers.getall("Content-Encoding", ())).strip().lower()
    if named in ("", "identity"):
        return None
    if named not in taken:
        raise UnsupportedEncoding
    return named


@contextmanager
def arriving() -> Iterator[None]:
    """Around reading from the client."""
    try:
        yield
    except TimeoutError:
        raise BodyTimedOut from None
    except HTTPRequestEntityTooLarge:
        raise BodyTooLarge from None
    except (OSError, HttpProcessingError, RequestPayloadError):
        raise NotHttp from None


def _gunzip(packed: bytes, limit: int) -> bytes:
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        content = unpacker.decompress(packed, limit + 1)
    except zlib.error:
        raise BadGzip from None
    if len(content) > limit:
        raise BodyTooLarge
    if not unpacker.eof or unpacker.unused_data:
        raise BadGzip
    return content
