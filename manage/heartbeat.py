"""Telling the ops console that this process lives, and what its actors have done.

It does so on any schema: an old process that could not sign off would show as gone.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import isnan
from threading import Event, Thread

from contracts.errors import Outage
from infra.database import transaction
from infra.keys import Keys
from infra.logs import log
from infra.metrics import IDENTITY_LAG_RECORDS, IDENTITY_LAG_SECONDS, take_tally, value_of
from models.ops.activity import Activity
from models.ops.process import BEAT_SECONDS, Process

TIDY_EVERY = 30


@contextmanager
def heartbeat(kind: str, keys: Keys, metrics_port: int | None) -> Iterator[None]:
    row = Process(kind=kind, host=socket.gethostname(), pid=os.getpid(), metrics_port=metrics_port)
    ended = Event()
    thread = Thread(target=_keep_beating, args=(row, keys, ended), name="heartbeat", daemon=True)
    thread.start()
    yield  # after a crash the row stays, and shows the process as gone
    ended.set()
    thread.join(BEAT_SECONDS)


def _keep_beating(row: Process, keys: Keys, ended: Event) -> None:
    beats = 0
    while not ended.wait(BEAT_SECONDS if beats else 0):
        try:
            _beat(row, keys, tidy=beats % TIDY_EVERY == 0)
        except Outage:
            pass
        except Exception as error:
            log.warning("heartbeat failed", error=error)
        beats += 1
    with suppress(Outage), transaction(any_schema=True):
        row.delete_instance()
        if tally := take_tally():
            Activity.add(tally)


def _beat(row: Process, keys: Keys, *, tidy: bool) -> None:
    try:
        row.active_key = keys.active().version
        row.key_versions = keys.versions()
    except Outage:
        row.active_key, row.key_versions = None, []
    row.lag_seconds = value_of(IDENTITY_LAG_SECONDS)
    unread = value_of(IDENTITY_LAG_RECORDS)
    row.lag_records = 0 if isnan(unread) else int(unread)
    with transaction(any_schema=True):
        row.beat()
        if tally := take_tally():
            Activity.add(tally)
    if tidy:
        with transaction(any_schema=True):
            Process.forget_old()
            Activity.forget_old()
