"""One account's share of a `web`: of its threads, its places in flight and its processor time."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Hashable, Iterable, Iterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import TypeVar, cast
from weakref import WeakValueDictionary

from contracts.errors import Overloaded, RateLimited

# The part of a core that an account may use. It grows with a lifted rate limit.
CORES = 0.15
SECONDS_A_REQUEST = 0.015
# An account that has been quiet may use so many seconds' worth at once.
CREDIT_SECONDS = 1.0
PATIENCE = 5.0
# A single turn that lasts so long waits for a server, and its line is not the account's fault.
HUNG_SECONDS = 2.0
# Each holds a connection, of which a `web` with 1,024 descriptors has 512.
MAX_OPEN = 128
MAX_PAUSE = 0.1
LONG_SECONDS = 0.05

T = TypeVar("T")


class Share:
    """That of the CRM or staff at work on one account. Only its threads are limited."""

    def __init__(self) -> None:
        self._lines: dict[object, asyncio.Semaphore] = {}

    def line(self, before: object, at_once: int) -> asyncio.Semaphore:
        """Its own line before something that all need. Waiting there takes nothing from them."""
        if before not in self._lines:
            self._lines[before] = asyncio.Semaphore(at_once)
        return self._lines[before]

    def charge(self, seconds: float) -> None:
        """Count processor time. Unlike time on the clock, an outage or a crowd adds none."""

    async def pace(self, seconds: float) -> None:
        """Charge for a step of work that is under way, and slow it if its time is used up."""

    @asynccontextmanager
    async def turn(self, before: object, at_once: int) -> AsyncIterator[None]:
        yield


class _OwnShare(Share):
    def __init__(self, cores: float) -> None:
        super().__init__()
        self._cores = cores
        self._open = 0
        self._earned_at = 0.0  # when the time that it has used will have been earned
        self._hangs_from: dict[object, float] = {}  # by line, when its present turn counts as hung
        self._hung_until: dict[object, float] = {}  # and when the last such turn ended

    def admit(self) -> None:
        """Count the request until its task ends."""
        if self._open >= MAX_OPEN:
            raise RateLimited(1)
        self._open += 1
        cast(asyncio.Task[object], asyncio.current_task()).add_done_callback(self._leave)

    def charge(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        self._earned_at = max(self._earned_at, loop.time()) + seconds / self._cores
        loop.call_at(self._earned_at, lambda: self)  # so that it is remembered until then

    async def pace(self, seconds: float) -> None:
        self.charge(seconds)
        await asyncio.sleep(min(self._rest(), MAX_PAUSE))

    @asynccontextmanager
    async def turn(self, before: object, at_once: int) -> AsyncIterator[None]:
        """Wait in line, and until the time used is earned. Too long a wait is refused."""
        loop, line = asyncio.get_running_loop(), self.line(before, at_once)
        deadline = loop.time() + PATIENCE
        try:
            async with asyncio.timeout_at(deadline):
                await line.acquire()
        except TimeoutError:
            hangs = loop.time() >= self._hangs_from.get(before, math.inf)
            has_hung = self._hung_until.get(before, -math.inf) > deadline - PATIENCE
            raise (Overloaded() if hangs or has_hung else RateLimited(1)) from None
        try:
            while (rest := self._rest()) > 0:
                if loop.time() + rest > deadline:
                    raise RateLimited(math.ceil(rest))
                await asyncio.sleep(rest)
            if at_once == 1:  # the others are transfers and commands, which may well be long
                self._hangs_from[before] = loop.time() + HUNG_SECONDS
            yield
        finally:
            if loop.time() >= self._hangs_from.pop(before, math.inf):
                self._hung_until[before] = loop.time()
            line.release()

    def _rest(self) -> float:
        return self._earned_at - CREDIT_SECONDS - asyncio.get_running_loop().time()

    def _leave(self, _: object) -> None:
        self._open -= 1


_current: ContextVar[Share] = ContextVar("share")


def current_share() -> Share:
    """A request that has entered none has one to itself."""
    return _current.get(None) or Share()


@asynccontextmanager
async def metered() -> AsyncIterator[None]:
    """For work on the event loop, which awaits nothing."""
    share = current_share()
    async with share.turn(metered, 1):
        started = time.thread_time()
        try:
            yield
        finally:
            share.charge(time.thread_time() - started)


def giving_way(steps: Iterable[T]) -> Iterator[T]:
    """For a loop on a thread that holds no lock. If it gets long, it runs a third of the time."""
    started = time.thread_time()
    for step in steps:
        before = time.thread_time()
        yield step
        if (after := time.thread_time()) - started > LONG_SECONDS:
            time.sleep(2 * (after - before))


class Shares:
    """aiohttp gives each request a context of its own, which keeps the share that it enters."""

    def __init__(self, requests_per_minute: int) -> None:
        self._cores = max(CORES, SECONDS_A_REQUEST * requests_per_minute / 60)
        self._own: WeakValueDictionary[str, _OwnShare] = WeakValueDictionary()
        self._others: WeakValueDictionary[Hashable, Share] = WeakValueDictionary()

    def enter_own(self, account_id: str) -> None:
        share = self._own.setdefault(account_id, _OwnShare(self._cores))
        share.admit()
        _current.set(share)

    def enter_for(self, caller: Hashable, account_id: Hashable) -> None:
        """Apart from the owner's, so that no owner can keep the CRM or staff waiting."""
        _current.set(self._others.setdefault((caller, account_id), Share()))
