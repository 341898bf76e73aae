"""This process's channel for the actors' replies."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID, uuid4

import redis.asyncio

from infra.delivery import replied_to
from infra.logs import log
from infra.queue import NAMESPACE

PING_SECONDS = 1.0
SILENCE_SECONDS = 2.5
RECONNECT_SECONDS = 0.25


class Replies:
    def __init__(self, client: redis.asyncio.Redis) -> None:
        self.channel = f"{NAMESPACE}:replies:{uuid4()}"
        self.connected = asyncio.Event()
        self._client = client
        self._awaited: dict[UUID, asyncio.Future[bytes | None]] = {}

    @contextmanager
    def expecting(self, command_id: UUID) -> Iterator[asyncio.Future[bytes | None]]:
        """The future gives the reply, or None as soon as the channel is lost."""
        self._awaited[command_id] = asyncio.get_running_loop().create_future()
        try:
            yield self._awaited[command_id]
        finally:
            del self._awaited[command_id]

    async def listen(self) -> None:
        while True:
            try:
                await self._receive()
            except Exception as error:
                if self.connected.is_set():
                    log.warning("replies unavailable; commands will be parked", error=error)
            self.connected.clear()
            for command_id in self._awaited:
                self._settle(command_id, None)
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _receive(self) -> None:
        async with self._client.pubsub() as channel:
            await channel.subscribe(self.channel)
            heard = time.monotonic()
            while time.monotonic() - heard < SILENCE_SECONDS:
                message = await channel.get_message(timeout=PING_SECONDS)
                if message is None:
                    await channel.ping()
                    continue
                heard = time.monotonic()
                self.connected.set()
                if message["type"] == "message":
                    self._settle(replied_to(message["data"]), message["data"])
        raise redis.TimeoutError

    def _settle(self, command_id: UUID, reply: bytes | None) -> None:
        future = self._awaited.get(command_id)
        if future and not future.done():
            future.set_result(reply)
