"""Blocking work is refused rather than queued without end."""

import asyncio
from threading import Event

import pytest

from contracts.errors import Overloaded
from web.pipeline.threads import Threads


def test_work_past_the_backlog_is_refused_until_there_is_room():
    async def scenario():
        threads, gate = Threads("test", count=2, backlog=2), Event()
        held = [asyncio.create_task(threads.run(lambda: gate.wait(30))) for _ in range(2)]
        await asyncio.sleep(0)
        try:
            with pytest.raises(Overloaded):
                await threads.run(lambda: "refused")
        finally:
            gate.set()
        assert await asyncio.gather(*held) == [True, True]
        assert await threads.run(lambda: "taken") == "taken"
        threads.close()

    asyncio.run(scenario())


def test_work_that_finds_no_thread_is_refused_while_the_threads_still_hang(monkeypatch):
    monkeypatch.setattr("web.pipeline.threads.MAX_QUEUED_SECONDS", 0.01)

    async def scenario():
        threads, gate, ran = Threads("test", count=1, backlog=2), Event(), []
        held = asyncio.create_task(threads.run(lambda: gate.wait(30)))
        await asyncio.sleep(0)
        try:
            with pytest.raises(Overloaded):
                await threads.run(lambda: ran.append(True))
        finally:
            gate.set()
        assert await held
        threads.close()
        assert not ran

    asyncio.run(scenario())
