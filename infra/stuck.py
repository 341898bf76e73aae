"""Finding the conflicts and time-outs that do not pass.

Their codes cannot tell one account's trouble from a server's overload. So an account is stuck once
it has met nothing else for a minute, or for an hour while others are in trouble too.
"""

import threading
from typing import NamedTuple

from contracts.kit.clock import elapsed

ALONE_SECONDS = 60.0
CROWDED_SECONDS = 3600.0


class _Streak(NamedTuple):
    began: float
    last: float


class Streaks:
    """Of one process, by account."""

    def __init__(self) -> None:
        self._streaks: dict[object, _Streak] = {}
        self._crowded_until = 0.0
        self._turn = threading.Lock()

    def is_stuck(self, account: object, *, is_crowded: bool) -> bool:
        """Note one more failure."""
        with self._turn:
            at = elapsed()
            recent = self._streaks.items()
            streaks = {key: each for key, each in recent if at - each.last < ALONE_SECONDS}
            began = streaks.pop(account, _Streak(at, at)).began
            if is_crowded:
                self._crowded_until = at + ALONE_SECONDS
            limit = CROWDED_SECONDS if streaks or at < self._crowded_until else ALONE_SECONDS
            self._streaks = streaks | {account: _Streak(began, at)}
            return at - began >= limit

    def end(self, account: object) -> None:
        with self._turn:
            self._streaks.pop(account, None)
