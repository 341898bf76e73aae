"""Fail at once for a moment after a failure, so that a hung server holds few callers."""

from contracts.kit.clock import elapsed


class Breaker:
    def __init__(self, rest: float) -> None:
        self._rest = rest
        self._open_until = 0.0

    @property
    def is_open(self) -> bool:
        return elapsed() < self._open_until

    def trip(self) -> None:
        self._open_until = elapsed() + self._rest
