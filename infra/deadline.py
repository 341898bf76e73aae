"""A limit on a whole call to a neighbour.

A socket's time-out starts again with every byte and does not cover name resolution, so a
neighbour that dribbles would hold its caller for as long as it likes.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

import structlog

from contracts.errors import Problem, Unavailable
from infra.breaker import Breaker

T = TypeVar("T")

PATIENCE = 2.0
# Later than the deadline, which decides. This only ends a call that nobody waits for any more.
SOCKET_TIMEOUT = PATIENCE + 1
REST = 3.0
PROBE_WAIT = 0.2

log = structlog.get_logger()


class Deadline:
    """Runs calls on threads of their own, and turns every failure into `unavailable`.

    After a call runs out of time the next ones fail at once for a while, and then one at a time
    tries again. A quick failure holds nobody up, so it does not stop the calls after it.
    """

    def __init__(self, neighbour: str, unavailable: type[Unavailable]) -> None:
        self._neighbour = neighbour
        self._unavailable = unavailable
        self._breaker = Breaker(REST)
        self._hung = False
        self._probe = threading.Lock()

    def call(self, work: Callable[[], T], extra_seconds: float = 0.0) -> T:
        seconds = PATIENCE + extra_seconds
        if not self._hung:
            return self._run(work, seconds)
        if self._breaker.is_open or not self._probe.acquire(timeout=PROBE_WAIT):
            raise self._unavailable
        try:
            if self._breaker.is_open:
                raise self._unavailable
            return self._run(work, seconds)
        finally:
            self._probe.release()

    def _run(self, work: Callable[[], T], seconds: float) -> T:
        outcome: Future[T] = Future()
        # A daemon, unlike a pool's thread, does not keep a stopping process waiting.
        threading.Thread(target=_settle, args=(outcome, work), daemon=True).start()
        if not wait([outcome], seconds).done:
            self._breaker.trip()
            self._hung = True
            raise self._failure("NoAnswer")
        self._hung = False
        error = outcome.exception()
        if error is None or isinstance(error, Problem):
            return outcome.result()
        raise self._failure(type(error).__name__)

    def _failure(self, cause: str) -> Unavailable:
        # Only the error's class: its text may hold an address or a token.
        log.warning("neighbour unavailable", neighbour=self._neighbour, cause=cause)
        return self._unavailable()


def _settle(outcome: Future[T], work: Callable[[], T]) -> None:
    try:
        outcome.set_result(work())
    except Exception as error:
        outcome.set_exception(error)
