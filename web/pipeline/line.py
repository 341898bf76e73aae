"""This process's line to the actors, through Redis: commands go out, and replies come back."""

import asyncio
import time
from uuid import UUID, uuid4

import redis.asyncio

from contracts.kit.command import Lane
from infra.breaker import Breaker
from infra.delivery import replied_to
from infra.logs import log
from infra.queue import NAMESPACE, send_from_loop

PING_SECONDS = 1.0
SILENCE_SECONDS = 2.5
RECONNECT_SECONDS = 0.25


class Line:
    def __init__(self, client: redis.asyncio.Redis) -> None:
        self.channel = f"{NAMESPACE}:replies:{uuid4()}"
        self.connected = asyncio.Event()
        self._client = client
        self._awaited: dict[UUID, asyncio.Future[bytes | None]] = {}
        self._breaker = Breaker(1.0)

    @property
    def is_up(self) -> bool:
        return self.connected.is_set() and not self._breaker.is_open

    async def post(self, lane: Lane, actor: str, *args: object) -> bool:
        """Send a message without waiting for its reply, and tell whether Redis took it."""
        try:
            await send_from_loop(self._client, lane, actor, *args)
        except redis.RedisError as error:
            self._breaker.trip()
            log.warning("command not enqueued", error=error)
            return False
        return True

    async def call(self, command_id: UUID, lane: Lane, actor: str, *args: object) -> bytes | None:
        """Return the reply, or None as soon as none can come."""
        reply = self._awaited[command_id] = asyncio.get_running_loop().create_future()
        try:
            return await reply if await self.post(lane, actor, *args) else None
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
