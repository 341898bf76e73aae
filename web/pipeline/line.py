"""This process's line to the actors, through Redis: commands go out, and replies come back."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from uuid import UUID, uuid4

import redis.asyncio
from redis.asyncio.client import PubSub

from contracts.kit.command import Lane
from infra.delivery import replied_to
from infra.queue import NAMESPACE, ROOM_BYTES, TURN_SECONDS, probe_from_loop, send_from_loop
from infra.redis_trouble import Trouble
from web.pipeline.turns import Turns

PROBE_SECONDS = 1.0
SILENCE_SECONDS = 2.5
RECONNECT_SECONDS = 0.25


class Line:
    """It is `connected` while Redis takes writes and what is published there comes back."""

    def __init__(self, client: redis.asyncio.Redis) -> None:
        self.channel = f"{NAMESPACE}:replies:{uuid4()}"
        self.connected = asyncio.Event()
        self._client = client
        self._awaited: dict[UUID, asyncio.Future[bytes | None]] = {}
        self._turns = Turns("command not enqueued", patience=TURN_SECONDS, rest=1.0)
        self._trouble = Trouble("replies unavailable; commands will be parked")
        self._doubts_room = True

    @property
    def is_up(self) -> bool:
        return self.connected.is_set() and not self._turns.is_resting

    async def post(self, lane: Lane, actor: str, *args: object) -> bool:
        """Send a message without waiting for its reply, and tell whether Redis took it."""
        taken = await self._turns.take(partial(send_from_loop, self._client, lane, actor, *args))
        self._doubts_room |= not taken
        return taken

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
                await self._stay_connected()
            except Exception as error:
                first = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
                self._trouble.note(first)
            self.connected.clear()
            for command_id in self._awaited:
                self._settle(command_id, None)
            await asyncio.sleep(RECONNECT_SECONDS)

    async def _stay_connected(self) -> None:
        async with self._client.pubsub() as channel:
            await channel.subscribe(self.channel)
            if await channel.get_message(timeout=SILENCE_SECONDS) is None:
                raise redis.TimeoutError
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._probe())
                await self._receive(channel)

    async def _probe(self) -> None:
        while True:
            with suppress(redis.TimeoutError):  # a lasting silence is for `_receive` to judge
                size = ROOM_BYTES if self._doubts_room else 0
                await probe_from_loop(self._client, self.channel, size)
                if size:
                    self._doubts_room = False
            await asyncio.sleep(PROBE_SECONDS)

    async def _receive(self, channel: PubSub) -> None:
        heard = time.monotonic()
        while time.monotonic() - heard < SILENCE_SECONDS:
            message = await channel.get_message(ignore_subscribe_messages=True, timeout=0.5)
            if message is None:
                continue
            heard = time.monotonic()
            self.connected.set()
            self._trouble.clear()
            if message["data"]:
                self._settle(replied_to(message["data"]), message["data"])
        raise redis.TimeoutError

    def _settle(self, command_id: UUID, reply: bytes | None) -> None:
        future = self._awaited.get(command_id)
        if future and not future.done():
            future.set_result(reply)
