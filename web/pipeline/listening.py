"""Taking connections, no more than the process has descriptors for, and seeing them out."""

import asyncio
import resource
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from socket import socket
from time import monotonic
from typing import cast

from aiohttp.web import Application, AppRunner, Server

from infra.logs import log
from web.pipeline.connection import Connection, Connections
from web.pipeline.waits import MOMENT

STOP_SECONDS = 10
BACKLOG = 1024
MAX_CONNECTIONS = 10_000
# A connection that is pushed out gives its descriptor back only in the loop's next turn.
ACCEPTS_A_TURN = 32
TICK_SECONDS = 0.1
WARN_EVERY_SECONDS = 60


async def bind(host: str | None, port: int) -> list[socket]:
    """A socket for each of the host's addresses."""
    loop = asyncio.get_running_loop()
    async with await loop.create_server(asyncio.Protocol, host, port, start_serving=False) as bound:
        return [each.dup() for each in bound.sockets]


@asynccontextmanager
async def listening(app: Application, sockets: Sequence[socket]) -> AsyncIterator[None]:
    """Serve during the block. After it, requests that have begun get `STOP_SECONDS` to end."""
    runner = AppRunner(app, shutdown_timeout=MOMENT)
    await runner.setup()
    try:
        connections = Connections(cast(Server, runner.server))
        door = _Door(connections, sockets)
        try:
            yield
        finally:
            door.close()
            await connections.see_out(STOP_SECONDS)
    finally:
        await runner.cleanup()  # from its start, aiohttp discards the bytes that arrive


class _Door:
    """asyncio's own accepts until no descriptor is left, and then logs each further attempt."""

    def __init__(self, connections: Connections, sockets: Sequence[socket]) -> None:
        self._loop = asyncio.get_running_loop()
        self._connections, self._sockets = connections, sockets
        self._opening: set[asyncio.Task[None]] = set()
        self._room, self._warn_at = _room(), 0.0
        self._paused = list(sockets)
        for each in sockets:
            each.setblocking(False)
            each.listen(BACKLOG)
        self._tick()

    def close(self) -> None:
        self._timer.cancel()
        for each in self._sockets:
            self._accept(each, BACKLOG)  # their clients take them for connected
            self._loop.remove_reader(each)
            each.close()

    def _tick(self) -> None:
        self._connections.waits.end_overdue()
        while self._paused:
            listener = self._paused.pop()
            self._loop.add_reader(listener, self._accept, listener, ACCEPTS_A_TURN)
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)

    def _accept(self, listener: socket, most: int) -> None:
        for _ in range(most):
            if len(self._connections.open) >= self._room:
                self._warn("NoRoom")
                if not self._connections.waits.make_room():
                    return self._pause(listener)
            try:
                accepted, _ = listener.accept()
            except (BlockingIOError, ConnectionAbortedError):
                return None
            except OSError as error:
                self._warn(error.strerror)
                return self._pause(listener)
            task = self._loop.create_task(self._open(accepted, Connection(self._connections)))
            self._opening.add(task)
            task.add_done_callback(self._opening.remove)
        return None

    async def _open(self, accepted: socket, connection: Connection) -> None:
        try:
            await self._loop.connect_accepted_socket(lambda: connection, accepted)
        except OSError:  # the client has reset it already
            self._connections.open.discard(connection)
            accepted.close()

    def _pause(self, listener: socket) -> None:
        """Until the next tick, new connections wait in the kernel."""
        self._loop.remove_reader(listener)
        self._paused.append(listener)

    def _warn(self, cause: str | None) -> None:
        if monotonic() >= self._warn_at:
            self._warn_at = monotonic() + WARN_EVERY_SECONDS
            log.warning("too many connections", room=self._room, cause=cause)


def _room() -> int:
    """The other half of the descriptors is for the servers and for files."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return MAX_CONNECTIONS if limit == resource.RLIM_INFINITY else min(limit // 2, MAX_CONNECTIONS)
