"""Sending a command to its actor, and parking it in PostgreSQL when no reply comes."""

import asyncio
import os
from contextlib import suppress
from functools import partial
from uuid import UUID

from contracts.kit.clock import now
from contracts.kit.command import Delivery, Invocation, Lane, Outcome
from infra.cipher import KEY_BYTES
from infra.database import db, transaction
from infra.delivery import open_reply, seal_delivery
from infra.services import Services
from models.messaging.parking import park
from web.pipeline.line import Line
from web.pipeline.shares import current_share
from web.pipeline.threads import Threads


class Sender:
    def __init__(self, services: Services, line: Line) -> None:
        self._keys = services.keys
        self._limits = services.settings.limits
        self._line = line
        self._parking = Threads("parking", 3, self._limits.in_flight)

    async def submit(self, invocation: Invocation, lane: Lane, *, wait: bool) -> Outcome | UUID:
        """Return the outcome, or the id of the parked command that will have it."""
        self._keys.active()
        sent = wait and self._line.is_up
        if sent and (outcome := await self._await_reply(invocation, lane)):
            return outcome
        parked = await self._parking.run(partial(self._park, invocation, sent))
        if parked == invocation.id and not wait and self._line.is_up:
            sealed = seal_delivery(self._keys, self._delivery(invocation, deadline=0.0))
            await self._line.post(lane, invocation.name, *sealed)
        return parked

    def close(self) -> None:
        self._parking.close()

    def _delivery(self, invocation: Invocation, deadline: float) -> Delivery:
        return Delivery(
            deadline, self._line.channel, os.urandom(KEY_BYTES), invocation, db.migration
        )

    async def _await_reply(self, invocation: Invocation, lane: Lane) -> Outcome | None:
        delivery = self._delivery(invocation, now().timestamp() + self._limits.command_wait)
        sealed = seal_delivery(self._keys, delivery)
        with suppress(TimeoutError):
            async with asyncio.timeout(self._limits.command_wait):
                if came := await self._line.call(invocation.id, lane, invocation.name, *sealed):
                    reply = open_reply(delivery, came)
                    current_share().charge(reply.seconds)
                    return reply.outcome
        return None

    def _park(self, invocation: Invocation, sent: bool) -> Outcome | UUID:
        def write() -> Outcome | UUID:
            with transaction():
                return park(invocation, self._limits.parked_per_account, sent=sent)

        return self._keys.writing(write)
