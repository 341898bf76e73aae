"""Blocking work runs here, off the event loop, and is refused rather than queued without end."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from contracts.errors import Overloaded

T = TypeVar("T")

MAX_QUEUED_SECONDS = 2.0


class Threads:
    def __init__(self, name: str, count: int, backlog: int) -> None:
        self._pool = ThreadPoolExecutor(count, name)
        self._backlog = backlog
        self._waiting = 0

    async def run(self, work: Callable[[], T]) -> T:
        if self._waiting >= self._backlog:
            raise Overloaded
        queued = time.monotonic()

        def unless_late() -> T:
            if time.monotonic() - queued > MAX_QUEUED_SECONDS:
                raise Overloaded
            return work()

        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(copy_context().run, unless_late))
        finally:
            self._waiting -= 1

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
