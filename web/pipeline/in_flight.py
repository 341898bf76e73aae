"""The cap on how many requests of a kind one `web` works on."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from contracts.errors import Overloaded
from web.pipeline.shares import current_share


class InFlight:
    """Counts the requests inside its `with` blocks, and refuses one too many.

    It takes `among` accounts to fill it through `place`.
    """

    def __init__(self, limit: int, among: int = 1) -> None:
        self._free = limit
        self._for_each = max(2, limit // among)

    def require(self) -> None:
        if self._free <= 0:
            raise Overloaded

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        async with current_share().turn(self, self._for_each):
            with self:
                yield

    def __enter__(self) -> None:
        self.require()
        self._free -= 1

    def __exit__(self, *_: object) -> None:
        self._free += 1
