"""Blocking work runs here, off the event loop, and is refused rather than queued without end."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from typing import TypeVar

from contracts.errors import Overloaded, Unavailable
from web.pipeline.shares import current_share

T = TypeVar("T")

MAX_QUEUED_SECONDS = 2.0


class Threads:
    def __init__(
        self,
        name: str,
        count: int,
        backlog: int,
        refusal: type[Unavailable] = Overloaded,
        patience: float | None = None,
        for_each: int | None = None,
    ) -> None:
        self._refusal = refusal
        self._patience = patience
        self._pool = ThreadPoolExecutor(count, name)
        self._free = asyncio.Semaphore(count)
        self._for_each = for_each or max(1, count // 2)
        self._backlog = backlog
        self._waiting = 0

    async def run(self, work: Callable[[], T]) -> T:
        """One account holds `for_each` of the threads, or half, and is charged for their time."""
        share, spent = current_share(), 0.0

        def timed() -> T:
            nonlocal spent
            started = time.thread_time()
            try:
                return work()
            finally:
                spent = time.thread_time() - started

        deadline = asyncio.get_running_loop().time() + (self._patience or MAX_QUEUED_SECONDS)
        async with self._taking(share.line(self, self._for_each), deadline):
            if self._waiting >= self._backlog:
                raise self._refusal
            self._waiting += 1
            try:
                async with self._taking(self._free, deadline):
                    return await asyncio.wrap_future(self._pool.submit(copy_context().run, timed))
            finally:
                self._waiting -= 1
                share.charge(spent)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    @asynccontextmanager
    async def _taking(self, one_of: asyncio.Semaphore, deadline: float) -> AsyncIterator[None]:
        """Wait here and not in the pool's queue, which stands still while every thread hangs."""
        try:
            async with asyncio.timeout_at(deadline):
                await one_of.acquire()
        except TimeoutError:
            raise self._refusal from None
        try:
            yield
        finally:
            one_of.release()
