"""One client's connection. It says what it waits for, and refuses what is not HTTP in our words."""

import asyncio
from contextlib import suppress
from typing import Any, cast

from aiohttp import EMPTY_PAYLOAD, StreamReader
from aiohttp.http_exceptions import HttpProcessingError, LineTooLong
from aiohttp.web import BaseRequest, HTTPExpectationFailed, RequestHandler, Server, StreamResponse

from contracts.errors import AddressTooLong, HeadersTooLarge, NotHttp, Problem
from web.pipeline.answers import refuse_unrouted
from web.pipeline.waits import MOMENT, Wait, Waits
from web.tokens.auth import MAX_TOKEN_BYTES

MAX_LINE_BYTES = 8 * 1024
MAX_HEADER_BYTES = MAX_TOKEN_BYTES + 1024


class Connections:
    """Those of one server. `answering` also holds those whose client has left meanwhile."""

    def __init__(self, server: Server) -> None:
        self.server, self.waits = server, Waits()
        self.open: set[Connection] = set()
        self.answering: set[Connection] = set()
        self.is_closing = False
        self._new_request, server.request_factory = server.request_factory, self._begin

    async def see_out(self, seconds: float) -> None:
        """Let each finish its request, and close it."""
        self.is_closing = True
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.open or self.answering:
                    self.waits.end_idle()
                    await asyncio.sleep(0.02)

    def _begin(self, message: Any, body: StreamReader, connection: Any, *rest: Any) -> BaseRequest:
        if message.url.absolute:  # aiohttp would decode its host, where nothing catches a failure
            message = message._replace(url=message.url.relative())
        request = self._new_request(message, body, connection, *rest)
        connection.begin_answer(body)
        return request


class Connection(RequestHandler):
    def __init__(self, among: Connections) -> None:
        super().__init__(
            among.server,
            loop=asyncio.get_running_loop(),
            # The stock access log holds query strings and signed links.
            access_log=None,  # type: ignore[arg-type]
            auto_decompress=False,
            max_line_size=MAX_LINE_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )
        among.open.add(self)
        self._among = among
        self._wait: Wait | None = None
        self._body: StreamReader = EMPTY_PAYLOAD
        self._is_garbled = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._wire = cast(asyncio.Transport, transport)
        self._wire.set_write_buffer_limits(0)  # so an answer ends only when the kernel has it all
        self._wait_for(Wait.HEAD)
        super().connection_made(transport)

    def connection_lost(self, exc: BaseException | None) -> None:
        self._among.open.discard(self)
        self._wait_for(None)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        # Neither the rest of a refused body nor a stray line end begins a request.
        if self._wait is Wait.NEXT and self._body.is_eof() and data.strip():
            self._wait_for(Wait.HEAD)
        if not self._is_garbled:
            super().data_received(data)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._wait_for(Wait.READER)

    def resume_writing(self) -> None:
        super().resume_writing()
        self._wait_for(None if self in self._among.answering else Wait.NEXT)

    def begin_answer(self, body: StreamReader) -> None:
        self._among.answering.add(self)
        self._body = body
        self._wait_for(None)

    async def finish_response(
        self, request: BaseRequest, resp: StreamResponse, start_time: float | None
    ) -> tuple[StreamResponse, bool]:
        if isinstance(resp, HTTPExpectationFailed):  # it repeats the header, past our middleware
            resp = refuse_unrouted(request, NotHttp())
        if self._among.is_closing:
            resp.force_close()
        try:
            finished = await super().finish_response(request, resp, start_time)
        finally:
            self._among.answering.discard(self)
            self._wait_for(Wait.NEXT)
        if self._is_garbled:  # closing while its bytes still come would reset it, answer and all
            await asyncio.sleep(MOMENT)
        return finished

    def handle_error(
        self,
        request: BaseRequest,
        status: int = 500,
        exc: BaseException | None = None,
        message: str | None = None,
    ) -> StreamResponse:
        """The stock answer quotes the request, and each one costs a line of the log."""
        if not isinstance(exc, HttpProcessingError):
            self._among.answering.discard(self)  # it raises if the answer has begun
            return super().handle_error(request, status, exc, message)
        self._is_garbled = True
        return refuse_unrouted(request, _problem_of(exc))

    def _wait_for(self, wait: Wait | None) -> None:
        if self not in self._among.open:
            wait = None
        elif self.writing_paused:
            wait = Wait.READER
        self._among.waits.note(self._wire, self._wait, wait)
        self._wait = wait


def _problem_of(error: HttpProcessingError) -> Problem:
    if isinstance(error, LineTooLong):
        return AddressTooLong() if error.args[1] == MAX_LINE_BYTES else HeadersTooLarge()
    return HeadersTooLarge() if error.message.startswith("Too many headers") else NotHttp()
