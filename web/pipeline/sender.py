"""Sending a command to its actor, and parking it in PostgreSQL when no reply comes."""

import asyncio
import os
from contextlib import suppress
from functools import partial
from uuid import UUID

import redis.asyncio

from contracts.kit.clock import now
from contracts.kit.command import Delivery, Invocation, Lane, Outcome
from infra.breaker import Breaker
from infra.cipher import KEY_BYTES
from infra.database import transaction
from infra.delivery import open_reply, seal_delivery
from infra.logs import log
from infra.queue import send_from_loop
from infra.services import Services
from models.messaging.parking import park
from web.pipeline.replies import Replies
from web.pipeline.threads import Threads


class Sender:
    def __init__(self, services: Services, client: redis.asyncio.Redis, replies: Replies) -> None:
        self._keys = services.keys
        self._redis = client
        self._limits = services.settings.limits
        self._replies = replies
        self._parking = Threads("parking", 3, self._limits.in_flight)
        self._breaker = Breaker(1.0)

    async def submit(self, invocation: Invocation, lane: Lane, *, wait: bool) -> Outcome | UUID:
        """Return the outcome, or the id of the parked command that will have it."""
        self._keys.active()
        sent = wait and self._redis_is_up
        if sent and (outcome := await self._await_reply(invocation, lane)):
            return outcome
        parked = await self._parking.run(partial(self._park, invocation, sent))
        if parked == invocation.id and not wait and self._redis_is_up:
            await self._send(self._delivery(invocation, deadline=0.0), lane)
        return parked

    def close(self) -> None:
        self._parking.close()

    @property
    def _redis_is_up(self) -> bool:
        return self._replies.connected.is_set() and not self._breaker.is_open

    def _delivery(self, invocation: Invocation, deadline: float) -> Delivery:
        return Delivery(deadline, self._replies.channel, os.urandom(KEY_BYTES), invocation)

    async def _await_reply(self, invocation: Invocation, lane: Lane) -> Outcome | None:
        delivery = self._delivery(invocation, now().timestamp() + self._limits.command_wait)
        with self._replies.expecting(invocation.id) as future, suppress(TimeoutError):
            async with asyncio.timeout(self._limits.command_wait):
                if await self._send(delivery, lane) and (reply := await future):
                    return open_reply(delivery, reply)
        return None

    async def _send(self, delivery: Delivery, lane: Lane) -> bool:
        sealed = seal_delivery(self._keys, delivery)
        try:
            await send_from_loop(self._redis, lane, delivery.invocation.name, *sealed)
        except redis.RedisError as error:
            self._breaker.trip()
            log.warning("command not enqueued", error=error)
            return False
        return True

    def _park(self, invocation: Invocation, sent: bool) -> Outcome | UUID:
        def write() -> Outcome | UUID:
            with transaction():
                return park(invocation, self._limits.parked_per_account, sent=sent)

        return self._keys.writing(write)
