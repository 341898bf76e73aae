"""Keeping transactions away from a database that has not caught up with the ledger."""

import threading
from collections.abc import Callable
from enum import IntEnum

from contracts.errors import Recovering


class Standing(IntEnum):
    """How far the database is. The numbers are stored."""

    UNKNOWN = 0
    BEHIND = 1  # it may have gone back
    READING = 2  # only identity's events are still to come
    OPEN = 3


class Gate:
    """PostgreSQL checks the standing in each transaction. `look` is asked when that fails."""

    def __init__(self, deployment: str, look: Callable[[], Standing]) -> None:
        self.deployment = deployment
        self._look = look
        self._known = Standing.UNKNOWN
        self._turn = threading.Lock()

    def require(self, needs: Standing) -> None:
        if self._known >= needs:
            return
        with self._turn:
            if self._known < needs:
                self._known = self._look()
            if self._known < needs:
                raise Recovering

    def forget(self) -> None:
        self._known = Standing.UNKNOWN
