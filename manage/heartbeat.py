"""Telling the ops console that this process lives, and what it has done.

It does so on any schema: the console must see a process that an upgrade has left running.
"""

import os
import socket
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from math import inf, isnan
from threading import Event, Thread

from contracts.errors import Outage
from contracts.kit.clock import elapsed
from infra.database import transaction
from infra.logs import log
from infra.metrics import CAUGHT_UP_AT, IDENTITY_LAG_RECORDS, IDENTITY_LAG_SECONDS, value_of
from infra.services import Services
from infra.sqlstate import sqlstate_of
from infra.tally import Tally, take_tally
from models.ops.activity import Activity
from models.ops.process import BEAT_SECONDS, GONE_AFTER, Process

TIDY_EVERY = 30
TALLIES_KEPT = 450  # a quarter of an hour's
GONE_SECONDS = GONE_AFTER.total_seconds()


@contextmanager
def heartbeat(kind: str, services: Services, metrics_port: int | None) -> Iterator[None]:
    beating, ended = Heartbeat(kind, services, metrics_port), Event()
    thread = Thread(target=beating.run, args=[ended], name="heartbeat", daemon=True)
    thread.start()
    yield  # after a crash the row stays, and shows the process as gone
    ended.set()
    thread.join(BEAT_SECONDS)


class Heartbeat:
    def __init__(self, kind: str, services: Services, metrics_port: int | None) -> None:
        self._services = services
        self._row = Process(
            kind=kind, host=socket.gethostname(), pid=os.getpid(), metrics_port=metrics_port
        )
        self._unsent: deque[tuple[float, Tally]] = deque(maxlen=TALLIES_KEPT)
        self._heard_since = self._heard_at = -inf

    def run(self, ended: Event) -> None:
        beats = 0
        while not ended.wait(BEAT_SECONDS if beats else 0):
            _try(self.beat)
            if beats % TIDY_EVERY == 0:
                _try(_tidy)
            beats += 1
        self._take_tally()
        _try(self._send_tallies)
        _try(self._sign_off)

    def beat(self) -> None:
        self._take_tally()
        self._look_at_self()
        try:
            self._report()
        except Outage as outage:
            # A lost connection has no SQLSTATE. Probes see that too, and see it end sooner.
            self._services.watch.is_report_refused = bool(sqlstate_of(outage))
            raise
        self._services.watch.is_report_refused = False

    def _report(self) -> None:
        with transaction(any_schema=True):
            self._row.beat()
        at = elapsed()
        if at - self._heard_at > GONE_SECONDS - BEAT_SECONDS:
            self._heard_since = at
        self._heard_at = at
        # Silence means nothing while PostgreSQL hears nobody.
        if at - self._heard_since > GONE_SECONDS:
            with transaction(any_schema=True):
                self._row.miss_the_silent()
        self._send_tallies()

    def _sign_off(self) -> None:
        with transaction(any_schema=True):
            self._row.delete_instance()

    def _look_at_self(self) -> None:
        row, keys = self._row, self._services.keys
        try:
            row.active_key, row.key_versions = keys.active().version, keys.versions_in_ring()
        except Outage:
            row.active_key, row.key_versions = None, []
        row.lacks = self._services.watch.lacks + (["keys"] if keys.are_at_fault else [])
        caught_up = value_of(CAUGHT_UP_AT)
        row.caught_up_at = datetime.fromtimestamp(caught_up, UTC) if caught_up else None
        row.lag_seconds = value_of(IDENTITY_LAG_SECONDS)
        unread = value_of(IDENTITY_LAG_RECORDS)
        row.lag_records = 0 if isnan(unread) else int(unread)

    def _take_tally(self) -> None:
        if tally := take_tally():
            self._unsent.append((elapsed(), tally))

    def _send_tallies(self) -> None:
        """They wait through an outage, whose errors are what an operator will ask about."""
        until = elapsed() + BEAT_SECONDS
        while self._unsent and elapsed() < until:
            taken_at, tally = self._unsent[0]
            with transaction(any_schema=True):
                Activity.add(tally, timedelta(seconds=elapsed() - taken_at))
            self._unsent.popleft()


def _tidy() -> None:
    with transaction(any_schema=True):
        Process.forget_old()
        Activity.forget_old()


def _try(step: Callable[[], None]) -> None:
    try:
        step()
    except Outage:
        pass
    except Exception as error:
        log.warning("heartbeat failed", error=error)
