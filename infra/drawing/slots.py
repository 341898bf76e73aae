"""The cap on how many files a process draws at a time."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from uuid import UUID

from contracts.kit.clock import elapsed

FAILURE_KEPT_SECONDS = 10.0


@dataclass(eq=False)
class _Run:
    owner_id: UUID
    work: Callable[[], None]
    future: Future[None] = field(default_factory=Future)
    askers: set[str] = field(default_factory=set)
    ended: float | None = None


class Slots:
    """First come, first served, but the last free slot goes to an account that has none."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._turn = threading.Condition()
        self._runs: dict[UUID, _Run] = {}
        self._waiting: list[_Run] = []
        self._running: Counter[UUID] = Counter()
        self._threads: list[threading.Thread] = []
        self._is_closed = False

    def follow(self, file_id: UUID, asker: str) -> Future[None] | None:
        """The file's work, if it is under way. A failure is raised once to each who waited."""
        with self._turn:
            self._runs = {key: run for key, run in self._runs.items() if _is_news(run)}
            run = self._runs.get(file_id)
            if run and not run.future.done():
                run.askers.add(asker)
                return run.future
            if run and asker in run.askers:
                run.askers.remove(asker)
                run.future.result()
            return None

    def start(
        self, owner_id: UUID, file_id: UUID, asker: str, work: Callable[[], None]
    ) -> Future[None]:
        with self._turn:
            run = self._runs.get(file_id)
            if run is None or run.future.done():
                run = self._runs[file_id] = _Run(owner_id, work)
                self._waiting.append(run)
                self._turn.notify_all()
            run.askers.add(asker)
            if len(self._threads) < self._count:
                # A daemon, unlike a pool's thread, does not keep a stopping process waiting.
                self._threads.append(threading.Thread(target=self._serve, daemon=True))
                self._threads[-1].start()
            return run.future

    def close(self) -> None:
        """Start no more. Whoever still wants a file drawn asks again."""
        with self._turn:
            self._is_closed = True
            self._turn.notify_all()

    def _serve(self) -> None:
        while run := self._take():
            try:
                run.work()
            except Exception as error:
                run.future.set_exception(error)
            else:
                run.future.set_result(None)
            with self._turn:
                run.ended = elapsed()
                self._running -= Counter([run.owner_id])
                self._turn.notify_all()

    def _take(self) -> _Run | None:
        with self._turn:
            self._turn.wait_for(lambda: self._is_closed or self._next())
            if run := None if self._is_closed else self._next():
                self._waiting.remove(run)
                self._running[run.owner_id] += 1
            return run

    def _next(self) -> _Run | None:
        is_last = self._running.total() == self._count - 1
        allowed = (run for run in self._waiting if not (is_last and self._running[run.owner_id]))
        return next(allowed, None)


def _is_news(run: _Run) -> bool:
    return run.ended is None or elapsed() - run.ended < FAILURE_KEPT_SECONDS
