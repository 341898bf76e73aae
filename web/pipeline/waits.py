"""The connections that wait for their clients: each for only so long, and while there is room."""

from asyncio import Transport
from enum import Enum, auto
from time import monotonic


class Wait(Enum):
    HEAD = auto()  # for a request's line and headers to be whole
    NEXT = auto()  # for another request to begin
    READER = auto()  # for the client to take what was sent


# A balancer must be the one to close an idle connection, and Google's keeps it for 600 seconds.
SECONDS = {Wait.HEAD: 10.0, Wait.NEXT: 620.0, Wait.READER: 60.0}
# A connection that has waited less is likely to have its request on the way.
MOMENT = 0.5


class Waits:
    def __init__(self) -> None:
        # Since when each has waited, the longest first.
        self._since: dict[Wait, dict[Transport, float]] = {wait: {} for wait in Wait}

    def note(self, transport: Transport, old: Wait | None, new: Wait | None) -> None:
        if old:
            self._since[old].pop(transport, None)
        if new:
            self._since[new][transport] = monotonic()

    def end_overdue(self) -> None:
        for wait, seconds in SECONDS.items():
            self._end_all(wait, seconds)

    def end_idle(self) -> None:
        for wait in Wait.HEAD, Wait.NEXT:
            self._end_all(wait, MOMENT)

    def make_room(self) -> bool:
        """End one of the commonest kind, so that a flood pushes out its own connections."""
        return self._end_one(max(Wait, key=lambda wait: len(self._since[wait])), MOMENT)

    def _end_all(self, wait: Wait, seconds: float) -> None:
        while self._end_one(wait, seconds):
            pass

    def _end_one(self, wait: Wait, seconds: float) -> bool:
        transport, since = next(iter(self._since[wait].items()), (None, 0.0))
        if transport is None or monotonic() - since < seconds:
            return False
        del self._since[wait][transport]
        transport.abort()  # `close` would wait for the client to read
        return True
