"""The cap on how many requests of a kind one `web` works on."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from contracts.errors import Overloaded
from contracts.kit.command import Lane
from web.pipeline.shares import current_share


class InFlight:
    """Counts the requests inside its `with` blocks, and refuses one too many."""

    def __init__(self, limit: int, for_each: int = 1) -> None:
        self._free = limit
        self._for_each = for_each

    def require(self) -> None:
        if self._free <= 0:
            raise Overloaded

    @asynccontextmanager
    async def place(self, lane: Lane | None = None) -> AsyncIterator[None]:
        """Take one in the account's turn. What may wait for a neighbour has a line of its own."""
        async with current_share().turn((self, lane), self._for_each):
            with self:
                yield

    def __enter__(self) -> None:
        self.require()
        self._free -= 1

    def __exit__(self, *_: object) -> None:
        self._free += 1
