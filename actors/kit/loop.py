"""Driving an actor that does one bounded step. It is called here, so it needs no Redis."""

import time
from collections.abc import Callable
from threading import Event

import dramatiq

from contracts.errors import Outage
from infra.logs import log
from infra.metrics import count_run
from infra.queue import Broker
from infra.sqlstate import cause_of
from infra.tally import Ending

ERROR_PAUSE = 0.5


def drive(
    name: str, step: Callable[[], int], broker: Broker, stopping: Event, idle_pause: float = 0.0
) -> None:
    """Call `step` until told to stop. It returns how much work it found, and counts its own."""
    actor = dramatiq.actor(actor_name=name, queue_name=name, broker=broker)(step)
    outage: str | None = None
    while not stopping.is_set():
        started = time.perf_counter()
        try:
            worked = actor()
        except Outage as error:
            if outage != error.code:
                log.warning("paused by an outage", actor=name, cause=error.code)
            outage = error.code
            stopping.wait(ERROR_PAUSE)
        except Exception as error:
            log.error("step crashed", actor=name, error=error)
            count_run(name, started, Ending.FAILED, cause_of(error))
            stopping.wait(ERROR_PAUSE)
        else:
            outage = None
            if not worked:
                stopping.wait(idle_pause)
