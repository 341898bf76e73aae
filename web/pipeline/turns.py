"""Sharing a few connections to Redis among many requests."""

import asyncio
from collections.abc import Awaitable, Callable

import redis

from infra.breaker import Breaker
from infra.queue import CALLS_AT_ONCE
from infra.redis_trouble import Trouble


class Turns:
    """Only a call that fails makes the next ones `rest`. A long wait says nothing about Redis."""

    def __init__(self, failure: str, *, patience: float, rest: float) -> None:
        self._patience = patience
        self._free = asyncio.Semaphore(CALLS_AT_ONCE)
        self._breaker = Breaker(rest)
        self._trouble = Trouble(failure)

    @property
    def is_resting(self) -> bool:
        return self._breaker.is_open

    async def take(self, call: Callable[[], Awaitable[None]]) -> bool:
        """Return False if the call failed or was not made."""
        try:
            async with asyncio.timeout(self._patience):
                await self._free.acquire()
        except TimeoutError:
            return False
        try:
            return not self.is_resting and await self._make(call)
        finally:
            self._free.release()

    async def _make(self, call: Callable[[], Awaitable[None]]) -> bool:
        try:
            await call()
        except (redis.RedisError, TimeoutError) as error:
            self._breaker.trip()
            self._trouble.note(error)
            return False
        self._trouble.clear()
        return True
