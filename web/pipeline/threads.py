"""Blocking work runs here, off the event loop, and is refused rather than queued without end."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from contracts.errors import Overloaded, Unavailable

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
    ) -> None:
        self._refusal = refusal
        self._patience = patience
        self._pool = ThreadPoolExecutor(count, name)
        self._free = asyncio.Semaphore(count)
        self._backlog = backlog
        self._waiting = 0

    async def run(self, work: Callable[[], T]) -> T:
        if self._waiting >= self._backlog:
            raise self._refusal
        self._waiting += 1
        try:
            await self._take_thread()
            try:
                return await asyncio.wrap_future(self._pool.submit(copy_context().run, work))
            finally:
                self._free.release()
        finally:
            self._waiting -= 1

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    async def _take_thread(self) -> None:
        """Wait here and not in the pool's queue, which stands still while every thread hangs."""
        try:
            async with asyncio.timeout(self._patience or MAX_QUEUED_SECONDS):
                await self._free.acquire()
        except TimeoutError:
            raise self._refusal from None
