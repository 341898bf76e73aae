"""Keeping one account's commands from holding all of a worker's threads."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import UUID

from infra.logs import log

Work = Callable[[], None]

MAX_WAITING = 100


@dataclass
class _Line:
    threads: int = 0
    waiting: deque[Work] = field(default_factory=lambda: deque(maxlen=MAX_WAITING))


class Turns:
    """They would only wait for its lock. `web` parks a command that falls off a full line."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._changed = threading.Condition()
        self._lines: dict[UUID, _Line] = {}

    def run(self, account_id: UUID, work: Work) -> None:
        """Here and now, or later on a thread that the account already holds."""
        with self._changed:
            line = self._lines.setdefault(account_id, _Line())
            line.waiting.append(work)
            if line.threads == self._at_once:
                return
            line.threads += 1
        while due := self._take(account_id):
            try:
                due()
            except Exception as error:
                log.error("delivery crashed", error=error)

    def _take(self, account_id: UUID) -> Work | None:
        with self._changed:
            self._changed.notify_all()
            line = self._lines[account_id]
            if line.waiting:
                return line.waiting.popleft()
            line.threads -= 1
            if not line.threads:
                del self._lines[account_id]
            return None
