"""What the web process keeps open while it serves."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

import redis.asyncio
from aiohttp.web import AppKey, Application

from contracts.errors import HandbookUnavailable, StorageUnavailable
from contracts.kit.command import Lane
from infra.queue import open_async_redis
from infra.services import Services
from web.pipeline.in_flight import InFlight
from web.pipeline.line import Line
from web.pipeline.rate import RateLimit
from web.pipeline.sender import Sender
from web.pipeline.shares import Shares
from web.pipeline.threads import Threads
from web.tokens.auth import Tokens

MAX_EXPORTS = 2


class Runtime:
    def __init__(
        self, services: Services, open_line: Callable[[redis.asyncio.Redis], Line] = Line
    ) -> None:
        settings = services.settings
        backlog = settings.limits.in_flight
        self.services = services
        self.storage = services.storage  # now, since opening a bucket would stall the event loop
        self.shares = Shares(settings.limits.requests_per_minute)
        self.queries, for_each = InFlight(backlog), max(2, backlog // 8)
        self.commands, self.transfers = InFlight(backlog, for_each), InFlight(backlog, for_each)
        self.redis = open_async_redis(settings.redis_url)
        self.tokens = Tokens(settings.tokens)
        self.rate_limit = RateLimit(self.redis, settings.limits.requests_per_minute)
        self.line = open_line(self.redis)
        self.sender = Sender(services, self.line)
        # Work that may wait, for an account lock or a neighbour, never takes a plain read's thread.
        self.reads = Threads("reads", 4, backlog)
        self.writes = Threads("writes", 4, backlog)
        # Whose a link is shows only once it is opened, so a burst of them waits apart.
        self.links = Threads("links", 1, 8 * backlog)
        self.probes = Threads("probes", 4, backlog)
        # The ops console must answer when clients' requests hold every other thread.
        self.console = Threads("console", 2, backlog, patience=5, for_each=2)
        # A queue before these means that the neighbour hangs, so the refusal names it.
        self.neighbours = {
            Lane.HANDBOOK: Threads("handbook", 2, backlog // 2 + 1, HandbookUnavailable),
            Lane.STORAGE: Threads("storage", 2, backlog // 2 + 1, StorageUnavailable),
        }
        # A file that has taken minutes to arrive is worth a longer wait.
        self.uploads = Threads("uploads", 4, backlog, StorageUnavailable, patience=60)
        # One thread, so that uploads take turns and each turn of the event loop stays short.
        self.spooling = Threads("spooling", 1, backlog, StorageUnavailable, patience=60)
        self.downloads = Threads("downloads", 4, backlog, StorageUnavailable, patience=10)
        self.erasing = Threads("erasing", 2, backlog, patience=10)
        self.exports = InFlight(MAX_EXPORTS)
        self.exporting = Threads("exporting", MAX_EXPORTS, backlog, for_each=MAX_EXPORTS)

    async def lifetime(self, _: Application) -> AsyncIterator[None]:
        listening = asyncio.create_task(self.line.listen())
        with suppress(TimeoutError):
            await asyncio.wait_for(self.line.connected.wait(), 1.0)
        yield
        listening.cancel()
        await asyncio.wait([listening], timeout=1.0)
        await self.redis.aclose()
        self.tokens.close()
        self.sender.close()
        for each in (*vars(self).values(), *self.neighbours.values()):
            if isinstance(each, Threads):
                each.close()


RUNTIME = AppKey("runtime", Runtime)
