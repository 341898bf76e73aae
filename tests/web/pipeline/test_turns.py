"""Many requests share a few connections to Redis."""

import asyncio

import redis

from infra.queue import CALLS_AT_ONCE
from web.pipeline.turns import Turns


async def nothing():
    pass


def test_a_caller_gives_up_waiting_and_redis_is_not_blamed():
    async def crowd():
        turns, answered = Turns("failed", patience=0.01, rest=3600), asyncio.Event()
        holders = [asyncio.create_task(turns.take(answered.wait)) for _ in range(CALLS_AT_ONCE)]

        assert not await asyncio.create_task(turns.take(nothing))

        answered.set()
        assert all(await asyncio.gather(*holders))
        assert await turns.take(nothing)

    asyncio.run(crowd())


def test_those_who_wait_behind_a_failure_do_not_each_meet_it():
    calls = []

    async def hang():
        calls.append(True)
        await asyncio.sleep(0)
        raise redis.TimeoutError

    async def crowd():
        turns = Turns("failed", patience=3600, rest=3600)
        return await asyncio.gather(*(turns.take(hang) for _ in range(50)))

    assert not any(asyncio.run(crowd()))
    assert len(calls) == CALLS_AT_ONCE
