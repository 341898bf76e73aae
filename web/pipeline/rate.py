"""The limit on a user's requests: shared through Redis, and per process while Redis is down."""

import asyncio
import math
import time

import redis.asyncio
from limits import RateLimitItemPerMinute
from limits.aio.storage import MemoryStorage, RedisStorage
from limits.aio.strategies import MovingWindowRateLimiter

from contracts.errors import RateLimited
from infra.queue import NAMESPACE
from web.pipeline.turns import Turns

REDIS_SECONDS = 0.25


class RateLimit:
    def __init__(self, client: redis.asyncio.Redis, per_minute: int) -> None:
        storage = RedisStorage(
            "async+redis://",
            implementation="redispy",
            key_prefix=f"{NAMESPACE}:rate",
            connection_pool=client.connection_pool,  # type: ignore[arg-type]
        )
        self._shared = MovingWindowRateLimiter(storage)
        self._local = MovingWindowRateLimiter(MemoryStorage())
        self._limit = RateLimitItemPerMinute(per_minute)
        self._turns = Turns("rate limit not shared", patience=2 * REDIS_SECONDS, rest=2.0)

    async def count(self, user_id: str) -> None:
        if not await self._turns.take(lambda: self._count_shared(user_id)):
            await self._count(self._local, user_id)

    async def _count_shared(self, user_id: str) -> None:
        async with asyncio.timeout(REDIS_SECONDS):
            await self._count(self._shared, user_id)

    async def _count(self, limiter: MovingWindowRateLimiter, user_id: str) -> None:
        if not await limiter.hit(self._limit, user_id):
            window = await limiter.get_window_stats(self._limit, user_id)
            raise RateLimited(max(1, math.ceil(window.reset_time - time.time())))
